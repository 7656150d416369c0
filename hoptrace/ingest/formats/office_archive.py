"""Opens the ZIP archive that a DOCX, PPTX or XLSX file is, with checks before anything is unpacked."""

import io
import re
import zipfile
from pathlib import Path
from typing import IO

from hoptrace.ingest.limits import MAX_UNPACKED_BYTES, MEGABYTE, UnreadableFile
from hoptrace.ingest.text_file import read_bytes

COMPOUND_FILE_MARK = bytes.fromhex("d0cf11e0a1b11ae1")
ENCRYPTED = "encrypted with a password. Save a copy without one."
STRICT_NAMESPACE = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")


def open_archive(path: Path, max_xml_bytes: int) -> IO[bytes]:
    """Strict Open XML is given the usual namespaces, which are all that the libraries know."""
    _check(path, max_xml_bytes)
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


def _main_start(archive: zipfile.ZipFile) -> bytes:
    for name in {"word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"} & {*archive.namelist()}:
        with archive.open(name) as part:
            return part.read(4096)
    return b""


def _check(path: Path, max_xml_bytes: int) -> None:
    with path.open("rb") as file:
        start = file.read(len(COMPOUND_FILE_MARK))
    if not start:
        raise UnreadableFile(path, "empty: it holds no text.")
    if start == COMPOUND_FILE_MARK:
        if "EncryptedPackage".encode("utf-16-le") in read_bytes(path):
            raise UnreadableFile(path, ENCRYPTED)
        raise UnreadableFile(path, f"unsupported Office 97-2003 format. Save it again as {path.suffix}.")
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    if any(part.flag_bits & 1 for part in parts):
        raise UnreadableFile(path, ENCRYPTED)
    # zipfile never unpacks more than a part's stated size, so these sums cannot be cheated.
    xml = [part for part in parts if part.filename.lower().endswith((".xml", ".rels"))]
    for counted, limit in ((xml, max_xml_bytes), (parts, MAX_UNPACKED_BYTES)):
        if sum(part.file_size for part in counted) > limit:
            raise UnreadableFile(path, f"unpacks to more than the limit of {limit // MEGABYTE} MB. Split it.")
