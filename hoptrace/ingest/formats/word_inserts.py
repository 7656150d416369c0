"""What a Word file shows but keeps in other parts: charts, SmartArt, and whole files set into its text."""

from email import message_from_bytes, policy
from io import BytesIO
from pathlib import Path

from hoptrace.domain.documents import Failure
from hoptrace.ingest.formats.charts import C, chart_caption, chart_grid
from hoptrace.ingest.formats.office_archive import parse_part
from hoptrace.ingest.formats.office_parts import Element, Part, smart_art, target
from hoptrace.ingest.formats.word_numbering import W
from hoptrace.ingest.formats.word_text import LEFT_OUT, WordText
from hoptrace.ingest.inner_files import read_inner, unpacking
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.text_file import decode

# By a word of the part's content type, since its name may be anything.
SUFFIXES = {"html": ".html", "rtf": ".rtf", "word": ".docx", "text/plain": ".txt", "xml": ".xml"}
WEB_ARCHIVES = ("message/rfc822", "multipart/related")


class Inserts:
    def __init__(self, path: Path, main: Part, shown: WordText, outline: Outline) -> None:
        self._path, self._main, self._shown, self._outline = path, main, shown, outline
        self._written: set[Element] = set()  # a text box is met twice: in its paragraph, and by itself

    def write(self, block: Element) -> None:
        for element in block.iter(W + "altChunk", C + "chart", "{*}relIds"):
            if element in self._written or any(outer.tag in LEFT_OUT for outer in element.iterancestors()):
                continue
            self._written.add(element)
            if self._shown.is_hidden(element):
                self._outline.left_out.add("hidden drawings")
            elif element.tag.endswith("relIds"):
                self._outline.paragraphs(smart_art(element, self._main))
            elif (part := target(self._main, element)) is None:
                self._outline.left_out.add("linked documents")
            elif element.tag == W + "altChunk":
                self._write_file(part)
            else:
                chart = parse_part(part.blob)
                self._outline.table(chart_grid(chart), chart_caption(chart), 1)

    def _write_file(self, part: Part) -> None:
        data, kind = part.blob, part.content_type.lower()
        if kind in WEB_ARCHIVES and (
            page := message_from_bytes(data, policy=policy.default).get_body(("html",))
        ):
            content = page.get_payload(decode=True)
            assert isinstance(content, bytes)
            data, kind = decode(content, page.get_content_charset()).encode("utf-8-sig"), "html"
        suffix = next((suffix for word, suffix in SUFFIXES.items() if word in kind), ".unknown")
        with unpacking(self._path) as allowance:
            allowance.take(self._path, len(data), 1)
            items = list(read_inner(BytesIO(data), suffix, part.partname))
        for item in items:
            if not isinstance(item, Failure):
                self._outline.include(item)
            elif item.reason != "empty: it holds no text.":
                self._outline.left_out.add("embedded parts that cannot be read", item.source)
