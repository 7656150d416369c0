"""ZIP: each file in it is read as it would be in a folder."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from zipfile import BadZipFile, ZipFile, ZipInfo

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.discovery import is_hidden, is_installed
from hoptrace.ingest.formats.office_archive import why_closed
from hoptrace.ingest.inner_files import Allowance, held_by, numbered_id, read_inner, unpacking
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.text_file import one_line

ZIPPED_DOCUMENTS = (".docx", ".docm", ".pptx", ".xlsx", ".xlsm", ".odt", ".ods", ".epub")
DAMAGE = (BadZipFile, zlib.error, EOFError)


def read(path: Path) -> list[Document | Failure]:
    with ZipFile(path) as archive, unpacking(path) as allowance:
        _measure(path, archive, replace(allowance))
        members = [own for own in archive.infolist() if _is_wanted(own)]
        installed = {part: None for own in members for part in _parts(own) if is_installed(part)}
        members = [own for own in members if installed.keys().isdisjoint(_parts(own))]
        allowance.take(path, sum(own.file_size for own in members), len(members))
        items = held_by(path, _read_members(path, archive, members))
    if not items:
        raise UnreadableFile(path, "empty: it holds no documents.")
    first = next((at for at, item in enumerate(items) if isinstance(item, Document)), None)
    if installed and first is not None and isinstance(document := items[first], Document):
        passed_over = f"installed or generated code in its archive ({', '.join(installed)})"
        items[first] = replace(document, left_out=(*document.left_out, passed_over))
    return items


def _parts(member: ZipInfo) -> tuple[str, ...]:
    return tuple(part for part in PurePosixPath(member.filename.replace("\\", "/")).parts if part != "..")


def _is_wanted(member: ZipInfo) -> bool:
    return not member.is_dir() and not any(map(is_hidden, _parts(member)))


def _measure(path: Path, archive: ZipFile, allowance: Allowance) -> None:
    """Adds up the stated sizes at every level, so that too large an archive is refused before any is read."""
    members = [
        own for own in archive.infolist() if _is_wanted(own) and not any(map(is_installed, _parts(own)))
    ]
    allowance.take(path, sum(own.file_size for own in members), len(members))
    for member in members:
        name = member.filename.lower()
        if not name.endswith((".zip", *ZIPPED_DOCUMENTS)) or why_closed(member):
            continue
        with suppress(*DAMAGE), TemporaryFile() as copy:  # damage is reported when it is read
            with archive.open(member) as content:
                shutil.copyfileobj(content, copy)
            with ZipFile(copy) as inner:
                if name.endswith(".zip"):
                    with allowance.deeper(path):
                        _measure(path, inner, allowance)
                else:
                    allowance.take(path, sum(own.file_size for own in inner.infolist()), 0)


def _read_members(path: Path, archive: ZipFile, members: list[ZipInfo]) -> Iterator[Document | Failure]:
    seen: dict[str, int] = {}
    for member in members:
        name = one_line("/".join(_parts(member)))
        id = numbered_id(str(path), name, seen)
        if reason := why_closed(member):
            yield Failure(id, reason)
            continue
        try:
            with archive.open(member) as content:
                yield from read_inner(content, PurePosixPath(name).suffix, id)
        except DAMAGE:
            yield Failure(id, "corrupt: it cannot be unpacked.")
