"""The input of community detection: entities with their facts, or names with their passages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sys import intern
from typing import Literal, NamedTuple

from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.facts import KNOWN_FROM

Basis = Literal["entities", "names"]

# A name that only one passage mentions connects nothing, so it is a member only if it is a subject.
_MEMBERS = {
    "entities": "SELECT id, name FROM shown_entities",
    "names": (
        "SELECT id, name FROM names n WHERE passages > 1 OR EXISTS (SELECT 1 FROM subjects WHERE name = n.id)"
    ),
}
_PLACES = {
    "entities": "SELECT entity member, passage, 0 is_subject FROM appearances",
    "names": (
        "SELECT name member, passage, 1 is_subject FROM subjects UNION"
        " ALL SELECT name, passage, 0 FROM mentions"
    ),
}
_KNOWN_BY = "(:as_of = '' OR coalesce(d.date, '') <= :as_of)"
_VALID = f"""(:as_of = '' OR (
    coalesce(valid_from, {KNOWN_FROM}, '') <= :as_of AND coalesce(valid_to, '9999') > :as_of
))"""


class Place(NamedTuple):
    member: str
    passage: int
    is_subject: bool


class FactEdge(NamedTuple):
    """A fact as a graph edge. `text` spells it out with the entities' names."""

    id: str
    subject: str
    object: str | None
    relation: str
    text: str


@dataclass(frozen=True)
class Memberships:
    database: Database

    def basis(self) -> Basis:
        return "entities" if self.database.value("SELECT 1 FROM facts LIMIT 1") else "names"

    def names(self, ids: Iterable[str] | None = None) -> dict[str, str]:
        """Names by id, of all possible community members or of those among `ids`."""
        sql = f"SELECT * FROM ({_MEMBERS[self.basis()]})"
        if ids is None:
            return dict(self.database.rows(f"{sql} ORDER BY id"))
        return dict(self.database.rows(f"{sql} WHERE id {IN_LIST}", as_list(ids)))

    def added_and_removed(self) -> tuple[list[str], list[str]]:
        """The members added and removed since the current tree was last updated."""
        now, held = f"SELECT id FROM ({_MEMBERS[self.basis()]})", "SELECT id FROM members WHERE as_of = ''"
        return self.database.column(f"{now} EXCEPT {held}"), self.database.column(f"{held} EXCEPT {now}")

    def with_outdated_keywords(self) -> list[str]:
        named = f"SELECT 1 FROM ({_MEMBERS[self.basis()]}) m WHERE m.id = k.member AND m.name = k.name"
        return self.database.column(
            f"SELECT DISTINCT community FROM keywords k WHERE as_of = '' AND NOT EXISTS ({named})"
        )

    def places(
        self, as_of: str = "", members: Sequence[str] | None = None, passages: Sequence[int] | None = None
    ) -> list[Place]:
        """The passages in which members occur, in an order that is independent of indexing order."""
        chosen = "member IN (SELECT value FROM json_each(:ids))" if members is not None else "true"
        chosen = "passage IN (SELECT value FROM json_each(:ids))" if passages is not None else chosen
        sql = (
            f"SELECT member, passage, max(is_subject) FROM ({_PLACES[self.basis()]})"
            " JOIN passages p ON p.number = passage"
            f" JOIN documents d ON d.id = p.document_id WHERE {chosen} AND {_KNOWN_BY} GROUP BY p.id, member"
        )
        with self.database.read() as connection:
            rows = connection.execute(sql, {"as_of": as_of, "ids": as_list(members or passages or ())})
            return [Place(intern(member), passage, is_subject) for member, passage, is_subject in rows]

    def ties(self, as_of: str = "", members: Sequence[str] | None = None, most: int = -1) -> list[FactEdge]:
        """All facts that held on `as_of`, or those of `members`."""
        listed = "IN (SELECT value FROM json_each(:ids))"
        chosen = "true" if members is None else f"(subject {listed} OR object {listed})"
        sql = (
            "SELECT f.id, subject, object, relation, a.name || ' ' || replace(relation,"
            " '_', ' ') || ' ' || coalesce(b.name, value)"
            " FROM facts f JOIN entities a ON a.id = subject LEFT JOIN entities b ON b.id = object"
            f" WHERE {chosen} AND {_VALID} ORDER BY f.id LIMIT {most}"
        )
        with self.database.read() as connection:
            rows = connection.execute(sql, {"as_of": as_of, "ids": as_list(members or ())})
            return [
                FactEdge(id, intern(subject), object and intern(object), intern(relation), text)
                for id, subject, object, relation, text in rows
            ]
