"""What a table is about and the units of its figures, from the lines over it."""

import re
from collections.abc import Sequence

from hoptrace.ingest.table_headers import is_bracketed
from hoptrace.ingest.text_file import one_line
from hoptrace.text.sentences import sentences

LONGEST_CAPTION = 250  # it goes with every passage of the table
LOOK_BACK = 2000


def caption_of(before: str, stated: str = "", titles: Sequence[str] = ()) -> str:
    """`before` is the text between the last heading or table and this table."""
    lead_in = _lead_in(before[-LOOK_BACK:])
    if stated:
        lead_in = [line for line in lead_in if line in stated or is_bracketed(line) or line.endswith("):")]
    parts = [line for line in lead_in if line not in stated]
    caption = " ".join(dict.fromkeys(filter(None, (stated, *parts, *titles))))
    if len(caption) <= LONGEST_CAPTION:
        return caption
    half = LONGEST_CAPTION // 2  # the subject comes first, and the units last
    return f"{caption[:half].rpartition(' ')[0]} … {caption[-half:].partition(' ')[2]}"


def _lead_in(before: str) -> list[str]:
    lines: list[str] = []
    for paragraph in reversed([line for part in re.split(r"\n\s*\n", before) if (line := one_line(part))]):
        found = sentences(paragraph, 0, len(paragraph))
        last = paragraph[slice(*found[-1])]
        if last.endswith((":", "：", ").")) or (len(found) == 1 and len(last) <= LONGEST_CAPTION):
            lines.insert(0, last)
        if not is_bracketed(paragraph):  # a line of units stands under a title
            break
    return lines
