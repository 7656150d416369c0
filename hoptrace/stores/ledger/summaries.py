"""Community summaries, keyed by their input. One is deleted when any of its sources is."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from hoptrace.domain.communities import Point, Summary
from hoptrace.domain.documents import Span
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list


def _goes_with(table: str) -> str:
    return f"""CREATE TRIGGER summaries_go_with_{table} AFTER DELETE ON {table} BEGIN
        DELETE FROM summaries WHERE key IN (SELECT summary FROM summarised WHERE source = old.id);
    END;"""


SCHEMA = f"""
CREATE TABLE summaries (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, themes TEXT NOT NULL, text TEXT NOT NULL, points TEXT NOT NULL
);
CREATE TABLE summarised (
    source TEXT NOT NULL, summary TEXT NOT NULL REFERENCES summaries ON DELETE CASCADE,
    PRIMARY KEY (source, summary)
) WITHOUT ROWID;
CREATE INDEX summarised_by_summary ON summarised (summary);
{"".join(map(_goes_with, ("passages", "facts", "names", "entities")))}
"""


@dataclass(frozen=True)
class Summaries:
    database: Database

    def get(self, key: str) -> Summary | None:
        rows = self.database.rows("SELECT name, themes, text, points FROM summaries WHERE key = ?", key)
        for name, themes, text, points in rows:
            read = (Point(**p | {"span": p["span"] and Span(**p["span"])}) for p in json.loads(points))
            return Summary(name, tuple(json.loads(themes)), text, tuple(read))
        return None

    def current(self, community: str) -> tuple[str, Summary] | None:
        """Its key and its summary, unless it has none or that is stale."""
        key = self.database.value(
            "SELECT summary FROM communities WHERE id = ? AND stale_since IS NULL", community
        )
        return (key, summary) if key and (summary := self.get(key)) else None

    def put(self, key: str, summary: Summary, sources: Sequence[str], drawn_on: Sequence[str]) -> None:
        """`sources` are passage, fact and member ids. The sources of the summaries `drawn_on` are added."""
        points = json.dumps([asdict(point) for point in summary.points], ensure_ascii=False)
        with self.database.write():
            gone = self.database.value(
                "SELECT count(*) FROM json_each(?) WHERE "
                + " AND ".join(
                    f"value NOT IN (SELECT id FROM {t})" for t in ("passages", "facts", "names", "entities")
                ),
                as_list(sources),
            )
            if gone:  # a source was removed during the model call
                return
            row = key, summary.name, as_list(summary.themes), summary.text, points
            self.database.run("INSERT OR IGNORE INTO summaries VALUES (?, ?, ?, ?, ?)", *row)
            self.database.run(
                "INSERT OR IGNORE INTO summarised SELECT value, ? FROM json_each(?)"
                f" UNION SELECT source, ? FROM summarised WHERE summary {IN_LIST}",
                *(key, as_list(sources), key, as_list(drawn_on)),
            )

    def attach(self, community: str, key: str) -> None:
        self.database.run(
            "UPDATE communities SET summary = ?2, stale_since = NULL WHERE id = ?1"
            " AND (summary IS NOT ?2 OR stale_since NOT NULL) AND ?2 IN (SELECT key FROM summaries)",
            *(community, key),
        )

    def stale_since(self) -> list[float]:
        """For each stale summary, the time at which its community changed."""
        return self.database.column(
            "SELECT stale_since FROM communities WHERE summary NOT NULL AND stale_since"
        )
