"""Heuristic named entity recognition for English: people, places and other names, by context words."""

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
# The minimum share of a name's uses whose context must indicate its kind.
PERSON_SHARE, PLACE_SHARE = 0.05, 0.25

HONORIFICS = TITLES | {"miss", "master", "uncle", "aunt", "father", "brother", "sister", "don"}
EPITHETS = {"old", "young", "poor", "little"}
# Common proper nouns that do not identify a text, so they are not anonymised.
GENERIC_NAMES = CALENDAR | {"god", "christmas", "easter", "bible"}

_SPEAKS = "said|says|cried|asked|replied|answered|returned|exclaimed|whispered|muttered|shouted|thought"
_BEFORE = {
    "person": re.compile(rf"\b(?:{_SPEAKS}|{'|'.join(sorted(HONORIFICS))})\.? $", re.IGNORECASE),
    "place": re.compile(
        r"\b(?:in|at|near|from|off|(?:coasts?|isles?|islands?|city|town) of) $", re.IGNORECASE
    ),
    "indefinite": re.compile(r"\ban? $", re.IGNORECASE),
    "definite": re.compile(r"\bthe $", re.IGNORECASE),
}
_AFTER_A_PERSON = re.compile(rf",? (?:{_SPEAKS}|who|himself|herself)\b")
_DEMONYM = re.compile(r"(?:ish|ese|[^m]ans?|ch|ic|m[ae]n)$")


@dataclass(frozen=True, order=True, slots=True)
class NamedEntity:
    spellings: tuple[str, ...]
    kind: Kind


def english_names(sentences: Sequence[str]) -> list[NamedEntity]:
    lower_case = Counter(word for sentence in sentences for word in re.findall(r"\b[a-z]+\b", sentence))
    cues: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for name, found in _uses(" ".join(sentence.split())):
            cues[name].update(found)
    capitalised = Counter(word for name, seen in cues.items() for word in name.split() * seen["use"])

    def is_rare(word: str) -> bool:
        forms = {word.lower(), word.lower().removesuffix("s")}
        is_common = sum(lower_case[form] for form in forms) > LOWER_CASE_SHARE * capitalised[word]
        return word[0].isupper() and len(word) > 2 and not is_common

    kinds: dict[str, Kind] = {
        name: kind
        for name, seen in cues.items()
        if any(map(is_rare, name.split()))
        and GENERIC_NAMES.isdisjoint(name.lower().split())
        and not _is_plural(name, cues)
        and (kind := _kind(name, seen, lower_case[name.lower()] > 0))
    }
    groups = _with_aliases(kinds, cues, {word for word in capitalised if is_rare(word)})
    return [
        NamedEntity(tuple(names), "Person" if "Person" in map(kinds.get, names) else kinds[names[0]])
        for names in groups
        if sum(cues[name]["use"] for name in names) >= FEWEST_USES
    ]


def _uses(sentence: str) -> Iterator[tuple[str, list[str]]]:
    """Each name without its honorific, and the context cues around it."""
    mentions = [m for m in find_names(sentence) if m.surface[0].isupper() and not m.surface.isupper()]
    for mention in mentions:
        parts = mention.surface.split()
        while parts and parts[0].lower().rstrip(".") in HONORIFICS | EPITHETS | CONNECTORS:
            parts.pop(0)
        if (name := " ".join(parts)) and not UNSPACED_RUN.search(name) and not CONNECTORS & set(parts):
            before = sentence[: mention.end - len(name)][-20:]
            found = [sign for sign, pattern in _BEFORE.items() if pattern.search(before)]
            yield name, ["use", *found, *["person"] * bool(_AFTER_A_PERSON.match(sentence, mention.end))]


def _kind(name: str, seen: Counter[str], is_a_word: bool) -> Kind | None:
    """None for a capitalised word that is not a name."""
    uses = seen["use"]
    if seen["indefinite"] > INDEFINITE_SHARE * uses:
        return None
    if seen["definite"] > uses / 4:
        return None if is_a_word or _DEMONYM.search(name) else "Name"
    if seen["place"] >= PLACE_SHARE * uses and seen["place"] > max(1, 2 * seen["person"]):
        return "Place"
    if seen["person"] >= PERSON_SHARE * uses:
        return "Person"
    return None if name.endswith(("ian", "ish", "ese")) else "Name"


def _is_plural(name: str, cues: dict[str, Counter[str]]) -> bool:
    return name.endswith("s") and name[:-1] in cues


def _with_aliases(kinds: dict[str, Kind], cues: dict[str, Counter[str]], rare: set[str]) -> list[list[str]]:
    """Groups aliases: a word of a full name is that person's alias, unless it is shared (a surname)."""
    full_names = [
        name
        for name in kinds
        if " " in name
        and cues[name]["use"] > 1  # a single use may be a sentence's first word plus a name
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
