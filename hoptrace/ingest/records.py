"""JSON objects from a file: one to a line, in an array, or in an array under one key."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from hoptrace.domain.documents import Failure
from hoptrace.ingest.limits import MAX_NESTING, UnreadableFile, place
from hoptrace.ingest.text_file import clean, read_text, unfenced

Json = str | int | float | bool | None | list["Json"] | dict[str, "Json"]

DECODER = json.JSONDecoder(strict=False)  # raw tabs inside strings are common, and harmless
GAP = re.compile(r"(?:[\s,\ufeff]+|(?://|#).*)*")  # between records: space, commas and comments
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels. Flatten it."
TEXT_FIELDS = ("text", "page_content", "content", "contents", "body", "paragraph_text", "passage")


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """`Page Content`, `pageContent` and `page_content` are one name."""
    return re.sub(r"[\s_-]+", "", name).casefold()


@dataclass(frozen=True, slots=True)
class Record:
    path: Path
    line: int
    fields: Mapping[str, Json]
    beside: Mapping[str, Json] = field(default_factory=dict)  # the fields around the array that it is in

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    def get(self, *names: str) -> Json:
        """The value of the first of `names` that has one, however the file spells that name."""
        if (exact := self.fields.get(names[0])) not in (None, ""):
            return exact
        folded = {field_key(name): value for name, value in self.fields.items()}
        values = (folded.get(field_key(name)) for name in names)
        return next((value for value in values if value not in (None, "")), None)

    def text(self, *names: str) -> str:
        """A string or number as text; empty if it is missing or of another type."""
        return _as_text(self.get(*names))

    def texts(self, *names: str) -> list[str]:
        """A list of strings or numbers; a single value counts as a list of one."""
        value = self.get(*names)
        return [text for item in (value if isinstance(value, list) else [value]) if (text := _as_text(item))]


def _as_text(value: Json) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # data frames write the id 7 as 7.0
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()


def read_records(path: str | Path) -> list[Record]:
    """Every record of a file. The first broken one raises `InputError`, naming its line."""
    return list(all_or_error(scan_records(Path(path), read_text(path))))


def all_or_error(items: Iterator[Record | Failure]) -> Iterator[Record]:
    for item in items:
        if isinstance(item, Failure):
            raise UnreadableFile(item.source, item.reason)
        yield item


def scan_records(path: Path, text: str) -> Iterator[Record | Failure]:
    """The records of `text`, with a `Failure` for each malformed one."""
    text = unfenced(text)
    try:
        values, beside = _whole_values(text)
        beside = _cleaned(beside, MAX_NESTING)
    except (ValueError, RecursionError) as error:
        if _has_a_record_to_a_line(text):
            yield from _scan_lines(path, text)
        else:
            yield Failure(place(path, getattr(error, "lineno", 1)), _fault(error))
        return
    line, counted = 1, 0
    for offset, value in values:
        line += text.count("\n", counted, offset)
        counted = offset
        yield _record(path, line, value, beside)


def _whole_values(text: str) -> tuple[list[tuple[int, Json]], Json]:
    """Each with its offset; and the fields beside them, if they are an array under a key."""
    values = list(_values_from(text, 0))
    if len(values) != 1:
        return values, None
    offset, value = values[0]
    if _holds_records(value):
        return list(_values_from(text, offset + 1, "]")), None
    if isinstance(value, list):
        return [(offset, {"items": value})] if value else [], None
    if isinstance(value, dict) and (key := _wrapper_key(value)):
        opening = re.search(re.escape(json.dumps(key)) + r"\s*:\s*\[", text)
        inner = list(_values_from(text, opening.end(), "]")) if opening else []
        if [item for _, item in inner] == value[key]:
            return inner, {name: own for name, own in value.items() if name != key}
    return values, None


def _holds_records(value: Json) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _wrapper_key(fields: dict[str, Json]) -> str | None:
    """The key of the records in `{"count": 2, "data": [...]}`, unless the rest is content too."""
    keys = [key for key, value in fields.items() if _holds_records(value)]
    content = {field_key(name) for name in (*TEXT_FIELDS, "id", "title", "name", "question", "description")}
    if len(keys) != 1 or any(field_key(key) in content for key in fields):
        return None
    return keys[0] if len(repr([value for key, value in fields.items() if key != keys[0]])) < 200 else None


def _values_from(text: str, offset: int, closer: str = "") -> Iterator[tuple[int, Json]]:
    while gap := GAP.match(text, offset):
        start = gap.end()
        if text[start : start + 1] in ("", closer):
            return
        value, offset = DECODER.raw_decode(text, start)
        yield start, value


def _has_a_record_to_a_line(text: str) -> bool:
    return re.search(r"^\{.*\},?[ \t]*$", text, re.MULTILINE) is not None


def _scan_lines(path: Path, text: str) -> Iterator[Record | Failure]:
    # Not splitlines, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() in ("[", "]"):
            continue
        try:
            for _, value in _values_from(line, 0):
                yield _record(path, number, value)
        except (ValueError, RecursionError) as error:
            yield Failure(place(path, number), _fault(error))


def _fault(error: ValueError | RecursionError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
    return TOO_DEEP if isinstance(error, RecursionError) else "not valid JSON (a number is too long)."


def _record(path: Path, line: int, value: Json, beside: Json = None) -> Record | Failure:
    try:
        fields = _cleaned(value, MAX_NESTING)
    except RecursionError:
        return Failure(place(path, line), TOO_DEEP)
    if not isinstance(fields, dict):
        return Failure(place(path, line), 'not a JSON object. Write each record as {"name": value}.')
    return Record(path, line, fields, beside if isinstance(beside, dict) else {})


def _cleaned(value: Json, levels_left: int) -> Json:
    """Cleans strings again: JSON escapes can encode what decoding removed (NUL, lone surrogates)."""
    if isinstance(value, str):
        return clean(value)
    if levels_left < 0:
        raise RecursionError
    if isinstance(value, list):
        return [_cleaned(item, levels_left - 1) for item in value]
    if isinstance(value, dict):
        return {clean(key): _cleaned(item, levels_left - 1) for key, item in value.items()}
    return None if value != value else value  # data frames write NaN for a missing value
