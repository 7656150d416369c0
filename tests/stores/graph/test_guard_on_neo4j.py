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
    "MATCH ( n IS A ) - - { 1 , 3 } ( m ) ORDER BY n . x SKIP 1 LIMIT 2 FINISH",
    "MATCH ( n : A ) WHERE n . x IS :: LIST < INT NOT NULL > | STRING RETURN 1 AS x"
    " UNION DISTINCT RETURN 2 AS x",
    "MATCH ( n : A ) USING SCAN n : A WHERE n IS B RETURN CASE n . x WHEN IS NULL , > 2 THEN 1 END",
]
ORDINARY_READS = [
    "MATCH p = SHORTEST 1 PATH (a:Port)--+(b:Port) RETURN length(p)",
    "MATCH (a)--*(b), (b)-->{2,}(c) LIMIT 3 RETURN count(ALL c)",
    "MATCH (a:$('Port'))-[:$any(['FERRY'])]->(IS Port) OFFSET 1 RETURN a",
    "MATCH (a)-->(b)-->(c) USING JOIN ON b RETURN 1_000 + 0o17",
    "RETURN vector.similarity.cosine([1, 0], [1, 1]), vector.similarity.euclidean([1], [2]), randomUUID()",
    "RETURN datetime.fromEpochMillis(5), time.truncate('hour', time.realtime()), localdatetime.statement()",
    "WITH 'quay' AS s RETURN trim(LEADING 'q' FROM s), trim(BOTH FROM s), s IS NOT NFKC NORMALIZED",
    "WITH ' a' AS both, 1 AS all RETURN trim(both), [all IN [1] | all]",
    "RETURN [x IN ['2020'] WHERE x :: STRING | date(x)], 1 IS NOT TYPED ZONED DATETIME | ANY<INT | BOOL>",
    "CALL db.labels",
    "CYPHER 5 MATCH (a:Port) RETURN a",
    "CALL db.index.fulltext.queryNodes('names', 'quay') YIELD node, score RETURN node, score",
    "CALL db.index.vector.queryNodes('plots', 3, [0.1]) YIELD node RETURN node",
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


@pytest.mark.parametrize("query", ORDINARY_READS)
def test_an_ordinary_read_passes(session, query):
    assert session.run(f"EXPLAIN {query}").consume().query_type == "r"
    check_read_only(query)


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
