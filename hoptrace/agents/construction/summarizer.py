"""The summarizer: a name, themes and a short text for each community, tied to the facts that it used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Protocol

from hoptrace.agents.construction.context import IndexContext
from hoptrace.domain.communities import Brief, Community, Summary
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.domain.reports import Progress
from hoptrace.models.budget import BudgetSpent, metered
from hoptrace.models.chat import BadReply, Chat
from hoptrace.prompts import summarizer as prompts
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.communities.summary_input import SummaryInputs

if TYPE_CHECKING:
    from langgraph.types import StreamWriter

    from hoptrace.state.index import IndexOutput, IndexState

GROUPS_PER_CALL = 6


class Summarizer(Protocol):
    def summarise(self, communities: Sequence[Community], inputs: SummaryInputs) -> list[Summary]: ...


@dataclass(frozen=True)
class ChatSummarizer:
    """Stores each summary under a hash of its input, so that the same input is paid for once."""

    chat: Chat
    ledger: Ledger

    def summarise(self, communities: Sequence[Community], inputs: SummaryInputs) -> list[Summary]:
        stored = self.ledger.summaries
        done = {c.id: current[1] for c in communities if (current := stored.current(c.id))}
        briefings = {c.id: inputs.brief(c) for c in communities if c.id not in done}
        asked = self.chat.name, prompts.INSTRUCTIONS
        keys = {id: content_id(*asked, key_text(b.brief)) for id, b in briefings.items()}
        done |= {id: summary for id, key in keys.items() if (summary := stored.get(key))}
        for id in done.keys() & keys.keys():
            stored.attach(id, keys[id])
        waiting = [id for id in briefings if id not in done]
        for at in range(0, len(waiting), GROUPS_PER_CALL):
            batch = waiting[at : at + GROUPS_PER_CALL]
            for id, summary in zip(batch, self._write([briefings[id].brief for id in batch]), strict=True):
                with self.ledger.write():
                    stored.put(keys[id], summary, briefings[id].sources, briefings[id].drawn_on)
                    stored.attach(id, keys[id])
                done[id] = summary
        return [done[community.id] for community in communities]

    def _write(self, briefs: Sequence[Brief]) -> Iterator[Summary]:
        reply = self.chat.ask_uncached(prompts.prompt(briefs), prompts.Summaries)
        written = {group.group: group for group in reply.groups if group and group.summary.strip()}
        for number, brief in enumerate(briefs, start=1):
            if (group := written.get(number)) is not None:
                used = [brief.points[n - 1] for n in dict.fromkeys(group.facts) if 0 < n <= len(brief.points)]
                yield Summary(
                    group.name[:80],
                    tuple(group.themes[:5]),
                    group.summary[:2000],
                    tuple(used or brief.points),
                )
            elif briefs[1:]:
                yield from self._write([brief])
            else:
                raise BadReply(
                    f"The model {self.chat.name} wrote no summary for {', '.join(brief.keywords)}."
                )


def summarise_tree(
    summarizer: Summarizer | None,
    inputs: SummaryInputs,
    context: IndexContext,
    state: "IndexState",
    writer: "StreamWriter",
) -> "IndexOutput":
    """The node. The deepest communities go first, so that each parent is written from its children."""
    report, done = state["report"], 0
    if summarizer is None:
        return {"report": report}
    communities = sorted(context.ledger.communities.all(), key=lambda community: -community.depth)
    with context.lock.held(), metered(context.budget.less(report.usage)) as meter:
        try:
            for _, group in groupby(communities, key=lambda community: community.depth):
                level = list(group)
                for at in range(0, len(level), GROUPS_PER_CALL):
                    done += len(summarizer.summarise(level[at : at + GROUPS_PER_CALL], inputs))
                    writer(Progress("summarise", done, len(communities)))
        except BudgetSpent:
            report = replace(report, stopped_at_limit=True)
    return {"report": replace(report, usage=report.usage + meter.usage)}
