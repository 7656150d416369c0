import signal
import threading
import time

import pytest

from hoptrace import Workspace
from hoptrace.domain.errors import ModelError
from hoptrace.domain.usage import Usage
from hoptrace.models.budget import Cancelled, metered
from tests.support.chat_server import HttpError, in_turn
from tests.support.commands import in_process
from tests.support.contents import files_holding
from tests.support.needs import PATIENCE_SECONDS
from tests.support.typed_graph import notes, workspace

NOTES = notes(**{f"n{n}": f"Person {n} founded Firm {n}. Firm {n} sponsors Rovers." for n in range(6)})
QUESTION = "Who founded Firm 1?"
REFUSED = HttpError(401, "No key for xylophone")


def opened(server, **settings):
    return workspace("kb", server, **{"price": (1, 2), "batch_tokens": 50, "concurrency": 1} | settings)


def failing_after(server, calls, failure=lambda: REFUSED):
    """Returns the function that it replaces."""
    usual, last = server.reply, len(server.requests) + calls
    server.reply = lambda request: usual(request) if len(server.requests) <= last else failure()
    return usual


def assert_all_is_counted(kb, server):
    status = kb.status()
    assert (status["input_tokens"], status["output_tokens"]) == (server.input_tokens, server.output_tokens)
    assert status["cost"] == pytest.approx((server.input_tokens + 2 * server.output_tokens) / 1e6)


def ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    return HttpError(500)


@pytest.mark.parametrize(("failure", "raised"), [(lambda: REFUSED, ModelError), (ctrl_c, KeyboardInterrupt)])
@pytest.mark.parametrize("work", ["indexing", "asking"])
def test_a_run_that_fails_is_counted_and_the_next_adds_only_its_own(server, work, failure, raised):
    with opened(server) as kb:
        if work == "asking":
            kb.index(NOTES)
        run = {"indexing": lambda: kb.index(NOTES), "asking": lambda: kb.ask(QUESTION, effort="deep")}[work]
        usual = failing_after(server, 1, failure)
        with pytest.raises(raised):
            run()
        assert kb.status()["usage"][work]["calls"] == 1
        assert_all_is_counted(kb, server)

        server.reply = usual
        run()
        assert_all_is_counted(kb, server)


def test_a_run_that_stops_at_its_limit_is_counted_once(server):
    with opened(server, max_tokens=3800) as kb:
        report = kb.index(NOTES)
        assert report.stopped_at_limit and kb.status()["calls"] == report.usage.calls > 0
        assert_all_is_counted(kb, server)


def test_a_summary_that_is_paid_for_and_unusable_is_counted(server):
    with opened(server) as kb:
        kb.index(NOTES)
        indexed, server.reply = kb.status()["calls"], in_turn("Certainly!", REFUSED)
        with pytest.raises(ModelError):
            kb.community(kb.communities()[0].id)
        assert kb.status()["calls"] == indexed + 1
        assert_all_is_counted(kb, server)


def test_a_reply_that_comes_after_its_run_was_cancelled_is_counted(server):
    stop, gone, usual = threading.Event(), threading.Event(), server.reply

    def late(request):
        stop.set()
        gone.wait(PATIENCE_SECONDS)
        return usual(request)

    server.reply = late
    with opened(server) as kb:
        with metered(stop=stop), pytest.raises(Cancelled):
            kb.index(NOTES)
        gone.set()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not kb.status()["calls"] and time.monotonic() < deadline:
            time.sleep(0.02)
        assert kb.status()["calls"] == 1
        assert_all_is_counted(kb, server)


def test_a_cost_that_lacks_a_price_says_that_it_is_partial(server, capsys):
    with opened(server) as kb:
        kb.index(NOTES)
    assert "partial" not in str(in_process(capsys, "status", "--workspace", "kb"))
    with opened(server, price=None) as kb:
        asked, status = kb.ask(QUESTION).usage, kb.status()

    assert status["unpriced_calls"] == asked.unpriced_calls == asked.calls > 0
    assert status["usage"]["indexing"]["unpriced_calls"] == 0 and "partial" in status["warnings"][0]
    assert f"(partial: {asked.calls} call" in in_process(capsys, "status", "--workspace", "kb").out
    assert (Usage(2, cost=0.5) + Usage(3) + Usage(cache_hits=1)).unpriced_calls == 3


@pytest.mark.parametrize("next_model", ["scripted", "another"])
def test_status_warns_of_a_model_that_failed_until_a_call_succeeds(server, next_model):
    with opened(server, model="scripted") as kb:
        kb.index(NOTES)
        usual = failing_after(server, 0)
        with pytest.raises(ModelError, match="xylophone"):
            kb.ask(QUESTION)
    with Workspace("kb") as kb:
        [warning] = kb.status()["warnings"]
        assert "scripted" in warning and "refused the key" in warning
        assert files_holding("xylophone", kb.path) == []

    server.reply = usual
    with opened(server, model=next_model) as kb:
        kb.ask(QUESTION)
        assert kb.status()["warnings"] == []


def test_status_warns_of_a_store_that_does_not_open(example_copy):
    (example_copy / "graph" / "graph.lbug").write_bytes(b"not a database" * 999)
    with Workspace(example_copy) as kb:
        [warning] = kb.status()["warnings"]
    assert "graph store" in warning
