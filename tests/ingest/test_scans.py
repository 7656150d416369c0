import socket
import sys
from bisect import bisect_right

import pypdfium2 as pdfium
import pytest
from PIL import Image

from hoptrace import Workspace
from hoptrace.ingest.files import read_file
from hoptrace.ingest.formats import ocr
from hoptrace.ingest.formats.pdf_file import render
from tests.support.pdfs import right, text, write_pdf

SENTENCE = "The boiler was serviced on Thursday."


@pytest.fixture
def picture(tmp_path):
    page = text(50, 760, SENTENCE)
    for y, cells in (
        (730, ("Item", "Paid out", "Paid in")),
        (714, ("Hall", "220.00", "")),
        (698, ("Piano", "", "310.00")),
    ):
        page += text(50, y, cells[0]) + right(180, y, cells[1]) + right(260, y, cells[2])
    return render(write_pdf(tmp_path / "source.pdf", [page]), 0).crop((80, 0, 780, 300))


@pytest.fixture
def partly_scanned(tmp_path, picture):
    picture.save(tmp_path / "scan.pdf")
    pdf = pdfium.PdfDocument(write_pdf(tmp_path / "text.pdf", [text(50, 700, "A typed page.")]))
    pdf.import_pages(pdfium.PdfDocument(tmp_path / "scan.pdf"))
    pdf.save(tmp_path / "both.pdf")
    return tmp_path / "both.pdf"


def test_an_image_is_read_upright_with_its_table_and_no_connection(tmp_path, picture, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a host was looked up"))
    ocr._engine.cache_clear()
    exif = Image.Exif()
    exif[0x0112] = 6  # as a phone saves a photo taken on its side
    picture.rotate(90, expand=True).save(tmp_path / "photo.JPG", exif=exif, quality=95)

    [document] = read_file(tmp_path / "photo.JPG")

    assert SENTENCE in document.text
    assert "Paid in: 310.00" in document.text


def test_a_scanned_page_is_read_in_its_place(partly_scanned):
    [document] = read_file(partly_scanned)

    assert bisect_right(document.page_starts, document.text.index(SENTENCE)) == 2


def test_without_the_extra_the_message_names_it(tmp_path, picture, partly_scanned, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    picture.save(tmp_path / "a.png")

    document, page = read_file(partly_scanned)
    [scan], [image] = read_file(tmp_path / "scan.pdf"), read_file(tmp_path / "a.png")

    assert document.text == "A typed page."
    assert "page 2 was left out" in page.reason
    assert all(".[ocr]" in failure.reason for failure in (page, scan, image))


def test_the_ledger_knows_the_pages_that_could_not_be_read(partly_scanned, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with Workspace("kb") as kb:
        kb.index(partly_scanned)

        assert kb._parts.ledger.outlines.unread_pages([str(partly_scanned)]) == {str(partly_scanned): [2]}


def test_a_bad_image_is_named_with_its_cause(tmp_path, monkeypatch):
    (tmp_path / "bad.png").write_text("not an image")
    Image.new("RGB", (64, 64), "white").save(tmp_path / "large.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 3000)

    assert "corrupt" in next(read_file(tmp_path / "bad.png")).reason
    assert "limit of 3,000 pixels" in next(read_file(tmp_path / "large.png")).reason
