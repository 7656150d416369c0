"""What a passage is about: its title, its heading, and the name that it opens with or defines."""

import re
from collections.abc import Iterator, Sequence

from hoptrace.domain.names import Mention
from hoptrace.text.names import CONNECTORS, TITLES, find_names, is_meaningful, name_key
from hoptrace.text.words import STOP_WORDS, words

_QUALIFIER = re.compile(r"\s*[(（][^()（）]*[)）]?")
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|(?i:chapter|section|part) \w+[.:])\s+")
_OPENING = re.compile(
    r"(.{2,100}?)(?:\s*[(（,，;\[{]|\s+(?:is|was|are|were|means|refers to)\s|是)", re.DOTALL
)
_DEFINES = re.compile(r"[^.]{0,160}?(?:\s(?:is|was|are|were)\s+(?:an?|the)\s|\s(?:means|refers to)\s|是)")
_INTRODUCES = r"(?:known (?:\w+ )?as|called|titled|\bborn|\bor|name)\W{1,3}"
_OTHER_NAMES = re.compile(rf"{_INTRODUCES}[^\W\d]")
_OTHER_NAME = re.compile(rf"{_INTRODUCES}(?:[Tt]he )?$")
# "Henry Tudor of Richmond"
_STYLED = re.compile(r"((?!The )[A-Z]\w+ [A-Z]\w+) (?:of [A-Z]\w+|[IV]+|[JS]r\.)")
_GENERATION = re.compile(r" (?:[JS]r\.?|II|III|IV)$")
# "Ann Lee, 2nd Countess of Ely"
_WITH_STYLE = re.compile(r"[^,(]{2,60}, (?:\d+\w\w )?[A-Z]\w+ of(?: [A-Z][\w-]+)+")
_LIFE_DATES = re.compile(r"[^()]{0,120}\(.{0,120}?(?:\b(?:born|b\.) |\d{3,4}\W.{0,40}\d{3,4}\b)", re.DOTALL)
_NICKNAME = re.compile(r"\s*[\"“]\s*([^\"“”]+)[\"”]\s*")


def subjects_of(headings: Sequence[str], opening: str, opens_document: bool) -> tuple[Mention, ...]:
    surfaces = [form for heading in (*headings[:1], *headings[-1:]) for form in _heading_forms(heading)]
    surfaces += _opening_forms(opening, opens_document)
    found: dict[str, Mention] = {}
    for surface in surfaces:
        if is_meaningful(key := name_key(surface)):
            found.setdefault(key, Mention(key, " ".join(surface.split()).strip('"“”*_`'), 0, 0))
    return tuple(found.values())


def derived_keys(subject: str) -> set[str]:
    """The keys of the other forms that a subject can bring with it."""
    forms = [*_heading_forms(subject), *_short_forms(subject, is_person=True)]
    return set(map(name_key, forms)) - {name_key(subject)}


def _heading_forms(heading: str) -> Iterator[str]:
    bare = _QUALIFIER.sub("", _NUMBERING.sub("", heading)).removesuffix(".")
    yield bare
    yield bare.partition(", ")[0]  # "Salem, Oregon" is called Salem
    if (person := _STYLED.fullmatch(bare)) is not None:
        yield person.group(1)


def _opening_forms(sentence: str, opens_document: bool) -> Iterator[str]:
    defines = _DEFINES.match(sentence)
    if not (defines or opens_document):
        return
    head = (_OPENING.match(sentence) or ["", ""])[1]
    if _reads_as_name(head, is_defined=bool(defines)):
        name = re.sub(r"^(?:An?|The) (?=[a-z])", "", head)
        yield from _short_forms(name, is_person=bool(_LIFE_DATES.match(sentence)))
        if styled := _WITH_STYLE.match(sentence):
            yield styled[0]
    elif opens_document and (names := find_names(sentence[:300])) and names[0].start < 40:
        yield names[0].surface
    if defines and _OTHER_NAMES.search(defines[0]):
        yield from (
            name.surface
            for name in find_names(sentence[:300])
            if name.end <= defines.end() and _OTHER_NAME.search(sentence, 0, name.start)
        )


def _reads_as_name(head: str, is_defined: bool) -> bool:
    parts = words(head)
    if parts[:1] in (["the"], ["a"], ["an"]):
        parts = parts[1:]
    lower = [word for word in re.findall(r"[^\W\d_]+", head) if word.islower()]
    plain = [word for word in lower if word not in STOP_WORDS and word not in CONNECTORS]
    if not plain:  # a title may start with any word: "Under the Volcano"
        return len(parts) > 2 or (bool(parts) and parts[0] not in STOP_WORDS)
    return is_defined and len(parts) <= 5 and parts[0] not in STOP_WORDS


def _short_forms(name: str, is_person: bool) -> Iterator[str]:
    """A full name, and the shorter ones that other texts use for it."""
    plain = name if name.lstrip().startswith(('"', "“")) else _NICKNAME.sub(" ", name)
    yield plain
    if (person := _STYLED.fullmatch(name.strip())) is not None:
        yield person.group(1)
    parts = _GENERATION.sub("", _NICKNAME.sub(" ", name)).split()
    parts = parts[1:] if parts[2:] and parts[0].lower() in TITLES else parts
    if not 2 <= len(parts) <= 5 or parts[0] in ("The", "A") or not all(part[0].isupper() for part in parts):
        return
    *given, last = parts
    yield f"{given[0]} {last}"
    yield from (f"{nickname} {last}" for nickname in _NICKNAME.findall(name)[:1])
    if is_person:
        given = [piece for part in given for piece in part.split("-") if piece]
        initials = [f"{part[0]}." for part in given]
        yield from (f"{part} {last}" for part in given if len(part) > 2)
        if 2 <= len(given) <= 3:
            yield from (" ".join([first, *initials[1:], last]) for first in (given[0], initials[0]))
        if len(parts[1]) > 2:  # in many languages the first of two surnames is the one in use
            yield " ".join(parts[:2])
