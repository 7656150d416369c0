"""Which longer name a short one stands for, in one sentence or in one document.

Most names that end or begin another are not short for it ("Notice", "Privacy Notice"), so each rule here
asks for more than that.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from hoptrace.text.names import CONNECTORS, TITLES
from hoptrace.text.subjects import derived_keys
from hoptrace.text.words import words
from hoptrace.tools.resolution.keys import LEGAL_FORMS

Names = Mapping[str, str]  # each spelling, by key


def shorter_keys(key: str) -> set[str]:
    """All that `DocumentNames` may take for this name."""
    parts = key.split()
    forms = [_without_legal_form(parts), _without_titles(parts), *_personal_forms(parts)]
    return {" ".join(form) for form in forms if form} - {key}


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
        self._names, self._read_text = names, read_text
        self._meant: dict[str, str] = {}
        self._longer: dict[str, list[str]] = {}
        for key in names:
            for short in shorter_keys(key):
                self._longer.setdefault(short, []).append(key)

    def in_full(self, key: str) -> str:
        """The one name of this document that `key` is short for. With none or several, `key` itself."""
        if key not in self._meant:
            longer = self._longer.get(key, [])
            is_short = any(self._is_short_for(key, whole) for whole in longer)
            wholes = {self.in_full(whole) for whole in longer} if is_short else set()
            self._meant[key] = wholes.pop() if len(wholes) == 1 else key
        return self._meant[key]

    @cached_property
    def _text(self) -> str:
        return self._read_text()

    def _is_short_for(self, key: str, whole: str) -> bool:
        short, parts = key.split(), whole.split()
        if short == _without_legal_form(parts):
            return True
        # "Court" is not short for "General Court" in a text that speaks of a court.
        if re.search(rf"\b{re.escape(key)}\b", self._text):
            return False
        return short == _without_titles(parts) or self._is_person(whole)

    def _is_person(self, key: str) -> bool:
        name = r"\s+".join(map(re.escape, self._names[key].split()))
        signs = (
            rf"{name},?\s+(?:who|said|says|was born)\b|(?:^|[.!?]\s+){name}\b[^.]*\.\s+(?:He|She|His|Her)\b"
        )
        has_initial = re.fullmatch(r"\w{2,} (?:\w\. )+\w{2,}", self._names[key])
        return bool(has_initial or key.split()[0] in TITLES or re.search(signs, self._text, re.MULTILINE))


def _without_legal_form(parts: list[str]) -> list[str]:
    return _without_legal_form(parts[:-1]) if len(parts) > 1 and parts[-1] in LEGAL_FORMS else parts


def _without_titles(parts: list[str]) -> list[str]:
    has_title = len(parts) > 1 and parts[0] in TITLES and parts[1] not in CONNECTORS
    return _without_titles(parts[1:]) if has_title else parts


def _personal_forms(parts: list[str]) -> list[list[str]]:
    """The surname, and the name without its middle."""
    parts = _without_titles(parts)
    return [parts[-1:], [parts[0], parts[-1]]] if 2 <= len(parts) <= 4 and "of" not in parts else []
