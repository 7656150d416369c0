"""Uploads that ask before they replace a document."""

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace
from hoptrace.surfaces.web.upload_queue import MOST_OPEN
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings
from tests.support.uploads import answer, send, texts


@pytest.fixture
def kb():
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        yield kb


def test_no_file_takes_the_place_of_another_unasked(kb):
    with serving(kb) as client:
        send(client, ("2023/a.txt", "Old."), ("2024/a.txt", "New."), ("b.txt", "One."), ("b.txt", "Two."))
        before = {"2023/a.txt": "Old.", "2024/a.txt": "New.", "b.txt": "One.", "b (2).txt": "Two."}
        assert texts(kb) == before
        assert send(client, ("a.txt", "New."), ("b.txt", "Two."))["report"]["unchanged"] == 2

        asking = send(client, ("a.txt", "Newer."), ("x/b.txt", "Three."), ("y/b.txt", "Four."))
        assert [c["namesakes"] for c in asking["clashes"]] == [
            ["2023/a.txt", "2024/a.txt"],
            ["b.txt"],
            ["b.txt"],
        ]
        for wrong in ({}, {0: "b (2).txt", 1: None, 2: None}):
            assert client.post(f"/api/uploads/{asking['id']}", json={"replace": wrong}).status_code == 400
        assert texts(kb) == before

        answer(client, asking, replace={0: "2024/a.txt", 1: "b.txt", 2: "b.txt"})
        assert texts(kb) == before | {"2024/a.txt": "Newer.", "b.txt": "Three.", "y/b.txt": "Four."}
        assert client.post(f"/api/uploads/{asking['id']}", json={}).status_code == 409


def test_a_namesake_that_came_while_an_upload_waited_is_asked_about_too(kb):
    with serving(kb) as client:
        send(client, ("a.txt", "Old."))
        waiting = send(client, ("a.txt", "New."), ("b.txt", "Mine."))
        send(client, ("b.txt", "Theirs."))

        assert [clash["path"] for clash in answer(client, waiting, replace={0: None})["clashes"]] == ["b.txt"]


def test_an_upload_that_is_tried_again_adds_no_second_copy():
    faults = []

    class Failing(WordEmbeddings):
        def embed_documents(self, texts):
            if faults:
                raise faults.pop()
            return super().embed_documents(texts)

    with Workspace("kb", embedder=Failing()) as kb, serving(kb) as client:
        send(client, ("a.txt", "Old."))
        faults.append(ConnectionError())
        failed = answer(client, send(client, ("a.txt", "New."), ("b.txt", "Other.")), replace={0: None})
        assert "ConnectionError" in failed["error"] and "2 of its documents went in" in failed["error"]

        assert answer(client, failed)["stage"] == "done"
        assert texts(kb) == {"a.txt": "Old.", "a (2).txt": "New.", "b.txt": "Other."}


def test_a_record_or_a_programs_document_is_replaced_alone_and_keeps_its_metadata(kb):
    records = ['{"id": "a", "text": "Otters.", "team": "red"}', '{"id": "b", "text": "Moles."}']
    kb.index(Document("Bats.", id="c", metadata={"team": "blue"}))
    with serving(kb) as client:
        send(client, ("r.jsonl", "\n".join(records)))
        assert send(client, ("r.jsonl", "\n".join(records)))["report"]["unchanged"] == 2
        assert send(client, ("r.jsonl", "\n".join(records).replace("red", "pink")))["clashes"]
        send(client, ("new.txt", "Voles."), replaces="a")
        send(client, ("new.txt", "Newts."), replaces="c")
        assert texts(kb) == {"a": "Voles.", "b": "Moles.", "c": "Newts."}
        assert [listing.metadata.get("team") for listing in kb.documents()] == ["red", None, "blue"]

        assert send(client, ("r.jsonl", records[0]), replaces="a")["report"]["removed"] == 0
        assert texts(kb) == {"a": "Otters.", "b": "Moles.", "c": "Newts."}
        [failure] = send(client, ("r.jsonl", "\n".join(records)), replaces="b")["report"]["failures"]
        assert "holds 2 documents" in failure["reason"] and len(texts(kb)) == 3


def test_a_programs_file_keeps_its_folders_and_replaces_only_on_request(kb):
    def post(*files, **query):
        report = client.post("/api/documents", files=[("files", file) for file in files], params=query).json()
        return (
            report["added"],
            report["changed"],
            report["unchanged"],
            [f["source"] for f in report["failures"]],
        )

    first = {"2023/a.txt": "Old.", "2024/a.txt": "New.", "a.txt": "Bare."}
    record = ("r.jsonl", '{"id": "b.txt", "text": "A record."}')
    with serving(kb) as client:
        assert post(*first.items(), ("a.txt", "Twice."), record) == (4, 0, 0, ["a.txt"])
        assert post(("2023/a.txt", "Old."), ("2024/a.txt", "Newer."), record) == (0, 0, 2, ["2024/a.txt"])
        assert texts(kb) == first | {"b.txt": "A record."}

        assert post(("2024/a.txt", "Newer."), ("b.txt", "A file."), replace=True) == (0, 1, 0, ["b.txt"])
        assert texts(kb) == first | {"2024/a.txt": "Newer.", "b.txt": "A record."}


def test_a_path_from_a_client_stays_a_name_and_the_queue_is_bounded(kb, tmp_path):
    with serving(kb) as client:
        done = send(
            client, ("../../up.txt", "Up."), ("/etc\\x/./a.txt", "Root."), ("d/", "None."), ("d/e.pdf", "?")
        )
        assert sorted(texts(kb)) == ["etc/x/a.txt", "up.txt"] and not list(tmp_path.rglob("*up.txt"))
        assert [failure["source"] for failure in done["report"]["failures"]] == ["", "d/e.pdf"]

        waiting = [send(client, ("up.txt", f"Version {number}.")) for number in range(MOST_OPEN)]
        assert client.post("/api/uploads", files={"files": ("z.txt", "Z.")}).status_code == 429
        client.delete(f"/api/uploads/{waiting[0]['id']}")
        assert send(client, ("z.txt", "Z."))["report"]["added"] == 1
