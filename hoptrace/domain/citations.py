"""A quote, and its place."""

from dataclasses import dataclass, field

from hoptrace.domain.documents import Metadata


@dataclass(frozen=True, slots=True)
class Citation:
    """`quote` is the document's `text[start:end]`."""

    document_id: str
    quote: str
    start: int
    end: int
    page: int | None = None
    source: str = ""  # the file
    line: int | None = None
    title: str = ""
    name: str = ""  # tells its document from all others
    metadata: Metadata = field(default_factory=dict, hash=False)
    heading: str = ""  # the headings, and the table's header, that it stands under
    date: str | None = None  # of its document
    marked: list[int] | None = field(
        default=None, hash=False
    )  # where in `quote` the likely words start and end
    printed_page: str | None = None  # the number that the page bears, where that is not `page`

    def page_name(self) -> str:
        return f"page {self.page}" + (f" (printed {self.printed_page})" if self.printed_page else "")
