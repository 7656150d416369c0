"""Prevents CSV formula injection: a leading apostrophe makes a spreadsheet treat a cell as text."""

import re

# Apostrophes already in front get one more, so that reading gives back exactly what was written.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][-+]?\d+)?")


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
