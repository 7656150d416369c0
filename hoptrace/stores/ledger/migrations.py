"""What takes a ledger from each format to the next. None needs a chat call, or a source file."""

from hoptrace.models.embedder import DEFAULT_EMBEDDER
from hoptrace.stores.ledger import documents, labels, originals, outlines, tables
from hoptrace.stores.ledger.database import Database
from hoptrace.text.passages import indexed_terms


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
    database.run_script(outlines.SCHEMA + documents.PROFILE_SCHEMA)


MIGRATIONS = {1: _to_format_2, 2: _to_format_3}
