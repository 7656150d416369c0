"""What both graph stores promise."""

import json
from contextlib import closing

import pytest

from hoptrace.domain.errors import QueryError
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.embedded import EmbeddedGraph
from hoptrace.stores.graph.neo4j.connection import Connection, Login
from hoptrace.stores.graph.neo4j.store import Neo4jStore
from hoptrace.stores.graph.store import Limits, Load
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable

KINDS = {"name": "STRING", "born": "INT64", "height": "DOUBLE", "alive": "BOOLEAN", "tags": "STRING[]"}
PEOPLE = NodeTable("Film Star", "", KINDS)
KNOWS = EdgeTable("KNOWS", "Film Star", "Film Star", "", {"since": "INT64"})
ODD_NAME = 'O\'Hara "x" \\ {a} `b` 人 🎬'
ADA = ("a", ODD_NAME, 1815, 2, 0, json.dumps(["x", "y"]))


def person(id, name=None):
    return id, name or id, None, None, None, None


def loads(people, knows=()):
    return [Load(PEOPLE, [list(people)] if people else []), Load(KNOWS, [list(knows)] if knows else [])]


def rows(store, cypher, **parameters):
    return store.query(cypher, parameters, Limits()).rows


def edges(store):
    return sorted(tuple(row.values()) for row in rows(store, "MATCH (a)-[:KNOWS]->(b) RETURN a.id, b.id"))


@pytest.fixture(params=["embedded", "neo4j"])
def store(request, tmp_path):
    if request.param == "embedded":
        store = EmbeddedGraph(tmp_path / "graph")
    else:
        server = request.getfixturevalue("neo4j")
        store = Neo4jStore(Connection(Login(server.url, None, "neo4j", server.password)), "owner")
    with closing(store):
        store.replace(loads([ADA, person("b"), person("c")], [("a", "b", 1833), ("b", "c", None)]))
        yield store


def test_values_come_back_as_they_were_loaded(store):
    found = rows(store, "MATCH (a:`Film Star`)-[r]->(b) WHERE a.name = $name RETURN a, r, b", name=ODD_NAME)

    ada = {"id": "a", "name": ODD_NAME, "born": 1815, "height": 2.0, "alive": False, "tags": ["x", "y"]}
    expected = {
        "a": {"_label": "Film Star", **ada},
        "r": {"_label": "KNOWS", "since": 1833},
        "b": {"_label": "Film Star", "id": "b", "name": "b"},
    }
    assert json.dumps(found, sort_keys=True) == json.dumps([expected], sort_keys=True)


def test_an_update_replaces_stale_nodes_with_their_edges(store):
    store.update({"Film Star": ["b", "d"]}, loads([person("b", "Babbage"), person("d")], [("d", "b", 1)]))

    names = rows(store, "MATCH (n:`Film Star`) WHERE n.id <> 'a' RETURN n.name AS name ORDER BY name")
    assert [row["name"] for row in names] == ["Babbage", "c", "d"]
    assert edges(store) == [("d", "b")]


def test_replace_leaves_nothing_of_what_was_there(store):
    store.replace(loads([person("z")]))

    assert rows(store, "MATCH (n:`Film Star`) RETURN n.id AS id") == [{"id": "z"}]
    assert edges(store) == []


def test_two_edges_between_the_same_nodes_stay_two(store):
    store.update({}, loads([], [("a", "b", 1840)]))

    assert edges(store) == [("a", "b"), ("a", "b"), ("b", "c")]


def test_a_name_too_long_for_an_index_is_kept(store):
    store.update({}, loads([person("long", "word " * 10_000)]))

    assert rows(store, "MATCH (n:`Film Star` {id: 'long'}) RETURN size(n.name) AS n") == [{"n": 50_000}]


def test_a_stamp_outlives_closing_but_not_replacing_or_dropping(store):
    store.set_stamp("one")
    store.close()
    assert store.stamp() == "one"

    store.replace(loads([ADA]))
    assert store.stamp() is None

    store.set_stamp("two")
    store.drop()
    assert store.stamp() is None


@pytest.mark.parametrize(("cap", "capped"), [(2, True), (3, False)])
def test_the_row_cap_says_when_it_cut(store, cap, capped):
    found = store.query("MATCH (n:`Film Star`) RETURN n.id", {}, Limits(rows=cap))

    assert (len(found.rows), found.capped) == (cap, capped)


def test_the_cap_on_bytes_cuts_rows_and_refuses_one_that_is_too_big(store):
    query, limits = "MATCH (n:`Film Star`) RETURN n.id + $text", Limits(result_mb=0.25)
    found = store.query(query, {"text": "a" * 100_000}, limits)

    assert (len(found.rows), found.capped) == (2, True)
    with pytest.raises(QueryError, match=r"over the limit of 0\.25 MB"):
        store.query(query, {"text": "a" * 300_000}, limits)


def test_a_runaway_query_is_stopped(store):
    store.update({}, loads([person(str(n)) for n in range(300)]))
    product = ", ".join(f"({name}:`Film Star`)" for name in "abcde")

    with pytest.raises(QueryError, match=r"past its limit of 0\.3 s"):
        store.query(f"MATCH {product} RETURN max(a.id + b.id + c.id + d.id + e.id)", {}, Limits(seconds=0.3))


@pytest.mark.parametrize(
    "cypher", ["MATCH (n:`Film Star`) DETACH DELETE n", "MATCH (n RETURN n", "RETURN nope(1)"]
)
def test_the_engine_itself_refuses_a_write_or_a_mistake(store, cypher):
    with pytest.raises(QueryError):
        rows(store, cypher)

    assert len(edges(store)) == 2


def test_the_dialect_names_a_node_and_the_head_of_a_list(store):
    key, head = store.dialect.key.format("n"), store.dialect.head.format("[7, 8, 9]", 2)

    found = rows(store, f"MATCH (n:`Film Star`) WHERE n.born = 1815 RETURN {key} AS key, {head} AS head")

    assert found == [{"key": "a", "head": [7, 8]}]


def test_odd_labels_types_and_properties_are_only_names(store):
    label, kind, name = "x`) DELETE n //", "人物 🎬", "order by"
    nodes, links = NodeTable(label, "", {name: "INT64"}), EdgeTable(kind, label, label, "")
    store.replace([Load(nodes, [[("a", 7)]]), Load(links, [[("a", "a")]])])

    cypher = f"MATCH (n:{quote_name(label)})-[:{quote_name(kind)}]->() RETURN n.{quote_name(name)} AS x"
    assert rows(store, cypher) == [{"x": 7}]


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (a:`Film Star` {id: $id})-[:KNOWS]-(b) RETURN b.id AS found ORDER BY found",
        "MATCH (a)-[:KNOWS*1..2]->(b) WHERE a.id IN [$id] RETURN count(DISTINCT b) AS found",
        "MATCH (a {id: $id}) OPTIONAL MATCH (a)-[r:KNOWS]->(b) RETURN b.name AS name, r.since AS since",
        "MATCH (a:`Film Star`) WHERE a.id > $id WITH a ORDER BY a.id LIMIT 1 RETURN collect(a.id) AS found",
    ],
)
def test_a_query_that_is_run_again_keeps_nothing_of_its_last_run(store, cypher):
    in_turn = [rows(store, cypher, id=id) for id in "abcza"]

    for id, found in zip("abcza", in_turn, strict=True):
        store.close()
        assert rows(store, cypher, id=id) == found
    assert in_turn[0] != in_turn[1]
