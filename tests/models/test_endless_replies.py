"""A server that never finishes its reply is hung up on, whichever client reads it."""

import threading
import time

import pytest
from langchain_openai import OpenAIEmbeddings
from pydantic import BaseModel

from hoptrace.domain.errors import ModelError
from hoptrace.models import service
from hoptrace.models.service_errors import Kind
from hoptrace.prompts.prompt import Prompt
from hoptrace.settings import Settings
from hoptrace.wiring.models import make_chat, make_embedder
from tests.support.chat_server import ChatServer, Raw
from tests.support.needs import PATIENCE_SECONDS

pytestmark = pytest.mark.slow

CHAT_MODELS = ["test", "azure_openai:test", "anthropic:claude-haiku-4-5", "google_genai:test", "ollama:test"]
CALLERS = [*CHAT_MODELS, "embed", "embed_query"]


class City(BaseModel):
    name: str


class Endless:
    """Ends at last, so that a client with no bound fails the test and does not hang it."""

    def __init__(self, piece, pause, pieces):
        self.piece, self.pause, self.pieces = piece, pause, pieces
        self.sent, self.over = 0, threading.Event()

    def __call__(self, request):
        return Raw(self._body())

    def _body(self):
        try:
            for _ in range(self.pieces):
                yield self.piece
                self.sent += 1
                time.sleep(self.pause)
        finally:
            self.over.set()

    def was_cut(self):
        return self.over.wait(PATIENCE_SECONDS) and self.sent < self.pieces


def call(caller, server, timeout, monkeypatch):
    for name in ("AZURE_OPENAI_ENDPOINT", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "OLLAMA_HOST"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    for name in ("AZURE_OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_VERSION"):
        monkeypatch.setenv(name, "made-up")
    settings = Settings(base_url=server.url, timeout=timeout)
    if caller in CHAT_MODELS:
        make_chat(settings, caller, None, None).ask(
            Prompt("geographer", "Name it.", "France", reply_tokens=150), City
        )
    else:
        embedder = make_embedder(settings, "openai:test", None)
        embedder.embed(["France"]) if caller == "embed" else embedder.embed_query("France")


@pytest.mark.parametrize("caller", CALLERS)
def test_the_timeout_ends_a_reply_of_a_space_twice_a_second(caller, monkeypatch):
    monkeypatch.setitem(service.TRIES, Kind.TIMEOUT, 1)
    with ChatServer(reply := Endless(b" ", 0.5, 12)) as server:
        with pytest.raises(ModelError, match=r"did not answer in time.*HOPTRACE_TIMEOUT"):
            call(caller, server, 0.8, monkeypatch)
        assert reply.was_cut()


@pytest.mark.parametrize("caller", CALLERS)
def test_a_flood_is_cut_and_not_asked_for_again(caller, monkeypatch):
    with ChatServer(reply := Endless(b" " * 2**20, 0, 80)) as server:
        with pytest.raises(ModelError, match="over 32 MB"):
            call(caller, server, 300, monkeypatch)
        assert reply.was_cut() and len(server.requests) == 1


def test_the_timeout_bounds_an_embedder_that_is_passed_in():
    with ChatServer(Endless(b" ", 0.5, 4)) as server:
        own = OpenAIEmbeddings(base_url=server.url, api_key="made-up", check_embedding_ctx_length=False)
        with pytest.raises(ModelError, match="did not answer in time"):
            make_embedder(Settings(timeout=0.8), "", own).embed(["France"])
