"""With no chat model: right, or plainly unsure, and never empty-handed."""

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support.commands import in_process

ROWS = [f"{name}{n},{'Tallis Forge' if n % 2 else 'Wren Mill'}" for n, name in enumerate(["cog", "rod"] * 6)]
FILES = {
    "fees.md": "---\ndate: 2019-01-01\n---\n# Club rules\n\nThe joining fee of the rowing club is 40 euros.",
    "change.md": "---\ndate: 2024-01-01\n---\n# Change\n\nThe rowing club joining fee is now 65 euros.",
    "north.txt": "The keeper must ring the bell at six. The gate is red.",
    "south.txt": "The keeper must ring the bell at nine. The gate is blue.",
    "mill.txt": "The Orford mill employs 310 people.",
    "parts.csv": "\n".join(["Part,Maker", *ROWS]),
    "calls.csv": "\n".join(["Call,Town", *(f"C{n},Hexham" for n in range(90))]),
    "de.txt": "Die Bibliothek öffnet um acht Uhr. Der Eintritt kostet zwei Euro.",
    "ja.txt": "図書館は月曜日に休みます。",
    "ru.txt": "Анна Морозова родилась в Казани.",
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finder")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with Workspace(folder / "kb") as workspace:
        workspace.index(folder)
        yield workspace


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("How many people does the Orford mill employ?", "310"),
        ("Wann öffnet die Bibliothek?", "acht Uhr"),
        ("図書館はいつ休みますか？", "月曜日"),
        ("Где родилась Анна Морозова?", "Казани"),
    ],
)
def test_a_question_in_any_language_gets_its_quote(kb, question, quoted):
    assert quoted in kb.ask(question).citations[0].quote


def test_documents_that_disagree_are_both_shown_with_their_dates(kb):
    answer = kb.ask("What is the joining fee of the rowing club?")

    assert answer.short is None and all(
        part in answer.text for part in ("40", "65", "2019-01-01", "2024-01-01")
    )


def test_the_file_that_a_question_names_is_the_one_quoted(kb):
    answer = kb.ask("According to south.txt, when must the keeper ring the bell?")

    assert "nine" in answer.text and "six" not in answer.text


def test_a_list_is_whole_or_says_that_it_is_not(kb):
    assert kb.ask("Which parts have the maker Tallis Forge?").text.count("Tallis Forge") == 6
    assert "not a complete list" in kb.ask("Which calls are from the town Hexham?").text


def test_rows_are_not_counted_from_quotes(kb):
    answer = kb.ask("How many calls are from Hexham?")

    assert answer.abstained and answer.related and "--model" in answer.text


def test_an_abstention_says_not_found_and_shows_the_nearest_passages_as_no_answer(kb, capsys):
    printed = in_process(capsys, "ask", "What is the boiling point of argon?", "--workspace", kb.path).out

    assert "not found" in printed and "not an answer" in printed and "“" in printed
    assert "not an answer" in kb.as_tool().invoke("What is the boiling point of argon?")


def test_a_japanese_question_gets_no_chinese(kb):
    assert kb.ask("火星に衛星がいくつある？").text.startswith("An answer was not found")


def test_a_pronoun_with_no_earlier_turn_asks_who_is_meant(example):
    answer = example.ask("Where was he born?")

    assert answer.abstained and "meant by “he”" in answer.text


def test_a_quote_that_starts_with_a_pronoun_comes_with_who_that_is():
    with Workspace("kb") as workspace:
        workspace.index(Document("Ines Duarte is a pilot. She was born in Porto.", id="a"))

        assert workspace.ask("Where was Ines Duarte born?").citations[0].quote.startswith("Ines Duarte is")


def test_an_overview_says_what_each_document_is(kb):
    text = kb.ask("What are these documents about?").text

    assert text.startswith("The workspace holds 10 documents") and "fees.md (dated 2019-01-01)" in text


def test_an_overview_does_not_quote_front_matter(kb):
    assert "date:" not in kb.ask("What are these documents about?").text


def test_quotes_say_when_they_lack_the_year_that_was_asked(kb):
    answer = kb.ask("How many people did the Orford mill employ in 1987?")

    assert answer.short is None and "310" in answer.text and "mentions 1987" in answer.text
