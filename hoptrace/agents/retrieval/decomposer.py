"""The decomposer: reads the question, makes it stand alone, and splits it into sub-questions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter
from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Decomposition, Intent, Route, SubQuestion, Turn
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import decomposer as prompts
from hoptrace.state.ask import AskState, RetrievalTask
from hoptrace.stores.ledger import Ledger
from hoptrace.text.names import find_names
from hoptrace.tools.cypher.interface import describe_shape
from hoptrace.tools.cypher.similarity import Similarity, content_words

MOST_PARTS = 4
REFERENCE = re.compile(r"#(\d)\b")


class Decomposer(Protocol):
    def decompose(self, question: str, history: Sequence[Turn], filter: Filter | None) -> Decomposition: ...


@dataclass(frozen=True)
class ChatDecomposer:
    chat: Chat
    ledger: Ledger
    shape: Callable[[], Shape]
    similarity: Similarity

    def decompose(self, question: str, history: Sequence[Turn], filter: Filter | None) -> Decomposition:
        schema = describe_shape(Shape() if filter else self.shape(), content_words(question), self.similarity)
        prompt = prompts.prompt(question, history, schema, self.ledger.documents.any())
        reply = self.chat.ask(prompt, prompts.Parts)
        whole = reply.question.strip() if history and reply.question.strip() else question
        written = [part for part in reply.parts[:MOST_PARTS] if part.text.strip()] or [
            prompts.Part(text=whole)
        ]
        parts = [
            sub_question(number, part.text, "community", Intent(is_overview=True))
            if part.route == "overview"
            else sub_question(number, part.text, part.route, Intent())
            for number, part in enumerate(written, start=1)
        ]
        return Decomposition(whole, tuple(parts))


@dataclass(frozen=True)
class WholeQuestion:
    """Searches the question as it is, with no call. After an earlier turn it needs `for_follow_ups` to
    resolve pronouns; without one, that turn's words are searched as well."""

    for_follow_ups: Decomposer | None = None

    def decompose(self, question: str, history: Sequence[Turn], filter: Filter | None) -> Decomposition:
        if history and self.for_follow_ups:
            return self.for_follow_ups.decompose(question, history, filter)
        earlier = [f"{turn.question} {turn.answer[:100]}" for turn in history[-1:]]
        return Decomposition(question, (SubQuestion(1, " ".join([question, *earlier])),))


def sub_question(number: int, text: str, route: Route, intent: Intent) -> SubQuestion:
    """It can need only earlier ones, so there is never a cycle."""
    needs = sorted({int(n) for n in REFERENCE.findall(text) if 0 < int(n) < number})
    return SubQuestion(number, text, route, tuple(needs), intent)


def decompose(decomposers: ByEffort[Decomposer], has_tree: Callable[[], bool], state: AskState) -> Update:
    asking, scope = state["asking"] or "", "local" if state["filter"] else state["scope"]
    is_original = asking == state["question"]  # and no follow-up of the judge's
    is_forced = is_original and scope in ("global", "hybrid")
    if is_forced and not has_tree():
        raise UsageError(f"The scope {scope} needs communities, and this workspace has none.")
    split = decomposers.at(state).decompose(asking, state["history"] if is_original else [], state["filter"])
    parts = list(split.parts)
    if is_forced and parts:
        parts = [SubQuestion(1, split.question, "community", intent=split.intent)]
    elif scope == "local" or not has_tree():
        parts = [replace(part, route="triple") if part.route == "community" else part for part in parts]
    get_stream_writer()(Progress("decomposer", detail=" | ".join(part.text for part in parts)))
    understood = {"question": split.question, "intent": split.intent} if is_original else {}
    return understood | {"asking": split.question, "parts": parts, "round": state["round"] + 1}


def ready_tasks(state: AskState) -> list[RetrievalTask]:
    """Every sub-question whose needs are answered. Part 0 is the whole question, searched with the rest."""
    done = {f.part.number: f.draft for f in state["findings"] if f.round == state["round"]}
    known = {n: draft.short for n, draft in done.items() if draft and draft.short and not draft.missing}
    whole = SubQuestion(0, state["asking"] or "", intent=state["intent"])
    parts = [*state["parts"], *([whole] if state["parts"][1:] else [])]
    needed = {number for part in parts for number in part.needs}
    return [
        RetrievalTask(
            part=_bound(part, known),
            is_needed=part.number in needed,
            deep=state["deep"],
            effort=state["effort"],
            scope="local" if state["filter"] else state["scope"],
            filter=state["filter"],
            round=state["round"],
            as_of=state["as_of"],
        )
        for part in parts
        if part.number not in done and known.keys() >= set(part.needs)
    ]


def _bound(part: SubQuestion, known: dict[int, str]) -> SubQuestion:
    """With the earlier answers in place of their references."""
    if not part.needs:
        return part
    names = [name.surface for number in part.needs for name in find_names(f"of {known[number]}")[:1]]
    return replace(
        part,
        text=REFERENCE.sub(lambda found: known.get(int(found[1]), found[0]), part.text),
        intent=replace(part.intent, names=(*part.intent.names, *names)),
    )
