"""Tables, as text for a model that is to write a query."""

from collections import Counter
from collections.abc import Sequence

from hoptrace.domain.answers import as_text
from hoptrace.domain.columns import Column
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.sql.sandbox import quoted
from hoptrace.text.words import padded, terms
from hoptrace.tools.tabular.catalog import FileTable

COLUMNS_DESCRIBED = 16  # of the review; the others are only named
MOST_COLUMNS = 60  # of a file's table
ROWS_SAMPLED = 2000
MOST_LISTED = 12  # a column with no more values shows them all
EXAMPLES = 3
REVIEW = """\
Table review has a row for each document: document, document_date, and these stored columns, each with a \
NAME_status (found, absent, not seen, unsure, unread). A boolean is 1, or 0 if it is no or was not found. \
For a count, select the documents: code counts the rows, and shows any unsure ones."""


def nearest_columns(columns: Sequence[Column], question: str) -> list[Column]:
    asked = set(terms(question))
    return sorted(
        columns, key=lambda c: -len(asked.intersection(terms(" ".join([c.name, c.question, *c.words]))))
    )


def describe_review(ledger: Ledger, document_ids: Sequence[str], question: str) -> str:
    """Empty where these documents have no cell."""
    lines, others = [REVIEW], []
    for column in nearest_columns(ledger.columns.all(), question):
        if len(lines) > COLUMNS_DESCRIBED:
            others.append(quoted(column.name))
            continue
        statuses, values = ledger.cells.tally(column, document_ids)
        if statuses:
            unread = len(document_ids) - statuses.total()
            texts = Counter({as_text(value): count for value, count in values})
            kind = column.kind + ", as JSON" * (column.type == "list")
            lines.append(
                f"- {quoted(column.name)} ({kind}): {column.question}"
                + (
                    f" {_examples(texts, question)}"
                    if column.type not in ("boolean", "choice") and texts
                    else ""
                )
                + (f" ({unread} unread: review it first)" if unread else "")
            )
    return "\n".join([*lines, *([f"- Also: {', '.join(others)}"] if others else [])]) if lines[1:] else ""


def describe_table(table: FileTable, question: str) -> str:
    stored, ledger = table.stored, table.ledger
    rows, caption = (
        ledger.tables.rows(stored.id, ROWS_SAMPLED),
        f", {stored.caption[:200]}" * bool(stored.caption),
    )
    name = " ".join(ledger.documents.names()[stored.document_id].split())[:200]
    lines = [f"Table {table.name}, of {name}{caption}: {stored.rows} rows"]
    for at, (header, kind) in list(enumerate(zip(table.headers, stored.types, strict=True)))[:MOST_COLUMNS]:
        cells = (row.cells[at] for row in rows)
        texts = Counter(
            str(c.text if kind == "text" else c.value)
            for c in cells
            if c.text and (kind == "text" or c.value)
        )
        shown = _examples(texts, question, len(rows) == stored.rows) if kind != "number" else ""
        lines.append(f"- {quoted(header)} ({kind}) {shown}".rstrip())
    if left := table.headers[MOST_COLUMNS:]:
        lines.append(f"- and {len(left)} more columns")
    return "\n".join(
        [*lines, f"Its last row, which may be a total: {ledger.tables.last_row_label(stored.id)[:80]!r}"]
    )


def _examples(texts: Counter[str], question: str, is_complete: bool = True) -> str:
    """Those that the question holds come first."""
    asked = padded(question)
    named = [
        text
        for text in texts
        if len(text) <= len(question) and (own := padded(text)).strip() and own in asked
    ]
    ordered = list(dict.fromkeys([*named, *(text for text, _ in texts.most_common(MOST_LISTED + 1))]))
    is_all = len(texts) <= MOST_LISTED
    shown = ordered if is_all else ordered[: min(MOST_LISTED, len(named) + EXAMPLES)]
    return ("Values: " if is_all and is_complete else "Such as: ") + ", ".join(
        repr(text[:60]) for text in shown
    )
