"""The knowledge tree. Its members are entities where there are facts, and names where there are none.

`as_of` is '' for today's tree. A past date's tree is made on demand, and is not in the graph store.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hoptrace.domain.communities import Community
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.passages import decode_vectors


def _logged(table: str, label: str, id: str, events: Sequence[str]) -> str:
    return "".join(
        f"CREATE TRIGGER log_{table}_{event} AFTER {event} ON {table} WHEN {row}.as_of = '' BEGIN"
        f" INSERT INTO changes (label, id) VALUES ('{label}', {row}.{id}); END;"
        for event in events
        for row in ["old" if event == "DELETE" else "new"]
    )


SCHEMA = f"""
CREATE TABLE communities (
    id TEXT PRIMARY KEY, as_of TEXT NOT NULL, parent TEXT, depth INTEGER NOT NULL, size INTEGER NOT NULL,
    summary TEXT REFERENCES summaries ON DELETE SET NULL, stale_since REAL, vector BLOB NOT NULL
);
CREATE INDEX communities_by_parent ON communities (parent, as_of);
CREATE INDEX communities_by_summary ON communities (summary);
CREATE TABLE members (
    as_of TEXT NOT NULL, id TEXT NOT NULL, community TEXT NOT NULL REFERENCES communities ON DELETE CASCADE,
    weight REAL NOT NULL, PRIMARY KEY (as_of, id)
) WITHOUT ROWID;
CREATE INDEX members_by_community ON members (community, weight);
CREATE TABLE keywords (
    id TEXT PRIMARY KEY, as_of TEXT NOT NULL, community TEXT NOT NULL REFERENCES communities ON
    DELETE CASCADE,
    rank INTEGER NOT NULL, member TEXT NOT NULL, name TEXT NOT NULL
);
CREATE INDEX keywords_by_community ON keywords (community, rank);
{_logged("communities", "Community", "id", ("INSERT", "UPDATE", "DELETE"))}
{_logged("members", "Community", "community", ("INSERT", "DELETE"))}
{_logged("keywords", "Keyword", "id", ("INSERT", "DELETE"))}
"""

_KEYWORDS = "SELECT name FROM keywords WHERE community = c.id ORDER BY rank"
_NAME = f"coalesce(s.name, (SELECT group_concat(name, ', ') FROM ({_KEYWORDS} LIMIT 3)), '')"
_WITH_SUMMARY = "communities c LEFT JOIN summaries s ON s.key = c.summary"
_UNDER = (
    "WITH RECURSIVE under (id) AS (SELECT ? UNION ALL SELECT c.id FROM"
    " communities c JOIN under ON parent = under.id)"
)


def _member_of(label: str, table: str) -> EdgeTable:
    select = (
        "SELECT m.id source, community target FROM members m WHERE as_of"
        f" = '' AND m.id IN (SELECT id FROM {table})"
    )
    return EdgeTable("MEMBER_OF", label, "Community", select)


TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "Community",
        f"SELECT c.id, {_NAME}, depth, size, s.text FROM {_WITH_SUMMARY} WHERE as_of = ''",
        {"name": "STRING", "depth": "INT64", "size": "INT64", "summary": "STRING"},
    ),
    NodeTable(
        "Keyword", "SELECT id, name, rank FROM keywords WHERE as_of = ''", {"name": "STRING", "rank": "INT64"}
    ),
    EdgeTable(
        "CONTAINS_COMMUNITY",
        "Community",
        "Community",
        "SELECT parent source, id target FROM communities WHERE as_of = '' AND parent NOT NULL",
    ),
    EdgeTable(
        "KEYWORD_OF",
        "Keyword",
        "Community",
        "SELECT id source, community target FROM keywords WHERE as_of = ''",
    ),
    _member_of("Entity", "shown_entities"),
    _member_of("Name", "names"),
]


class CommunityRow(NamedTuple):
    id: str
    parent: str | None
    depth: int
    size: int
    vector: Vectors


@dataclass(frozen=True)
class Communities:
    database: Database

    def replace_tree(self, as_of: str, tree: Sequence[CommunityRow]) -> None:
        """Replaces a tree with one that has no members yet."""
        self.database.run("DELETE FROM communities WHERE as_of = ?", as_of)
        self.database.run_many(
            "INSERT INTO communities VALUES (?, ?, ?, ?, ?, NULL, NULL, ?)",
            [(c.id, as_of, c.parent, c.depth, c.size, c.vector.astype(np.float16).tobytes()) for c in tree],
        )

    def drop_past_trees(self) -> None:
        self.database.run("DELETE FROM communities WHERE as_of != ''")

    def add_members(self, as_of: str, members: Iterable[tuple[str, str, float]]) -> None:
        """Each member is (id, leaf community id, weight)."""
        self.database.run_many(
            "INSERT INTO members VALUES (?, ?, ?, ?)", [(as_of, *member) for member in members]
        )

    def drop_members(self, ids: Sequence[str]) -> None:
        self.database.run(f"DELETE FROM members WHERE as_of = '' AND id {IN_LIST}", as_list(ids))

    def set_keywords(self, as_of: str, keywords: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        """By community: each keyword's member and name."""
        self.database.run(f"DELETE FROM keywords WHERE community {IN_LIST}", as_list(keywords))
        self.database.run_many(
            "INSERT INTO keywords VALUES (?, ?, ?, ?, ?, ?)",
            [
                (f"{id}/{n}", as_of, id, n, *word)
                for id, words in keywords.items()
                for n, word in enumerate(words, 1)
            ],
        )

    def keyword_members(self, id: str) -> list[str]:
        return self.database.column("SELECT member FROM keywords WHERE community = ? ORDER BY rank", id)

    def touch(self, leaves: Iterable[str], now: float) -> list[str]:
        """Recounts these leaves and their ancestors, deletes empty ones and marks summaries stale.
        Returns the ids of those that remain."""
        above = self.database.column(
            "WITH RECURSIVE above (id) AS (SELECT value FROM json_each(?) UNION"
            " SELECT parent FROM communities c JOIN above ON c.id = above.id WHERE parent NOT NULL)"
            " SELECT id FROM communities WHERE id IN above ORDER BY depth DESC",
            as_list(leaves),
        )
        self.database.run_many(
            "UPDATE communities SET stale_since = iif(summary IS NULL, NULL, coalesce(stale_since, ?2)),"
            " size = (SELECT count(*) FROM members WHERE community = ?1)"
            " + (SELECT total(size) FROM communities WHERE parent = ?1) WHERE id = ?1",
            [(id, now) for id in above],
        )
        emptied = self.database.column("DELETE FROM communities WHERE size = 0 RETURNING id")
        return [id for id in above if id not in emptied]

    def root(self, as_of: str = "") -> Community | None:
        return next(iter(self._where("parent IS NULL AND as_of = ?", as_of)), None)

    def get(self, ids: Iterable[str]) -> list[Community]:
        return self._where(f"c.id {IN_LIST}", as_list(ids))

    def children(self, id: str) -> list[Community]:
        """Largest first."""
        return self._where("parent = ?", id)

    def all(self) -> list[Community]:
        return self._where("as_of = ''")

    def vectors(self, ids: Sequence[str]) -> Vectors:
        stored = dict(
            self.database.rows(f"SELECT id, vector FROM communities WHERE id {IN_LIST}", as_list(ids))
        )
        return decode_vectors([stored[id] for id in ids])

    def members(self, id: str, most: int) -> list[str]:
        """The members of all leaves under this community, by descending weight."""
        sql = (
            f"{_UNDER} SELECT m.id FROM members m WHERE community IN under ORDER BY weight DESC, m.id LIMIT ?"
        )
        return self.database.column(sql, id, most)

    def leaves_of(self, members: Iterable[str], as_of: str = "") -> dict[str, str]:
        sql = f"SELECT id, community FROM members WHERE as_of = ? AND id {IN_LIST}"
        return dict(self.database.rows(sql, as_of, as_list(members)))

    def _where(self, condition: str, *parameters: object) -> list[Community]:
        rows = self.database.rows(
            "SELECT c.id, parent, depth, size, (SELECT group_concat(name,"
            f" char(31)) FROM ({_KEYWORDS})), {_NAME}"
            f" FROM {_WITH_SUMMARY} WHERE {condition} ORDER BY depth, size DESC, c.id",
            *parameters,
        )
        return [
            Community(id, parent, depth, size, tuple(words.split("\x1f")) if words else (), name)
            for id, parent, depth, size, words, name in rows
        ]
