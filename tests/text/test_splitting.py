import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoptrace.domain.documents import Document
from hoptrace.text.names import find_names
from hoptrace.text.passages import LONGEST_PASSAGE, SHORTEST_PASSAGE, split_document
from hoptrace.text.sentences import sentences
from hoptrace.text.words import size

PIECES = [
    "Ada",
    "of",
    "it",
    "Mr.",
    "J.",
    ". ",
    "? ",
    " ",
    "\n",
    "\n\n",
    "```",
    "- ",
    "# ",
    "长江",
    "。",
    "é",
    "😀",
    "(",
    "is a",
    "x" * 700,
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=80).map("".join))
def test_passages_keep_all_the_text_in_order_at_exact_offsets(text):
    pieces = split_document(Document("d", text))

    assert "".join("".join(piece.passage.text.split()) for piece in pieces) == "".join(text.split())
    for piece in pieces:
        passage = piece.passage
        assert text[passage.start : passage.end] == passage.text
        assert size("".join(passage.text.split())) <= LONGEST_PASSAGE + SHORTEST_PASSAGE
        assert all(passage.start <= start < end <= passage.end for start, end in piece.sentences)
        for name in find_names(passage.text):
            assert " ".join(passage.text[name.start : name.end].split()) == name.surface


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. J. R. Smith paid 3.5 million.", "He left."],
        ["It is in the U.S.", "The rest is not."],
        ["“Go!” said he.", "“Now.”"],
        ["Steps:", "- one", "- two"],
        ["长江很长。", "它流入东海。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    text = "\n".join(expected) if "- one" in expected else " ".join(expected)

    assert [text[start:end] for start, end in sentences(text, 0, len(text))] == expected


def test_an_edit_changes_only_the_passages_beside_it():
    dice = random.Random(0)
    paragraphs = [f"Part {dice.random()} " + "word " * dice.randint(5, 120) + "ends." for _ in range(200)]

    def texts(parts):
        return {piece.passage.text for piece in split_document(Document("d", "\n\n".join(parts)))}

    before = texts(paragraphs)
    for at in range(0, 200, 20):
        edited = [
            *paragraphs[:at],
            paragraphs[at] + " Some more words are added here." * 5,
            *paragraphs[at + 1 :],
        ]
        assert 1 <= len(texts(edited) - before) <= 3


@pytest.mark.parametrize(
    ("sentence", "keys"),
    [
        (
            "However, the Duke of Wellington met Ludwig van Beethoven.",
            ["duke of wellington", "wellington", "ludwig van beethoven"],
        ),
        ("Scrooge signed it in March.", ["scrooge"]),
        ("Running is hard, said Émile Zola.", ["emile zola"]),
        ("Set `max_depth` before Apollo 11.", ["max depth", "apollo 11"]),
    ],
)
def test_names_are_found_and_folded(sentence, keys):
    assert [name.key for name in find_names(sentence)] == keys
