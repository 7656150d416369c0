"""The review grid, in headless Chromium, with a scripted model."""

import io
import threading
from contextlib import contextmanager
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

from tests.support.chat_server import ChatServer
from tests.support.needs import PATIENCE_SECONDS
from tests.support.page import answered, go, overflow
from tests.support.pdfs import text, write_pdf
from tests.support.scripted_asker import Script, asking
from tests.support.scripted_reviewer import cells_by, columns_like
from tests.support.serving import MARKUP, serving
from tests.support.typed_graph import notes, workspace

LAWS = {"alder": "Ohio", "birch": "Texas", "cedar": None}
CELLS = cells_by(law=r"law of (\w+)", audit="may audit")
COLUMNS = columns_like(law={"type": "entity"}, audit={"type": "boolean"})


@contextmanager
def deals(page, **replies):
    Path("deals").mkdir(exist_ok=True)
    for name, law in LAWS.items():
        clauses = [f"This deal is under the law of {law}." if law else "The buyer may audit the books."]
        write_pdf(
            Path(f"deals/{name}.pdf"),
            [text(50, 700, f"A deal with the firm {name}."), text(50, 600, clauses[0])],
        )
    script = Script(**{"ColumnsReply": COLUMNS, "CellsReply": CELLS} | replies)
    with ChatServer(script) as server, workspace("kb", server, index_model="none", reranker="none") as kb:
        kb.index("deals")
        with serving(kb) as client:
            page.goto(f"{client.base_url}#review")
            yield kb, client, server


def begin(page, name="Deals"):
    page.get_by_role("button", name="New review").click()
    page.keyboard.type(f"{name}\n")
    expect(page.locator("#review-name")).to_have_text(name)


def add(page, heading, question):
    page.get_by_label("A question for every document").fill(question)
    page.get_by_label("Heading").fill(heading)
    page.keyboard.press("Enter")
    expect(page.locator("#grid thead")).to_contain_text(heading)


def read(page):
    page.locator("#reading").get_by_role("button", name="Read", exact=True).click()
    expect(page.locator("#grid")).not_to_contain_text("Not read")
    expect(page.locator("#reading")).to_be_empty()


def column(page, at):
    return page.locator(f"#grid tbody tr > :nth-child({at + 1})")


def test_columns_are_typed_estimated_read_sorted_filtered_and_downloaded(page):
    with deals(page) as (_, _, server):
        begin(page)
        add(page, "law", "Which law governs?")
        expect(page.locator("#reading")).to_contain_text("Reading 3 documents takes")
        assert server.requests == []
        read(page)
        add(page, "audit", "May one audit?")
        read(page)
        expect(column(page, 1)).to_have_text(["Ohio", "Texas", "Absent"])

        for _ in range(2):
            page.get_by_role("columnheader", name="law").click()
        expect(column(page, 1)).to_have_text(["Texas", "Ohio", "Absent"])
        page.get_by_label("Column to filter by").select_option("audit")
        page.get_by_label("Status to show").select_option("Has it")
        expect(column(page, 0)).to_have_text(["cedar.pdf"])

        with page.expect_download() as saved:
            page.get_by_role("button", name="Download XLSX").click()
        rows = list(openpyxl.load_workbook(io.BytesIO(Path(saved.value.path()).read_bytes())).active.values)
        assert rows[1][:5] == ("alder.pdf", "Ohio", "found", "This deal is under the law of Ohio.", 2)
        page.set_viewport_size({"width": 360, "height": 700})
        assert overflow(page) <= 0


def test_by_keyboard_a_cell_opens_on_its_page_and_is_corrected_and_that_outlasts_a_restart(page):
    with deals(page) as (kb, _, _):
        begin(page)
        add(page, "law", "Which law governs?")
        read(page)
        page.get_by_label("Status to show").focus()
        for key in ("Tab", "ArrowDown", "ArrowDown", "End", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_alt_text("Page 2")).to_be_visible()
        expect(page.locator(".spot")).to_be_in_viewport()
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Correct")).to_be_focused()
        page.keyboard.press("Enter")
        page.get_by_label("Value").fill(f"={MARKUP}")
        page.keyboard.press("Enter")
        expect(column(page, 1).nth(1)).to_have_text(f"={MARKUP}Corrected")
        expect(column(page, 1).nth(1)).to_be_focused()

        place = page.url.partition("#")[2]
        with serving(kb) as again:
            page.goto(f"{again.base_url}#{place}")
            expect(column(page, 1).nth(1)).to_contain_text(MARKUP)
            file = again.get(f"/api/reviews/{place.partition('=')[2]}/file").content
            assert openpyxl.load_workbook(io.BytesIO(file)).active["B3"].data_type == "s"


def test_the_grid_fills_while_it_reads_and_a_stopped_run_keeps_its_cells(page):
    go_on = threading.Event()

    def slowly(request):
        return CELLS(request) if "Ohio" in request.user or go_on.wait(PATIENCE_SECONDS) else {}

    with deals(page, CellsReply=slowly) as (kb, _, _):
        kb.index(notes(**{f"long{n}": "The parties agree on many things. " * 1500 for n in range(2)}))
        try:
            begin(page)
            add(page, "law", "Which law governs?")
            page.locator("#reading").get_by_role("button", name="Read", exact=True).click()
            expect(page.locator("#grid")).to_contain_text("Ohio")
            page.get_by_role("button", name="Stop").click()
            expect(page.locator("#review-notes")).to_contain_text("What was read is kept")
        finally:
            go_on.set()
        column(page, 1).last.click()
        page.get_by_role("button", name="Read this row whole").click()
        page.get_by_role("dialog").get_by_role("button", name="Read", exact=True).click()
        expect(column(page, 1).last).to_have_text("Absent")


def test_a_count_shows_each_verdict_opens_as_a_review_and_the_table_can_be_asked(page):
    counted = {"claims": [{"text": "One allows it.", "evidence": ["Q1"]}], "short": "1"}
    replies = [asking({"move": "review", "text": "May one audit?"}), counted, asking()]
    with deals(page, AnswerReply=replies):
        go(page, "Ask")
        turn = answered(page, "How many allow an audit?")
        turn.get_by_text("The verdict on each of 3 documents").click()
        expect(turn.locator(".verdicts tbody tr")).to_have_text(
            ["alder.pdfAbsent", "birch.pdfAbsent", "cedar.pdfYes"]
        )
        turn.get_by_role("button", name="Open as a review").click()
        page.keyboard.press("Enter")
        expect(column(page, 1)).to_have_text(["Absent", "Absent", "Yes"])

        page.get_by_role("button", name="All documents").click()
        page.get_by_role("dialog").get_by_label("cedar.pdf").check()
        page.get_by_role("button", name="Use these").click()
        expect(column(page, 0)).to_have_text(["cedar.pdf"])
        page.get_by_label("Ask of this table").fill("And when?")
        page.keyboard.press("Enter")
        expect(page.locator("#turns .turn")).to_contain_text("Only cedar.pdf")


def test_a_thousand_rows_of_twenty_columns_are_drawn_a_page_at_a_time(page):
    with deals(page) as (kb, client, _):
        kb.index(notes(**{f"note {n}": f"Note {n}." for n in range(997)}))
        columns = [{"name": f"{MARKUP[:40]}{n}", "question": f"Question {n}?"} for n in range(20)]
        client.put("/api/reviews/ab", json={"name": MARKUP, "columns": columns}).raise_for_status()
        page.goto(f"{client.base_url}#review?r=ab")

        expect(page.locator("#grid td")).to_have_count(50 * 20)
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#grid-pages")).to_contain_text("Rows 51 to 100 of 1,000")
        page.get_by_label("Filter rows").fill("note 996")
        expect(column(page, 0)).to_have_text(["note 996"])


def test_a_review_belongs_to_its_tenant_and_a_wrong_one_is_refused():
    with (
        ChatServer(Script()) as server,
        workspace("kb", server, tenant="a") as a,
        workspace("kb", server, tenant="b") as b,
        serving({"a" * 16: a, "b" * 16: b}) as client,
    ):
        mine, theirs = ({"Authorization": f"Bearer {letter * 16}"} for letter in "ab")
        twice = [{"name": "law", "question": "Which?"}] * 2
        assert client.put("/api/reviews/ab", json={"name": "Mine"}, headers=mine).status_code == 200
        assert (
            client.put("/api/reviews/ab", json={"name": "X", "columns": twice}, headers=mine).status_code
            == 400
        )

        assert client.get("/api/reviews", headers=mine).json() == [{"id": "ab", "name": "Mine", "columns": 0}]
        assert client.get("/api/reviews", headers=theirs).json() == []
        assert client.get("/api/reviews/ab", headers=theirs).status_code == 404
