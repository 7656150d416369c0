"""Rows of a CSV or TSV file, whatever its separator."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hoptrace.ingest.limits import MAX_FILE_BYTES, UnreadableFile, place
from hoptrace.ingest.text_file import unfenced

SEPARATORS = ("\t", ";", ",", "|")
SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
SAMPLE_CHARACTERS = 32 * 1024


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: Path, text: str) -> Iterator[Row]:
    """The rows that hold anything, with their cells stripped."""
    from clevercsv import Detector

    text = unfenced(text)
    separators = list(SEPARATORS)
    if hint := SEPARATOR_HINT.match(text):
        separators, text = [hint[1]], "\n" + text[hint.end() :]
    sample = text[: text.find("\n", SAMPLE_CHARACTERS) + 1 or None][: 8 * SAMPLE_CHARACTERS].strip("\n")
    if not sample.strip():
        return
    dialect = Detector().detect(sample, delimiters=separators)
    if dialect is None:
        raise UnreadableFile(path, "its separator is unclear. Name it in a first line such as: sep=;")
    # Files split by tabs or bars are often written with no quoting, and then a quote is just text.
    is_quoted = dialect.quotechar == '"' or dialect.delimiter not in ("\t", "|")
    csv.field_size_limit(MAX_FILE_BYTES)  # the default is less than an article
    ends = re.escape(dialect.delimiter or "") + r"\n"
    # A quote in the middle of a quoted cell can only be an escaped one.
    has_escapes = dialect.escapechar == "\\" or bool(
        re.search(rf'(?:^|[{ends}])"[^"\n]*\\"[^"\s{ends}]', sample)
    )
    lines = _Lines(_with_plain_backslashes_kept(text, ends) if has_escapes else text)
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter or "\0",  # one column: clean text has no NUL
        escapechar="\\" if has_escapes else None,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    line = 1
    for cells in reader:
        if lines.ran_out:
            raise UnreadableFile(place(path, line), 'a quote (") opens here and is never closed.')
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(line, stripped)
        line = reader.line_num + 1


def _with_plain_backslashes_kept(text: str, ends: str) -> str:
    """A writer that escapes with backslashes doubles its own. Where one has not, only quotes are escaped."""
    if "\\" not in re.sub(rf'\\[\\"{ends}]', "", text):
        return text
    # A backslash before a cell's closing quote ends a path, unless it closes a pair of escaped quotes.
    escape = rf'\\"(?=[^{ends}])'
    pattern = re.compile(rf'({escape})(?:([^"\n]*)(\\"))?|\\')
    return pattern.sub(
        lambda found: (
            found[1] + (found[2] or "").replace("\\", "\\\\") + (found[3] or "") if found[1] else "\\\\"
        ),
        text,
    )


class _Lines:
    """The csv module asks for a line past the last, within a row, only when a quote is open."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.ran_out = False

    def __iter__(self) -> Iterator[str]:
        yield from io.StringIO(self._text)
        self.ran_out = True
