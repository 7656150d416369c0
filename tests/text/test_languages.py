"""A question's words match a passage's, in other forms and other languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoptrace import Workspace
from hoptrace.domain.documents import Document
from hoptrace.text.languages import LANGUAGES, passage_terms, question_terms
from hoptrace.text.words import terms
from hoptrace.tools.search.query_terms import query_terms
from tests.support.typed_graph import notes

# No question has a word in the form that its passage has.
INFLECTED = {
    "de": ("Kündigungen", "Eine Kündigung ist nur mit der Post möglich."),
    "fr": ("Où est le cheval ?", "Les chevaux sont dans une prairie avec des moutons."),
    "es": ("¿Quién trabajaba?", "Los ingenieros trabajan en una fábrica del norte."),
    "it": ("Quale biblioteca?", "Le biblioteche della città sono chiuse per tutto agosto."),
    "pt": ("Quem comprou?", "Os sócios não compraram uma casa porque estão sem dinheiro."),
    "nl": ("Welke kaarten?", "Het is niet toegestaan om een kaart bij de ingang te kopen."),
    "ru": ("химическая лаборатория", "Она руководит химической лабораторией."),
    "el": ("σύμβαση", "Οι συμβάσεις λήγουν τον Μάιο."),
    "ar": ("كتاب", "قرأت الكِتَاب أمس."),
    "he": ("שלום", "הוא אמר שָׁלוֹם."),
    "hi": ("किताब", "मेज़ पर किताबें हैं।"),
    "th": ("ทำงานกี่วัน", "พนักงานทำงานสัปดาห์ละห้าวัน"),
    "km": ("សាលារៀន", "ខ្ញុំទៅសាលារៀនរាល់ថ្ងៃ"),
    "ja": ("休館日はいつ", "美術館は火曜日に休館します。"),
    "ko": ("서울은", "회의는 서울에서 열립니다."),
    "en": ("Which gardens?", "The garden is closed in winter."),
}


@pytest.fixture(scope="module")
def polyglot(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("polyglot")) as kb:
        kb.index(notes(**{language: passage for language, (_, passage) in INFLECTED.items()}))
        yield kb._parts.ledger


@pytest.mark.parametrize("language", INFLECTED)
def test_a_short_question_matches_its_passage_alone(polyglot, language):
    asked = query_terms(INFLECTED[language][0], polyglot)
    numbers = [number for term in asked for number in polyglot.words.holding([term])]

    assert {passage.document_id for passage in polyglot.passages.by_number(numbers).values()} == {language}


def test_other_languages_change_no_term_of_english():
    question, passage = "Where did the man die?", "La La Land is a film that was made in Los Angeles."

    assert question_terms(question, LANGUAGES) == terms(question) == ["man", "die"]
    assert passage_terms(passage) == terms(passage)


@pytest.mark.parametrize("joined", ["SystemAdmin", "systemAdmin", "system_admin", "SYSTEM_ADMIN"])
def test_an_identifier_has_the_terms_of_its_words(joined):
    assert terms(joined)[-2:] == terms("system admins")


def test_a_code_is_kept_whole_and_a_name_is_not_split():
    assert terms("NDA2019 HTTPServer") == ["nda2019", "httpserver", "nda", "2019", "http", "server"]
    assert terms("Q3 McCoy PDFs 1990s") == ["q3", "mccoy", "pdfs", "1990s"]
    assert terms("合同NDA2019") == ["合", "同", "合同", "nda2019", "nda", "2019"]


@given(st.text() | st.text(st.characters(max_codepoint=0x1800)))
def test_every_term_is_one_token_of_the_full_text_index(text):
    for term in passage_terms(text) + question_terms(text, LANGUAGES):
        assert term and all(c.isalnum() or not c.isascii() for c in term) and term.split() == [term]


def test_a_title_with_vowel_marks_is_linked_whichever_document_comes_first():
    documents = [
        Document(id="visit", text="हम कल लाल किला देखने गए।"),
        Document(id="fort", title="लाल किला", text="यह दिल्ली में है।"),
    ]
    with Workspace("together") as together, Workspace("apart") as apart:
        together.index(documents)
        for document in documents:
            apart.index([document])

        assert apart.status()["mentions"] == together.status()["mentions"] > 0
