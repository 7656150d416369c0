"""Marks where a mail quotes an earlier one, with that one's sender and date."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import NamedTuple

import quotequail

from hoptrace.domain.documents import QUOTED_MAIL, Document, Heading, Section
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.outline import with_offsets
from hoptrace.ingest.stated_dates import DATE
from hoptrace.ingest.text_file import one_line

LINE = re.compile(r"^((?:>[ \t]?)*+)[ \t]*+(\S.*)", re.MULTILINE)
UNNAMED = "Quoted text"
# quotequail's time grows with the square of the lines, so it is given a few at once.
STEP, OVERLAP = 40, 20


class _Line(NamedTuple):
    start: int
    depth: int  # how many ">" it opens with
    text: str


def with_quotes_marked(mail: Document, header_lines: int) -> Document:
    """quotequail only tells where a quote starts: its own texts lack the lines that it takes for headers."""
    lines = [
        _Line(found.start(), found[1].count(">"), found[2].rstrip()) for found in LINE.finditer(mail.text)
    ]
    turns = list(_turns(lines[header_lines:]))
    if not turns:
        return mail
    starts = [start for start, _ in turns]
    marks = [f"[{label}]\n\n" if label else "" for _, label in turns]
    added = [0, *accumulate(map(len, marks))]
    pieces = zip(["", *marks], [0, *starts], [*starts, None], strict=True)
    text = "".join(mark + mail.text[start:end] for mark, start, end in pieces)
    mail = with_offsets(replace(mail, text=text), lambda offset: offset + added[bisect_left(starts, offset)])
    headings = [Heading(label, 0, start + added[at]) for at, (start, label) in enumerate(turns)]
    # Quotes between the sender's own lines stay in one passage with the replies to them.
    last_own = max((at for at, heading in enumerate(headings) if not heading.title), default=-1)
    below = headings[last_own + 1 :]
    sections = {heading.start: Section(heading.start, (heading.title,)) for heading in below}
    for section in mail.sections:
        outer = [heading.title for heading in below if heading.start <= section.start][-1:]
        sections[section.start] = replace(section, headings=(*outer, *section.headings))
    return replace(
        mail,
        sections=tuple(sections[start] for start in sorted(sections)),
        headings=tuple(sorted((*headings, *mail.headings), key=lambda heading: heading.start)),
    )


def _turns(lines: Sequence[_Line]) -> Iterator[tuple[int, str]]:
    """Each offset at which the writer changes, with a label that is empty for the sender."""
    labels, current = {0: ""}, ""
    runs = [list(run) for _, run in groupby(lines, lambda line: line.depth)]
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        depth = run[0].depth
        changes = {run[0].start: labels.get(depth, UNNAMED)}
        for at, label, is_last in _introductions([line.text for line in run]):
            leads_deeper = is_last and following and following[0].depth > depth
            labels[following[0].depth if leads_deeper else depth] = changes[run[at].start] = label
        for start, label in changes.items():
            if label != current:
                yield start, (current := label)


def _introductions(texts: Sequence[str]) -> Iterator[tuple[int, str, bool]]:
    """Each "On Monday, Ada wrote:" or block of headers: its line, its label, and whether nothing follows."""
    at = 0
    while at < len(texts):
        window = texts[at : at + STEP + OVERLAP]
        found = quotequail.unwrap("\n".join(window)) or {}
        above = len(found["text_top"].split("\n")) if "text_top" in found else 0
        if not found or above >= STEP:
            at += STEP
            continue
        # An itinerary has a From and a Date too.
        is_mail = found["type"] == "reply" or "subject" in found or "@" in found.get("from", "")
        if not (is_mail and found.get("from") and found.get("date")):
            at += above + 1
            continue
        below = len(found["text"].split("\n")) if "text" in found else 0
        written = re.search(DATE, found["date"], re.IGNORECASE)
        date = (written and iso_date(written[0])) or found["date"]
        yield at + above, one_line(f"{QUOTED_MAIL} {date}, from {found['from']}"), not below
        at += above + 1 if found["type"] == "reply" else max(len(window) - below, above + 1)
