"""A short form and its full name are one node, where the document leaves no doubt."""

from functools import partial

import pytest

from hoptrace import Workspace
from tests.support import typed_graph
from tests.support.chat_server import ChatServer
from tests.support.scripted_builder import scripted_builder
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, notes

TEXTS = {
    "poet": "The poet Lord Byron left for Greece. In 1824 Byron died in Missolonghi.",
    "town": "The train runs from Rockford to Byron.",
    "couple": "Both Lord Elgin and Lady Elgin saw Athens. In 1803 Elgin sailed to Malta.",
    "firm": "It was sold by Acme Inc. in Ohio. Then Acme moved to Texas.",
    "twins": "Both Zenith Inc and Zenith Ltd signed in Oslo. Then Zenith paid in Bergen.",
    "maker": "Grace Hopper joined Univac. She wrote a compiler. In 1959 Hopper shaped Cobol.",
    "terms": "Read the Privacy Notice in Annex. We send a Notice to Customer.",
    "states": "He left West Virginia for Denver. His aunt lives in Virginia near Norfolk.",
    "bank": "It was lent by the Bank of Ireland to Quill.",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("names"), embedder=WordEmbeddings()) as kb, serving(kb) as client:
        kb.index(notes(**TEXTS))
        yield client


def found(client, text):
    return sorted(node["name"] for node in client.get("/api/nodes", params={"q": text}).json())


def neighbours(client, key):
    ties = client.get("/api/neighbours", params={"label": "Name", "key": key}).json()["ties"]
    return {tie["other"]["name"] for tie in ties}


@pytest.mark.parametrize(
    ("place", "whole", "short"),
    [
        ("missolonghi", "Lord Byron", "Byron"),
        ("texas", "Acme Inc", "Acme"),
        ("quill", "Bank of Ireland", "Ireland"),
    ],
)
def test_a_short_form_is_its_full_name(client, place, whole, short):
    assert whole in neighbours(client, place) and short not in neighbours(client, place)
    assert place.title() in neighbours(client, whole.lower())
    assert found(client, short) == ([short, whole] if short == "Byron" else [whole])


@pytest.mark.parametrize(
    ("place", "short"),
    [
        ("rockford", "Byron"),
        ("malta", "Elgin"),
        ("bergen", "Zenith"),
        ("customer", "Notice"),
        ("norfolk", "Virginia"),
    ],
)
def test_a_short_form_stays_apart_in_doubt_or_in_another_document(client, place, short):
    assert short in neighbours(client, place)
    assert place.title() in neighbours(client, short.lower())


def test_a_name_that_stands_alone_elsewhere_keeps_only_those_ties(client):
    assert neighbours(client, "byron") == {"Rockford"}
    assert found(client, "Elgin") == ["Elgin", "Lady Elgin", "Lord Elgin"]


def test_the_example_has_one_byron(served):
    assert found(served, "Byron") == ["Lord Byron"]
    assert "Byron" not in neighbours(served, "ada lovelace") | neighbours(served, "lord byron")


def test_typed_facts_have_one_byron_once_the_model_agrees():
    with (
        ChatServer(partial(scripted_builder, same=lambda a, b: "Byron" in a and "Byron" in b)) as model,
        typed_graph.workspace("kb", model) as kb,
        serving(kb) as client,
    ):
        kb.index(notes(a="Lord Byron founded Acme. Byron works for Zenith."))

        assert found(client, "Byron") == ["Lord Byron"]


def test_a_bare_surname_stays_apart_with_no_model_to_judge_it(client):
    assert found(client, "Hopper") == ["Grace Hopper", "Hopper"]
