"""The numbers that a PDF's pages bear, which a cover or a preface sets apart from their places."""

import re
from collections.abc import Sequence

from hoptrace.ingest.formats.pdf_layout import Pages, edge_lines
from hoptrace.ingest.formats.pdf_lines import Line

NUMBER = r"((?:[A-Z]{1,2}-)?)(\d{1,4})"
ALONE = re.compile(rf"(?i:page )?[-–— ]*{NUMBER}[-–— ]*(?:(?:of|/) ?\d+)?")
IN_FOOTER = re.compile(rf"(?:^|.* ){NUMBER}$"), re.compile(rf"{NUMBER} ")
REACH = 2  # pages on each side, of which two must count along


def printed_numbers(pages: Pages, labels: Sequence[str]) -> tuple[str, ...]:
    """Empty for a page whose number is its place. `labels`, the file's own, serve where none is printed."""
    series = [{(mark, number - at) for mark, number in _numbers(page)} for at, page in enumerate(pages)]
    found = []
    for at, own in enumerate(series):
        near = series[max(at - REACH, 0) : at + REACH + 1]
        counted = [f"{mark}{first + at}" for mark, first in own if sum((mark, first) in s for s in near) > 2]
        number = counted[0] if len(counted) == 1 else labels[at] if labels else ""
        found.append("" if number == str(at + 1) else number)
    return tuple(found) if any(found) else ()


def _numbers(page: list[Line]) -> list[tuple[str, int]]:
    lines = [line for line in edge_lines(page) if len(line.pieces) < 4 and not line.table]
    matches = [ALONE.fullmatch(line.pieces[at].text) for line in lines for at in (0, -1)]
    foot = min((line.baseline for line in page), default=0) + 2
    matches += [form.match(line.text) for line in lines if line.baseline < foot for form in IN_FOOTER]
    return [(match[1], int(match[2])) for match in matches if match]
