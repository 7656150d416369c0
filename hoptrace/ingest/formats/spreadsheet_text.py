"""CSV and TSV."""

from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.ingest.delimited import read_rows
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.tables import table_paragraphs
from hoptrace.ingest.text_file import read_text


def read(path: Path) -> Iterator[Document]:
    outline = Outline(path)
    outline.paragraphs(table_paragraphs(row.cells for row in read_rows(path, read_text(path))))
    yield outline.document()
