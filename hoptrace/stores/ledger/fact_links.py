"""What the typed graph says of passages, for search: their facts, and where else those entities appear."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hoptrace.stores.ledger.database import IN_LIST, Database, as_list


class StatedFact(NamedTuple):
    subject: str
    subject_name: str
    relation: str
    object: str
    object_name: str


@dataclass(frozen=True)
class FactLinks:
    database: Database

    def stated_in(self, passage: int, most: int) -> list[StatedFact]:
        rows = self.database.rows(
            "SELECT s.id, s.name, f.relation, o.id, o.name FROM facts f"
            " JOIN entities s ON s.id = f.subject JOIN entities o ON o.id = f.object WHERE f.id IN ("
            " SELECT fact FROM statements WHERE passage = ?1 UNION SELECT fact FROM triples"
            " WHERE document_id = (SELECT document_id FROM passages WHERE number = ?1))"
            " ORDER BY f.id LIMIT ?2",
            *(passage, most),
        )
        return [StatedFact(*row) for row in rows]

    def appearances(self, entity: str, most: int) -> list[int]:
        """Under any of its merged names. None at all for an entity in more than `most` passages."""
        found = self.database.column(
            "SELECT m.passage FROM senses s JOIN entity_mentions m ON m.sense = s.id WHERE s.entity = ?1"
            " UNION SELECT p.number FROM imported_appearances a JOIN passages p USING (document_id)"
            " WHERE a.entity = ?1 LIMIT ?2",
            *(entity, most + 1),
        )
        return found if len(found) <= most else []

    def describing(self, entity: str) -> list[int]:
        """The passages that state several facts with it as their subject."""
        return self.database.column(
            "SELECT passage FROM (SELECT s.passage FROM facts f JOIN statements s ON s.fact = f.id"
            " WHERE f.subject = ?1 UNION ALL SELECT p.number FROM facts f JOIN triples t ON t.fact = f.id"
            " JOIN passages p USING (document_id) WHERE f.subject = ?1) GROUP BY passage HAVING count(*) > 1",
            entity,
        )

    def named(self, keys: Iterable[str]) -> list[tuple[str, str]]:
        """Each key that is a name of an extracted entity, with that entity."""
        sql = f"SELECT DISTINCT key, entity FROM senses WHERE key {IN_LIST} AND entity NOT NULL ORDER BY 1, 2"
        return self.database.rows(sql, as_list(keys))
