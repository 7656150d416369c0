"""Entities and facts are a function of the documents that are there, however they came to be."""

import random
from contextlib import closing
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoptrace.domain.documents import Document
from hoptrace.domain.extraction import Excerpt
from hoptrace.domain.facts import Fact
from hoptrace.domain.imports import Triple
from hoptrace.offline.schema_expander import LocalSchemaExpander
from hoptrace.prompts.extractor import Findings
from hoptrace.stores.ledger import Ledger
from hoptrace.text.passages import split_document
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.tools.schemas.loader import load_schema
from tests.support.chat_server import ChatServer
from tests.support.scripted_builder import NEW_TYPES, read, scripted_builder
from tests.support.typed_graph import notes, snapshot, workspace

GENERAL = load_schema("general")
SENTENCES = [
    "Ada King founded Acme.",
    "ADA KING founded Bolt Works, also called BW.",
    "Bo Lee founded Blue Wave, also called BW.",
    "Ada King works for BW.",
    "Ada King was born in 1950.",
    "Ada King was born in 1972.",
    "Bo Lee has led Acme since 2015.",
    "Ada King has led Acme since 2020.",
    "Bo Lee has led Acme since 2022.",
    "Bo Lee leads Acme.",
    "Acme sponsors BW.",
    "Bo Lee sails Argo.",
]


def opened(folder):
    ledger = Ledger(folder)
    ledger.schemas.adopt(GENERAL)
    return closing(ledger)


def settle(ledger):
    LocalSchemaExpander().expand(ledger.schemas)
    Resolver(ledger, embedder=None).settle()  # these entities are all proper names


def put(ledger, id, text, date=None):
    document = Document(id, text, date=date)
    ledger.documents.admit(document)
    for piece in ledger.passages.replace(id, split_document(document)).values():
        excerpt = Excerpt(piece.passage, piece.sentences)
        found = read([excerpt.sentence(n) for n in range(len(piece.sentences))])
        findings = Findings.model_validate(found | {"new_types": NEW_TYPES})
        ledger.extractions.store(check_findings(findings, excerpt, GENERAL), "test")
    settle(ledger)


def all_facts(ledger):
    return [Fact(*row) for row in ledger.database.rows("SELECT * FROM facts ORDER BY id")]


def contents(ledger):
    facts = [(fact, ledger.facts.sources(fact.id)) for fact in all_facts(ledger)]
    return (
        ledger.entities.all(),
        facts,
        ledger.entities.merges(),
        replace(ledger.schemas.current(), version=0),
    )


def leaders(ledger):
    names = {entity.id: entity.name for entity in ledger.entities.all()}
    return {(names[fact.object], fact.valid_from, fact.valid_to) for fact in all_facts(ledger)}


texts = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("abcde"), st.none() | texts | texts), min_size=3, max_size=12))
@pytest.mark.slow
def test_any_sequence_of_changes_equals_a_fresh_index(tmp_path_factory, steps):
    with opened(tmp_path_factory.mktemp("kb")) as changed, opened(tmp_path_factory.mktemp("kb")) as fresh:
        for id, text in steps:
            if text:
                put(changed, id, text)
            else:
                changed.documents.remove([id])
                settle(changed)
        for id, text in sorted(dict(steps).items()):
            if text:
                put(fresh, id, text)
        assert contents(changed) == contents(fresh)


def test_the_graph_store_follows_every_change():
    dice, final = random.Random(1), {}
    with ChatServer(scripted_builder) as server, workspace("kb", server, drop_isolated=True) as kb:
        for step in range(12):
            id = dice.choice("abcde")
            final[id] = " ".join(dice.sample(SENTENCES, 3))
            kb.index(notes(**{id: final[id]}))
            if step % 4 == 3:
                with workspace(f"fresh{step}", server, drop_isolated=True) as fresh:
                    fresh.index(notes(**final))
                    assert snapshot(kb) == snapshot(fresh)


def test_a_delete_takes_exactly_what_the_document_alone_supported(tmp_path):
    with opened(tmp_path) as ledger:
        put(ledger, "a", "Ada founded Acme. Zed founded Quux, also called QX. Zed works for QX.")
        put(ledger, "b", "Ada founded Acme.")
        for key, quoted in {"a's": ("a",), "both": ("a", "b"), "b's": ("b",), "copied": ("a",)}.items():
            ledger.replies.put(key, key, quoted)
        ledger.replies.get("copied", ("b",))
        assert len(ledger.entities.merges()) == 1

        ledger.documents.remove(["a"])

        (fact,) = all_facts(ledger)
        assert [(s.span.document_id, s.quote) for s in ledger.facts.sources(fact.id)] == [
            ("b", "Ada founded Acme.")
        ]
        assert {entity.name for entity in ledger.entities.all()} == {"Ada", "Acme"}
        assert ledger.entities.merges() == []
        assert [key for key in ("a's", "both", "b's", "copied") if ledger.replies.get(key, ("b",))] == [
            "b's",
            "copied",
        ]


@pytest.mark.parametrize("order", list(permutations("abc")))
def test_a_new_leader_ends_the_old_ones_term_and_a_delete_reopens_it(tmp_path, order):
    documents = {
        "a": ("Ada has led Acme since 2015.",),
        "b": ("Bo leads Acme.", "2020-03"),
        "c": ("Ada leads Acme.", "2018"),
    }
    with opened(tmp_path) as ledger:
        for id in order:
            put(ledger, id, *documents[id])
        assert leaders(ledger) == {("Ada", "2015", "2020-03"), ("Bo", "2020-03", None)}
        ledger.documents.remove(["b"])
        settle(ledger)
        assert leaders(ledger) == {("Ada", "2015", None)}


def test_a_relation_with_many_values_is_not_superseded(tmp_path):
    with opened(tmp_path) as ledger:
        put(ledger, "a", "Ada works for Acme since 2015. Ada works for Bolt since 2020.")
        assert leaders(ledger) == {("Acme", "2015", None), ("Bolt", "2020", None)}


def test_imported_triples_are_replaced_and_removed_by_source(tmp_path):
    shared = Triple("Ada", "likes", "tea", "note")
    with opened(tmp_path) as ledger:
        ledger.triples.replace("one", [shared, shared, Triple("Ada", "knows", "Bo")])
        ledger.triples.replace("two", [shared])
        ledger.triples.replace("one", [shared, Triple("Ada", "knows", "Cy")])
        assert {entity.name for entity in ledger.entities.all()} == {"Ada", "tea", "Cy"}
        assert ledger.triples.remove("one") and not ledger.triples.remove("one")

        put(ledger, "note", "She drinks it daily.")
        (fact,) = all_facts(ledger)
        assert [source.quote for source in ledger.facts.sources(fact.id)] == ["She drinks it daily."]
        assert len(ledger.entities.passages(fact.subject)) == 1
        ledger.triples.remove("two")
        assert (ledger.entities.all(), all_facts(ledger)) == ([], [])
