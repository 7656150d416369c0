"""Which document, version or part a question means."""

import pytest

from hoptrace import Workspace
from hoptrace.tools.search.search import Bounds

FILLER = "\n\n".join(f"Topic {n} is as it was. " + "Trade went on as usual. " * 30 for n in range(3))


def indexed(folder, files):
    for name, text in files.items():
        (folder / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "docs" / name).write_text(text)
    workspace = Workspace(folder / "kb")
    workspace.index(folder / "docs")
    return workspace


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """No text says whose it is, or when."""
    reports = ("BLUEHERON_2018", "BLUEHERON_2019", "BANKOFSENN_2019", "KESTREL_2019Q1", "KESTREL_2019Q2")
    files = {
        f"{name}.md": f"{FILLER}\n\nTotal current liabilities were {at}00 crowns."
        for at, name in enumerate((*reports, "KESTREL_2020Q2"), start=1)
    }
    files |= {f"v{n}/pump.md": f"{FILLER}\n\nThe pump may run for {n}0 hours." for n in (1, 2, 3)}
    files |= {
        "a.md": "The torque for KX-200-A is 12 Nm.",
        "b.md": "The torque for KX-200-B is 18 Nm.",
        "c.md": "Tighten the KX-200 to a torque of 9 Nm.",
    }
    with indexed(tmp_path_factory.mktemp("library"), files) as workspace:
        yield workspace


@pytest.mark.parametrize(
    ("question", "meant"),
    [
        ("What were Blue Heron's current liabilities in FY2018?", "100 crowns"),
        ("what were the liabilities of blue heron in fy2019?", "200 crowns"),
        ("What were the liabilities of the Bank of Senn in 2019?", "300 crowns"),
        ("Kestrel's liabilities in Q2 2019", "500 crowns"),
        ("Kestrel's liabilities in Q2 of FY2020", "600 crowns"),
        ("How long may the pump run in v1?", "10 hours"),
        ("How long may the pump run, according to version 2?", "20 hours"),
        ("How long may the pump run in the current manual?", "30 hours"),
        ("What is the torque for KX-200?", "9 Nm"),
        ("What is the torque for kx-200-a?", "12 Nm"),
        ("What is the torque for KX-200-B?", "18 Nm"),
    ],
)
def test_the_passage_of_the_document_that_is_meant_comes_first(library, question, meant):
    assert meant in library.search(question)[0].text


def test_current_liabilities_do_not_ask_for_the_newest_report(library):
    def gap(question):
        older, newer = sorted(library.search(question, k=2), key=lambda passage: passage.text[-11:])
        assert ("100 crowns" in older.text, "200 crowns" in newer.text) == (True, True)
        return newer.score / older.score

    assert 0.5 < gap("What are Blue Heron's current liabilities?") < 2
    newest, *others = library.search("What are Blue Heron's latest liabilities?")
    assert "200 crowns" in newest.text and all(newest.score > 2 * other.score for other in others)


def test_the_answer_is_for_the_part_that_was_asked_and_the_others_are_still_found(library):
    answer = library.ask("What is the torque for KX-200?")

    assert "9 Nm" in answer.citations[0].quote and answer.short in (None, "9 Nm")
    assert all("torque" in passage.text for passage in library.search("torque for KX-200", k=3))


def test_within_a_document_the_section_that_is_named_comes_before_talk_of_it(tmp_path):
    text = (
        "# Risks\n\nWe show total liabilities on the balance sheet, and the balance sheet may change.\n\n"
        f"# Trade\n\n{FILLER}\n\n"
        "# Balance sheet\n\n| Item | Crowns |\n|---|---|\n| Loans | 40 |\n| Total liabilities | 75 |\n"
    )
    with indexed(tmp_path, {"report.md": text, "other.md": text}) as workspace:
        bounds = Bounds(documents=(str(tmp_path / "docs" / "report.md"),))
        first, *_ = workspace._parts.search.chains("balance sheet total liabilities", 5, bounds).passages

    assert "75" in first.text and first.document_id.endswith("report.md")
