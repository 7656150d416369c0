"""The main verbs, as a user runs them."""

import socket
import subprocess
import sys
import tomllib

import pytest

from tests.support.chat_server import ChatServer
from tests.support.commands import in_process, in_subprocess
from tests.support.library import write_triples
from tests.support.needs import EXAMPLE, ROOT
from tests.support.scripted_asker import Script, cite, written

QUESTION = "Where was the designer of Colossus born?"


def test_index_then_ask_prints_the_answer_its_quotes_their_lines_and_the_hops():
    indexed = in_subprocess("index", EXAMPLE)
    asked = in_subprocess("ask", QUESTION, "--queries")

    assert (indexed.status, asked.status) == (0, 0) and "11 documents added" in indexed.out
    assert asked.out.startswith("The closest quotes\n") and "born in **Poplar** on" in asked.out
    for part in ("“It was designed by Tommy Flowers.”", "colossus.md:4", "names Tommy Flowers", "MATCH"):
        assert part in asked.out
    assert "\x1b" not in indexed.err + asked.out


def test_json_output_has_the_fields_of_the_contract(example_folder, capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", example_folder, "--json").json

    answer = run("ask", QUESTION)
    assert {"text", "short", "abstained", "citations", "witness", "usage"} <= set(answer)
    assert {"document_id", "quote", "start", "end", "page"} <= set(answer["citations"][0])
    assert {"cypher", "parameters", "rows"} <= set(answer["witness"][0])
    assert {"calls", "input_tokens", "output_tokens"} <= set(answer["usage"])
    assert [
        {"document_id", "text", "start", "end", "page", "score"} <= set(p)
        for p in run("search", "Z3", "-k", 2)
    ] == [True] * 2
    assert run("status")["documents"] == 11
    assert run(
        "cypher", "MATCH (d:Document {id: $id}) RETURN d.title AS title", "--parameters", '{"id": "zuse"}'
    ) == [{"title": "Konrad Zuse"}]


def test_chat_keeps_one_thread_until_its_input_ends(example_copy):
    outcome = in_subprocess(
        "chat", "--workspace", example_copy, stdin="Who wrote Note G?\n\nand her father?\n"
    )

    assert outcome.status == 0 and "**Lord Byron**" in outcome.out


def test_chat_explains_itself_and_does_not_take_that_for_a_question(example_copy):
    outcome = in_subprocess("chat", "--json", "--workspace", example_copy, stdin="/help\nexit\n")

    assert (outcome.status, outcome.out.strip()) == (0, "[]")
    assert "ends the chat" in outcome.err


def test_the_model_is_named_by_flag_then_variable_then_dotenv(example_copy, tmp_path, capsys, monkeypatch):
    reply = Script(AnswerReply=lambda request: written("In Poplar.", [cite(request, "Poplar")], "Poplar"))
    with ChatServer(reply) as server:
        (tmp_path / ".env").write_text(
            f"HOPTRACE_MODEL=file\nOPENAI_BASE_URL={server.url}\nHOPTRACE_WORKSPACE={example_copy}\n"
        )
        assert "In Poplar. [1]" in in_process(capsys, "ask", QUESTION).out
        monkeypatch.setenv("HOPTRACE_MODEL", "variable")
        in_process(capsys, "ask", QUESTION)
        in_process(capsys, "ask", QUESTION, "--model", "flag")

    asked = [request.body["model"] for request in server.requests if request.form == "AnswerReply"]
    assert asked == ["file", "variable", "flag"]


def test_import_ask_and_replay(tmp_path, capsys):
    [file] = write_triples(tmp_path)
    assert "14 facts" in in_process(capsys, "import", file).out
    (tmp_path / "saved.json").write_text(in_process(capsys, "ask", "Who wrote Emma?", "--json").out)
    assert "still holds" in in_process(capsys, "replay", "saved.json").out

    file.write_text("subject\trelation\tobject\nEmma\twritten_by\tA Lady\n")
    in_process(capsys, "import", file)
    changed = in_process(capsys, "replay", "saved.json")
    assert changed.status == 1 and "no longer holds" in changed.out


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["index", "absent"], 1, "No such file or folder: absent"),
        (["index", "empty"], 1, "No files found in empty"),
        (["index", EXAMPLE, "--schema", "genral"], 2, "no schema genral"),
        (["import", "absent.tsv"], 1, "No such file: absent.tsv"),
        (["ask", "Who?"], 1, "no workspace at .hoptrace"),
        (["ask", " "], 2, "The question is empty"),
        (["search", "x", "--workspace", "typo"], 1, "no workspace at typo"),
        (["eval", "empty"], 1, "needs questions.jsonl"),
        (["communities", "--method", "dual"], 2, "without --rebuild"),
        (["ask"], 2, "required: QUESTION"),
    ],
)
def test_a_mistake_gives_one_line_and_creates_nothing(tmp_path, capsys, arguments, status, cause):
    (tmp_path / "empty").mkdir()

    outcome = in_process(capsys, *arguments)

    assert outcome.status == status and cause in outcome.complaint and outcome.out == ""
    assert [path.name for path in tmp_path.iterdir()] == ["empty"]


def test_a_broken_line_is_named_and_the_rest_is_indexed(tmp_path, capsys):
    (tmp_path / "a.jsonl").write_text('{"id": "a", "text": "One."}\n{"id": \n{"id": "c", "text": "Three."}\n')

    outcome = in_process(capsys, "index", "a.jsonl", "--json")

    assert outcome.status == 1 and outcome.json["added"] == 2
    assert "a.jsonl, line 2: not valid JSON" in outcome.complaint


def test_a_workspace_with_nothing_in_it_says_so(tmp_path, capsys):
    (tmp_path / "blank.txt").write_text(" ")
    in_process(capsys, "index", "blank.txt")

    for verb in ("ask", "search"):
        outcome = in_process(capsys, verb, "Who?")
        assert outcome.status == 1 and "hoptrace index" in outcome.complaint


@pytest.mark.slow
def test_a_failed_download_is_one_line_and_the_next_run_finishes(tmp_path, capsys):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{unused.getsockname()[1]}"
        failed = in_subprocess("index", EXAMPLE, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path / "hub"))

    assert failed.status == 1 and "Could not download" in failed.complaint
    report = in_process(capsys, "index", EXAMPLE, "--json").json
    assert (report["unchanged"], report["embedded"]) == (11, 12)


def test_the_version_is_that_of_the_package(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]

    assert in_process(capsys, "--version").out == f"hoptrace {project['version']}\n"


def test_a_write_is_refused(example_folder, capsys):
    outcome = in_process(capsys, "cypher", "MATCH (n) DETACH DELETE n", "--workspace", example_folder)

    assert outcome.status == 1 and "refused" in outcome.complaint


def test_text_from_documents_cannot_drive_the_terminal(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(
        "Porto \x1b]0;owned\x07 lies on the [bold]Douro[/bold]. " + "It is old. " * 9
    )
    in_process(capsys, "index", "a.txt")

    out = in_process(capsys, "search", "Porto").out
    assert "\x1b" not in out and "[bold]Douro[/bold]" in out


def test_help_and_import_load_no_heavy_library_and_write_nothing(tmp_path):
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import hoptrace, hoptrace.surfaces.cli as cli\n"
        "try: cli.main(['--help'])\n"
        "except SystemExit: print('loaded', *sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout

    loaded = {name.partition(".")[0] for name in out.rpartition("loaded")[2].split()}
    assert "hoptrace" in loaded
    assert not loaded & {
        "numpy",
        "langgraph",
        "langchain_core",
        "chromadb",
        "onnxruntime",
        "pydantic",
        "rich",
    }
    assert list(tmp_path.iterdir()) == []
