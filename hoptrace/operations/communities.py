"""Opens one community, or finds them all anew."""

from hoptrace.domain.communities import OpenCommunity
from hoptrace.domain.errors import UsageError
from hoptrace.models.budget import metered
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.tools.communities.summary_input import SummaryInputs


def open_community(parts: WorkspaceParts, community_id: str, may_spend: bool = True) -> OpenCommunity:
    ledger = parts.ledger
    if not (found := ledger.communities.get([community_id])):
        raise UsageError(f"There is no community {community_id}.", "See `hoptrace communities`.")
    free = parts.summarizer_with(None)
    is_withheld = not (
        may_spend or ledger.summaries.current(community_id) or type(parts.summarizer) is type(free)
    )
    with metered() as meter:
        [summary] = (free if is_withheld else parts.summarizer).summarise(
            found, SummaryInputs(ledger, parts.search)
        )
    ledger.runs.add_indexing(meter.usage)
    children = ledger.communities.children(community_id)
    members = [] if children else ledger.communities.members(community_id, found[0].size)
    names = ledger.memberships.names(members)
    return OpenCommunity(
        found[0], summary, children, [names[id] for id in members if id in names], is_withheld
    )


def rebuild_communities(parts: WorkspaceParts) -> None:
    parts.community_updater.update(anew=True)
    parts.projections.catch_up()
