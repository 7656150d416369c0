"""The page is never told a command, a setting, a path or an address. Programs and the log get them all."""

import pickle
import re
from pathlib import Path

import pytest

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer, HttpError
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes
from tests.support.uploads import send

PAGE = {"X-Hoptrace-Page": "1"}
FOR_AN_OPERATOR = re.compile(r"`hoptrace|pip install| --[a-z]|[A-Z]+_[A-Z]+|://| /\w")
QUESTION = {"question": "Who founded Acme?"}


def opened(**settings):
    kb = Workspace("kb", embedder=WordEmbeddings(), reader="none", reranker="none", **settings)
    kb.index(notes(a="Ada Byron founded Acme."))
    return kb


def test_an_error_keeps_its_cause_and_its_way_out_apart_also_from_another_process():
    with Workspace("kb") as kb, pytest.raises(HoptraceError) as raised:
        kb.search("Who?")

    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert error.cause == f"{kb.path} holds no documents."
        assert error.way_out == "Run `hoptrace index PATH` first."
        assert str(error) == f"{error.cause} {error.way_out}"


def test_a_failing_model_in_an_answer_and_in_the_status(caplog):
    with (
        ChatServer(lambda _: HttpError(401, "bad key")) as model,
        opened(model="m", index_model="none", base_url=model.url) as kb,
        serving(kb) as client,
    ):
        told = [
            [
                client.post("/api/ask", json=QUESTION, headers=headers).json()["error"]["message"],
                *client.get("/api/status", headers=headers).json()["warnings"],
            ]
            for headers in ({}, PAGE)
        ]

    for whole, shown in zip(*told, strict=True):
        assert model.url in whole and "model" in shown and not FOR_AN_OPERATOR.search(shown)
    assert len(told[0]) == 2 and "OPENAI_API_KEY" in caplog.text


def test_damaged_threads_in_the_list_and_in_the_status():
    with opened() as kb, serving(kb) as client:
        (kb.path / "threads.sqlite").write_bytes(b"junk" * 2000)
        shown = client.get("/api/conversations", headers=PAGE).json()["error"]["message"]
        [warning] = client.get("/api/status", headers=PAGE).json()["warnings"]

        assert "Run `hoptrace rebuild`" in client.get("/api/conversations").text
    assert shown == "The file of conversations is damaged. Whoever runs the server can change that."
    assert "damaged" in warning and not FOR_AN_OPERATOR.search(warning)


def test_a_file_that_is_left_out():
    record, binary = '{"id": "r", "text": "Otters."}', ("b.txt", bytes(range(9)) * 200)
    Path("held.jsonl").write_text(record)
    with opened() as kb, serving(kb) as client:
        kb.index("held.jsonl")
        failures = send(client, binary, ("new.jsonl", record))["report"]["failures"]

        assert "--encoding" in client.post("/api/documents", files={"files": binary}).text
    assert [failure["reason"].split(". ")[0] for failure in failures] == [
        "binary data, not text",
        "the id 'r' is already used by held.jsonl",
    ]
    assert not FOR_AN_OPERATOR.search(str(failures))


def test_the_note_that_asks_for_a_chat_model(served):
    asked = {"question": "How many moons orbit Colossus?"}

    answer = served.post("/api/conversations/hard/turns", json=asked).json()["answer"]

    assert "--model" in answer["text"] and "It takes a chat model" in str(answer["cautions"])
    assert not FOR_AN_OPERATOR.search(str(answer["cautions"]))
    served.delete("/api/conversations/hard").raise_for_status()
