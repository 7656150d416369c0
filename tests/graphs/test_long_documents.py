"""The tools for long documents. Scripted replies prove only control flow."""

import re
import shutil
from pathlib import Path

import pytest
from langchain_core.documents import Document
from markdown_it import MarkdownIt

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.reports import CROPS, write_report
from tests.support.scripted_asker import Script, asking, cite, written
from tests.support.typed_graph import WordEmbeddings, workspace

CHART = "# Staff\n\n- Ada Brandt\n  - Ivo Marsh\n    - Pia Roe\n  - Una Quill\n"
TALLY = "\n\n".join(f"Lot {n} of the tenant’s hay was weighed on day {n} of the harvest." for n in range(900))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    for farm in ("Alder", "Birch"):
        write_report(folder / f"{farm.upper()}FARM_2020.pdf", f"{farm} Farm")
    (folder / "staff.md").write_text(CHART)
    minutes = [
        Document(
            f"Minute {n}.",
            id=f"minute-{n}",
            metadata={"date": f"20{n}-06-01", "team": "board" if n % 2 else "shop"},
        )
        for n in range(10, 30)
    ]
    with Workspace(folder / "kb", embedder=WordEmbeddings()) as kb:
        kb.index([folder, *minutes, Document(TALLY, id="tally")])
    return folder / "kb"


@pytest.fixture
def ask(folder, tmp_path):
    def run(*replies, question="What did Birch Farm sow?", options=None, script=None, **settings):
        copy = shutil.copytree(folder, tmp_path / "kb", dirs_exist_ok=True)
        with (
            ChatServer(Script(AnswerReply=list(replies), **script or {})) as server,
            workspace(copy, server, reranker="none", **settings) as kb,
        ):
            answer = kb.ask(question, **options or {})
            assert answer.abstained or kb.replay(answer).holds
        return answer, [r.user for r in server.requests if r.form == "AnswerReply"]

    return run


def move(tool, **arguments):
    return asking({"move": tool, **arguments})


def rows(id, **rest):
    return {"claims": [{"text": "These:", "kind": "rows", "evidence": [id], **rest}]}


def test_the_first_look_is_the_likeliest_documents_and_a_few_lines(ask):
    _, [first] = ask(asking(), question="On which day was lot 77 of the hay weighed?")

    assert "The likeliest:\n- tally" in first and "minute-11" not in first
    assert "Lot 77 of" in first and len(first) < 2500 and "Only the best lines" in first


def test_with_no_second_pass_or_asked_again_a_search_shows_its_passages_whole(ask):
    question = "On which day was lot 77 of the hay weighed?"

    _, [only] = ask(asking(), question=question, options={"effort": "fast"})
    _, [_, again] = ask(move("search", text=question), asking(), question=question)

    assert len(only) > 5000 and len(again) > 5000


def test_no_occurrence_is_a_result_that_fails_replay_once_there_is_one(ask):
    answer, prompts = ask(move("find", text="arbitration"), written("None has it.", ["Q1"]))

    assert "find “arbitration”: 0 times, in 0 of 24 documents" in prompts[1]
    assert answer.text == "None has it." and answer.witness[0].move == "find"
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        kb.index(Document("Disputes go to Arbitration.", id="late"))
        assert not kb.replay(answer).holds


def test_find_gives_counts_pages_and_lines_within_the_filter(ask):
    found = move("find", text="FLAX was|hops was", regex=True)

    answer, prompts = ask(
        found, lambda r: written("Sold.", [cite(r, "hops was sold")]), options={"documents": ["BIRCH*"]}
    )

    assert 'Q1.1 "BIRCHFARM_2020.pdf" | 2 | "3-4"' in prompts[1] and "ALDER" not in prompts[1]
    assert answer.citations[0].page == 4


@pytest.mark.parametrize(
    ("text", "regex", "count"),
    [
        ("Net sales |", False, 1),
        ("net sales | 120 | 90", False, 1),
        ("Net sales | 90", False, 0),
        ("a || b", False, 1),
        (r"(net|gross) sales \| \d+", True, 2),
        (r"a [\|]+ b", True, 1),
        (r"a \|+ b", True, 1),
    ],
)
def test_find_takes_a_row_as_the_model_is_shown_it(text, regex, count):
    table = "| Line | 2021 | 2020 |\n|---|---|---|\n| Net sales | 120 | 90 |\n| Gross sales | 130 | 95 |"
    Path("sales.html").write_text(MarkdownIt().enable("table").render(f"{table}\n\nIt is a || b, not a; b."))
    with (
        ChatServer(Script(AnswerReply=[move("find", text=text, regex=regex), asking()])) as server,
        workspace("kb", server, index_model="none", reranker="none") as kb,
    ):
        kb.index("sales.html")
        kb.ask("What were net sales?")

    assert "Net sales | 120 | 90" in server.requests[0].user
    assert f": {count} times" in server.requests[1].user


def test_many_occurrences_are_counted_shown_in_part_and_listed_by_code(ask):
    answer, prompts = ask(
        move("find", text="tenant's hay was weighed on day 1"), rows("Q2", columns=["line"])
    )

    assert (
        "111 times" in prompts[1]
        and prompts[1].count("was weighed") < 30
        and "of its lines are shown" in prompts[1]
    )
    assert len(answer.citations) == answer.text.count("- Lot") == 111
    capped, _ = ask(move("find", text="hay"), rows("Q2"), question="Where is hay?")
    assert "Only 300 of the 900 occurrences are listed." in capped.notes


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        (move("find", text="(", regex=True), "not a regular expression"),
        (move("read", documents=["BIRCH*"], pages="40"), "has pages 1 to 12"),
        (move("read", documents=["BIRCH*"], text="Flux"), "The nearest: Chapter 3: Flax"),
        (move("list", since="soon"), "is not a date"),
        (move("summarise", documents=["*.pdf"]), "takes one document"),
    ],
)
def test_a_mistake_is_told_to_the_model(ask, asked, told):
    assert told in ask(asked, asking())[1][1]


def test_the_outline_leads_to_pages_and_several_sections(ask):
    birch = {"documents": ["BIRCHFARM_2020.pdf"]}

    answer, (_, outline, pages, sections) = ask(
        move("outline", **birch),
        move("read", **birch, pages=7),
        move("read", **birch, text=["Chapter 1", "chapter 9: rye"]),
        written("Neither names a price.", ["Q3"]),
    )

    assert "- Chapter 7: Millet p7" in outline
    assert [crop for crop in CROPS if f"acres of {crop}" in pages] == ["millet"] and "Under: page 7" in pages
    assert [crop for crop in CROPS if f"acres of {crop}" in sections] == ["barley", "rye"]
    assert (
        answer.witness[-1].description == "read “Chapter 1: Barley”, “Chapter 9: Rye” of BIRCHFARM_2020.pdf"
    )


def test_a_table_shows_its_header_once_and_a_row_is_quoted_with_it(ask):
    answer, prompts = ask(
        move("read", documents=["ALDER*"], pages="12"),
        lambda r: written("340.", [cite(r, "Fuel | 340 | 310")]),
    )

    assert prompts[1].count("Actual") == 1 and "Columns: Item | Actual | Budget" in prompts[1]
    assert answer.citations[0].quote == "Item: Fuel; Actual: 340; Budget: 310"


def test_a_list_keeps_its_nesting(ask):
    _, prompts = ask(move("read", documents=["staff.md"]), asking())

    assert re.findall(r"^P\d+\.\d+ ( *)- (\w+)", prompts[1], re.MULTILINE) == [
        ("", "Ada"),
        ("  ", "Ivo"),
        ("    ", "Pia"),
        ("  ", "Una"),
    ]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({"text": "Birch Farm 2020"}, ["BIRCHFARM_2020.pdf"]),
        (
            {"where": ["team=board"], "since": "2013", "until": "2017-06"},
            ["minute-13", "minute-15", "minute-17"],
        ),
        ({"since": "2028-06-01"}, ["minute-28", "minute-29"]),
    ],
)
def test_list_finds_documents_by_name_metadata_and_date(ask, arguments, names):
    answer, _ = ask(move("list", **arguments), rows("Q1", columns=["document"]))

    assert re.findall(r"^- (.*)", answer.text, re.MULTILINE) == names
    assert ("4 more documents have no date, and were left out." in answer.notes) == (
        list(arguments) == ["since"]
    )


def test_an_answer_as_of_a_date_says_what_was_left_out_and_what_has_no_date(ask):
    answer, prompts = ask(asking(), options={"as_of": "2015"})

    assert "As things stood on 2015-12-31" in prompts[0]
    assert answer.notes == [
        "As of 2015-12-31. Documents left out as later: 14 of 24. With no date, and so used: 4."
    ]


@pytest.mark.parametrize("budget", [200_000, 9000])
def test_a_document_longer_than_the_context_is_summarised_part_by_part(ask, budget):
    read = []

    def points(request):
        read.extend(re.findall(r"Lot (\d+) ", request.user))
        return {
            "points": [
                {"text": "Hay was weighed.", "sentences": [1]},
                {"text": "Unfounded.", "sentences": [9999]},
            ]
        }

    answer, prompts = ask(
        move("read", documents=["tally"]),
        move("summarise", documents=["tally"]),
        rows("Q1", columns=["point"]),
        script={"PartReply": points},
        context_tokens=8000,
        sweep_tokens=budget,
    )

    assert "tally is too long to read whole" in prompts[1] and "Unfounded" not in prompts[2]
    assert len(answer.citations) == answer.text.count("- Hay was weighed.") > (budget > 9000)
    assert (len(set(read)) == 900) == (budget > 9000) == ("were not summarised" not in answer.text)


@pytest.mark.parametrize(
    ("question", "route", "quoted"),
    [
        ("What was the tax rate in fiscal 2023?", "search", "18%"),
        ("Which port does Windows 11 need?", "search", "443"),
        ("What does note 2 say?", "read", "Leases run"),
    ],
)
def test_a_word_and_a_number_name_a_section_only_where_sections_are_numbered_so(question, route, quoted):
    sections = {
        "Fiscal 2023 highlights": "We opened a shop.",
        "Windows 11 licences": "We bought ten.",
        "Note 1: Taxes": "The tax rate was 18% in fiscal 2023.",
        "Note 2: Leases": "Leases run for five years.",
        "Network": "Windows 11 needs port 443.",
    }
    Path("report.md").write_text("\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items()))
    with Workspace("kb") as kb:
        kb.index("report.md")
        answer = kb.ask(question)

    assert answer.route == route and quoted in answer.text
