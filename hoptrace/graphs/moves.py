"""Makes the moves of one pass. A move that cannot be made gets a finding too, which says why."""

from dataclasses import dataclass, replace

from langgraph.config import get_stream_writer
from langgraph.types import Send
from pydantic import ValidationError

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.moves import REFERENCE
from hoptrace.domain.answers import as_text
from hoptrace.domain.drafts import StepAnswer
from hoptrace.domain.graph import Json
from hoptrace.domain.moves import Finding, LeftOut, Move, Observation
from hoptrace.domain.reports import Progress
from hoptrace.graphs.desk import Desk
from hoptrace.models.replies import PromptTooLong
from hoptrace.state.ask import AskState, MoveState
from hoptrace.state.channels import restored
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import WrongMove

MOST_MOVES = 8  # in one pass
LONGEST_MOVE = 20_000  # characters


@dataclass(frozen=True)
class Dispatcher:
    desk: Desk

    def dispatch(self, state: AskState) -> Update:
        """Runs before and after each wave. It settles the moves that need no tool, and gives out new ids."""
        settled: list[Finding] = []
        done, known = _of_this_pass(state), _known(state)
        for number, move in enumerate(state["moves"], start=1):
            if number not in done and (finding := self._settled(state, number, move, done, known)):
                settled.append(done.setdefault(number, finding))
        return {"findings": settled, "ids": self.desk.evidence(state).numbered()}

    def after_dispatch(self, state: AskState) -> list[Send] | str:
        done, known = _of_this_pass(state), _known(state)
        answered = {step.number for step in state["step_answers"]}
        needed = {number for move in state["moves"] for number in move.needs} - answered
        # Each Send is checkpointed, so it carries none of what only the answerer reads.
        light = {**state, "messages": [], "findings": [], "answer": None, "last_answer": None}
        light["is_first_look"] = state["round"] == 1 and not state["moves"][1:]
        is_only_look = not self.desk.passes_left(state)  # no later move can ask for the rest
        sends = []
        for number, move in enumerate(state["moves"], start=1):
            if number not in done and known.keys() >= set(move.needs):
                is_repeat = is_only_look or any(
                    f.move == move and f.round and f.was_made for f in state["findings"]
                )
                sends.append(Send(move.tool, light | {"number": number, "is_repeat": is_repeat}))
            elif number in needed and number in done and done[number].was_made:
                sends.append(Send("step_answerer", light | {"number": number, "findings": [done[number]]}))
        tools = self.desk.team(state).tools
        storing = [send for send in sends if send.node in tools and tools[send.node].stores]
        return storing or sends or ("answerer" if _has_news(state) else "verifier")

    def make(self, state: MoveState) -> Update:
        """A tool's node."""
        state = restored(MoveState, state)
        move, several = _bound(state["moves"][state["number"] - 1], _known(state))
        team, briefing = self.desk.team(state), self.desk.briefing(state)
        tool = team.tools[move.tool]
        get_stream_writer()(Progress(tool.name, detail=move.text or as_text(list(move.arguments.values()))))
        try:
            arguments = tool.Arguments.model_validate(move.arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            wrong = LeftOut(
                f"Its argument {'.'.join(map(str, problem['loc']))} is wrong: {problem['msg']}.", "", False
            )
            return {
                "findings": [
                    Finding(move, Observation(left_out=(wrong,)), state["round"], state["number"], False)
                ]
            }
        try:
            library = replace(
                briefing.library, is_first_look=state["is_first_look"], is_repeat=state["is_repeat"]
            )
            with WrongMove.for_mistakes():
                seen = tool.run(arguments, library, team.agents.answerer.room(briefing))
        except WrongMove as problem:
            seen = Observation(left_out=(problem.left_out,))
        except PromptTooLong:
            seen = Observation(left_out=(LeftOut(f"The model's context is too short for this {tool.name}."),))
        seen = replace(seen, left_out=(*several, *seen.left_out))
        return {"findings": [Finding(move, seen, state["round"], state["number"])]}

    def answer_step(self, state: MoveState) -> Update:
        """Gives the value that a later move waits for."""
        state = restored(MoveState, state)
        finding = _of_this_pass(state)[state["number"]]
        evidence = Evidence(self.desk.ledger, [finding], state["ids"], state["as_of"])
        question = finding.move.text or state["question"]
        briefing = Briefing(question, self.desk.library(state), evidence, is_step=True)
        draft = self.desk.team(state).agents.answerer.answer(briefing)
        return {"step_answers": [StepAnswer(state["number"], draft)]}

    def _settled(
        self, state: AskState, number: int, move: Move, done: dict[int, Finding], known: dict[int, str]
    ) -> Finding | None:
        """None where the move is to be made, now or once its needs are answered."""

        def refused(what: str, how: str = "", is_limit: bool = False) -> Finding:
            return Finding(
                move, Observation(left_out=(LeftOut(what, how, is_limit),)), state["round"], number, False
            )

        tools, library = self.desk.team(state).tools, self.desk.library(state)
        earlier = [f for f in state["findings"] if 0 < f.round < state["round"] and f.was_made]
        answered = {step.number for step in state["step_answers"]}
        if (tool := tools.get(move.tool)) is None or not tool.is_open(library):
            return refused(f"No tool named {move.tool[:80]} is open to this question.")
        if len(move.key) > LONGEST_MOVE:
            return refused(f"A move may have {LONGEST_MOVE:,} characters.", "Shorten it.")
        if repeated := next((f for f in earlier if f.move.key == move.key and _is_whole(f)), None):
            return replace(repeated, round=state["round"], number=number)
        if number > MOST_MOVES:
            return refused(f"Only {MOST_MOVES} moves are made in one pass.", "Ask for this one again.", True)
        for need in set(move.needs) - known.keys():
            if need in answered or (need in done and not done[need].was_made):
                return refused(
                    f"It was not made, since move {need} gave no answer.", "Reword it without that."
                )
        ahead = [
            other
            for n, other in enumerate(state["moves"][: number - 1], 1)
            if n not in done or done[n].was_made
        ]
        if not move.needs and move in ahead and not any(number in other.needs for other in state["moves"]):
            return refused("It was asked for twice, and made once.")
        uses = {other.key for other in [*(f.move for f in earlier), *ahead] if other.tool == tool.name}
        if tool.most_uses is not None and len(uses) >= tool.most_uses:
            return refused(f"A question may use the tool {tool.name} {tool.most_uses} times.", is_limit=True)
        return None


def _is_whole(finding: Finding) -> bool:
    """Else asking again runs it again: it may not fail now, may show what it held back, or see new cells."""
    seen = finding.observation
    return not seen.left_out and not any(result.grid for result in seen.results)


def _of_this_pass(state: AskState) -> dict[int, Finding]:
    return {finding.number: finding for finding in state["findings"] if finding.round == state["round"]}


def _known(state: AskState) -> dict[int, str]:
    return {s.number: s.draft.short for s in state["step_answers"] if s.draft.short and not s.draft.missing}


def _bound(move: Move, known: dict[int, str]) -> tuple[Move, list[LeftOut]]:
    """With one value in place of each reference: several in one search would only find noise."""
    values = {str(number): known[number].split("; ") for number in move.needs}

    def filled(given: Json) -> Json:
        if isinstance(given, list):
            return list(map(filled, given))
        return (
            REFERENCE.sub(lambda n: values.get(n[1], [n[0]])[0], given) if isinstance(given, str) else given
        )

    several = [
        LeftOut(f"Only {first} was followed up.", f"Ask the same of: {'; '.join(others)}")
        for first, *others in values.values()
        if others
    ]
    return replace(move, arguments={name: filled(value) for name, value in move.arguments.items()}), several


def _has_news(state: AskState) -> bool:
    """Whether this pass brought what the answerer did not see in the last. If not, its reply is known."""
    now, before = ([f for f in state["findings"] if f.round == state["round"] - back] for back in (0, 1))
    if state["round"] == 1:
        return True
    told = {own for f in state["findings"] if f.round < state["round"] for own in f.observation.left_out}
    if any(own not in told for finding in now for own in finding.observation.left_out):
        return True
    brought = {
        key
        for seen in (finding.observation for finding in now)
        for key in (*seen.ranked, *seen.passages, *(result.key for result in seen.results), *seen.lines)
    }
    lines = {span for finding in before for span in finding.observation.lines}
    if not brought - set(state["draft"].shown) - lines:
        return False
    # Asked for again, rows are shown in full, but nothing else changes.
    is_same = {f.move.key for f in now} == {f.move.key for f in before}
    is_fuller = [f.observation for f in now] != [f.observation for f in before]
    return (
        not is_same or is_fuller or any(result.answer_type for f in now for result in f.observation.results)
    )
