"""Both graphs, served by a real `langgraph dev`."""

import json

import pytest
from langgraph_sdk import get_sync_client

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.needs import EXAMPLE, ROOT
from tests.support.scripted_asker import Script, cite, written
from tests.support.scripted_builder import scripted_builder
from tests.support.servers import Studio

pytestmark = pytest.mark.slow

NOTES = [
    {"page_content": "The Harbour lease ends in 2031.", "id": "lease", "metadata": {"team": "legal"}},
    {"page_content": "The Harbour boiler was fitted in 2019.", "id": "boiler", "metadata": {"team": "works"}},
]
LEASE = {"messages": [{"type": "human", "content": "In which year does the Harbour lease end?"}]}


@pytest.fixture(scope="module")
def model():
    reply = Script(AnswerReply=lambda request: written("It ends in 2031.", [cite(request, "2031")], "2031"))
    with ChatServer(reply) as server:
        yield server


@pytest.fixture(scope="module")
def studio(model):
    with Studio(OPENAI_BASE_URL=model.url, LANGGRAPH_STRICT_MSGPACK="true") as server:
        yield get_sync_client(url=server.url)


@pytest.fixture
def notes(studio, model):
    report = studio.runs.wait(None, "index", input={"documents": NOTES})["report"]
    assert report["added"] + report["unchanged"] == 2
    model.requests.clear()
    return studio


def test_studio_indexes_and_then_holds_a_conversation(studio):
    assert studio.runs.wait(None, "index", input={"paths": [str(EXAMPLE)]})["report"]["added"] == 11
    thread = studio.threads.create()["thread_id"]

    def say(text):
        message = {"type": "human", "content": [{"type": "text", "text": text}]}  # as chat mode sends it
        return studio.runs.wait(thread, "ask", input={"messages": [message]})

    assert say("Who designed Colossus?")["answer"]["short"] == "Tommy Flowers"
    second = say("Where was he born?")
    assert second["answer"]["short"] == "Poplar"
    assert [message["type"] for message in second["messages"]] == ["human", "ai"] * 2


def test_ask_offers_chat_mode_and_shows_each_agent_as_a_node(studio):
    ids = {assistant["graph_id"]: assistant["assistant_id"] for assistant in studio.assistants.search()}
    schema = studio.assistants.get_schemas(ids["ask"])["input_schema"]
    nodes = {
        node["id"].rpartition(":")[2] for node in studio.assistants.get_graph(ids["ask"], xray=True)["nodes"]
    }

    assert studio.assistants.get_schemas(ids["index"])["input_schema"]["properties"].keys() >= {
        "paths",
        "documents",
    }
    assert set(ids) == {"index", "ask"}
    assert schema["required"] == ["messages"] and "HumanMessage" in json.dumps(schema)
    assert {
        "decomposer",
        "explorer",
        "planner",
        "cypher_generator",
        "repair",
        "answerer",
        "verifier",
        "judge",
    } <= nodes


def test_an_assistant_chooses_the_model_the_instructions_the_effort_and_the_mode(notes, model):
    context = {"model": "mine", "instructions": "Be curt.", "effort": "fast", "mode": "open"}
    assistant = notes.assistants.create("ask", context=context)["assistant_id"]
    system = {"type": "system", "content": "Write British English."}

    state = notes.runs.wait(None, assistant, input={"messages": [system, *LEASE["messages"]]})

    (request,) = model.requests  # at any other effort the verifier makes a call too
    assert request.body["model"] == "mine" and "Be curt.\nWrite British English." in request.system
    assert "still answer from what you know" in request.system
    assert "It ends in 2031. [1]" in state["messages"][-1]["content"]
    assert "[1] lease" in state["messages"][-1]["content"]
    assert notes.assistants.get_schemas(assistant)["context_schema"]["properties"].keys() == {
        *context,
        "where",
    }


def test_a_question_cannot_widen_its_assistants_filter(notes):
    def quoted(team, **own):
        answer = notes.runs.wait(None, "ask", input=LEASE | own, context={"where": {"team": team}})["answer"]
        return {item["document_id"] for item in answer["citations"] + answer["related"]}

    assert quoted("legal") == {"lease"}
    assert quoted("works", where={"team": ["works", "legal"]}) == {"boiler"}


def test_the_index_graphs_context_names_the_model_that_extracts():
    with ChatServer(scripted_builder) as server, Workspace("kb", base_url=server.url) as kb:
        kb.index_graph.invoke({"documents": NOTES})
        assert not server.requests
        kb.index_graph.invoke({"paths": []}, context={"model": "mine"})

    assert {request.body["model"] for request in server.requests} == {"mine"}


@pytest.mark.parametrize(
    ("graph", "given", "cause"),
    [
        ("ask", {"messages": [{"type": "human", "content": " "}]}, "The question is empty"),
        ("index", {"documents": [7]}, "documents must be a list"),
    ],
)
def test_an_error_shows_its_cause(notes, graph, given, cause):
    with pytest.raises(Exception, match=cause):
        notes.runs.wait(None, graph, input=given)


def test_the_draft_streams_and_the_chat_gets_only_what_is_verified(notes):
    modes, context = ["custom", "messages-tuple"], {"model": "streamed"}
    events = list(notes.runs.stream(None, "ask", input=LEASE, context=context, stream_mode=modes))

    steps = [(e.data["step"], e.data["detail"]) for e in events if e.event == "custom"]
    said = [e.data[0]["content"] for e in events if e.event == "messages" and e.data[0]["type"] != "human"]
    assert steps.index(("draft", "It ends in 2031.")) < steps.index(("verifier", ""))
    assert len(said) == 1 and said[0].startswith("It ends in 2031. [1]")


def test_state_can_be_read_edited_and_written_back(notes):
    thread, context = notes.threads.create()["thread_id"], {"model": "edited"}
    notes.runs.wait(thread, "ask", input=LEASE, context=context, interrupt_before=["verifier"])
    state = notes.threads.get_state(thread)["values"]
    state["draft"]["claims"][0]["text"] = "The lease runs until 2031."

    edited = {
        name: state[name] for name in ("draft", "verdict", "moves", "findings", "ids", "history", "filter")
    }
    notes.threads.update_state(thread, edited, as_node="answerer")
    answer = notes.runs.wait(thread, "ask", input=None, context=context)["answer"]

    assert answer["text"] == "The lease runs until 2031. [1]"
    assert answer["citations"][0]["quote"] == NOTES[0]["page_content"]


def test_a_run_resumes_inside_a_move(notes):
    thread = notes.threads.create()["thread_id"]
    notes.runs.wait(thread, "ask", input=LEASE, interrupt_before=["search"])

    assert notes.runs.wait(thread, "ask", input=None)["answer"]["short"] == "2031"


def test_a_langgraph_json_of_ones_own_serves_a_workspace_with_ones_own_judge():
    draft = {"page_content": "DRAFT: the Harbour lease ends in 2031.", "id": "lease"}
    with Studio([path for path in (ROOT / "examples" / "studio").iterdir() if path.is_file()]) as server:
        client = get_sync_client(url=server.url)
        client.runs.wait(None, "add", input={"documents": [draft]})
        doubted = client.runs.wait(None, "ask", input=LEASE)["answer"]
        client.runs.wait(None, "add", input={"documents": NOTES})
        answered = client.runs.wait(None, "ask", input=LEASE)["answer"]

    assert (doubted["short"], doubted["missing"]) == (None, "Only a draft says so.")
    assert answered["short"] == "2031"
