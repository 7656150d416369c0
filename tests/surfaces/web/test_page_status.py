"""Status, in headless Chromium."""

import re

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.library import write_labelled
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes, workspace


def figure(page, label):
    return page.locator(".figures > div", has=page.get_by_text(label, exact=True))


def test_an_imported_graph_is_counted_and_the_check_finds_damage(page, tmp_path, capsys):
    view, run = page.locator("#view-status"), page.get_by_role("button", name="Run the check")
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph(write_labelled(tmp_path))
        page.goto(f"{client.base_url}#status")
        expect(figure(page, "Imported nodes").locator(".amount")).to_have_text("5")
        expect(figure(page, "Imported links").locator(".amount")).to_have_text("3")
        assert all(page.locator(".figures dd.muted").all_inner_texts())
        run.press("Enter")
        expect(view).to_contain_text("All is sound")
        expect(run).to_be_focused()

        (kb.path / "anchors.sqlite").write_bytes(b"junk" * 1000)
        run.press("Enter")
        expect(view).to_contain_text("The check found 1 fault")
        expect(page.locator(".checks li", has_text="Faulty")).to_contain_text("Anchor index")
        expect(page.locator("#status-figures .notice")).to_contain_text("Whoever runs the server")
        assert "hoptrace" not in view.inner_text() and str(tmp_path) not in view.inner_text()
        assert "`hoptrace rebuild`" in client.get("/api/status").json()["warnings"][0]

    printed = in_process(capsys, "status", "--workspace", "kb").out
    assert re.search(r"imported nodes +5\nimported relationships +3\n", printed)


def test_a_cost_that_lacks_a_price_is_shown_as_unknown_or_partial(page):
    with ChatServer(scripted_builder) as model:
        for price, text, shown in (
            (None, "Ada founded Acme.", "Unknown"),
            ((100, 200), "Bo founded Zenith.", re.compile(r"\$0\.\d*[1-9]\d*partial")),
        ):
            with workspace("kb", model, price=price) as kb, serving(kb) as client:
                kb.index(notes(**{text: text}))
                page.goto(f"{client.base_url}#status")

                expect(figure(page, "Cost").locator(".amount")).to_have_text(shown)
                expect(figure(page, "Cost")).to_contain_text("no known price")
