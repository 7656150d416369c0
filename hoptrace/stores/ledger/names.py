"""Names: what each passage is about, and what each sentence mentions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hoptrace.domain.names import Mention, SplitPassage
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable, log_changes
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

# `unlinked`, `changed_subjects` and `stale_names` are work queues, so that a killed run can resume.
SCHEMA = f"""
CREATE TABLE names (id TEXT PRIMARY KEY, name TEXT NOT NULL, passages INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE subjects (
    name TEXT NOT NULL, passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    surface TEXT NOT NULL, initials TEXT, PRIMARY KEY (name, passage)
) WITHOUT ROWID;
CREATE INDEX subjects_by_initials ON subjects (initials);
CREATE INDEX subjects_by_passage ON subjects (passage);
CREATE TABLE mentions (
    passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE, name TEXT NOT NULL,
    sentence TEXT NOT NULL, surface TEXT NOT NULL, PRIMARY KEY (name, passage, sentence)
) WITHOUT ROWID;
CREATE INDEX mentions_by_passage ON mentions (passage);
CREATE INDEX mentions_by_sentence ON mentions (sentence);
CREATE TABLE unlinked (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE);
CREATE TABLE changed_subjects (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stale_names (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER subject_arrives BEFORE INSERT ON subjects BEGIN
    INSERT OR IGNORE INTO stale_names VALUES (new.name);
    INSERT OR IGNORE INTO changed_subjects
        SELECT new.name WHERE NOT EXISTS (SELECT 1 FROM subjects WHERE name = new.name);
END;
CREATE TRIGGER subject_leaves AFTER DELETE ON subjects BEGIN
    INSERT INTO stale_names SELECT old.name WHERE old.name NOT IN stale_names;
    INSERT INTO changed_subjects SELECT old.name
        WHERE old.name NOT IN changed_subjects AND NOT EXISTS (SELECT 1 FROM subjects WHERE name = old.name);
END;
CREATE TRIGGER mention_arrives AFTER INSERT ON mentions BEGIN
    INSERT OR IGNORE INTO stale_names VALUES (new.name);
END;
CREATE TRIGGER mention_leaves AFTER DELETE ON mentions BEGIN
    INSERT INTO stale_names SELECT old.name WHERE old.name NOT IN stale_names;
END;
CREATE TRIGGER name_respelt AFTER UPDATE ON names WHEN old.name != new.name BEGIN
    INSERT INTO changes (label, id) VALUES ('Name', new.id);
END;
{log_changes("names", "Name", updates=False)}
{log_changes("mentions", "Sentence", "sentence", updates=False)}
"""

TABLES: list[NodeTable | EdgeTable] = [
    NodeTable("Name", "SELECT id, name FROM names", {"name": "STRING"}),
    EdgeTable(
        "ABOUT",
        "Passage",
        "Name",
        "SELECT p.id source, n.id target FROM subjects s"
        " JOIN passages p ON p.number = s.passage JOIN names n ON n.id = s.name",
    ),
    EdgeTable(
        "MENTIONS",
        "Sentence",
        "Name",
        "SELECT m.sentence source, n.id target FROM mentions m JOIN names n ON n.id = m.name",
    ),
]


@dataclass(frozen=True, slots=True)
class NameUse:
    """Where a name occurs, by passage number."""

    name: str  # its commonest spelling
    passages: int  # how many mention it or are about it
    about: list[int]
    mentioning: list[int]  # left empty for a name in more passages than was asked for


def _initials(key: str) -> str | None:
    """A blocking key (first initial, last word): equal for "Ed Solomon" and "Edward J. Solomon"."""
    parts = key.split()
    return f"{key[0]} {parts[-1]}" if 2 <= len(parts) <= 4 and len(parts[-1]) > 3 else None


@dataclass(frozen=True)
class Names:
    database: Database

    def add_subjects(self, added: Mapping[int, SplitPassage]) -> None:
        """Records what new passages are about, and that they wait to be linked."""
        self.database.run_many(
            "INSERT INTO subjects VALUES (?, ?, ?, ?)",
            [
                (s.key, number, s.surface, _initials(s.key))
                for number, piece in added.items()
                for s in piece.subjects
            ],
        )
        self.unlink(added)

    def subjects(self) -> list[str]:
        return self.database.column("SELECT DISTINCT name FROM subjects")

    def take_changed_subjects(self) -> list[str]:
        """Subjects added or removed since passages were last linked. Call it inside a write."""
        any_linked = self.database.value("SELECT 1 FROM passages WHERE number NOT IN unlinked LIMIT 1")
        changed = self.database.column("SELECT name FROM changed_subjects") if any_linked else []
        self.database.run("DELETE FROM changed_subjects")
        return changed

    def unlink(self, numbers: Iterable[int]) -> None:
        self.database.run_many("INSERT OR IGNORE INTO unlinked VALUES (?)", [(n,) for n in numbers])

    def unlinked(self) -> list[int]:
        return self.database.column("SELECT passage FROM unlinked")

    def link(self, number: int, mentions: Mapping[str, Sequence[Mention]]) -> None:
        """Sets a passage's mentions, given by sentence id. Rows that stay the same are not touched."""
        wanted = {(m.key, sentence): m.surface for sentence, found in mentions.items() for m in found}
        with self.database.write() as connection:
            sql = "SELECT name, sentence FROM mentions WHERE passage = ?"
            stored = set(connection.execute(sql, (number,)))
            connection.executemany(
                "DELETE FROM mentions WHERE passage = ? AND name = ? AND sentence = ?",
                [(number, *key) for key in stored - wanted.keys()],
            )
            connection.executemany(
                "INSERT INTO mentions VALUES (?, ?, ?, ?)",
                [(number, *key, surface) for key, surface in wanted.items() if key not in stored],
            )
            connection.execute("DELETE FROM unlinked WHERE passage = ?", (number,))

    def recount(self) -> None:
        """Updates each name's spelling and count, and deletes unused names."""
        uses = "SELECT {0} FROM mentions WHERE name = s.name {1} SELECT {0} FROM subjects WHERE name = s.name"
        spellings, passages = uses.format("surface", "UNION ALL"), uses.format("passage", "UNION")
        with self.database.write():
            self.database.run(
                f"INSERT INTO names SELECT s.name, coalesce((SELECT surface FROM ({spellings})"
                " GROUP BY surface ORDER BY count(*) DESC, surface DESC LIMIT 1), ''),"
                f" (SELECT count(*) FROM ({passages})) FROM stale_names s WHERE true"
                " ON CONFLICT DO UPDATE SET name = excluded.name, passages = excluded.passages"
            )
            self.database.run("DELETE FROM names WHERE id IN stale_names AND passages = 0")
            self.database.run("DELETE FROM stale_names")

    def uses(self, keys: Iterable[str], most_mentions: int) -> dict[str, NameUse]:
        rows = self.database.rows(
            "SELECT id, name, passages,"
            " (SELECT group_concat(passage) FROM subjects WHERE name = n.id),"
            " CASE WHEN passages <= ? THEN"
            " (SELECT group_concat(DISTINCT passage) FROM mentions WHERE name = n.id) END"
            f" FROM names n WHERE id {IN_LIST} ORDER BY id",
            most_mentions,
            as_list(keys),
        )
        return {
            key: NameUse(name, count, *([int(n) for n in (side or "").split(",") if n] for side in sides))
            for key, name, count, *sides in rows
        }

    def about_similar_names(self, keys: Sequence[str]) -> dict[str, list[int]]:
        """For each key, the passages about a name with its first letter and its last word."""
        about = defaultdict(list)
        sql = f"SELECT DISTINCT initials, passage FROM subjects WHERE initials {IN_LIST}"
        for initials, number in self.database.rows(sql, as_list(map(_initials, keys))):
            about[initials].append(number)
        return {key: about[_initials(key)] for key in keys}

    def of_passage(self, number: int) -> tuple[list[str], list[str]]:
        """The keys that a passage is about, and those that it mentions."""
        sql = "SELECT DISTINCT name FROM {} WHERE passage = ? ORDER BY name"
        return self.database.column(sql.format("subjects"), number), self.database.column(
            sql.format("mentions"), number
        )

    def mention_count(self, key: str) -> int | None:
        """How many passages mention it outside headings. None if the key is not a known name."""
        count: int | None = self.database.value(
            "SELECT (SELECT count(DISTINCT m.passage) FROM mentions m JOIN sentences s ON s.id = m.sentence"
            " WHERE m.name = n.id AND s.stop - s.start > length(surface) + 30) FROM names n WHERE id = ?",
            key,
        )
        return count
