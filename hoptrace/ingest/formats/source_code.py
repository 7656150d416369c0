"""Source code, YAML and other settings, kept as they are, so that a citation's line is the file's."""

from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.ingest.text_file import read_text


def read(path: Path) -> Iterator[Document]:
    yield Document(str(path), read_text(path), source=str(path), line=1)
