import json
import mimetypes
import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.needs import PATIENCE_SECONDS, ROOT
from tests.support.scripted_asker import Script, lacking
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings

RED, BLUE = "red-" * 5, "blue-" * 5


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_request_that_names_another_site_is_refused(served, headers):
    own = {"Origin": str(served.base_url).rstrip("/")}

    assert served.get("/api/status", headers=headers).status_code == 403
    assert served.get("/api/status", headers=own).status_code == 200


@pytest.mark.parametrize(
    ("flags", "variables", "complaint"),
    [
        (["--allow-host", "kb.example"], {}, "needs a token"),
        (["--host", "0.0.0.0", "--port", "-1"], {}, "needs a token"),  # with that port, it could never listen
        ([], {"HOPTRACE_TOKEN": "short"}, "at least 16"),
        ([], {"HOPTRACE_TOKENS": f"red={RED},blue={RED}"}, "same token"),
        (["--workers", "0"], {}, "at least 1"),
    ],
)
def test_an_unsafe_server_does_not_start(capsys, monkeypatch, tmp_path, flags, variables, complaint):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    outcome = in_process(capsys, "serve", *flags)

    assert outcome.status == 2 and complaint in outcome.complaint
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_one_line(capsys, served):
    outcome = in_process(capsys, "serve", "--port", served.base_url.port)

    assert outcome.status == 1 and "--port" in outcome.complaint


def test_each_token_opens_only_its_own_tenant_and_ctrl_c_ends_the_server():
    variables = os.environ | {"PYTHONPATH": str(ROOT), "HOPTRACE_TOKENS": f"red={RED},blue={BLUE}"}
    command = [sys.executable, "-m", "hoptrace", "serve", "--port", "0", "--json"]
    red, blue, wrong = ({"Authorization": f"Bearer {token}"} for token in (RED, BLUE, RED + "x"))
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = json.loads(b"".join(server.stdout.readline() for _ in range(3)))["url"]
            with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as client:
                client.post("/api/documents", files={"files": ("a.txt", "Otters eat fish.")}, headers=red)
                source = "/api/source?document_id=a.txt"
                statuses = [client.get(source, headers=h).status_code for h in (red, blue, wrong, {})]
        finally:
            server.send_signal(signal.SIGINT)
        complaints = server.stderr.read()

    assert url.startswith("http://127.0.0.1:") and statuses == [200, 404, 401, 401]
    assert server.returncode == 0 and b"Traceback" not in complaints


def test_no_name_from_a_client_is_a_path_on_the_server(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("The safe's code is 4711.")
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        client.post("/api/documents", files={"files": (str(private), "Otters eat fish.")})

        name = private.relative_to(private.anchor).as_posix()
        assert [listing.id for listing in kb.documents()] == [name]
        assert kb.text(name) == "Otters eat fish." and "4711" in private.read_text()
        assert client.get("/api/source", params={"document_id": str(private)}).status_code == 404
        assert client.delete("/api/documents", params={"id": str(tmp_path)}).status_code == 404
        assert client.get("/page/%2e%2e/app.py").status_code == 404


def test_bodies_are_limited_also_when_their_length_is_not_stated():
    megabyte = b" " * (1 << 20)
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb, upload_megabytes=3) as client:
        as_json = {"Content-Type": "application/json"}
        statuses = [
            client.post("/api/ask", content=megabyte * 2, headers=as_json).status_code,
            client.post("/api/ask", content=iter([megabyte] * 2), headers=as_json).status_code,
            client.post("/api/documents", files={"files": ("a.txt", megabyte * 4)}).status_code,
            client.post("/api/documents", files={"files": ("a.txt", megabyte * 2)}).status_code,
        ]

    assert statuses == [413, 413, 413, 200]


def test_a_full_server_says_so_and_recovers(example_copy):
    called, release = threading.Event(), threading.Event()

    def held(request):
        called.set()
        release.wait()
        return Script(AnswerReply=lacking())(request)

    with (
        ChatServer(held) as model,
        Workspace(example_copy, model="m", base_url=model.url) as kb,
        serving(kb, requests=1) as client,
        ThreadPoolExecutor() as pool,
    ):
        first = pool.submit(client.post, "/api/ask", json={"question": "Who built the Z3?", "effort": "fast"})
        try:
            assert called.wait(PATIENCE_SECONDS)
            refused = client.get("/api/status")
        finally:
            release.set()

        assert refused.status_code == 429 and refused.headers["Retry-After"]
        assert first.result().status_code == client.get("/api/status").status_code == 200


def test_a_client_that_waits_for_each_reply_never_finds_the_server_full(example):
    paths = ["/", "/api/status", "/page/base.css", "/api/documents", "/api/nowhere"] * 40
    with serving(example, requests=1) as client:
        statuses = Counter(client.get(path).status_code for path in paths)

    assert statuses == {200: 160, 404: 40}


def test_the_pages_files_keep_their_types_whatever_the_system_calls_them(served, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    sent = [
        served.get(f"/page/{name}").headers["content-type"] for name in ("dom.js", "base.css", "icon.svg")
    ]

    assert mimetypes.guess_type("dom.js")[0] == "text/plain"
    assert [kind.split(";")[0] for kind in sent] == ["text/javascript", "text/css", "image/svg+xml"]
