"""How a PDF's headings nest: by its bookmarks, then by their numbers, then by their type."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hoptrace.ingest.formats.pdf_contents import FEWEST_ENTRIES, letters
from hoptrace.ingest.formats.pdf_file import Bookmark
from hoptrace.ingest.formats.pdf_headings import MAX_NUMBERED_HEADING, Block, Page, Style, blocks_of
from hoptrace.text.numbering import ATTACHMENTS, RANKS, Numbering, numbering_of

NO_DIVISION = max(RANKS.values()) + 1
ENTRY_LETTERS = 20  # an entry may shorten its heading
NO_STYLE = Style(0, *[False] * 5)


class _Rank(NamedTuple):
    """Sorts the outer first."""

    bookmark: float
    division: int
    is_minor: bool
    type: tuple[int, ...]  # size, and whether it is centred
    depth: float  # of its number: 2 for "4.1"
    style: Style


def set_levels(pages: Sequence[Page], bookmarks: Sequence[Bookmark]) -> None:
    marked = _bookmarked(pages, bookmarks)
    _drop_entries(blocks_of(pages))
    headings = [block for block in blocks_of(pages) if block.title]
    numbers = [numbering_of(block.title) for block in headings]
    ranks = [
        _rank(block, number, marked.get(id(block), math.inf))
        for block, number in zip(headings, _with_numbers_lent(headings, numbers), strict=True)
    ]
    successors = _successors(numbers, ranks)
    unclosed: list[int] = []
    for at, block in enumerate(headings):
        # Whatever stands between "Note 4" and "Note 5" is part of note 4, in any type.
        before = next((depth for depth, other in enumerate(unclosed) if successors.get(other) == at), None)
        if before is not None:
            del unclosed[before:]
        else:
            peers = [
                other for other in unclosed if _are_peers(headings[other], block, ranks[other], ranks[at])
            ]
            while unclosed and successors.get(last := unclosed[-1], 0) < at:
                if not (ranks[last] >= ranks[at] or headings[last].is_leaf or (peers and last >= peers[0])):
                    break
                unclosed.pop()
        unclosed.append(at)
        block.level = len(unclosed)
    _gather_exhibits(pages, headings)


def _drop_entries(blocks: Sequence[Block]) -> None:
    """An entry whose page number was not seen is known by the heading that repeats it on a later page."""
    last = {letters(block.title)[:ENTRY_LETTERS]: block.page for block in blocks}
    divisions = [block for block in blocks if (number := numbering_of(block.title)) and number.word]
    repeated = [block for block in divisions if last[letters(block.title)[:ENTRY_LETTERS]] > block.page]
    on_page = Counter(block.page for block in repeated)
    for block in repeated:
        if block.is_on_contents_page or on_page[block.page] >= FEWEST_ENTRIES:
            block.title = ""


def _are_peers(one: Block, other: Block, rank: _Rank, other_rank: _Rank) -> bool:
    """Two of one size that the table of contents lists lie side by side, whatever else differs."""
    is_alike = rank[:2] == other_rank[:2] and rank.depth == other_rank.depth == math.inf
    are_listed = one.is_listed and other.is_listed
    # Capitals at the top of a page are a title, whether centred or not.
    are_titles = all(block.opens_page and not block.style.has_lower_case for block in (one, other))
    return is_alike and (are_listed or are_titles) and one.style.smallness == other.style.smallness


def _gather_exhibits(pages: Sequence[Page], headings: Sequence[Block]) -> None:
    """Exhibits go under one heading, in the part that lists them, so that they do not crowd the top."""
    exhibits = [at for at, block in enumerate(headings) if block.level == 1 and _is_exhibit(block)]
    if len(exhibits) < 3:
        return
    first = headings[exhibits[0]]
    part = max((at for at in range(exhibits[0]) if headings[at].level == 1), default=exhibits[0])
    is_listed = any("exhibit" in block.title.lower() for block in headings[part + 1 : exhibits[0]])
    for block in headings[exhibits[0] :]:
        block.level += 1 + is_listed
    page = pages[first.page]
    page.insert(page.index(first), Block([], "", first.page, NO_STYLE, "Exhibits", level=1 + is_listed))


def _is_exhibit(block: Block) -> bool:
    """One that has a number is a document filed with this one, and may have an "Exhibit A" of its own."""
    return bool(re.match(r"(?i)exhibit \d", block.title))


def _rank(block: Block, number: Numbering | None, bookmark: float) -> _Rank:
    division = RANKS.get(number.word, NO_DIVISION) if number else NO_DIVISION
    depth = len(number.numbers) if number else math.inf
    if division == NO_DIVISION:
        return _Rank(bookmark, division, block.is_minor, block.style[:2], depth, block.style)
    return _Rank(bookmark, 0 if _is_exhibit(block) else division, False, (), 0, NO_STYLE)


def _with_numbers_lent(
    headings: Sequence[Block], numbers: Sequence[Numbering | None]
) -> list[Numbering | None]:
    """In a type that mostly has numbers, a heading with none ("References") ranks as those do."""
    uses: dict[Style, Counter[tuple[str, int] | None]] = defaultdict(Counter)
    examples = {number.series: number for number in numbers if number and number.word not in ATTACHMENTS}
    for block, number in zip(headings, numbers, strict=True):
        uses[block.style][number.series if number else None] += 1
    most_prominent = min((style.smallness for style, count in uses.items() if count.total() > 1), default=0)
    lent = {
        style: examples.get(series)
        for style, count in uses.items()
        for series, times in count.most_common(1)
        if series and times >= count.total() / 2 and style.smallness <= most_prominent
        if any(other.smallness > style.smallness for other in uses) or not series[0]
    }
    return [number or lent.get(block.style) for block, number in zip(headings, numbers, strict=True)]


def _successors(numbers: Sequence[Numbering | None], ranks: Sequence[_Rank]) -> dict[int, int]:
    """For each numbered heading, the next of its series, unless an outer division comes first."""
    successors: dict[int, int] = {}
    last: dict[tuple[str, int], tuple[int, Numbering]] = {}
    for at, (number, rank) in enumerate(zip(numbers, ranks, strict=True)):
        if number and number.word in ATTACHMENTS and rank.division:
            continue  # a schedule may stand between two items
        last = {series: held for series, held in last.items() if ranks[held[0]][:2] <= rank[:2]}
        if number and rank.division:
            if number.series in last and number.follows(last[number.series][1]):
                successors[last[number.series][0]] = at
            last[number.series] = at, number
    return successors


def _bookmarked(pages: Sequence[Page], bookmarks: Sequence[Bookmark]) -> dict[int, float]:
    """Makes a heading of each bookmark, in the paragraph that it names if any. Returns levels by `id`."""
    bookmarks = [mark for mark in bookmarks if mark.page < len(pages)]
    levels: dict[int, float] = {}
    named: list[Block | None] = []
    for mark in bookmarks:
        blocks = [block for block in blocks_of([pages[mark.page]]) if id(block) not in levels]
        named.append(_named(letters(mark.title), blocks))
        levels[id(named[-1])] = mark.level
    # A few, or ones that name what is not on their pages, would hide a better tree under them.
    if sum(map(bool, named)) < max(2, len(bookmarks) / 3) and any(block.title for block in blocks_of(pages)):
        return {}
    before: Block | None = None
    are_nested = any(mark.level > 1 for mark in bookmarks)
    for mark, block in zip(bookmarks, named, strict=True):
        if not block:
            page, block = pages[mark.page], Block([], "", mark.page, NO_STYLE)
            page.insert(page.index(before) + 1 if before and before.page == mark.page else 0, block)
        block.title, block.is_minor, block.is_leaf = (
            block.title or mark.title[:MAX_NUMBERED_HEADING],
            False,
            False,
        )
        block.style = NO_STYLE if are_nested else block.style  # type orders only a flat list
        levels[id(block)], before = mark.level, block
    # A division that has no bookmark lies as far out as its like, or else outermost.
    words = [(block, number.word) for block in blocks_of(pages) if (number := numbering_of(block.title))]
    usual = {word: levels[id(block)] for block, word in words if id(block) in levels}
    return {id(b): usual.get(word, 1) for b, word in words if word in usual or word in ATTACHMENTS} | levels


def _named(wanted: str, blocks: Sequence[Block]) -> Block | None:
    short = [(letters(block.text), block) for block in blocks if len(block.text) <= MAX_NUMBERED_HEADING]
    same = [block for own, block in short if own == wanted]
    alike = [
        block
        for own, block in short
        if block.title and (wanted in own or (own in wanted and len(own) > len(wanted) / 2))
    ]
    return next(iter(sorted(same, key=lambda block: not block.title) + alike), None)
