"""Opens the ZIP archive that an Office file is, with checks before anything is unpacked."""

import io
import re
import zipfile
from pathlib import Path
from typing import IO, Any

from lxml import etree

from hoptrace.ingest.limits import MAX_UNPACKED_BYTES, MEGABYTE, UnreadableFile
from hoptrace.ingest.text_file import read_bytes

COMPOUND_FILE_MARK = bytes.fromhex("d0cf11e0a1b11ae1")
ENCRYPTED = "encrypted with a password. Save a copy without one."
STRICT_NAMESPACE = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")


def open_archive(path: Path, max_xml_bytes: int) -> IO[bytes]:
    """Strict Open XML is given the usual namespaces, which are all that the libraries know."""
    check_archive(path, max_xml_bytes)
    with zipfile.ZipFile(path) as archive:
        if "_rels/.rels" not in archive.namelist():
            raise UnreadableFile(path, f"a ZIP archive, but not a {path.suffix} file. Check its extension.")
        if not STRICT_NAMESPACE.search(archive.read("_rels/.rels") + _main_start(archive)):
            return path.open("rb")
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as usual:
            for name in archive.namelist():
                data = archive.read(name)
                if name.lower().endswith((".xml", ".rels")):
                    data = STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
                usual.writestr(name, data)
    return copy


def parse_part(data: bytes) -> Any:
    return etree.fromstring(
        data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )


def xml_part(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as part:
        # With no size, zipfile would unpack all that a part holds before it cuts that to the stated size.
        return parse_part(part.read(archive.getinfo(name).file_size))


def _main_start(archive: zipfile.ZipFile) -> bytes:
    for name in {"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} & {*archive.namelist()}:
        with archive.open(name) as part:
            return part.read(4096)
    return b""


def why_closed(member: zipfile.ZipInfo) -> str:
    """Empty if it can be unpacked. zipfile bounds the memory that it takes only for these two methods."""
    if member.flag_bits & 1:
        return ENCRYPTED
    is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    return "" if is_usual else "packed by another method than Deflate. Unpack it, or pack it again."


def check_archive(path: Path, max_xml_bytes: int) -> None:
    with path.open("rb") as file:
        start = file.read(len(COMPOUND_FILE_MARK))
    if not start:
        raise UnreadableFile(path, "empty: it holds no text.")
    if start == COMPOUND_FILE_MARK:
        if "EncryptedPackage".encode("utf-16-le") in read_bytes(path):
            raise UnreadableFile(path, ENCRYPTED)
        raise UnreadableFile(
            path, f"unsupported Office 97-2003 format under this name. Save it again as {path.suffix}."
        )
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    if reason := next(filter(None, map(why_closed, parts)), None):
        raise UnreadableFile(path, reason)
    # zipfile never unpacks more than a part's stated size, so these sums cannot be cheated.
    xml = [part for part in parts if part.filename.lower().endswith((".xml", ".rels", "html", ".htm"))]
    for counted, limit in ((xml, max_xml_bytes), (parts, MAX_UNPACKED_BYTES)):
        if sum(part.file_size for part in counted) > limit:
            raise UnreadableFile(path, f"unpacks to more than the limit of {limit // MEGABYTE} MB. Split it.")
