"""The tool `read`: pages, sections, whole documents, or the text or the table at a passage."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from hoptrace.domain.documents import Passage
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.pages import page_spans, written
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.view import tokens_to_show
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.outline import describe_outline, sections_named
from hoptrace.tools.tool import Tool

AROUND = 1  # passages on each side


@dataclass(frozen=True)
class ReadTool(Tool):
    name = "read"
    description = (
        'pages ("3-5,9"), sections titled text, or whole documents.'
        " Or around P3 (all its table), or on from it."
    )

    class Arguments(BaseModel):
        model_config = ConfigDict(coerce_numbers_to_str=True)

        documents: list[str] = []
        pages: str = ""
        text: str | list[str] = ""
        around: str = ""
        on_from: str = ""

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        if id := arguments.around or arguments.on_from:
            own, at = _place_of(id, library)
            near = _around(own, at, library) if arguments.around else own[at:]
            return Observation(passages=tuple(passage.id for passage in near))
        if not arguments.documents and library.listings[1:]:
            raise WrongMove("It named no document.")
        passages: list[str] = []
        results, left_out, left = [], [], room
        chosen = library.named(arguments.documents)
        for at, item in enumerate(chosen):
            try:
                part, said = chosen_part(item, arguments.pages, arguments.text, library)
            except WrongMove as problem:
                left_out.append(problem.left_out)
                continue
            ids = tuple(passage.id for passage in part)
            needed = tokens_to_show(Evidence(library.ledger, as_of=library.as_of), ids, room)
            if needed <= left:
                hop = documents_hop(library.ledger, [item.id], f"read {said}", self.name)
                caution = _unread(item, part, library, is_whole=not (arguments.pages or arguments.text))
                results.append(Result((hop,), heading=hop.description, table=(), reads=ids, caution=caution))
                passages, left = [*passages, *ids], left - needed
            elif needed <= room:
                rest = f"{item.name}{f' and {len(chosen) - at - 1} more' if chosen[at + 1 :] else ''}"
                left_out.append(
                    LeftOut(f"There was no room to read {rest}.", "Read them next, or review them.")
                )
                break
            elif arguments.pages or arguments.text:
                passages += ids  # as far as they fit, and then it is told where to read on
            else:
                passages += ids[:1]
                how = f"Read a part, or summarise it. Its outline: {describe_outline(item, library)}"
                left_out.append(LeftOut(f"{item.name} is too long to read whole.", how))
        return Observation((), tuple(passages), tuple(results), left_out=tuple(left_out))


def chosen_part(
    item: Listing, pages: str, titles: str | list[str], library: Library
) -> tuple[list[Passage], str]:
    """The passages of those pages and sections, or of all of it where none is named; and what they are."""
    own, outlines = library.passages(item.id), library.ledger.outlines
    spans, said = [], []
    if pages:
        with WrongMove.for_mistakes(f"{item.name}: "):
            spans += page_spans(pages, outlines.page_starts(item.id), own[-1].end if own else 0)
        said.append(f"page{'' if pages.strip().isdigit() else 's'} {pages.strip()}")
    for title in filter(None, [titles] if isinstance(titles, str) else titles):
        for section in sections_named(title, outlines.of(item.id), item):
            spans.append((section.start, section.end))
            said.append(f"“{' '.join(section.title.split())}”")
    if not spans:
        return own, f"{item.name} whole"
    part = [
        passage for passage in own if any(start < passage.end and passage.start < end for start, end in spans)
    ]
    return part, f"{', '.join(dict.fromkeys(said))} of {item.name}" + (
        "" if part else ", where there is no text"
    )


def _unread(item: Listing, part: Sequence[Passage], library: Library, is_whole: bool) -> str:
    pages = library.ledger.outlines.unread_pages([item.id]).get(item.id, [])
    if part and not is_whole:
        pages = [page for page in pages if (part[0].page or 0) - 1 <= page <= (part[-1].page or 0) + 1]
    return f"These pages of {item.name} are scans, and could not be read: {written(pages)}." if pages else ""


def _place_of(id: str, library: Library) -> tuple[list[Passage], int]:
    """All the passages of its document, and its place among them."""
    key = library.ids.key_of(id.strip().upper().partition(".")[0])
    for passage in library.ledger.passages.get([key or ""]):
        if any(item.id == passage.document_id for item in library.listings):
            own = library.passages(passage.document_id)
            return own, [other.id for other in own].index(passage.id)
    raise WrongMove(f"There is no passage {id} to read from.")


def _around(own: list[Passage], at: int, library: Library) -> list[Passage]:
    tables, middle = library.ledger.tables.of_documents([own[at].document_id]), own[at]
    for table in (table for table in tables if table.start < middle.end and middle.start < table.end):
        return [passage for passage in own if passage.start < table.end and table.start < passage.end]
    return own[max(0, at - AROUND) : at + AROUND + 1]
