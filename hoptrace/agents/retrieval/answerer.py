"""The answerer: writes claims, each tied to its evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.domain.answers import Claim, Draft, Mode, Result
from hoptrace.domain.plans import SubQuestion, Turn
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import answerer as prompts
from hoptrace.state.ask import AskState, RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.gather import Evidence, EvidenceCache, finding_of, gather

MOST_BOUND_VALUES = 5


class Answerer(Protocol):
    def answer(
        self, question: SubQuestion, evidence: Evidence, history: Sequence[Turn], mode: Mode
    ) -> Draft: ...


@dataclass(frozen=True)
class ChatAnswerer:
    chat: Chat
    tries: int = 3

    def answer(self, question: SubQuestion, evidence: Evidence, history: Sequence[Turn], mode: Mode) -> Draft:
        if mode == "reject" and not (evidence.sources or evidence.results):
            return Draft(missing="Nothing that was found bears on it.")
        prompt = prompts.prompt(question.text, evidence.describe(), history, mode)
        reply = self.chat.ask(prompt, prompts.Written, self.tries)
        claims = tuple(
            _claim(written, evidence) for written in reply.claims if written and written.text.strip()
        )
        short = _short(str(reply.short).strip(), evidence) if reply.short is not None else None
        return Draft(
            claims, short or None, reply.missing or None, reply.follow_up or None, is_greeting=reply.greeting
        )


def _claim(written: prompts.Statement, evidence: Evidence) -> Claim:
    """An id that does not exist supports nothing."""
    found = [evidence.resolve(reference) for reference in written.evidence]
    return Claim(
        re.sub(r"\s*[\[(](?:[PQ]\d+(?:\.\w+)?[,; ]*)+[\])]", "", written.text).strip(),
        tuple(span for item in found if isinstance(item, list) for span in item),
        tuple(item for item in found if isinstance(item, int)),
        "disputed" if written.disputed else "supported",
    )


def _short(short: str, evidence: Evidence) -> str | None:
    if (column := re.fullmatch(r"(Q\d+)\.(.+)", short)) is None:
        return short
    if not isinstance(at := evidence.resolve(column[1]), int):
        return None
    return "; ".join(Result(evidence.results[at].hops, answer_column=column[2]).values())


def answer(answerers: ByEffort[Answerer], cache: EvidenceCache, state: AskState) -> Update:
    get_stream_writer()(Progress("answerer"))
    question = SubQuestion(0, state["question"], intent=state["intent"])
    evidence = cache.evidence(state["findings"])
    return {
        "draft": answerers.at(state).answer(question, evidence, state["history"], state["mode"] or "reject")
    }


def answer_sub_question(answerers: ByEffort[Answerer], ledger: Ledger, state: RetrievalState) -> Update:
    """Gives the value that a later sub-question waits for."""
    draft = answerers.at(state).answer(state["part"], gather(ledger, [finding_of(state)]), [], "reject")
    short = draft.short and "; ".join(draft.short.split("; ")[:MOST_BOUND_VALUES])
    return {"draft": replace(draft, short=short)}
