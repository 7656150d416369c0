"""A filter bounds `search` and `ask` on every surface."""

import asyncio
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.harbour import summaries
from tests.support.scripted_asker import Script, lacking, quote_everything

# Each file alone holds its last word.
FILES = {
    "leases/depot.txt": ("legal", "Anna Berg leases the depot from Harbour Trust. Its agent is Quillon."),
    "leases/[old] shop.txt": ("legal", "Anna Berg leases the shop from Harbour Trust. Its agent is Vexmoor."),
    "notes/trust.md": ("all", "Harbour Trust was founded by Olav Moe. Its agent is Jarndyce."),
    "notes/pay.txt": ("payroll", "Anna Berg is paid by Harbour Trust. Its agent is Zorvath."),
}
OWN_WORD = {name: text.split()[-1].strip(".") for name, (_, text) in FILES.items()}
QUESTION = "Who is the agent of Harbour Trust?"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    with Workspace(folder / "kb") as workspace:
        for name, (team, text) in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
            workspace.index(folder / name, metadata={"team": team, "year": 2020 + len(team)})
        triples = [f"Harbour Trust\thas agent\t{word}\n" for word in OWN_WORD.values()]
        (folder / "agents.tsv").write_text("subject\trelation\tobject\n" + "".join(triples))
        workspace.import_graph(folder / "agents.tsv")
        yield workspace


def stems(ids):
    return {Path(id).stem.removeprefix("[old] ") for id in ids}


@pytest.mark.parametrize(
    ("filter", "found"),
    [
        ({"documents": ["leases"]}, {"depot", "shop"}),
        ({"documents": "leases/d*.txt"}, {"depot"}),
        ({"documents": ["*.md", "[old] shop.txt"]}, {"trust", "shop"}),
        ({"where": {"team": ["Legal", "all"]}}, {"depot", "shop", "trust"}),
        ({"where": {"team": ["legal", "all"], "year": "2023"}}, {"trust"}),
        ({"documents": ["notes/"], "where": {"year": 2027}}, {"pay"}),
    ],
)
def test_search_keeps_to_the_filter(kb, filter, found):
    assert stems(passage.document_id for passage in kb.search(QUESTION, 9, **filter)) == found


@pytest.mark.parametrize(
    "filter",
    [
        {"documents": []},
        {"documents": [""]},
        {"documents": ["eases"]},
        {"where": {"team": []}},
        {"where": {"x": 1}},
    ],
)
def test_a_filter_that_matches_nothing_says_so(kb, filter):
    for call in (kb.search, kb.ask):
        with pytest.raises(HoptraceError, match="No document matches"):
            call(QUESTION, **filter)


def test_an_operator_is_refused_and_not_ignored(kb):
    with pytest.raises(HoptraceError, match="no operators"):
        kb.search(QUESTION, where={"team": {"$ne": "payroll"}})


def test_the_retriever_takes_a_filter_and_k_for_each_call(kb):
    retriever = kb.as_retriever()

    assert [d.metadata["team"] for d in retriever.invoke(QUESTION, filter={"team": "legal"}, k=1)] == [
        "legal"
    ]
    assert len(asyncio.run(retriever.ainvoke(QUESTION, filter={"team": "legal"}))) == 2


def test_the_command_line_and_the_graph_take_it_and_it_holds_for_one_question(kb, capsys):
    flags = (
        "--in",
        "notes",
        "--where",
        "team=payroll",
        "--where",
        "team=legal",
        "--workspace",
        kb.path,
        "--json",
    )
    thread = {"configurable": {"thread_id": "t"}}

    assert stems(p["document_id"] for p in in_process(capsys, "search", QUESTION, *flags).json) == {"pay"}
    assert stems(c["document_id"] for c in in_process(capsys, "ask", QUESTION, *flags).json["citations"]) == {
        "pay"
    }
    first = kb.ask_graph.invoke({"messages": [("user", QUESTION)], "documents": ["pay.txt"]}, thread)
    second = kb.ask_graph.invoke({"messages": [("user", "Who founded Harbour Trust?")]}, thread)
    assert "Zorvath" in first["answer"].text and "Olav Moe" in second["answer"].text


@pytest.fixture(scope="module")
def with_a_model(kb):
    script = Script(Summaries=summaries, Plan={"answer_type": "list", "subplans": []})
    script.replies["AnswerReply"] = lambda r: (
        lacking("Who else?") if "themes" in r.user else quote_everything(r)
    )
    with ChatServer(script) as server, Workspace(kb.path, model="m", base_url=server.url) as workspace:
        workspace.ask(QUESTION, thread="wide")
        yield workspace, server


@settings(max_examples=20)
@given(
    inside=st.sets(st.sampled_from(sorted(FILES)), min_size=1, max_size=3),
    question=st.sampled_from(
        [QUESTION, "What are the main themes?", "Who is Zorvat?", "What is Harbour Trust?"]
    ),
    effort=st.sampled_from(["auto", "deep"]),
    scope=st.sampled_from(["auto", "global", "hybrid"]),
)
def test_a_word_from_outside_is_in_no_result_witness_or_prompt(
    kb, with_a_model, inside, question, effort, scope
):
    chat, server = with_a_model
    before, options = len(server.requests), {"documents": sorted(inside), "effort": effort, "scope": scope}

    shown = [asdict(passage) for passage in kb.search(question, 9, documents=sorted(inside))]
    shown += [asdict(kb.ask(question, **options)), asdict(chat.ask(question, thread="wide", **options))]
    shown += [request.user for request in server.requests[before:]]

    assert not [word for name, word in OWN_WORD.items() if name not in inside and word in str(shown)]
