"""Runs a saved answer's witness again."""

import json
from collections.abc import Callable, Mapping

from hoptrace.domain.errors import InputError, QueryError, UsageError
from hoptrace.domain.graph import Json, Row, Rows
from hoptrace.domain.reports import Check, Replay
from hoptrace.stores.cypher_guard.check import check_read_only
from hoptrace.tools.library import WrongMove

Rerun = Callable[[Mapping[str, Json]], list[Row]]


def replay(
    saved: Json,
    query: Callable[[str, Mapping[str, Json]], Rows],
    text: Callable[[str], str | None],
    tools: Mapping[str, Rerun],
    is_changed: Callable[[str], bool],
) -> Replay:
    """`tools` run those hops again whose query cannot. `is_changed` tells of a document's file on disk."""
    try:
        hops = [
            (
                str(h.get("description", "")),
                str(h["cypher"]),
                dict(h["parameters"]),
                list(h["rows"]),
                str(h.get("move")),
            )
            for h in saved["witness"]
        ]
        quotes = [
            (str(c["document_id"]), int(c["start"]), int(c["end"]), str(c["quote"]))
            for c in saved["citations"]
        ]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            "This is not a saved answer. Save one with `hoptrace ask QUESTION --json > FILE`."
        ) from error
    if not hops and not quotes:
        raise InputError("This answer has no witness and no citation, so there is nothing to replay.")
    checks = []
    for number, (description, cypher, parameters, rows, move) in enumerate(hops, start=1):
        if cypher:
            check_read_only(cypher)  # a file that tries to write is an error, not a changed answer
        try:
            if move in tools and not (cypher and "passage" in parameters):  # any tool may lead to a passage
                problem = _difference(rows, tools[move](parameters))
            else:
                problem = (
                    _difference(rows, query(cypher, parameters).rows)
                    if cypher
                    else f"there is no tool {move} here"
                )
        except (QueryError, UsageError, WrongMove) as error:
            problem = str(error)
        checks.append(Check(f"hop {number}: {description}", problem))
    for number, (document_id, start, end, quote) in enumerate(quotes, start=1):
        stale = "its file has changed since it was indexed" if is_changed(document_id) else None
        checks.append(
            Check(f"quote {number}: {document_id}", _misquote(text(document_id), start, end, quote) or stale)
        )
    return Replay(not any(check.problem for check in checks), tuple(checks))


def _difference(saved: list[Row], now: list[Row]) -> str | None:
    before, after = (sorted(json.dumps(row, sort_keys=True) for row in rows) for rows in (saved, now))
    if before == after:
        return None
    return (
        f"{len(set(before) - set(after))} of its {len(before)} rows are gone,"
        f" and {len(set(after) - set(before))} are new"
    )


def _misquote(text: str | None, start: int, end: int, quote: str) -> str | None:
    if text is None:
        return "the document is gone"
    if text[start:end] == quote:
        return None
    return "the quote has moved within its document" if quote in text else "the document no longer says this"
