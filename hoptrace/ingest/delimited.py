"""Rows of a CSV or TSV file, whatever its separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from hoptrace.ingest.limits import MAX_FILE_BYTES, UnreadableFile, place
from hoptrace.ingest.text_file import unfenced

SEPARATORS = ("\t", ";", ",", "|")
SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 256 * 1024


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(path: Path, text: str) -> Iterator[Row]:
    """The rows that hold anything, with their cells stripped."""
    csv.field_size_limit(MAX_FILE_BYTES)  # the default is less than an article
    text = unfenced(text)
    if hint := SEPARATOR_HINT.match(text):
        separator, text = hint[1], "\n" + text[hint.end() :]
    else:
        separator = _separator(text[:SAMPLE_CHARACTERS], "\t" if path.suffix.lower() == ".tsv" else ",")
    quoted = separator == "," or _quotes_are_syntax(text, separator)
    lines = _Lines(text)
    reader = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    line = 1
    for cells in reader:
        if lines.ran_out:
            raise UnreadableFile(place(path, line), 'a quote (") opens here and is never closed.')
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(line, stripped)
        line = reader.line_num + 1


class _Lines:
    """The csv module asks for a line past the last, within a row, only when a quote is open."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.ran_out = False

    def __iter__(self) -> Iterator[str]:
        yield from io.StringIO(self._text)
        self.ran_out = True


def _separator(sample: str, usual: str) -> str:
    """The one that splits most rows into the same number of cells. csv.Sniffer trips on title rows."""

    def fit(separator: str) -> tuple[float, bool, int]:
        rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in islice(rows, SAMPLE_ROWS) if any(row)]
        counts = Counter(width for width in widths if width > 1)
        if not counts:
            return 0, separator == usual, 0
        width, count = counts.most_common(1)[0]
        # Text holds commas by chance far more often than tabs.
        return round(count / len(widths), 1), separator == "\t", width

    return max(SEPARATORS, key=fit)


def _quotes_are_syntax(text: str, separator: str) -> bool:
    """Files split by tabs or bars are often written with no quoting, and then a quote is just text."""
    if '"' not in text or separator == ";":
        return True
    padded = re.sub(rf'" +(?={re.escape(separator)}|\n)', '"', text)
    try:
        for _ in csv.reader(io.StringIO(padded), delimiter=separator, skipinitialspace=True, strict=True):
            pass
    except csv.Error:
        return False
    return True
