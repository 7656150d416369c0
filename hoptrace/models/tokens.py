"""Token estimates without a tokenizer: the server's is unknown, and most need a download."""

import re
from itertools import islice

_PIECE = re.compile(r"[A-Za-z]{1,3}|[^A-Za-z ]| (?![A-Za-z])")
_CAUTIOUS_PIECE = re.compile(r" ?[A-Za-z]{1,4}| ?[!-/:-@\[-`{-~]{1,2}|.", re.DOTALL)


def estimate_tokens(text: str) -> int:
    """The likely count: nearly four ASCII characters a token, and about one for a Chinese character."""
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return round(len(text) / 3.9 + extra_bytes * 0.4)


def max_token_estimate(text: str) -> int:
    """A pessimistic count, for limits: a token for each three letters, and for every other byte."""
    return len(_PIECE.findall(text)) + len(text.encode("utf-8", "replace")) - len(text)


def cautious_tokens(text: str) -> int:
    """Somewhat above the likely count, to fit a context: a token for four letters, a digit or two signs."""
    return len(_CAUTIOUS_PIECE.findall(text))


def clipped(text: str, room: int) -> str:
    """Its first `room` cautious tokens. It says that the rest is left out."""
    if cautious_tokens(text) <= room:
        return text
    ending = " … (The rest did not fit.)"
    kept = islice(_CAUTIOUS_PIECE.finditer(text), max(0, room - cautious_tokens(ending)))
    return text[:end] + ending if (end := max((piece.end() for piece in kept), default=0)) else ""
