"""What the agents that ask for moves share: reading a reply's moves, and the memory of those made."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from hoptrace.domain.answers import Finding
from hoptrace.domain.plans import Briefing, Intent, Move
from hoptrace.prompts.moves import AskedMove
from hoptrace.state.ask import AskState, RetrievalTask
from hoptrace.text.names import find_names
from hoptrace.text.words import words
from hoptrace.tools.evidence.evidence import Evidence

MOST_MOVES = 4
MOST_SWEEPS = 2  # for one question
LONGEST_TEXT = 2000
REFERENCE = re.compile(r"#(\d)\b")

DescribeWorkspace = Callable[[Briefing], str]


def moves_of(
    asked: Sequence[AskedMove | None], question: str, evidence: Evidence | None = None
) -> tuple[Move, ...]:
    """Only moves that are made before there is any `evidence` can refer to each other."""
    moves = []
    for number, move in enumerate([move for move in asked if move][:MOST_MOVES], start=1):
        text = (move.text or "").strip()[:LONGEST_TEXT]
        spans = evidence.resolve(move.around) if evidence and move.around else None
        source = evidence.source_of(spans[0]) if evidence and isinstance(spans, list) and spans else None
        moves.append(
            Move(
                number,
                text if move.move in ("read", "survey") else text or question,
                "community" if move.move == "survey" else getattr(move, "route", "triple"),
                () if evidence else needs_of(number, text),
                Intent(is_overview=move.move == "survey" and not text),
                move.move,
                tuple(name.strip() for name in move.documents[:200] if name.strip()),
                move.by or "both",
                source.passage.id if source else None,
            )
        )
    return tuple(moves)


def needs_of(number: int, text: str) -> tuple[int, ...]:
    """A move can need only earlier ones, so there is never a cycle."""
    return tuple(sorted({int(n) for n in REFERENCE.findall(text) if 0 < int(n) < number}))


def untried(moves: Sequence[Move], findings: Sequence[Finding]) -> list[Move]:
    """Less those whose outcome is known."""

    def key(move: Move) -> object:
        text = move.text if move.kind == "calculate" else tuple(words(move.text))
        return move.kind.replace("lookup", "search"), text, frozenset(move.documents), move.by, move.around

    made = {key(finding.move) for finding in findings}
    new = list({key(move): move for move in moves if key(move) not in made}.values())
    sweeps = [move for move in new if move.kind == "sweep"]
    return [m for m in new if m not in sweeps[max(0, MOST_SWEEPS - sum(bool(f.sweep) for f in findings)) :]]


def briefing_of(state: AskState, may_move: bool = False) -> Briefing:
    return Briefing(
        Move(0, state["question"], intent=state["intent"]),
        state["mode"] or "reject",
        state["history"],
        state["filter"],
        state["as_of"],
        may_move,
        [
            f"{f.move}{f.note and f': {f.note}'}"
            for f in sorted(state["findings"], key=lambda f: (f.round, f.move.number))
        ],
        state["standing"],
        state["fallen"],
        state.get("instructions") or "",
    )


def found_something_new(state: AskState) -> bool:
    """Whether the last round brought what the answerer has not seen. If not, its reply is known."""

    def brought(findings: Sequence[Finding]) -> set[object]:
        results = (repr((r.hops[-1].description, r.hops[-1].rows)) for f in findings for r in f.results)
        return {
            *results,
            *(item for f in findings for item in (*f.passage_ids, f.note, *(s.name for s in f.summaries))),
        }

    old = [finding for finding in state["findings"] if finding.round < state["round"]]
    return not old or bool(brought(state["findings"]) - brought(old) - {""})


def ready_tasks(state: AskState) -> list[RetrievalTask]:
    """Every move of this round whose needs are answered."""
    done = {f.move.number: f.draft for f in state["findings"] if f.round == state["round"]}
    known = {n: draft.short for n, draft in done.items() if draft and draft.short and not draft.missing}
    needed = {number for move in state["moves"] for number in move.needs}
    return [
        RetrievalTask(
            move=_bound(move, known),
            is_needed=move.number in needed,
            effort=state["effort"],
            scope="local" if state["filter"] else state["scope"],
            round=state["round"],
            as_of=state["as_of"],
            filter=state["filter"],
        )
        for move in state["moves"]
        if move.number not in done and known.keys() >= set(move.needs)
    ]


def _bound(move: Move, known: dict[int, str]) -> Move:
    """With the earlier answers in place of their references."""
    if not move.needs:
        return move
    names = [name.surface for number in move.needs for name in find_names(f"of {known[number]}")[:1]]
    return replace(
        move,
        text=REFERENCE.sub(lambda found: known.get(int(found[1]), found[0]), move.text),
        intent=replace(move.intent, names=(*move.intent.names, *names)),
    )
