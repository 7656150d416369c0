"""Makes an English follow-up stand alone, by rule."""

import re
from collections.abc import Sequence

from hoptrace.domain.plans import Turn
from hoptrace.offline.grammar import wanted_by
from hoptrace.text.names import find_names
from hoptrace.text.words import terms

_PRONOUN = re.compile(r"\b(?:(he|she|him|his|her)|(it|its|they|them|their|there(?=\W*$)))\b", re.IGNORECASE)
_OPENER = re.compile(r"^\W*(?:(?:and|so|then|ok|okay)\b\W*)*(?P<about>(?:what|how) about\s+)?", re.IGNORECASE)
_ASKS = re.compile(
    r"\b(?:who|whom|whose|what|which|when|where|why|how)\b|^(?:is|are|was|were|do|does|did)\b", re.IGNORECASE
)
_NOT_POSSESSED = re.compile(r"\s*(?:[?.,!]|$|(?:to|in|at|for|with|from|on|the|a|an)\b)")


def standing_alone(question: str, history: Sequence[Turn]) -> str:
    if not history or (opener := _OPENER.match(question)) is None:
        return question
    rest = question[opener.end() :]
    if names := find_names(f"of {rest[:1].lower() if _ASKS.match(rest) else rest[:1]}{rest[1:]}"):
        earlier = find_names(history[-1].question)
        if opener.end() and not _ASKS.search(rest) and earlier:  # "And Lisbon?" asks the same of Lisbon
            return history[-1].question.replace(earlier[-1].surface, names[0].surface)
        if not re.search(r"\b(?:he|she)\b", rest[: max(0, names[0].start - 3)], re.IGNORECASE):
            return question
    if (pronoun := _PRONOUN.search(rest)) is None or not (name := _referent(history, bool(pronoun[1]))):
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


def _referent(history: Sequence[Turn], is_person: bool) -> str | None:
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
    return (
        names[0].surface
        if names
        else answer
        if is_name
        else _referent(history[:-1], is_person)
        if history[1:]
        else None
    )
