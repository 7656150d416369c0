"""Conversations, in headless Chromium, with no chat model."""

from langchain_core.documents import Document
from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.page import answered, ask, go, overflow, upload
from tests.support.pdfs import text, write_pdf
from tests.support.serving import MARKUP, serving
from tests.support.typed_graph import WordEmbeddings


def press(page, name):
    """Reaches a control with Tab alone, and presses Enter."""
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText").startswith(
            name
        ):
            return page.keyboard.press("Enter")
    raise AssertionError(f"Tab does not reach {name}.")


def test_a_conversation_follows_up_outlives_the_server_and_is_renamed_and_deleted_by_keyboard(
    page, example_copy
):
    with Workspace(example_copy) as kb, serving(kb) as client:
        page.goto(str(client.base_url))
        quotes = answered(page, "What is Colossus?")
        expect(quotes).to_contain_text("Quotes only")
        born = answered(page, "Where was he born?")
        expect(born.locator(".citation mark")).to_have_text("Poplar")
        expect(born).to_contain_text("Understood as: Where was Tommy Flowers born?")
        expect(born).to_contain_text("the mark is a guess")
        page.reload()
        expect(page.locator("#turns .turn")).to_have_count(2)
        address = page.url.partition("#")[2]

    with Workspace(example_copy) as kb, serving(kb) as client:
        page.goto(f"{client.base_url}#{address}")
        expect(page.locator("#turns .turn")).to_have_count(2)
        expect(answered(page, "When was he born?").locator(".citation mark")).to_have_text("22 December 1905")
        press(page, "Ask it as typed")
        expect(page.locator("#turn-4 .abstention")).to_contain_text("Who or what is meant by “he”")

        press(page, "Rename")
        page.keyboard.type(MARKUP)
        page.keyboard.press("Enter")
        expect(page.locator("#conversations")).to_contain_text(MARKUP)
        press(page, "New conversation")
        expect(page.locator("#turns .turn")).to_have_count(0)
        expect(answered(page, "Where was he born?").locator(".abstention")).to_contain_text("What is missing")
        expect(page.locator("#conversations li")).to_have_count(2)

        press(page, MARKUP)
        expect(page.locator("#turns .turn")).to_have_count(4)
        press(page, "Delete")
        press(page, "Yes, delete")
        expect(page.locator("#conversations li")).to_have_count(1)
        page.goto(f"{client.base_url}#{address}")
        expect(page.locator("#turns")).to_contain_text("No such conversation")


def test_documents_are_chosen_by_folder_name_and_metadata(page, tmp_path):
    for folder, name, rent, team in [
        ("2023", "lease", 100, "legal"),
        ("2024", "lease", 200, "legal"),
        ("old/2024", "Café", 300, "sales"),
    ]:
        (file := tmp_path / "docs" / folder / f"{name}.pdf").parent.mkdir(parents=True)
        write_pdf(file, [text(72, 700, f"The rent is {rent} euros.")])
        with Workspace("kb", embedder=WordEmbeddings()) as kb:
            kb.index(file, metadata={"team": team})

    def choose(search, option, tally):
        page.locator("#choose").click()
        page.get_by_role("button", name="Use all").click()
        page.locator("#choose").click()
        page.get_by_label("Find by name").press_sequentially(search)
        expect(page.locator(".choices label", has_text="2023")).to_have_count(0)
        page.locator(".choices").get_by_text(option, exact=True).click()
        expect(page.locator(".tally")).to_have_text(tally)
        assert str(tmp_path) not in page.locator(".choices").inner_text()
        page.get_by_role("button", name="Use these").click()
        expect(page.locator("#choose")).to_contain_text(option)

    def rents():
        said = answered(page, "What is the rent?").text_content()
        return [rent for rent in (100, 200, 300) if f"{rent} euros" in said]

    with Workspace("kb", embedder=WordEmbeddings(), reader="none") as kb, serving(kb) as client:
        page.set_viewport_size({"width": 360, "height": 700})
        page.goto(str(client.base_url))
        assert rents() == [100, 200, 300]
        choose("2024", "docs/2024/", "1 of 3 documents")
        assert rents() == [200]
        choose("cafe", "Café.pdf", "1 of 3 documents")
        assert rents() == [300]
        choose("team", "legal", "2 of 3 documents")
        assert rents() == [100, 200]

        page.reload()
        expect(page.locator("#choose")).to_have_text("Only team: legal")
        expect(page.locator("#turn-2 .limits")).to_have_text("Only docs/2024/")
        page.get_by_role("button", name="Options").click()
        page.get_by_label("As of").fill("2024")
        expect(answered(page, "What is the rent?").locator(".limits")).to_contain_text("as of 2024")
        assert overflow(page) <= 0


def test_an_answer_is_copied_linked_and_saved_without_a_path_of_the_server(page, tmp_path):
    (tmp_path / "it's private").mkdir()
    stated = "The notice period is 30 days."
    write_pdf(tmp_path / "it's private" / "lease.pdf", [text(72, 700, "A lease."), text(72, 700, stated)])
    with Workspace("kb", embedder=WordEmbeddings(), reader="none") as kb, serving(kb) as client:
        kb.index("it's private", metadata={"from": str(tmp_path)})
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(str(client.base_url))
        turn = answered(page, "What is the notice period?")
        answered(page, "Is there a lease?")

        def copied(button, said):
            turn.get_by_role("button", name=button, exact=True).click()
            expect(turn.get_by_role("status")).to_contain_text(said)
            return page.evaluate("navigator.clipboard.readText()")

        whole = copied("Copy", "with its sources")
        assert whole.count(stated) == 1 and "Sources:\n[1] lease.pdf, page 2" in whole
        link = copied("Copy link", "Link copied")
        with page.expect_download() as download:
            turn.get_by_text("Save as HTML").click()
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)
        page.goto("about:blank")
        page.goto(link)
        expect(page.locator("#turn-1")).to_be_focused()

    assert saved.name == "What is the notice period.html"
    assert "s private" not in saved.read_text("utf-8") and tmp_path.name not in saved.read_text("utf-8")
    page.goto(saved.as_uri())
    page.locator(".citation", has_text=stated).first.click()
    expect(page.locator("dialog mark")).to_have_text(stated)


def test_an_error_speaks_of_the_page_and_goes_when_it_no_longer_holds(page):
    with Workspace("kb", embedder=WordEmbeddings(), reader="none") as kb, serving(kb) as client:
        page.goto(str(client.base_url))
        ask(page, "Who founded Acme?")
        failed = page.locator("#next-turn")
        expect(failed.get_by_role("link", name="Add documents")).to_be_visible()
        upload(page, **{"acme.txt": "Ada Byron founded Acme."})
        go(page, "Ask")
        expect(failed).to_contain_text("There are documents now")

        page.context.set_offline(True)
        failed.get_by_text("Try again").click()
        expect(failed.get_by_role("alert")).to_contain_text("cannot be reached")
        page.context.set_offline(False)
        expect(failed).to_contain_text("can be reached again")
        failed.get_by_text("Try again").click()
        expect(page.locator("#turn-1")).to_contain_text("Ada Byron founded Acme.")
        expect(page.get_by_role("alert")).to_have_count(0)

        kb.index(Document("Kestrel and Merlin are pumps.", id="pumps"))
        hard = answered(page, "Are Kestrel and Merlin both pumps?")
        expect(hard).to_contain_text("It takes a chat model")
        expect(hard).not_to_contain_text("--model")
