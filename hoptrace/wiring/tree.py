"""Chooses how the knowledge tree is updated and summarised."""

from typing import TYPE_CHECKING

from hoptrace.agents.construction.summarizer import ChatSummarizer, Summarizer
from hoptrace.models.chat import Chat
from hoptrace.offline.summarizer import LocalSummarizer
from hoptrace.tools.communities.updater import CommunityUpdater

if TYPE_CHECKING:
    from hoptrace.wiring import Parts


def make_community_updater(parts: "Parts") -> CommunityUpdater:
    return CommunityUpdater(
        parts.ledger, parts.embedder, parts.settings.communities, parts.settings.rebuild_share
    )


def make_summarizer(parts: "Parts", chat: Chat | None) -> Summarizer:
    return LocalSummarizer() if chat is None else ChatSummarizer(chat, parts.ledger)
