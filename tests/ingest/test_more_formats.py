"""Archives, transcripts, books, OpenDocument, RTF, XML and code."""

import io
import subprocess
import sys
import zipfile
from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace

import oxmsg
import pytest
import xlwt

from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.files import READERS, read_file
from hoptrace.ingest.limits import MAX_INNER_DEPTH, MEGABYTE

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style")
)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_file(Path(name)))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def open_document(kind, styles, body):
    content = (
        f"<office:document-content {NAMESPACES}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def test_each_mail_of_an_mbox_is_a_document_whatever_its_lines_open_with():
    first = (
        "From a Mon Mar  3 09:00:00 2031\nSubject: A\nMessage-ID: <1@x>\n\n>From Hull.\n\nFrom Bath too.\n\n"
    )
    one, two = read("a.mbox", first + "From b Tue Mar  4 09:00:00 2031\nSubject: B\n\nSecond.\n")

    assert (one.id, one.text) == ("a.mbox#1@x", "Subject: A\n\nFrom Hull.\n\nFrom Bath too.")
    assert (two.id, two.source, two.title) == ("a.mbox#2", "a.mbox", "B")


def test_a_transcript_has_a_paragraph_for_each_turn():
    [call] = read(
        "a.vtt",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Al>We ship\n\n00:02.000 --> 00:03.000\n"
        "<v Al>in June.</v>\n<v Bo>R&amp;D agrees.</v>\n\n00:0x --> 00:05.000\nLost.\n",
    )
    [film] = read(
        "a.srt",
        "1 \n00:00:01,000 --> 00:00:02,000\nAl: <i>Go.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nBo: No.",
    )

    assert call.text == "[00:00:01] Al: We ship in June.\n\n[00:00:02] Bo: R&D agrees."
    assert call.left_out == ("cues whose times cannot be read",)
    assert film.text == "[00:00:01] Al: Go.\n\n[00:00:03] Bo: No."


def test_a_book_is_read_in_the_order_of_its_spine():
    package = (
        '<package><title>Tides</title><item id="a" href="a.xhtml"/><item id="b" href="b%201.xhtml"/>'
        '<itemref idref="b"/><itemref idref="a"/></package>'
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="o/p.opf"/></container>',
        "o/p.opf": package,
        "o/a.xhtml": '<html><head><title/><script src="x"/></head><body><p>10<sup>6</sup></p></body></html>',
        "o/b 1.xhtml": '<link rel="stylesheet" href="s.css"/><h1>One</h1><p class="x">Draft</p>',
        "o/s.css": ".x { display: none }",
    }

    [book] = read("a.epub", zipped(files))

    assert (book.title, book.text, book.left_out) == ("Tides", "One\n\n10⁶", ("hidden text",))


def test_open_document_text_reads_as_it_is_shown():
    looks = {
        "up": 'style:text-position="super 58%"',
        "off": 'text:display="none"',
        "cut": 'style:text-line-through-style="solid"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    spans = "".join(f'<text:span text:style-name="{name}">6</text:span>' for name in looks)
    note = "<office:annotation><text:p>Sure?</text:p></office:annotation>"

    [document] = read("a.odt", open_document("text", styles, f"<text:p>10{spans}5{note}</text:p>"))

    assert (document.text, document.left_out) == ("10⁶ ~~6~~ 5 [Comment: Sure?]", ("hidden text",))


def test_an_open_document_sheet_leaves_out_what_is_hidden_but_not_what_is_filtered():
    def row(visibility, *texts):
        cells = (
            f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
            for text in texts
        )
        return f'<table:table-row table:visibility="{visibility}">{"".join(cells)}</table:table-row>'

    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    rows = (
        row("visible", "Part", "x", "Cost") + row("collapse", "x", "x", "9") + row("filter", "nut", "x", "2")
    )
    sheet = f'<table:table table:name="S">{columns}{rows}</table:table>'

    [document] = read("a.ods", open_document("spreadsheet", "", sheet))

    assert document.text.endswith("Part: nut; Cost: 2")
    assert document.left_out == ("hidden columns (S)", "hidden rows (S)")


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
def test_rich_text_reads_as_it_is_shown(name):
    [document] = read(
        name,
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}\f0{\b\i Give} 10{\super 6} H{\sub 2}O, "
        r"{\strike 8}5{\v secret} {\f1 m}g{\deleted  daily}{\*\annotation Sure?}\par}",
    )

    assert document.text == "Give 10⁶ H₂O, ~~8~~ 5 μg ~~daily~~ [Comment: Sure?]"
    assert document.left_out == ("hidden text",)


def test_an_older_workbook_reads_as_it_is_shown():
    book = xlwt.Workbook()
    sheet, pay = book.add_sheet("Fees"), book.add_sheet("Pay")
    for row, texts in enumerate([["Part", "Due", "Fee", "secret"], ["secret"], ["bolt"]]):
        for column, text in enumerate(texts):
            sheet.write(row, column, text)
    sheet.write(2, 1, date(2031, 3, 4), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.write_rich_text(2, 2, [("400", xlwt.easyfont("struck_out on")), ("650", xlwt.Font())])
    sheet.row(1).hidden = sheet.col(3).hidden = pay.visibility = True
    book.save("a.xls")

    [document] = read_file(Path("a.xls"))

    assert document.text == "Fees\n\nPart: bolt; Due: 2031-03-04; Fee: ~~400~~ 650"
    assert document.left_out == ("hidden rows (Fees)", "hidden columns (Fees)", "hidden sheets (Pay)")


def test_an_outlook_message_is_read_as_a_mail(monkeypatch):
    """No library writes the format, so this starts from what oxmsg gives."""
    none = SimpleNamespace(str_prop_value=lambda _: None)
    files = [
        SimpleNamespace(file_name=name, file_bytes=data, properties=none)
        for name, data in (("n.txt", b"Note."), ("old", None))
    ]
    saved = {"sender": "al@example.org", "subject": "Keys", "sent_date": datetime(2031, 3, 4, tzinfo=UTC)}
    message = SimpleNamespace(
        **saved, message_headers={}, properties=none, html_body=None, body="In the tin.", attachments=files
    )
    monkeypatch.setattr(oxmsg.Message, "load", lambda _: message)

    mail, note, unread = read("a.msg", "stands for the file")

    assert (mail.title, mail.date, mail.text[-11:]) == ("Keys", "2031-03-04", "In the tin.")
    assert (note.id, note.text, unread.source) == ("a.msg#n.txt", "Note.", "a.msg#old")


def test_xml_keeps_each_records_values_together_and_opens_no_other_file():
    Path("secret.txt").write_text("secret")
    [shop] = read(
        "a.xml",
        '<shop><!--old--><part id="7"><name>A &amp; B</name><size>10<sup>2</sup></size></part></shop>',
    )
    [refused] = read("b.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>')

    assert shop.text == "[Comment: old]\n\nshop > part (id: 7) > name: A & B; size: 10<sup>2</sup>"
    assert refused.reason.startswith("corrupt")


@pytest.mark.parametrize("name", ["a.py", "a.yaml"])
def test_code_stays_as_it_is(name):
    [document] = read(name, "# retries\nlimit:  3\n")

    assert (document.text, document.line) == ("# retries\nlimit:  3\n", 1)


@pytest.mark.parametrize(
    "reader", ["outlook", "older_word", "older_workbook", "epub", "open_document", "archive"]
)
def test_a_damaged_file_is_one_failure(reader):
    [failure] = read(f"a{READERS[reader][0]}", b"\xd0\xcf not what its name says")

    assert failure.reason.startswith("corrupt")


def test_a_folders_installed_code_and_its_schema_are_passed_over_and_named(tmp_path):
    for name in ("app.js", "vendor/offer.txt", "node_modules/x/i.js", "env/pyvenv.cfg", "schema.yaml"):
        (tmp_path / "d" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "d" / name).write_text("text")
    remarks = []

    found = find_files(["d"], Path("kb"), "d/schema.yaml", remarks)

    assert [file.name for file in found] == ["app.js", "offer.txt"]
    assert sorted(Path(own.source).name for own in remarks) == ["env", "node_modules", "schema.yaml"]
    assert [file.name for file in find_files(["d/node_modules"], Path("kb"))] == ["i.js"]


def test_an_archive_is_read_as_a_folder_is():
    inner = zipped({"b.md": "Two."})
    files = {"../d/a.txt": "One.", "__MACOSX/._a.txt": "x", "in.zip": inner, "run.exe": "x"}

    one, two, failure = read("a.zip", zipped(files))

    assert [(own.id, own.source, own.text) for own in (one, two)] == [
        ("a.zip#d/a.txt", "a.zip", "One."),
        ("a.zip#in.zip#b.md", "a.zip", "Two."),
    ]
    assert (failure.source, failure.reason[:11]) == ("a.zip#run.exe", "unsupported")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_an_archive_over_a_limit_is_refused_quickly_under_a_cap_on_memory():
    part = zipped({"a.txt": b"a" * 20 * MEGABYTE})
    Path("large.zip").write_bytes(zipped({f"{number}.zip": part for number in range(60)}))
    deep = b"The end."
    for level in range(MAX_INNER_DEPTH + 1):
        deep = zipped({"a.zip" if level else "a.txt": deep})
    Path("deep.zip").write_bytes(deep)
    script = (
        "import pathlib, resource, psutil, hoptrace.ingest.formats.archive\n"
        "from hoptrace.ingest.files import read_file\n"
        f"cap = psutil.Process().memory_info().vms + {15 * MEGABYTE}\n"
        "resource.setrlimit(resource.RLIMIT_AS, (cap, cap))\n"
        f"for name in {[str(Path(name).resolve()) for name in ('large.zip', 'deep.zip')]}:\n"
        "    print(*(own.reason for own in read_file(pathlib.Path(name))))"
    )

    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        timeout=20,
        cwd=Path(__file__).parents[2],
    )

    assert done.stdout.splitlines() == [
        "unpacks to more than the limit of 1,024 MB. Split it.",
        "nested deeper than the limit of 5 levels. Unpack it.",
    ]
