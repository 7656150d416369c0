"""How the text marks what a page shows besides its words: struck text, comments and ticks."""

import re
from collections.abc import Iterable
from itertools import groupby

from hoptrace.ingest.text_file import one_line

MAX_COMMENTED = 200
# Each sentence and line gets marks of its own, so that a quote of one still has them.
STRUCK_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|(?=[\n\u2028])|\Z)")


class Struck(str):
    """Text with a line through it."""


def struck_if(is_struck: object, text: str) -> str:
    return Struck(text) if is_struck else text


def joined(pieces: Iterable[str]) -> str:
    """Struck pieces are marked and set apart, so that a struck 8 before a 5 cannot be read as 85."""
    text, is_after_mark = "", False
    for is_struck, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, Struck)):
        words = "".join(run)
        if is_marked := is_struck and not words.isspace():
            words = STRUCK_SENTENCE.sub(lambda found: f"~~{found[0].rstrip()}~~", words)
        is_touching = text and not text[-1].isspace() and not words[0].isspace()
        text += f" {words}" if is_touching and (is_marked or is_after_mark) else words
        is_after_mark = is_marked
    return text


def comment(text: str, author: str = "", on: str = "") -> str:
    """`on` is the text that it is attached to."""
    text, author, on = map(one_line, (text, author, on))
    on = on if len(on) <= MAX_COMMENTED else f"{on[:MAX_COMMENTED].rpartition(' ')[0]} …"
    about = (f" by {author}" if author else "") + (f" on “{on}”" if on else "")
    return f"[Comment{about}: {text}]" if text else ""


def tick(is_ticked: object) -> str:
    return "☒" if is_ticked else "☐"
