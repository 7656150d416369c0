"""What a model is told of the workspace, so that it can choose its moves."""

from collections.abc import Sequence

from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.read import Library

MOST_LISTED = 50


def describe_workspace(library: Library, has_graph: bool, has_tree: bool) -> str:
    listings, is_filtered = library.all(), library.filter is not None
    can_query = not is_filtered and (has_graph or library.ledger.tables.any())
    moves = [
        *(["search", "read", "sweep"] if listings else []),
        *(["query"] if can_query else []),
        "calculate",
        *(["survey"] if has_tree and not is_filtered else []),
    ]
    lines = [f"Moves that are open: {', '.join(moves)}."]
    if has_graph and not is_filtered:
        lines.append("There is a graph of facts to query.")
    return "\n".join([*lines, _documents(listings)])


def _documents(listings: Sequence[Listing]) -> str:
    if not listings:
        return "There are no documents."
    if len(listings) > MOST_LISTED:
        some = listings[:: len(listings) // 5][:5]
        return f"There are {len(listings):,} documents, such as: {' | '.join(map(_entry, some))}"
    return f"All {len(listings)} documents: {' | '.join(map(_entry, listings))}"


def _entry(listing: Listing) -> str:
    return " ".join(listing.name[:200].split()) + (f" ({listing.date})" if listing.date else "")
