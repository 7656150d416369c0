"""Walks relations from an entity, and keeps the facts by which each end was reached."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hoptrace.domain.errors import UsageError
from hoptrace.domain.facts import NamedFact
from hoptrace.stores.ledger import Ledger

MOST_STEPS = 8
_STEP = re.compile(r"\s*(<?)\s*([^<>*]+?)\s*>?\s*(\*?)\s*")


@dataclass(frozen=True)
class Step:
    relations: tuple[str, ...]
    forward: bool
    repeats: bool

    def __str__(self) -> str:
        return f"{'' if self.forward else '<'}{'|'.join(self.relations)}{'*' * self.repeats}"


@dataclass
class End:
    name: str
    level: int = 0  # how many times the last step was taken
    last: list[NamedFact] = field(default_factory=list)  # the facts that arrive here
    behind: dict[str, NamedFact] = field(default_factory=dict)  # by id: those, and all that led to them


@dataclass
class Walk:
    """With a `day`, only by facts that held on it."""

    ledger: Ledger
    day: str | None
    most: int  # ends
    skipped: int = 0  # facts that did not hold on that day
    is_cut: bool = False

    def ends(self, start: str, steps: Sequence[Step]) -> list[End]:
        reached = {start: End("")}
        for step in steps:
            level, found = 0, dict[str, End]()
            frontier = reached
            while frontier and (step.repeats or not level):
                level += 1
                arrived = self._next(frontier, step, level)
                for id in arrived.keys() & found.keys():  # by a longer way too
                    found[id].last += arrived[id].last
                    found[id].behind |= arrived[id].behind
                frontier = {id: end for id, end in arrived.items() if id not in found and id != start}
                found |= frontier
                if len(found) > self.most:
                    found, self.is_cut = dict(list(found.items())[: self.most]), True
                    break
            reached = found
        for id, which in self.ledger.entities.told_apart(reached).items():
            reached[id].name += f" ({which})"
        return sorted(reached.values(), key=lambda end: (end.level, end.name))

    def _next(self, frontier: dict[str, End], step: Step, level: int) -> dict[str, End]:
        found: dict[str, End] = {}
        for fact in self.ledger.named_facts.at(frontier, step.forward, step.relations):
            if self.day and not fact.holds_on(self.day):
                self.skipped += 1
                continue
            near, far = (fact.subject_id, fact.object_id or fact.object)[:: 1 if step.forward else -1]
            end = found.setdefault(far, End(fact.object if step.forward else fact.subject, level))
            end.last.append(fact)
            end.behind |= frontier[near].behind | {fact.id: fact}
        return found


def steps_of(path: Sequence[str]) -> list[Step]:
    if not 0 < len(path) <= MOST_STEPS:
        raise UsageError(f"A path has from 1 to {MOST_STEPS} steps.")
    steps = []
    for written in path:
        if not (step := _STEP.fullmatch(written[:200])):
            raise UsageError(f"{written[:80]} is not a step. Write it as name, <name or name*.")
        steps.append(Step(tuple(own.strip() for own in step[2].split("|")), not step[1], bool(step[3])))
    return steps
