"""Tells a header in unknown words, such as `entity1,relationship,entity2`, from a first triple."""

import re
from collections import Counter
from collections.abc import Sequence

from hoptrace.ingest.delimited import Row
from hoptrace.ingest.graph_files.columns import ROLE_NAMES, Column, Header
from hoptrace.ingest.limits import UnreadableFile

START, END = set(ROLE_NAMES["start"]) | {"subj"}, set(ROLE_NAMES["end"]) | {"obj", "destination"}
NODE_WORDS = START | END | {"entity", "node", "vertex", "concept", "name", "id", "value", "e", "h", "t"}
RELATION_WORDS = {"relation", "relationship", "predicate", "rel", "pred", "edge", "verb", "attribute"}
# These name a column, but are relations too: "Ada, type, Person".
LINK_WORDS = RELATION_WORDS | set(ROLE_NAMES["type"]) | {"link", "property", "name", "id"}
FEWEST_TO_COMPARE = 4


def unknown_header(source: str, first: Sequence[str], rest: Sequence[Row]) -> Header | None:
    """None if the row is a triple."""
    cells = list(first[:3])
    later = [row.cells for row in rest if row.cells[:3] != cells]
    if any(cell in row for row in later for cell in cells):
        return None
    words = [set(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_]+", cell)) for cell in cells]
    words = [{word.lower() for word in found} - {"a", "b"} for found in words]
    for link in (1, 2, 0):
        start, end = (at for at in range(3) if at != link)
        names_link = words[link] <= LINK_WORDS and words[link] & RELATION_WORDS
        names_ends = all(words[at] and words[at] <= NODE_WORDS for at in (start, end))
        names_ends = names_ends or bool(words[start] & START and words[end] & END)
        if (names_link and (link == 1 or words[start] == words[end])) or (
            names_ends
            and words[link]
            and (words[link] <= LINK_WORDS or (link == 1 and words[start] == words[end]))
        ):
            if words[start] & END and words[end] & START:
                start, end = end, start
            roles = {start: "start", link: "type", end: "end"}
            return Header(list(first), tuple(Column("", roles[at]) for at in range(3)))
    relations = Counter(row[1] for row in later if len(row) > 1)
    if len(later) >= FEWEST_TO_COMPARE and min(relations.values(), default=0) > 1:
        reason = "may be a header or a triple. Start the file with the header subject, relation, object."
        raise UnreadableFile(source, f"{', '.join(cells)!r} {reason}")
    return None
