"""The tool `read`: whole documents, a section, or the text near a passage."""

from dataclasses import dataclass

from pydantic import BaseModel

from hoptrace.domain.documents import Passage
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import padded
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.view import tokens_to_show
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.tool import Tool

AROUND = 2  # passages on each side
HEADINGS_SHOWN = 80


@dataclass(frozen=True)
class ReadTool(Tool):
    graph: GraphSource

    name = "read"
    description = (
        "documents whole, which is how to learn that one does not say something. Of a long one, text names a"
        " section. Or give a passage such as P3, to read around it, or on from it."
    )

    class Arguments(BaseModel):
        documents: list[str] = []
        text: str = ""
        around: str = ""
        on_from: str = ""

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        if id := arguments.around or arguments.on_from:
            own, at = _place_of(id, library)
            near = own[max(0, at - AROUND) : at + AROUND + 1] if arguments.around else own[at:]
            return Observation(passages=tuple(passage.id for passage in near))
        if not arguments.documents:
            raise WrongMove("It named no document.")
        passages: list[Passage] = []
        results, left_out, left = [], [], room
        chosen = library.named(arguments.documents)
        for at, listing in enumerate(chosen):
            own = library.passages(listing.id)
            ids = tuple(passage.id for passage in own)
            section = [p for p in own if arguments.text and padded(arguments.text) in padded(p.heading)]
            needed = tokens_to_show(Evidence(library.ledger, as_of=library.as_of), ids, room)
            if needed <= left:
                hop = documents_hop(self.graph, [listing.id], f"read {listing.name} whole", self.name)
                results.append(Result((hop,), heading=hop.description, table=(), reads=ids))
                passages, left = passages + own, left - needed
            elif section:
                passages += section
            elif needed > room:
                passages += own[:1]
                left_out.append(_too_long(listing, own))
            else:
                rest = f"{listing.name}{f' and {len(chosen) - at - 1} more' if chosen[at + 1 :] else ''}"
                left_out.append(LeftOut(f"There was no room to read {rest}.", "Read them next, or sweep."))
                break
        return Observation((), tuple(p.id for p in passages), tuple(results), left_out=tuple(left_out))


def _place_of(id: str, library: Library) -> tuple[list[Passage], int]:
    """All the passages of its document, and its place among them."""
    key = library.ids.key_of(id.strip().upper().partition(".")[0])
    for passage in library.ledger.passages.get([key or ""]):
        if any(item.id == passage.document_id for item in library.listings):
            own = library.passages(passage.document_id)
            return own, [other.id for other in own].index(passage.id)
    raise WrongMove(f"There is no passage {id} to read from.")


def _too_long(listing: Listing, own: list[Passage]) -> LeftOut:
    headings = list(dict.fromkeys(p.heading.rpartition(" > ")[2][:70] for p in own if p.heading))
    more = f" and {len(headings) - HEADINGS_SHOWN} more" if headings[HEADINGS_SHOWN:] else ""
    return LeftOut(
        f"{listing.name} is too long to read whole.",
        "Read a section, read on from a passage, or search within it."
        f" Its headings: {' | '.join(headings[:HEADINGS_SHOWN]) or 'none'}{more}",
    )
