"""Chooses how the knowledge tree is grown and summarised."""

from typing import TYPE_CHECKING

from hoptrace.agents.construction.summarizer import ChatSummarizer, LocalSummarizer, Summarizer
from hoptrace.domain.communities import OpenCommunity
from hoptrace.domain.errors import UsageError
from hoptrace.models.budget import metered
from hoptrace.models.chat import Chat
from hoptrace.tools.communities.summary_input import SummaryInputs
from hoptrace.tools.communities.updater import CommunityUpdater

if TYPE_CHECKING:
    from hoptrace.wiring import Parts


def make_community_updater(parts: "Parts") -> CommunityUpdater:
    return CommunityUpdater(
        parts.ledger, parts.embedder, parts.settings.communities, parts.settings.rebuild_share
    )


def make_summarizer(parts: "Parts", chat: Chat | None) -> Summarizer:
    return LocalSummarizer() if chat is None else ChatSummarizer(chat, parts.ledger)


def open_community(parts: "Parts", community_id: str) -> OpenCommunity:
    ledger = parts.ledger
    if not (found := ledger.communities.get([community_id])):
        raise UsageError(f"There is no community {community_id}. See `hoptrace communities`.")
    with metered() as meter:
        [summary] = make_summarizer(parts, parts.chat).summarise(found, SummaryInputs(ledger, parts.search))
    ledger.runs.add_indexing(meter.usage)
    children = ledger.communities.children(community_id)
    members = [] if children else ledger.communities.members(community_id, found[0].size)
    names = ledger.memberships.names(members)
    return OpenCommunity(found[0], summary, children, [names[id] for id in members if id in names])
