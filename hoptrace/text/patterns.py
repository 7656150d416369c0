"""Exact text and regular expressions, on RE2, whose time is linear in the text."""

import re
from typing import Any

import re2

from hoptrace.domain.errors import UsageError
from hoptrace.domain.questions import is_text

LONGEST_PATTERN = 1000  # characters
LARGEST_PROGRAM = 20_000  # instructions; the time for each character may grow with them
_SPACE = r"[\t-\r\x1c-\x20\x85\p{Z}]+"  # what `str.split` splits at; RE2's \s is only ASCII
_ALIKE = {mark: f"[{marks}]" for marks in ("'‘’", '"“”', "-‐‑–—") for mark in marks}
_BAR = r"(?:\s*\|\s*|; [^;\n]*?: )"  # itself, or what stands between two cells of a stored row
_ESCAPE_CLASS_OR_BAR = re.compile(r"\\[^|]|\[(?:\\.|[^]\\])*]|(?P<bar> ?\\\| ?(?![*+?{]))")


def as_regex(text: str, any_marks: bool = False) -> str:
    """Letter case does not count, nor the kind of white space. `any_marks` adds quotes and dashes to that."""
    alike = _ALIKE if any_marks else {}
    words = ("".join(alike.get(sign) or re2.escape(sign) for sign in word) for word in text.split())
    return "(?i)" + _SPACE.join(words)


def as_shown(text: str, is_regex: bool) -> str:
    """The regex for what a model looks for. It is shown a table's rows with bars between their cells."""
    if is_regex:
        return "(?i)" + _ESCAPE_CLASS_OR_BAR.sub(lambda found: _BAR if found["bar"] else found[0], text)
    return _BAR.join(as_regex(part, any_marks=True) for part in text.split("|"))


def check_pattern(text: str) -> None:
    if not text.strip() or not is_text(text):
        raise UsageError("There is no text to find.")
    if len(text) > LONGEST_PATTERN:
        raise UsageError(
            f"The text to find has {len(text):,} characters, and the limit is {LONGEST_PATTERN:,}."
        )


def compiled(regex: str) -> Any:
    """In it, ^ and $ are the ends of a line."""
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        pattern = re2.compile(f"(?m){regex}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise UsageError(
            f"This is not a regular expression: {cause}. Lookarounds and backreferences are not supported."
        ) from None
    if pattern.programsize > LARGEST_PROGRAM:
        raise UsageError("This regular expression is too large. Lower its counts of repeats.")
    if pattern.fullmatch(""):
        raise UsageError("This regular expression matches empty text, and so matches everywhere.")
    return pattern
