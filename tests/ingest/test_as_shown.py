"""What a viewer shows is read, what it hides is left out, and the report says which."""

import io
import json
import zipfile
from email.message import EmailMessage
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
from openpyxl.comments import Comment
from openpyxl.styles import Font

from hoptrace import Workspace
from hoptrace.ingest.files import READER_VERSION, read_file
from hoptrace.ingest.marks import Struck, joined
from hoptrace.surfaces.cli import main
from tests.support.older_ledger import as_format_2

LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def read(name, source):
    Path(name).write_bytes(source.encode()) if isinstance(source, str) else source.save(name)
    [document] = read_file(Path(name).resolve())
    return document


def add(source, xml, tag="p", attributes=""):
    element = parse_xml(f"<w:{tag} {nsdecls('w', 'r')} {attributes}>{xml}</w:{tag}>")
    source.element.body.sectPr.addprevious(element)


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def test_each_struck_sentence_is_marked_and_joins_nothing():
    assert joined(["is ", Struck("8"), "5 knots"]) == "is ~~8~~ 5 knots"
    assert joined([Struck("One. Tw"), Struck("o.\nThree "), "4"]) == "~~One.~~ ~~Two.~~\n~~Three~~ 4"


def test_hidden_content_is_not_indexed_and_is_a_remark_not_a_failure():
    Path("docs").mkdir()
    book, sheet = sheet_of(["Part", "Cost", "Markup"], ["bolt", 4, "secret"], ["secret", 9], ["nut", 2])
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
    book.create_sheet("Pay").append(["secret"])
    book["Pay"].sheet_state = "hidden"
    book.save("docs/a.xlsx")
    letter = docx.Document()
    letter.styles.add_style("Aside", 1).font.hidden = True
    letter.add_paragraph("Dear all.")
    letter.add_paragraph("secret", "Aside")
    letter.save("docs/b.docx")
    deck = pptx.Presentation()
    for title in ("secret", "Plans"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    deck.slides[0].element.set("show", "0")
    deck.slides[1].shapes.add_textbox(-900, 0, 100, 100).text = "secret"
    deck.save("docs/c.pptx")
    Path("docs/d.html").write_text(
        "<style>.off{display:none} .off.on{display:block}</style><p class='off on'>Open.</p>"
        "<p class=off>secret</p><p style='visibility: hidden'>secret</p>"
    )

    with Workspace("kb") as workspace:
        report = workspace.index("docs")
        texts = [workspace.text(own.id) for own in workspace.documents()]

    assert texts == ["Sheet\n\nPart: bolt; Cost: 4\n\nPart: nut; Cost: 2", "Dear all.", "Plans", "Open."]
    assert not report.failures
    assert [remark.reason.removeprefix("read, but for ") for remark in report.remarks] == [
        "hidden rows (Sheet); hidden columns (Sheet); hidden sheets (Pay).",
        "hidden text.",
        "hidden slides (1); shapes that are hidden or off the slide (slide 2).",
        "hidden text.",
    ]


def test_the_ledger_keeps_a_files_reader_and_remarks_and_status_tells_of_an_older_one():
    page = Path("a.html").resolve()
    page.write_text("<p>Open.</p><p hidden>Shut.</p>")
    Path("b.jsonl").write_text('{"text": "One."}\n{"text": "Two."}')
    with Workspace("kb") as workspace:
        remarks = workspace.index([page, "b.jsonl"]).remarks
        assert workspace.status()["warnings"] == []
        state = workspace._parts.ledger.files.get()[str(page)]
    assert (state.reader, state.remarks) == (READER_VERSION, remarks)
    as_format_2("kb")

    with Workspace("kb") as workspace:
        [warning] = workspace.status()["warnings"]
        assert "a better reading is to be had: 2 (a.html, b.jsonl)" in warning
        assert workspace.text(str(page)) == "Open."
        workspace.index([page, "b.jsonl"])
        assert workspace.status()["warnings"] == []


def test_word_shows_its_redlines_symbols_forms_and_comments():
    source = docx.Document()
    paragraph = source.add_paragraph("Give ")
    paragraph.add_run("8").font.strike = True
    dose = paragraph.add_run("5 ")
    paragraph.add_run("m").font.name = "Symbol"
    paragraph.add_run("g.")
    source.add_comment(dose, "Too low?", "Ada")
    field = '<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{}</w:ffData></w:fldChar></w:r>'
    add(source, field.format("<w:checkBox><w:checked/></w:checkBox>") + "<w:r><w:t>Paid</w:t></w:r>")
    entries = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    add(source, field.format(f"<w:ddList>{entries}</w:ddList>"))

    assert read("a.docx", source).text.split("\n\n") == [
        "Give ~~8~~ 5 μg.",
        "[Comment by Ada on “5”: Too low?]",
        "☒ Paid",
        "Blue",
    ]


def test_a_page_set_into_a_word_file_is_read_in_its_place_with_its_table():
    source = docx.Document()
    source.add_heading("Costs")
    page = b"<table><tr><th>Part<th>Cost<tr><td>bolt<td>4<tr><td>nut<td>2</table>"
    part = Part(PackURI("/word/chunk.dat"), "text/html", page, source.part.package)
    add(source, "", "altChunk", f'r:id="{source.part.relate_to(part, f"{LINKS}/aFChunk")}"')
    source.add_paragraph("The end.")

    document = read("a.docx", source)

    row = document.tables[0].rows[1]
    assert document.text[row.start :] == "Part: nut; Cost: 2\n\nThe end."
    assert {section.headings for section in document.sections} == {("Costs",)}


def test_a_word_file_with_macros_is_read():
    source, plain = docx.Document(), io.BytesIO()
    source.add_paragraph("Signed.")
    source.save(plain)
    usual = b"openxmlformats-officedocument.wordprocessingml.document.main"
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile("a.docm", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(usual, b"ms-word.document.macroEnabled.main"))

    assert next(read_file(Path("a.docm"))).text == "Signed."


def test_a_slide_marks_struck_text_and_reads_symbols():
    deck = pptx.Presentation()
    line = (
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    )
    old, new, unit = line.add_run(), line.add_run(), line.add_run()
    old.text, new.text, unit.text, unit.font.name = "4", "6 ", "W", "Symbol"
    old.font._element.set("strike", "sngStrike")

    assert read("a.pptx", deck).text == "~~4~~ 6 Ω"


def test_a_sheet_keeps_filtered_rows_and_names_a_formula_with_no_value():
    name = CellRichText(TextBlock(InlineFont(strike=True), "Bo"), "Cy")
    book, sheet = sheet_of(["Name", "Fee"], ["Al", 400], [name, 650], ["Di", "=B2+B3"])
    sheet["B2"].font, sheet["B3"].comment = Font(strike=True), Comment("Agreed.", "Ada")
    sheet.auto_filter.ref = "A1:B4"
    sheet.auto_filter.add_filter_column(0, ["Al"])
    sheet.row_dimensions[3].hidden = True

    document = read("a.xlsx", book)

    assert "Name: ~~Bo~~ Cy; Fee: 650" in document.text
    assert document.text.endswith("[Comment by Ada on “650”: Agreed.]")
    assert [(row.cells[1].text, row.cells[1].value) for row in document.tables[0].rows[:1]] == [
        ("~~400~~", None)
    ]
    assert document.left_out == ("formulas with no saved value (Sheet!B4)",)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>Is <del>8</del><ins>5</ins> knots", "Is ~~8~~ 5 knots"),
        ("<style>.was{text-decoration:line-through}</style><b class=was>4<i>0</i></b>65", "~~40~~ 65"),
        ("<del><p>One</p><p>Two</p></del>", "~~One~~\n\n~~Two~~"),
        ("50 <font face=Symbol>m</font>g", "50 μg"),
        ("Name:<input value=Al><input type=password value=x><input type=hidden value=y>", "Name: Al"),
        ("<input type=radio>No<input type=radio checked>Yes", "☐ No ☒ Yes"),
        ("<select><option>Red<option selected>Blue</select>", "Blue"),
        ("<svg><title>Warning</title></svg>Hot", "[Picture: Warning] Hot"),
        ("<table><tr><th>Plan<th>Help<tr><td>Plus<td><i title=Yes></i></table>", "Plan: Plus; Help: Yes"),
        ("<style>p{display:none} @media (min-width:9em){p{display:block}}</style><p>Wide", "Wide"),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(page, text):
    assert read("a.html", page).text == text


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("On Mon, 3 Mar 2031 at 09:00, Bo <bo@example.org> wrote: \n> It is on Friday.", "plain"),
        ("From: Bo <bo@example.org>\nSent: March 3, 2031 9:00 AM\nSubject: Day\n\nIt is on Friday.", "plain"),
        (
            "<p><b>From:</b> Bo &lt;bo@example.org&gt;<br>Sent: 3 March 2031<br>To: Al<p>It is on Friday.",
            "html",
        ),
        ("<p>On 3 March 2031, Bo &lt;bo@example.org&gt; wrote:<blockquote>It is on Friday.", "html"),
    ],
)
def test_a_quoted_mail_is_a_section_with_its_own_date(body, kind):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "al@example.org", "Re: Day", "4 Mar 2031 09:00 +0000"
    mail.set_content(f"No, on Monday.\n\n{body}", subtype=kind)

    document = read("a.eml", str(mail))

    [section], label = document.sections, "Quoted mail of 2031-03-03, from Bo <bo@example.org>"
    assert (section.headings, document.date) == ((label,), "2031-03-04")
    assert document.text[: section.start].endswith("No, on Monday.\n\n")
    assert document.text[section.start :].startswith(f"[{label}]")
    assert document.text.endswith("It is on Friday.")


def test_an_answer_from_a_quoted_mail_opens_with_the_reply_to_it():
    Path("a.eml").write_text(
        "From: al@example.org\nSubject: Re: Fair\n\nWe had to put it off until 9 June.\n\n"
        "On 3 March 2031, Bo wrote:\n> The fair is on 2 June."
    )
    with Workspace("kb") as workspace:
        workspace.index("a.eml")
        answer = workspace.ask("When is the fair?")

    assert answer.citations[0].quote == "We had to put it off until 9 June."
    assert answer.short != "2 June"


def test_a_remark_is_printed_and_index_still_succeeds(capsys):
    Path("a.html").write_text("<p>Open.</p><p hidden>Shut.</p>")

    assert main(["index", "a.html", "--workspace", "kb"]) == 0
    assert "a.html: read, but for hidden text." in capsys.readouterr().err


def test_a_note_at_the_foot_does_not_part_a_table_at_its_empty_column():
    rows = [
        ["Town", "In", None, "Out", "Net"],
        ["Hull", 5, None, 2, 3],
        ["Bath", 9, None, 1, 8],
        [],
        [None] * 4 + ["Draft"],
    ]

    assert "Town: Bath; In: 9; Out: 1; Net: 8" in read("a.xlsx", sheet_of(*rows)[0]).text


def test_replies_between_quoted_lines_stay_the_senders_own():
    document = read(
        "a.eml", "From: al@example.org\n\n> Friday?\nYes.\n\nFrom: York\nDate: 3 May 2031\nTo: Hull"
    )

    assert [(own.title, document.text[own.start :][:4]) for own in document.headings] == [
        ("Quoted text", "[Quo"),
        ("", "Yes."),
    ]
    assert not document.sections


@pytest.mark.parametrize("path", [r"C:\temp\new", r"\\host\share", "D:\\"])
def test_a_backslash_in_a_csv_file_escapes_only_a_quote(path):
    document = read("a.csv", f'Note,Path,Size\n"say \\"hi\\", then go",{path},1\n"ok",E:\\x,2\n')

    assert [cell.text for cell in document.tables[0].rows[0].cells] == ['say "hi", then go', path, "1"]


def test_the_fields_beside_an_array_are_read_and_go_with_its_records():
    Path("a.json").write_text(json.dumps({"firm": "Alder", "sites": [{"town": "Hull"}, {"town": "Bath"}]}))

    documents = list(read_file(Path("a.json")))

    assert [own.text for own in documents] == ["town: Hull", "town: Bath", "firm: Alder"]
    assert documents[0].metadata["firm"] == "Alder"
