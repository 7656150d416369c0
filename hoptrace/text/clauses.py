"""Numbered clauses, such as "12.3 Governing Law. This agreement...", found in a document's text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hoptrace.domain.documents import Heading
from hoptrace.text.numbering import numbering_of
from hoptrace.text.words import STOP_WORDS

WORDS = ("", "article", "section", "clause")
# A line's start, or a sentence's where a PDF has run two clauses together.
START = re.compile(
    r"^[ \t]*[*_]{0,2}(?=\d|[IVX]+\.|(?i:article|section|clause) )"
    r"|(?<=[.:] )(?=(?:\d+\.[\d.]*|(?i:article|section|clause) \S+) [A-Z])",
    re.MULTILINE,
)
RUN_IN = re.compile(r"[\s*_]*([^\n]{2,90}?)[*_]*(?:[.:][*_]*(?:\s|$)|[ \t]*(?:\n|$)| [-–—]+ )")
IN_CAPITALS = re.compile(
    r"([A-Z][A-Z ,;&/-]{3,80}[A-Z]) \(?[a-z]\)"
)  # over a first item with no stop between
CONTENTS_ENTRY = re.compile(r"[^\n]{0,120}(?:\.{4}|(?:\. ){4})|[^\n.]{0,100}\.?[;\s]\d{1,3}[ \t]*(?:\n|$)")
FEWEST_CLAUSES = 3
SHORTEST_CLAUSE = 60  # characters, on average; shorter ones are a list, or a table of contents
OPEN_SERIES = 8
OPENING = 60  # characters that stand for a clause with no heading


class _Clause(NamedTuple):
    start: int
    numbers: tuple[int, ...]
    title: str
    is_marked: bool  # as the item of an ordinary list is not: by a heading, a word or a number such as 4.1
    level: int | None = None  # of one that is a heading already


def clause_headings(text: str, headings: Sequence[Heading], *, is_contract: bool) -> Iterator[Heading]:
    """The clauses that are not among `headings`, with levels that fit them. Only a series counts."""
    starts, end = [heading.start for heading in headings], 0
    for series in _series(sorted(_candidates(text, headings))):
        length = series[-1].start - series[0].start
        is_marked = is_contract or sum(clause.is_marked for clause in series) > len(series) / 2
        if len(series) < FEWEST_CLAUSES or length < SHORTEST_CLAUSE * (len(series) - 1) or not is_marked:
            continue
        if series[-1].start < end:  # a list within a clause
            continue
        end = series[-1].start
        bases = (clause.level - len(clause.numbers) for clause in series if clause.level is not None)
        base = next(bases, None)
        for clause in series:
            if clause.level is not None:
                base = clause.level - len(clause.numbers)
                continue
            above = bisect_right(starts, clause.start)
            outer = base if base is not None else headings[above - 1].level if above else 0
            yield Heading(clause.title, outer + len(clause.numbers), clause.start)


def _candidates(text: str, headings: Sequence[Heading]) -> Iterator[_Clause]:
    for heading in headings:
        if (number := numbering_of(heading.title)) and number.word in WORDS:
            yield _Clause(heading.start, number.numbers, heading.title, True, heading.level)
    known = {heading.start for heading in headings}
    for match in START.finditer(text):
        words = text[match.end() : match.end() + 200]
        number = numbering_of(words)
        if not number or match.start() in known or CONTENTS_ENTRY.match(words, number.end):
            continue
        label, rest = words[: number.end].strip(), words[number.end :].lstrip("*_ \n")
        if not re.match(r"[\"“(\[]?[^\W\da-z]", rest) or numbering_of(rest):
            continue
        name = _name(rest)
        opens_line = match.start() == 0 or text[match.start() - 1] == "\n"
        is_plain = not number.word and len(number.numbers) == 1
        # In running text a number may end a sentence. With no stop it may be a quantity, or a page's.
        if label.isdigit() and not (opens_line and name and "\n" not in words[: number.end]):
            continue
        if opens_line or name:
            title = " ".join(f"{label} {name or _opening(rest)}".split())
            yield _Clause(match.start(), number.numbers, title, bool(name) or not is_plain)


def _name(rest: str) -> str:
    """The heading that a clause opens with: a few words, most of them with capitals."""
    found = IN_CAPITALS.match(rest) or RUN_IN.match(rest)
    words = [word for word in found[1].split() if word not in STOP_WORDS] if found else []
    is_name = len(words) <= 2 or sum(word[0].islower() for word in words) <= len(words) / 4
    return found[1] if found and is_name else ""


def _opening(rest: str) -> str:
    line = rest.partition("\n\n")[0]
    return line if len(line) <= OPENING else f"{line[:OPENING].rsplit(maxsplit=1)[0]}…"


def _series(clauses: Sequence[_Clause]) -> list[list[_Clause]]:
    """Each clause goes on the series that it follows most closely, and of two the one that began later."""
    found: list[list[_Clause]] = []
    for clause in clauses:
        recent = sorted(found[-100:], key=lambda series: -series[-1].start)[:OPEN_SERIES]
        steps = [(_step(series[-1].numbers, clause.numbers), series) for series in recent]
        step, series = min(steps, key=lambda pair: pair[0], default=(3, []))
        if step < 3:
            series.append(clause)
        else:
            found.append([clause])
    return found


def _step(before: tuple[int, ...], after: tuple[int, ...]) -> int:
    """How many numbers were missed between the two; 3 if one cannot follow the other."""
    for at, (old, new) in enumerate(zip((*before, 0), after, strict=False)):
        if old != new:
            missed = new - old - 1 + sum(max(number - 1, 0) for number in after[at + 1 :])
            return min(missed, 3) if new > old else 3
    return 3
