"""What code can check of a claim: that its names and numbers occur in what it cites."""

import re
from collections.abc import Iterator

from hoptrace.domain.answers import Claim, as_text
from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, stem, words
from hoptrace.tools.evidence.gather import Evidence, describe_result

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SMALL_NUMBER = 12  # may be counted, or written as a word


def cited_text(claim: Claim, evidence: Evidence) -> str:
    """As the verifier is shown it: whole passages, since a sentence often names its subject as "she"."""
    sources = {source.passage.id: source for source in map(evidence.source_of, claim.spans) if source}
    texts = [f"[{s.about} {s.passage.heading}] {' '.join(s.passage.text.split())}" for s in sources.values()]
    return "\n".join([*texts, *(describe_result(evidence.results[at]) for at in claim.results)])


def all_cited_text(claim: Claim, evidence: Evidence) -> str:
    hops = [hop for at in claim.results for hop in evidence.results[at].hops]
    cells = [as_text(cell) for hop in hops for row in hop.rows for cell in row.values()]
    counts = [str(len(evidence.results[at].values())) for at in claim.results]
    return " ".join([cited_text(claim, evidence), *cells, *counts])


def unfounded(text: str, support: str) -> Iterator[str]:
    """The names and numbers of `text` that `support` lacks. Roots are enough: Italy supports Italian."""
    roots = {stem(word)[:4] for word in words(support)}
    for name in find_names(text):
        parts = [word for word in words(name.surface) if word not in STOP_WORDS and not word.isdigit()]
        if any(stem(part)[:4] not in roots for part in parts):
            yield name.surface
    figures = {_plain(number) for number in (*_NUMBER.findall(support), *re.findall(r"\d+", support))}
    for number in _NUMBER.findall(text):
        if _plain(number) not in figures and not (number.isdigit() and int(number[:9]) <= _SMALL_NUMBER):
            yield number


def _plain(number: str) -> str:
    return number.replace(",", "").lstrip("0").removesuffix(".0")
