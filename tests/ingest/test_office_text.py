"""Office files read as their pages show them."""

import re
import zipfile
from datetime import datetime
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from hoptrace.ingest.files import read_file

W = nsdecls("w", "m")


def saved(source, name):
    source.save(name)
    [document] = read_file(Path(name).resolve())
    return document


def paragraphs(source, name):
    return saved(source, name).text.split("\n\n")


def add(source, xml):
    source.element.body.sectPr.addprevious(parse_xml(f"<w:p {W}>{xml}</w:p>"))


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_word_keeps_powers_equations_notes_and_page_headers():
    source = docx.Document()
    paragraph = source.add_paragraph("It holds 10")
    for text in ("-", "6"):
        paragraph.add_run(text).font.superscript = True
    paragraph.add_run("secret").font.hidden = True
    add(source, '<w:r><w:t>240</w:t></w:r><w:r><w:footnoteReference w:id="7"/></w:r>')
    top, under = (f"<m:r><m:t>{text}</m:t></m:r>" for text in ("a+b", "2"))
    add(source, f"<m:oMath><m:f><m:num>{top}</m:num><m:den>{under}</m:den></m:f></m:oMath>")
    note = '<w:footnote w:id="7"><w:p><w:r><w:t>In May.</w:t></w:r></w:p></w:footnote>'
    xml = f"<w:footnotes {W}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", xml, source.part.package)
    source.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    for header in (source.sections[0].header, source.sections[0].first_page_header):
        header.paragraphs[0].text = "Draft"

    assert paragraphs(source, "a.docx") == ["It holds 10⁻⁶", "240[1]", "((a+b)/2)", "[1] In May.", "Draft"]


def test_word_clauses_have_their_numbers():
    source = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = source.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{levels}</w:abstractNum>'))
    for list_id, extra in ((90, ""), (91, restart)):
        numbering.append(
            parse_xml(f'<w:num {W} w:numId="{list_id}"><w:abstractNumId w:val="90"/>{extra}</w:num>')
        )
    for list_id, depth in [(90, 0), (90, 1), (90, 2), (90, 2), (90, 0), (90, 1), (91, 0)]:
        number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        add(source, f"<w:pPr>{number}</w:pPr><w:r><w:t>x</w:t></w:r>")
    source.add_paragraph("By style", "List Number")

    assert paragraphs(source, "a.docx") == [
        "1. x",
        "  1.1 x",
        "    (a) x",
        "    (b) x",
        "2. x",
        "  2.1 x",
        "1. x",
        "1. By style",
    ]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
def test_merged_cells_head_and_label_all_that_they_cover(name):
    source = docx.Document() if name == "a.docx" else pptx.Presentation()
    if name == "a.docx":
        table = source.add_table(4, 3)
    else:
        table = source.slides.add_slide(source.slide_layouts[6]).shapes.add_table(4, 3, 0, 0, 900, 900).table
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    for row, texts in enumerate([("Town", "Paid", ""), ("", "in", "out"), ("Ayr", "5", ""), ("", "", "6")]):
        for column, text in enumerate(texts):
            if text:
                table.cell(row, column).text = text
    assert paragraphs(source, name) == ["Town: Ayr; Paid in: 5", "Town: Ayr; Paid out: 6"]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_strict_open_xml_reads_like_the_usual_kind(name):
    source = {"a.docx": docx.Document, "a.pptx": pptx.Presentation, "a.xlsx": lambda: sheet_of(["Moved."])}[
        name
    ]()
    if name == "a.docx":
        source.add_paragraph("Moved.")
    elif name == "a.pptx":
        source.slides.add_slide(source.slide_layouts[5]).shapes.title.text = "Moved."
    source.save(name)
    usual = rb"http://schemas.openxmlformats.org/(officeDocument|\w+ml)/2006/"
    with zipfile.ZipFile(name) as old, zipfile.ZipFile(f"strict-{name}", "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", old.read(part)))
    [document] = read_file(Path(f"strict-{name}").resolve())
    assert document.text.endswith("Moved.")


def test_slides_keep_numbers_powers_and_chart_data():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    frame = slide.placeholders[1].text_frame
    frame.text = "Mix\nFilter 10"
    for paragraph in frame.paragraphs:
        look = paragraph._p.get_or_add_pPr()
        look.append(look.makeelement(look.tag.replace("pPr", "buAutoNum"), {"type": "alphaLcParenR"}))
    run = frame.paragraphs[1].add_run()
    run.text = "6"
    run.font._element.set("baseline", "30000")
    data = CategoryChartData(number_format="0%")
    data.categories = ["Ayr", "Rye"]
    data.add_series("Share", (0.25, 0.75))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900, 900, data).chart
    chart.chart_title.text_frame.text = "Votes"

    assert paragraphs(deck, "a.pptx") == [
        "a) Mix",
        "b) Filter 10⁶",
        "Votes",
        "Ayr; Share: 25%",
        "Rye; Share: 75%",
    ]


@pytest.mark.parametrize(
    ("value", "code", "text", "kept"),
    [
        (480, "[$€-407] #,##0.00", "€ 480.00", 480),
        (1480.5, '"¥"#,##0', "¥1,481", 1480.5),
        (1067, "00000", "01067", None),
        (5551234, "000-0000", "555-1234", None),
        (0.256, "0.0%", "25.6%", 25.6),
        (-1234, "#,##0_);(#,##0)", "(1,234)", -1234),
        (-5, "0.0;[Red]0.0", "-5.0", -5),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"??_);_(@_)', "$-", 0),
        (12_300_000, '0.0,,"M"', "12.3M", 12_300_000),
        (123456, "0.00E+00", "1.23E+05", 123456),
        (1.5, "# ?/?", "1 1/2", 1.5),
        (1.234, "General", "1.234", 1.234),
        (2500, '[>=1000]0.0,"k";0', "2.5k", 2500),
        (datetime(2024, 3, 1), "mmm-yy", "2024-03", "2024-03-01"),
        (datetime(2024, 2, 1), "dd/mm/yyyy", "2024-02-01", "2024-02-01"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6")), "General", "10⁶", None),
    ],
)
def test_a_cell_reads_as_shown_and_keeps_its_value(value, code, text, kept):
    book = sheet_of(["Key", "Value"], ["k", value])
    book.active["B2"].number_format = code
    cell = saved(book, "a.xlsx").tables[0].rows[0].cells[1]
    assert (cell.text, cell.value) == (text, kept)


def test_a_cell_merged_down_labels_each_row():
    book = sheet_of(["Unit", "Name"], ["Sales", "Ada"], [None, "Bob"])
    book.active.merge_cells("A2:A3")
    assert paragraphs(book, "a.xlsx")[-1] == "Unit: Sales; Name: Bob"


@pytest.mark.parametrize(
    "rows",
    [
        [["Item", "Cost"], ["bolt", 4], ["nut", 5], [], ["Name", "Age"], ["Ada", 36]],
        [["Item", "Cost", None, "Name", "Age"], ["bolt", 4, None, "Ada", 36], ["nut", 5]],
    ],
)
def test_two_tables_on_a_sheet_stay_two(rows):
    assert paragraphs(sheet_of(*rows), "a.xlsx")[1:] == [
        "Item: bolt; Cost: 4",
        "Item: nut; Cost: 5",
        "Name: Ada; Age: 36",
    ]


def test_an_empty_column_between_figures_parts_nothing():
    book = sheet_of(["Item", "Q1", None, "Q2", "Q3"], ["bolt", 4, None, 5, 6], ["nut", 7, None, 8, 9])
    assert paragraphs(book, "a.xlsx")[1] == "Item: bolt; Q1: 4; Q2: 5; Q3: 6"
