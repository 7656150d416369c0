"""What code can check of a claim: its ids, its arithmetic, and whether its names and numbers are there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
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
    numbers_in,
    operands,
    rounds_to,
    shown,
)
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import columns_of, describe_head

# What a calculation needs besides the cited figures: counts of terms, percent, and units of time and size.
CONSTANTS = {*map(Decimal, (*range(13), 24, 52, 60, 100, 365, 1000, 10**6, 10**9))}


def fault(claim: Claim, evidence: Evidence) -> str | None:
    """What makes it fall, whatever a model might say."""
    if claim.kind not in ("layout", "inferred") and not (claim.spans or claim.results or claim.calculation):
        return "it cites no evidence that exists"
    if claim.kind == "rows" and not claim.results:
        return "it cites no rows to list"
    for result in (evidence.results[cited.result] for cited in claim.results if claim.kind == "rows"):
        if result.rows and not set(claim.columns) <= set(columns_of(result)):
            return f"its rows have only the columns {', '.join(columns_of(result))}"
    return miscalculation(claim.text, [claim])


def miscalculation(text: str, claims: Sequence[Claim]) -> str | None:
    """Where `text` gives a figure that is neither an operand nor the result of the claims' calculations."""
    expressions = [claim.calculation for claim in claims if claim.calculation]
    try:
        values = [calculate(expression) for expression in expressions]
    except CalculationError as error:
        return f"its calculation cannot be done: {error}"
    results = [value for value in values if isinstance(value, Decimal)]
    given = {abs(number) for expression in expressions for number in operands(expression)}
    written = list(numbers_in(text))
    if not results or any(rounds_to(value, n) for value in results for readings in written for n in readings):
        return None
    # A year is seldom a result, and the result may be given in words.
    others = [n for n in written if n.isdisjoint(given) and not any(1900 <= one <= 2100 for one in n)]
    return f"{expressions[0]} gives {shown(values[0])}, which is not what it says" if others else None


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
        results = [value for value in calculations.values() if isinstance(value, Decimal)]
        for readings in numbers_in(text):
            is_given = not readings.isdisjoint(self.figures) or not readings.isdisjoint(
                _figures(calculations)
            )
            if not is_given and not any(rounds_to(value, n) for value in results for n in readings):
                yield str(min(readings))

    def lacks_operands(self, expression: str | None, calculations: Mapping[str, Value]) -> Iterator[str]:
        for number in operands(expression) if expression else ():
            forms = {number, number * 100}
            if (
                number not in CONSTANTS
                and forms.isdisjoint(self.figures)
                and forms.isdisjoint(_figures(calculations))
            ):
                yield str(number)


def _figures(calculations: Mapping[str, Value]) -> set[Decimal]:
    return set().union(*numbers_in(" ".join(map(shown, calculations.values()))))
