"""A citation's source in headless Chromium: the real page, and tables as tables."""

import shutil
from dataclasses import replace
from pathlib import Path

import docx
import openpyxl
import pypdfium2 as pdfium
from playwright.sync_api import expect

from hoptrace import Workspace
from hoptrace.domain.citations import Citation
from hoptrace.surfaces.web.answer_file import answer_html
from tests.support.page import go
from tests.support.pdfs import text, text_under, write_pdf
from tests.support.serving import MARKUP, serving
from tests.support.typed_graph import WordEmbeddings
from tests.support.uploads import send

BOXES = """(spots) => spots.map((spot) => {
  const [page, box] = [spot.parentNode.firstChild, spot].map((part) => part.getBoundingClientRect());
  const [x, y] = [(at) => (at - page.left) / page.width, (at) => (at - page.top) / page.height];
  return [x(box.left), y(box.top), x(box.right), y(box.bottom)];
})"""
OPEN = "(span) => import('./page/documents/viewer.js').then(({openSpan}) => void openSpan(span))"


def cite(page, kb, id, opening, closing=None):
    """Opens the line that holds `opening`, or from there to `closing`, as Ask and Explore do."""
    whole = f"\n{kb.text(id)}\n"
    at = whole.index(opening)
    start = at if closing else whole.rindex("\n", 0, at) + 1
    end = whole.index(closing, at) + len(closing) if closing else whole.index("\n", at)
    page.keyboard.press("Escape")
    expect(page.locator("dialog.source")).to_have_count(0)
    span = {"document_id": id, "start": start - 1, "end": end - 1, "quote": whole[start:end]}
    page.evaluate(OPEN, span)
    return span


def test_a_row_of_a_real_report_is_marked_on_its_page(page, shared_data, tmp_path):
    report = pdfium.PdfDocument.new()
    report.import_pages(pdfium.PdfDocument(shared_data / "sec10q/docs/2023 Q3 AAPL.pdf"), [2, 3, 4])
    report.save(path := tmp_path / "report.pdf")
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving({"t" * 16: kb}) as client:
        client.headers["Authorization"] = f"Bearer {'t' * 16}"
        send(client, ("report.pdf", path.read_bytes()))
        page.goto(f"{client.base_url}#documents")
        page.locator("#token").fill("t" * 16)
        page.keyboard.press("Enter")
        expect(page.locator("li.document")).to_have_count(1)

        cite(page, kb, "report.pdf", "Research and development")
        expect(page.get_by_alt_text("Page 2")).to_be_visible()
        spots = page.locator(".spot")
        expect(spots).to_be_in_viewport()
        marked = text_under(pdfium.PdfDocument(path)[1], spots.evaluate_all(BOXES))
        assert marked.split() == ["Research", "and", "development", "7,442", "6,797", "22,608", "19,490"]

        page.get_by_label("Next page").press("Enter")
        expect(page.get_by_alt_text("Page 3")).to_be_visible()
        expect(spots).to_have_count(0)
        expect(page.get_by_label("Next page")).to_be_focused()
        page.get_by_text("Back to the quote on page 2").press("Enter")
        expect(spots).to_have_count(1)

        page.get_by_role("button", name="Text", exact=True).press("Enter")
        expect(page.locator("tr.cited td")).to_have_text(["Research and development", *marked.split()[3:]])
        with page.expect_download() as download:
            page.get_by_label("Download the original").press("Enter")
        assert download.value.suggested_filename == "report.pdf"
        assert Path(download.value.path()).read_bytes() == path.read_bytes()


def test_a_quote_across_pages_one_that_is_not_found_and_a_file_that_has_changed(page, tmp_path):
    pages = [text(72, 100, "The lease ends when the harbour is"), text(72, 700, "closed for good.")]
    pdf = write_pdf(tmp_path / "lease.pdf", pages)
    comment = "<</Type/Annot/Subtype/Text/Contents(This stands beside the paper.)/Rect[9 9 20 20]>>"
    noted = write_pdf(tmp_path / "noted.pdf", pages[:1], entries="/Annots[7 0 R]", extra=[comment])
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index([pdf, noted])
        page.goto(str(client.base_url))
        go(page, "Documents")
        panel = page.locator("dialog.source")

        cite(page, kb, str(pdf), "The lease", "good.")
        expect(panel.locator(".spot")).to_be_in_viewport()
        panel.get_by_text("continues on page 2").click()
        expect(panel.locator("img[alt='Page 2'] + .spot")).to_be_in_viewport()

        cite(page, kb, str(noted), "This stands", "paper.")
        expect(panel.get_by_alt_text("Page 1")).to_be_visible()
        expect(panel).to_contain_text("could not be located")
        expect(panel.locator(".spot")).to_have_count(0)

        write_pdf(noted, [text(72, 700, "Void.")])
        span = cite(page, kb, str(noted), "This stands", "paper.")
        expect(panel).to_contain_text("The file has changed since it was indexed")
        expect(panel.locator("mark")).to_have_text(span["quote"])

        kb.index(noted)
        page.keyboard.press("Escape")
        page.evaluate(OPEN, span)
        expect(panel).to_contain_text("has changed since it was quoted")


def write_tables(folder, rows):
    folder.mkdir()
    (folder / "t.csv").write_text("\n".join(",".join(row) for row in rows))
    piped = [f"| {' | '.join(row).replace('<', '&lt;')} |" for row in rows]
    (folder / "t.md").write_text("\n".join(["Ships in port.", "", piped[0], "|-|-|-|", *piped[1:]]))
    cells = ("".join(f"<td>{cell.replace('<', '&lt;')}</td>" for cell in row) for row in rows)
    (folder / "t.html").write_text(f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>")
    book, word = openpyxl.Workbook(), docx.Document()
    table = word.add_table(0, 3)
    for row in rows:
        book.active.append(row)
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = value
    book.save(folder / "t.xlsx")
    word.save(folder / "t.docx")


def test_a_table_of_each_format_shows_its_row_under_its_header_also_in_a_saved_file(page, tmp_path):
    rows = [["Ship", "Port", "Tons"], *([f"Ship{n}", f"Port{n}", str(n * 7)] for n in range(1, 121))]
    rows[90][1] = MARKUP
    write_tables(tmp_path / "tables", rows)

    def check():
        expect(page.locator("tr.cited td")).to_have_text(rows[90])
        expect(page.locator("dialog th")).to_have_text(rows[0])
        for part in ("tr.cited", "dialog th >> nth=0"):
            expect(page.locator(part)).to_be_in_viewport()

    with (
        Workspace("kb", embedder=WordEmbeddings(), reranker="none", reader="none") as kb,
        serving(kb) as client,
    ):
        kb.index(tmp_path / "tables")
        shutil.rmtree(tmp_path / "tables")
        page.goto(f"{client.base_url}#documents")
        assert len(kb.documents()) == 5
        for listing in kb.documents():
            span = cite(page, kb, listing.id, "Ship90")
            check()
        answer = replace(kb.ask("Where is Ship90?"), citations=[Citation(**span)])
        (tmp_path / "a.html").write_text(answer_html(kb, answer, 1.0), encoding="utf-8")

    page.goto((tmp_path / "a.html").as_uri())
    page.locator(".citation").first.click()
    check()
