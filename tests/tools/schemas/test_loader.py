import json

import pytest

from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import InputError, UsageError
from hoptrace.domain.extraction import Excerpt
from hoptrace.prompts.extractor import Findings
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.schemas.loader import load_schema

SHIPS = "entities:\n  Ship: a vessel\n  Port:\nrelations:\n  docks_at: {from: Ship, to: Port}\n"


@pytest.mark.parametrize("name", ["general", "legal", "finance", "medical"])
def test_each_seeds_own_example_passes_the_checks(name):
    seed = load_schema(name)
    (example,) = seed.examples
    end = len(example.sentence)
    findings = Findings.model_validate(json.loads(example.reply)["passages"][0])
    found = check_findings(findings, Excerpt(Passage("d", example.sentence, 0, end), ((0, end),)), seed)
    assert (len(found.statements), found.dropped, found.proposals) == (len(findings.facts), {}, ())


def test_a_file_reads_the_same_as_json_and_however_it_was_saved(tmp_path):
    (tmp_path / "ships.yaml").write_bytes(SHIPS.replace("\n", "\r\n").encode("utf-16"))
    content = {
        "entities": {"Ship": "a vessel", "Port": ""},
        "relations": {"docks_at": {"from": "Ship", "to": ["Port"]}},
    }
    (tmp_path / "ships.json").write_text(json.dumps(content, indent="\t"))
    assert load_schema("ships.yaml") == load_schema("ships.json")
    assert load_schema("ships.yaml").find("relation", "Docks At").objects == ("Port",)


WHALE = {
    "entities": {"Ship": "a vessel 🐳", "Port": None},
    "relations": {"docks_at": {"from": "Ship", "to": "Port", "synonyms": None}},
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(WHALE),
        f"// Ships\n{json.dumps(WHALE, indent=2)}",
        f"```json\n{json.dumps(WHALE)}\n```\n",
        SHIPS.replace("vessel", "vessel 🐳").replace(" ", "\xa0"),
        SHIPS.replace("a vessel", "|\n    a\n    vessel 🐳") + "attributes:\n",
    ],
)
def test_escapes_nulls_comments_and_pasting_change_nothing(tmp_path, text):
    (tmp_path / "ships.yaml").write_text(SHIPS.replace("vessel", "vessel 🐳"), encoding="utf-8")
    (tmp_path / "ships.txt").write_text(text, encoding="utf-8")

    assert load_schema("ships.txt") == load_schema("ships.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHIPS.replace("to: Port", "to: Prot"), "line 5: Prot is not an entity type; perhaps Port"),
        (SHIPS.replace("from:", "form:"), "line 5: `form` is not a key"),
        (SHIPS.replace("  Port:", "  Ship:"), "line 3: Ship is given twice"),
        (SHIPS.replace("  Port:", "\tPort:"), "line 3"),
        (SHIPS.replace("relations", "relatoins"), "line 4: `relatoins`"),
        (SHIPS + "attributes:\n  size: {identifying: perhaps}\n", "line 7: `identifying`"),
        (SHIPS + "examples:\n  - sentence: Hi.\n    entities: {Argo: Boat}\n", "line 8: Boat"),
        ("entities: &a {Ship: *a}", "line 1"),
        ("", "line 1"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, text, message):
    (tmp_path / "ships.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_schema("ships.yaml")


def test_an_unknown_name_lists_the_seeds():
    with pytest.raises(UsageError, match="finance, general, legal, medical"):
        load_schema("genral")
