"""What the grammar of an English question shows where it names two things, to choose or to compare."""

import re
from dataclasses import dataclass
from typing import Literal

from hoptrace.offline.grammar import escaped
from hoptrace.text.words import words

LONGEST_QUESTION = 500  # characters; the patterns take cubic time
_NAME = r"(?:[Tt]he )?[A-Z0-9][^\s?]*(?: [^\s?]+)*?"
_CHOICES = [
    re.compile(
        r"(?P<said>.*?)(?:[,:?]| (?P<among>out of|between))\s+(?P<first>.+?),?"
        r" (?(among)(?:and|or)|or) (?P<second>.+?)\s*\??\s*$"
    ),
    re.compile(rf"(?:Was|Is|Did) (?P<first>.+?) or (?P<second>{_NAME}) (?P<said>[a-z][^A-Z]*?)\W*$"),
    re.compile(rf"(?P<said>Wh\w+ [^A-Z]+?) (?P<first>{_NAME}) or (?P<second>{_NAME})\s*\??\s*$"),
]
_BOTH = [
    re.compile(r"(?:Are|Were|Do|Did|Have) (?P<first>.+?) and (?P<second>.+?) both (?P<said>.+?)\W*$"),
    re.compile(
        rf"(?:Are|Were|Do|Did|Have) both (?P<first>.+?) and (?P<second>{_NAME}) (?P<said>[a-z].*?)\W*$"
    ),
]
# Words that make a claim about the two together, or turn it round. Finding them in a passage proves nothing.
_RELATIVE = re.compile(r"\b(?:same|each other|than|not|never|no|only|before|after|over|under|\w+n['’]t)\b")
_EARLIER = ("first", "earlier", "earliest", "older", "oldest")
_LATER = ("later", "last", "latest", "younger", "youngest", "newest", "newer", "recently", "recent")
_GREATER = ("larg", "bigg", "high", "tall", "long", "heavi")
_MORE = ("more", "most", *(root + ending for root in _GREATER for ending in ("er", "est")))
_LESS = (
    "less",
    "least",
    *(root + ending for root in ("few", "small", "low", "short") for ending in ("er", "est")),
)


@dataclass(frozen=True, slots=True)
class TwoOptions:
    """Two things that a question chooses between, compares, or makes one claim of."""

    kind: Literal["either", "both", "date", "amount"]
    names: tuple[str, str]
    asked: str  # of each. For a date or an amount it is a question, with "{}" for the name
    wants_greater: bool = False


@dataclass(frozen=True, slots=True)
class Pair:
    options: tuple[str, str]
    said: str  # what is asked of them


def two_options_in(question: str) -> TwoOptions | None:
    """As in "Are A and B both pumps?", "Which is a pump, A or B?" and "Which was built first, A or B?"."""
    if (pair := _pair_in(question, _BOTH)) and not _RELATIVE.search(pair.said):
        return TwoOptions("both", pair.options, pair.said)
    if (pair := _pair_in(question, _CHOICES)) is None:
        return None
    if degree := _degree(pair):
        return _by_amount(pair, degree) if degree in (*_MORE, *_LESS) else _by_date(pair, degree)
    return None if _RELATIVE.search(pair.said) else TwoOptions("either", pair.options, pair.said)


def _pair_in(question: str, patterns: list[re.Pattern[str]]) -> Pair | None:
    if len(text := " ".join(question.split())) > LONGEST_QUESTION:
        return None
    found = next(filter(None, (pattern.match(text) for pattern in patterns)), None)
    return found and Pair((found["first"].strip(), found["second"].strip()), found["said"].lower())


def _degree(pair: Pair) -> str | None:
    return next((w for w in reversed(words(pair.said)) if w in (*_EARLIER, *_LATER, *_MORE, *_LESS)), None)


def _by_amount(pair: Pair, degree: str) -> TwoOptions | None:
    measure = escaped(pair.said.partition(degree)[2].strip())
    if degree in ("more", "most", "fewer", "fewest", "less", "least"):
        asked = f"How many {measure} does {{}} have?"
    elif measure or re.search(rf"\b(?:is|was|are|were) (?:the )?{degree}", pair.said):
        root = re.sub("(?:er|est)$", "", degree)
        plain = {"larg": "large", "bigg": "big", "heavi": "heavy", "low": "high", "short": "long"}.get(
            root, root
        )
        asked = f"What is the {measure} of {{}}?" if measure else f"How {plain} is {{}}?"
    else:
        return None
    return TwoOptions("amount", pair.options, asked, degree in _MORE)


def _by_date(pair: Pair, degree: str) -> TwoOptions | None:
    said = words(pair.said)
    if not {"whose", "has", "have", "had", "with"}.isdisjoint(said):
        return None  # what is compared belongs to each option, and is not the option itself
    event = next(
        (w for w in reversed(said) if re.fullmatch(r"\w{2,}ed|born|built|made|written|held", w)), None
    )
    event = event or ("born" if said[0] == "who" or degree.startswith("young") else "created")
    asked = "When did {} die?" if event == "died" else f"When was {{}} {event}?"
    return TwoOptions("date", pair.options, asked, degree in _LATER)
