"""The routes of conversations, over real HTTP."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.surfaces.web.routes import conversations
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings

FOUNDED = "Quillon Marsh founded Acme."
PAGE = {"X-Hoptrace-Page": "1"}


def workspace(**settings):
    return Workspace("kb", embedder=WordEmbeddings(), reader="none", reranker="none", **settings)


def ask(client, question="Who founded Acme?", **body):
    return client.post("/api/conversations/c/turns", json={"question": question, **body})


def files_that_hold(kb, words):
    return [
        file.name for file in kb.path.rglob("*") if file.is_file() and words.encode() in file.read_bytes()
    ]


@pytest.fixture
def acme():
    with workspace() as kb, serving(kb) as client:
        kb.index([Document(FOUNDED, id="acme"), Document("Borealis sells rope.", id="rope")])
        assert FOUNDED in ask(client).text
        yield kb, client


def test_a_conversation_belongs_to_its_tenant():
    north, south = ({"Authorization": f"Bearer {name * 4}"} for name in ("north", "south"))
    with (
        workspace(tenant="north") as first,
        workspace(tenant="south") as second,
        serving({"north" * 4: first, "south" * 4: second}) as client,
    ):
        first.index(Document(FOUNDED, id="acme"))
        client.headers.update(north)
        ask(client)

        client.headers.update(south)
        tried = [
            client.get("/api/conversations/c"),
            client.get("/api/conversations/c/turns/1/file"),
            client.patch("/api/conversations/c", json={"title": "Mine"}),
            client.delete("/api/conversations/c"),
        ]
        assert [reply.status_code for reply in tried] == [404] * 4
        assert client.get("/api/conversations").json()["total"] == 0
        listed = client.get("/api/conversations", params={"q": "ACMÉ who"}, headers=north).json()
        assert [item["title"] for item in listed["conversations"]] == ["Who founded Acme?"]


def test_a_removal_ends_following_up_and_a_purge_takes_the_conversations(acme):
    kb, client = acme
    assert ask(client, "Where is it?").json()["answer"]["question"] == "Where is Acme?"

    kb.remove("acme")
    assert ask(client, "Where is it?").json()["answer"]["question"] == "Where is it?"
    assert FOUNDED not in client.get("/api/conversations/c/turns/1/file").text

    kb.remove([], purge=True)
    assert files_that_hold(kb, "Quillon") == [] and client.get("/api/conversations").json()["total"] == 0


def test_a_deleted_conversation_leaves_the_disk(acme):
    kb, client = acme
    assert files_that_hold(kb, "Who founded") != []

    assert client.delete("/api/conversations/c").status_code == 204
    assert files_that_hold(kb, "Who founded") == []


def test_the_page_and_a_program_share_their_threads(acme):
    kb, client = acme
    name = "sales/ä 100%?"
    path = f"/api/conversations/{quote(name, safe='')}"
    kb.ask_graph.invoke({"messages": [("user", "Who sells rope?")]}, {"configurable": {"thread_id": name}})
    whole = kb.ask("Who founded Acme?", thread=name, documents="ac*", as_of="2020")

    assert kb.ask("Where is it?", thread="c").question == "Where is Acme?"
    assert client.post(f"{path}/turns", json={"question": "Where is it?"}).json()["number"] == 3
    on_the_graph, asked, followed = client.get(path).json()["turns"]
    assert on_the_graph["question"] == "Who sells rope?" and "Borealis" in on_the_graph["answer"]["text"]
    assert asked["answer"]["text"] == whole.text and asked["answer"]["witness"] and asked["steps"]
    assert (asked["choice"]["documents"], asked["as_of"]) == (["acme"], "2020-12-31")
    assert followed["answer"]["question"] == "Where is Acme?"
    assert FOUNDED in client.get(f"{path}/turns/2/file").text

    client.patch("/api/conversations/c", json={"title": "Acme"})
    assert [(thread.name, thread.title) for thread in kb.threads()] == [
        (name, "Who sells rope?"),
        ("c", "Acme"),
    ]
    kb.delete_thread("c")
    assert [item["name"] for item in client.get("/api/conversations").json()["conversations"]] == [name]


def test_a_question_as_typed_sees_no_earlier_turn_and_the_next_does(acme):
    _, client = acme
    assert ask(client, "Who sells it?", follows=False).json()["answer"]["question"] == "Who sells it?"
    ask(client)
    assert ask(client, "Where is it?").json()["answer"]["question"] == "Where is Acme?"


@pytest.mark.parametrize(
    "erase", [lambda kb: kb.delete_thread("c"), lambda kb: kb.remove("acme", purge=True)]
)
def test_a_running_question_does_not_bring_back_what_was_erased(acme, erase):
    kb, _ = acme
    erasures = [erase]

    with pytest.raises(HoptraceError, match="deleted while"):
        kb.ask("Who sells rope?", thread="c", on_progress=lambda _: erasures and erasures.pop()(kb))

    assert kb.threads() == [] and files_that_hold(kb, "Who founded") == []


def test_a_history_that_the_caller_keeps_resolves_a_follow_up_and_is_not_stored(acme):
    kb, _ = acme
    history = [("user", "Who sells rope at Borealis?"), ("assistant", "Nobody.")]

    assert "Borealis" in kb.ask("Where is it?", history=history).question
    assert [thread.name for thread in kb.threads()] == ["c"]
    for wrong in ({"history": history, "thread": "c"}, {"history": ["Who?"]}, {"history": [("robot", "Hi")]}):
        with pytest.raises(HoptraceError, match="history"):
            kb.ask("Where is it?", **wrong)


def test_a_damaged_answer_stops_only_its_own_conversation_which_can_be_deleted(acme):
    kb, client = acme
    kb.ask("Who sells rope?", thread="other")
    with closing(sqlite3.connect(kb.path / "threads.sqlite")) as file, file:
        file.execute("UPDATE checkpoints SET checkpoint = x'c1' WHERE thread_id = 'c'")

    assert client.get("/api/conversations").json()["total"] == 2
    assert "can only be deleted" in client.get("/api/conversations/c").text
    assert client.delete("/api/conversations/c").status_code == 204
    assert [thread.name for thread in kb.threads()] == ["other"]


def test_bad_input_is_refused_and_keeps_nothing(acme, monkeypatch):
    _, client = acme
    for choice in ({"documents": ["*"]}, {"folders": ["/"]}, {"where": {"team": []}}):
        assert "No document matches your choice" in ask(client, choice=choice).text
    for title in (" ", "a\0b"):
        assert client.patch("/api/conversations/c", json={"title": title}).status_code == 422
    assert client.post("/api/conversations/a%00b/turns", json={"question": "Who?"}).status_code == 422
    broken = rb'{"choice": {"where": {"\ud800": ["a"]}}}'
    as_json = {"Content-Type": "application/json"}
    assert client.post("/api/choices", content=broken, headers=as_json).status_code == 422
    monkeypatch.setattr(conversations, "MOST_TURNS", 1)
    assert "Start a new one" in ask(client).text

    assert len(client.get("/api/conversations/c").json()["turns"]) == 1


def test_an_error_for_the_page_names_no_path_and_no_command():
    with workspace(tenant="north") as kb, serving(kb) as client:
        assert str(kb.path) in ask(client).text
        client.headers.update(PAGE)
        for reply in (ask(client), ask(client, stream=True)):
            assert reply.json()["error"]["message"].startswith("This workspace holds nothing yet. Whoever")
