"""Finds the facts that a query's rows rest on, by running it again with their ids carried along."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from hoptrace.domain.errors import QueryError
from hoptrace.domain.graph import Dialect, Json, Row
from hoptrace.domain.moves import Result
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.rewriting import Rewriting
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.results import QUOTES_SHOWN
from hoptrace.tools.facts.lookup import outside_schema, quotes_of_facts

COLUMN = "hoptrace_facts"
IN_PART = "Not every fact behind these rows could be traced to its quote."
_ID = re.compile(r"\b[0-9a-f]{20}\b")
_AGGREGATES = {
    *[
        "AVG",
        "COLLECT",
        "COUNT",
        "COUNT_IF",
        "MAX",
        "MIN",
        "PERCENTILECONT",
        "PERCENTILEDISC",
        "STDEV",
        "STDEVP",
        "SUM",
    ]
}


def traced(result: Result, graph: GraphSource, ledger: Ledger, with_ends: bool) -> Result:
    """With a quote for each of those facts. A graph without provenance has none."""
    hop = result.hops[-1]
    if not hop.rows or not any(signature.has_provenance for signature in graph.shape().signatures):
        return result
    behind: dict[str, dict[str, None]] = defaultdict(dict)
    tracing = _Tracing(hop.cypher, graph.dialect)
    try:
        for row in graph.query(tracing.traced(), hop.parameters).rows:
            behind[_key(row, hop.rows[0])] |= dict.fromkeys(_ID.findall(row[COLUMN] or ""))
    except QueryError:
        return replace(result, caution=IN_PART)
    facts = ledger.named_facts.get({id for own in behind.values() for id in own})
    quotes, keys = quotes_of_facts(ledger, facts, with_ends), [_key(row, row) for row in hop.rows]
    is_whole = not tracing.has_subquery and all(key in behind for key in keys)
    spans = (dict.fromkeys(span for id in behind[key] for span in quotes.get(id, ())) for key in keys)
    return replace(
        result,
        row_spans=tuple(map(tuple, spans)),
        caution=f"{outside_schema(facts)} {'' if is_whole or not any(quotes.values()) else IN_PART}".strip(),
        shows_quotes=len(facts) <= QUOTES_SHOWN,
        is_traced=True,
    )


def _key(row: Row, columns: Row) -> str:
    """A collected list may come in another order."""

    def settled(cell: Json) -> Json:
        return sorted(map(json.dumps, cell)) if isinstance(cell, list) else cell

    return json.dumps([settled(row.get(name)) for name in columns], sort_keys=True)


class _Tracing(Rewriting):
    """Each WITH and RETURN gains a text of the ids so far. One that groups its rows joins their texts."""

    def __init__(self, cypher: str, dialect: Dialect) -> None:
        super().__init__(cypher, "traced")
        self._dialect = dialect
        keys = [token.key for token in self._tokens]
        # What only has to exist is not traced. What must not exist has no quote.
        self.has_subquery = any(
            key == "{" and keys[at - 1] in ("EXISTS", "COUNT", "COLLECT", "CALL") and keys[at - 2] != "NOT"
            for at, key in enumerate(keys)
        )

    def traced(self) -> str:
        at, ids = 0, list[str]()
        while self._tokens[at].kind != "end":
            end = max(self._clause_end(at + 1), at + 1)
            if self._key(at) == "MATCH":
                ids += self._ids(at + 1, end)
            elif self._key(at) in ("WITH", "RETURN"):
                name = COLUMN if self._key(at) == "RETURN" else next(self._names)
                self._carry(
                    at + 1, end, " + ' ' + ".join(f"coalesce({own}, '')" for own in ids) or "''", name
                )
                ids = [name] if name != COLUMN else []
            at = end
        return self._rewritten()

    def _ids(self, start: int, end: int) -> Iterator[str]:
        """An attribute's fact is a node."""
        has_attribute = any(token.name in ("HAS_ATTRIBUTE", "Attribute") for token in self._tokens[start:end])
        at = start
        while at < end:
            if self._key(at) == "[":
                names = {token.name for token in self._tokens[at : self._closing(at)]}
                is_long = any(self._key(n) == "*" for n in range(at, self._closing(at)))
                if "FACT" in names or not any(self._key(n) == ":" for n in (at + 1, at + 2)):
                    edge = self._variable(at)
                    yield (
                        self._dialect.joined.format(self._dialect.step_ids.format(edge))
                        if is_long
                        else f"{edge}.id"
                    )
                at = self._closing(at)
            elif self._key(at) == "(" and self._key(at + 1) != "(" and self._key(at + 2) != "=":
                if has_attribute:
                    yield f"{self._variable(at)}.id"
                at = self._closing(at)
            elif (self._key(at), self._key(at + 1)) == ("-", "-"):
                self._added.append((self._tokens[at + 1].offset, f"[{(edge := next(self._names))}]"))
                yield f"{edge}.id"
            at += 1

    def _carry(self, start: int, end: int, ids: str, name: str) -> None:
        is_grouped = any(self._key(n) in _AGGREGATES and self._key(n + 1) == "(" for n in range(start, end))
        if self._key(start) == "DISTINCT":  # grouping by the other columns does the same
            self._added += [
                (self._tokens[start].offset, "/*"),
                (self._tokens[start].offset + len("DISTINCT"), "*/"),
            ]
            start, is_grouped = start + 1, True
        item = f"{self._dialect.joined.format(f'collect({ids})') if is_grouped else ids} AS {name}"
        # The embedded engine gets an aggregate wrong that follows one with DISTINCT.
        if self._key(start) == "*":
            self._added.append((self._tokens[end].offset, f"\n, {item} "))
        else:
            self._added.append((self._tokens[start].offset, f"{item}, "))
