"""By default, no change to a workspace loses, leaks or spends without a word."""

import io
import json
import os
import resource
import threading
from pathlib import Path

import pytest

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import files_holding, problems
from tests.support.needs import PATIENCE_SECONDS
from tests.support.scripted_asker import Script, all_supported, cite, written
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes, workspace
from tests.support.uploads import answer, send, settled, texts

PAY = "The salary of Mira Holt is 98,765 pounds."
DOSE = "Take 2½ tablets at 37°C, 5 µg each."


@pytest.fixture
def kb():
    with Workspace("kb", embedder=WordEmbeddings(), reader="none", reranker="none") as kb:
        yield kb


@pytest.mark.parametrize("name", ["lease.txt", "leases.jsonl"])
def test_an_answer_its_replay_and_status_say_that_a_file_has_changed(kb, name):
    def write(text):
        Path(name).write_text(json.dumps({"id": "a", "text": text}) if "json" in name else text)

    write("The rent is 4,000 pounds.")
    kb.index(name)
    os.utime(name, (1, 1))
    before = kb.ask("What is the rent?", mode="open")
    assert "changed" not in before.text and kb.replay(before).holds and not kb.status()["warnings"]

    write("The rent is 5,000 pounds.")

    assert "has changed since it was indexed" in kb.ask("What is the rent?", mode="open").text
    assert not kb.replay(before).holds and name in kb.status()["warnings"][0]
    kb.index(name)
    assert not kb.status()["warnings"]


def test_an_encoding_in_doubt_is_asked_for_and_then_remembered(kb):
    (file := Path("dose.txt")).write_bytes(DOSE.encode("cp1252"))
    assert "--encoding" in kb.index(file).failures[0].reason

    kb.index(file, encoding="cp1252")
    for text, encoding in [(DOSE, "cp1252"), (f"{DOSE} Twice.", "cp1252"), (f"{DOSE} Daily.", "utf-8")]:
        file.write_bytes(text.encode(encoding))
        assert not kb.index(file).failures and kb.text(file) == text


def records(*ids):
    return "\n".join(json.dumps({"id": id, "text": f"Note {id}."}) for id in ids)


@pytest.mark.parametrize("replaced", ["a file", "a record", "a file of records"])
def test_the_next_index_keeps_what_an_upload_replaced_until_the_file_changes(kb, replaced, caplog):
    file = Path("lease.txt" if replaced == "a file" else "notes.jsonl")
    file.write_text("The rent is 4,000." if replaced == "a file" else records("a", "b"))
    kb.index(file)
    with serving(kb) as client:
        if replaced == "a file of records":
            clash = send(client, ("notes.jsonl", records("a", "c").encode()))
            answer(client, clash, replace={0: clash["clashes"][0]["namesakes"][0]})
        else:
            send(client, ("new.txt", b"The rent is 5,000."), replaces=kb.documents()[0].id)
    uploaded = texts(kb)

    assert kb.index(file).changed == 0 and texts(kb) == uploaded
    assert set(uploaded.values()) & {"The rent is 5,000.", "Note c."}

    file.write_text(file.read_text().replace("4,000", "6,000").replace("Note", "Memo"))
    kb.index(file)
    assert (
        set(texts(kb).values()) in ({"The rent is 6,000."}, {"Memo a.", "Memo b."})
        and "upload" in caplog.text
    )


class HeldEmbeddings(WordEmbeddings):
    def __init__(self):
        self.is_held, self.released, self.fails = threading.Event(), threading.Event(), False

    def embed_documents(self, texts):
        if any("Later" in text for text in texts):
            self.is_held.set()
            assert self.released.wait(PATIENCE_SECONDS) and not self.fails
        return super().embed_documents(texts)


@pytest.mark.parametrize("replaces", [{}, {"replaces": "lease"}])
def test_a_cancelled_upload_is_undone_or_says_what_went_in(replaces):
    embedder = HeldEmbeddings()
    files = [("files", (f"{n}.txt", f"Later note {n}.".encode())) for n in range(1 if replaces else 40)]
    with Workspace("kb", embedder=embedder) as kb, serving(kb) as client:
        kb.index(notes(lease="The rent is 4,000."))
        id = client.post("/api/uploads", files=files, params=replaces).json()["id"]
        assert embedder.is_held.wait(PATIENCE_SECONDS)
        client.delete(f"/api/uploads/{id}")
        embedder.released.set()
        state = settled(client, id)
        kb.index([])

        assert state["stopped"] and state["report"]["added"] == 0 and problems(kb) == {}
        assert texts(kb) == {"lease": "Later note 0." if state["report"]["changed"] else "The rent is 4,000."}


def test_a_replace_whose_embedding_fails_says_that_its_text_went_in():
    embedder = HeldEmbeddings()
    embedder.fails, _ = True, embedder.released.set()
    with Workspace("kb", embedder=embedder) as kb, serving(kb) as client:
        kb.index(notes(lease="The rent is 4,000."))
        state = send(client, ("new.txt", b"Later, it rose."), replaces="lease")
        embedder.fails = False

        assert "went in, but is not wholly indexed" in state["error"]
        assert texts(kb) == {"lease": "Later, it rose."}
        assert kb.index([]).embedded == 1 and problems(kb) == {}


def test_a_full_disk_is_not_blamed_on_the_client(kb):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with serving(kb) as client:
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, limits[1]))
        try:
            reply = client.post("/api/documents", files={"files": ("big.txt", b"Roses grow. " * 200_000)})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert reply.status_code == 507 and "no room" in reply.text


@pytest.mark.parametrize("during", ["AnswerReply", "Checks"])
def test_a_purge_during_a_question_leaves_nothing_on_disk_and_gives_no_answer(during):
    replies = {"AnswerReply": lambda r: written(PAY, [cite(r, "98,765")], "98,765"), "Checks": all_supported}

    def purging(request):
        kb.remove("pay", purge=True)
        return replies[during](request)

    script = Script(**replies | {during: purging})
    with ChatServer(script) as server, workspace("kb", server, index_model="none", reranker="none") as kb:
        kb.index(notes(pay=PAY, roses="Roses grow here."))
        with pytest.raises(HoptraceError, match="removed meanwhile"):
            kb.ask("What is the salary of Mira Holt?")

    assert files_holding("98,765", Path("kb")) == []


def test_a_purge_clears_what_an_edit_took_out_and_keeps_the_other_documents_replies():
    with ChatServer(scripted_builder) as server, workspace("kb", server, reranker="none") as kb:
        kb.index(notes(staff="Zelda Quillfeather leads Acme.", other="Ada Byrne leads Birch."))
        kb.index(notes(staff="Mira Holt leads Acme."))
        kb.remove([], purge=True)
        assert files_holding("Quillfeather", Path("kb")) == []

        assert kb.index(notes(copy="Ada Byrne leads Birch.")).usage.by_agent["extractor"].calls == 0


def test_a_conversation_no_longer_serves_a_removed_documents_words(kb):
    kb.index(notes(pay=PAY, roses="Roses grow in Hull."))
    kb.ask_graph.invoke(
        {"messages": [("user", "The salary of Mira Holt?")]}, {"configurable": {"thread_id": "c"}}
    )
    with serving(kb) as client:
        for question in ("What is the salary of Mira Holt?", "Where do roses grow?"):
            client.post("/api/conversations/c/turns", json={"question": question, "follows": False})
        urls = ["/api/conversations/c", *(f"/api/conversations/c/turns/{n}/file" for n in (1, 2, 3))]
        assert all("98,765" in client.get(url).text for url in urls[:3])

        client.delete("/api/documents", params={"id": "pay"})

        assert not any("98,765" in client.get(url).text for url in urls)
        assert (
            "Roses grow in Hull." in client.get(urls[0]).text
            and "since been removed" in client.get(urls[0]).text
        )


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("typed", "flags", "is_asked", "extracts"),
    [
        ("n", [], True, False),
        ("y", [], True, True),
        ("", ["--yes"], False, True),
        ("", ["--price", "1,1"], False, True),
    ],
)
def test_at_a_terminal_a_dear_index_is_asked_about_first(
    capsys, monkeypatch, typed, flags, is_asked, extracts
):
    Path("acme.md").write_text("John Smith founded Acme.")
    monkeypatch.setattr("sys.stdin", Terminal(f"{typed}\n"))
    with ChatServer(scripted_builder) as server:
        for name, value in {
            "OPENAI_BASE_URL": server.url,
            "HOPTRACE_MODEL": "m",
            "HOPTRACE_PRICE": "9000,9000",
        }.items():
            monkeypatch.setenv(name, value)
        done = in_process(capsys, "index", "acme.md", *flags)

    assert ("About $" in done.err, bool(server.requests)) == (
        is_asked,
        extracts,
    ) and "1 document added" in done.out


def test_a_community_is_opened_for_nothing_unless_a_summary_is_asked_for():
    script = Script(Summaries={"groups": [{"group": 1, "name": "Acme", "summary": "A firm."}]})
    with (
        ChatServer(script) as server,
        workspace("kb", server, index_model="none") as kb,
        serving(kb) as client,
    ):
        kb.index(notes(a="John Smith founded Acme in Hull.", b="Acme sold Cobalt Works to John Smith."))
        url = f"/api/communities/{kb.communities()[-1].id}"

        assert client.get(url, params={"spend": False}).json()["may_be_written"] and not server.requests
        client.get(url)
        assert client.get(url, params={"spend": False}).json()["summary"]["text"] == "A firm."
