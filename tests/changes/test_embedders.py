import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hoptrace import HoptraceError, Workspace
from hoptrace.models.embedder import DEFAULT_EMBEDDER, ONNX_FILES
from hoptrace.models.hub import model_file
from tests.support.commands import in_process
from tests.support.contents import contents, problems
from tests.support.older_ledger import as_format_2
from tests.support.typed_graph import WordEmbeddings, notes, workspace

TEXTS = notes(**{f"n{n}": f"Ada founded Firm{n}." for n in range(130)})


class Reversed(WordEmbeddings):
    """Of the same dimension, and it fails once it has embedded `room` lots."""

    def __init__(self, room=99):
        self.room = room

    def embed_documents(self, texts):
        self.room -= 1
        if self.room < 0:
            raise ConnectionError
        return super().embed_documents(texts)

    def embed_query(self, text):
        return super().embed_query(text)[::-1]


class HostedEmbeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.models.add(request["model"])
        vectors = WordEmbeddings().embed_documents(request["input"])
        body = json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hosted(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HostedEmbeddings) as service:
        service.models = set()
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{service.server_port}/v1")
        yield service
        service.shutdown()


def test_rebuild_switches_to_a_hosted_embedder_which_is_then_remembered(example_copy, hosted, capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", example_copy)

    refused = run("search", "loom", "--embedder", "openai:small")
    assert refused.status == 1 and "hoptrace rebuild --embedder openai:small" in refused.complaint

    assert run("rebuild", "--embedder", "openai:small", "--json").json["embedded"] > 0
    assert hosted.models == {"small"}
    hosted.models.clear()

    assert "Jacquard" in run("search", "Jacquard loom").out and hosted.models == {"small"}
    assert run("status", "--check").status == 0
    assert run("search", "loom", "--embedder", DEFAULT_EMBEDDER).status == 1


def test_a_switch_that_fails_changes_nothing_and_the_next_one_resumes(server):
    with workspace("kb", server, model=None) as old:
        old.index(TEXTS)
        before = old.search("Who founded it?")
        with Workspace("kb", embedder=Reversed(room=1)) as failing:
            with pytest.raises(HoptraceError, match="rebuild --embedder Reversed"):
                failing.index(notes(more="Ben sails."))
            with pytest.raises(HoptraceError, match="Reversed failed"):
                failing.rebuild()
        assert old.search("Who founded it?") == before and problems(old) == {}

        with Workspace("kb", embedder=Reversed()) as new, Workspace("fresh", embedder=Reversed()) as fresh:
            assert new.rebuild().embedded == 30
            fresh.index(TEXTS)
            assert contents(new, ["Who founded Firm7?"]) == contents(fresh, ["Who founded Firm7?"])
            assert problems(new) == {}
        with pytest.raises(HoptraceError, match="indexed with Reversed"):
            old.search("Who founded it?")


def test_a_model_folder_may_hold_only_the_plain_onnx_file(tmp_path):
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    shutil.copy(model_file(DEFAULT_EMBEDDER, "tokenizer.json"), "model")
    with Workspace("kb", embedder="model") as kb:
        with pytest.raises(HoptraceError, match=r"or onnx/model\.onnx"):
            kb.index(notes(a="The physician cured her.", b="Trains ran late."))
        shutil.copy(model_file(DEFAULT_EMBEDDER, *ONNX_FILES), "model/onnx/model.onnx")
        kb.index([])

        assert kb.search("doctor", k=1)[0].document_id == "a"


def test_an_azure_embedder_opens_the_workspace_that_format_1_named_by_its_model():
    class Before(WordEmbeddings):
        model = "text-embedding-ada-002"

    class Azure(Before):
        azure_endpoint, deployment = "http://127.0.0.1", "small"

    with Workspace("kb", embedder=Before()) as kb:
        kb.index(TEXTS)
        found = kb.search("Who founded it?")
    with Workspace("kb", embedder=Azure()) as kb:
        with pytest.raises(HoptraceError, match="not azure_openai:small"):
            kb.search("Who founded it?")
        kb._parts.ledger.remember("plain embedder", Before.model)  # as format 2 marked vectors of format 1
    as_format_2("kb")
    with Workspace("kb", embedder=Azure()) as kb:
        assert kb.search("Who founded it?") == found
