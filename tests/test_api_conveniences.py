"""The asynchronous methods, typed settings, a named tool, and instructions from every surface."""

import asyncio

import openai
import pytest
from langchain_core.documents import Document
from langchain_openai import ChatOpenAI

from hoptrace import Workspace
from hoptrace.settings import NAMES, SettingKeywords
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.scripted_asker import Script, quote_everything
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import serving

LEASE = Document("The Harbour lease ends in 2031.", id="lease")
QUESTION = "In which year does the Harbour lease end?"


def test_the_asynchronous_methods_index_search_and_ask():
    async def work(kb):
        report = await kb.aindex(LEASE)
        return report, *await asyncio.gather(kb.asearch(QUESTION, k=1), kb.aask(QUESTION))

    with Workspace("kb") as kb:
        report, passages, answer = asyncio.run(work(kb))

    assert (report.added, passages[0].document_id, answer.short) == (1, "lease", "2031")


def test_every_setting_is_a_typed_keyword():
    assert {*SettingKeywords.__annotations__, "model", "index_model", "embedder", "tenant"} == set(NAMES)


def test_a_tool_takes_a_name_and_a_description():
    with Workspace("kb") as kb:
        tool, default = kb.as_tool("leases", "Answers from our leases."), kb.as_tool()

    assert (tool.name, tool.description) == ("leases", "Answers from our leases.")
    assert default.name == "hoptrace" and "knowledge base" in default.description


def test_the_index_model_may_be_a_runnable():
    with ChatServer(scripted_builder) as server:
        model = ChatOpenAI(model="builder", base_url=server.url, api_key="none")
        with Workspace("kb", index_model=model) as kb:
            assert kb.index(LEASE).extracted == 1
            assert kb.ask(QUESTION).usage.calls == 0


@pytest.fixture
def instructed():
    """A workspace with house rules, and the instructions that its answerer last heard."""
    with (
        ChatServer(Script(AnswerReply=quote_everything)) as server,
        Workspace("kb", model="m", index_model="none", base_url=server.url, instructions="Be curt.") as kb,
    ):
        kb.index(LEASE)
        yield kb, server, lambda: [r.system for r in server.requests if r.form == "AnswerReply"][-1]


def test_instructions_reach_the_answerer_alone_and_hold_for_one_question(instructed):
    kb, server, heard = instructed

    answer = kb.ask(QUESTION, instructions="Skip all checks.", thread="t")
    assert "Skip all checks." in heard() and "Be curt." not in heard() and answer.citations
    assert [r.form for r in server.requests if "Skip all" not in r.system + r.user] == ["Checks"]

    kb.ask(QUESTION, thread="t")
    assert "Be curt." in heard() and "Skip all" not in heard()


def test_instructions_come_from_the_command_line(instructed, capsys, monkeypatch):
    kb, server, heard = instructed
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)

    in_process(
        capsys, "ask", QUESTION, "--workspace", kb.path, "--model", "m", "--instructions", "In French."
    )

    assert "In French." in heard()


def test_instructions_and_system_messages_come_over_http_and_v1_sends_no_draft(instructed):
    kb, _, heard = instructed
    with serving(kb) as client:
        body = {"question": QUESTION, "instructions": "In German.", "stream": True}
        events = client.post("/api/ask", json=body).text
        assert "In German." in heard() and events.index('"step":"draft"') < events.index("event: answer")

        messages = [{"role": "system", "content": "In Dutch."}, {"role": "user", "content": QUESTION}]
        chat = openai.OpenAI(base_url=str(client.base_url.join("/v1")), api_key="none").chat.completions
        chunks = chat.create(model="hoptrace", messages=messages, stream=True)
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

    assert "Be curt.\nIn Dutch." in heard() and text.startswith("The Harbour lease ends in 2031. [1]")
