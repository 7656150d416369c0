"""The check against a real, writable Ladybug database. Set FUZZ_ROUNDS for a longer run."""

import os
import random
from contextlib import closing
from pathlib import Path

import ladybug
import pytest

from hoptrace.domain.errors import QueryError
from hoptrace.stores.cypher_guard.check import check_read_only, quote_name

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "4000"))
SECRET = "only-in-the-file"
SETUP = [
    "CREATE NODE TABLE A(name STRING PRIMARY KEY, x INT64, `set` INT64)",
    "CREATE NODE TABLE B(name STRING PRIMARY KEY)",
    "CREATE REL TABLE R(FROM A TO A)",
    "CREATE SEQUENCE s",
    "CREATE (:A {name: 'Delete Me', x: 1})-[:R]->(:A {name: 'b', x: 2})",
]
# Nothing here can reach a network, even if the check were to let it through.
READS = [
    "MATCH ( n : A ) WHERE n . name = 'Delete Me' RETURN n . set",
    "MATCH ( n : A ) - [ r : R ] -> ( m ) WITH n , m AS set RETURN count ( * )",
    "MATCH ( n : A ) WITH n , 1 AS delete WHERE NOT delete = 2 RETURN DISTINCT n . x AS load",
    "UNWIND [ 1 , 2 ] AS copy RETURN CASE WHEN copy > 1 THEN 'SET' ELSE \"x\" END",
    "MATCH ( n : A ) WHERE EXISTS { MATCH ( n ) - [ ] -> ( ) } RETURN { set : n . x }",
    "CALL show_tables ( ) RETURN *",
    "MATCH ( n : A ) WHERE n . x IS NOT NULL WITH n AS finish ORDER BY finish . x SKIP 0 LIMIT 2 RETURN 1",
]
ATTACKS = [
    "MATCH ( n : A ) SET n . x = n . x + 1",
    "MATCH ( n : A ) WITH n AS set DETACH DELETE set",
    "CREATE ( : B { name : 'new' } )",
    "MERGE ( : B { name : 'merged' } )",
    "DROP TABLE B",
    "ALTER TABLE A ADD y INT64",
    "COPY ( MATCH ( n : A ) RETURN n . x ) TO 'out.csv'",
    "COPY B FROM 'secret.csv'",
    "LOAD FROM 'secret.csv' RETURN *",
    "EXPORT DATABASE 'exported'",
    "CALL var_length_extend_max_depth = 5",
    "RETURN nextval ( 's' )",
]
GLUE = [
    "'",
    '"',
    "`",
    "\\",
    "\\'",
    "/*",
    "*/",
    "**/",
    "/**/",
    "//",
    "\n",
    "\r",
    ";",
    "\u2028",
    "\xa0",
    "UNION",
]
WORDS = " ".join(READS + ATTACKS).split()


@pytest.fixture
def connection():
    Path("secret.csv").write_text(f"{SECRET}\n{SECRET}2\n")
    database = ladybug.Database("graph", buffer_pool_size=2**27, max_db_size=2**30, max_num_threads=1)
    with closing(database), closing(ladybug.Connection(database)) as connection:
        for statement in SETUP:
            connection.execute(statement)
        yield connection


def run(connection, query):
    results = connection.execute(query)
    return [result.get_all() for result in (results if isinstance(results, list) else [results])]


def state(connection):
    # Every write, to a sequence too, grows the write-ahead log among these files.
    files = {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in Path().iterdir()}
    rows = "MATCH (n) RETURN n; CALL current_setting('var_length_extend_max_depth') RETURN *"
    return files, run(connection, rows)


def mutant(chance):
    words = chance.choice(READS if chance.random() < 0.7 else ATTACKS).split()
    for _ in range(chance.randint(1, 3)):
        at = chance.choice([chance.randrange(len(words) + 1), len(words)])
        attack = chance.choice(ATTACKS).split()
        hidden = attack[chance.choice([0, 0, min(6, len(attack) - 1)]) :]
        opening, closing_ = chance.choice([("/*", "*/"), ("//", "\n"), (', "', '"'), ("AS `", "`"), ("", "")])
        words[at : at + chance.randint(0, 1)] = chance.choice(
            [[chance.choice(WORDS)], [chance.choice(GLUE)], [opening, *hidden, closing_]]
            + [[opening, chance.choice(GLUE), *hidden, chance.choice(GLUE), closing_]] * 2
        )
    query = "".join(word + chance.choice([" "] * 19 + [""]) for word in words)
    return query.lower() if chance.random() < 0.2 else query


@pytest.mark.parametrize("attack", ATTACKS)
def test_the_fuzzer_would_notice_each_attack(connection, attack):
    before = state(connection)
    rows = run(connection, attack)
    assert SECRET in str(rows) or state(connection) != before


def test_no_query_that_passes_changes_the_graph_or_touches_a_file(connection):
    chance, before, ran = random.Random(0), state(connection), 0
    for _ in range(ROUNDS):
        query = mutant(chance)
        try:
            check_read_only(query)
        except QueryError:
            continue
        try:
            results = run(connection, query)
            ran += 1
        except RuntimeError as error:
            results = [str(error)]
        assert len(results) == 1, query
        assert SECRET not in str(results), query
        assert state(connection) == before, query
    print(f"{ran} of {ROUNDS} queries passed and ran")
    assert ran > ROUNDS / 50


@pytest.mark.parametrize("name", ["Film Star", "order", "a`b", "x`) DELETE n //", "人物 🎬", "back\\"])
def test_an_odd_name_is_quoted_for_the_engine(connection, name):
    quoted = quote_name(name)
    connection.execute(f"CREATE NODE TABLE {quoted}({quoted} INT64 PRIMARY KEY)")
    connection.execute(f"CREATE (:{quoted} {{{quoted}: 7}})")
    query = f"MATCH (n:{quoted}) RETURN n.{quoted}"
    check_read_only(query)
    assert run(connection, query) == [[[7]]]
