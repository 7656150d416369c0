"""Reads one file into documents, or into failures that say why it was skipped."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.left_out import but_for
from hoptrace.ingest.limits import UnreadableFile, check_file
from hoptrace.ingest.stated_dates import stated_date
from hoptrace.ingest.text_file import clean

# Raise it when a reader would give other text for the same file. Formats 1 and 2 count as 0.
READER_VERSION = 1

SOURCE_CODE = """
    yaml yml toml ini cfg conf properties tex py pyi js mjs cjs jsx ts tsx vue svelte css scss java kt kts
    scala groovy gradle c h cc cpp cxx hpp cs fs vb go rs swift m mm rb php pl pm lua r jl dart ex exs erl
    hs ml clj zig f90 cob sh bash zsh ps1 bat sql cypher graphql proto tf cmake
"""
# Module names in `formats`, imported lazily so that a parser library loads only when needed.
READERS = {
    "plain_text": (".txt", ".text", ".rst", ".log", ".adoc", ".org", ""),
    "markdown": (".md", ".markdown", ".mdx"),
    "json_records": (".json", ".jsonl", ".ndjson"),
    "spreadsheet_text": (".csv", ".tsv"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "mail": (".eml",),
    "mail_archive": (".mbox",),
    "outlook": (".msg",),
    "transcript": (".vtt", ".srt"),
    "epub": (".epub",),
    "open_document": (".odt", ".ods"),
    "rich_text": (".rtf",),
    "older_word": (".doc",),
    "older_workbook": (".xls",),
    "xml": (".xml",),
    "source_code": tuple(f".{suffix}" for suffix in SOURCE_CODE.split()),
    "archive": (".zip",),
    "image": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    "word": (".docx", ".docm"),
    "slides": (".pptx",),
    "workbook": (".xlsx", ".xlsm"),
}
READER_BY_SUFFIX = {suffix: reader for reader, suffixes in READERS.items() for suffix in suffixes}
SUPPORTED = "PDF, DOCX, PPTX, XLSX, EML, PNG, JPEG, HTML, Markdown, text, CSV, JSON or XML"


def read_file(path: Path) -> Iterator[Document | Failure]:
    """Never raises for bad input: what cannot be read becomes a `Failure`."""
    try:
        for item in _read(path):
            if isinstance(item, Document) and not item.text.strip():
                yield Failure(str(path), f"empty: it holds no text{but_for(item)}.")
            elif isinstance(item, Document) and not item.date:
                yield replace(item, date=stated_date(item))
            else:
                yield item
    except UnreadableFile as error:
        yield Failure(clean(error.source), error.reason, error.way_out)
    except ImportError:
        raise  # a broken installation is not the file's fault
    except Exception as error:  # on damaged files, parsers raise errors of every type
        detail = " ".join(clean(f"{type(error).__name__}: {error}").split())[:120]
        yield Failure(str(path), f"corrupt, or not a {path.suffix} file ({detail}).")


def _read(path: Path) -> Iterator[Document | Failure]:
    if clean(str(path)) != str(path):
        raise UnreadableFile(path, "its name is not valid Unicode text. Rename it.")
    if path.is_dir():
        raise UnreadableFile(path, "a folder that cannot be listed. Check its permissions.")
    reader = READER_BY_SUFFIX.get(path.suffix.lower())
    if reader is None:
        raise UnreadableFile(path, f"unsupported file type {path.suffix}. Save it as {SUPPORTED}.")
    check_file(path)
    yield from import_module(f"hoptrace.ingest.formats.{reader}").read(path)
