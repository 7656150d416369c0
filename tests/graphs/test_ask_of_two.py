"""Questions that name two things, with no chat model."""

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace

NOTES = {
    "Kestrel": "Kestrel is a submersible pump. It is built in Tromsø. It is sold with a warranty.",
    "Merlin": "Merlin is a submersible pump for deep wells. It is not sold with a warranty.",
    "Osprey": "Osprey is a diesel generator. It is built in Bergen.",
    "Stortind": "Stortind is a mountain. It is 1,400 metres high.",
    "Lilletind": "Lilletind is a mountain. It is 3,900 feet high.",
    "Anna Berg": "Anna Berg (born 2 May 1961) is a Norwegian engineer and a pilot.",
    "Olav Moe": "Olav Moe (born 9 March 1948) is a Norwegian pilot. He once met an inspector of NASA.",
    "Awards": "The Kestrel was named pump of the year at the Hanover fair.",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("notes")) as workspace:
        workspace.index([Document(text, id=name, metadata={"title": name}) for name, text in NOTES.items()])
        yield workspace


@pytest.mark.parametrize(
    ("question", "short", "cited"),
    [
        ("Which mountain is higher, Lilletind or Stortind?", "Stortind", {"Lilletind", "Stortind"}),
        ("Which mountain is the highest, Lilletind or Stortind?", "Stortind", {"Lilletind", "Stortind"}),
        ("Who was born first Anna Berg or Olav Moe?", "Olav Moe", {"Anna Berg", "Olav Moe"}),
    ],
)
def test_what_the_passages_say_of_each_settles_it(notes, question, short, cited):
    answer = notes.ask(question)

    assert answer.short == short
    assert {citation.document_id for citation in answer.citations} == cited


@pytest.mark.parametrize(
    "question",
    [
        "Are Kestrel and Osprey both submersible pumps?",
        "Are Kestrel and Merlin both sold with a warranty?",
        "Are Kestrel and Osprey both built in the same town?",
        "Are Kestrel and Merlin both not pumps?",
        "Who has the pilot born first, Anna Berg or Olav Moe?",
        "Are both Anna Berg and Olav Moe NASA pilots?",
    ],
)
def test_what_is_not_said_of_both_gets_neither_yes_nor_no(notes, question):
    assert notes.ask(question).short is None


def test_a_claim_about_two_things_gets_a_quote_of_each_and_one_hint_of_a_chat_model(notes):
    first, second = (
        notes.ask("Are Kestrel and Merlin both submersible pumps?", thread="t") for _ in range(2)
    )

    assert {citation.document_id for citation in first.citations} >= {"Kestrel", "Merlin"}
    assert first.short is None and "--model" in first.text and "--model" not in second.text


def test_a_capitalised_word_before_a_name_does_not_hide_the_name(notes):
    assert notes.ask("Engineer Anna Berg was born in what year?").short in ("1961", "2 May 1961")
    assert notes.ask("Surgeon Anna Lund was born in what year?").abstained


def test_a_question_with_the_word_year_need_not_ask_for_one(notes):
    assert notes.ask("Which pump of the year was named at the Hanover fair?").short.endswith("Kestrel")
