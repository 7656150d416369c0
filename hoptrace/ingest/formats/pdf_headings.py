"""Which paragraphs of a PDF are headings, by their type, their numbers and the table of contents."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from hoptrace.ingest.formats.pdf_contents import Contents
from hoptrace.ingest.formats.pdf_layout import Typography
from hoptrace.ingest.formats.pdf_lines import Line
from hoptrace.ingest.formats.pdf_tables import Grid, Parts, with_tables
from hoptrace.text.numbering import ATTACHMENTS, RANKS, numbering_of

MAX_HEADING = 150
MAX_NUMBERED_HEADING = 200
MAX_MINOR_HEADING = 400
CAPTION = re.compile(r"(?i)(?:table|figure|fig\.|chart) [A-Z]?\d")
CONTINUED = re.compile(r"(?i)[(\-–—] ?(?:continued|cont['’]d)\)?$")
BRACKETED = re.compile(r"\(.*\)")
UNITS = re.compile(r" \((?:[^()]* )?[Ii]n [^()]*\).*")  # and what follows them is a table's header


class Style(NamedTuple):
    """Sorts the more prominent first."""

    smallness: int
    is_flush: bool  # not centred
    is_light: bool
    has_lower_case: bool
    is_italic: bool
    is_indented: bool


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph. One with no lines is a heading that the page does not print."""

    lines: list[Line]
    text: str
    page: int  # an index
    style: Style
    title: str = ""  # if it is a heading
    is_minor: bool = False  # a heading of the outline only, which starts no passage
    is_listed: bool = False  # in a table of contents
    is_on_contents_page: bool = False
    opens_page: bool = False
    is_leaf: bool = False  # no later heading stands under it
    level: int = 0


Page = list[Block | Grid]


def page_of(index: int, lines: list[Line], parts: Parts, typography: Typography, contents: Contents) -> Page:
    """The page's paragraphs and tables, with a title for each paragraph that looks like a heading."""
    listed = contents.listed_title(lines)
    if listed and not any(listed in part for part in parts if isinstance(part, list)):
        after = lines.index(listed) + 1  # it was taken for the top of a table's header
        parts = [lines[:after], *with_tables([lines[after:]])[0]]
    margins, page = typography.margins(lines), Page()
    entries = max((line.baseline for line in lines if contents.holds(line)), default=math.inf)
    for part in parts:
        if isinstance(part, Grid):
            page.append(part)
            continue
        for paragraph in typography.paragraphs(part, margins):
            for own in _apart(paragraph, listed, contents):
                text = typography.join(own)
                block = Block(own, text, index, _style(own, text, lines, typography))
                if listed and listed is own[0]:
                    block.title = listed.pieces[0].text if len(listed.pieces) > 1 else text
                    block.style = block.style._replace(is_light=False)
                elif not contents.holds(own[0]) and not contents.is_on_most_pages(own[0]):
                    _judge(block, lines, typography.body_size)
                block.title = UNITS.sub("", block.title)
                block.opens_page = own[0] in lines[:2]
                block.is_listed = contents.lists(block.title)
                block.is_leaf = not numbering_of(text) and 0 <= own[-1].baseline - entries < 8 * own[-1].size
                block.is_on_contents_page = entries < math.inf
                page.append(block)
    return page


def _apart(paragraph: list[Line], listed: Line | None, contents: Contents) -> Iterator[list[Line]]:
    """Headings that stand one under another may have been read as one paragraph."""
    cuts = [
        at
        for at, line in enumerate(paragraph[1:], start=1)
        if line is listed
        or (line.is_bold and (_is_division(line.text) or (at == 1 and contents.is_running(paragraph[0]))))
    ]
    for start, end in pairwise([0, *cuts, len(paragraph)]):
        yield paragraph[start:end]


def _is_division(text: str) -> bool:
    """Whether it opens as "Item 7. Results" does, and "Item 7 of this report" does not."""
    number = numbering_of(text)
    return bool(number and number.word and re.match(r"$|[^\Wa-z]|\[", text[number.end :]))


def _style(lines: list[Line], text: str, page: list[Line], typography: Typography) -> Style:
    first, (left, right) = lines[0], typography.edges
    size, indent = first.size, first.left - left
    is_centred = indent > 3 * size and abs(indent - (right - first.right)) < 4 * size
    # The second of two columns starts near the middle too.
    is_centred = (
        is_centred and sum(abs(line.left - first.left) < 1 and len(line.text) > 40 for line in page) < 4
    )
    return Style(
        -round(size),
        not is_centred,
        not all(line.is_bold for line in lines),
        not text.partition(" (")[0].isupper(),
        all(line.is_italic for line in lines),
        not is_centred and size / 2 < indent < 8 * size,
    )


def _judge(block: Block, page: list[Line], body_size: float) -> None:
    first, style = block.lines[0], block.style
    text = UNITS.sub("", block.text) if len(block.text) <= MAX_MINOR_HEADING else block.text
    if text[0].islower() or text[0] in "•◦▪■●‣☐☒" or sum(map(str.isalpha, text)) < max(2, len(text) / 2):
        return
    if (
        BRACKETED.fullmatch(text)
        or CAPTION.match(text)
        or CONTINUED.search(text)
        or text.endswith((",", ";"))
    ):
        return
    # A page that is all table may be set smaller, with its title.
    smallest = body_size * (0.75 if first in page[:3] and not style.is_flush else 0.85)
    stands_out = first.size > body_size * 1.15 or (first.size > smallest and not style.is_light)
    is_sentence = text.endswith(":") or (text.endswith(".") and len(text.split()) > 12)
    number = numbering_of(text)
    if number and _is_division(text) and len(text) <= MAX_NUMBERED_HEADING:
        if number.word in ATTACHMENTS:  # elsewhere it is a mention, or the label of the whole file
            is_heading = block.page > 0 and first in page[:3] and (stands_out or not is_sentence)
        else:
            is_plain = (
                number.word in RANKS and not is_sentence and not first.is_row and not text.endswith(")")
            )
            is_heading = stands_out or (is_plain and len(text) <= MAX_HEADING)
        block.title = text if is_heading else ""
        return
    # What is left of a table's header has cells, or stands where no line of prose starts.
    starts = (line.left for line in page if len(line.text) > 40 and line is not first)
    is_astray = style.is_flush and min((abs(first.left - x) for x in starts), default=0) > 6 * first.size
    if is_astray or len(first.pieces) > (2 if number else 1):
        return
    if stands_out and len(text) <= MAX_HEADING and not is_sentence:
        block.title = text
    elif (stands_out or style.is_italic) and len(text) <= MAX_MINOR_HEADING and first.size > body_size * 0.85:
        block.title, block.is_minor = text.removesuffix(":"), True


def drop_false_headings(pages: Sequence[Page], contents: Contents) -> None:
    """Takes the title from what only its neighbours show to be a cover, a running head or a caption."""
    if len(pages) > 2 and is_cover(pages[0]):
        for line in blocks_of(pages[:1]):
            line.title = line.title if numbering_of(line.title) else ""
    seen: set[str] = set()
    before_tables: list[Block] = []
    for page in pages:
        items = [item for item in page if isinstance(item, Grid) or not BRACKETED.fullmatch(item.text)]
        for at, (block, after) in enumerate(pairwise([*items, None])):
            if not isinstance(block, Block) or not block.title:
                continue
            if block.is_minor and not (isinstance(after, Block) and after.style > block.style):
                block.title = ""
            elif at < 3 and len(block.lines) == 1 and contents.is_running(block.lines[0]):
                is_over_title = isinstance(after, Block) and after.title and not numbering_of(after.title)
                if block.text in seen or (
                    is_over_title and not (block.is_listed or numbering_of(block.text))
                ):
                    block.title = ""
                seen.add(block.text)
            elif at > 2 and isinstance(after, Grid) and not (block.is_listed or numbering_of(block.text)):
                before_tables.append(block)
    # A type that mostly stands over tables is that of captions.
    uses = Counter(block.style for block in blocks_of(pages) if block.title)
    captions = Counter(block.style for block in before_tables)
    for block in before_tables:
        if captions[block.style] > max(uses[block.style] / 2, 1):
            block.title = ""


def join_labels(page: Page) -> None:
    """A label such as "ARTICLE IV" and the name on the line under it are one heading."""
    for label, name in pairwise(page):
        if isinstance(label, Block) and isinstance(name, Block) and is_label(label.title):
            is_name = (name.title or name.text.isupper()) and len(name.text) <= MAX_HEADING
            if is_name and not numbering_of(name.text) and not label.title.lower().startswith("part"):
                label.title, name.title = f"{label.title} {name.text}", ""


def is_label(text: str) -> bool:
    number = numbering_of(text)
    return number is not None and number.end == len(text)


def is_cover(page: Page) -> bool:
    """Centred lines in display type, and little prose."""
    blocks = blocks_of([page])
    displayed = sum(len(block.lines) for block in blocks if block.title and not block.style.is_flush)
    prose = sum(len(block.lines) for block in blocks if len(block.lines) > 3 and block.style.is_light)
    return displayed >= 3 and prose < sum(len(block.lines) for block in blocks) / 3


def blocks_of(pages: Sequence[Page]) -> list[Block]:
    return [item for page in pages for item in page if isinstance(item, Block)]
