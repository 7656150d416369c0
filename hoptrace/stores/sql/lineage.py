"""Which rows of the tables lie behind each row of a query's result.

The query is rewritten to carry a list of rowids through its joins, groups and subqueries. That second query
only adds citations: its rows count where their values equal those of the user's own.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import sqlglot
from sqlglot import exp

from hoptrace.stores.sql.sandbox import Outcome

PREFIX = "_behind_"
logging.getLogger("sqlglot").setLevel(logging.ERROR)

Place = tuple[int, int]  # of a table among those loaded, and of a row in it, from 0
_Named = Mapping[str, exp.CTE]


class _Untraceable(Exception):
    pass


def traced(query: str, tables: Sequence[str]) -> str | None:
    try:
        tree = sqlglot.parse_one(query, read="sqlite")
        return _Tracer(tables).trace(tree, {})[0].sql("sqlite")
    except (sqlglot.errors.SqlglotError, _Untraceable, RecursionError):
        return None


def behind(result: Outcome, trace: Outcome) -> list[list[Place]] | None:
    """For each row of `result`. None if the two differ."""
    own = [at for at, name in enumerate(trace.columns) if not name.startswith(PREFIX)]
    lists = defaultdict(list)
    for row in reversed(trace.rows):
        lists[tuple(row[at] for at in own)].append(row[-1] or "")
    found = []
    for values in map(tuple, result.rows):
        if not lists[values]:
            return None
        tokens = dict.fromkeys(lists[values].pop().split())
        found.append([(int(table), int(rowid) - 1) for table, rowid in (t.split(":") for t in tokens)])
    return found


class _Tracer:
    def __init__(self, tables: Sequence[str]) -> None:
        self._tables = {name.casefold(): at for at, name in enumerate(tables)}
        self._names = (f"{PREFIX}{number}" for number in count())

    def trace(self, query: exp.Expr, named: _Named) -> tuple[exp.Query, str]:
        """A copy with one more column, the last, and that column's name."""
        if not isinstance(query := query.unnest(), exp.Select | exp.SetOperation):
            raise _Untraceable
        named = {**named, **{cte.alias.casefold(): cte for cte in query.ctes}}
        if isinstance(query, exp.SetOperation) or query.args.get("distinct"):
            return self._by_value(query, named)
        select, name = query.copy(), next(self._names)
        joined = [select.args.get("from_"), *(select.args.get("joins") or ())]
        scalars = [own for own in _outermost(select.expressions) if isinstance(own, exp.Subquery)]
        lists = [self._of_source(clause.this, named) for clause in joined if clause]
        rows = " || ".join(f"coalesce({own}, '')" for own in lists if own) or "''"
        rows = f"group_concat({rows}, '')" if _sums_up(query) else rows
        for inner, column in (self.trace(scalar, named) for scalar in scalars):
            rows = f"coalesce({rows}, '') || coalesce((SELECT {column} FROM ({inner.sql('sqlite')})), '')"
        return select.select(f"{rows} AS {name}", dialect="sqlite", copy=False), name

    def _of_source(self, source: exp.Expr, named: _Named) -> str | None:
        """An expression for the list of one of its rows. A subquery is replaced by its traced copy."""
        alias = exp.to_identifier(source.alias_or_name or next(self._names), quoted=True)
        inner = source if isinstance(source, exp.Subquery) else None
        if isinstance(source, exp.Table) and (cte := named.get(source.name.casefold())):
            if cte.alias_column_names or any(t.name == cte.alias for t in cte.this.find_all(exp.Table)):
                raise _Untraceable
            inner = cte.this
        if inner:
            query, column = self.trace(inner, named)
            source.replace(query.subquery(alias))
            return f"{alias.sql('sqlite')}.{column}"
        if (at := self._tables.get(source.name.casefold())) is not None:
            return f"'{at}:' || {alias.sql('sqlite')}._rowid_ || ' '"
        return None  # such as json_each

    def _by_value(self, query: exp.Query, named: _Named) -> tuple[exp.Query, str]:
        """A row of DISTINCT, UNION, INTERSECT or EXCEPT rests on the equal rows that went into it."""
        branches = _branches(query)
        if any(branch.is_star for branch in branches):
            raise _Untraceable
        kept, every, name = next(self._names), next(self._names), next(self._names)
        places = [f"c{at}" for at in range(len(query.selects))]
        shown = (
            f"k.{place} AS {exp.to_identifier(own.output_name or place, quoted=True).sql('sqlite')}"
            for place, own in zip(places, query.selects, strict=True)
        )
        bare = query.copy()
        bare.set("with_", None)
        sources = " UNION ALL ".join(
            f"SELECT * FROM ({self.trace(b, named)[0].sql('sqlite')})" for b in branches
        )
        whole = sqlglot.parse_one(
            f"WITH {''.join(cte.sql('sqlite') + ', ' for cte in query.ctes)}"
            f"{kept} ({', '.join(places)}) AS ({bare.sql('sqlite')}),"
            f" {every} ({', '.join(places)}, behind) AS ({sources})"
            f" SELECT {', '.join(shown)}, g.behind AS {name} FROM {kept} k JOIN"
            f" (SELECT {', '.join(places)}, group_concat(behind, '') behind"
            f" FROM {every} GROUP BY {', '.join(places)}) g"
            f" ON {' AND '.join(f'k.{place} IS g.{place}' for place in places)}",
            read="sqlite",
        )
        assert isinstance(whole, exp.Query)
        return whole, name


def _branches(query: exp.Expr) -> list[exp.Query]:
    if isinstance(query, exp.SetOperation):
        return _branches(query.left) + ([] if isinstance(query, exp.Except) else _branches(query.right))
    if not isinstance(select := query.unnest().copy(), exp.Select):
        raise _Untraceable
    for clause in ("distinct", "order", "limit", "offset", "with_"):
        select.set(clause, None)
    return [select]


def _outermost(expressions: Sequence[exp.Expr]) -> list[exp.Expr]:
    """Their parts, but for those inside a subquery."""
    return [
        part for own in expressions for part in own.walk(prune=lambda part: isinstance(part, exp.Subquery))
    ]


def _sums_up(select: exp.Select) -> bool:
    """Whether a row stands for several. Beside a lone min or max, SQLite takes the rest from that one row."""
    calls = [
        part
        for part in _outermost(select.expressions)
        if (
            isinstance(part, exp.AggFunc)
            or (isinstance(part, exp.Anonymous) and part.name.lower() == "total")
        )
        and not isinstance(part.parent, exp.Window)
        and not (isinstance(part, exp.Min | exp.Max) and part.expressions)
    ]
    is_extreme = len(calls) == 1 and isinstance(calls[0], exp.Min | exp.Max) and not select.args.get("having")
    return bool(calls or select.args.get("group")) and not is_extreme
