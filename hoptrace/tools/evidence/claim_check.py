"""What code can check of a claim: its ids, its arithmetic, and whether its names and numbers are there."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from hoptrace.domain.answers import Claim, as_text
from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, UNSPACED_RUN, words
from hoptrace.tools.calculate import CalculationError, calculate, numbers_in, operands, rounds_to, shown
from hoptrace.tools.evidence.evidence import Evidence

# What a calculation needs besides the cited figures: counts of terms, percent, and units of time and size.
CONSTANTS = {*map(Decimal, (*range(13), 24, 52, 60, 100, 365, 1000, 10**6, 10**9))}


def fault(claim: Claim) -> str | None:
    """What makes it fall, whatever a model might say."""
    if claim.kind not in ("layout", "inferred") and not (claim.spans or claim.results or claim.calculation):
        return "it cites no evidence that exists"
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


def cited_text(claim: Claim, evidence: Evidence) -> str:
    """All that it rests on. Whole passages, since a sentence often names its subject as "she"."""
    sources = {source.passage.id: source for source in map(evidence.source_of, claim.spans) if source}
    texts = [f"{s.about} {s.passage.heading} {s.passage.text}" for s in sources.values()]
    results = [evidence.results[at] for at in claim.results]
    texts += [f"{evidence.describe_result(result)} {len(result.values())}" for result in results]
    texts += [
        as_text(cell)
        for result in results
        for hop in result.hops
        for row in hop.rows
        for cell in row.values()
    ]
    return "\n".join(texts)


def unfounded(text: str, support: str, calculations: Sequence[str] = ()) -> Iterator[str]:
    """The names and numbers of `text`, and the operands of its calculations, that `support` lacks."""
    values = list(map(calculate, calculations))
    held = set(words(support))
    for name in find_names(f"of {text}" if len(text.split()) < 4 else text):
        parts = [word for word in words(name.surface) if word not in STOP_WORDS and not word.isdigit()]
        if not held.issuperset(parts) or (UNSPACED_RUN.match(name.surface) and name.surface not in support):
            yield name.surface
    figures = set().union(*numbers_in(f"{support} {' '.join(map(shown, values))}"))
    results = [value for value in values if isinstance(value, Decimal)]
    for readings in numbers_in(text):
        if readings.isdisjoint(figures) and not any(rounds_to(v, n) for v in results for n in readings):
            yield str(min(readings))
    for number in (number for expression in calculations for number in operands(expression)):
        if number not in figures and number not in CONSTANTS and number * 100 not in figures:
            yield str(number)
