"""Reading, calculating and the working memory. Scripted replies prove only control flow."""

import shutil
from itertools import count

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, asking, cite, written
from tests.support.scripted_reviewer import cells_by, columns_like

FILLER = "The parties shall meet each month and keep minutes of what they agree. " * 14
REVIEWING = {"ColumnsReply": columns_like(cap={"type": "boolean"}), "CellsReply": cells_by(cap=r"\$500")}


@pytest.fixture(scope="module")
def contracts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contracts")
    for n in range(12):
        cap = f"Liability is capped at ${500 if n % 3 == 0 else 900}."
        (folder / f"deal-{n:02}.md").write_text("\n\n".join([f"Deal {n}.", *[FILLER] * 4, cap]))
    sections = (f"## Part {n}\n\nValve {n} opens at {n + 100} bar.\n\n{FILLER}" for n in range(50))
    (folder / "manual.md").write_text("\n\n".join(sections))
    with Workspace(folder / "kb") as kb:
        kb.index([folder, Document("Income fell from $24,160 million to $19,881 million.", id="income")])
    return folder / "kb"


@pytest.fixture
def ask(contracts, tmp_path):
    def run(script, question, options=None, **settings):
        copy = shutil.copytree(contracts, tmp_path / "kb", dirs_exist_ok=True)
        with (
            ChatServer(script) as server,
            Workspace(copy, model="m", base_url=server.url, reranker="none", **settings) as kb,
        ):
            answer = kb.ask(question, **options or {})
            assert answer.abstained or kb.replay(answer).holds
        return answer, server.requests

    return run


def answers(requests):
    return [request.user for request in requests if request.form == "AnswerReply"]


def test_moves_keep_to_the_filter(ask):
    moves = (
        {"move": "review", "text": "A cap?"},
        {"move": "read", "documents": ["manual.md"]},
        {"move": "survey"},
    )
    script = Script(AnswerReply=[asking(*moves), written("One does.", ["Q1"])], **REVIEWING)

    answer, requests = ask(script, "How many?", {"documents": ["deal-00.md", "deal-01.md"]})

    assert answer.coverage.chosen == 2 and not any("Valve" in r.user or "deal-02" in r.user for r in requests)


def test_a_document_is_read_whole_and_the_probe_sees_all_of_it(ask):
    read = {"move": "read", "documents": ["deal-04.md"]}
    answer, requests = ask(
        Script(AnswerReply=[asking(read), written("It has no such clause.", ["Q1"])]), "Any audits?"
    )

    assert (
        "## deal-04.md; shown whole" in answers(requests)[1]
        and "deal-04.md; shown whole" in requests[-1].user
    )
    assert [hop.description for hop in answer.witness] == ["read deal-04.md whole"]


def test_a_long_document_gives_its_outline_then_a_section_then_what_is_around_a_passage(ask):
    def around(request):
        return asking({"move": "read", "around": cite(request, "Valve 31 opens")})

    manual = {"move": "read", "documents": ["manual.md"]}
    script = Script(AnswerReply=[asking(manual), asking({**manual, "text": "Part 31"}), around, asking()])

    _, second, third, fourth = answers(
        ask(script, "What was the income?", {"documents": ["manual.md", "income"]})[1]
    )

    assert "too long to read whole" in second and "Part 31" in second and "Valve 31" not in second
    assert "Valve 31" in third and "Valve 32" not in third and "Valve 32" in fourth


def test_a_wrong_name_gets_the_nearest_ones(ask):
    script = Script(AnswerReply=[asking({"move": "read", "documents": ["the manual"]}), asking()])

    assert "The nearest names: manual.md" in answers(ask(script, "What?")[1])[1]


@pytest.mark.parametrize("by", ["words", "meaning", "both"])
def test_a_search_keeps_to_the_documents_that_it_names(ask, by):
    search = {"move": "search", "text": "liability capped", "documents": ["deal-07.md"], "by": by}
    reply = lambda r: written("It is $900.", [cite(r, "capped at")])  # noqa: E731

    answer, _ = ask(Script(AnswerReply=[asking(search), reply]), "At what bar does valve 7 open?")

    assert answer.citations[0].name == "deal-07.md"
    assert "“liability capped” in deal-07.md" in answer.witness[0].description


def test_a_calculation_can_be_asked_for(ask):
    move = {"move": "calculate", "text": 'add_days("2023-03-01", -1)'}
    answer, _ = ask(
        Script(AnswerReply=[asking(move), written("On 28 February.", ["Q1"], "Q1.value")]), "When?"
    )

    assert answer.short == "2023-02-28"


def test_a_name_that_the_evidence_lacks_goes_to_the_probe_and_is_not_deleted(ask):
    def inferred(request):
        return {
            "claims": [{"text": "It is in USD.", "kind": "inferred", "evidence": [cite(request, "Income")]}]
        }

    answer, requests = ask(Script(AnswerReply=inferred), "In which currency is income given?")

    assert answer.text == "It is in USD. [1] (Inferred.)" and "spelt so: USD" in requests[-1].user


def test_a_conclusion_that_falls_twice_is_an_abstention(ask):
    checks = {"checks": [{"claim": 1, "verdict": "contradicted", "reason": "it fell"}]}
    script = Script(
        AnswerReply=lambda r: written("Income rose.", [cite(r, "Income fell")], "yes"), Checks=checks
    )

    answer, requests = ask(script, "Did income rise?")

    assert answer.abstained and "Income rose. (contradicted: it fell)" in answers(requests)[1]
    assert "rose" not in answer.text and not answer.citations


def test_what_was_cited_stays_through_later_passes(ask):
    def first(request):
        searches = [{"move": "search", "text": f"Valve {n} opens"} for n in (1, 15, 30, 45)]
        return {**written("Income fell.", [cite(request, "Income fell")]), **{"moves": searches}}

    later = answers(ask(Script(AnswerReply=[first, asking()]), "What was the income?")[1])[1]

    assert "$24,160" in later and "- Income fell." in later and "- search “Valve 15 opens”" in later


def test_a_partial_answer_gives_what_is_known_and_what_is_missing(ask):
    def partial(request):
        return written(
            "Income fell.", [cite(request, "Income")], "x", status="partial", missing="Costs are not given."
        )

    answer, _ = ask(Script(AnswerReply=partial), "How did income and costs change?")

    assert not answer.abstained and answer.short is None and answer.citations
    assert answer.text.startswith("Income fell. [1]") and answer.text.endswith(answer.missing)


def test_claims_become_markdown_with_a_citation_on_each_item_and_row(ask):
    def reply(request):
        texts = [
            "It fell.",
            "| when | income |\n|---|---|",
            "| then | 24,160 |",
            "- Now less.",
            "- Much less.",
        ]
        cited = [cite(request, "Income")]
        return {
            "claims": [
                {"text": t, **({"kind": "layout"} if "when" in t else {"evidence": cited})} for t in texts
            ]
        }

    assert ask(Script(AnswerReply=reply), "What of income?")[0].text == (
        "It fell. [1]\n\n| when | income |\n|---|---|\n| then | 24,160 [1] |"
        "\n\n- Now less. [1]\n- Much less. [1]"
    )


def test_a_model_that_asks_for_moves_for_ever_ends_within_the_caps(ask):
    numbers = count()

    def endless(_):
        moves = [
            {
                "move": kind,
                "text": f"{next(numbers)} + 1{' cap' * (kind == 'review')}",
                "documents": ["deal-00.md"],
            }
            for kind in ("review", "calculate", "calculate") * 4
        ]
        return asking(*moves)

    answer, requests = ask(Script(AnswerReply=endless, **REVIEWING), "What?")

    assert answer.abstained and len(answers(requests)) == 5 and len(requests) <= 20
    assert (
        "may use the tool review 4 times" in answers(requests)[2] and "Only 8 moves" in answers(requests)[1]
    )
    assert "Passes left: 4" in answers(requests)[0] and "Passes left: 0" in answers(requests)[4]
    assert "The search stopped at its limit of 5 passes." in answer.notes
