"""What a chat model writes, in headless Chromium. Scripted replies prove only control flow."""

import threading
from contextlib import contextmanager

from playwright.sync_api import expect

from hoptrace import Workspace
from tests.support.chat_server import ChatServer, HttpError, in_turn
from tests.support.needs import PATIENCE_SECONDS
from tests.support.page import answered, ask, overflow
from tests.support.pdfs import text, write_pdf
from tests.support.scripted_asker import Script, asking, cite, lacking, written
from tests.support.scripted_reviewer import cells_by, columns_like
from tests.support.serving import MARKUP, serving
from tests.support.typed_graph import WordEmbeddings

INCOME = "Income fell from $24,160 million to $19,881 million."
REMOTE = "https://example.com/leak"


@contextmanager
def opened(page, tmp_path, script):
    write_pdf(tmp_path / "report.pdf", [text(72, 700, INCOME)])
    write_pdf(tmp_path / "memo.pdf", [text(72, 700, "Income is reported each quarter.")])
    small = {"embedder": WordEmbeddings(), "reranker": "none", "index_model": "none"}
    with (
        ChatServer(script) as model,
        Workspace("kb", model="m", base_url=model.url, **small) as kb,
        serving(kb) as client,
    ):
        kb.index([tmp_path / "report.pdf", tmp_path / "memo.pdf"])
        page.goto(str(client.base_url))
        yield model


def test_markdown_calculations_and_inferences_are_each_shown_for_what_they_are(page, tmp_path):
    def reply(request):
        cited = {"evidence": [cite(request, "Income fell")]}
        claims = [
            {"text": "| Period | Income |", "kind": "layout"},
            {"text": "|---|---|", "kind": "layout"},
            {"text": "| Before | **$24,160** million |", **cited},
            {"text": "- It fell by ${=24160 - 19881} million.", **cited},
            {"text": "- It was a weaker period.", "kind": "inferred", **cited},
            {"text": f"{MARKUP} ![chart]({REMOTE}) [Read on]({REMOTE}) [run](javascript:alert)", **cited},
        ]
        return {"claims": claims}

    with opened(page, tmp_path, Script(AnswerReply=reply)):
        page.set_viewport_size({"width": 360, "height": 700})
        turn = answered(page, "How did income change?")

        expect(turn.locator(".said td strong")).to_have_text("$24,160")
        expect(turn.locator(".said li .standing")).to_have_text(["Calculated", "Inferred"])
        expect(turn.locator(".calculations")).to_contain_text("24160 - 19881 = 4279")
        expect(turn.locator(".kind")).to_contain_text("a conclusion that no source states")
        expect(turn.locator(".said")).to_contain_text(
            f"{MARKUP} [image: chart, {REMOTE}] Read on (example.com)"
        )
        assert turn.locator("img, script").count() == 0 and overflow(page) <= 0
        assert [link.get_attribute("href") for link in turn.locator("a").all()] == [REMOTE]

        turn.get_by_label("Open source 1").first.click()
        expect(page.locator("dialog.source")).to_contain_text("report.pdf")


def test_coverage_and_related_passages_stand_apart_from_the_answer(page, tmp_path):
    review = asking({"move": "review", "text": "Is a loss reported?"})
    script = Script(
        AnswerReply=[review, written("None does.", ["Q1"]), lacking()],
        ColumnsReply=columns_like(loss={"type": "boolean"}),
        CellsReply=cells_by(loss="a loss"),
    )
    with opened(page, tmp_path, script) as model:
        turn = answered(page, "Which report a loss of income?")
        expect(turn.locator(".coverage")).to_contain_text("2 of 2 documents checked · 0 have it")
        expect(turn.locator(".said")).not_to_contain_text("checked")

        turn = answered(page, "Who audited that income?")
        expect(turn.locator(".abstention .related")).to_contain_text("not claimed to answer")
        turn.locator(".related .citation", has_text=INCOME).click()
        expect(page.locator("dialog.source")).to_contain_text("report.pdf")
        assert (
            "Which report a loss of income?"
            in [r for r in model.requests if r.form == "AnswerReply"][-1].user
        )


def test_progress_shows_time_retries_and_rate_limits_and_a_double_click_cancels_nothing(page, tmp_path):
    released = threading.Event()

    def held(request):
        released.wait(PATIENCE_SECONDS)
        return written("It fell.", [cite(request, "Income fell")], "It fell")

    troubles = [HttpError(500, headers={"Retry-After": "0"}), HttpError(429, headers={"Retry-After": "1"})]
    with opened(page, tmp_path, Script(AnswerReply=[*troubles, held])):
        page.get_by_label("Question", exact=True).fill("How did income change?")
        page.get_by_role("button", name="Ask", exact=True).dblclick()

        working = page.locator("#next-turn")
        expect(working.locator(".steps")).to_contain_text("The model failed. Try 2 of 6")
        expect(working.locator(".notice")).to_contain_text("over its rate limit")
        expect(working.locator(".elapsed")).not_to_have_text("0 s")
        page.get_by_role("link", name="New conversation").click()
        expect(working).to_be_empty()
        page.go_back()
        expect(working).to_contain_text("Working")
        released.set()
        expect(page.locator(".short")).to_have_text("It fell")
        expect(page.locator(".turn")).to_have_count(1)


def test_stop_ends_a_question_and_a_model_that_fails_is_explained_without_its_settings(page, tmp_path):
    slow = HttpError(429, headers={"Retry-After": "2"})
    with opened(page, tmp_path, in_turn(slow, HttpError(401, "Wrong key"))):
        ask(page, "How did income change?")
        expect(page.locator("#next-turn")).to_contain_text("over its rate limit")
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#next-turn")).to_contain_text("Stopped.")

        page.get_by_text("Try again").click()
        cause = "The model m refused the key. Whoever runs the server can change that."
        expect(page.get_by_role("alert")).to_have_text(f"{cause}Try again")
        expect(page.locator("#conversations li")).to_have_count(0)
