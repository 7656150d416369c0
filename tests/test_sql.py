"""SQL over the tables of files: exact, read-only, within its filter, and under limits."""

import sqlite3
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import problems
from tests.support.scripted_asker import Script, asking, lacking, written
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings, workspace

TICKETS = [
    (f"T{n}", "Hull" if n % 3 else "York", Decimal(n) / 10, f"2024-03-{n % 28 + 1:02}") for n in range(300)
]
DATED = "---\ndate: {}-01-01\n---\n| Item | Cost |\n|---|---|\n| {} | {} |\n| fan | 1 |\n"


def write_tickets(folder, rows):
    lines = (f'{ticket},{site},"${cost:,.2f}",{day}' for ticket, site, cost, day in rows)
    (folder / "tickets.csv").write_text("\n".join(["Ticket,Site,Cost,Opened on", *lines]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = tmp_path_factory.mktemp("files")
    write_tickets(files, TICKETS)
    (files / "old.md").write_text(DATED.format(2020, "pump", 100))
    (files / "new.md").write_text(DATED.format(2024, "crane", 5000))
    (files / "order.csv").write_text("Item,Cost\npump,5\nfan,7\nhose,to follow\nlift,n/a\nbelt,8\nTotal,20\n")
    with Workspace(files / "kb", embedder=WordEmbeddings()) as kb:
        kb.index(files)
    return files / "kb"


@pytest.fixture(scope="module")
def kb(folder):
    with Workspace(
        folder, embedder=WordEmbeddings(), query_seconds=3, query_rows=50, query_memory_mb=128
    ) as kb:
        yield kb


@pytest.fixture(scope="module")
def ask(folder):
    script = Script()

    def run(query, question="What about the tickets?", **options):
        result = lambda request: written("So.", ["Q1"]) if "Q1: " in request.user else lacking()  # noqa: E731
        script.replies["AnswerReply"] = [asking({"move": "sql", "text": query}), result]
        server.requests.clear()
        answer = kb.ask(f"{question} ({query})", **options)
        assert answer.abstained or kb.replay(answer).holds
        return answer, [request.user for request in server.requests if request.form == "AnswerReply"]

    with ChatServer(script) as server, workspace(folder, server, reranker="none") as kb:
        yield run


def test_a_table_has_real_columns_and_its_sums_are_exact(kb):
    [table] = kb.tables(documents="tickets.csv")
    query = (
        f"""SELECT count(*) n, sum(Cost) total, max("Opened on") last FROM {table.name} WHERE Site = 'york'"""
    )

    assert (table.columns, table.row_count) == (["Ticket", "Site", "Cost", "Opened on"], 300)
    assert kb.sql(query).rows == [{"n": 100, "total": 1485, "last": "2024-03-28"}]
    assert kb.sql("SELECT sum(Cost * 3) / 2 AS half FROM tickets WHERE Cost < 0.25").rows == [{"half": 0.45}]
    assert kb.sql("SELECT max(Cost) AS most FROM t_order WHERE Item != 'Total'").rows == [{"most": 8}]
    assert kb.sql("SELECT * FROM tickets").capped


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM tickets", "read-only"),
        ("WITH t AS (SELECT 1) UPDATE tickets SET Cost = 0", "read-only"),
        ("CREATE TEMP TABLE t (a)", "read-only"),
        ("ATTACH 'made.db' AS other", "read-only"),
        ("VACUUM INTO 'made.db'", "read-only"),
        ("PRAGMA query_only = OFF", "read-only"),
        ("SELECT load_extension('made.db')", "read-only"),
        ("SELECT 1; DROP TABLE tickets", "one statement"),
        ("SELECT * FROM documents", "no such table"),
        ('SELECT count("Cots") FROM tickets', "no such column: Cots.*tickets has: Ticket, Site"),
        ("SELECT sum(Site) FROM tickets", "only numbers"),
        ("-- nothing", "no SELECT"),
        ("SELECT zeroblob(900000000)", "size"),
        (
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
            "limit of 3 s",
        ),
        ("SELECT hex(randomblob(400000)) FROM tickets a, tickets b ORDER BY 1", "memory"),
        # One call of a function, which SQLite itself cannot interrupt.
        ("SELECT instr(printf('%.*c', 30000000, 'a'), printf('%.*c', 9000000, 'a') || 'b')", "limit of 3 s"),
    ],
)
def test_what_writes_runs_away_or_is_mistaken_is_refused(kb, query, cause):
    with pytest.raises(HoptraceError, match=cause):
        kb.sql(query)

    assert not list(Path().glob("made*")) and kb.sql("SELECT count(*) n FROM tickets").rows == [{"n": 300}]


def test_it_sees_nothing_outside_its_filter_date_or_tenant(kb, folder):
    for options in (
        {"documents": "old.md"},
        {"where": {"date": "2020-01-01"}},
        {"as_of": "2021", "documents": "*.md"},
    ):
        assert [table.name for table in kb.tables(**options)] == ["old"]
        assert kb.sql("SELECT name FROM sqlite_master -- old new", **options).rows == [{"name": "old"}]
        with pytest.raises(HoptraceError, match=r"no such table: new\. The nearest names: old\.$"):
            kb.sql("SELECT * FROM new", **options)
    with Workspace(folder, tenant="other", embedder=WordEmbeddings()) as other:
        other.index(folder.parent / "old.md")
        with pytest.raises(HoptraceError, match="no such table"):
            other.sql("SELECT * FROM tickets")


def test_a_figure_that_is_merged_over_rows_counts_once_and_tables_follow_their_files():
    book = openpyxl.Workbook()
    for row in (
        ["Order", "Item", "Freight"],
        ["A1", "pump", 50],
        ["A1", "fan"],
        ["A1", "hose"],
        ["B2", "lift", 20],
    ):
        book.active.append(row)
    book.active.merge_cells("C2:C4")
    book.save("freight.xlsx")
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        for rows in (TICKETS[:90], TICKETS[:30]):
            write_tickets(Path(), rows)
            kb.index(["tickets.csv", "freight.xlsx"])
            assert kb.sql("SELECT count(*) n FROM tickets").rows == [{"n": len(rows)}]

        assert kb.sql("SELECT sum(Freight) total FROM freight").rows == [{"total": 70}]
        assert kb.sql("""SELECT "Freight (filled down)" f FROM freight WHERE Item = 'hose'""").rows == [
            {"f": 50}
        ]
        kb.remove("tickets.csv")
        assert [table.name for table in kb.tables()] == ["freight"] and problems(kb) == {}


def test_namesakes_get_names_of_their_own():
    for path in map(Path, ("a/sales.csv", "b/sales.csv", "sales.tsv", "review.csv", "2024.csv")):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"Where,where\n{path},1\nx,2\n")
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        kb.index(".")
        for table in kb.tables():
            [first, _] = kb.sql(f'SELECT "{table.columns[0]}" AS own FROM {table.name}').rows
            assert table.document_id.endswith(first["own"]) and table.name != "review"


def test_the_answerer_is_shown_a_long_table_and_sums_it_under_a_filter(ask):
    answer, prompts = ask(
        "SELECT sum(Cost) AS total FROM tickets WHERE Site = 'York'", documents="tickets.csv"
    )

    assert "Table tickets, of tickets.csv: 300 rows" in prompts[0] and "Values: 'York', 'Hull'" in prompts[0]
    assert "Q1.1 1485" in prompts[1] and all("Site: York" in citation.quote for citation in answer.citations)
    result, behind = answer.tables
    assert result.rows == [{"total": 1485}] and len(behind.rows) == 100
    behind.save("behind.csv")
    assert "T3,York,0.3,tickets.csv,Ticket: T3; Site: York" in Path("behind.csv").read_text()


def test_a_query_as_of_a_date_cannot_reach_a_later_table(ask):
    answer, prompts = ask("SELECT Item FROM new", "Which item?", as_of="2021")

    assert answer.abstained and "no such table: new" in prompts[1] and "crane" not in "".join(prompts)


def test_cells_that_are_no_numbers_and_a_total_among_the_rows_are_told(ask):
    answer, prompts = ask("SELECT sum(Cost) FROM t_order")

    for said in (answer.text, prompts[1]):
        assert "hold no number count as empty: 1, such as “to follow”" in said and "The row “Total”" in said
    assert "Total" not in ask("SELECT sum(Cost) FROM t_order WHERE Item != 'Total'")[0].text


def test_a_query_that_reads_no_table_is_no_evidence(ask):
    assert ask("SELECT 42 AS total")[0].abstained


SHAPES = [
    "SELECT count(*) FROM tickets WHERE {}",
    "SELECT Site, avg(Cost) FROM tickets t WHERE {} GROUP BY 1 ORDER BY 2 DESC",
    "SELECT * FROM tickets WHERE {} ORDER BY Cost DESC",
    "SELECT DISTINCT Site FROM tickets WHERE {}",
    "WITH some AS (SELECT * FROM tickets WHERE {}) SELECT sum(Cost) FROM some",
    "SELECT count(*) FROM (SELECT Ticket FROM tickets EXCEPT SELECT Ticket FROM tickets WHERE NOT ({}))",
    "SELECT Ticket FROM tickets WHERE {0} UNION SELECT Ticket FROM tickets WHERE {0} ORDER BY 1",
    "SELECT (SELECT count(*) FROM tickets WHERE {}) AS n",
    "SELECT a.Ticket, rank() OVER (ORDER BY b.Cost) FROM tickets a"
    " JOIN (SELECT * FROM tickets WHERE {}) b USING (Ticket)",
    "SELECT Ticket, max(Cost) FROM tickets WHERE {} GROUP BY Ticket",
]


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=2, phases=[Phase.generate], database=None)
@given(st.integers(0, 290), st.integers(2, 9), st.sampled_from(["", " AND Site = 'Hull'"]))
def test_a_result_cites_just_the_rows_behind_it(ask, shape, first, count, site):
    condition = f"Cost BETWEEN {first / 10} AND {(first + count) / 10}{site}"
    plain = sqlite3.connect(":memory:")
    plain.execute("CREATE TABLE tickets (Ticket, Site, Cost REAL, day)")
    plain.executemany("INSERT INTO tickets VALUES (?, ?, ?, ?)", [tuple(map(str, row)) for row in TICKETS])

    answer, _ = ask(shape.format(condition))

    wanted = {f"Ticket: {id}" for (id,) in plain.execute(f"SELECT Ticket FROM tickets WHERE {condition}")}
    assert {c.quote.partition(";")[0] for own in answer.tables[0].citations for c in own} == wanted


def test_the_command_line_and_http_list_and_query_tables(capsys):
    write_tickets(Path(), TICKETS[:9])
    in_process(capsys, "index", "tickets.csv")

    assert "Ticket, Site, Cost, Opened on" in in_process(capsys, "tables").out
    assert in_process(capsys, "sql", "SELECT count(*) n FROM tickets", "--json").json == [{"n": 9}]
    assert "read-only" in in_process(capsys, "sql", "DROP TABLE tickets").complaint
    with Workspace() as kb, serving(kb) as client:
        assert client.post("/api/tables", json={}).json()[0]["name"] == "tickets"
        assert client.post("/api/sql", json={"query": "SELECT count(*) n FROM tickets"}).json()["rows"] == [
            {"n": 9}
        ]
        assert client.post("/api/sql", json={"query": "DROP TABLE tickets"}).status_code == 400


def test_a_sum_warns_of_the_cells_that_it_leaves_out(kb, caplog):
    kb.sql("SELECT sum(Cost) FROM tickets")
    assert caplog.messages == []

    assert kb.sql("SELECT sum(Cost) AS cost FROM t_order WHERE Item != 'Total'").rows == [{"cost": 20}]
    assert "hold no number count as empty" in caplog.text and "to follow" in caplog.text


def test_full_width_figures_are_numbers():
    Path("costs.csv").write_text(
        "Item,Cost\npump,１，２００．５\nfan,80\nrefund,（３０）\n", encoding="utf-8"
    )
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        kb.index("costs.csv")
        assert kb.sql("SELECT sum(Cost) AS cost FROM costs").rows == [{"cost": 1250.5}]
