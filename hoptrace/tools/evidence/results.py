"""A query's rows, as a model is shown them."""

import json

from hoptrace.domain.answers import Hop, Result
from hoptrace.tools.cypher.interface import shown

ROWS_SHOWN = 30


def describe_result(result: Result) -> str:
    if result.hops[-1].move in ("read", "sweep", "calculate"):
        return result.hops[-1].description
    if len(result.hops) > 1 and result.answer_type is None:  # a path: each hop holds its own edge
        return "\n".join(map(describe_hop, result.hops))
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
    total = f"{'over ' if hop.capped else ''}{len(hop.rows)} rows"
    lines.append(
        f"{total}{f', the first {ROWS_SHOWN}' if len(hop.rows) > ROWS_SHOWN else ''}: {' | '.join(columns)}"
    )
    lines += [" | ".join(shown(row[column], 200) for column in columns) for row in hop.rows[:ROWS_SHOWN]]
    return "\n".join(lines)
