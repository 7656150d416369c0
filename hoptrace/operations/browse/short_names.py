"""Which longer name a short one stands for, where no model is there to say.

As in entity resolution, a title or a legal form is no part of a name, and a bare surname stays apart.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from hoptrace.text.subjects import derived_keys
from hoptrace.text.words import words
from hoptrace.tools.resolution.keys import core_words

Names = Mapping[str, str]  # each spelling, by key
_WORD = r"\w+"


def shorter_keys(key: str) -> set[str]:
    """All that `DocumentNames` may take for this name."""
    return {" ".join(core_words(key))} - {key, ""}


def within_sentence(names: Names, text: str) -> dict[str, str]:
    """The name finder reports "Duke of Wellington" and also its "Wellington". This maps the part to the
    whole, unless the sentence has the part on its own too."""
    meant = {}
    for key in names:
        longer = [other for other in names if other != key and f" {key} " in f" {other} "]
        wholes = sorted((other for other in longer if not names[other][0].islower()), key=len, reverse=True)
        if wholes:
            rest = f" {' '.join(words(text))} "
            for whole in wholes:
                rest = re.sub(f"(?<= ){re.escape(whole)}(?= )", "|", rest)
            if f" {key} " not in rest:
                meant[key] = wholes[0]
        # "this Agreement" is a name only because some heading has it.
        meant |= {
            other: key for other in longer if re.fullmatch(rf"[a-z]+ {re.escape(names[key])}", names[other])
        }
    return meant


def among_subjects(subjects: Names) -> dict[str, str]:
    """A passage about "Joseph Marie Jacquard" is also filed under "Joseph Jacquard"."""
    return {
        key: whole
        for whole in sorted(subjects, key=len)
        for key in derived_keys(subjects[whole])
        if key in subjects and len(key) < len(whole)
    }


class DocumentNames:
    def __init__(self, names: Names, read_text: Callable[[], str]) -> None:
        self._read_text = read_text
        self._longer: dict[str, list[str]] = {}
        for key in names:
            for short in shorter_keys(key):
                self._longer.setdefault(short, []).append(key)

    def in_full(self, key: str) -> str:
        """The one name of this document that `key` is short for. With none or several, `key` itself."""
        longer = self._longer.get(key, [])
        # "Court" is not short for "General Court" in a text that speaks of a court.
        is_short = len(longer) == 1 and (longer[0].startswith(f"{key} ") or f" {key} " not in self._as_words)
        return longer[0] if is_short else key

    @cached_property
    def _as_words(self) -> str:
        return f" {' '.join(re.findall(_WORD, self._read_text()))} "
