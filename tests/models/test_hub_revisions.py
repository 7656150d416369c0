"""Downloads from a hub on loopback, whose main branch moves."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from huggingface_hub import constants, hf_api
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models

from hoptrace.models.embedder import DEFAULT_EMBEDDER, OnnxEmbedder
from hoptrace.models.hub import PINNED, model_file

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def hub(monkeypatch, tmp_path):
    state = SimpleNamespace(main=OLD, files={})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            revision, _, name = self.path.partition("/resolve/")[2].partition("/")
            commit = state.main if revision == "main" else revision
            data = state.files.get(name, commit.encode())
            if "/tree/" in self.path:
                listing = [{"type": "file", "path": path, "size": 1, "oid": OLD} for path in state.files]
                data = json.dumps(listing).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()


def test_a_models_files_come_from_one_commit(hub):
    first = model_file("acme/small", "config.json").read_text()
    hub.main = NEW

    assert model_file("acme/small", "tokenizer.json").read_text() == first == OLD
    assert model_file(f"acme/small@{NEW}", "tokenizer.json").read_text() == NEW
    assert model_file(DEFAULT_EMBEDDER, "tokenizer.json").read_text() == PINNED[DEFAULT_EMBEDDER]


def test_a_graphs_data_file_is_fetched_with_it(hub, tmp_path):
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, None, 400])],
        [numpy_helper.from_array(np.ones((1, 400), np.float32), "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    hub.files = {f"onnx/{name}": (tmp_path / name).read_bytes() for name in ("model.onnx", "model.onnx_data")}
    hub.files["tokenizer.json"] = Tokenizer(models.WordLevel({"?": 0}, "?")).to_str().encode()

    assert np.allclose(OnnxEmbedder("acme/large").embed_query("word"), 1 / 20)
