import pytest

from hoptrace.domain.documents import Document
from hoptrace.domain.extraction import Excerpt
from hoptrace.prompts.extractor import Findings
from hoptrace.text.passages import split_document
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.schemas.loader import load_schema

GENERAL = load_schema("general")
FOUNDING = {"Ada": "Person", "Acme": "Organization"}


def fact(subject="Acme", relation="founded_by", object="Ada", sentence=1, **more):
    return {
        "subject": subject,
        "relation": relation,
        "object": object,
        "sentence": sentence,
        "confidence": 0.9,
    } | more


def checked(text, facts, entities=FOUNDING, title="", schema=GENERAL):
    (piece,) = split_document(Document("note", text, title))
    listed = [{"name": name, "type": type} for name, type in entities.items()]
    findings = Findings.model_validate({"entities": listed, "facts": facts})
    return check_findings(findings, Excerpt(piece.passage, piece.sentences), schema)


def quotes(text, extraction):
    return [text[statement.start : statement.end] for statement in extraction.statements]


def test_a_fact_gets_its_sentence_its_role_and_its_time():
    text = "It rained. Ada, an engineer, founded Acme in May 1999."
    found = checked(
        text, [fact(sentence=2, object_role="engineer", subject_role="bakery", valid_from="1999-05")]
    )
    (statement,) = found.statements
    assert quotes(text, found) == ["Ada, an engineer, founded Acme in May 1999."]
    assert (statement.object_role, statement.subject_role, statement.valid_from) == (
        "engineer",
        None,
        "1999-05",
    )


def test_a_time_that_the_text_lacks_is_left_out():
    assert checked("Ada founded Acme.", [fact(valid_from="1999")]).statements[0].valid_from is None


@pytest.mark.parametrize(
    "wrong", [fact(sentence=2), fact(sentence=9), fact(sentence=0), fact(object="Grace")]
)
def test_a_fact_with_no_span_is_dropped_and_counted(wrong):
    found = checked("Ada founded Acme. Acme sells tea.", [wrong])
    assert (found.statements, found.dropped) == ((), {"fact with no span": 1})


def test_a_span_reaches_back_to_the_name_behind_a_pronoun():
    text = "It rained. Ada left school. She founded Acme."
    assert quotes(text, checked(text, [fact(sentence=3)])) == ["Ada left school. She founded Acme."]


def test_good_items_are_kept_beside_bad_ones():
    found = checked("Ada founded Acme.", [fact(confidence="high"), {"subject": "Ada"}, "fact", fact()])
    assert (len(found.statements), found.dropped) == (1, {"malformed": 3})


def test_the_prompts_example_does_not_come_back_as_a_fact():
    example = {"Ilse Varnow": "Person", "Kelpworks": "Organization"}
    found = checked("Ada founded Acme.", [fact("Kelpworks", "led_by", "Ilse Varnow")], example)
    assert found.mentions == found.statements == ()
    assert found.dropped == {"entity not in the text": 2, "fact with no span": 1}


def test_names_stay_as_the_source_writes_them():
    entities = {"宋江": "Person", "Song Jiang": "Person", "郓城县": "Place"}
    found = checked(
        "宋江生于郓城县。", [fact(name, "born_in", "郓城县") for name in ("宋江", "Song Jiang")], entities
    )
    assert [mention.name for mention in found.mentions] == ["宋江", "郓城县"]
    assert len(found.statements) == 1


def test_a_pronoun_is_no_entity_but_its_capitals_can_be():
    found = checked("She told us of the US.", [], {"She": "Person", "US": "Place"})
    assert [mention.name for mention in found.mentions] == ["US"]


@pytest.mark.parametrize(
    "text",
    [
        "Ada did not found Acme.",
        "Acme wasn't founded by Ada.",
        "Ada never founded Acme.",
        "If Ada had founded Acme, she would be rich.",
        "Ada might found Acme.",
        "Ada plans to found Acme.",
        "Did Ada found Acme?",
        "Ada并未创办Acme。",
    ],
)
def test_what_is_denied_or_supposed_is_no_fact(text):
    assert checked(text, [fact()]).dropped == {"fact negated or hypothetical": 1}


@pytest.mark.parametrize(
    "text",
    [
        "Ada, who never married, founded Acme.",
        "Ada not only founded Acme but ran it.",
        "In May Ada founded Acme, which did not last.",
    ],
)
def test_a_denial_of_something_else_costs_no_fact(text):
    assert len(checked(text, [fact()]).statements) == 1


def test_a_ban_is_a_fact_where_the_schema_says_so():
    ban = fact("Aspirin", "contraindicated_in", "gout")
    entities = {"Aspirin": "Drug", "gout": "Condition"}
    found = checked("Aspirin should not be used in gout.", [ban], entities, schema=load_schema("medical"))
    assert len(found.statements) == 1


def test_a_relation_holds_only_between_its_types():
    assert checked("Ada founded Acme.", [fact("Ada", object="Acme", relation="born_in")]).dropped == {
        "fact with wrong end types": 1
    }
