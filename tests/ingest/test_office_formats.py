import random
import zipfile
from datetime import datetime

import docx
import openpyxl
import pptx

from hoptrace.domain.documents import Failure
from hoptrace.ingest.files import read_file


def fill(table):
    for row, values in enumerate([("Team", "Cups"), ("Blues", "1")]):
        for column, value in enumerate(values):
            table.cell(row, column).text = value


def test_word_headings_and_tables_stay_in_order(tmp_path):
    source = docx.Document()
    source.add_heading("Almanac", 0)
    source.add_heading("Hockey", 1)
    source.add_paragraph("Before.")
    source.add_heading("Winners", 2)
    fill(source.add_table(2, 2))
    source.save(tmp_path / "a.docx")

    [document] = read_file(tmp_path / "a.docx")

    assert document.title == "Almanac"
    assert document.text == "Almanac\n\nHockey\n\nBefore.\n\nWinners\n\nTeam: Blues; Cups: 1"
    assert [section.headings for section in document.sections] == [("Hockey",), ("Hockey", "Winners")]


def test_each_slide_is_a_page_even_when_blank(tmp_path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Winners"
    fill(slide.shapes.add_table(2, 2, 0, 0, 1000, 1000).table)
    slide.notes_slide.notes_text_frame.text = "Say this."
    deck.save(tmp_path / "a.pptx")

    [document] = read_file(tmp_path / "a.pptx")

    assert document.text == "Winners\n\nTeam: Blues; Cups: 1\n\nSay this."
    assert document.page_starts == (0, 0)


def test_every_sheet_is_read_with_its_own_header(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Team", "Won"), (), ("Blues", datetime(2019, 6, 12))]:
        book.active.append(row)
    shares = book.create_sheet("Shares")
    for row in [("Region", "Share", None), (None, 2022, 2023), ("East", 0.25, 0.1 + 0.2)]:
        shares.append(row)
    shares["B3"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")

    [document] = read_file(tmp_path / "a.xlsx")

    assert document.text.split("\n\n") == [
        "Sheet",
        "Team: Blues; Won: 2019-06-12",
        "Shares",
        "Region: East; Share 2022: 25%; Share 2023: 0.3",
    ]


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * (201 * 2**20))
    [failure] = read_file(tmp_path / "a.docx")
    assert "unpacks to more than" in failure.reason


def test_damage_never_raises(shared_data, tmp_path):
    chance = random.Random(0)
    for name in ("docx-tables.docx", "vodafone.xlsx", "fake-power-point-table.pptx", "multi-column-2p.pdf"):
        for _ in range(8):
            data = bytearray((shared_data / "documents/files" / name).read_bytes())
            start = chance.randrange(len(data))
            data[start : start + 200] = chance.randbytes(chance.choice([0, 200]))
            (tmp_path / name).write_bytes(data)
            first = next(read_file(tmp_path / name))
            assert first.reason if isinstance(first, Failure) else first.text
