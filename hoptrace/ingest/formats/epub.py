"""EPUB: its chapters are HTML pages, read in the order of its spine."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from hoptrace.domain.documents import Document
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.html import declared_encoding, parse_page, write_page
from hoptrace.ingest.formats.office_archive import check_archive, xml_part
from hoptrace.ingest.limits import MAX_TREE_BYTES, UnreadableFile
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.text_file import decode


def read(path: Path) -> Iterator[Document]:
    check_archive(path, MAX_TREE_BYTES)
    outline = Outline(path)
    with ZipFile(path) as book:
        names = set(book.namelist())
        contents = xml_part(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = xml_part(book, contents)
        files = {item.get("id"): _target(contents, item) for item in package.iter("{*}item")}
        chapters = dict.fromkeys(files[item.get("idref")] for item in package.iter("{*}itemref"))
        if "META-INF/encryption.xml" in names:  # often of its fonts alone
            locked = xml_part(book, "META-INF/encryption.xml").iter("{*}CipherReference")
            if any(unquote(item.get("URI")) in chapters for item in locked):
                raise UnreadableFile(path, "encrypted against copying. Use a copy that is not.")
        for name in chapters:
            if name not in names:
                outline.left_out.add("chapters that the file lacks", name)
                continue
            data = book.read(name)
            page = parse_page(decode(data, declared_encoding(data)), path)
            for link in page.xpath("//link[@rel='stylesheet'][@href]"):
                if (sheet := _target(name, link)) in names:
                    link.tag, link.text = "style", book.read(sheet).decode(errors="replace")
            write_page(page, outline, path)
    yield outline.document(
        package.findtext(".//{*}title") or "", iso_date(package.findtext(".//{*}date") or "")
    )


def _target(base: str, link: Any) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link.get("href"))))
