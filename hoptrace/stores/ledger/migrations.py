"""What takes a ledger from each format to the next. None needs a chat call, or a source file."""

import json
from collections.abc import Iterator

from hoptrace.domain.documents import Document, Section
from hoptrace.domain.tables import Cell, TableRow
from hoptrace.models.embedder import DEFAULT_EMBEDDER
from hoptrace.stores.ledger import (
    cells,
    corrections,
    documents,
    extractions,
    facts,
    files,
    labels,
    originals,
    outlines,
    passages,
    profiles,
    replies,
    saved_reviews,
    schemas,
    senses,
    tables,
    triples,
)
from hoptrace.stores.ledger.database import Database
from hoptrace.text.passages import LONGEST_HEADING, LONGEST_TABLE_HEADING, indexed_terms


def _to_format_2(database: Database) -> None:
    database.run_script(documents.METADATA_SCHEMA + tables.SCHEMA + labels.SCHEMA + originals.SCHEMA)
    labels.Labels(database).fill()
    _recompute_terms(database)
    database.run(
        "INSERT INTO meta SELECT 'plain embedder', value FROM meta WHERE key = 'embedder' AND value != ?",
        DEFAULT_EMBEDDER,
    )


def _recompute_terms(database: Database) -> None:
    sql = (
        "SELECT number, source, is_record, heading, p.text FROM passages p"
        " JOIN documents d ON d.id = p.document_id WHERE number > ? ORDER BY number LIMIT 2000"
    )
    last = 0
    while rows := database.rows(sql, last):
        found = ((number, indexed_terms(*passage)) for number, *passage in rows)
        database.run_many(
            "UPDATE passages SET terms = ?, length = ? WHERE number = ?",
            [(" ".join(terms), len(terms), number) for number, terms in found],
        )
        last = rows[-1][0]
    database.run("INSERT INTO words (words) VALUES ('rebuild')")


def _to_format_3(database: Database) -> None:
    # Format 1 ran every embedder in this way, and format 2 named the one whose vectors it still held.
    recipe = '{"pooling": "mean", "most_tokens": 256, "query_prefix": "", "passage_prefix": ""}'
    database.run(
        "INSERT INTO meta SELECT 'recipe', ? FROM meta a JOIN meta b USING (value)"
        " WHERE a.key = 'embedder' AND b.key = 'plain embedder'",
        recipe,
    )
    database.run("DELETE FROM meta WHERE key = 'plain embedder'")
    database.run_script(outlines.SCHEMA + profiles.SCHEMA + documents.STAMP_SCHEMA + cells.SCHEMA)
    database.run_script(extractions.FORMAT_3 + schemas.FORMAT_3 + facts.FORMAT_3 + triples.FORMAT_3)
    database.run_script(corrections.SCHEMA + senses.TO_FORMAT_3 + passages.FORMAT_3 + saved_reviews.SCHEMA)
    schemas.Schemas(database).reconsider_new_types()
    database.run_script(
        f"""{files.SCHEMA}{replies.EDITS_SCHEMA}
        INSERT INTO edited SELECT DISTINCT document_id FROM quoted JOIN documents ON id = document_id;
        INSERT INTO replaced SELECT document_id FROM originals WHERE content NOT NULL;
        INSERT OR IGNORE INTO files (path, size, modified, digest, is_replaced)
            SELECT source, -1, -1, digest, 0 FROM originals
            JOIN documents ON id = document_id AND id = source WHERE content IS NULL;
        INSERT OR IGNORE INTO files (path, size, modified, digest, is_replaced)
            SELECT DISTINCT source, -1, -1, '', 0 FROM documents
            WHERE source != '' AND id NOT IN (SELECT document_id FROM replaced);"""
    )
    if database.value("SELECT 1 FROM sqlite_schema WHERE name = 'table_cells'"):  # format 1 had no tables
        _fold_cells_into_rows(database)
    described = documents.Documents(database)
    for id in database.column("SELECT id FROM documents"):
        described.describe(_stored_document(database, id))


def _fold_cells_into_rows(database: Database) -> None:
    logging = "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name IN (?, ?, ?)"
    for trigger in database.column(logging, "document_tables", "table_rows", "table_cells"):
        database.run(f"DROP TRIGGER {trigger}")
    database.run_script(f"ALTER TABLE table_rows RENAME TO former_rows; {tables.ROWS_SCHEMA}")
    sql = """SELECT start, stop, label, (
        SELECT json_group_object(substr(c.id, length(r.id) + 2), json_array(text, coalesce(number, date)))
        FROM table_cells c WHERE c.row_id = r.id
    ) FROM former_rows r WHERE table_id = ? ORDER BY start"""
    for id, width in database.rows("SELECT id, json_array_length(columns) FROM document_tables"):
        rows = []
        for start, end, label, stored in database.rows(sql, id):
            filled = json.loads(stored)
            own = (Cell(*filled.get(str(column), [""])) for column in range(width))
            rows.append(TableRow(start, end, tuple(own), label))
        tables.Tables(database).add_rows(id, rows)
    database.run_script("DROP TABLE table_cells; DROP TABLE former_rows;")


def _stored_document(database: Database, id: str) -> Document:
    """With the sections and pages that its passages show. Its date stays, as its facts may rest on that."""
    [(text, title, is_record, date, metadata)] = database.rows(
        "SELECT text, title, is_record, date, metadata FROM documents"
        " LEFT JOIN document_metadata ON document_id = id WHERE id = ?",
        id,
    )
    page_starts: list[int] = []
    for page, start in database.rows(
        "SELECT page, start FROM passages WHERE document_id = ? ORDER BY ordinal", id
    ):
        page_starts += [start] * ((page or 0) - len(page_starts))  # a blank page starts where the next does
    return Document(
        id,
        text,
        title,
        is_record=bool(is_record),
        page_starts=tuple(page_starts),
        sections=tuple(_stored_sections(database, id, title)),
        date=date,
        metadata=json.loads(metadata or "{}"),
    )


def _stored_sections(database: Database, id: str, title: str) -> Iterator[Section]:
    """A passage's heading is the title, then its headings, and then the caption and header of a table."""
    sql = """SELECT p.start, heading, (
        SELECT caption FROM document_tables t
        WHERE t.document_id = p.document_id AND t.start < p.stop AND t.stop > p.start
    ) FROM passages p WHERE document_id = ? ORDER BY ordinal"""
    rows = database.rows(sql, id)
    of_tables = {heading for _, heading, caption in rows if caption}
    for start, heading, _ in rows:
        is_table = heading in of_tables or "|" in heading.rpartition(" > ")[2]
        if len(heading) == (LONGEST_TABLE_HEADING if is_table else LONGEST_HEADING):
            continue  # its outer headings were cut off
        path = f"{heading} > ".removeprefix(f"{title} > ").split(" > ")[: -2 if is_table else -1]
        yield Section(start, tuple(filter(None, path)))


MIGRATIONS = {1: _to_format_2, 2: _to_format_3}
