"""The people, places and other names of an English text, told apart by the words around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from hoptrace.text.names import CALENDAR, CONNECTORS, TITLES, find_names
from hoptrace.text.words import UNSPACED_RUN

Kind = Literal["Person", "Place", "Name"]

FEWEST_USES = 3
# A word that is this often in lower case, or follows "a", is a common noun: Ghost, a Quaker.
LOWER_CASE_SHARE, INDEFINITE_SHARE = 0.25, 0.12
# The share of a name's uses that must bear out its kind.
PERSON_SHARE, PLACE_SHARE = 0.05, 0.25

ADDRESSES = TITLES | {"miss", "master", "uncle", "aunt", "father", "brother", "sister", "don"}
EPITHETS = {"old", "young", "poor", "little"}
# These belong to the language, and give no story away.
COMMON_PROPERTY = CALENDAR | {"god", "christmas", "easter", "bible"}

_SPEAKS = "said|says|cried|asked|replied|answered|returned|exclaimed|whispered|muttered|shouted|thought"
_BEFORE = {
    "person": re.compile(rf"\b(?:{_SPEAKS}|{'|'.join(sorted(ADDRESSES))})\.? $", re.IGNORECASE),
    "place": re.compile(
        r"\b(?:in|at|near|from|off|(?:coasts?|isles?|islands?|city|town) of) $", re.IGNORECASE
    ),
    "indefinite": re.compile(r"\ban? $", re.IGNORECASE),
    "definite": re.compile(r"\bthe $", re.IGNORECASE),
}
_AFTER_A_PERSON = re.compile(rf",? (?:{_SPEAKS}|who|himself|herself)\b")
_OF_A_PEOPLE = re.compile(r"(?:ish|ese|[^m]ans?|ch|ic|m[ae]n)$")


@dataclass(frozen=True, order=True, slots=True)
class Character:
    spellings: tuple[str, ...]
    kind: Kind


def english_cast(sentences: Sequence[str]) -> list[Character]:
    lower_case = Counter(word for sentence in sentences for word in re.findall(r"\b[a-z]+\b", sentence))
    signs: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for name, found in _uses(" ".join(sentence.split())):
            signs[name].update(found)
    capitalised = Counter(word for name, seen in signs.items() for word in name.split() * seen["use"])

    def is_rare(word: str) -> bool:
        forms = {word.lower(), word.lower().removesuffix("s")}
        is_common = sum(lower_case[form] for form in forms) > LOWER_CASE_SHARE * capitalised[word]
        return word[0].isupper() and len(word) > 2 and not is_common

    kinds: dict[str, Kind] = {
        name: kind
        for name, seen in signs.items()
        if any(map(is_rare, name.split()))
        and COMMON_PROPERTY.isdisjoint(name.lower().split())
        and not _is_plural(name, signs)
        and (kind := _kind(name, seen, lower_case[name.lower()] > 0))
    }
    groups = _with_aliases(kinds, signs, {word for word in capitalised if is_rare(word)})
    return [
        Character(tuple(names), "Person" if "Person" in map(kinds.get, names) else kinds[names[0]])
        for names in groups
        if sum(signs[name]["use"] for name in names) >= FEWEST_USES
    ]


def _uses(sentence: str) -> Iterator[tuple[str, list[str]]]:
    """Each name without its form of address, and the signs around it."""
    mentions = [m for m in find_names(sentence) if m.surface[0].isupper() and not m.surface.isupper()]
    for mention in mentions:
        parts = mention.surface.split()
        while parts and parts[0].lower().rstrip(".") in ADDRESSES | EPITHETS | CONNECTORS:
            parts.pop(0)
        if (name := " ".join(parts)) and not UNSPACED_RUN.search(name) and not CONNECTORS & set(parts):
            before = sentence[: mention.end - len(name)][-20:]
            found = [sign for sign, pattern in _BEFORE.items() if pattern.search(before)]
            yield name, ["use", *found, *["person"] * bool(_AFTER_A_PERSON.match(sentence, mention.end))]


def _kind(name: str, seen: Counter[str], is_a_word: bool) -> Kind | None:
    """None for what only looks like a name."""
    uses = seen["use"]
    if seen["indefinite"] > INDEFINITE_SHARE * uses:
        return None
    if seen["definite"] > uses / 4:
        return None if is_a_word or _OF_A_PEOPLE.search(name) else "Name"
    if seen["place"] >= PLACE_SHARE * uses and seen["place"] > max(1, 2 * seen["person"]):
        return "Place"
    if seen["person"] >= PERSON_SHARE * uses:
        return "Person"
    return None if name.endswith(("ian", "ish", "ese")) else "Name"


def _is_plural(name: str, signs: dict[str, Counter[str]]) -> bool:
    return name.endswith("s") and name[:-1] in signs


def _with_aliases(kinds: dict[str, Kind], signs: dict[str, Counter[str]], rare: set[str]) -> list[list[str]]:
    """A word of one person's full name is their alias. One that several share, as a family does, is not."""
    full_names = [
        name
        for name in kinds
        if " " in name
        and signs[name]["use"] > 1  # once may be a word that opens a sentence, and then a name
        and rare.issuperset(name.split())
        and kinds[name] != "Place"
        and "Person" in (kinds[name], *map(kinds.get, name.split()))
    ]
    bearers = Counter(word for name in full_names for word in name.split())
    groups = {name: [name] for name in kinds}
    for name in full_names:
        for word in name.split():
            if bearers[word] == 1:
                groups.pop(word, None)
                groups[name].append(word)
    return list(groups.values())
