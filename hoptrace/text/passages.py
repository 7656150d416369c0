"""Splits a document into passages that the embedder can read whole."""

import bisect
import math
import zlib
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from pathlib import PurePath

from hoptrace.domain.documents import Document, Passage, Section
from hoptrace.domain.hashing import content_id
from hoptrace.domain.names import SplitPassage
from hoptrace.text.languages import passage_terms
from hoptrace.text.sentences import Offsets, is_address, paragraphs
from hoptrace.text.subjects import subjects_of
from hoptrace.text.words import size

LONGEST_PASSAGE = 1200  # about the embedder's 256 tokens
SHORTEST_PASSAGE = 250
LONGEST_HEADING = 400
LONGEST_TABLE_HEADING = 700

Block = list[Offsets]  # sentences that stay together


def split_document(document: Document) -> list[SplitPassage]:
    text = document.text
    pieces: list[SplitPassage] = []
    line, counted_to = None if document.is_record else document.line, 0
    rows = sorted((row.start, row.end) for table in document.tables for row in table.rows)
    row_set = set(rows)
    for section, start, end in _stretches(document):
        headings = list(dict.fromkeys(filter(None, (document.title, *section.headings))))
        heading = " > ".join(filter(None, (*headings, section.table_header)))
        heading = heading[-(LONGEST_TABLE_HEADING if section.table_header else LONGEST_HEADING) :]
        for sentences in _pack(text, list(_paragraphs(text, start, end, rows)), row_set):
            first, last = sentences[0][0], sentences[-1][1]
            stated = [(a, b) for a, b in sentences if not is_address(text[a:b])]
            if not stated and (pieces or text[last:].strip()):
                continue
            if line is not None:
                line, counted_to = line + text.count("\n", counted_to, first), first
            page = bisect.bisect_right(document.page_starts, first) or None
            body = text[first:last]
            id = content_id(document.id, len(pieces), first, page, line, heading, body)
            opening = next((text[a:b] for a, b in sentences if not text.startswith("#", a)), "")
            pieces.append(
                SplitPassage(
                    Passage(document.id, body, first, last, page, id=id, heading=heading),
                    len(pieces),
                    line,
                    tuple(stated or sentences),
                    tuple(indexed_terms(document.source, document.is_record, heading, body)),
                    subjects_of(headings, opening, opens_document=not pieces),
                )
            )
    return pieces


def indexed_terms(source: str | None, is_record: bool, heading: str, body: str) -> list[str]:
    # A file's name often says what its text does not, such as the year of a report.
    file_name = PurePath(source).stem if source and not is_record else ""
    return passage_terms(f"{file_name}\n{heading}\n{body}")


def _stretches(document: Document) -> Iterator[tuple[Section, int, int]]:
    """No passage crosses a section or a page. A heading with no text of its own joins the next."""
    sections = {0: Section(0)} | {section.start: section for section in document.sections}
    edges = sorted({*sections, *document.page_starts, len(document.text)})
    pages = set(document.page_starts)
    section, start = sections[0], 0
    for at, end in pairwise(edges):
        section = sections.get(at, section)
        bare_heading = section.headings and document.text[at:end].strip("#=-* \n") == section.headings[-1]
        if not bare_heading or end in pages or end == edges[-1]:
            yield section, start, end
            start = end


def _paragraphs(text: str, start: int, end: int, rows: Sequence[Offsets]) -> Iterator[Block]:
    """A table's row is one sentence, whatever stops it holds, unless no passage could hold it."""
    for first, last in rows[bisect.bisect_left(rows, (start, 0)) : bisect.bisect_left(rows, (end, 0))]:
        if last <= end and size(text[first:last]) <= LONGEST_PASSAGE:
            if text[start:first].strip():
                yield from paragraphs(text, start, first)
            yield [(first, last)]
            start = last
    yield from paragraphs(text, start, end)


def _pack(text: str, found: Sequence[Block], rows: Set[Offsets]) -> list[Block]:
    blocks = [block for paragraph in found for block in _even_parts(text, paragraph)]
    packed: list[Block] = []
    for start, end in pairwise([0, *_cuts(text, blocks, rows), len(blocks)] if blocks else []):
        sentences = [sentence for block in blocks[start:end] for sentence in block]
        sizes = (_size(text, packed[-1]), _size(text, sentences)) if packed else (math.inf,)
        if min(sizes) < SHORTEST_PASSAGE and sum(sizes) <= LONGEST_PASSAGE + SHORTEST_PASSAGE:
            packed[-1] += sentences
        else:
            packed.append(sentences)
    return packed


def _cuts(text: str, blocks: Sequence[Block], rows: Set[Offsets]) -> list[int]:
    """Where passages start. Each gap between blocks has a rank that comes from its own words, and
    is cut when the text between the nearest higher ranks is too long. So an edit moves only the cuts
    beside it, and the rest of the document keeps its vectors and its paid replies."""
    reach = [0]
    for block in blocks:
        reach.append(reach[-1] + _size(text, block))
    ranks = [
        (
            text[before[-1][1] - 1] != ":",
            zlib.crc32(text[after[0][0] : after[0][0] + 24].encode()),
            # Rows often open alike, with their first header. Their place must not be what ranks them.
            zlib.crc32(text[slice(*after[0])].encode()) if after[0] in rows else 0,
            gap & -gap,
        )
        for gap, (before, after) in enumerate(pairwise(blocks), start=1)
    ]
    cuts: list[int] = []
    waiting: list[int] = []  # gaps that have met no higher rank yet
    for gap in range(1, len(blocks) + 1):
        while waiting and (gap == len(blocks) or ranks[waiting[-1] - 1] <= ranks[gap - 1]):
            closed = waiting.pop()
            if reach[gap] - reach[waiting[-1] if waiting else 0] > LONGEST_PASSAGE:
                cuts.append(closed)
        waiting.append(gap)
    return sorted(cuts)


def _even_parts(text: str, paragraph: Block) -> Iterator[Block]:
    if not paragraph:
        return
    total = _size(text, paragraph)
    share = total / math.ceil(total / LONGEST_PASSAGE)
    part: Block = []
    filled = 0
    for start, end in paragraph:
        length = size(text[start:end]) + 1
        if part and total > LONGEST_PASSAGE and (filled >= share or filled + length > LONGEST_PASSAGE):
            yield part
            part, filled = [], 0
        part.append((start, end))
        filled += length
    yield part


def _size(text: str, block: Block) -> int:
    return size(text[block[0][0] : block[-1][1]])
