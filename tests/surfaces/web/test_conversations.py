"""The routes of conversations, over real HTTP."""

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace
from hoptrace.surfaces.web import conversations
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
    assert FOUNDED in client.get("/api/conversations/c/turns/1/file").text

    kb.remove([], purge=True)
    assert files_that_hold(kb, "Quillon") == [] and client.get("/api/conversations").json()["total"] == 0


def test_a_deleted_conversation_leaves_the_disk(acme):
    kb, client = acme
    assert files_that_hold(kb, "Who founded") == ["conversations.sqlite"]

    assert client.delete("/api/conversations/c").status_code == 204
    assert files_that_hold(kb, "Who founded") == []


def test_a_damaged_file_of_conversations_is_named_and_mended(acme):
    kb, client = acme
    (kb.path / "conversations.sqlite").write_bytes(b"junk" * 2000)

    assert "Run `hoptrace rebuild`" in ask(client).text and not kb.status(check=True)["ok"]
    for_the_page = client.get("/api/conversations", headers=PAGE).json()["error"]["message"]
    assert for_the_page == "The file of conversations is damaged. Whoever runs the server can change that."

    assert "conversations.damaged-" in kb.rebuild().set_aside
    assert ask(client).json()["number"] == 1 and kb.status(check=True)["ok"]


def test_bad_input_is_refused_and_keeps_nothing(acme, monkeypatch):
    _, client = acme
    for choice in ({"documents": ["*"]}, {"folders": ["/"]}, {"where": {"team": []}}):
        assert "No document matches your choice" in ask(client, choice=choice).text
    assert client.patch("/api/conversations/c", json={"title": " "}).status_code == 422
    assert client.post("/api/conversations/a.b/turns", json={"question": "Who?"}).status_code == 422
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
