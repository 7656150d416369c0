"""Plain text, kept as it is, with a section at each chapter line."""

import re
from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document, Section
from hoptrace.ingest.formats.markdown import with_tables
from hoptrace.ingest.text_file import read_text

NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen|twenty|thirty|forty|fifty"
)
# After the number comes nothing, punctuation or a capital: "Chapter 3 explains" is prose.
CHAPTER_LINE = re.compile(
    r"^[ \t\u3000]{0,40}(?:"
    rf"(?=[A-Z])(?i:(?P<outer>part|book|volume|act)|chapter|stave|canto|scene) "
    rf"(?:\d+|[IVXLC]+|(?i:(?:{NUMBER_WORDS})(?:-\w+)?))(?:[.:]|[.:]? +[-–—A-Z\"“‘'].{{0,100}})?"
    r"|第[\d〇零一二三四五六七八九十百千两]{1,8}(?:(?P<outer_chinese>[卷部篇])|[回章节])"
    r"(?:[ \t\u3000：:、][^\n。]{0,60})?"
    r")[ \t]*$",
    re.MULTILINE,
)


def read(path: Path) -> Iterator[Document]:
    text = read_text(path)
    yield with_tables(Document(str(path), text, source=str(path), line=1, sections=tuple(_chapters(text))))


def _chapters(text: str) -> Iterator[Section]:
    outer: tuple[str, ...] = ()
    for match in CHAPTER_LINE.finditer(text):
        start = match.start()
        # In wrapped prose, a line can begin with "Chapter 3." by chance.
        if "第" not in match[0] and start > 1 and text[text.rfind("\n", 0, start - 1) + 1 : start].strip():
            continue
        heading = " ".join(match[0].split())
        if match["outer"] or match["outer_chinese"]:
            outer = (heading,)
            yield Section(start, outer)
        else:
            yield Section(start, (*outer, heading))
