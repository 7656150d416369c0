"""A query's rows, as a model is shown them."""

import json
import re

from hoptrace.domain.answers import Hop, Result
from hoptrace.tools.cypher.interface import shown

ROWS_SHOWN = 30


def describe_result(result: Result) -> str:
    if result.hops[-1].move in ("read", "sweep", "calculate"):
        return result.hops[-1].description
    if len(result.hops) > 1 and result.answer_type is None:  # a path: each hop holds its own edge
        return "\n".join(["One path; there may be others.", *map(describe_hop, result.hops)])
    return describe_hop(result.hops[-1], with_query=result.answer_type is not None)


def describe_hop(hop: Hop, with_query: bool = False) -> str:
    lines = [hop.description]
    if with_query:
        lines += [
            " ".join(hop.cypher.split()),
            f"Parameters: {json.dumps(hop.parameters, ensure_ascii=False)[:600]}",
        ]
    columns = [
        c
        for c in (hop.rows[0] if hop.rows else ())
        if not c.endswith("passages") and any(r[c] is not None for r in hop.rows)
    ]
    lines.append(f"{_extent(hop, is_planned=with_query)}: {' | '.join(columns)}")
    lines += [" | ".join(shown(row[column], 200) for column in columns) for row in hop.rows[:ROWS_SHOWN]]
    return "\n".join(lines)


def _extent(hop: Hop, is_planned: bool) -> str:
    count = len(hop.rows)
    cut = f", of which only the first {ROWS_SHOWN} are shown" if count > ROWS_SHOWN else ""
    if not is_planned:
        return f"{count} rows of context, a selection that is no ground for a count or a full list{cut}"
    if hop.capped:
        return f"over {count} rows (incomplete: cut at the row cap){cut}"
    last = re.search(r"\bLIMIT\s+(\d+)\s*$", hop.cypher, re.IGNORECASE)
    unreached = int(last is not None and count < int(last[1]))
    if len(re.findall(r"(?<![\w.$`])(?:LIMIT|SKIP)\s+[\d$]", hop.cypher, re.IGNORECASE)) > unreached:
        return f"{count} rows (the query limits them, so more may match or tie){cut}"
    return f"{count} rows, all that match{cut}"
