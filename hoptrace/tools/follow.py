"""The tool `follow`: walks the typed graph from one entity, in the ledger and with no planner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from pydantic import BaseModel

from hoptrace.domain.answers import Hop
from hoptrace.domain.errors import UsageError
from hoptrace.domain.facts import Entity, NamedFact
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.domain.questions import last_day_of
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import QUOTES_SHOWN, ROWS_SHOWN
from hoptrace.tools.extraction.checks import NOT_ASSERTED
from hoptrace.tools.facts.lookup import entities_called, outside_schema, quotes_of_facts
from hoptrace.tools.facts.paths import End, Step, Walk, steps_of
from hoptrace.tools.library import Library, WrongMove
from hoptrace.tools.relations import Growing
from hoptrace.tools.tool import Tool

RELATIONS_SHOWN = 30
MOST_NAMESAKES = 5
NOW, EVER = "now", "ever"


@dataclass(frozen=True)
class FollowTool(Tool):
    ledger: Ledger
    most_rows: int
    grow: Growing | None = None
    _counted: dict[int, list[tuple[str, int, str, str]]] = field(default_factory=dict)  # by revision

    name = "follow"
    description = (
        "all that the graph's relations lead to from the entity start, as they held on a date, now or ever."
        ' A step of path is "name", "<name" against its arrow, "name*" any number of times, or "a|b".'
    )

    class Arguments(BaseModel):
        start: str = ""
        path: list[str] = []
        on: str = NOW

    def is_open(self, library: Library) -> bool:
        """Facts are drawn from all documents, so a filter closes it."""
        return not library.filter and self.ledger.extractions.produced_facts()

    def hint(self, library: Library, evidence: Evidence) -> str:
        schema, counted, lines = self.ledger.schemas.shown(), self._relations(), []
        for name, count, subject, object in counted[:RELATIONS_SHOWN]:
            type = schema.find("attribute" if object == "value" else "relation", name)
            said = [
                f"{subject}>{object}",
                type and type.learned and not type.is_held and type.description,
                f"x{count}",
            ]
            lines.append(f"{name} ({', '.join(own for own in said if isinstance(own, str) and own)})")
        more = f", and {len(counted) - len(lines)} rarer ones" if counted[len(lines) :] else ""
        return f"The graph's relations: {'; '.join(lines)}{more}."

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        steps, day = self._known(steps_of(arguments.path)), _day(arguments.on, library.as_of)
        gaps = self._gaps(sorted({relation for step in steps for relation in step.relations}))
        starts = entities_called(self.ledger, arguments.start)
        results = [
            self._result(own, steps, day, starts, library.as_of, gaps) for own in starts[:MOST_NAMESAKES]
        ]
        hidden = (
            [f"{len(starts)} entities have that name, and {len(results)} are shown."]
            if starts[len(results) :]
            else []
        )
        return Observation(results=tuple(results), left_out=tuple(map(LeftOut, [*hidden, *gaps])))

    def _gaps(self, relations: Sequence[str]) -> list[str]:
        """Why the graph may lack some of their facts. Asked relations are read on first."""
        extractions, known = self.ledger.extractions, {type.name for type in self.ledger.schemas.asked()}
        asked = [relation for relation in relations if relation in known]
        gaps = self.grow.read_on(asked, None) if self.grow and asked else []
        if len(asked) < len(relations) and (unread := extractions.count_unextracted()):
            gaps.append(f"{unread:,} passages were not yet read for facts.")
        if dropped := extractions.count_dropped(relations, but_for=NOT_ASSERTED):
            gaps.append(
                f"{dropped:,} facts of {', '.join(relations)} did not pass the checks, so are missing."
            )
        return gaps

    def rerun(self, parameters: Mapping[str, Json]) -> list[Row]:
        walk, steps = Walk(self.ledger, parameters.get("on"), self.most_rows), steps_of(parameters["path"])
        start = entities_called(self.ledger, parameters["start"])[0]
        return [_row(end, steps, parameters.get("as_of")) for end in walk.ends(start.id, steps)]

    def _result(
        self,
        start: Entity,
        steps: Sequence[Step],
        day: str | None,
        starts: Sequence[Entity],
        as_of: str | None,
        gaps: Sequence[str],
    ) -> Result:
        walk = Walk(self.ledger, day, self.most_rows)
        with self.ledger.read():
            ends = walk.ends(start.id, steps)
            facts = list({id: fact for end in ends for id, fact in end.behind.items()}.values())
            quotes = quotes_of_facts(self.ledger, facts, with_ends=day is None)
        called = f"{start.name}{self._told_apart(start) if starts[1:] else ''}"
        path = list(map(str, steps))
        said = f"follow from {called}: {' then '.join(path)}, {f'on {day}' if day else 'at any time'}"
        parameters = {
            "start": start.id if starts[1:] else start.name,
            "path": path,
            "on": day,
            "as_of": as_of,
        }
        hop = Hop(
            said, "", parameters, [_row(end, steps, as_of) for end in ends], walk.is_cut, move=self.name
        )
        extent = (
            "cut at the row cap"
            if walk.is_cut
            else "all that the graph has"
            if ends
            else "the graph has none"
        )
        others = (
            f" {walk.skipped} facts of other times were passed over." if walk.skipped and not as_of else ""
        )
        spans = tuple(tuple(dict.fromkeys(span for id in end.behind for span in quotes[id])) for end in ends)
        return Result(
            (hop,),
            "list",
            "name",
            heading=f"{said}: {extent}.{others}",
            row_spans=spans,
            caution=" ".join(filter(None, [outside_schema(facts), *gaps])),
            shows_quotes=len(facts) <= QUOTES_SHOWN,
            first_rows=ROWS_SHOWN,
            is_traced=True,
        )

    def _told_apart(self, entity: Entity) -> str:
        uses = self.ledger.senses.uses_of(entities=[entity.id])
        return (
            f" (the one in “{' '.join(uses[0].mention.quote.split())[:160]}”)" if uses else " (as imported)"
        )

    def _known(self, steps: Sequence[Step]) -> list[Step]:
        """With each relation as the graph spells it."""
        schema, names = self.ledger.schemas.shown(), [name for name, *_ in self._relations()]

        def known(written: str) -> str:
            type = schema.find("relation", written) or schema.find("attribute", written)
            if written in self.ledger.schemas.reversed_relations() or not (type or written in names):
                raise WrongMove(
                    f"The graph has no relation {written[:80]}.", f"It has: {', '.join(names[:200])}"
                )
            return written if written in names or not type else type.name

        return [replace(step, relations=tuple(map(known, step.relations))) for step in steps]

    def _relations(self) -> list[tuple[str, int, str, str]]:
        revision = self.ledger.changes.revision()
        if (counted := self._counted.get(revision)) is None:
            self._counted.clear()
            counted = self._counted[revision] = self.ledger.named_facts.relations()
        return counted


def _day(on: str, as_of: str | None) -> str | None:
    on = on.strip().lower() or NOW
    if on in (NOW, EVER):
        return as_of or (date.today().isoformat() if on == NOW else None)
    try:
        return min(last_day_of(on), as_of or "9999")
    except UsageError as error:
        raise WrongMove(error.cause, f"Or give {NOW} or {EVER}.") from None


def _row(end: End, steps: Sequence[Step], as_of: str | None) -> Row:
    def time(fact: NamedFact) -> str:
        """An end that is still to come on the day asked about is not yet known."""
        return (replace(fact, valid_to=None) if as_of and fact.holds_on(as_of) else fact).time

    is_far = len(steps) > 1 or steps[-1].repeats
    near = dict.fromkeys(fact.subject if steps[-1].forward else fact.object for fact in end.last)
    return {
        "name": end.name,
        "through": "; ".join(near) if is_far else None,
        "held": "; ".join(filter(None, dict.fromkeys(map(time, end.last)))) or None,
    }
