import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from hoptrace import Workspace
from tests.support import typed_graph
from tests.support.chat_server import ChatServer, HttpError
from tests.support.library import write_labelled, write_triples
from tests.support.needs import PATIENCE_SECONDS
from tests.support.scripted_asker import Script, lacking
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import THREE_HOPS, events, serving
from tests.support.typed_graph import WordEmbeddings, notes


def around(client, name, **options):
    node = client.get("/api/nodes", params={"q": name}).json()[0]
    return client.get(
        "/api/neighbours", params={"label": node["label"], "key": node["key"], **options}
    ).json()


def ties(neighbourhood):
    return [(tie["relation"], tie["outgoing"], tie["other"]["name"]) for tie in neighbourhood["ties"]]


def test_steps_stream_and_then_the_answer_with_queries_that_run(served):
    *steps, (last, answer) = events(served.post("/api/ask", json={"question": THREE_HOPS, "stream": True}))

    assert {"decomposer", "answerer", "judge"} <= {step["step"] for _, step in steps}
    assert last == "answer" and answer["short"] == "Missolonghi"
    path = [node["name"] for node in answer["path"]["nodes"]]
    assert path == ["Question", "note-g.txt", "Ada Lovelace", "Lord Byron"]  # marked words are no node
    for hop, query in zip(answer["witness"], answer["queries"], strict=True):
        assert served.post("/api/cypher", json={"query": query}).json()["rows"] == hop["rows"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("ask", {"question": " ", "stream": True}, 400),
        ("ask", {"question": "Who?", "as_of": "soon"}, 400),
        ("ask", {"question": "Who?", "effort": "great"}, 422),
        ("cypher", {"query": "MATCH (n) DETACH DELETE n"}, 400),
        ("documents", {"paths": ["notes.txt"]}, 422),
    ],
)
def test_a_mistake_gets_its_status_and_a_message(served, path, body, status):
    response = served.post(f"/api/{path}", json=body)

    assert response.status_code == status and response.json()["error"]["message"]


def test_the_openai_client_lists_asks_streams_and_follows_up(served):
    client = openai.OpenAI(base_url=str(served.base_url.join("/v1")), api_key="unused")
    ask = client.chat.completions.create
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Who designed Colossus?"},
    ]

    whole = ask(model="hoptrace", messages=messages, temperature=0).choices[0].message.content
    *chunks, last = ask(
        model="hoptrace", messages=messages, stream=True, stream_options={"include_usage": True}
    )
    follow_up = {"role": "user", "content": [{"type": "text", "text": "Where was he born?"}]}
    later = ask(model="hoptrace", messages=[*messages, {"role": "assistant", "content": whole}, follow_up])

    assert "hoptrace" in [model.id for model in client.models.list()]
    assert "Tommy Flowers" in whole and "colossus.md" in whole
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole
    assert chunks[-1].choices[0].finish_reason == "stop" and last.usage.total_tokens == 0
    assert "Poplar" in later.hoptrace["short"]
    with pytest.raises(openai.NotFoundError, match="hoptrace-fast"):
        ask(model="other", messages=messages)


def test_a_failing_model_is_reported_also_in_a_stream(example_copy):
    with (
        ChatServer(lambda _: HttpError(401, "bad key")) as model,
        Workspace(example_copy, model="m", base_url=model.url) as kb,
        serving(kb) as client,
    ):
        plain = client.post("/api/ask", json={"question": "Who designed Colossus?"})
        streamed = client.post("/api/ask", json={"question": "Who designed Colossus?", "stream": True})

    assert plain.status_code == 502
    assert events(streamed)[-1] == ("error", plain.json())


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_stops_its_model_calls(example_copy, stream):
    called, release = threading.Event(), threading.Event()

    def held(request):
        called.set()
        release.wait()
        return Script(AnswerReply=lacking("Who else?"))(request)

    with (
        ChatServer(held) as model,
        Workspace(example_copy, model="m", base_url=model.url) as kb,
        serving(kb, workers=1) as client,
    ):
        leaving = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
        body = json.dumps({"question": THREE_HOPS, "effort": "deep", "stream": stream})
        leaving.request("POST", "/api/ask", body, {"Content-Type": "application/json"})
        assert called.wait(PATIENCE_SECONDS)
        leaving.close()
        try:
            # The one worker is free again while the model still holds its reply.
            assert client.post("/api/search", json={"query": "Colossus"}).status_code == 200
        finally:
            release.set()
        client.post("/api/search", json={"query": "Colossus"})

    assert len(model.requests) == 1


def test_clients_asking_during_an_upload_each_get_their_own_answer(example_copy):
    expected = {THREE_HOPS: "Missolonghi", "Where was the designer of Colossus born?": "Poplar"}
    questions = list(expected) * 4
    with Workspace(example_copy) as kb, serving(kb) as client, ThreadPoolExecutor(9) as pool:
        upload = pool.submit(client.post, "/api/documents", files={"files": ("new.txt", "Otters eat fish.")})
        answers = list(pool.map(lambda q: client.post("/api/ask", json={"question": q}).json(), questions))

    assert upload.result().json()["added"] == 1
    assert all(expected[q] in answer["short"] for q, answer in zip(questions, answers, strict=True))


def test_a_file_sent_again_replaces_all_that_it_held():
    records = ['{"id": "a", "text": "Otters eat fish."}', '{"id": "b", "text": "Moles dig."}']
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        for kept in (records, records[:1]):
            sent = {"files": ("r.jsonl", "\n".join(kept))}
            report = client.post("/api/documents", files=sent, params={"replace": True}).json()

        assert (report["unchanged"], report["removed"]) == (1, 1)
        assert [listing["id"] for listing in client.get("/api/documents").json()["documents"]] == ["a"]


def test_names_are_tied_by_the_sentences_that_hold_them(served):
    found = around(served, "ada lovel")
    pages = [ties(around(served, "ada lovel", offset=at, limit=2)) for at in range(0, found["total"], 2)]

    assert {("mentions", True, "Lord Byron"), ("mentions", False, "Note G")} <= set(ties(found))
    assert [tie for page in pages for tie in page] == ties(found)
    for source in (source for tie in found["ties"] for source in tie["sources"]):
        span = {name: source[name] for name in ("document_id", "start", "end")}
        assert served.get("/api/source", params=span).json()["quote"] == source["quote"]


def test_a_fact_shows_its_source_and_its_valid_time():
    with (
        ChatServer(scripted_builder) as model,
        typed_graph.workspace("kb", model) as kb,
        serving(kb) as client,
    ):
        kb.index(notes(a="Ada Byron has led Acme since 2019.", b="Ada Byron was born in 1980."))
        found = around(client, "Ada B")

    assert ties(found) == [("birth_date", True, "1980"), ("led_by", False, "Acme")]
    assert found["ties"][1]["valid_from"] == "2019"
    assert [[source["document_id"] for source in tie["sources"]] for tie in found["ties"]] == [["b"], ["a"]]


def test_a_labelled_graph_is_explored_without_its_embeddings(tmp_path):
    with Workspace("kb", embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.import_graph(write_labelled(tmp_path))
        found, starts = around(client, "emm"), client.get("/api/nodes").json()

    assert ties(found) == [("WROTE", False, "Jane Austen")] and len(starts) == 5
    assert found["properties"] == {"pages": 474} and found["ties"][0]["properties"] == {"year": 1815}


def test_the_path_of_a_graph_answer_keeps_each_arrow(tmp_path):
    with Workspace("kb") as kb, serving(kb) as client:
        kb.import_graph(write_triples(tmp_path))
        path = client.post("/api/ask", json={"question": "Which books were written by Jane Austen?"}).json()[
            "path"
        ]

    assert [node["name"] for node in path["nodes"] if node["kind"] == "answer"] == ["Emma", "Persuasion"]
    assert {(edge["name"], edge["backward"]) for edge in path["edges"][1:]} == {("written_by", True)}
