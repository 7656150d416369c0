"""What a user does on the page."""

from playwright.sync_api import expect

from tests.support.needs import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page.locator(f"#view-{view.lower()}")).to_be_visible()


def ask(page, question):
    page.get_by_label("Question", exact=True).press_sequentially(question)
    page.keyboard.press("Enter")


def upload(page, **texts):
    go(page, "Documents")
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()
    ]
    page.locator("#files").set_input_files(files)
    expect(page.locator("#upload")).to_contain_text("added")


def answered(page, question):
    """Asks, and returns the new turn."""
    turns = page.locator("#turns .turn")
    number = turns.count() + 1
    ask(page, question)
    expect(turns).to_have_count(number)
    return turns.nth(number - 1)


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")
