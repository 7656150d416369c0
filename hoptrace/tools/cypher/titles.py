"""Which properties a person would call a node by, learned from their names and values."""

import re
from collections.abc import Callable, Sequence

from hoptrace.domain.graph import Property

TITLE_WORDS = ("name", "title", "label", "value")
LONGEST_TITLE = 120  # characters
NEARLY = 0.7


def title_properties(properties: Sequence[Property]) -> tuple[str | None, str | None]:
    """The title, and what completes it. Two names of one word each are the parts of one name."""
    texts = [p for p in properties if p.type == "STRING"]
    if _id_is_the_name(texts):
        return "id", None
    parts = [p for p in texts if p.name.lower().endswith("name") and _mostly(p, _is_one_name)]
    is_whole = any(p.name.lower() == "name" and p not in parts for p in texts)
    if len(parts) > 1 and not is_whole:
        first, second = sorted(parts, key=lambda p: -p.filled)[:2]
        return (
            (first.name, second.name)
            if parts.index(first) < parts.index(second)
            else (second.name, first.name)
        )
    for word in TITLE_WORDS:
        if named := [p.name for p in texts if p.name.lower().endswith(word)]:
            return min(named, key=len), None
    short = [p for p in texts if max(len(str(value)) for value in p.samples) <= LONGEST_TITLE]
    others = [p for p in short if p.name != "id"] or short
    # Of those that tell most nodes apart, words are better than a code.
    telling = [p for p in others if p.distinct >= NEARLY * max(other.distinct for other in others)]
    best = max(telling, key=lambda p: (_mostly(p, _has_a_word), p.distinct), default=None)
    return (best.name if best else None), None


def _id_is_the_name(texts: Sequence[Property]) -> bool:
    """An `id` of words is the name, unless a property that is called a name tells as many nodes apart."""
    ids = next((p for p in texts if p.name == "id"), None)
    if ids is None or not _mostly(ids, lambda text: _is_words(text) or _has_a_word(text)):
        return False
    # A key has no spaces, so beside "Ada Byron" a `title` is more likely "Countess" than what she is called.
    is_spelt_out = _mostly(ids, lambda text: " " in text and _is_words(text))
    named = [
        p
        for p in texts
        if (p.name.lower() == "name" if is_spelt_out else p.name.lower().endswith(TITLE_WORDS))
    ]
    # First names and surnames repeat, so they need only be there.
    return not any(
        (p.filled if p.name.lower().endswith("name") else p.distinct) >= NEARLY * ids.filled for p in named
    )


def _has_a_word(text: str) -> bool:
    return any(len(word) > 2 and word.isalpha() and not word.isupper() for word in text.split())


def _mostly(item: Property, holds: Callable[[str], bool]) -> bool:
    return 2 * sum(holds(str(value)) for value in item.samples) > len(item.samples)


def _is_one_name(text: str) -> bool:
    return " " not in text and not text[0].islower() and _is_words(text)


def _is_words(text: str) -> bool:
    return len(text) > 1 and not re.search(r"[\d_]", text)
