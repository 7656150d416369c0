"""How like a question a relation is, by its words and their embeddings."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hoptrace.models.embedder import Embedder
from hoptrace.text.words import STOP_WORDS, stem, terms, words

UNRELATED = 0.2  # the cosine of two words that have nothing to do with each other


def spoken(name: str) -> str:
    """ACTED_IN and actedIn as "acted in"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s]+", " ", name).lower().strip()


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOP_WORDS] if text.isascii() else _mixed_words(text)


def _mixed_words(text: str) -> list[str]:
    spaced = [word for word in words(text) if word not in STOP_WORDS and word < "\u3040"]
    return spaced + [term for term in terms(text) if term >= "\u3040" and len(term) > 1]


def same_root(first: str, second: str) -> bool:
    """As "director" and "directed", or "writer" and "written"."""
    first, second = sorted((stem(first), stem(second)), key=len)
    shared = next((at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first))
    return (
        first == second
        or (shared >= 4 and shared >= len(first) - 2)
        or (second.removeprefix(first) in ("or", "er"))
    )


class Similarity:
    def __init__(self, embedder: Embedder) -> None:
        self.vector = lru_cache(maxsize=20_000)(embedder.embed_query)
        self.of_word = lru_cache(maxsize=100_000)(self._of_word)

    def of_texts(self, first: str, second: str) -> float:
        return float(self.vector(first) @ self.vector(second))

    def of_words(self, asked: Sequence[str], relation: str) -> float:
        """From 0 to 1."""
        return max((self.of_word(word, relation) for word in asked), default=0.0)

    def _of_word(self, word: str, relation: str) -> float:
        own = content_words(spoken(relation))
        heads = [word[at:] for at in range(4, len(word) - 4)]  # of a compound, like "songwriter"
        if any(same_root(form, other) for form in (word, *heads) for other in own):
            return 1.0
        cosine = max(self.of_texts(word, other) for other in (spoken(relation), *own))
        return max(0.0, (cosine - UNRELATED) / (1 - UNRELATED))
