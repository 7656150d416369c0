"""What code can check of a claim: its ids, its arithmetic, and whether its names and numbers are there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import chain

from hoptrace.domain.answers import as_text
from hoptrace.domain.drafts import Claim
from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, UNSPACED_RUN, words
from hoptrace.tools.arithmetic import (
    CalculationError,
    Value,
    calculate,
    days_in,
    numbers_in,
    operands,
)
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.figures import filled
from hoptrace.tools.evidence.results import columns_of, describe_head

# What a calculation needs besides the cited figures: counts of terms, percent, and units of time and size.
CONSTANTS = {*map(Decimal, (*range(13), 24, 52, 60, 100, 365, 1000, 10**6, 10**9))}
SCALES = (1000, 10**6, 10**9)  # a text may say "1.5 million"


def fault(claim: Claim, evidence: Evidence) -> str | None:
    """What makes it fall, whatever a model might say."""
    if claim.kind not in ("layout", "inferred") and not (claim.spans or claim.results or claim.calculations):
        return "it cites no evidence that exists"
    if claim.kind == "rows" and not claim.results:
        return "it cites no rows to list"
    for result in (evidence.results[cited.result] for cited in claim.results if claim.kind == "rows"):
        if result.rows and not set(claim.columns) <= set(columns_of(result)):
            return f"its rows have only the columns {', '.join(columns_of(result))}"
    for expression in claim.calculations:
        try:
            if calculate(expression) is False:
                return f"{expression} is false"
        except CalculationError as error:
            return f"its calculation {expression[:200]} cannot be done: {error}"
    return None


@dataclass(frozen=True)
class Support:
    """The words and numbers that some claims rest on. It is made once, and asked about each claim."""

    text: str
    words: set[str]
    figures: set[Decimal]

    @classmethod
    def of(cls, question: str, keys: Sequence[str], evidence: Evidence) -> "Support":
        """Whole passages, since a sentence often names its subject as "she"."""
        sources = evidence.load(key for key in keys if key not in evidence.results)
        texts = [question, *(f"{s.about} {s.passage.heading} {s.passage.text}" for s in sources)]
        for result in filter(None, map(evidence.results.get, keys)):
            rows = chain(result.rows, *(hop.rows for hop in result.hops))
            texts.append(f"{describe_head(result, 0)} {len(result.values())}")
            texts += [as_text(cell) for row in rows for cell in row.values()]
        text = "\n".join(texts)
        return cls(text, set(words(text)), set().union(*numbers_in(text)))

    def lacks(self, text: str, calculations: Mapping[str, Value]) -> Iterator[str]:
        """The names and numbers of `text` that neither it nor the calculations give."""
        for name in find_names(f"of {text}" if len(text.split()) < 4 else text):
            parts = [word for word in words(name.surface) if word not in STOP_WORDS and not word.isdigit()]
            is_unspaced = UNSPACED_RUN.match(name.surface)
            if not self.words.issuperset(parts) or (is_unspaced and name.surface not in self.text):
                yield name.surface
        given = self.figures | _figures(calculations)
        yield from (str(min(readings)) for readings in numbers_in(text) if readings.isdisjoint(given))

    def lacks_operands(self, expressions: Sequence[str], calculations: Mapping[str, Value]) -> Iterator[str]:
        """Those that are neither in it, nor the result of another calculation, nor a constant."""
        for expression in expressions:
            given = self.figures | _figures(
                {e: value for e, value in calculations.items() if e != expression}
            )
            numbers, days = operands(expression), days_in(expression)
            absent = [n for n in numbers if {n, n * 100, *(n / scale for scale in SCALES)}.isdisjoint(given)]
            is_grounded = days or len(absent) < len(numbers)  # constants alone prove nothing
            yield from (str(n) for n in absent if n not in CONSTANTS or not is_grounded)
            yield from (str(day) for day in days if not self._has_day(day, calculations))

    def _has_day(self, day: date, calculations: Mapping[str, Value]) -> bool:
        """A month may be a word, in any language."""
        parts = {int(digits) for digits in re.findall(r"\d{1,4}", self.text)}
        return day in calculations.values() or (
            day.day in parts and not parts.isdisjoint({day.year, day.year % 100})
        )


def _figures(calculations: Mapping[str, Value]) -> set[Decimal]:
    """As code writes them into a claim."""
    return set().union(*numbers_in(filled(" ".join(f"{{={expression}}}" for expression in calculations))))
