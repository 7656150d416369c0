"""What a PDF's printed tables of contents list, and what stands at the top of many of its pages."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from hoptrace.ingest.formats.pdf_layout import Pages
from hoptrace.ingest.formats.pdf_lines import Line
from hoptrace.text.numbering import numbering_of

ENTRY = re.compile(r"(.*?[^\W\d_].*?)[ .]* (?:[A-Z]-)?(\d{1,3})")
FEWEST_ENTRIES = 5
TOP_LINES = 4
LONGEST_LINE = 300


def letters(text: str) -> str:
    """What two printings of one title share."""
    return "".join(filter(str.isalnum, text.casefold()))


class Contents:
    def __init__(self, pages: Pages, printed: Pages) -> None:
        """`printed` is the pages with their running heads still on them."""
        self._titles: list[str] = []
        self._entries: set[int] = set()
        self._tops = Counter(key for page in printed for key in {letters(x.text) for x in page[:TOP_LINES]})
        self._page_count = len(pages)
        for page in pages:
            self._read(page)
        self._titles.sort()

    def holds(self, line: Line) -> bool:
        """Whether the line is part of a table of contents."""
        return id(line) in self._entries or "." * 8 in line.text

    def lists(self, title: str) -> bool:
        """An entry may say more than the heading does, such as the years that it covers."""
        key = letters(title)
        at = bisect_left(self._titles, key)
        return len(title.split()) > 2 and at < len(self._titles) and self._titles[at].startswith(key)

    def is_running(self, line: Line) -> bool:
        return self._tops[letters(line.text)] >= 3

    def is_on_most_pages(self, line: Line) -> bool:
        return self._tops[letters(line.text)] > max(3, self._page_count / 3) and not self.lists(line.text)

    def listed_title(self, page: list[Line]) -> Line | None:
        """The line at the top of a page that a table of contents names, whatever its type."""
        for line in page[:TOP_LINES]:
            words = line.pieces[0].text
            is_other = self.holds(line) or line.is_row
            if words[0].isupper() and not is_other and self.lists(words):
                return line
        return None

    def _read(self, page: list[Line]) -> None:
        """A table of contents is lines that each end in one number, which never falls."""
        found = [
            (at, match[1], int(match[2]))
            for at, line in enumerate(page)
            if len(line.text) < LONGEST_LINE and line.text[-1].isdigit()
            if (line.is_row or "..." in line.text) and not line.pieces[-2:][0].text.strip("$ ,").isdigit()
            if (match := ENTRY.fullmatch(re.sub(r"\.{3,}", " ", line.text)))
        ]
        rises = sum(above[2] <= below[2] for above, below in pairwise(found))
        if len(found) < FEWEST_ENTRIES or rises < 0.9 * (len(found) - 1):
            return
        first, last = found[0][0], found[-1][0]
        self._titles.extend(letters(title) for _, title, _ in found)
        # The part that heads the first entries has no page number of its own.
        if first and numbering_of(found[0][1]):
            first = next((at for at in range(max(first - 2, 0), first) if numbering_of(page[at].text)), first)
        self._entries.update(map(id, page[first : last + 1]))
