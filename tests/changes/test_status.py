import sqlite3
from contextlib import closing

import chromadb
import ladybug
import pytest
from chromadb.config import Settings
from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support import harbour
from tests.support.commands import in_process
from tests.support.contents import files_holding
from tests.support.typed_graph import notes, workspace


def test_every_question_and_call_is_counted_and_no_question_is_kept(server):
    with workspace("kb", server, price=(1, 2)) as kb:
        indexed = kb.index(notes(a="Ada founded Acme.", b="Ben reportedly works for Acme."))
        first, again = (kb.ask("Who founded Acme, xylophone?") for _ in range(2))
        kb.ask_graph.invoke({"messages": [("user", "What are the main themes?")], "scope": "global"})
        status = kb.status()

        assert files_holding("xylophone", kb.path) == []
    assert (status["questions"], status["calls"]) == (3, len(server.requests))
    assert (status["input_tokens"], status["output_tokens"]) == (server.input_tokens, server.output_tokens)
    assert status["cost"] == pytest.approx((server.input_tokens + 2 * server.output_tokens) / 1e6)
    assert status["cache_hits"] == again.usage.cache_hits > 0
    assert status["usage"]["indexing"]["calls"] == indexed.usage.calls > 0
    assert {route: times["questions"] for route, times in status["latency"].items()} == {
        first.route: 2,
        "survey": 1,
    }
    assert all(0 < times["p50"] <= times["p95"] <= times["p99"] for times in status["latency"].values())
    assert status["components"] == 1 and status["failed_passages"] == 0


def test_each_threshold_turns_its_warning_on(server):
    with workspace("kb", server, price=(1, 2), rebuild_share=9) as kb:
        kb.index(notes(a="Ada founded Acme. Ben works for Acme. Cy works for Acme, reportedly."))
        kb.ask("What are the main themes?", scope="global")
        kb.index(Document("Di works for Acme.", id="b"))
        assert kb.status()["low_confidence_share"] == 0.25 and kb.status()["stale_summaries"] == 1
    calm = {"warn_stale_days": 1, "warn_low_confidence": 0.3, "warn_seconds": 999, "warn_cost": 1}

    def warnings(**tighter):
        with Workspace("kb", **calm | tighter) as kb:
            return kb.status()["warnings"]

    assert warnings() == []
    for setting, word in zip(calm, ("stale", "confidence", "p95", "cost"), strict=True):
        [warning] = warnings(**{setting: 0})
        assert word in warning


def test_a_question_does_not_wait_for_a_busy_ledger_and_is_counted_later(server):
    with workspace("kb", server, model=None) as kb:
        kb.index(harbour.notes())
        with closing(sqlite3.connect(kb.path / "ledger.sqlite")) as writer:
            writer.execute("BEGIN IMMEDIATE")
            assert kb.ask("Who is a partner of Cider Barn?").citations
            assert kb.status()["questions"] == 0
    with Workspace("kb") as kb:
        assert kb.status()["questions"] == 1


def reword_a_sentence(folder):
    with closing(ladybug.Database(folder / "graph" / "graph.lbug", max_db_size=1 << 30)) as database:
        ladybug.Connection(database).execute("MATCH (s:Sentence {start: 0}) SET s.text = 'other'")


def turn_a_vector(folder):
    with closing(
        chromadb.PersistentClient(folder / "vectors", Settings(anonymized_telemetry=False))
    ) as client:
        collection = client.get_collection("passages", embedding_function=None)
        one = collection.get(limit=1, include=["embeddings"])
        collection.update(one["ids"], embeddings=-one["embeddings"])


def lose_the_words(folder):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("INSERT INTO words (words) VALUES ('delete-all')")


def overwrite_the_graph(folder):
    (folder / "graph" / "graph.lbug").write_bytes(b"not a database" * 999)


@pytest.mark.parametrize(
    ("damage", "subject"),
    [
        (reword_a_sentence, "graph store"),
        (overwrite_the_graph, "graph store"),
        (turn_a_vector, "vector index"),
        (lose_the_words, "word index"),
    ],
)
def test_the_check_finds_damage_that_no_count_shows_and_rebuild_mends_it(
    example_copy, capsys, damage, subject
):
    damage(example_copy)
    found = in_process(capsys, "status", "--check", "--json", "--workspace", example_copy)

    assert found.status == 1 and "hoptrace rebuild" in found.err
    assert [check["subject"] for check in found.json["checks"] if check["problem"]] == [subject]
    assert in_process(capsys, "rebuild", "--workspace", example_copy).status == 0
    assert in_process(capsys, "status", "--check", "--workspace", example_copy).status == 0
