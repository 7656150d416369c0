"""The judge: is the answer enough, and if not, which moves could complete it?"""

from dataclasses import dataclass
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.agents.own import OwnAgentChat
from hoptrace.agents.retrieval.answerer import NOTHING_FOUND
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.moves import describe_tools, moves_in, with_moves
from hoptrace.domain.drafts import Draft, Verdict
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import judge as prompts
from hoptrace.prompts.prompt import Prompt, listed


class Judge(Protocol):
    def assess(self, briefing: Briefing, draft: Draft) -> Verdict: ...


class TrustingJudge:
    """Makes no call. It is satisfied when the answerer found nothing missing, and the conclusion stood."""

    def assess(self, briefing: Briefing, draft: Draft) -> Verdict:
        if draft.missing or all(claim.kind == "layout" for claim in draft.claims):
            return Verdict(False, draft.missing or NOTHING_FOUND)
        return Verdict(True)


@dataclass(frozen=True)
class ChatJudge:
    chat: Chat

    def assess(self, briefing: Briefing, draft: Draft) -> Verdict:
        own = TrustingJudge().assess(briefing, draft)
        if not (own.sufficient or briefing.passes_left):
            return own
        claims = [
            f"{claim.text} (Code lists its rows.)" if claim.kind == "rows" else claim.text
            for claim in draft.claims
            if claim.standing != "unsourced"
        ]
        made = [finding for finding in briefing.evidence.findings if finding.round]
        done = [" ".join(map(str, [finding.move, *finding.observation.left_out])) for finding in made]

        def prompt(room: int) -> Prompt:
            return prompts.prompt(
                describe_tools(briefing.tools),
                clipped(f"{briefing.library.describe()}\n{briefing.hints}".strip(), room // 6),
                clipped(listed("Done so far", done), room // 4),
                f"Passes left: {briefing.passes_left}\nQuestion: {briefing.dated_question}",
                clipped(listed("Claims", claims), room // 2 - 8),
                f"Short answer: {clipped(draft.short or '(none)', 150)}",
            )

        reply = self.chat.ask_within(prompt, with_moves(prompts.Judgement, briefing.tools))
        if reply.sufficient:
            return own
        missing = own.missing or reply.missing or "The evidence is not enough."
        # A user's own judge speaks for the user, so only a model's words are verified.
        is_written = bool(reply.missing) and not (own.missing or isinstance(self.chat, OwnAgentChat))
        return Verdict(False, missing, moves_in(reply, briefing.tools), is_written)


def judge(judge: Judge, briefing: Briefing, draft: Draft) -> Update:
    verdict = judge.assess(briefing, draft)
    get_stream_writer()(Progress("judge", detail=verdict.missing or "The evidence is enough."))
    return {"verdict": verdict}
