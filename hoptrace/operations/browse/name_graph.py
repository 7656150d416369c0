"""The graph of names as a reader sees it: a short form and its full name are one node.

The ledger keeps both, since search links passages by either.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hoptrace.operations.browse.short_names import (
    DocumentNames,
    among_subjects,
    shorter_keys,
    within_sentence,
)
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.name_places import NamedPassage, NamedSentence, NamePlaces

MENTIONS = "mentions"  # a passage about the one names the other
BESIDE = "appears with"  # one sentence names both
# What is read of one name, so that the commonest name of a large workspace still opens quickly.
MOST_DOCUMENTS = 200
MOST_PASSAGES = 2000
_BATCH = 20


class Link(NamedTuple):
    other: str
    relation: str
    outgoing: bool


@dataclass(frozen=True, slots=True)
class LinkedName:
    key: str
    aliases: list[str]
    links: list[tuple[Link, list[NamedSentence]]]  # the name that shares the most sentences comes first
    spellings: dict[str, str]
    documents: list[str]  # the one that names it most comes first
    sampled: bool


class NameGraph:
    """It remembers what it has read, so make one for each request."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._places = ledger, NamePlaces(ledger.database)
        self._documents: dict[str, DocumentNames] = {}

    def nodes(self, keys: Iterable[str]) -> dict[str, str]:
        """Spellings by key, in the order given. A name that is always short for others yields to them."""
        with self._ledger.read():
            meant = [whole for key in dict.fromkeys(keys) for whole in self._meanings(key)]
            spellings = self._places.spellings(meant)
        return {key: spellings[key] for key in meant if key in spellings}

    def around(self, wanted: str) -> LinkedName | None:
        if not (key := next(iter(self.nodes([wanted])), None)):
            return None
        documents = self._places.documents_with(key, MOST_DOCUMENTS + 1)
        keys = {key, *shorter_keys(key)}
        numbers = self._places.passages_with(keys, documents[:MOST_DOCUMENTS], MOST_PASSAGES + 1)
        links: dict[Link, list[NamedSentence]] = defaultdict(list)
        forms = set()
        uses: Counter[str] = Counter()
        for passage in self._places.passages(numbers[:MOST_PASSAGES]):
            subjects = set(self._subjects(passage).values())
            uses[passage.document_id] += key in subjects
            for sentence in passage.sentences:
                if key in subjects or not keys.isdisjoint(sentence.names):
                    named = self._named(sentence)
                    uses[passage.document_id] += key in named.values()
                    forms |= {form for form in keys - {key} if named.get(form) == key}
                    for link in _links(key, subjects, set(named.values())):
                        links[link].append(sentence)
        spellings = self._places.spellings({key, *forms, *(link.other for link in links)})
        shared: Counter[str] = Counter()
        for link, sentences in links.items():
            shared[link.other] += len(sentences)
        # A name has no spelling until the indexing that found it ends.
        ranked = sorted(
            (link for link in links if link.other in spellings),
            key=lambda k: (-shared[k.other], k.other, -len(links[k]), k),
        )
        return LinkedName(
            key,
            sorted(spellings[form] for form in forms if form in spellings),
            [(link, links[link]) for link in ranked],
            spellings,
            [id for id, _ in (+uses).most_common()],
            len(documents) > MOST_DOCUMENTS or len(numbers) > MOST_PASSAGES,
        )

    def _meanings(self, key: str) -> list[str]:
        numbers = self._places.passages_with(
            [key], self._places.documents_with(key, MOST_DOCUMENTS), MOST_PASSAGES
        )
        meant: Counter[str] = Counter()
        for at in range(0, len(numbers), _BATCH):
            for passage in self._places.passages(numbers[at : at + _BATCH]):
                meant.update([self._subjects(passage)[key]] if key in passage.subjects else [])
                meant.update(self._named(s)[key] for s in passage.sentences if key in s.names)
                if key in meant:
                    return [key]
        return [whole for whole, _ in meant.most_common()]

    def _subjects(self, passage: NamedPassage) -> dict[str, str]:
        return self._in_full(passage.subjects, among_subjects(passage.subjects), passage.document_id)

    def _named(self, sentence: NamedSentence) -> dict[str, str]:
        meant = within_sentence(sentence.names, sentence.text)
        return self._in_full(sentence.names, meant, sentence.span.document_id)

    def _in_full(self, keys: Iterable[str], meant: dict[str, str], document_id: str) -> dict[str, str]:
        if document_id not in self._documents:
            self._documents[document_id] = DocumentNames(
                self._places.in_document(document_id), lambda: self._ledger.documents.text(document_id) or ""
            )
        return {key: self._documents[document_id].in_full(meant.get(key, key)) for key in keys}


def _links(key: str, subjects: set[str], named: set[str]) -> Iterator[Link]:
    if key in subjects:
        yield from (Link(other, MENTIONS, True) for other in named - {key})
    if key in named:
        yield from (Link(other, MENTIONS, False) for other in subjects - {key})
    if key in named - subjects:
        yield from (Link(other, BESIDE, True) for other in named - subjects - {key})
