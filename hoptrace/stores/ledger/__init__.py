"""The ledger: the workspace's SQLite file, and the one source of truth.

Each file here holds one subject: its tables, its SQL, and how it appears in the graph store.
"""

from pathlib import Path

from hoptrace.stores.ledger import (
    cells,
    changes,
    columns,
    communities,
    corrections,
    documents,
    entities,
    extractions,
    fact_links,
    facts,
    files,
    imports,
    labels,
    memberships,
    named_facts,
    names,
    originals,
    outlines,
    passages,
    profiles,
    replies,
    runs,
    saved_reviews,
    schemas,
    senses,
    summaries,
    tables,
    triples,
    upkeep,
    words,
)
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.ledger.database import Database
from hoptrace.stores.ledger.migrations import MIGRATIONS

LEDGER_FILE = "ledger.sqlite"

_SCHEMAS = [changes.SCHEMA, documents.SCHEMA, passages.SCHEMA, words.SCHEMA, names.SCHEMA]
_SCHEMAS += [extractions.SCHEMA, schemas.SCHEMA, senses.SCHEMA, entities.SCHEMA, facts.SCHEMA]
_SCHEMAS += [triples.SCHEMA, imports.SCHEMA, replies.SCHEMA, summaries.SCHEMA, communities.SCHEMA]
_SCHEMAS += [runs.SCHEMA, documents.METADATA_SCHEMA, tables.SCHEMA, labels.SCHEMA, originals.SCHEMA]
_SCHEMAS += [outlines.SCHEMA, profiles.SCHEMA, documents.STAMP_SCHEMA, cells.SCHEMA, files.SCHEMA]
_SCHEMAS += [replies.EDITS_SCHEMA, extractions.FORMAT_3, schemas.FORMAT_3, facts.FORMAT_3, triples.FORMAT_3]
_SCHEMAS += [corrections.SCHEMA, passages.FORMAT_3, saved_reviews.SCHEMA]
_TABLES = [*documents.TABLES, *passages.TABLES, *names.TABLES, *entities.TABLES, *facts.TABLES]
_TABLES += communities.TABLES
_COUNTED = ["documents", "passages", "sentences", "names", "mentions", "entities", "facts", "communities"]


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = Database(folder / LEDGER_FILE, "".join(_SCHEMAS), MIGRATIONS)
        self.read, self.write = self.database.read, self.database.write
        self.recall, self.remember = self.database.recall, self.database.remember
        self.changes = changes.Changes(self.database)
        self.documents = documents.Documents(self.database)
        self.files = files.Files(self.database)
        self.originals = originals.Originals(self.database)
        self.outlines = outlines.Outlines(self.database)
        self.passages = passages.Passages(self.database)
        self.tables = tables.Tables(self.database)
        self.columns = columns.Columns(self.database)
        self.cells = cells.Cells(self.database)
        self.saved_reviews = saved_reviews.SavedReviews(self.database)
        self.labels = labels.Labels(self.database)
        self.fact_links = fact_links.FactLinks(self.database)
        self.words = words.Words(self.database)
        self.names = names.Names(self.database)
        self.extractions = extractions.Extractions(self.database)
        self.schemas = schemas.Schemas(self.database)
        self.senses = senses.Senses(self.database)
        self.entities = entities.Entities(self.database)
        self.facts = facts.Facts(self.database)
        self.named_facts = named_facts.NamedFacts(self.database)
        self.corrections = corrections.Corrections(self.database)
        self.triples = triples.Triples(self.database)
        self.imports = imports.Imports(self.database)
        self.memberships = memberships.Memberships(self.database)
        self.communities = communities.Communities(self.database)
        self.summaries = summaries.Summaries(self.database)
        self.replies = replies.Replies(self.database)
        self.runs = runs.Runs(self.database)
        self.upkeep = upkeep.Maintenance(self.database)

    def graph_tables(self) -> list[NodeTable | EdgeTable]:
        """All tables that are projected into the graph store."""
        imported = self.imports.tables()
        # A graph that an older format imported may hold one of the names that cells now use. It keeps it.
        is_free = {t.name.lower() for t in imported}.isdisjoint(t.name.lower() for t in cells.TABLES)
        return [*_TABLES, *(cells.TABLES if is_free else ()), *imported]

    def has_entities(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM entities LIMIT 1"))

    def counts(self) -> dict[str, int]:
        with self.read():
            return {table: self.database.value(f"SELECT count(*) FROM {table}") for table in _COUNTED}

    def removals(self) -> int:
        """How many times something was removed."""
        return int(self.recall("removals") or 0)

    def close(self) -> None:
        self.runs.close()
        self.database.close()
