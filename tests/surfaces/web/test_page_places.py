"""The page keeps its reader's place and choices, and Documents finds, describes and removes."""

import threading
from pathlib import Path

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.needs import PATIENCE_SECONDS
from tests.support.page import answered, ask, go
from tests.support.pdfs import text, write_pdf
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes, workspace
from tests.support.uploads import send

PROSE = "The choir met on Tuesdays throughout the spring, in the hall by the river."


def plain():
    return Workspace("kb", embedder=WordEmbeddings(), reader="none", reranker="none")


def test_exact_text_is_counted_and_a_document_says_what_it_is_and_shows_its_outline(page):
    cover = text(50, 760, "Annual Report") + text(50, 740, "Fernhill Ltd")
    pages = [
        cover + text(50, 700, "Money", 18) + text(50, 660, PROSE),
        text(50, 600, "Tours", 18) + text(50, 560, PROSE.replace("met", "sang")),
    ]
    with plain() as kb, serving(kb) as client:
        kb.index([write_pdf(Path("report.pdf"), pages), *notes(other="Nothing on singing.")])
        page.goto(f"{client.base_url}#documents")
        expect(page.locator(".what")).to_have_text("Annual Report · Fernhill Ltd")

        page.get_by_label("Find exact text").fill("THE CHOIR")
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_contain_text("2 times, in 1 of 2 documents.")
        page.locator("#found .citation").last.click()
        expect(page.get_by_alt_text("Page 2")).to_be_visible()
        page.get_by_role("button", name="Outline").click()
        page.get_by_role("navigation", name="Outline").get_by_role("button", name="Money").click()
        expect(page.get_by_alt_text("Page 1")).to_be_visible()


def test_the_list_keeps_its_place_through_removals_and_a_reload(page):
    with plain() as kb, serving(kb) as client:
        kb.index(notes(**{f"n{n:03}": f"Note {n}." for n in range(120)}))
        page.goto(f"{client.base_url}#documents")
        page.get_by_label("Select n001").check()
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_label("Select n050")).to_be_in_viewport()

        page.get_by_label("Remove n080").click()
        page.get_by_role("button", name="Yes, remove").click()
        expect(page.get_by_role("button", name="n081", exact=True)).to_be_focused()
        expect(page.get_by_label("Select n081")).to_be_in_viewport()
        page.get_by_label("Select n081").check()
        page.get_by_role("button", name="Remove 2 selected").click()
        page.get_by_role("dialog").get_by_role("button", name="Yes, remove").click()
        expect(page.locator("#document-count")).to_have_text("117 documents")
        page.reload()
        expect(page.locator("#document-list")).to_contain_text("51 to 100")


def test_how_far_indexing_has_come_and_an_uploads_failures_outlast_a_restart(page):
    embedding, go_on = threading.Event(), threading.Event()

    class Slow(WordEmbeddings):
        def embed_documents(self, texts):
            embedding.set()
            go_on.wait(PATIENCE_SECONDS)
            return super().embed_documents(texts)

    with Workspace("kb", embedder=Slow()) as kb:
        with serving(kb) as client:
            send(client, ("broken.docx", b"junk"))
        indexing = threading.Thread(target=kb.index, args=(notes(a="One.", b="Two."),))
        indexing.start()
        with serving(kb) as client:
            try:
                assert embedding.wait(PATIENCE_SECONDS)
                page.goto(f"{client.base_url}#documents")
                expect(page.locator("#indexing")).to_contain_text("2 passages to go")
            finally:
                go_on.set()
                indexing.join()
            expect(page.locator("#indexing")).to_be_empty()
            expect(page.locator("#upload")).to_contain_text("broken.docx")
            page.get_by_role("button", name="Dismiss").click()
            expect(page.locator("#upload")).to_be_empty()


def test_a_choice_outlasts_a_new_conversation_back_closes_a_source_and_a_link_opens_only_its_answer(page):
    with plain() as kb, serving(kb) as client:
        kb.index(notes(choir=PROSE, roses="Roses grow in Hull."))
        kb.ask("Where do roses grow?", thread="t")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(f"{client.base_url}#ask?c=t")
        page.get_by_role("button", name="Copy link").click()
        expect(page.locator(".turn")).to_contain_text("Link copied")
        link = page.evaluate("navigator.clipboard.readText()")

        page.get_by_role("button", name="All documents").click()
        page.get_by_role("dialog").get_by_label("choir").check()
        page.get_by_role("button", name="Use these").click()
        go(page, "Ask")
        page.get_by_role("link", name="New conversation").click()
        expect(page.locator("#turns .turn")).to_have_count(0)
        expect(page.locator("#choose")).to_have_text("Only choir")
        answered(page, "When did the choir meet?").locator(".citation").first.click()
        expect(page.locator("dialog.source")).to_be_visible()
        page.go_back()
        expect(page.locator("dialog.source")).to_have_count(0)

        kb.delete_thread("t")
        kb.ask("When did the choir meet?", thread="t")
        page.goto(link)
        expect(page.locator("#turns")).to_contain_text("No such conversation")


def test_escape_stops_from_anywhere_and_a_first_question_outlasts_a_reload(page):
    go_on = threading.Event()
    with (
        ChatServer(lambda request: go_on.wait(PATIENCE_SECONDS) and {"claims": []}) as server,
        workspace("kb", server, index_model="none", reranker="none") as kb,
        serving(kb) as client,
    ):
        kb.index(notes(choir=PROSE))
        page.goto(str(client.base_url))
        try:
            ask(page, "When did it meet?")
            page.get_by_role("link", name="Status").focus()
            page.keyboard.press("Escape")
            expect(page.locator("#next-turn")).to_contain_text("Stopped.")
            page.reload()
            expect(page.locator("#next-turn")).to_contain_text("When did it meet?Stopped.")
        finally:
            go_on.set()
