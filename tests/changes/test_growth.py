"""The cost of an edit follows the edit, and files do not grow with history."""

import random

import numpy as np
import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding

from hoptrace import Workspace
from hoptrace.stores.vectors import EmbeddedVectors
from tests.support.contents import contents, problems

WIDTH = 384
HEADERS = ["Support ticket reference", "Owner", "Cost"]


def csv(rows):
    return "\n".join(map(",".join, [HEADERS, *rows]))


def pipe_table(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [HEADERS, ["---"] * 3, *rows])


@pytest.mark.parametrize(("name", "written"), [("t.csv", csv), ("t.md", pipe_table)])
def test_a_new_first_row_embeds_only_the_passages_beside_it(name, written, docs):
    dice, embedder = random.Random(0), DeterministicFakeEmbedding(size=8)
    rows = [
        [
            f"Raised by the northern office T{n}",
            dice.choice(["Ada Byron", "Ben Okri"]),
            str(dice.getrandbits(12)),
        ]
        for n in range(301)
    ]
    with Workspace("changed", embedder=embedder) as changed, Workspace("fresh", embedder=embedder) as fresh:
        (docs / name).write_text(written(rows[1:]))
        assert changed.index(docs).embedded > 15
        (docs / name).write_text(written(rows))

        assert 1 <= changed.index(docs).embedded <= 3

        fresh.index(docs)
        assert contents(changed, ["T7"]) == contents(fresh, ["T7"])
        queries = [f"SELECT * FROM {table.name}" for table in fresh.tables()]
        assert queries and list(map(changed.sql, queries)) == list(map(fresh.sql, queries))
        assert problems(changed) == {}


def size_of(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def batch(name, vectors):
    return [f"{name}{n}" for n in range(len(vectors))], vectors


@pytest.fixture
def index(tmp_path):
    yield (vectors := EmbeddedVectors(tmp_path / "vectors"))
    vectors.close()


def test_the_vector_index_takes_little_more_than_its_vectors(index, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(4000, WIDTH)).astype(np.float32)
    index.replace([batch("a", vectors)])
    index.close()

    assert size_of(tmp_path / "vectors") < 1.8 * vectors.nbytes


def test_the_vector_index_does_not_grow_with_edits_and_keeps_what_they_leave(index, tmp_path):
    kept, edited = np.split(np.random.default_rng(0).normal(size=(1100, WIDTH)).astype(np.float32), [100])
    index.replace([batch("kept", kept), batch("0-", edited)])
    index.close()
    first = size_of(tmp_path / "vectors")
    for edit in range(4):
        index.update(batch(f"{edit}-", edited)[0], [batch(f"{edit + 1}-", edited)])
        index.close()

    assert size_of(tmp_path / "vectors") < 1.5 * first
    assert set(index.ids()) == {*batch("kept", kept)[0], *batch("4-", edited)[0]}
    assert (index.nearest(kept[7], 1), index.nearest(edited[7], 1)) == (["kept7"], ["4-7"])
