"""How like a question a relation is, by its words and their embeddings."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.text.words import STOP_WORDS, stem, terms, words

UNRELATED = 0.2  # the cosine of two words that have nothing to do with each other
VECTORS_KEPT = 20_000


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
        self._embedder = embedder
        self._known: dict[str, Vectors] = {}
        self.of_word = lru_cache(maxsize=100_000)(self._of_word)

    def vector(self, text: str) -> Vectors:
        return self._vectors([text])[0]

    def of_texts(self, first: str, second: str) -> float:
        one, other = self._vectors([first, second])
        return float(one @ other)

    def of_words(self, asked: Sequence[str], relation: str) -> float:
        """From 0 to 1."""
        if asked:
            self._vectors([*asked, spoken(relation), *content_words(spoken(relation))])
        return max((self.of_word(word, relation) for word in asked), default=0.0)

    def _vectors(self, texts: Sequence[str]) -> list[Vectors]:
        """Embeds all the new texts at once, since each call to a hosted embedder is a request."""
        if len(self._known) > VECTORS_KEPT:
            self._known = {}
        known = self._known
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if len(new) > 1 and self._is_symmetric:
            known.update(zip(new, self._embedder.embed(new), strict=True))
        else:
            known.update((text, self._embedder.embed_query(text)) for text in new)
        return [known[text] for text in texts]

    @cached_property
    def _is_symmetric(self) -> bool:
        """Only passages can be embedded in a batch, and some models embed a query differently."""
        return float(self._embedder.embed(["a"])[0] @ self._embedder.embed_query("a")) > 0.9999

    def _of_word(self, word: str, relation: str) -> float:
        own = content_words(spoken(relation))
        heads = [word[at:] for at in range(4, len(word) - 4)]  # of a compound, like "songwriter"
        if any(same_root(form, other) for form in (word, *heads) for other in own):
            return 1.0
        vector, *others = self._vectors([word, spoken(relation), *own])
        cosine = max(float(vector @ other) for other in others)
        return max(0.0, (cosine - UNRELATED) / (1 - UNRELATED))
