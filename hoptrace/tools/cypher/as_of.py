"""Holds a query that a model wrote to the facts of one day, by adding conditions to each of its patterns.

What cannot be held so is refused, with how to write it, and goes to the repair agent.
"""

from collections.abc import Iterator

from hoptrace.domain.errors import QueryError
from hoptrace.domain.graph import Dialect, Shape
from hoptrace.tools.cypher.compiler import held_on
from hoptrace.tools.cypher.rewriting import Rewriting


def as_of_day(cypher: str, day: str, shape: Shape, dialect: Dialect) -> str:
    """`day` is an ISO date. A graph without provenance has no time."""
    if not any(signature.has_provenance for signature in shape.signatures):
        return cypher
    return _Query(cypher, f"'{day}'", shape, dialect).held()


def _refusal(rule: str) -> QueryError:
    return QueryError(f"Query refused: for a question as of a date, {rule}.")


class _Query(Rewriting):
    def __init__(self, cypher: str, day: str, shape: Shape, dialect: Dialect) -> None:
        super().__init__(cypher, "dated")
        self._day, self._shape, self._dialect = day, shape, dialect
        self._bound: set[str] = set()
        dated = [
            signature for signature in shape.signatures if signature.has_provenance and signature.named_by
        ]
        self._edges = {own.type for own in dated if own.named_by and own.named_by[0] == "edge"}
        self._nodes = {own.type: own.target for own in dated if own.type not in self._edges}

    def held(self) -> str:
        in_patterns: set[int] = set()
        for at in range(len(self._tokens)):
            if self._is_clause(at) and self._key(at) == "MATCH":
                in_patterns.update(range(at, end := self._clause_end(at + 1)))
                self._require(list(self._conditions(at + 1, end)), end)
            elif self._is_clause(at) and self._key(at) == "CALL" and self._key(at + 1) not in ("{", "("):
                raise _refusal("call no procedure")
            elif self._key(at) in ("EXISTS", "COUNT", "COLLECT") and (
                self._key(at + 1),
                self._key(at + 2),
            ) == ("{", "("):
                raise _refusal("start each subquery with MATCH")
            elif self._key(at) == ")" and self._is_edge(at + 1) and at not in in_patterns:
                raise _refusal("write each pattern in a MATCH, or in EXISTS { MATCH ... }")
            elif self._key(at) == "AS":
                self._bound.add(self._tokens[at + 1].name)
        return self._rewritten()

    def _conditions(self, start: int, end: int) -> Iterator[str]:
        """A bracket that opens on another, or on `path =`, only groups a pattern."""
        at, near = start, None
        while at < end:
            if self._key(at) == "(" and self._key(at + 1) != "(" and self._key(at + 2) != "=":
                close = self._closing(at)
                has_edge = self._key(at - 1) in ("-", ">") or self._is_edge(close + 1)
                yield from self._node(at, close, near, has_edge)
                at, near = close, None
            elif self._key(at) == "[":
                types = self._labels(at, close := self._closing(at))
                is_long = any(self._key(n) == "*" for n in range(at, close))
                if not types or not types <= {signature.type for signature in self._shape.signatures}:
                    raise _refusal("give each relationship one of the types shown")
                if held := types & self._nodes.keys():
                    if is_long or types != held or self._key(close + 2) != ">":
                        raise _refusal(f"follow {min(held)} alone, one step, from left to right")
                    near = self._nodes[min(held)]
                if types & self._edges:
                    yield from self._edge(at, close, is_long)
                at = close
            elif (self._key(at), self._key(at + 1)) == ("-", "-"):
                raise _refusal("give each relationship one of the types shown")
            at += 1

    def _node(self, at: int, close: int, label: str | None, has_edge: bool) -> Iterator[str]:
        labels, given = self._labels(at, close), self._tokens[at + 1]
        is_known = has_edge or (given.is_name and given.name in self._bound)
        if not labels <= {own.name for own in self._shape.labels} or not (labels or is_known):
            raise _refusal("give each node one of the labels shown")
        self._bound.add(given.name)
        if label or labels & set(self._nodes.values()):
            yield from held_on(self._variable(at), self._day)

    def _edge(self, at: int, close: int, is_long: bool) -> Iterator[str]:
        step = next(self._names)
        held = " AND ".join(held_on(step, self._day))
        if not is_long:
            yield from held_on(self._variable(at), self._day)
        elif not self._dialect.filters_steps:
            yield f"all({step} IN {self._variable(at)} WHERE {held})"
        elif (own := next((n for n in range(at, close) if self._key(n) == "("), None)) is None:
            properties = next((n for n in range(at, close) if self._key(n) == "{"), close)
            self._added.append(
                (self._tokens[properties].offset, f" ({step}, {next(self._names)} | WHERE {held}) ")
            )
        elif self._key(own + 5) == "WHERE":
            held = " AND ".join(held_on(self._tokens[own + 1].text, self._day))
            self._added += [
                (self._tokens[own + 6].offset, f"{held} AND ("),
                (self._tokens[self._closing(own)].offset, ")"),
            ]
        else:
            raise _refusal("a path's own filter may only be a WHERE")

    def _require(self, conditions: list[str], at: int) -> None:
        held = " AND ".join(conditions)
        if conditions and self._key(at) == "WHERE":
            self._added.append((self._tokens[at + 1].offset, f"{held} AND ("))
            self._added.append((self._tokens[self._clause_end(at + 1)].offset, "\n) "))
        elif conditions:
            self._added.append((self._tokens[at].offset, f"\nWHERE {held} "))

    def _labels(self, opening: int, close: int) -> set[str]:
        end = next((n for n in range(opening + 1, close) if self._key(n) in ("{", "(", "*", "WHERE")), close)
        if any(self._key(n) in ("!", "%") for n in range(opening, end)):
            raise _refusal("name labels and types plainly")
        return {
            self._tokens[n + 1].name
            for n in range(opening, end)
            if self._key(n) in (":", "|", "&") and self._tokens[n + 1].is_name
        }
