"""JSON and JSONL: each record is a document."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.markdown import with_tables
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.metadata import plain_metadata
from hoptrace.ingest.records import TEXT_FIELDS, Json, Record, field_key, scan_records
from hoptrace.ingest.text_file import read_text

ID_FIELDS = ("id", "doc_id", "document_id")
TITLE_FIELDS = ("title", "headline")
DATE_FIELDS = ("date", "published", "published_at", "publication_date", "created_at")
TEXT_KEYS = {field_key(name) for name in TEXT_FIELDS}
OWN_KEYS = TEXT_KEYS | {field_key(name) for name in (*ID_FIELDS, *TITLE_FIELDS)}


def read(path: Path) -> Iterator[Document | Failure]:
    first_lines: dict[str, int] = {}
    on_line: Counter[int] = Counter()
    is_empty = True
    for record in _with_fields_beside(scan_records(path, read_text(path))):
        is_empty = False
        if isinstance(record, Failure):
            yield record
            continue
        on_line[record.line] += 1
        document = _document(record, on_line[record.line])
        if not document.text.strip():
            yield Failure(record.place, "the record has no text.")
        elif document.id in first_lines:
            reason = f"the id {document.id!r} is already used on line {first_lines[document.id]}."
            yield Failure(record.place, reason)
        else:
            first_lines[document.id] = record.line
            yield with_tables(document)
    if is_empty:
        raise UnreadableFile(path, "empty: it holds no records.")


def _with_fields_beside(items: Iterator[Record | Failure]) -> Iterator[Record | Failure]:
    """The fields beside an array are a record of their own, unless they only count its records."""
    last, count = None, 0
    for item in items:
        last, count = item if isinstance(item, Record) else last, count + 1
        yield item
    if last and any(value not in (count, None, "", [], {}) for value in last.beside.values()):
        text = "\n".join(_lines("", dict(last.beside)))
        yield Record(last.path, 1, {"id": f"{last.path}#fields", "text": text})


def _document(record: Record, position_on_line: int) -> Document:
    nested = record.get("metadata", "meta")
    metadata = Record(record.path, record.line, nested if isinstance(nested, dict) else {})
    suffix = f".{position_on_line}" if position_on_line > 1 else ""
    return Document(
        id=record.text(*ID_FIELDS) or f"{record.path}#{record.line}{suffix}",
        text=_text(record),
        title=record.text(*TITLE_FIELDS) or metadata.text(*TITLE_FIELDS),
        source=str(record.path),
        line=record.line,
        is_record=True,
        date=iso_date(record.text(*DATE_FIELDS) or metadata.text(*DATE_FIELDS)),
        metadata=plain_metadata({**record.beside, **metadata.fields, **_other_fields(record)}),
    )


def _other_fields(record: Record) -> dict[str, Json]:
    """Those that are not already its id, title or text."""
    used = [record.get(*names) for names in (ID_FIELDS, TITLE_FIELDS, TEXT_FIELDS)]
    return {
        name: value
        for name, value in record.fields.items()
        if not (field_key(name) in OWN_KEYS and value in used)
        and not (field_key(name) in ("metadata", "meta") and isinstance(value, dict))
    }


def _text(record: Record) -> str:
    value = record.get(*TEXT_FIELDS)
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(map(str, value))
    if value is None and any(field_key(name) in TEXT_KEYS for name in record.fields):
        return record.text(*TITLE_FIELDS)
    return "\n".join(_lines("", dict(record.fields)))


def _lines(name: str, value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _lines(f"{name}.{key}" if name else key, item)
    elif isinstance(value, list):
        if any(isinstance(item, list | dict) for item in value):
            for item in value:
                yield from _lines(name, item)
        elif value:
            yield f"{name}: {', '.join(str(item) for item in value if item is not None)}"
    elif value not in (None, ""):
        yield f"{name}: {value}"
