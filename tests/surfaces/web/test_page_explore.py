"""Explore, in headless Chromium."""

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings


def test_a_hub_is_loaded_a_page_at_a_time(page, tmp_path):
    (tmp_path / "t.tsv").write_text("".join(f"Spoke {n}\tjoins\tHub\n" for n in range(500)))
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph(tmp_path / "t.tsv")
        page.goto(f"{client.base_url}#explore")
        page.get_by_label("Find an entity").fill("Hub")
        page.keyboard.press("Enter")
        page.get_by_text("Show more (484 left)").click()

        expect(page.locator("li.tie")).to_have_count(32)


def test_enter_opens_the_name_that_was_typed_however_slow_the_search_is(page, served):
    held = []
    page.clock.install()
    page.goto(f"{served.base_url}#explore")
    expect(page.locator("#matches button[title]").first).to_be_visible()
    page.route("**/api/nodes?q=Konrad", lambda route: held.append(route))
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 3600"))

    with page.expect_request("**/api/nodes?q=Konrad"):
        page.get_by_label("Find an entity").fill("Konrad")
        page.keyboard.press("Enter")
    page.clock.run_for(170)  # past the pause after typing
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()

    expect(page.locator("#facts h2")).to_have_text("Konrad Zuse")


def test_the_page_asks_for_a_token_until_it_gets_the_right_one(page, example):
    with serving({"right-" * 4: example}) as client:
        page.goto(f"{client.base_url}#documents")
        for token, hint in (("wrong", "can give you one"), ("right-" * 4, "not accepted")):
            expect(page.locator("#token-hint")).to_contain_text(hint)
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")

        expect(page.locator("#document-list")).to_contain_text("Colossus")
