"""How many evidence pages can be reached from a document's outline in two steps.

    python benchmarks/outline_reach.py FOLDER

FOLDER holds `docs/` and `questions.jsonl`, whose lines give a `file` and its `pages`. A reader sees the top
of the outline and opens one branch. Each view shows whole levels while they fit. A page is reached if an
entry in either view starts on it, or covers it within three pages.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.domain.outline import OutlineSection
from hoptrace.ingest.files import read_file
from hoptrace.text.outlines import outline_of

TOP_ENTRIES, BRANCH_ENTRIES, WIDEST_RANGE = 40, 50, 3


def view(sections: Sequence[OutlineSection], room: int) -> list[OutlineSection]:
    """A first level that does not fit is cut."""
    levels = sorted({section.level for section in sections})
    views = [[section for section in sections if section.level <= level] for level in levels]
    return next((shown for shown in reversed(views) if len(shown) <= room), views[0][:room] if views else [])


def is_reached(outline: Sequence[OutlineSection], page: int) -> bool:
    seen = top = view(outline, TOP_ENTRIES)
    for branch in top:
        inside = [s for s in outline if branch.start <= s.start < branch.end and s.level > branch.level]
        seen = seen + view(inside, BRANCH_ENTRIES)
    ranges = [(section.page or 0, section.last_page or 0) for section in seen]
    return any(first == page or first < page <= last < first + WIDEST_RANGE for first, last in ranges)


def main(folder: Path) -> None:
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    wanted = [(question["file"], page) for question in questions for page in question["pages"]]
    outlines = {
        name: outline_of(item)
        for name in sorted(dict(wanted))
        for item in read_file(folder / "docs" / name)
        if isinstance(item, Document)
    }
    missed = [(name, page) for name, page in wanted if not is_reached(outlines[name], page)]
    for name, page in missed:
        print(f"missed: {name}, page {page}")
    print(
        f"{len(wanted) - len(missed)} of {len(wanted)} evidence pages ({1 - len(missed) / len(wanted):.1%})"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
