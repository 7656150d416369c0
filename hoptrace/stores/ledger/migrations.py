"""What takes a ledger from each format to the next. None needs a chat call, or a source file."""

from hoptrace.stores.ledger import documents, tables
from hoptrace.stores.ledger.database import Database


def _to_format_2(database: Database) -> None:
    database.run_script(documents.METADATA_SCHEMA + tables.SCHEMA)


MIGRATIONS = {1: _to_format_2}
