"""What both vector indexes promise."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import numpy as np
import pytest

from hoptrace.domain.errors import StoreError
from hoptrace.stores import stamped, vectors
from hoptrace.stores.vectors import EmbeddedVectors, ServerVectors
from tests.support.needs import PATIENCE_SECONDS
from tests.support.servers import Chroma

AXES = np.eye(4, dtype=np.float32)


@pytest.fixture(params=["embedded", "server"])
def index(request, tmp_path):
    if request.param == "embedded":
        index = EmbeddedVectors(tmp_path / "vectors")
    else:
        index = ServerVectors(request.getfixturevalue("chroma").url, uuid4().hex)
    with closing(index):
        index.replace([(["a", "b"], AXES[:2]), (["c"], AXES[2:3])])
        yield index


def test_the_nearest_by_cosine_come_first(index):
    index.set_stamp("setting it must not change the metric")
    index.update([], [(["long"], 100 * AXES[3:])])

    assert index.nearest(AXES[3] + 0.5 * AXES[1] + 0.1 * AXES[0], 3) == ["long", "b", "a"]


def test_an_update_drops_stale_ids_and_adds_new_ones(index):
    index.update(["a", "b", "never there"], [(["b"], AXES[3:])])

    assert sorted(index.ids()) == ["b", "c"]
    assert index.nearest(AXES[3], 1) == ["b"]


def test_replace_takes_vectors_of_another_length(index):
    index.replace([(["z"], np.ones((1, 9), dtype=np.float32))])

    assert index.nearest(np.ones(9, dtype=np.float32), 5) == ["z"]


def test_an_empty_index_finds_nothing(index):
    index.replace([])

    assert index.nearest(AXES[0], 5) == []


def test_a_stamp_outlives_closing_but_not_dropping(index):
    index.set_stamp("one")
    index.close()
    assert index.stamp() == "one"

    index.drop()
    assert (index.stamp(), index.ids()) == (None, [])


def test_two_owners_on_one_server_share_nothing(chroma):
    with closing(ServerVectors(chroma.url, "one")) as one, closing(ServerVectors(chroma.url, "two")) as two:
        one.replace([(["a"], AXES[:1])])
        two.replace([(["b"], AXES[:1])])
        assert one.nearest(AXES[0], 5) == ["a"]

        one.drop()
        assert two.ids() == ["b"]


def test_a_server_that_stops_is_named_and_can_come_back():
    with Chroma() as server, closing(ServerVectors(server.url, "owner")) as index:
        index.replace([(["a"], AXES[:1])])
        server.kill()
        for client in (index, ServerVectors(server.url, "owner")):
            with pytest.raises(StoreError, match=f"No Chroma server answers at {server.url}"):
                client.nearest(AXES[0], 1)

        server.start()
        assert index.nearest(AXES[0], 1) == ["a"]


def test_an_index_whose_files_another_process_holds_is_replaced_in_place(tmp_path, monkeypatch, caplog):
    def as_on_windows(folder, ignore_errors):
        for file in folder.rglob("*"):
            if file.is_file() and file.name != "chroma.sqlite3":
                file.unlink()

    with closing(EmbeddedVectors(tmp_path / "vectors")) as index:
        index.replace([(["a", "b"], AXES[:2])])
        monkeypatch.setattr(stamped.shutil, "rmtree", as_on_windows)
        index.replace([(["c"], np.ones((1, 7), np.float32))])

        assert index.ids() == index.nearest(np.ones(7, np.float32), 3) == ["c"]
    assert "may still hold old vectors" in caplog.text


@pytest.mark.parametrize("stalls_at", ["/identity", "/collections/"])
def test_a_server_that_stalls_after_its_heartbeat_is_given_up_on(stalls_at, monkeypatch):
    over = threading.Event()
    identity, named = {"user_id": "", "tenant": "t", "databases": []}, {"name": "n", "id": "0", "tenant": "t"}

    class Stalling(BaseHTTPRequestHandler):
        def do_GET(self):
            if stalls_at in self.path:
                over.wait(PATIENCE_SECONDS)
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(identity if "identity" in self.path else named).encode())

    monkeypatch.setattr(vectors, "CALL_SECONDS", 1.5)
    with ThreadingHTTPServer(("127.0.0.1", 0), Stalling) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with pytest.raises(StoreError, match="No Chroma server answers") as raised:
                ServerVectors(f"http://127.0.0.1:{server.server_port}", "owner").stamp()
        finally:
            over.set()
            server.shutdown()

    assert "Timeout" in type(raised.value.__cause__).__name__
