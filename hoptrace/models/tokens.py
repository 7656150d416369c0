"""Token estimates without a tokenizer: the server's is unknown, and most need a download."""

import re

_PIECE = re.compile(r"[A-Za-z]{1,3}|[^A-Za-z ]| (?![A-Za-z])")


def estimate_tokens(text: str) -> int:
    """The likely count: nearly four ASCII characters a token, and about one for a Chinese character."""
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return round(len(text) / 3.9 + extra_bytes * 0.4)


def max_token_estimate(text: str) -> int:
    """A pessimistic count, for limits: a token for each three letters, and for every other byte."""
    return len(_PIECE.findall(text)) + len(text.encode("utf-8", "replace")) - len(text)
