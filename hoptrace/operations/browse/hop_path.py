"""An answer's witness as a small graph to draw: from the question, hop by hop, to the answer."""

import re
from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.answers import Answer, Hop, as_text
from hoptrace.domain.graph import Row
from hoptrace.operations.browse.sources import file_name

ROWS_DRAWN = 6  # of one hop
QUESTION = "question"

Kind = Literal["question", "passage", "entity", "rows", "answer"]
_RELATIONSHIP = re.compile(r"(<?)-\[\w*:`?(.+?)`?\]-")


@dataclass(frozen=True, slots=True)
class PathNode:
    id: str
    name: str
    kind: Kind
    depth: int  # steps from the question
    citation: int | None = None  # an index into the answer's citations


@dataclass(frozen=True, slots=True)
class PathEdge:
    source: str
    target: str
    name: str = ""
    hop: int | None = None  # an index into the witness
    backward: bool = False  # it was walked against its arrow


@dataclass(frozen=True)
class HopPath:
    nodes: list[PathNode] = field(default_factory=list)
    edges: list[PathEdge] = field(default_factory=list)
    rows_left_out: int = 0


def hop_path(answer: Answer) -> HopPath:
    if not answer.witness:
        return HopPath()
    drawing = _Drawing(answer)
    for number, hop in enumerate(answer.witness):
        if hop.rows and {"source", "target"} <= hop.rows[0].keys():
            drawing.add_facts(number, hop)
        elif hop.rows and "sentence" in hop.rows[0] and "passage" in hop.parameters:
            drawing.add_passage(number, hop)
        else:
            drawing.add_rows(number, hop)
    return drawing.finished()


class _Drawing:
    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._shorts = set((answer.short or "").split("; "))
        self._nodes = {QUESTION: PathNode(QUESTION, "Question", "question", 0)}
        self._edges: list[PathEdge] = []
        self._ends: list[str] = []  # where the latest hop arrived
        self._stating: list[str] = []  # passages whose quote holds the short answer
        self._left_out = 0

    def add_facts(self, number: int, hop: Hop) -> None:
        onward = {
            as_text(row.get("source")) for later in self._answer.witness[number + 1 :] for row in later.rows
        }

        def is_aside(row: Row) -> tuple[bool, bool, bool]:
            source, target = as_text(row["source"]), as_text(row["target"])
            return f"entity {source}" not in self._nodes, target not in self._shorts, target not in onward

        walked = _RELATIONSHIP.findall(hop.cypher)
        arrow, kind = walked[-1] if walked else ("", "")
        self._left_out += len(hop.rows[ROWS_DRAWN:])
        self._ends = []
        for row in sorted(hop.rows, key=is_aside)[:ROWS_DRAWN]:
            source, target = as_text(row["source"]), as_text(row["target"])
            if (near := f"entity {source}") not in self._nodes:
                self._reach(QUESTION, near, source, "entity")
                self._edges.append(PathEdge(QUESTION, near))
            far = self._reach(
                near, f"entity {target}", target, "answer" if target in self._shorts else "entity"
            )
            self._edges.append(PathEdge(near, far, as_text(row.get("relation", kind)), number, bool(arrow)))
            self._ends.append(far)

    def add_passage(self, number: int, hop: Hop) -> None:
        row, cited = hop.rows[0], self._answer.citations
        places = {(row["document"], row["start"]) for row in hop.rows}
        at = next((at for at, c in enumerate(cited) if (c.document_id, c.start) in places), None)
        name = (cited[at].title if at is not None else "") or file_name(row["document"])
        near = f"passage {hop.parameters.get('previous')}"
        near = near if near in self._nodes else QUESTION
        far = self._reach(near, f"passage {hop.parameters['passage']}", name, "passage", at)
        self._edges.append(PathEdge(near, far, row.get("name", ""), number))
        self._ends = [far]
        if any(short and short in row["sentence"] for short in self._shorts for row in hop.rows):
            self._stating = [far]

    def add_rows(self, number: int, hop: Hop) -> None:
        """A count, a property, a list of communities, or a query that a model wrote."""
        starts = self._ends or [QUESTION]
        name = f"{len(hop.rows):,} rows"
        if len(hop.rows) == 1:
            name = ", ".join(as_text(cell) for cell in hop.rows[0].values() if cell is not None)
        far = self._reach(starts[0], f"rows {number}", name, "answer" if name in self._shorts else "rows")
        self._edges += [PathEdge(start, far, hop=number) for start in starts]
        self._ends = [far] if len(hop.rows) == 1 else []

    def finished(self) -> HopPath:
        if (
            self._answer.short
            and not self._answer.quoted
            and not any(node.kind == "answer" for node in self._nodes.values())
        ):
            starts = self._stating or self._ends or list(self._nodes)[-1:]
            self._reach(starts[0], "answer", self._answer.short, "answer")
            self._edges += [PathEdge(start, "answer") for start in starts]
        return HopPath(list(self._nodes.values()), list(dict.fromkeys(self._edges)), self._left_out)

    def _reach(self, near: str, id: str, name: str, kind: Kind, citation: int | None = None) -> str:
        self._nodes.setdefault(id, PathNode(id, name, kind, self._nodes[near].depth + 1, citation))
        return id
