"""Signing in and out, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.page import go, overflow
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes

LEGAL, SALES = "legal-" * 4, "sales-" * 4


@pytest.fixture(scope="module")
def tenants(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tenants")
    with (
        Workspace(folder, tenant="legal", embedder=WordEmbeddings()) as legal,
        Workspace(folder, tenant="sales", embedder=WordEmbeddings()) as sales,
    ):
        legal.index(notes(secret="Mira Holt is a spy for Acme Air."))
        sales.index(notes(prices="Bo Li is a buyer for Zenith."))
        yield {LEGAL: legal, SALES: sales}


def sign_in(page, token, tenant):
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")
    expect(page.locator("#account")).to_contain_text(tenant)


def see_the_secret(page):
    go(page, "Documents")
    expect(page.locator("#view-documents")).to_contain_text("secret")
    go(page, "Explore")
    page.get_by_label("Find an entity").fill("Mira")
    page.keyboard.press("Enter")
    expect(page.locator("#facts")).to_contain_text("spy")


def traces(page):
    typed = "[...document.querySelectorAll('input, textarea')].map((field) => field.value).join()"
    held = page.content() + page.url + page.evaluate(typed) + page.evaluate("JSON.stringify(sessionStorage)")
    return [word for word in ("mira", "spy", "secret", "legal") if word in held.lower()]


def test_the_prompt_can_be_left_and_takes_only_the_right_token(page, tenants):
    page.set_viewport_size({"width": 360, "height": 740})
    with serving(tenants) as client:
        page.goto(f"{client.base_url}#explore?q=Mira")
        expect(page.locator("#token-hint")).to_contain_text("can give you one")
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Sign in")).to_be_focused()
        go_on = page.get_by_role("link", name="Explore")
        go_on.focus()  # a prompt that had opened again would keep the focus
        expect(go_on).to_be_focused()

        page.get_by_role("button", name="Sign in").press("Enter")
        page.get_by_label("Token", exact=True).fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#token-hint")).to_contain_text("not accepted")
        sign_in(page, LEGAL, "legal")

        expect(page.locator("#matches")).to_have_text("Mira Holt")
        expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
        assert overflow(page) <= 0


def test_signing_out_leaves_nothing_for_the_next_tenant_even_by_back(page, tenants):
    with serving(tenants) as client:
        page.goto(str(client.base_url))
        sign_in(page, LEGAL, "legal")
        see_the_secret(page)
        go(page, "Status")
        go(page, "Ask")
        page.locator("#question").fill("Who is Mira?")
        assert traces(page) == ["mira", "secret", "legal"]

        with page.expect_event("load"):
            page.get_by_role("button", name="Sign out").click()
        expect(page.locator("#token-dialog")).to_be_visible()
        assert traces(page) == []

        sign_in(page, SALES, "sales")
        with page.expect_event("load", lambda _: "#" not in page.url):
            page.evaluate("history.go(-2)")  # to Mira Holt in Explore
        expect(page.locator("#account")).to_contain_text("sales")
        go(page, "Explore")
        expect(page.locator("#matches")).to_contain_text("Bo Li")
        assert traces(page) == []


def test_a_token_that_ends_in_mid_use_clears_the_views_and_the_open_source(page, tenants):
    tokens = dict(tenants)
    with serving(tokens) as client:
        page.goto(str(client.base_url))
        sign_in(page, LEGAL, "legal")
        see_the_secret(page)
        del tokens[LEGAL]

        with page.expect_event("load"):
            page.locator(".stated").first.click()
        expect(page.locator("#token-hint")).to_contain_text("You were signed out")
        expect(page.locator("dialog[open]")).to_have_count(1)
        assert traces(page) == []
        sign_in(page, SALES, "sales")


def test_a_page_that_the_browser_kept_is_dropped_after_a_sign_out(page, tenants):
    """Playwright turns that cache off, so this stands in for the later page and sends the event."""
    with serving(tenants) as client:
        page.goto(str(client.base_url))
        sign_in(page, LEGAL, "legal")
        see_the_secret(page)
        page.evaluate("sessionStorage.clear(), sessionStorage.setItem('visit', 'a later one')")

        with page.expect_event("load"):
            page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
        expect(page.locator("#token-dialog")).to_be_visible()
        assert traces(page) == []


def test_an_open_server_offers_no_sign_out_and_the_bar_can_be_skipped(page, served):
    with page.expect_response("**/api/session?"):
        page.goto(f"{served.base_url}#status")
    expect(page.locator("#view-status")).to_contain_text("Passages")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")

    expect(page.locator("#view-status :focus")).to_be_visible()
    expect(page.locator("#account")).to_be_empty()
    assert page.url.endswith("#status")
