"""Through the ledger: mentions go in as the extractor leaves them, and entities come out."""

from contextlib import closing

import pytest

from hoptrace.agents.construction.deduplicator import ChatDeduplicator
from hoptrace.domain.documents import Document
from hoptrace.domain.extraction import Excerpt
from hoptrace.models.chat import Chat, connect
from hoptrace.models.embedder import OnnxEmbedder
from hoptrace.offline.deduplicator import LocalDeduplicator
from hoptrace.prompts.extractor import Findings
from hoptrace.stores.ledger import Ledger
from hoptrace.text.passages import split_document
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.tools.schemas.loader import load_schema
from tests.support.chat_server import ChatServer
from tests.support.scripted_builder import scripted_builder

GENERAL = load_schema("general")


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path)) as ledger:
        ledger.schemas.adopt(GENERAL)
        yield ledger


def mention(ledger, name, type="Organization", aliases=(), born=None):
    """Adds a document that names one entity."""
    document = Document(f"d{len(ledger.documents.listings())}", f"Meet {name} {' '.join(aliases)} {born}")
    ledger.documents.admit(document)
    (piece,) = split_document(document)
    ledger.passages.replace(document.id, [piece])
    birth = {
        "subject": name,
        "relation": "birth_date",
        "object": born,
        "sentence": len(piece.sentences),
        "confidence": 1,
    }
    findings = Findings(
        entities=[{"name": name, "type": type, "aliases": aliases}], facts=[birth] if born else []
    )
    ledger.extractions.store(
        check_findings(findings, Excerpt(piece.passage, piece.sentences), GENERAL), "test"
    )
    return document.id


def resolved(ledger, same=None):
    """Each entity's names. `same` is the model's verdict on two names; without it, no model is used."""
    resolver = Resolver(ledger, OnnxEmbedder())
    if same is None:
        LocalDeduplicator(resolver).deduplicate(lambda _: None)
    else:
        with ChatServer(lambda request: scripted_builder(request, same=same)) as server:
            ChatDeduplicator(resolver, Chat(connect("test", server.url), "test")).deduplicate(lambda _: None)
    return sorted(sorted([entity.name, *entity.aliases]) for entity in ledger.entities.all())


def always(first, second):
    return True


def test_spellings_and_a_stated_acronym_are_one_entity_with_every_passage(ledger):
    for name in ("IBM", "IBM", "I.B.M.", "International Business Machines (IBM)", "Nestlé", "NESTLE"):
        mention(ledger, name)
    assert resolved(ledger) == [["I.B.M.", "IBM", "International Business Machines"], ["NESTLE", "Nestlé"]]
    (ibm,) = [entity for entity in ledger.entities.all() if entity.name == "IBM"]
    assert len(ledger.entities.passages(ibm.id)) == 4


@pytest.mark.parametrize(
    ("first", "second", "type"),
    [
        ("Henry VII", "Henry VIII", "Person"),
        ("Henry I of England", "Henry II of England", "Person"),
        ("Martin Luther King", "Martin Luther King Jr.", "Person"),
        ("Q2 2023", "Q3 2023", "Event"),
        ("type 1 diabetes", "type 2 diabetes", "Concept"),
        ("C++", "C#", "Product"),
        ("The Company", "the Company", "Organization"),
    ],
)
def test_these_stay_apart_even_under_a_model_that_merges_everything(ledger, first, second, type):
    mention(ledger, first, type)
    mention(ledger, second, type)
    assert len(resolved(ledger, always)) == 2


def test_no_rule_merges_the_firm_with_the_fruit(ledger):
    mention(ledger, "Apple")
    mention(ledger, "apple", "Concept")
    assert resolved(ledger) == [["Apple"], ["apple"]]


def test_namesakes_born_in_different_years_are_not_bridged_by_a_third(ledger):
    for born in ("1950", "3 May 1950", "1972", None):
        mention(ledger, "John Smith", "Person", born=born)
    assert len(resolved(ledger, always)) == 2


def test_each_filing_has_its_own_company(ledger):
    mention(ledger, "Acme", aliases=["the Company"])
    mention(ledger, "Bolt", aliases=["the Company"])
    mention(ledger, "the Company")
    assert resolved(ledger, always) == [["Acme"], ["Bolt"], ["the Company"]]


@pytest.mark.parametrize(
    ("first", "second", "type"),
    [
        ("World Health Organization", "WHO", "Organization"),
        ("Acme Inc.", "Acme", "Organization"),
        ("J. Smith", "Jane Smith", "Person"),
        ("Katharine Hepburn", "Katherine Hepburn", "Person"),
        ("automobile", "motor vehicle", "Concept"),
    ],
)
def test_a_doubtful_pair_is_left_to_the_model(ledger, first, second, type):
    mention(ledger, first, type)
    mention(ledger, second, type)
    assert len(resolved(ledger)) == 2
    assert len(resolved(ledger, always)) == 1


def test_unlike_names_are_never_compared(ledger):
    for name in ("Jane Smith", "Robert Smith", "Jane Doe"):
        mention(ledger, name, "Person")
    assert len(resolved(ledger, always)) == 3


def test_likeness_does_not_chain(ledger):
    for name in ("John Smith", "J. Smith", "J. Smith", "Jane Smith"):
        mention(ledger, name, "Person")
    entities = resolved(ledger, lambda *names: "J. Smith" in names)
    assert len(entities) == 2
    assert not any({"John Smith", "Jane Smith"} <= set(names) for names in entities)


def test_an_alias_with_two_claimants_merges_by_rule_with_neither_until_one_goes(ledger):
    mention(ledger, "ABC")
    mention(ledger, "American Broadcasting Company (ABC)")
    assert len(resolved(ledger)) == 1
    rival = mention(ledger, "Australian Broadcasting Corporation (ABC)")
    assert len(resolved(ledger)) == 3
    ledger.documents.remove([rival])
    assert len(resolved(ledger)) == 1


def test_an_entity_in_many_passages_does_not_grow(ledger):
    with ledger.write():
        for number in range(200):
            mention(ledger, "Acme", aliases=[f"Unit {number}"])
    (names,) = resolved(ledger)
    assert len(names) <= 21
