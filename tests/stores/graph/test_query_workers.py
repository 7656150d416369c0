"""A query's crash, clock or memory ends only that query."""

import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from hoptrace import HoptraceError, Workspace
from hoptrace.stores.graph.embedded import worker
from hoptrace.stores.graph.embedded.workers import MOST_WORKERS, OpenFile, Worker
from hoptrace.stores.graph.store import Limits
from tests.support.needs import PATIENCE_SECONDS
from tests.support.query_fuzz import outcomes

COUNT = "MATCH (d:Document) RETURN count(*) AS n"
# The engine builds one value without a look at its clock.
SLOW_VALUE = "RETURN levenshtein($text, reverse($text))", {"text": "abc" * 300_000}
HUGE_VALUE = "RETURN size(replace(replace($text, 'a', $text), 'a', $text))", {"text": "a" * 1200}


def workers_of(process):
    children = [child for child in process.children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if worker.__file__ in child.cmdline()]


def still_answers(kb):
    return kb.cypher(COUNT).rows == [{"n": len(kb.documents())}]


@pytest.mark.parametrize(
    "value", ["date('0000-01-01')", "make_date(-44, 3, 15)", "date('9999-12-31') + interval('1 day')"]
)
def test_a_crash_is_an_error_of_that_query(example, value):
    with pytest.raises(HoptraceError, match=r"crashed.*years 1 to 9999"):
        example.cypher(f"RETURN {value}")

    assert still_answers(example)


def test_the_clock_stops_what_the_engine_does_not(example_folder):
    with Workspace(example_folder, query_seconds=0.3) as kb:
        with pytest.raises(HoptraceError, match=r"past its limit of 0\.3 s"):
            kb.cypher(*SLOW_VALUE)

        assert still_answers(kb)


def test_memory_is_capped(example_folder):
    with Workspace(example_folder, query_memory_mb=200, query_seconds=PATIENCE_SECONDS) as kb:
        with pytest.raises(HoptraceError, match="200 MB of memory"):
            kb.cypher(*HUGE_VALUE)

        assert still_answers(kb)


def test_a_result_is_capped_by_the_setting(example_folder, example):
    query = "UNWIND range(1, 20) AS i RETURN $text + CAST(i AS STRING)", {"text": "a" * 100_000}
    with Workspace(example_folder, query_result_mb=1) as kb:
        found = kb.cypher(*query)

    assert (len(found.rows), found.capped) == (10, True)
    assert not example.cypher(*query).capped


def test_many_queries_wait_their_turn_and_each_gets_its_own_rows(example):
    def ask(number):
        if number % 10 == 0:
            with pytest.raises(HoptraceError, match="crashed"):
                example.cypher("RETURN date('0000-01-01')")
        return example.cypher("MATCH (a), (b) RETURN $n AS n, count(*) > 0 AS found", {"n": number}).rows

    with ThreadPoolExecutor(30) as pool:
        found = list(pool.map(ask, range(30)))

    assert found == [[{"n": number, "found": True}] for number in range(30)]
    assert 1 <= len(workers_of(psutil.Process())) <= MOST_WORKERS


def test_workspaces_that_share_a_worker_see_only_their_own(example, tmp_path):
    opened = [Workspace(tmp_path / str(n)) for n in range(MOST_WORKERS + 1)]
    for number, kb in enumerate(opened):
        (tmp_path / f"{number}.csv").write_text(f"subject,relation,object\nFirm{number},owns,Mill\n")
        kb.import_graph(tmp_path / f"{number}.csv")

    for number, kb in [*enumerate(opened)] * 2:
        assert kb.cypher("MATCH (a)-[:FACT]->() RETURN a.name AS a").rows == [{"a": f"Firm{number}"}]
        assert still_answers(example)
    for kb in opened:
        kb.close()


def test_a_worker_that_was_killed_between_queries_is_replaced(example):
    assert still_answers(example)
    for child in workers_of(psutil.Process()):
        child.kill()
    while workers_of(psutil.Process()):
        time.sleep(0.01)

    assert still_answers(example)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_runaway_query_does_not_outlive_its_caller(example_copy, stop):
    program = (
        "import sys, hoptrace; kb = hoptrace.Workspace(sys.argv[1], query_seconds=2);"
        f"kb.cypher({COUNT!r}); print(flush=True); kb.cypher({SLOW_VALUE[0]!r}, dict(text='abc' * 900_000))"
    )
    with psutil.Popen([sys.executable, "-c", program, example_copy], stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        [child] = workers_of(caller)
        idle = child.cpu_times().user
        while child.cpu_times().user < idle + 0.2:
            time.sleep(0.01)
        caller.send_signal(stop)

    deadline = time.monotonic() + PATIENCE_SECONDS
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_random_extreme_queries_end_in_rows_or_a_query_error(example_folder):
    with Workspace(example_folder, query_seconds=0.5, query_memory_mb=512) as kb:
        seen = Counter(outcome for outcome, _ in outcomes(kb, seed=1, count=250))

        assert still_answers(kb)
    assert seen["rows"] > 50 and seen["crashed"] and seen["refused"]


def test_memory_is_watched_behind_a_launcher_as_in_a_windows_venv(example_folder, tmp_path, monkeypatch):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    file, behind = OpenFile(example_folder / "graph" / "graph.lbug"), Worker()
    try:
        behind.query(file, COUNT, {}, Limits())
        assert behind._process.children()
        with pytest.raises(HoptraceError, match="limit of 200 MB"):
            behind.query(file, *HUGE_VALUE, Limits(seconds=PATIENCE_SECONDS, memory_mb=200))
    finally:
        behind.end()


@pytest.mark.parametrize("keeps", [True, False])
def test_on_windows_an_idle_worker_has_no_graph_open(example_copy, monkeypatch, keeps):
    monkeypatch.setattr(sys.modules[Worker.__module__], "KEEPS_FILES_OPEN", keeps)
    with Workspace(example_copy) as kb:
        assert still_answers(kb) and still_answers(kb)
        opened = [file.path for child in workers_of(psutil.Process()) for file in child.open_files()]

    assert (str(example_copy / "graph" / "graph.lbug") in opened) == keeps
