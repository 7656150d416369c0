import pytest

from hoptrace.domain.errors import QueryError
from hoptrace.ingest.records import read_records
from hoptrace.stores.cypher_guard.check import check_read_only, extract_query, quote_name

READS = [
    "MATCH (m:Movie {title: 'Delete Me'}) RETURN m.set, m.create AS delete;",
    r"MATCH (set:Create)-[:DELETE|`LOAD FROM`]->(end) WHERE set.x = 'it\'s; DROP' RETURN {copy: end} // SET",
    "match (a)<-[r:A|B*1..3]-(b) where not (a)-->() and a.name in $names return distinct a.* limit $n",
    "MATCH p = (a)-[r* SHORTEST 1..3 (e, n | WHERE n.x > 1)]-(b) RETURN properties(nodes(p), 'name')[1:2]",
    "MATCH p = shortestPath((a)-[*]-(b)) RETURN [n IN nodes(p) WHERE n:Person | n {.name, id: elementId(n)}]",
    "MATCH (a) WHERE COUNT { MATCH (a)-[]->() } > 2 AND EXISTS { (a)--(:X) } RETURN count(*) ORDER BY 1 DESC",
    "MATCH (a) CALL (a) { MATCH (a)-->(b) RETURN max(b.x) AS x } RETURN x UNION ALL RETURN -1.5e3 AS x",
    "MATCH (a)((x)-[:R]->(y)){1,3}(b:A&!B) RETURN CASE WHEN a.x IS NOT NULL THEN 1 ELSE (2 - -1) END",
    "WITH $xs AS xs UNWIND range(0, size(xs) - 1) AS i RETURN list_filter(xs, x -> x > i), CAST(i AS STRING)",
    "RETURN reduce(total = 0, x IN [1, 2] | total + x), all(x IN [] WHERE x STARTS WITH '宋'), [1, 2][..1]",
    "CALL show_tables() RETURN *",
    "CALL db.labels() YIELD label WHERE label <> '' RETURN label",
    "CYPHER 5 MATCH (n) RETURN n",
    "CYPHER 25 MATCH (n) LET a = n.x + 1, b = a = 2 FILTER a > 1 FILTER WHERE n:A RETURN a, b",
    "LET filter = 1 MATCH (let) WHERE EXISTS { LET y = 2 FILTER y > filter } RETURN let",
    "MATCH (a) WHERE EXISTS { let = (a)--() } RETURN a",
]
REFUSALS = [
    ("MATCH (n) /* x */ dEtAcH DELETE n", "DETACH is not allowed"),
    ("MATCH (n) WITH n AS set SET set.x = 1", "SET is not allowed"),
    ("MATCH (not) WHERE not DELETE [`not`][1]", "ambiguous"),
    ("RETURN 1; RETURN 2", "one statement"),
    ("MATCH (n) CALL { CREATE (m) } RETURN n", "CREATE is not allowed"),
    ("RETURN 1 UNION LOAD FROM 'a.csv' RETURN *", "LOAD is not allowed"),
    ("COPY (RETURN 1) TO 'a.csv'", "COPY is not allowed"),
    *[(f"{word} x", f"{word} is not allowed") for word in ("EXPORT", "INSTALL", "ATTACH", "USE", "PROFILE")],
    ("CALL timeout=0", "read-only procedures"),
    ("CALL `read_csv_serial`('a.csv') RETURN *", "read-only procedures"),
    ("RETURN apoc . cypher.`runFirstColumn`('x')", "read-only functions"),
    ("RETURN nextval('s')", "read-only functions"),
    ("RETURN 1 /* **/ + '*/ CREATE (n) //'", "comments ends"),
    ("RETURN 1 // x\rCREATE (n)", "comments ends"),
    (r"WITH '\u0027 AS x CREATE (n) //' AS y RETURN y", "escape"),
    ("MATCH (n) LIMIT 1 DELETE n", "DELETE is not allowed"),
    ("MATCH (n) ORDER BY n.x SET n.x = 1", "SET is not allowed"),
    ("MATCH (n) WHERE n.x IS :: STRING NOT NULL REMOVE n.x", "REMOVE is not allowed"),
    ("RETURN 1 UNION DISTINCT CREATE (n)", "CREATE is not allowed"),
    ("MATCH (n:$(nextval('s'))) RETURN n", "read-only functions"),
    ("CALL db_version = 1", "check stops at character 17"),
    ("CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()", "read-only procedures"),
    ("CYPHER runtime = slotted RETURN 1", "options"),
    ("CYPHER 25 runtime = slotted RETURN 1", "options"),
    ("RETURN 1 UNION CYPHER 5 RETURN 1", "options"),
    ("CYPHER 25 MATCH (n) FILTER n.x SET n.x = 1", "SET is not allowed"),
    ("LET x = nextval('s') RETURN x", "read-only functions"),
    ("MATCH (filter) WITH ALL filter DELETE [filter][0]", "ambiguous"),
    ("LET s = 'a' " + "LET s = s + s " * 40 + "RETURN s", "too many copies"),
    ("RETURN 1 :: " + "LIST<" * 3000, "nesting"),
    ("RETURN 'open", "never closed"),
    ("RETURN 1\x00", "NUL"),
    (" ", "empty"),
    ("RETURN range(1, 50000000)", "ranges make over"),
    ("UNWIND range(1, 999) AS a UNWIND range(1, 999) AS b RETURN a", "ranges make over"),
    ("RETURN range(1, $n)", "any size"),
    ("RETURN " + "(" * 5000, "nesting"),
    ("RETURN 1" + "+1" * 5000, "operators"),
    ("WITH 'a' AS s " + "WITH s + s AS s " * 40 + "RETURN s", "too many copies"),
    ("MATCH (a)" + ", (a)-->()" * 12 + " RETURN a", "over 9 patterns"),
]


@pytest.mark.parametrize("query", READS)
def test_a_reading_query_passes_and_is_extracted_whole(query):
    check_read_only(query)
    assert extract_query(query) == query.removesuffix(";")


@pytest.mark.parametrize(("query", "cause"), REFUSALS, ids=lambda text: ascii(text[:30]))
def test_anything_else_is_refused_with_its_cause(query, cause):
    with pytest.raises(QueryError, match=cause):
        check_read_only(query)


@pytest.mark.parametrize("query", ["CALL { RETURN 1 AS x } IN TRANSACTIONS RETURN x", "RETURN\u20021"])
def test_valid_cypher_that_the_check_does_not_know_is_not_called_invalid(query):
    with pytest.raises(QueryError, match="the read-only check stops at character") as refused:
        check_read_only(query)
    assert "syntax" not in str(refused.value)


def test_real_queries_by_a_model_all_pass(shared_data):
    for question in read_records(shared_data / "movies/questions.jsonl"):
        query = question.text("cypher")
        check_read_only(query)
        assert extract_query(f"Here it is:\n```cypher\n{query}\n```") == query.removesuffix(";")


@pytest.mark.parametrize(
    "reply",
    [
        "```cypher\n{};\n```\nThis will MATCH (all) films.",
        "<think>MATCH (x) maybe</think>\n```\n{}\n```",
        "With this schema, we match films:\n\n{}\n\nThis returns each title.",
        "Use `{}` for that.",
        "Cypher: {}; that's all.",
    ],
)
def test_the_query_is_found_in_a_reply(reply):
    query = "MATCH (m:Movie)\nWHERE m.title = 'A; B'\nRETURN m.title"
    assert extract_query(reply.format(query)) == query


@pytest.mark.parametrize("query", ["CREATE (n) RETURN n", "MATCH (n) RETURN n; MATCH (n) DELETE n"])
def test_extraction_never_turns_a_write_into_a_read(query):
    assert extract_query(query) == query


@pytest.mark.parametrize("name", ["", "a\x00", r"a\u0060"])
def test_a_name_that_cannot_be_quoted_for_both_engines_is_refused(name):
    with pytest.raises(QueryError):
        quote_name(name)
