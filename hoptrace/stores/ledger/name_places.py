"""Where names occur, sentence by sentence, for browsing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Span
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

_USES = "SELECT {0} FROM subjects WHERE {1} UNION SELECT {0} FROM mentions WHERE {1}"


@dataclass(frozen=True, slots=True)
class NamedSentence:
    span: Span
    text: str
    names: dict[str, str]  # each spelling, by key


@dataclass(frozen=True, slots=True)
class NamedPassage:
    document_id: str
    subjects: dict[str, str]
    sentences: list[NamedSentence]  # those that hold a name


@dataclass(frozen=True)
class NamePlaces:
    database: Database

    def spellings(self, keys: Iterable[str]) -> dict[str, str]:
        return dict(self.database.rows(f"SELECT id, name FROM names WHERE id {IN_LIST}", as_list(keys)))

    def documents_with(self, key: str, most: int) -> list[str]:
        """Those with the most passages that hold the name come first."""
        return self.database.column(
            f"SELECT document_id FROM passages WHERE number IN ({_USES.format('passage', 'name = ?1')})"
            " GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?2",
            key,
            most,
        )

    def passages_with(self, keys: Iterable[str], document_ids: Sequence[str], most: int) -> list[int]:
        """The first of each document, then the second of each, and so on."""
        return self.database.column(
            f"SELECT number FROM passages WHERE number IN ({_USES.format('passage', f'name {IN_LIST}')})"
            f" AND +document_id {IN_LIST}"
            " ORDER BY row_number() OVER (PARTITION BY document_id ORDER BY ordinal), document_id LIMIT ?",
            *[as_list(keys)] * 2,
            as_list(document_ids),
            most,
        )

    def in_document(self, document_id: str) -> dict[str, str]:
        held = "passage IN (SELECT number FROM passages WHERE document_id = ?1)"
        return dict(self.database.rows(_USES.format("name, surface", held), document_id))

    def passages(self, numbers: Sequence[int]) -> list[NamedPassage]:
        listed = as_list(numbers)
        subjects: dict[int, dict[str, str]] = defaultdict(dict)
        names: dict[int, dict[tuple[int, int], dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        with self.database.read():
            for number, key, surface in self.database.rows(
                f"SELECT passage, name, surface FROM subjects WHERE passage {IN_LIST}", listed
            ):
                subjects[number][key] = surface
            for number, start, end, key, surface in self.database.rows(
                "SELECT m.passage, start, stop, name, surface FROM mentions m"
                f" JOIN sentences s ON s.id = m.sentence WHERE m.passage {IN_LIST} ORDER BY start",
                listed,
            ):
                names[number][start, end][key] = surface
            rows = self.database.rows(
                f"SELECT number, document_id, start, text FROM passages WHERE number {IN_LIST}"
                " ORDER BY document_id, ordinal",
                listed,
            )
        return [
            NamedPassage(
                document_id,
                subjects[number],
                [
                    NamedSentence(Span(document_id, start, end), text[start - offset : end - offset], found)
                    for (start, end), found in names[number].items()
                ],
            )
            for number, document_id, offset, text in rows
        ]
