"""What one passage states, before entities are resolved across passages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from hoptrace.domain.documents import Passage
from hoptrace.domain.schema import Proposal

_ITEM = re.compile(r"([ \t]*)(?:[-*+•]|\w{1,3}[.)]) ")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A passage, as the extractor sees it."""

    passage: Passage
    sentences: tuple[tuple[int, int], ...]  # offsets into the document's text

    def sentence(self, index: int) -> str:
        start, end = self.sentences[index]
        return self.passage.text[start - self.passage.start : end - self.passage.start]

    def indent(self, index: int) -> int | None:
        """Of the list item that the sentence is in. None if it is in none."""
        before = self.passage.text[: self.sentences[index][0] - self.passage.start].rpartition("\n")[2]
        item = _ITEM.match(before + self.sentence(index))
        return len(item[1].expandtabs(4)) if item else None

    def above(self, index: int) -> Iterator[int]:
        """The items that a list's item stands under, the nearest first, and then the text before it."""
        depth = self.indent(index)
        for earlier in reversed(range(index if depth is not None else 0)):
            own = self.indent(earlier)
            if own is None or (depth is not None and own < depth):
                depth = own
                yield earlier


@dataclass(frozen=True, slots=True)
class EntityMention:
    name: str
    key: str  # equal for spellings of one name
    type: str
    start: int  # of a sentence that shows it
    end: int
    aliases: tuple[str, ...] = ()
    marks: tuple[tuple[str, str], ...] = ()  # its identifying attributes, such as a year of birth


@dataclass(frozen=True, slots=True)
class Statement:
    """One span's word for a fact. The ends are places in the extraction's `mentions`."""

    subject: int
    relation: str
    object: int | None
    value: str | None
    confidence: float
    start: int
    end: int
    valid_from: str | None = None
    valid_to: str | None = None
    subject_role: str | None = None
    object_role: str | None = None


@dataclass(frozen=True, slots=True)
class Extraction:
    passage_id: str
    mentions: tuple[EntityMention, ...] = ()
    statements: tuple[Statement, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    dropped: Mapping[str, int] = field(default_factory=dict)  # items of the reply, by reason
    failure: str | None = None
    dropped_items: tuple[tuple[str, str], ...] = ()  # each in words, with its reason


@dataclass(frozen=True, slots=True)
class Batch:
    """Passages for one call, with their share of the run's limits."""

    passages: tuple[str, ...]
    tokens: int | None = None
    cost: float | None = None


@dataclass(frozen=True, slots=True)
class Wave:
    """Batches that run together. They lie past `start` and up to `end`, each a document id and an offset."""

    total: int  # the passages that waited when the run began
    batches: tuple[Batch, ...] = ()
    start: tuple[str, int] = ("", -1)
    end: tuple[str, int] = ("", -1)
