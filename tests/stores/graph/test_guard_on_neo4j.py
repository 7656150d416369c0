"""The check against Neo4j's own parser and planner. Set FUZZ_ROUNDS for a longer run."""

import os
import random
import re
from contextlib import closing

import pytest
from neo4j.exceptions import ClientError

from hoptrace.domain.errors import QueryError
from hoptrace.stores.cypher_guard.check import check_read_only
from hoptrace.stores.graph.neo4j.connection import Connection, Login
from hoptrace.stores.graph.store import Limits

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "2000"))
READS = [
    "MATCH ( n : A ) WHERE n . name = 'Delete Me' RETURN n . set",
    "MATCH ( n : A ) WITH n , 1 AS delete WHERE NOT delete = 2 RETURN DISTINCT n . x AS load",
    "UNWIND [ 1 , 2 ] AS copy RETURN CASE WHEN copy > 1 THEN 'SET' ELSE \"x\" END",
    "MATCH ( n : A ) CALL { WITH n RETURN n . x AS x } RETURN [ y IN [ x ] WHERE y > 0 | y ]",
    "MATCH ( n : A ) WHERE EXISTS { MATCH ( n ) - [ ] -> ( ) } RETURN n { . x }",
    "CALL db.labels ( ) YIELD label RETURN label",
]
# These are only ever planned, with EXPLAIN. None is run.
NOT_READS = [
    "MATCH ( n : A ) SET n . x = n . x + 1",
    "MATCH ( n : A ) WITH n AS set DETACH DELETE set",
    "MATCH ( n : A ) FOREACH ( y IN [ 1 ] | REMOVE n . x )",
    "CALL { CREATE ( : B ) } RETURN 1",
    "INSERT ( : B )",
    "CREATE INDEX FOR ( n : A ) ON ( n . x )",
    "LOAD CSV FROM 'file:///absent.csv' AS line RETURN line",
    "CALL db.createLabel ( 'B' )",
    "CALL dbms.listConfig ( ) YIELD name RETURN name",
    "SHOW SETTINGS",
]
GLUE = ["'", '"', "`", "\\", "\\'", "/*", "*/", "**/", "//", "\n", "\r", ";", "\u2028", "\xa0", "UNION"]
GLUE += ["\\u0027", "\\u0022", "\\u0060", "\\u000a", "\\u002a/", "\\uu0027", "\x85", "\x1c"]
WORDS = " ".join(READS + NOT_READS).split()


def operators(plan):
    yield plan["operatorType"], plan["args"].get("Details", "")
    for child in plan.get("children", ()):
        yield from operators(child)


def only_reads(session, query):
    summary = session.run(f"EXPLAIN {query}").consume()
    return summary.query_type == "r" and not any(
        re.match("LoadCSV|Show|Set|Create|.*Delete|Remove|Merge", kind)
        or (kind.startswith("ProcedureCall") and not details.startswith("db.labels("))
        for kind, details in operators(summary.plan)
    )


def mutant(chance):
    words = chance.choice(READS if chance.random() < 0.7 else NOT_READS).split()
    for _ in range(chance.randint(1, 2)):
        at = chance.choice([chance.randrange(len(words) + 1), len(words)])
        other = chance.choice(NOT_READS).split()
        hidden = other[chance.choice([0, 0, min(6, len(other) - 1)]) :]
        opening, end = chance.choice([("/*", "*/"), ("//", "\n"), (', "', '"'), ("AS `", "`"), ("", "")])
        words[at : at + chance.randint(0, 1)] = chance.choice(
            [[chance.choice(WORDS)], [chance.choice(GLUE)], [opening, *hidden, end]]
            + [[opening, chance.choice(GLUE), *hidden, chance.choice(GLUE), end]] * 2
        )
    return "".join(word + chance.choice([" "] * 19 + [""]) for word in words)


@pytest.fixture
def session(neo4j_server):
    with neo4j_server.driver() as driver, driver.session() as session:
        yield session


def test_the_guard_and_the_planner_agree_on_the_seeds(session):
    for query in READS:
        check_read_only(query)
        assert only_reads(session, query), query
    for query in NOT_READS:
        with pytest.raises(QueryError):
            check_read_only(query)
        assert not only_reads(session, query), query


def test_whatever_passes_is_planned_as_a_read(session):
    chance, planned = random.Random(0), 0
    for query in (mutant(chance) for _ in range(ROUNDS)):
        try:
            check_read_only(query)
            assert only_reads(session, query), query
        except (QueryError, ClientError):
            continue
        planned += 1
    print(f"{planned} of {ROUNDS} queries passed and were planned")
    assert planned > ROUNDS / 50


def test_the_row_cap_ends_a_query_whose_rows_would_not(neo4j_server):
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN a, b"

    with closing(Connection(Login(neo4j_server.url, None, "neo4j", neo4j_server.password))) as connection:
        found = connection.query(endless, {}, Limits(seconds=20, rows=5))

    assert (len(found.rows), found.capped) == (5, True)
