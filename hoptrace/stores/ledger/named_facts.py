"""Facts as a person reads them: by the names of their ends, and with the sentences that state them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import starmap

from hoptrace.domain.documents import Span
from hoptrace.domain.facts import NamedFact
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.facts import KNOWN_FROM


@dataclass(frozen=True)
class NamedFacts:
    database: Database

    def get(self, ids: Iterable[str]) -> list[NamedFact]:
        return self._where(f"f.id {IN_LIST}", as_list(ids))

    def at(self, entities: Iterable[str], forward: bool, relations: Iterable[str] = ()) -> list[NamedFact]:
        """Those whose subject, or else object, is one of `entities`. No relations means all."""
        listed, end = as_list(relations), "subject" if forward else "object"
        condition = f"f.{end} {IN_LIST} AND (? = '[]' OR +f.relation {IN_LIST})"
        return self._where(condition, as_list(entities), listed, listed)

    def relations(self) -> list[tuple[str, int, str, str]]:
        """Each with its count and the types at the ends of one of its facts, the commonest first."""
        return self.database.rows(
            "SELECT relation, n, s.type, coalesce(o.type, 'value') FROM ("
            " SELECT relation, count(*) n, subject, object, min(id) FROM facts GROUP BY relation"
            ") JOIN entities s ON s.id = subject"
            " LEFT JOIN entities o ON o.id = object ORDER BY n DESC, relation"
        )

    def statements(self, ids: Iterable[str]) -> dict[str, list[tuple[Span, str | None, bool]]]:
        """By fact, the earliest first: each one's span, its document's date, and whether it only ends it."""
        found = defaultdict(list)
        for fact, document, start, end, date, is_end in self.database.rows(
            "SELECT s.fact, d.id, s.start, s.stop, d.date, s.valid_from IS NULL AND s.valid_to NOT NULL"
            " FROM statements s JOIN passages p ON p.number = s.passage"
            " JOIN documents d ON d.id = p.document_id"
            f" WHERE s.fact {IN_LIST} ORDER BY 6, d.date, d.id, s.start",
            as_list(ids),
        ):
            found[fact].append((Span(document, start, end), date, bool(is_end)))
        return found

    def sentences_of_triple(self, id: str) -> list[tuple[Span, str]]:
        """All those of the documents that an imported fact names as its source."""
        rows = self.database.rows(
            "SELECT p.document_id, n.start, n.stop, substr(p.text, n.start - p.start + 1, n.stop - n.start)"
            " FROM triples t JOIN passages p USING (document_id) JOIN sentences n ON n.passage = p.number"
            " WHERE t.fact = ? ORDER BY 1, 2",
            id,
        )
        return [(Span(document, start, end), text) for document, start, end, text in rows]

    def _where(self, condition: str, *parameters: str) -> list[NamedFact]:
        rows = self.database.rows(
            "SELECT f.id, a.name, f.relation, coalesce(b.name, f.value), f.valid_from, f.valid_to,"
            f" {KNOWN_FROM}, f.outside_schema, f.subject, f.object FROM facts f"
            " JOIN entities a ON a.id = f.subject LEFT JOIN entities b ON b.id = f.object"
            f" WHERE {condition} ORDER BY 3, 2, 5, 4, 1",
            *parameters,
        )
        return [replace(fact, outside_schema=bool(fact.outside_schema)) for fact in starmap(NamedFact, rows)]
