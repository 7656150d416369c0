"""The tool `list`: documents by what they are, their metadata and their dates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from hoptrace.domain.answers import Hop
from hoptrace.domain.filters import Filter, value_text
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.questions import last_day_of
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import padded, terms, words
from hoptrace.tools.library import Library, WrongMove, listings_again
from hoptrace.tools.search.filters import let_in, with_cells
from hoptrace.tools.tool import Tool

LONGEST_VALUE = 80  # characters of metadata; a longer value is content


@dataclass(frozen=True)
class ListTool(Tool):
    ledger: Ledger

    name = "list"
    description = (
        'documents by words of their name, kind, owner or period; by metadata ("key=value"); by date.'
    )

    class Arguments(BaseModel):
        text: str = ""
        where: list[str] = []
        since: str = ""
        until: str = ""

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        chosen, caution = self._chosen(arguments, library.listings)
        said = f"{self.move(**arguments.model_dump())}: {len(chosen)} of {len(library.listings)} documents"
        parameters = arguments.model_dump() | {"documents": library.for_replay(())}
        hop = Hop(said, "", parameters, [{"document": item.id} for item in chosen], move=self.name)
        result = Result((hop,), "list", heading=said, table=tuple(map(_row, chosen)), caution=caution)
        none = LeftOut(
            "It goes by names and openings alone.", "To look in the text, use find.", is_limit=False
        )
        return Observation(results=(result,), left_out=() if chosen else (none,))

    def rerun(self, parameters: Mapping[str, Json]) -> list[Row]:
        try:
            arguments = self.Arguments.model_validate(parameters)
        except ValidationError:
            raise WrongMove("These are not the arguments of list.") from None
        chosen, _ = self._chosen(arguments, listings_again(self.ledger, parameters.get("documents")))
        return [{"document": item.id} for item in chosen]

    def _chosen(self, arguments: Arguments, listings: Sequence[Listing]) -> tuple[list[Listing], str]:
        """And a caution."""
        if not all("=" in pair for pair in arguments.where):
            raise WrongMove('Each of where is "key=value".')
        where: dict[str, list[str]] = {}
        for key, _, value in (pair.partition("=") for pair in arguments.where):
            where.setdefault(key.strip(), []).append(value.strip())
        filter = Filter(None, list(where.items()))
        allowed = set(let_in(with_cells(self.ledger, listings, filter), filter))
        chosen = [item for item in listings if item.id in allowed and _is_called(item, arguments.text)]
        caution = ""
        if arguments.since or arguments.until:
            last = last_day_of(arguments.until or "9999")
            first = arguments.since and last_day_of(arguments.since) and arguments.since
            if undated := sum(not item.date for item in chosen):
                caution = f"{undated} more documents have no date, and were left out."
            chosen = [
                item for item in chosen if item.date and first <= last_day_of(item.date) and item.date <= last
            ]
        return chosen, caution


def _is_called(item: Listing, wanted: str) -> bool:
    """A name may run its words together, as in NORTHWIND_2019 for "North Wind"."""
    said = " ".join(
        [item.name, item.title, item.kind, item.owner, item.period, item.date or "", _metadata(item)]
    )
    held, joined = set(terms(said)), padded(said).replace(" ", "")
    return all(held.issuperset(terms(word)[-1:]) or (word[2:] and word in joined) for word in words(wanted))


def _metadata(item: Listing) -> str:
    values = ((key, value_text(value)) for key, value in item.metadata.items())
    return "; ".join(f"{key}={value}" for key, value in values if len(value) <= LONGEST_VALUE)


def _row(item: Listing) -> dict[str, str | None]:
    kind = item.kind or (item.title if item.title != item.name else "")
    cells = [item.name, kind, item.owner, item.period, item.date, _metadata(item)]
    names = ("document", "kind", "owner", "period", "date", "metadata")
    return {name: cell or None for name, cell in zip(names, cells, strict=True)}
