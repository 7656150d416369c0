import json
import random

import pytest

from hoptrace.domain.documents import Document, Passage
from hoptrace.evaluation import metrics
from hoptrace.evaluation.evidence import locate
from hoptrace.evaluation.native import read_dataset
from tests.support.commands import in_process
from tests.support.labelled import QUESTIONS, write_lines
from tests.support.pdfs import text, write_pdf

LEASE = Document("lease", "Rent is due\nmonthly. Pets are not allowed. Rent is due monthly.")


def cut(document, start, end):
    return Passage(document.id, document.text[start:end], start, end)


def test_a_phrase_is_found_when_the_passages_that_fit_cover_half_of_any_of_its_places():
    def found(phrase, passages, characters=100):
        return metrics.evidence_found(passages, [locate(phrase, [LEASE])], ["lease"], characters)

    assert found("Pets are", [cut(LEASE, 0, 25)]) == 1 and found("Pets are", [cut(LEASE, 0, 24)]) == 0
    assert found("due monthly", [cut(LEASE, 0, 20)]) == found("due monthly", [cut(LEASE, 43, 63)]) == 1
    assert found("Pets are", [Passage("other", "x" * 63, 0, 63)]) == 0
    ranked = [cut(LEASE, 0, 20), cut(LEASE, 43, 63), cut(LEASE, 21, 29)]
    assert (found("Pets are", ranked, 48), found("Pets are", ranked, 47), found("Pets are", ranked, 30)) == (
        1,
        0,
        0,
    )
    assert metrics.evidence_found(ranked, [], ["lease", "deed"], 20) == 0.5
    assert metrics.evidence_found(ranked, [], ["lease", "deed"], 19) == 0


def test_overlapping_passages_count_each_character_once():
    rng, evidence = random.Random(0), [locate("Pets are not allowed", [LEASE])]
    for _ in range(300):
        passages = [cut(LEASE, start, start + rng.randint(1, 9)) for start in rng.choices(range(10, 50), k=4)]
        shown = {at for passage in passages for at in range(passage.start, passage.end)}
        assert metrics.evidence_found(passages, evidence, ["lease"]) == (len(shown & {*range(21, 41)}) >= 10)


def test_a_folder_of_files_is_scored_by_its_phrases_and_table_rows(tmp_path, capsys):
    (docs := tmp_path / "set" / "docs").mkdir(parents=True)
    (docs / "sales.csv").write_text('Product,2023,2022\nKettles,"1,200",900\nToasters,450,"1,300"\n')
    (docs / "terms.md").write_text("Refunds are paid\nwithin ten days.")
    phrases = {
        "row": ("sales.csv", "Kettles $ 1,200 900"),
        "two rows": ("sales.csv", "Kettles 1,300"),
        "part of a figure": ("sales.csv", "Kettles 200"),
        "prose": ("terms.md", "paid within ten"),
    }
    write_lines(
        docs.parent / "other.jsonl",
        [
            {"question": "Kettles or refunds?", "kind": kind, "phrases": [{"file": file, "phrase": phrase}]}
            for kind, (file, phrase) in phrases.items()
        ],
    )
    arguments = "eval", docs.parent, "--questions", "other.jsonl", "--search-only", "--json"

    outcome = in_process(capsys, *arguments)

    found = {kind: scores["evidence_found"] for kind, scores in outcome.json["by_type"].items()}
    assert found == {"row": 100, "two rows": 0, "part of a figure": 0, "prose": 100}
    assert "count as missed: 2" in outcome.err
    tight = in_process(capsys, *arguments, "--characters", 10).json["systems"]
    assert [scores["evidence_found"] for scores in tight.values()] == [0] * 4


def test_a_folder_of_files_is_scored_by_its_files_and_pages(tmp_path, capsys):
    (docs := tmp_path / "set" / "docs").mkdir(parents=True)
    write_pdf(docs / "shop.pdf", [text(72, 700, "Kettles are red."), text(72, 700, "Refunds take a week.")])
    write_pdf(docs / "mill.pdf", [text(72, 700, "Flour is sold by weight.")])
    labels = {"right": ("shop", [2]), "half": ("shop", [1, 2]), "page": ("shop", [1]), "file": ("mill", [1])}
    write_lines(
        docs.parent / "questions.jsonl",
        [
            {"question": "How long do refunds take?", "kind": kind, "file": f"{name}.pdf", "pages": pages}
            for kind, (name, pages) in labels.items()
        ],
    )

    report = in_process(capsys, "eval", docs.parent, "--search-only", "--characters", 25, "--json").json

    found = {kind: (s["documents_found"], s["evidence_found"]) for kind, s in report["by_type"].items()}
    assert found == {"right": (100, 100), "half": (100, 50), "page": (100, 0), "file": (0, 0)}
    assert report["systems"]["hybrid"]["documents_found"] == 75


def test_short_passages_are_asked_for_until_they_fill_the_budget(tmp_path, capsys):
    corpus = [{"id": str(at), "text": f"Rule {at} is about fences."} for at in range(120)]
    write_lines(tmp_path / "corpus.jsonl", corpus)
    write_lines(tmp_path / "questions.jsonl", [{"question": "fences", "supporting": list(range(120))}])

    systems = in_process(capsys, "eval", tmp_path, "--search-only", "--json").json["systems"]

    assert (systems["bm25"]["evidence_found"], systems["bm25"]["recall_at_5"]) == (100, 4.2)


def test_with_history_each_baseline_also_searches_for_the_earlier_turns(data, capsys):
    history = [{"role": "user", "content": "Tell me of the Z3."}, {"role": "assistant", "content": "Gladly."}]
    write_lines(data / "questions.jsonl", [{"question": "And whose?", "supporting": "c", "history": history}])

    systems = in_process(capsys, "eval", data, "--search-only", "--json").json["systems"]

    assert (systems["bm25"]["evidence_found"], systems["bm25+history"]["evidence_found"]) == (0, 100)
    assert {"vector+history", "hybrid+history"} < set(systems)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"history": ["Hello"]}, "needs a `role` and a `content`"),
        ({"history": [{"role": "robot", "content": "Hello"}]}, "user or assistant"),
        ({"phrases": [{"file": "nowhere.md", "phrase": "x"}]}, "'nowhere.md' is not in the corpus"),
        ({"evidence": ["Poplar"]}, "needs the `supporting`"),
        ({"pages": [1]}, "needs the one `file`"),
        ({"file": "a", "pages": [1]}, "a has no page 1"),
    ],
)
def test_a_bad_label_is_refused_with_its_cause(data, capsys, labels, cause):
    write_lines(data / "questions.jsonl", [{"question": "Who?", **labels}])

    outcome = in_process(capsys, "eval", data)

    assert outcome.status != 0 and cause in outcome.err


def test_only_an_empty_list_of_answers_marks_a_question_as_unanswerable(data):
    labels = [{"answers": []}, {}, {"answers": [], "supporting": ["a"]}]
    write_lines(data / "questions.jsonl", [{"question": "Who?", **own} for own in labels])

    assert [example.unanswerable for example in read_dataset(data).examples] == [True, False, False]


def test_a_seed_draws_the_sample_and_a_larger_sample_holds_it(data, tmp_path, capsys):
    write_lines(data / "questions.jsonl", [QUESTIONS[1] | {"id": f"q{at}"} for at in range(40)])

    def drawn(size, seed):
        return [example.id for example in read_dataset(data).sample(size, seed=seed).examples]

    in_process(capsys, "eval", data, "--search-only", "--limit", 3, "--seed", 1, "--out", "out")

    saved = [json.loads(line)["id"] for line in (tmp_path / "out" / "full.jsonl").read_text().splitlines()]
    assert saved == drawn(3, 1) == drawn(6, 1)[:3] != drawn(3, 2)
