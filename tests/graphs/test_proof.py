"""What an answer shows as checked was checked. Scripted replies prove only control flow."""

import re
from dataclasses import asdict
from datetime import date, timedelta
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document

from hoptrace import Workspace
from hoptrace.domain.answer_text import with_sources
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, all_supported, asking, cite, written
from tests.support.typed_graph import notes, workspace

TEXTS = {
    "sales": "Revenue was 120 million dollars in 2022, and 90 million dollars in 2023.",
    "lease": "The rent is 4,000 pounds and the deposit 9,000, from 3 May 2021. Notice is 60 days.",
    "miete": "Die Miete beträgt 1.250,50 Euro und die Kaution 3.000,00 Euro.",
    "deed": "Mira Holt signed the deed.",
}
FIGURES = [120, 90, 4000, 9000, 60]
numbers = count()


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    script = Script()
    with (
        ChatServer(script) as server,
        workspace(tmp_path_factory.mktemp("proof"), server, index_model="none", reranker="none") as kb,
    ):
        kb.index(notes(**TEXTS))

        def ask(reply, checks=all_supported, **options):
            script.replies |= {"AnswerReply": reply, "Checks": checks}
            server.requests.clear()
            return kb.ask(f"What of revenue, rent, Miete and the deed{'?' * (1 + next(numbers))}", **options)

        yield kb, ask, server.requests


def claiming(text, short=None, words=("Revenue", "The rent", "Notice")):
    return lambda request: written(text, [cite(request, own) for own in words], short)


def stated(answer):
    return re.sub(r" (?:\[\d+])+", "", answer.text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Revenue changed by {=90-120} million.", "Revenue changed by -30 million."),
        ("Revenue changed by +{=90-120} million.", "Revenue changed by +(-30) million."),
        ("It fell {=(120-90)/120*100}%, to {= round(90/120, 2)}.", "It fell 25%, to 0.75."),
        ("It is {=4000/9000} of it, and ${=9000-4000} less.", "It is 0.4444 of it, and $5,000 less."),
        ('Notice ends on {=add_days("2021-05-03", 60)}.', "Notice ends on 2021-07-02."),
        ("It fell, as {=120 > 90}.", "It fell, as 120 > 90."),
    ],
)
def test_code_writes_a_calculated_figure_into_its_claim(asked, text, shown):
    kb, ask, _ = asked

    answer = ask(claiming(text), effort="fast")

    assert stated(answer) == f"{shown} (Calculated.)" and kb.replay(answer).holds
    assert answer.witness[-1].description in with_sources(answer)


def test_a_figure_is_written_as_its_source_writes_numbers(asked):
    answer = asked[1](claiming("Zusammen {=1250.5 + 3000} Euro.", "{=1250.5 + 3000} Euro", ["Die Miete"]))

    assert answer.short == "4.250,5 Euro" and answer.short in answer.text


@pytest.mark.parametrize("effort", ["fast", "auto"])
@pytest.mark.parametrize(
    "text",
    [
        "Revenue changed by +30 million.",
        "It is {=7777 - 4000} pounds.",
        "It is {=7 + 5} pounds.",
        'It ends on {=add_days("2019-11-27", 60)}.',
        "It rose, as {=90 > 120}.",
        "It is {=4000 / 0}.",
    ],
)
def test_a_figure_that_code_did_not_work_out_from_the_evidence_is_not_called_calculated(asked, text, effort):
    answer = asked[1](claiming(text), effort=effort)

    assert "(Calculated.)" not in answer.text and "{=" not in answer.text


expressions = st.recursive(
    st.sampled_from(FIGURES).map(str),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
    max_leaves=4,
)


@settings(max_examples=25, phases=[Phase.generate], database=None)
@given(
    expressions,
    st.sampled_from(["", "up ", "4,000 or ", "2,500% or ", "{"]),
    st.sampled_from(["", "%", " or 30"]),
)
def test_for_any_expression_and_claim_a_figure_shown_as_calculated_is_its_value(
    asked, expression, before, after
):
    answer = asked[1](claiming(f"It is {before}«{{={expression}}}»{after}."), effort="fast")

    try:
        value = eval(re.sub(r"\d+", r"Fraction(\g<0>)", expression))
    except ZeroDivisionError:
        assert answer.abstained
        return
    shown = re.search("«(.*)»", answer.text)[1].replace(",", "")
    assert abs(Fraction(shown) - value) <= min(Fraction(1, 200), abs(value) / 1000)
    assert ("(Calculated.)" in answer.text) or "2,500" in before or "30" in after
    assert "(Calculated.)" not in answer.text or "2,500" not in before or value == 2500


@settings(max_examples=5, phases=[Phase.generate], database=None)
@given(st.sampled_from(FIGURES))
def test_for_any_days_a_date_shown_as_calculated_is_right(asked, days):
    answer = asked[1](claiming(f'On {{=add_days("2021-05-03", {days})}}.'), effort="fast")

    assert stated(answer) == f"On {date(2021, 5, 3) + timedelta(days)}. (Calculated.)"


def test_replay_works_a_calculation_out_again(asked):
    kb, ask, _ = asked
    saved = asdict(ask(claiming("It fell by {=120 - 90}.")))

    saved["witness"][-1]["parameters"]["value"] = saved["witness"][-1]["rows"][0]["value"] = "40"

    assert not kb.replay(saved).holds


def not_stated(request):
    lines = re.findall(r"^Claim (\d+): (.*)", request.user, re.MULTILINE)
    return {
        "checks": [
            {"claim": int(n), "verdict": "not stated" if "Fake" in text else "supported"} for n, text in lines
        ]
    }


@pytest.mark.parametrize("effort", ["fast", "auto", "deep"])
@pytest.mark.parametrize("status", ["not found", "partial"])
def test_what_is_said_to_be_missing_carries_no_claim(asked, effort, status):
    def reply(missing):
        return lambda r: (
            claiming("Mira Holt signed.", words=["Mira"])(r) | {"status": status, "missing": missing}
        )

    false = asked[1](reply("It was signed by Tom Fake for 77,000 pounds."), not_stated, effort=effort)
    true = asked[1](reply("No date is given."), not_stated, effort=effort)

    assert false.missing and "Fake" not in false.text + false.missing
    assert true.missing == "No date is given." + " (Unverified.)" * (effort == "fast")


def test_of_two_verdicts_on_one_claim_the_worse_counts(asked):
    both = {"checks": [{"claim": 1, "verdict": verdict} for verdict in ("contradicted", "supported")]}

    assert asked[1](claiming("Tom Fake signed.", "Tom Fake", ["Mira"]), both).abstained


def test_the_answerer_and_the_verifier_are_told_the_day_and_a_copy_keeps_the_filter(asked):
    _, ask, requests = asked

    answer = ask(claiming("Mira Holt signed.", words=["Mira"]), as_of="2023-06", documents=["deed"])

    assert all("As things stood on 2023-06-30" in request.user for request in requests) and requests[1:]
    assert "As of 2023-06-30" in with_sources(answer) and "Only from: documents ['deed']" in with_sources(
        answer
    )


def test_a_citation_stands_beside_the_part_or_the_cell_that_it_supports(asked):
    def reply(request):
        rent, signer = cite(request, "The rent"), cite(request, "Mira")
        return {"claims": [{"text": f"| 4,000 pounds [{rent}] | Mira Holt [{signer}] | [Q3] |"}]}

    answer = asked[1](reply)

    assert answer.text == "| 4,000 pounds [1] | Mira Holt [2] | [Q3] |"
    assert [citation.document_id for citation in answer.citations] == ["lease", "deed"]


def test_a_limit_of_ours_is_not_blamed_on_the_sources(asked):
    endless = lambda _: asking({"move": "calculate", "text": f"{next(numbers)} + 1"})  # noqa: E731

    answer = asked[1](endless)

    assert answer.abstained and answer.text.startswith("An answer was not found before a limit was reached")


@pytest.mark.parametrize(
    "move",
    [
        {"move": "read", "documents": ["deed"]},
        {"move": "outline", "documents": ["deed"]},
        {"move": "find", "text": "arbitration"},
        {"move": "list", "text": "arbitration"},
    ],
)
def test_the_replay_of_an_absence_fails_once_the_text_has_changed(move):
    script = Script(AnswerReply=[asking(move), written("There is no arbitration.", ["Q1"])])
    with ChatServer(script) as server, workspace("kb", server, index_model="none", reranker="none") as kb:
        kb.index(notes(deed=TEXTS["deed"]))
        answer = kb.ask("Is there arbitration?")
        kb.index(notes(deed=TEXTS["deed"]), metadata={"team": "legal"})
        assert kb.replay(answer).holds

        kb.index(
            [
                Document(
                    "Mira Holt signed. Disputes go to arbitration.",
                    id="deed",
                    metadata={"title": "Arbitration"},
                )
            ]
        )

        assert not kb.replay(answer).holds


def test_with_no_model_nothing_is_stated_and_the_likely_words_are_marked():
    with Workspace("kb") as kb:
        kb.index(
            notes(
                tommy="Tommy Flowers was an engineer. He was born in Poplar on 22 December 1905.",
                apple="Apple's net sales were $383 billion in 2023.",
            )
        )
        marked, unmarked = (
            kb.ask("Where was Tommy Flowers born?"),
            kb.ask("Why was Tommy Flowers an engineer?"),
        )
        other, chosen = (
            kb.ask("What were Microsoft's net sales in 2023?"),
            kb.ask("What is this about?", documents="apple"),
        )

    assert marked.text.startswith("“") and "born in **Poplar** on" in marked.text and marked.short == "Poplar"
    [citation] = [citation for citation in marked.citations if citation.marked]
    assert citation.quote[slice(*citation.marked)] == "Poplar" and marked.missing is None
    assert not unmarked.abstained and "may not hold" in unmarked.missing and unmarked.missing in unmarked.text
    assert other.abstained and "Microsoft" in other.missing and other.short is None
    assert chosen.route == "survey" and {citation.document_id for citation in chosen.citations} == {"apple"}
