"""Builds the text of a converted file, keeping track of its headings and pages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hoptrace.domain.documents import Document, Heading, Section
from hoptrace.domain.tables import Cell, Table, TableRow
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.limits import MAX_CONVERTED_CHARACTERS, UnreadableFile
from hoptrace.ingest.table_captions import caption_of
from hoptrace.ingest.table_layout import lay_out
from hoptrace.ingest.text_file import clean
from hoptrace.ingest.text_file import one_line as one_line

MAX_HEADING = 200
INDENT = "  "
MAX_DEPTH = 16  # more is a tag left open


class HeadingPath:
    """The headings in force, outermost first."""

    def __init__(self) -> None:
        self._by_level: dict[int, str] = {}

    @property
    def current(self) -> tuple[str, ...]:
        return tuple(self._by_level.values())

    def enter(self, level: int, heading: str) -> tuple[str, ...]:
        self._by_level = {outer: text for outer, text in self._by_level.items() if outer < level}
        if heading:
            self._by_level[level] = heading
        return self.current


class Outline:
    def __init__(self, path: Path) -> None:
        self.left_out = LeftOut()
        self.prefix = ""  # of each line that is written, such as the "> " of a quoted mail
        self._path = path
        self._parts: list[str] = []
        self._length = 0
        self._headings = HeadingPath()
        self._entered: list[Heading] = []
        self._sections: list[Section] = []
        self._page_starts: list[int] = []
        self._pages_waiting = 0
        self._heading_end = -1
        self._tables: list[Table] = []
        self._lead_start = 0  # the first part after the last heading or table

    def page(self) -> None:
        """The next text is on a new page."""
        self._pages_waiting += 1

    def heading(self, text: str, level: int, title: str = "") -> None:
        """An empty heading ends the section of its level. `title` names the section, if `text` says more."""
        text = one_line(text)
        if len(title or text) > MAX_HEADING:
            self.paragraph(text)
            return
        self._headings.enter(level, title or text)
        self.minor_heading(title or text, level)
        self.section()
        self.paragraph(text)
        self._heading_end = self._length
        self._lead_start = len(self._parts)

    def minor_heading(self, title: str, level: int) -> None:
        """The next text starts a section of the outline, but no passage."""
        self._entered.append(Heading(title, level, self._length + 2 if self._parts else 0))

    def section(self, table_header: str = "") -> None:
        """Start a section under the headings in force."""
        start = self._length + 2 if self._parts else 0
        # Headings with nothing under them would make a passage that says nothing: they join the next.
        if self._sections and (self._heading_end == self._length or self._sections[-1].start == start):
            start = self._sections.pop().start
        self._sections.append(Section(start, self._headings.current, one_line(table_header)))

    def paragraph(self, text: str, depth: int = 0) -> None:
        """`depth` is how many items of a list this one stands under."""
        if text := one_line(text):
            self._append("\n\n", INDENT * min(depth, MAX_DEPTH) + text)

    def paragraphs(self, texts: Iterable[str], depth: int = 0) -> None:
        for text in texts:
            self.paragraph(text, depth)

    def preformatted(self, text: str) -> None:
        self._append("\n\n", clean(text).strip())

    def table(
        self,
        grid: Iterable[Sequence[Cell]],
        caption: str = "",
        header_rows: int | None = None,
        *,
        is_exact: bool = False,
        indents: Sequence[float] = (),
    ) -> None:
        """A merged cell is one object in each place it covers. The cells tell what `header_rows` does not."""
        before = "".join(self._parts[max(self._lead_start, len(self._parts) - 8) :])
        caption = one_line(caption)
        if caption not in one_line("".join(self._parts[-8:])):
            self.paragraph(caption)
            self._heading_end = self._length
        for layout in lay_out(grid, header_rows, is_exact=is_exact, indents=indents):
            whole_caption = caption_of(before, caption, layout.titles)
            self.section(whole_caption)
            self.paragraphs(layout.titles)
            rows = []
            for line in layout.lines:
                self._append("\n\n", line.text)
                if line.cells and line.text:
                    rows.append(TableRow(self._length - len(line.text), self._length, line.cells, line.label))
            self._tables.append(Table(whole_caption, layout.columns, tuple(rows)))
            self.section()
            self._lead_start = len(self._parts)

    def include(self, part: Document) -> None:
        """Writes a document that was read apart, under the headings in force."""
        start, outer = self._length + 2 if self._parts else 0, self._headings.current
        part = with_offsets(part, lambda offset: start + offset)
        self._append("\n\n", part.text)
        self._sections = [own for own in self._sections if own.start < start or not part.sections]
        self._sections += [replace(own, headings=(*outer, *own.headings)) for own in part.sections]
        self._entered += part.headings
        self._tables += part.tables
        if part.sections:
            self.section()
        for what in part.left_out:
            self.left_out.add(what)

    def resume(self, text: str) -> None:
        """Go on with the last paragraph, which a page break cut."""
        self._append(" ", one_line(text))

    def document(self, title: str = "", date: str | None = None) -> Document:
        return Document(
            str(self._path),
            "".join(self._parts),
            title=one_line(title),
            source=str(self._path),
            page_starts=(*self._page_starts, *[self._length] * self._pages_waiting),
            sections=tuple(section for section in self._sections if section.start < self._length),
            date=date,
            tables=tuple(self._tables),
            left_out=self.left_out.phrases(),
            headings=tuple(heading for heading in self._entered if heading.start < self._length),
        )

    def _append(self, separator: str, text: str) -> None:
        if not text:
            return
        if self.prefix:
            text = self.prefix + text.replace("\n", f"\n{self.prefix}")
        if self._parts:
            self._parts.append(separator)
            self._length += len(separator)
        self._page_starts += [self._length] * self._pages_waiting
        self._pages_waiting = 0
        self._parts.append(text)
        self._length += len(text)
        if self._length > MAX_CONVERTED_CHARACTERS:
            reason = f"its text is over the limit of {MAX_CONVERTED_CHARACTERS:,} characters. Split it."
            raise UnreadableFile(self._path, reason)


def with_offsets(document: Document, moved: Callable[[int], int]) -> Document:
    """Moves its sections, headings and rows, for a text that has had more put into it."""
    tables = (
        replace(own, rows=tuple(replace(row, start=moved(row.start), end=moved(row.end)) for row in own.rows))
        for own in document.tables
    )
    return replace(
        document,
        sections=tuple(replace(own, start=moved(own.start)) for own in document.sections),
        headings=tuple(replace(own, start=moved(own.start)) for own in document.headings),
        tables=tuple(tables),
    )
