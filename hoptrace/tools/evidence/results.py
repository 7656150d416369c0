"""A result's rows, as a model is shown them, and the places that they came from."""

import re
from collections.abc import Iterator

from hoptrace.domain.answers import Hop
from hoptrace.domain.graph import Row
from hoptrace.domain.moves import Result
from hoptrace.tools.cypher.interface import shown

ROWS_SHOWN = 30  # of a query, until more are asked for
QUOTES_SHOWN = 6  # the answerer sees those behind a graph's rows where there are no more


def describe_result(result: Result) -> str:
    """With its first rows, and no ids."""
    columns, rows = columns_of(result), result.rows
    lines = [describe_row(result, row, columns) for row in rows[:ROWS_SHOWN]]
    return "\n".join([describe_head(result, len(lines)), *lines])


def describe_head(result: Result, rows_shown: int) -> str:
    hop, count = result.hops[-1], len(result.rows)
    lines = [result.heading or hop.description]
    if result.hops[1:] and result.answer_type is None:  # each hop holds its own edge
        earlier = (describe_result(Result((own,))) for own in result.hops[:-1])
        lines[:0] = ["One path; there may be others.", *earlier]
    elif result.answer_type and not result.heading:
        lines += [" ".join(hop.cypher.split()), f"Parameters: {shown(hop.parameters, 600)}"]
    cut = f", of which {rows_shown} are shown" if rows_shown < count else ""
    if not result.heading:
        lines.append(f"{_extent(hop, result.answer_type is not None)}{cut}: {' | '.join(columns_of(result))}")
    elif result.answer_type and count:
        lines.append(f"{count} rows{cut}: {' | '.join(columns_of(result))}")
    return "\n".join([*lines, result.caution] if result.caution else lines)


def first_rows(result: Result) -> range:
    """Those that are shown until more are asked for."""
    return range(len(result.rows))[: result.first_rows if result.heading else ROWS_SHOWN]


def describe_row(result: Result, row: Row, columns: list[str]) -> str:
    return " | ".join(shown(row[column], 2000 if result.answer_type else 200) for column in columns)


def columns_of(result: Result) -> list[str]:
    """Those that say something."""
    rows = result.rows
    named = (name for name in (rows[0] if rows else ()) if result.heading or not name.endswith("passages"))
    return [name for name in named if any(row[name] is not None for row in rows)]


def provenance(result: Result) -> Iterator[str]:
    """Ids of the passages that its first rows came from, the last hop's first."""
    for hop in () if result.source or result.is_computed or result.is_traced else reversed(result.hops):
        for row in hop.rows[:ROWS_SHOWN]:
            yield from passages_of(row)[:2]


def passages_of(row: Row) -> list[str]:
    lists = (ids for column, ids in row.items() if column.endswith("passages") and isinstance(ids, list))
    return [id for ids in lists for id in ids if isinstance(id, str)]


def _extent(hop: Hop, is_planned: bool) -> str:
    count = len(hop.rows)
    if not is_planned:
        return f"{count} rows of context, a selection that is no ground for a count or a full list"
    if hop.capped:
        return f"over {count} rows (incomplete: cut at the row cap)"
    last = re.search(r"\bLIMIT\s+(\d+)\s*$", hop.cypher, re.IGNORECASE)
    unreached = int(last is not None and count < int(last[1]))
    if len(re.findall(r"(?<![\w.$`])(?:LIMIT|SKIP)\s+[\d$]", hop.cypher, re.IGNORECASE)) > unreached:
        return f"{count} rows (the query limits them, so more may match or tie)"
    return f"{count} rows, all that match"
