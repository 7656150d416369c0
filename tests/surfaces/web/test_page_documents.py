"""The Documents view in headless Chromium."""

import threading
from pathlib import Path

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.chat_server import ChatServer, HttpError
from tests.support.needs import PATIENCE_SECONDS
from tests.support.page import go
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import MARKUP, serving
from tests.support.typed_graph import WordEmbeddings, facts, workspace
from tests.support.uploads import texts


def written(files):
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding="utf-8")
    return [Path(path).resolve() for path in files]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.press("Enter")


def choose(page, button, paths):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(paths)


def drop(page, *paths):
    """As from a file manager, onto the page's top corner."""
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(Path(path).resolve()) for path in paths], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": type, "x": 5, "y": 5, "data": data})


def has_focus(page):
    return page.evaluate("document.activeElement !== document.body")


def test_a_namesake_is_replaced_or_kept_as_the_user_says(page):
    [own] = written({"2023/report.txt": "Sales fell."})
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index(own, metadata={"team": "légal"})
        page.goto(f"{client.base_url}#documents")
        news = page.locator("#upload")

        choose(page, "Choose files", written({"copy/report.txt": "Sales fell."}))
        expect(news).to_contain_text("1 document already here")

        choose(page, "Choose files", written({"2024/report.txt": "Sales rose.", "2024/a.txt": "One."}))
        expect(news).to_contain_text("A document of this name is here already")
        expect(news).not_to_contain_text("already here")
        page.reload()
        press(page, "Keep both")
        expect(news).to_contain_text("2 documents added")
        assert texts(kb) == {str(own): "Sales fell.", "report.txt": "Sales rose.", "a.txt": "One."}
        assert has_focus(page)

        choose(page, "Choose files", written({"2025/report.txt": "Sales held.", "2025/a.txt": "Two."}))
        press(page, "Replace all")
        expect(news).to_contain_text("2 documents replaced")

        choose(page, "Replace 2023/report.txt", written({"broken.pdf": "no PDF"}))
        expect(page.get_by_role("alert")).to_contain_text("broken.pdf: corrupt")
        assert texts(kb) == {str(own): "Sales fell.", "report.txt": "Sales held.", "a.txt": "Two."}
        choose(page, "Replace 2023/report.txt", written({"mended.txt": "Sales fell by half."}))
        expect(news).to_contain_text("1 document replaced")
        assert (kb.text(str(own)), own.read_text()) == ("Sales fell by half.", "Sales fell.")
        expect(page.locator("li.document", has_text="2023/")).to_contain_text("team: légal")


def test_folders_queue_and_go_on_after_a_reload_and_can_be_filtered(page):
    release = threading.Event()

    class Held(WordEmbeddings):
        def embed_documents(self, texts):
            release.wait(PATIENCE_SECONDS)
            return super().embed_documents(texts)

    written({f"Bücher/Été/{n}.txt": f"Note {n}." for n in range(120)})  # a browser lists 100 at a time
    written({"Bücher/Zoë Ångström.md": f"---\nby: '{MARKUP}'\n---\nHello.", "Bücher/.git/config": "Hidden."})
    written(
        {"Bücher/bad.pdf": "no PDF", "late.txt": "Late.", "chosen/in/x.txt": "X.", "chosen/.hidden": "H."}
    )
    written({"big.txt": "Big. " * 300_000})
    with Workspace("kb", embedder=Held()) as kb, serving(kb, upload_megabytes=1) as client:
        page.goto(f"{client.base_url}#status")
        drop(page, "late.txt")
        go(page, "Documents")
        news, rows = page.locator("#upload"), page.locator("li.document")

        drop(page, "Bücher")
        expect(news).to_contain_text("Ready to ask")
        drop(page, "late.txt", "big.txt")
        choose(page, "Choose a folder", "chosen")
        expect(news.get_by_text("Queued")).to_have_count(2)
        expect(page.get_by_role("alert")).to_contain_text("big.txt: larger than the 1 MB")
        page.reload()
        expect(news).to_contain_text("Ready to ask")
        release.set()
        expect(page.locator("#document-count")).to_have_text("123 documents")
        assert {"Bücher/Été/119.txt", "late.txt", "chosen/in/x.txt"} <= texts(kb).keys()
        assert len(page.context.pages) == 1

        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("Bücher/bad.pdf: corrupt")
        page.locator(".lot", has_text="corrupt").get_by_role("button").press("Enter")
        expect(page.get_by_role("alert")).to_have_count(0)
        assert has_focus(page) and len(client.get("/api/uploads").json()["uploads"]) == 2

        page.get_by_label("Filter documents").fill("ANGSTROM bucher zoe")
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(f"Zoë Ångström.mdBücher/by: {MARKUP}")


def test_a_chat_model_spends_nothing_until_its_estimate_is_accepted(page):
    is_down = threading.Event()

    def reply(request):
        return HttpError(401, "bad key") if is_down.is_set() else scripted_builder(request)

    files = written({"a.txt": "Ada Byron founded Acme."})
    with ChatServer(reply) as model, workspace("kb", model, price=(1000, 1000)) as kb, serving(kb) as client:
        estimate = kb.estimate(files)
        page.goto(f"{client.base_url}#documents")
        news = page.locator("#upload")

        choose(page, "Choose files", files)
        figures = estimate.calls, estimate.input_tokens, estimate.output_tokens
        expect(news.locator("dd")).to_have_text([*(f"{n:,}" for n in figures), f"${estimate.cost:.2f}"])
        press(page, "Cancel a.txt")
        expect(news).to_be_empty()
        assert model.requests == [] and kb.documents() == []

        is_down.set()
        choose(page, "Choose files", files)
        press(page, "Go ahead")
        expect(page.get_by_role("alert")).to_be_visible()
        assert "_API_KEY" not in news.inner_text()
        is_down.clear()
        press(page, "Try again")
        expect(news).to_contain_text("It took")
        assert facts(kb) == [("Acme", "founded_by", "Ada Byron")]
