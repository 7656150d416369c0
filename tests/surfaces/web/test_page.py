"""The page in headless Chromium."""

import threading

from langchain_core.documents import Document
from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.library import write_labelled
from tests.support.needs import PATIENCE_SECONDS
from tests.support.page import ask, go, overflow, upload
from tests.support.scripted_asker import Script, written
from tests.support.serving import MARKUP, THREE_HOPS, serving


def test_upload_ask_open_a_citation_and_remove(page):
    # An emoji counts twice in a browser's strings, which would shift the mark.
    stated = "Mira Holt was born in Tromsø."
    with Workspace("kb") as kb, serving(kb) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#turns")).to_contain_text("Nothing here yet")
        upload(page, **{"mira.txt": f"🚀🚀 Notes on people.\n\n{stated} She sails.", "bad.pdf": "not a PDF"})
        expect(page.get_by_role("alert")).to_contain_text("bad.pdf: corrupt")

        go(page, "Ask")
        ask(page, "Where was Mira Holt born?")
        expect(page.locator(".citation mark")).to_have_text("Tromsø")
        expect(page.locator(".query")).to_have_count(0)
        page.get_by_text("Path and Cypher").click()
        expect(page.locator(".steps")).to_contain_text("answerer")
        expect(page.locator(".query").first).to_contain_text("MATCH")
        expect(page.locator(".drawing canvas").first).to_be_visible()
        page.locator(".citation", has_text=stated).click()
        expect(page.locator("dialog mark")).to_have_text(stated)
        expect(page.locator(".source-text")).to_contain_text("🚀🚀 Notes on people.")
        page.keyboard.press("Escape")

        go(page, "Documents")
        page.get_by_label("Remove mira.txt").click()
        page.get_by_text("Yes, remove").click()
        expect(page.locator("#document-list")).to_contain_text("No documents yet")
        assert kb.documents() == []


def test_markup_in_a_document_stays_text_in_the_page_and_in_the_saved_file(page, capsys, tmp_path):
    stated, question = f"Mira Holt was born in Tromsø {MARKUP} in winter.", "Where was Mira Holt born?"

    def check():
        expect(page.locator(".quotes")).to_contain_text(MARKUP)
        page.locator(".citation", has_text="winter").click()
        expect(page.locator("dialog mark")).to_contain_text(MARKUP)
        expect(page.locator("dialog.source h2")).to_have_text(MARKUP)
        page.keyboard.press("Escape")

    def injected():
        return page.locator(":is(main, dialog) :is(img, script)").count()

    with Workspace("kb") as kb, serving(kb) as client:
        kb.index(Document(stated, id=MARKUP, metadata={"title": MARKUP}))
        page.goto(str(client.base_url))
        ask(page, question)
        check()
        go(page, "Explore")
        page.get_by_label("Find an entity").fill("Mira")
        page.keyboard.press("Enter")
        expect(page.locator("#facts")).to_contain_text(MARKUP)
        go(page, "Documents")
        expect(page.locator("#document-list")).to_contain_text(MARKUP)
        assert injected() == 0

    assert in_process(capsys, "ask", question, "--workspace", "kb", "--html", "a.html").status == 0
    page.goto((tmp_path / "a.html").as_uri())
    check()
    page.get_by_text("Path and Cypher").click()
    expect(page.locator(".drawing canvas").first).to_be_visible()
    assert injected() == 0 and MARKUP not in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_hop_shows_its_repair_its_rows_and_the_tokens(page, tmp_path):
    queries = [
        "MATCH (b:Missing) RETURN b",
        "MATCH (b:`Printed Book`) WHERE b.pages > 800 RETURN b.title AS title",
    ]
    script = Script(
        Plan={"answer_type": "list", "subplans": [{"goals": ["find the long books"]}]},
        Cypher=[{"cypher": query, "parameters": []} for query in queries],
        AnswerReply=written("These are they.", ["Q1"], "Q1.title"),
    )
    with Workspace("kb") as kb:
        kb.import_graph(write_labelled(tmp_path))
    with (
        ChatServer(script) as model,
        Workspace("kb", model="m", base_url=model.url) as kb,
        serving(kb) as client,
    ):
        page.goto(str(client.base_url))
        page.get_by_label("Effort").select_option("deep")
        ask(page, "Which are long?")
        page.get_by_text("Path and Cypher").click()

        expect(page.locator(".repair")).to_contain_text(queries[0])
        expect(page.locator(".hop td")).to_have_text(["Middlemarch"])
        expect(page.locator(".usage")).to_contain_text(f"{model.input_tokens:,} tokens in")


def test_every_view_works_in_a_narrow_window(page, served):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(str(served.base_url))
    ask(page, THREE_HOPS)
    expect(page.locator(".citation mark")).to_have_text("Missolonghi")
    page.get_by_text("Path and Cypher").click()
    expect(page.locator(".drawing canvas").first).to_be_visible()
    assert overflow(page) <= 0

    go(page, "Explore")
    page.locator(".community summary", has_text="Byron").click()
    page.locator("#tree").get_by_role("button", name="Ada Lovelace", exact=True).click()
    page.locator("#facts").get_by_role("button", name="Lord Byron", exact=True).first.click()
    expect(page.locator("#facts")).to_contain_text("Missolonghi")
    assert overflow(page) <= 0

    go(page, "Status")
    expect(page.locator("#view-status")).to_contain_text("Modularity")
    assert overflow(page) <= 0


def test_a_draft_is_shown_as_one_until_it_is_verified(page):
    verified = threading.Event()

    def check(request):
        verified.wait(PATIENCE_SECONDS)
        return {"checks": [{"claim": 1, "verdict": "supported"}]}

    reply = Script(AnswerReply=written(f"In Tromsø. {MARKUP}", ["P1.1"], "Tromsø"), Checks=check)
    with (
        ChatServer(reply) as server,
        Workspace("kb", model="m", index_model="none", base_url=server.url) as kb,
        serving(kb) as client,
    ):
        kb.index(Document("Mira Holt was born in Tromsø.", id="mira"))
        page.goto(str(client.base_url))
        ask(page, "Where was Mira Holt born?")
        expect(page.locator(".draft")).to_contain_text(f"not yet verifiedIn Tromsø. {MARKUP}")

        verified.set()
        expect(page.locator(".short")).to_have_text("Tromsø")
        expect(page.locator(".draft")).to_have_count(0)
