"""DOC, the document of Word 97 to 2003."""

from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats import rich_text
from hoptrace.ingest.formats.converted import Converter
from hoptrace.ingest.text_file import read_bytes

# anydoc does not tell whether a file has any of these.
UNREAD = (
    "any comments, text boxes and page headers. In a .doc file, hidden, deleted, raised and Symbol-font text "
    "reads as plain text: save it as .docx to tell them apart"
)


def read(path: Path) -> Iterator[Document]:
    data = read_bytes(path)
    if data.startswith(b"{\\rtf"):  # programs often save RTF under this name
        yield from rich_text.read(path)
        return
    converter = Converter(path)
    if data.strip():
        converter.outline.left_out.add(UNREAD)
    yield converter.document(data)
