"""`hoptrace mcp` as a subprocess, through the SDK's own client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.leases import FILTERS, QUESTION, TEXTS, index_leases
from tests.support.needs import ROOT
from tests.support.reports import write_report
from tests.support.scripted_asker import Script, cite, written
from tests.support.serving import THREE_HOPS


def converse(folder, calls, **variables):
    """The server's tools, and the result of each call."""
    command = StdioServerParameters(
        command=sys.executable,
        args=["-m", "hoptrace", "mcp", "--workspace", str(folder)],
        env=os.environ | {"PYTHONPATH": str(ROOT)} | variables,
    )

    async def talk():
        async with Client(command) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def test_an_agent_asks_searches_and_queries_but_cannot_write(example_copy):
    calls = [
        ("ask", {"question": THREE_HOPS}),
        ("search", {"query": "Colossus", "k": 2}),
        ("describe_graph", {}),
        ("cypher", {"query": "MATCH (d:Document) DETACH DELETE d"}),
        ("cypher", {"query": "MATCH (n:Name {name: $n}) RETURN n.id AS id", "parameters": {"n": "Note G"}}),
    ]

    tools, (answer, found, description, write, rows) = converse(example_copy, calls)

    assert {tool.name for tool in tools} == {
        "ask",
        "search",
        "find",
        "outline",
        "list_documents",
        "read_document",
        "describe_graph",
        "cypher",
        "review",
        "tables",
        "sql",
    }
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["review"]
    assert answer.structured_content["short"] == "Missolonghi" and answer.structured_content["citations"]
    assert len(found.structured_content["passages"]) == 2
    assert "[:MENTIONS]" in description.content[0].text
    assert write.is_error and "read" in write.content[0].text
    assert rows.structured_content == {"rows": [{"id": "note g"}], "capped": False}


def test_an_agent_narrows_the_sources(tmp_path):
    calls = [
        call
        for given, _ in FILTERS
        for call in (("ask", {"question": QUESTION} | given), ("search", {"query": QUESTION} | given))
    ]

    _, results = converse(index_leases(tmp_path / "kb"), [("search", {"query": QUESTION}), *calls])

    contents = [result.structured_content for result in results]
    used = [{item["document_id"] for item in c.get("passages") or c["citations"]} for c in contents]
    assert used == [set(TEXTS), *({name} for _, name in FILTERS for _ in range(2))]


def test_an_agent_reviews_documents_and_sums_a_table(tmp_path):
    (tmp_path / "costs.csv").write_text("item,cost\ntea,3\nrope,4\n")
    (tmp_path / "lease.txt").write_text("The rent is 4,000 pounds a year.")
    with Workspace(tmp_path / "kb") as kb:
        kb.index([tmp_path / "costs.csv", tmp_path / "lease.txt"])
    calls = [
        ("tables", {}),
        ("sql", {"query": "SELECT sum(cost) AS total FROM costs"}),
        ("sql", {"query": "SELECT sum(cost) FROM costs", "documents": ["lease.txt"]}),
        ("review", {"columns": {"rent": "What is the rent?"}, "documents": ["lease.txt"]}),
    ]

    _, (tables, total, outside, review) = converse(tmp_path / "kb", calls)

    assert [table["name"] for table in tables.structured_content["tables"]] == ["costs"]
    assert total.structured_content["rows"] == [{"total": 7}] and outside.is_error
    [row] = review.structured_content["rows"]
    assert "4,000 pounds" in row["cells"]["rent"]["citations"][0]["quote"]


def test_an_agent_lists_and_reads_documents_a_page_at_a_time(tmp_path):
    pages = [
        ("list_documents", {"limit": 2}),
        ("list_documents", {"offset": 2, "limit": 2}),
        ("read_document", {"document_id": "east", "limit": 40}),
        ("read_document", {"document_id": "east", "offset": 40, "limit": 40}),
    ]
    mistakes = {
        "No document has the id": ("read_document", {"document_id": "south"}),
        f"{len(TEXTS['east'])} characters": ("read_document", {"document_id": "east", "offset": 999}),
        "20000": ("read_document", {"document_id": "east", "limit": 20_001}),
        "equal to 0": ("list_documents", {"offset": -1}),
    }

    _, results = converse(index_leases(tmp_path / "kb"), [*pages, *mistakes.values()])

    first, second, start, rest = (result.structured_content for result in results[:4])
    assert [page["next_offset"] for page in (first, second, start, rest)] == [2, None, 40, None]
    listed = [(item["id"], item["metadata"]["office"]) for item in first["documents"] + second["documents"]]
    assert first["total"] == 3 and sorted(listed) == [(name, name) for name in TEXTS]
    assert start["text"] + rest["text"] == TEXTS["east"]
    for cause, result in zip(mistakes, results[4:], strict=True):
        assert result.is_error and cause in result.content[0].text


def test_an_agents_instructions_reach_the_model_that_writes(example_copy):
    given = {"question": "Where was Tommy Flowers born?", "instructions": "Answer in Welsh."}
    reply = Script(AnswerReply=lambda request: written("Yn Poplar.", [cite(request, "Poplar")], "Poplar"))

    with ChatServer(reply) as server:
        _, [answer] = converse(
            example_copy, [("ask", given)], HOPTRACE_MODEL="scripted", OPENAI_BASE_URL=server.url
        )

    [writing] = [request for request in server.requests if request.form == "AnswerReply"]
    assert "Answer in Welsh." in writing.system + writing.user
    assert answer.structured_content["citations"]


def test_an_agent_finds_a_text_and_reads_its_page(tmp_path):
    with Workspace("kb") as kb:
        kb.index(write_report(tmp_path / "alder.pdf"))
    calls = [
        ("find", {"text": "FLAX was", "documents": ["*.pdf"]}),
        ("outline", {"document_id": "alder.pdf"}),
        ("read_document", {"document_id": "alder.pdf", "pages": 3}),
        ("find", {"text": "(", "regex": True}),
    ]

    _, (found, outline, page, wrong) = converse(tmp_path / "kb", calls)

    assert found.structured_content["total"] == 1 and found.structured_content["matches"][0]["page"] == 3
    assert outline.structured_content["sections"][2]["title"] == "Chapter 3: Flax"
    assert page.structured_content["text"].endswith("The flax was sold at the gate.")
    assert wrong.is_error and "not a regular expression" in wrong.content[0].text
