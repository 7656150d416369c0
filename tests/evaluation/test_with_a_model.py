import json
from itertools import islice, pairwise
from xml.etree import ElementTree

import pytest

from benchmarks import papers
from hoptrace import Workspace
from tests.support.chat_server import Completion
from tests.support.commands import in_process
from tests.support.labelled import QUESTIONS, write_lines
from tests.support.library import write_triples
from tests.support.scripted_asker import Script, asking, cite, lacking, written
from tests.support.scripted_builder import is_extraction, scripted_builder

pytestmark = pytest.mark.slow

FOUNDERS = [
    {"id": "a", "text": "Ada Byrne founded Acme."},
    {"id": "b", "text": "Tom Reed sponsors Globex."},
]
NO_PLAN = {"answer_type": "entity", "subplans": []}


def answering(**replies):
    usual = {"AnswerReply": lambda r: written("That.", [cite(r, "")]), "Grade": {"correct": True}}
    return Script(**usual | replies)


def building_and(script):
    return lambda request: (script if request.form in script.replies else scripted_builder)(request)


def forms(server):
    """Of the requests since it was last asked."""
    asked, server.requests[:] = [request.form for request in server.requests], []
    return asked


def test_only_the_grader_sees_labels_and_a_second_run_resumes(data, tmp_path, capsys, serve):
    server = serve(answering(Grade=[{"correct": True}, {"correct": False}]))
    arguments = "eval", data, "--judge", "--effort", "fast", "--out", "out", "--json"

    first = in_process(capsys, *arguments).json
    kept = tmp_path / "out" / "full.jsonl"
    kept.write_text(kept.read_text() + '{"torn')
    second = in_process(capsys, *arguments).json

    assert first == second and first["systems"]["hoptrace"]["judged"] == 50
    assert [request.form for request in server.requests if "wrongly" in request.user] == ["Grade"]
    assert forms(server) == ["AnswerReply", "Grade"] * 2


def test_a_change_that_could_alter_an_answer_asks_again_and_no_other_does(data, capsys, serve, monkeypatch):
    server = serve(answering())

    def asked(*flags):
        outcome = in_process(capsys, "eval", data, "--effort", "fast", "--out", "out", *flags)
        assert outcome.status == 0
        return len(forms(server))

    assert asked() == 2
    assert asked("--max-cost", 9, "--price", "1,1", "--jobs", 2, "--limit", 1) == 0
    assert asked("--mode", "open") == asked("--model", "other") == asked("--withhold") == 2
    write_lines(data / "questions.jsonl", [QUESTIONS[0], QUESTIONS[1] | {"answers": ["Zuse"]}])
    assert asked() == 1
    monkeypatch.setenv("HOPTRACE_PASSES", "2")
    assert asked() == 2


def test_reject_mode_counts_an_abstention_as_wrong_and_open_mode_answers(data, capsys, serve):
    serve(answering(AnswerReply=written("Poplar, from memory.", [], "Poplar", missing="The birthplace.")))

    def scores(mode):
        flags = "--limit", 1, "--judge", "--effort", "fast", "--mode", mode, "--json"
        ours = in_process(capsys, "eval", data, *flags).json["systems"]["hoptrace"]
        return ours["abstained"], ours["judged"], ours["exact_match"]

    assert (scores("reject"), scores("open")) == ((100, 0, 0), (0, 100, 100))


def test_calls_tokens_and_cost_are_what_the_server_counted(data, capsys, serve):
    server = serve(answering())

    outcome = in_process(capsys, "eval", data, "--effort", "fast", "--price", "100,400", "--json")

    ours = outcome.json["systems"]["hoptrace"]
    assert (ours["calls"], 2 * ours["tokens"]) == (1, server.input_tokens + server.output_tokens)
    assert 2 * ours["cost"] == pytest.approx((server.input_tokens + 4 * server.output_tokens) / 10_000)
    assert outcome.err.startswith("This should take 2 chat calls")


def test_a_question_that_the_model_refuses_counts_as_wrong_and_the_run_goes_on(data, capsys, serve):
    script = answering()
    serve(lambda r: Completion(None, "content_filter") if "Question: Who built" in r.user else script(r))

    outcome = in_process(capsys, "eval", data, "--effort", "fast")

    assert outcome.status == 0 and "no usable reply to 50.0% of questions" in outcome.err


def test_a_dry_run_spends_nothing_and_a_limit_stops_a_run_that_then_resumes(data, tmp_path, capsys, serve):
    server = serve(lambda request: Completion(answering()(request), usage=(10, 900_000)))
    arguments = "eval", data, "--effort", "fast", "--out", "out", "--price", "0,1"

    assert in_process(capsys, *arguments, "--dry-run", "--json").json["calls"] == 2
    assert not server.requests and not (tmp_path / "out").exists()

    stopped = in_process(capsys, *arguments, "--max-cost", 0.9)
    assert stopped.status == 1 and "run it again" in stopped.err and len(server.requests) == 1
    assert in_process(capsys, *arguments, "--dry-run", "--json").json["calls"] == 1
    assert in_process(capsys, *arguments, "--max-cost", 0.9).status == 0 and len(server.requests) == 2


def test_a_limit_that_stops_extraction_scores_nothing(data, tmp_path, capsys, serve):
    server = serve(scripted_builder, extracts=True)

    outcome = in_process(capsys, "eval", data, "--out", "out", "--price", "1,1", "--max-cost", 0)

    assert outcome.status == 1 and "could pass the limit" in outcome.err
    assert not server.requests and not (tmp_path / "out" / "full.jsonl").exists()


def test_each_ablation_changes_the_calls_of_the_part_that_it_names(tmp_path, capsys, serve):
    write_triples(tmp_path)
    write_lines(tmp_path / "questions.jsonl", [{"question": "Who wrote Emma?", "answers": ["Jane Austen"]}])
    follow_up = {"move": "query", "text": "Who published Emma?"}
    broken = ({"cypher": f"MATCH (e:Missing{n}) RETURN e.name AS name"} for n in range(1000))
    server = serve(
        Script(
            Plan={"answer_type": "entity", "subplans": [{"goals": ["find its author"]}]},
            Cypher=lambda request: next(broken),
            AnswerReply=asking(follow_up),
            Judgement={"sufficient": False, "missing": "The author.", "moves": [follow_up]},
        )
    )
    ablations = "schema", "reflection", "explorer", "planner", "repair", "one-shot"

    runs = in_process(capsys, "eval", tmp_path, "--ablate", *ablations, "--out", "out", "--json").json

    requests, prompts = iter(server.requests), {}
    for run in runs:
        own = prompts[run["variant"]] = {}
        for request in islice(requests, int(run["systems"]["hoptrace"]["calls"])):
            own.setdefault(request.form, []).append(request.user)
    full = prompts["full"]
    assert (
        "written_by" in full["DecomposerReply"][0]
        and "written_by" not in prompts["no-schema"]["DecomposerReply"][0]
    )
    assert (len(full["AnswerReply"]), len(prompts["no-reflection"]["AnswerReply"])) == (2, 1)
    assert "A1" in full["Plan"][0] and "A1" not in prompts["no-explorer"]["Plan"][0]
    assert "Plan" not in prompts["no-planner"] and "Cypher" in prompts["no-planner"]
    mended = [any("Missing" in text for text in prompts[name]["Cypher"]) for name in ("full", "no-repair")]
    assert mended == [True, False]
    assert {form: len(asked) for form, asked in prompts["one-shot-cypher"].items()} == {"Cypher": 1}

    chart = ElementTree.parse(tmp_path / "out" / "accuracy-cost.svg").getroot()
    heights = sorted(float(item.get("y")) for item in chart if (item.text or "").endswith(": 0.0"))
    assert len(heights) == len(runs) and all(below - above >= 12 for above, below in pairwise(heights))


def test_no_communities_leaves_a_broad_question_to_search(example_copy, tmp_path, capsys):
    with Workspace(example_copy) as workspace:
        corpus = [{"id": held.id, "text": workspace.text(held.id)} for held in workspace.documents()]
    write_lines(tmp_path / "data" / "corpus.jsonl", corpus)
    write_lines(tmp_path / "data" / "questions.jsonl", [{"question": "What are the main themes?"}])

    runs = in_process(capsys, "eval", "data", "--ablate", "communities", "--json").json

    assert [run["systems"]["hoptrace"]["abstained"] for run in runs] == [0, 100]


def test_no_schema_extracts_again_with_no_types_and_keeps_every_one(tmp_path, capsys, serve):
    write_lines(tmp_path / "data" / "corpus.jsonl", FOUNDERS)
    write_lines(tmp_path / "data" / "questions.jsonl", [{"question": "Who founded Acme?"}])
    server = serve(building_and(answering(Plan=NO_PLAN)), extracts=True)

    assert in_process(capsys, "eval", "data", "--ablate", "schema", "--workspace", "kb").status == 0

    assert ["founded_by" in r.system for r in server.requests if is_extraction(r)] == [True, False]
    with Workspace("kb") as bounded, Workspace("kb", tenant="no-schema") as unbounded:
        inside = "MATCH ()-[f:FACT]->() WHERE NOT f.outside_schema RETURN f.id"
        assert [len(kb.cypher(inside).rows) for kb in (bounded, unbounded)] == [1, 2]


def test_the_grid_runs_beside_the_whole_system_at_its_true_cost(data, capsys, serve):
    assert "need a chat model" in in_process(capsys, "eval", data, "--grid").complaint
    serve(answering())

    runs = in_process(capsys, "eval", data, "--limit", 1, "--grid", "--json").json

    # No variant is made to look cheap by replies that another has paid for.
    assert [run["systems"]["hoptrace"]["calls"] for run in runs] == [4] * 13
    assert "--effort fast" in in_process(capsys, "eval", data, "--grid", "--effort", "fast").complaint


def test_one_command_makes_the_papers_tables_under_one_limit(tmp_path, capsys, serve):
    paragraphs = [{"title": "T", "text": item["text"], "is_supporting": True} for item in FOUNDERS]
    record = {"question": "Who founded Acme?", "answer": "Poplar", "paragraphs": paragraphs}
    (tmp_path / "set.json").write_text(json.dumps([record]))
    query = {"cypher": "MATCH (e:Entity) RETURN e.name AS name"}
    script = building_and(answering(Plan=NO_PLAN, Cypher=query, AnswerReply=lacking()))
    server = serve(lambda request: Completion(script(request), usage=(10, 100_000)), extracts=True)
    arguments = ["set.json", "--model", "m", "--price", "0,1"]

    papers.main([*arguments, "--dry-run"])
    assert "In all" in capsys.readouterr().out and not server.requests
    with pytest.raises(SystemExit, match="could pass the limit"):
        papers.main([*arguments, "--max-cost", "2"])
    assert len(server.requests) == 20

    papers.main([*arguments, "--max-cost", "99"])
    assert sum(map(is_extraction, server.requests)) == 2  # with the schema and without, once each
    runs = [line.split(" | ")[1] for line in (tmp_path / "results" / "tables.md").read_text().splitlines()]
    assert runs[2:6] == ["reject", "open", "deep, full", "deep, no-schema"] and len(runs) == 12
