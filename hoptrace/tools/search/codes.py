"""Part numbers and the like. KX-200, KX-200-A and KX-200-B share their terms, and are three things."""

import re
from collections.abc import Sequence

from hoptrace.domain.names import headed_text
from hoptrace.stores.ledger import Ledger

# A word in lower case is no part of one: "HIV-1-infected" is about HIV-1.
_JOINED = re.compile(r"[A-Za-z0-9]+(?:[-\u2010\u2011_.](?![a-z]{3}|[A-Z][a-z]{2})[A-Za-z0-9]+)*")
_PART = re.compile("[a-z]+|[0-9]+")

Code = tuple[str, ...]


def codes_in(text: str) -> set[Code]:
    """Each as its runs of letters and of digits, so that KX200 is KX-200."""
    joined = (word.lower() for word in _JOINED.findall(text))
    return {parts for word in joined if word[0].isalpha() and _is_code(parts := tuple(_PART.findall(word)))}


def has_only_variants(text: str, wanted: set[Code]) -> bool:
    """Whether it has none of the codes, but has one that differs from them only in its ending."""
    return bool(wanted) and _are_variants(codes_in(text), wanted)


def with_other_codes(question: str, numbers: Sequence[int], ledger: Ledger) -> list[bool]:
    """For each of these passages, whether it has only variants of a code that another has as it is asked."""
    wanted = codes_in(question)
    passages = ledger.passages.by_number(numbers if wanted else ())
    held = {number: codes_in(headed_text(passage)) for number, passage in passages.items()}
    wanted &= set().union(*held.values())
    return [_are_variants(held.get(number, set()), wanted) for number in numbers]


def _are_variants(held: set[Code], wanted: set[Code]) -> bool:
    return held.isdisjoint(wanted) and any(_root(code) == _root(own) for code in wanted for own in held)


def _is_code(parts: Code) -> bool:
    return any(map(str.isdigit, parts))


def _root(code: Code) -> Code:
    """Up to its first number."""
    return code[: 1 + next(at for at, part in enumerate(code) if part.isdigit())]
