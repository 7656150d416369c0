"""The rows of a table are data in the graph store."""

from pathlib import Path

from hoptrace import Workspace
from tests.support.contents import problems

SUM = """MATCH (r:TableRow)-[:HAS_TABLE_CELL]->(:TableCell {header: 'Site', text: $site}),
      (r)-[:HAS_TABLE_CELL]->(cost:TableCell {header: 'Cost'})
RETURN count(r) AS n, sum(cost.number) AS total, min(r.start) AS start, min(r.stop) AS stop"""


def write_tickets(count):
    rows = [
        f'T{n},{"Hull" if n % 3 else "York"},"${1000 + n:,}.50",2024-03-{n % 28 + 1:02}' for n in range(count)
    ]
    Path("tickets.csv").write_text("\n".join(["Ticket,Site,Cost,Opened", *rows]))


def test_one_query_filters_counts_sums_and_cites_all_rows_and_follows_changes():
    with Workspace("kb") as kb:
        for count in (90, 30):
            write_tickets(count)
            kb.index("tickets.csv")
            [row] = kb.cypher(SUM, {"site": "York"}).rows

            assert (row["n"], row["total"]) == (count // 3, sum(1000.5 + n for n in range(0, count, 3)))
        assert kb.text(kb.documents()[0].id)[row["start"] : row["stop"]].startswith("Ticket: T0; Site: York")
        assert kb.cypher("MATCH (t:DocumentTable) RETURN t.types AS types").rows == [
            {"types": ["text", "text", "number", "date"]}
        ]
        assert problems(kb) == {}

        kb.remove("tickets.csv")
        assert kb.cypher("MATCH (c:TableCell) RETURN count(c) AS n").rows == [{"n": 0}]


def test_a_table_past_the_limit_is_searched_but_not_queried(monkeypatch, caplog):
    monkeypatch.setattr("hoptrace.stores.ledger.tables.MOST_CELLS", 100)
    write_tickets(30)
    with Workspace("kb") as kb:
        kb.index("tickets.csv")

        assert kb.cypher("MATCH (r:TableRow) RETURN count(r) AS n").rows == [{"n": 0}]
        assert "T17" in kb.search("T17")[0].text and "not queried" in caplog.text
