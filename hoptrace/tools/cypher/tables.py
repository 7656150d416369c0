"""The documents' tables that a query may need, as text for a model."""

from collections import defaultdict
from collections.abc import Sequence

from hoptrace.stores.ledger.tables import StoredTable
from hoptrace.text.words import padded
from hoptrace.tools.cypher.interface import shown
from hoptrace.tools.library import Library
from hoptrace.tools.search.search import Bounds

MOST_TABLES = 5
MOST_COLUMNS = 60
PASSAGES_SEARCHED = 20
MOST_LISTED = 12  # a column with no more values shows them all
EXAMPLES = 3

PATTERN = """\
Tables of documents. Query them with cypher, in this pattern, with one TableCell for each column used:
MATCH (r:TableRow {table_id: $table_id})-[:HAS_TABLE_CELL]->(a:TableCell {header: $a}), \
(r)-[:HAS_TABLE_CELL]->(b:TableCell {header: $b}) WHERE a.text = $value
A cell has `text`, and `number` or `date` (ISO text) if it is one. A blank cell has no node. r.name is the \
row's label. A row of totals is a row like any other: leave it out of a count, a sum or a ranking.
So that rows can be cited, end the columns with r.document_id AS document_id, r.start AS start, \
r.stop AS stop. With a count or a sum, end them with min(r.document_id) AS document_id, \
min(r.start) AS start, min(r.stop) AS stop."""


def describe_tables(library: Library, question: str, documents: Sequence[str]) -> str:
    """Empty where there is none to offer."""
    if not (having := library.ledger.tables.documents()):
        return ""
    names = {item.id: item.name for item in library.named(documents) if item.id in having}
    tables = library.ledger.tables.of_documents(list(names))
    if len(tables) > MOST_TABLES:
        bounds = Bounds(library.as_of, library.filter, tuple(names))
        found = library.search.chains(question, PASSAGES_SEARCHED, bounds).passages

        def rank(table: StoredTable) -> tuple[int, int]:
            own = [(at, p) for at, p in enumerate(found) if p.document_id == table.document_id]
            within = [at for at, p in own if p.start < table.end and table.start < p.end]
            return min(within, default=len(found)), own[0][0] if own else len(found)

        tables.sort(key=rank)
    lines = [_describe(table, names[table.document_id], library, question) for table in tables[:MOST_TABLES]]
    if left := tables[MOST_TABLES:]:
        lines.append(f"({len(left)} less likely tables are not shown.)")
    return "\n".join([PATTERN, *lines]) if lines else ""


def _describe(table: StoredTable, name: str, library: Library, question: str) -> str:
    columns, asked = defaultdict(list), padded(question)
    for header, text, count in library.ledger.tables.values(table.id):
        columns[header].append((text, count))
    caption = f", {shown(table.caption, 200)}" if table.caption else ""
    lines = [f"Table {shown(table.id)} in {shown(name, 200)}{caption}: {table.rows} rows"]
    for header, kind in list(zip(table.headers, table.types, strict=True))[:MOST_COLUMNS]:
        values = columns[header]
        is_listed = kind == "text" and len(values) <= MOST_LISTED
        some = ", ".join(shown(text, 80) for text, _ in (values if is_listed else values[:EXAMPLES]))
        line = f" {shown(header, 300)} ({kind}): {some if is_listed else f'e.g. {some}'}"
        short = (value for value in values if len(value[0]) <= len(question))
        if named := [(text, n) for text, n in short if (words := padded(text)).strip() and words in asked]:
            line += f"; in the question: {', '.join(f'{shown(t, 300)} x{n}' for t, n in named[:MOST_LISTED])}"
        lines.append(line)
    if left := table.headers[MOST_COLUMNS:]:
        lines.append(f" (and {len(left)} more columns)")
    if last := library.ledger.tables.last_row_label(table.id):
        lines.append(f" The last row's name: {shown(last, 200)}")
    return "\n".join(lines)
