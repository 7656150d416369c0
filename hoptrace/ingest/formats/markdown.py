"""Markdown, kept as it is, with a section at each heading and table."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from hoptrace.domain.documents import Document, Heading, Section
from hoptrace.domain.tables import Cell, Table, TableRow
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.front_matter import front_matter
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.outline import HeadingPath
from hoptrace.ingest.table_captions import caption_of
from hoptrace.ingest.table_layout import lay_out
from hoptrace.ingest.text_file import one_line, read_text

MAX_HEADING = 300
BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
INLINE = MarkdownIt("commonmark")
TABLE_RULE = re.compile(r"\|[ \t]*:?-|-:?[ \t]*\|")
HEADING_LINE = re.compile(r"^#{1,6} .*|^(?:=+|-+|\.\.\.|```.*)[ \t]*$", re.MULTILINE)
STRUCK = re.compile(r"<(del|s|strike)>([^<]*)</\1>")
SHIFTED = re.compile(r"<(su[pb])>([^<]*)</\1>")


def read(path: Path) -> Iterator[Document]:
    text = read_text(path)
    metadata, end = front_matter(text)
    # Left in, the closing dashes would turn the front matter into a heading.
    tokens = BLOCKS.parse("\n" * text.count("\n", 0, end) + text[end:])
    headings, path_of = tuple(_headings(tokens, _line_starts(text))), HeadingPath()
    levels = [heading.level for heading in headings]
    title = headings[0].title if levels[:1] == [1] and levels.count(1) == 1 else ""
    fields = {
        key.lower(): str(value) for key, value in metadata.items() if isinstance(value, str | int | float)
    }
    document = Document(
        str(path),
        text,
        title=fields.get("title") or title,
        source=str(path),
        line=1,
        sections=tuple(Section(at.start, path_of.enter(at.level, at.title)) for at in headings),
        date=iso_date(fields.get("date", "")),
        metadata=metadata,
        headings=headings,
    )
    yield _with_tables(document, tokens, end)


def with_tables(document: Document) -> Document:
    """Gives each pipe table in the text a section and its rows. The text stays as it is."""
    if document.tables or "|" not in document.text or not TABLE_RULE.search(document.text):
        return document
    return _with_tables(document, BLOCKS.parse(document.text.replace("\r", " ")), 0)


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def _headings(tokens: Sequence[Token], starts: Sequence[int]) -> Iterator[Heading]:
    for token, following in pairwise(tokens):
        # A longer one is a paragraph above a rule, not meant as a heading.
        is_heading = (
            token.type == "heading_open" and token.level == 0 and len(following.content) <= MAX_HEADING
        )
        if is_heading and token.map and (words := _plain(following.content)):
            yield Heading(words, int(token.tag[1]), starts[token.map[0]])


def _grids(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[dict[int, list[Cell]]]:
    """Each table's rows, by line."""
    grid: dict[int, list[Cell]] = {}
    row: list[Cell] = []
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        if token.type == "tr_open" and token.map:
            row = []
            if "|" in lines[token.map[0]]:  # not prose that follows with no blank line
                grid[token.map[0]] = row
        elif token.type in ("th_open", "td_open"):
            row.append(Cell(_plain(following.content)))
        elif token.type == "table_close":
            yield grid
            grid = {}


def _with_tables(document: Document, tokens: Sequence[Token], body_start: int) -> Document:
    text, tables = document.text, []
    lines, starts = text.split("\n"), _line_starts(text)
    sections = {section.start: section for section in document.sections}
    section_starts = [section.start for section in document.sections]
    text_end, end = len(text.rstrip()), body_start
    for grid in _grids(tokens, lines):
        numbers = list(grid)
        start = starts[numbers[0]]
        under = bisect_right(section_starts, start)
        outer = document.sections[under - 1] if under else Section(0)
        before = HEADING_LINE.split(text[max(end, outer.start) : start])[-1]
        before = re.sub(r"(?m)^[*_]+(?=\S)|[*_]+$", "", before)
        for position, layout in enumerate(lay_out(grid.values(), 1)):
            caption = caption_of(before, titles=layout.titles)
            header = " ".join(" ".join(lines[numbers[row]].split()) for row in layout.header_rows)
            if len(layout.header_rows) > 1 and len(layout.columns) == len(grid[numbers[0]]):
                header = one_line(f"| {' | '.join(layout.columns)} |")
            at = starts[numbers[layout.start]] if position else start
            sections[at] = Section(at, outer.headings, f"{caption} {header}".strip())
            rows = []
            for line in filter(lambda line: line.cells, layout.lines):
                first, written = starts[numbers[line.number]], lines[numbers[line.number]]
                indent = len(written) - len(written.lstrip())
                rows.append(TableRow(first + indent, first + len(written.rstrip()), line.cells, line.label))
            tables.append(Table(caption, layout.columns, tuple(rows)))
        end = starts[max(numbers[-1], numbers[0] + 1) + 1]
        if end < text_end:
            sections.setdefault(end, Section(end, outer.headings))
    if not tables:
        return document
    return replace(document, sections=tuple(sections[at] for at in sorted(sections)), tables=tuple(tables))


def _plain(source: str) -> str:
    if not re.search(r"[*_`<\[&\\\n]", source):
        return " ".join(source.split())
    source = SHIFTED.sub(lambda match: (raised if match[1] == "sup" else lowered)(match[2]), source)
    source = STRUCK.sub(r" ~~\2~~ ", source)
    tokens = INLINE.parseInline(re.sub(r"<br ?/?>|\n", " ", source))[0].children or []
    return " ".join(
        "".join(token.content for token in tokens if token.type in ("text", "code_inline")).split()
    )
