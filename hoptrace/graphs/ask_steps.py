"""The steps of the ask graph, and the choices between them."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from langgraph.types import Overwrite

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval import answerer, decomposer, judge, verifier
from hoptrace.domain.answer_text import UNMARKED
from hoptrace.domain.answers import Answer
from hoptrace.domain.drafts import Draft, LastAnswer, Verdict
from hoptrace.domain.errors import UsageError, WorkspaceError
from hoptrace.domain.filters import Filter, make_filter
from hoptrace.domain.moves import Ids, Observation
from hoptrace.domain.questions import check_question, joined_instructions
from hoptrace.domain.usage import Usage
from hoptrace.graphs.desk import Desk
from hoptrace.graphs.turns import GREETING, earlier_turns, reply_message
from hoptrace.models.budget import metered
from hoptrace.state.ask import AskInput, AskState
from hoptrace.state.context import AskContext, run_context
from hoptrace.stores.ledger.replies import asked_at
from hoptrace.text.words import UNSPACED_RUN
from hoptrace.tools.evidence.citations import REMOVED, AnswerRenderer
from hoptrace.tools.evidence.corrected import notes_on
from hoptrace.tools.evidence.tables import coverage_of, tables_of
from hoptrace.tools.search.search import BY_WORDS_ONLY

LEFT_OUT = "A statement that the sources did not bear out was left out."
NO_COMMUNITIES = "Communities draw on all documents, so they were not read for a question on chosen ones."
CANNOT_ANSWER = "An answer was not found in these sources."
STOPPED = "An answer was not found before a limit was reached, so the sources may still hold one."
CANNOT_ANSWER_IN_CHINESE = "在现有资料中未找到答案。"
_KANA = re.compile("[\u3040-\u30ff]")


@dataclass(frozen=True)
class AskSteps:
    desk: Desk
    renderer: AnswerRenderer
    check_ready: Callable[[Filter | None], None]
    has_tree: Callable[[], bool]
    instructions: str | None  # where a question and its context have none

    def begin(self, state: AskState) -> Update:
        """Of the last question, only the messages and what its answer rests on carry over."""
        messages = state.get("messages") or []
        if not messages or messages[-1].type != "human":
            raise UsageError('The ask graph takes {"messages": [("user", QUESTION)]}.')
        question = messages[-1].text.strip()
        context = run_context(AskContext)
        mode, effort = state.get("mode") or context.mode, state.get("effort") or context.effort
        options = check_question(question, mode, effort, state.get("as_of"), state.get("scope"))
        instructions = state.get("instructions") or context.instructions or self.instructions
        system = [message.text for message in messages if message.type == "system"]
        started, removals = time.time(), self.desk.ledger.removals()
        self.check_ready(filter := make_filter(state.get("documents"), context.where, state.get("where")))
        if options["scope"] in ("global", "hybrid") and not filter and not self.has_tree():
            raise UsageError(f"The scope {options['scope']} needs communities, and this workspace has none.")
        history = [] if state.get("follows") is False else earlier_turns(messages[:-1], removals, filter)
        last = state.get("last_answer") if history else None
        if last and last.conditions != self._conditions(history[-1].question, filter, options["as_of"]):
            last = None
        return options | {
            "instructions": joined_instructions([instructions, *system]),
            "started": started,
            "removals": removals,
            "history": history,
            "filter": filter,
            "question": question,
            "last_answer": last,
            "findings": Overwrite(list(last.findings) if last else []),
            "ids": last.ids if last else Ids(),
            "kept": list(last.ids.by_key) if last else [],
            "standing": [],
            "fallen": [],
            "rewrites": 0,
            "round": 1,
            "step_answers": Overwrite([]),
            "usage": Overwrite(Usage()),
            "draft": Draft(),
            "verdict": Verdict(False),
        }

    def decompose(self, state: AskState) -> Update:
        return decomposer.decompose(self.desk.team(state).agents.decomposer, self.desk.briefing(state))

    def answer(self, state: AskState) -> Update:
        return answerer.answer(self.desk.team(state).agents.answerer, self.desk.briefing(state))

    def verify(self, state: AskState) -> Update:
        return verifier.verify(
            self.desk.team(state).agents.verifier, self.desk.briefing(state), state["draft"]
        )

    def judge(self, state: AskState) -> Update:
        return judge.judge(self.desk.team(state).agents.judge, self.desk.briefing(state), state["draft"])

    def after_answerer(self, state: AskState) -> Literal["escalate", "verifier", "respond"]:
        if state["draft"].is_greeting:
            return "respond"
        return "escalate" if state["draft"].moves and self.desk.passes_left(state) else "verifier"

    def after_verifier(self, state: AskState) -> Literal["rewrite", "judge"]:
        may_rewrite = state["rewrites"] < self.desk.team(state).rewrites
        return "rewrite" if state["draft"].fallen and may_rewrite else "judge"

    def after_judge(self, state: AskState) -> Literal["escalate", "respond"]:
        return "escalate" if state["verdict"].moves and self.desk.passes_left(state) else "respond"

    def escalate(self, state: AskState) -> Update:
        """Starts another pass, with the moves that the answerer or the judge asked for."""
        draft = state["draft"]
        return self._remembered(state) | {
            "moves": list(draft.moves or state["verdict"].moves),
            "round": state["round"] + 1,
            "draft": replace(draft, moves=()),
            "verdict": Verdict(False),
        }

    def rewrite(self, state: AskState) -> Update:
        """A claim failed verification, so the answerer hears why."""
        return self._remembered(state) | {"rewrites": state["rewrites"] + 1}

    def respond(self, state: AskState) -> Update:
        made = (f for f in self.desk.evidence(state).findings if f.round and f.was_made)
        route = "+".join(dict.fromkeys(finding.move.tool for finding in made))
        if self.desk.ledger.removals() != state["removals"] and not self.renderer.witness.has_all_rows(
            state["draft"], self.desk.evidence(state)
        ):
            raise WorkspaceError(REMOVED, public=REMOVED)  # rows may hold its words, and cite nothing
        with metered() as meter, asked_at(state["removals"]):
            answer = self._answer(state, self._checked_verdict(state))
        answer = replace(
            answer,
            usage=state["usage"] + meter.usage,
            question=state["question"],
            route=route,
            filter=str(state["filter"] or ""),
            as_of=state["as_of"],
        )
        self.desk.ledger.runs.add_question(route or "none", time.time() - state["started"], answer.usage)
        message = reply_message(answer, state["removals"], str(state["filter"] or ""))
        last = state["last_answer"] if state["draft"].is_greeting else self._for_a_follow_up(state, answer)
        # Options hold for one question, so they must not stay on the thread.
        options = dict.fromkeys(AskInput.__annotations__)
        return options | {"answer": answer, "messages": [message], "last_answer": last}

    def _remembered(self, state: AskState) -> Update:
        claims = list(state["draft"].claims)
        kept = [*self.desk.evidence(state).cited_by(claims), *state["kept"]]
        return {"kept": list(dict.fromkeys(kept)), "standing": claims}

    def _conditions(self, question: str, filter: Filter | None, as_of: str | None) -> str:
        return f"{self.desk.ledger.changes.revision()} {filter} {as_of} {question}"

    def _for_a_follow_up(self, state: AskState, answer: Answer) -> LastAnswer:
        """The evidence that it cites, and the rows that this turn or that evidence came with."""
        claims, evidence = () if answer.abstained else state["draft"].claims, self.desk.evidence(state)
        cited, findings = evidence.cited_by(claims), {}
        for finding in evidence.findings:
            seen = finding.observation
            is_live = finding.round or any(result.key in cited for result in seen.results)
            own = Observation(
                passages=tuple(
                    filter(
                        cited.__contains__, dict.fromkeys(s.passage.id for s in evidence.sources_of(finding))
                    )
                ),
                results=tuple(r for r in seen.results if r.key in cited or (is_live and r.answer_type)),
                steps=tuple(step for step in seen.steps if step.passage_id in cited),
            )
            if own != Observation():
                findings[finding.move.key, finding.round > 0] = replace(finding, observation=own, round=0)
        results = [result for finding in findings.values() for result in finding.observation.results]
        keys = [*cited, *(key for result in results for key in (result.key, *result.reads))]
        conditions = self._conditions(state["question"], state["filter"], state["as_of"])
        return LastAnswer(claims, tuple(findings.values()), state["ids"].only(keys), conditions)

    def _checked_verdict(self, state: AskState) -> Verdict:
        draft, verdict = state["draft"], state["verdict"]
        is_written = verdict.is_missing_written or (
            draft.is_missing_written and verdict.missing == draft.missing
        )
        if verdict.sufficient or draft.is_greeting or not (verdict.missing and is_written):
            return verdict
        checker = self.desk.team(state).agents.verifier
        return replace(verdict, missing=checker.checked_missing(self.desk.briefing(state), verdict.missing))

    def _answer(self, state: AskState, verdict: Verdict) -> Answer:
        question, draft = state["question"], state["draft"]
        if draft.is_greeting:
            return Answer(GREETING, abstained=True)
        evidence, limits = self.desk.evidence(state), self._limits(state)
        limits += [BY_WORDS_ONLY] * self.desk.ledger.passages.await_vectors()
        notes = [*([LEFT_OUT] if draft.fallen else []), *limits, *self._as_of(state)]
        corrected = partial(
            notes_on, self.desk.ledger.corrections.all(), question, bool(state["filter"]), evidence
        )
        notes += corrected(draft)
        if verdict.sufficient:
            doubt = UNMARKED if UNMARKED in draft.notes else None
            return replace(self.renderer.render(draft, evidence, notes), missing=doubt)
        is_ours = bool(limits or draft.fallen or answerer.NO_ROOM in draft.notes)
        if draft.claims and (state["mode"] == "open" or draft.is_partial or not draft.missing):
            cause = "This answer is incomplete." if is_ours else "The sources do not settle this."
            known = draft if state["mode"] == "open" else replace(draft, short=None)
            answer = self.renderer.render(known, evidence, [f"{cause} {verdict.missing}", *notes])
            return replace(answer, missing=verdict.missing)
        text = f"{STOPPED if limits or answerer.NO_ROOM in draft.notes else CANNOT_ANSWER} {verdict.missing}"
        if UNSPACED_RUN.search(question) and not _KANA.search(question):
            # A model explains in the question's language, and the stand-ins cannot.
            text = CANNOT_ANSWER_IN_CHINESE + (verdict.missing or "" if state["usage"].calls else "")
        coverage, remarks = coverage_of(draft, evidence)
        closing = [*limits, *self._as_of(state), *corrected(Draft()), *draft.notes, *remarks]
        return Answer(
            "\n\n".join([text, *closing]),
            notes=closing,
            abstained=True,
            missing=verdict.missing,
            related=self.renderer.related(draft, evidence),
            coverage=coverage,
            tables=tables_of(replace(draft, claims=()), evidence, self.desk.ledger),
        )

    def _limits(self, state: AskState) -> list[str]:
        """Ours, as far as they bear on the answer: those of its moves bear on one that is incomplete."""
        limits = [NO_COMMUNITIES] if state["filter"] and state["scope"] in ("global", "hybrid") else []
        team, verdict = self.desk.team(state), state["verdict"]
        if not verdict.sufficient:
            limits += [own.what for f in state["findings"] for own in f.observation.left_out if own.is_limit]
        is_stopped = state["draft"].moves or (not verdict.sufficient and team.passes > 1) or verdict.moves
        if is_stopped and not self.desk.passes_left(state):
            limits.append(f"The search stopped at its limit of {team.passes} pass{'es' * (team.passes > 1)}.")
        return list(dict.fromkeys(limits))

    def _as_of(self, state: AskState) -> list[str]:
        if not (day := state["as_of"]) or not (
            every := replace(self.desk.library(state), as_of=None).listings
        ):
            return []
        later, undated = sum((item.date or "") > day for item in every), sum(not item.date for item in every)
        left_out = f"Documents left out as later: {later:,} of {len(every):,}."
        return [f"As of {day}. {left_out} With no date, and so used: {undated:,}."]
