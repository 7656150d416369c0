"""What the grammar of an English question shows: what it wants, and what it nests."""

import re
from dataclasses import dataclass
from typing import Literal

from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, UNSPACED_RUN, words

Wanted = Literal["person", "place", "date", "count", "yes or no", "explanation", "thing"]
_WANTS: list[tuple[Wanted, str]] = [
    ("count", r"\bhow many\b|\b(?:number|count) of\b.*|^count\b|多少|几[个位次]"),
    (
        "yes or no",
        r"^(?:is|are|was|were|do|does|did|has|have|had|can|could|will|should)\b(?! you\b|.*\bor\b)|吗[？?]?$",
    ),
    (
        "date",
        r"^when\b|\bwhen\W*$|\b(?:what|which) (?:(?!of )\w+ ){0,3}?(?:years?|dates?|birthday)\b"
        r"|什么时候|哪一?年",
    ),
    ("place", r"^where\b|\bwhere\W*$|\bplace of\b|\bbirthplace\b"),
    ("person", r"^(?:who|whom|whose)\b|\bwhom?\W*$|\b(?:which|what) (?:person|people)\b|谁"),
    (
        "explanation",
        r"^(?:why|how (?:do|does|did|can|could|should|to|is|are|was|were)|explain|describe"
        r"|tell)\b|^what happen|^what do(?:es)? .* (?:do|mean)\W*$",
    ),
]
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening)|thanks|thank you"
    r"|ok|okay|bye|there|how are you|你好|谢谢)\W*)+"
)
MOST_WORDS_AFTER = 3
_ROLE = r"(?:[a-z-]+ ){0,2}?[a-z-]+"
_NESTS = [
    # "the author of Emma", "the firm that makes the Kestrel"; a lower-case word may name the kind first
    re.compile(rf"\b[Tt]he (?P<role>{_ROLE}) of (?:the )?(?:[a-z]+ )?$"),
    re.compile(rf"\b[Tt]he (?P<role>{_ROLE}) (?:that|which|who) (?P<verb>(?:[a-z]+ ){{1,4}})$"),
]
_QUALIFIER = re.compile(r"\s*\([^()]*\)|(?:,? (?:[A-Z0-9][\w.-]*|of(?= [A-Z])))+")
_PERSONAL_ROLE = re.compile(
    r"(?:er|or|ist|ian|ent|man|wife|husband|spouse|son|child|sibling|law|uncle|aunt|king|queen|head|chief|mate|clerk)s?$"
)
_POSSESSED = re.compile(r"['’]s? (?P<role>(?:[a-z]+al )?[a-z-]+)")


@dataclass(frozen=True, slots=True)
class Nesting:
    inner: str  # a question of its own
    outer: str  # with "{}" in place of the inner one's answer


def wanted_by(question: str) -> Wanted:
    text = question.strip().lower()
    return next((kind for kind, pattern in _WANTS if re.search(pattern, text)), "thing")


def names_asked(question: str) -> list[str]:
    """Its names. Within a question any capitalised word belongs to one, even "She" or "Have"."""
    spans: list[tuple[int, int]] = []
    for name in find_names(question):
        start = len(re.sub(r"(?<=\w )(?:[A-Z][a-z'’]* )+$", "", question[: name.start]))
        if not UNSPACED_RUN.search(name.surface) and not any(
            a <= name.start and name.end <= b for a, b in spans
        ):
            spans = [(a, b) for a, b in spans if not (start <= a and b <= name.end)] + [(start, name.end)]
    return [question[start:end] for start, end in spans]


def term_to_define(question: str) -> str | None:
    """The X of "What is X?" and "What does X do?"."""
    found = re.fullmatch(
        r"what (?:(?:is|are) (?:an? )?(.+?)|do(?:es)? (.+?) (?:do|mean))\W*", question.strip(), re.IGNORECASE
    )
    return found and (found[1] or found[2])


def is_small_talk(text: str) -> bool:
    return bool(_SMALL_TALK.fullmatch(text.strip().lower()))


def nesting_around(question: str, start: int, end: int) -> Nesting | None:
    """Where the name at `start:end` stands inside a phrase for something else, which the rest asks about."""
    if qualifier := _QUALIFIER.match(question, end):
        end = qualifier.end()
    start = len(re.sub(r"(?<= )(?:[A-Z][\w'’-]*,? (?:of )?)+$", "", question[:start]))
    name = question[start:end]
    if possessed := _POSSESSED.match(question, end):
        inner, end = (
            f"{_who_or_what(possessed['role'])} is the {possessed['role']} of {name}?",
            possessed.end(),
        )
    elif len(words(question[end:])) > MOST_WORDS_AFTER:
        return None  # the phrase may well go on past the name
    elif nest := next(filter(None, (_last(pattern, question[:start]) for pattern in _NESTS)), None):
        verb, start = nest.groupdict().get("verb"), nest.start()
        inner = (
            f"Which {nest['role']} {verb}{name}?"
            if verb
            else f"{_who_or_what(nest['role'])} is {question[start:end]}?"
        )
    else:
        return None
    if set(words(f"{question[:start]} {question[end:]}")) <= (STOP_WORDS | {"name"}) - {
        "where",
        "when",
        "how",
        "why",
    }:
        return None  # the phrase is all that is asked for
    return Nesting(inner, "{}".join(map(escaped, (question[:start], question[end:]))))


def _who_or_what(role: str) -> str:
    return "Who" if _PERSONAL_ROLE.search(role) else "What"


def escaped(text: str) -> str:
    """For `str.format`."""
    return text.replace("{", "{{").replace("}", "}}")


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    starts = [found.start() for found in re.finditer(r"\b[Tt]he\b", text)]
    return next(filter(None, (pattern.match(text, at) for at in reversed(starts))), None)
