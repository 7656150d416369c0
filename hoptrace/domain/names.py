"""The parts of the zero-token graph."""

from dataclasses import dataclass

from hoptrace.domain.documents import Passage
from hoptrace.domain.hashing import content_id


@dataclass(frozen=True, slots=True)
class Mention:
    """A name at a place in some text."""

    key: str  # folded, so that spellings of one name agree
    surface: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class SplitPassage:
    """A passage with all that can be known of it without the rest of the corpus."""

    passage: Passage
    ordinal: int
    line: int | None
    sentences: tuple[tuple[int, int], ...]  # offsets into the document's text
    terms: tuple[str, ...]
    subjects: tuple[Mention, ...]  # what it is about


def headed_text(passage: Passage) -> str:
    return f"{passage.heading}\n{passage.text}" if passage.heading else passage.text


def content_of(passage: Passage) -> str:
    """The same for equal text under an equal heading, wherever it stands."""
    return content_id(passage.heading, passage.text)
