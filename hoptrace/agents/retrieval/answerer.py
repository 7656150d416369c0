"""The answerer: writes claims, each tied to its evidence, or asks for more moves."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer
from pydantic_core import from_json

from hoptrace.agents.node import ByEffort, Update
from hoptrace.agents.retrieval.moves import DescribeWorkspace, briefing_of, moves_of, untried
from hoptrace.domain.answers import Claim, Draft, Result
from hoptrace.domain.plans import Briefing
from hoptrace.domain.reports import DRAFT, Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import answerer as prompts
from hoptrace.state.ask import AskState, RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.gather import EvidenceCache, finding_of, gather

MOST_CLAIMS = 80
NOTHING_FOUND = "Nothing that was found bears on it."
_IDS = re.compile(r"\s*[\[(]((?:[PQ]\d+(?:\.\w+)?[,; ]*)+)[\])]")


class Answerer(Protocol):
    def answer(self, briefing: Briefing, evidence: Evidence) -> Draft: ...


@dataclass(frozen=True)
class ChatAnswerer:
    chat: Chat
    workspace: DescribeWorkspace
    tries: int = 3

    def answer(self, briefing: Briefing, evidence: Evidence) -> Draft:
        if briefing.mode == "reject" and not (evidence.sources or evidence.results or briefing.may_move):
            return Draft(missing=NOTHING_FOUND)
        prompt = prompts.prompt(briefing, evidence.describe(), self.workspace(briefing))
        reply = self.chat.ask(
            prompt,
            prompts.Written,
            self.tries,
            on_text=_draft_streamer() if not briefing.question.number else None,
        )
        claims = tuple(_claim(c, evidence) for c in reply.claims[:MOST_CLAIMS] if c and c.text.strip())
        short = _short(str(reply.short).strip(), evidence) if reply.short is not None else None
        is_answered = reply.status == "answered" or not (reply.status or reply.missing)
        return Draft(
            claims,
            short or None,
            None if is_answered else reply.missing or NOTHING_FOUND,
            is_greeting=reply.greeting,
            is_partial=reply.status == "partial",
            moves=moves_of(reply.moves, briefing.question.text, evidence) if briefing.may_move else (),
            question=(reply.question or "").strip() or None if briefing.history else None,
        )


def _draft_streamer() -> Callable[[str], None]:
    """Each event holds the whole draft so far, so that a retry or a later pass takes the last one back."""
    write, shown = get_stream_writer(), ""

    def on_text(reply: str) -> None:
        nonlocal shown
        try:
            claims = from_json(reply[reply.index("{") :], allow_partial="trailing-strings")["claims"]
            text = "\n".join(claim.get("text", "") for claim in claims)
        except (ValueError, KeyError, TypeError, AttributeError):
            return  # no claim yet; a reply that stays so is reported when it is whole
        if text != shown:
            write(Progress(DRAFT, detail=(shown := text)))

    return on_text


def _claim(written: prompts.Statement, evidence: Evidence) -> Claim:
    """An id that does not exist supports nothing."""

    def without_ids(found: re.Match[str]) -> str:  # "(Q3)" may be a quarter
        return (
            ""
            if set(re.findall(r"[\w.]+", found[1])) <= set(written.evidence) and "P" in found[1]
            else found[0]
        )

    found = [evidence.resolve(reference) for reference in written.evidence]
    calculation = (written.calculation or "").strip() or None
    return Claim(
        _IDS.sub(without_ids, written.text).strip(),
        tuple(span for item in found if isinstance(item, list) for span in item),
        tuple(item for item in found if isinstance(item, int)),
        "disputed" if written.disputed else "supported",
        kind="calculated" if calculation else "inferred" if written.kind == "calculated" else written.kind,
        calculation=calculation,
    )


def _short(short: str, evidence: Evidence) -> str | None:
    if (column := re.fullmatch(r"(Q\d+)\.(\w+)", short)) is None:
        return short
    if not isinstance(at := evidence.resolve(column[1]), int):
        return None
    return "; ".join(Result(evidence.results[at].hops, answer_column=column[2]).values())


def answer(answerers: ByEffort[Answerer], cache: EvidenceCache, most_passes: int, state: AskState) -> Update:
    get_stream_writer()(Progress("answerer"))
    may_move = state["effort"] != "fast" and state["round"] < most_passes
    draft = answerers.at(state).answer(briefing_of(state, may_move), cache.evidence(state))
    draft = replace(draft, moves=tuple(untried(draft.moves, state["findings"])))
    return {"draft": draft, "question": draft.question or state["question"]}


def answer_move(answerers: ByEffort[Answerer], ledger: Ledger, state: RetrievalState) -> Update:
    """Gives the value that a later move waits for. One value: several in one search would only find noise."""
    briefing = Briefing(state["move"], filter=state["filter"], as_of=state["as_of"])
    draft = answerers.at(state).answer(briefing, gather(ledger, [finding_of(state)]))
    return {"draft": replace(draft, short=draft.short and draft.short.partition("; ")[0])}
