"""Makes an English follow-up stand alone, by rule."""

import re
from collections.abc import Sequence

from hoptrace.domain.plans import Turn
from hoptrace.offline.grammar import wanted_by
from hoptrace.offline.reader import Reader
from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, terms, words

_PRONOUN = re.compile(r"\b(?:(he|she|him|his|her)|(it|its|they|them|their|there(?=\W*$)))\b", re.IGNORECASE)
_OPENER = re.compile(r"^\W*(?:(?:and|so|then|ok|okay)\b\W*)*(?P<about>(?:what|how) about\s+)?", re.IGNORECASE)
_ASKS = re.compile(
    r"\b(?:who|whom|whose|what|which|when|where|why|how)\b|^(?:is|are|was|were|do|does|did)\b", re.IGNORECASE
)
_NOT_POSSESSED = re.compile(r"\s*(?:[?.,!]|$|(?:to|in|at|for|with|from|on|the|a|an)\b)")
_IMPERSONAL = re.compile(r"it (?:(?:is |was )?\w+ ){1,2}(?:for .* )?(?:to|that) \w", re.IGNORECASE)
_INTRODUCES = re.compile(
    r"\b(?:an?|each|every|any|my|our|your|someone|anyone)\b|,|\b(?:if|when|and|that) the\b"
)
_PERSON_OF = re.compile(r"\b(?:the (?:[a-z-]+ ){1,3}of )+$")


def standing_alone(question: str, history: Sequence[Turn], reader: Reader | None) -> str:
    if not history or (opener := _OPENER.match(question)) is None:
        return question
    rest = question[opener.end() :]
    if names := find_names(f"of {rest[:1].lower() if _ASKS.match(rest) else rest[:1]}{rest[1:]}"):
        earlier = find_names(history[-1].question)
        if opener.end() and not _ASKS.search(rest) and earlier:  # "And Lisbon?" asks the same of Lisbon
            return history[-1].question.replace(earlier[-1].surface, names[0].surface)
        if not re.search(r"\b(?:he|she)\b", rest[: max(0, names[0].start - 3)], re.IGNORECASE):
            return question
    if (pronoun := _PRONOUN.search(rest)) is None or _needs_no_earlier_turn(rest, pronoun):
        return question
    if not (name := _referent(history, bool(pronoun[1]), reader)):
        return question
    word = pronoun[0].lower()
    possessive = word in ("his", "its", "their") or (
        word == "her" and not _NOT_POSSESSED.match(rest, pronoun.end())
    )
    name = f"{name}'s" if possessive else f"in {name}" if word == "there" else name
    rest = f"{rest[: pronoun.start()]}{name}{rest[pronoun.end() :]}"
    return (
        rest[0].upper() + rest[1:] if _ASKS.search(rest) else f"{'Who' if pronoun[1] else 'What'} is {rest}"
    )


def unresolved_pronoun(question: str) -> str | None:
    """As in "Where was he born?", which says too little to be about anything in particular."""
    pronoun = _PRONOUN.search(question)
    is_bare = (
        pronoun and pronoun[0].lower() != "there" and len(terms(question)) <= 2 and not find_names(question)
    )
    return pronoun[0] if pronoun and is_bare else None


def _needs_no_earlier_turn(question: str, pronoun: re.Match[str]) -> bool:
    """As in "Can a user export their data?" and "How long does it take to renew?"."""
    before, word = question[: pronoun.start()].lower(), pronoun[0].lower()
    has_plural = any(own.endswith("s") and own not in STOP_WORDS for own in words(before))
    return bool(
        _INTRODUCES.search(before)
        or (word in ("they", "them", "their") and has_plural and words(question[pronoun.end() :]))
        or _IMPERSONAL.match(question, pronoun.start())
    )


def _referent(history: Sequence[Turn], is_person: bool, reader: Reader | None) -> str | None:
    """The last answer where it is a name of the right kind, else what the last question was about."""
    turn = history[-1]
    answer = turn.answer.partition("\n")[0]
    wanted = wanted_by(turn.question)
    is_name = len(answer) < 80 and any(
        name.end - name.start > len(answer) / 2 for name in find_names(f"of {answer}")
    )
    if is_name and wanted in (("person",) if is_person else ("thing", "place")):
        return answer
    names = find_names(turn.question)
    if is_person and names and (described := _PERSON_OF.search(turn.question, 0, names[0].start)):
        return turn.question[described.start() : names[0].end]  # "the designer of Colossus"
    if is_person and reader and (person := _person_in(turn, reader)):
        return person
    if names or is_name:
        return names[0].surface if names else answer
    return _referent(history[:-1], is_person, reader) if history[1:] else None


def _person_in(turn: Turn, reader: Reader) -> str | None:
    """Whom an answer of quotes names, where they speak of their subject as "it", not as "he" or "she"."""
    quotes = re.findall(r"“(.+?)” — ", turn.answer)
    if {bool(pronoun[1]) for pronoun in _PRONOUN.finditer(" ".join(quotes))} != {False}:
        return None
    text = " ".join([turn.question, *quotes])
    names = {name.surface for name in find_names(text)}
    picked = (text[pick.start : pick.end] for pick in reader.read("What is the person's name?", text))
    return next((name for name in picked if name in names), None)
