"""However a workspace came to its files, it equals a fresh index of them."""

import json
import random

import pytest

from tests.support.contents import contents, problems
from tests.support.typed_graph import workspace

pytestmark = pytest.mark.slow

PEOPLE = ["Ada Byron", "Ben Okri", "Cy Twombly", "Di Marsh"]
FIRMS = ["Acme", "Acme Inc", "Borealis", "Cobalt Works"]
SENTENCES = [
    "{person} founded {firm}.",
    "{person} has led {firm} since {year}.",
    "{person} works for {firm}.",
    "{person} reportedly works for {firm}.",
    "{person} was born in {year}.",
    "{firm} sponsors {other}.",
    "{firm} is a maker of kites.",
    "Few had heard of {lower} by then, though the harbour was busy" + " and the road was long" * 12 + ".",
]
FILES = ["a.md", "b.txt", "inner/a.md", "inner/c.md", "records.jsonl", "more.jsonl"]
QUERIES = ["Who founded Acme?", "Where does Ben Okri work?", "maker of kites"]
STEPS = 9


def paragraph(dice):
    firm, other = dice.sample(FIRMS, 2)
    fields = {"person": dice.choice(PEOPLE), "firm": firm, "other": other, "lower": other.lower()}
    return " ".join(s.format(year=dice.randint(2001, 2004), **fields) for s in dice.sample(SENTENCES, 3))


def line_for(file, dice):
    if file.suffix != ".jsonl":
        return dice.choice(["", f"# {dice.choice(FIRMS)}\n"]) + paragraph(dice)
    date = dice.choice([None, "2003", "2010-05"])
    return json.dumps({"id": f"r{dice.getrandbits(32)}", "text": paragraph(dice), "date": date})


def change_something(kb, docs, dice):
    file = docs / dice.choice(FILES)
    file.parent.mkdir(exist_ok=True)
    if not file.exists():
        file.write_text("\n\n".join(line_for(file, dice) for _ in range(dice.randint(1, 4))))
        return kb.index(file)
    blocks = file.read_text().split("\n\n")
    match dice.choice(["edit", "edit", "cut", "remove", "delete", "move"]):
        case "edit":
            blocks[(at := dice.randrange(len(blocks))) : at + dice.randint(0, 1)] = [line_for(file, dice)]
        case "cut":
            blocks.pop(dice.randrange(len(blocks)))
        case "remove" if file.read_text().strip():
            file.unlink()
            return kb.remove(file)
        case "move":
            file.replace(file.with_stem("moved"))
            return kb.index(docs, sync=True)
        case _:
            file.unlink()
            return kb.index(docs, sync=True)
    file.write_text("\n\n".join(blocks))
    return kb.index(file)


def check_history(seed, docs, server, model):
    dice = random.Random(seed)
    (docs / "always.txt").write_text("Di Marsh founded Borealis.")
    with (
        workspace("changed", server, model=model) as changed,
        workspace("fresh", server, model=model) as fresh,
    ):
        changed.index([*docs.iterdir()])
        for _ in range(STEPS):
            change_something(changed, docs, dice)
        fresh.index(docs)

        assert contents(changed, QUERIES) == contents(fresh, QUERIES)
        assert bool(changed.status()["facts"]) == bool(model)
        assert problems(changed) == {}


@pytest.mark.parametrize(("seed", "model"), [(0, None), (1, "scripted"), (2, "scripted")])
def test_any_additions_edits_and_removals_end_as_a_fresh_index_would(seed, model, docs, server):
    check_history(seed, docs, server, model)
