from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.files import read_file
from hoptrace.ingest.formats.markdown import with_tables
from hoptrace.ingest.outline import Outline
from hoptrace.text.passages import split_document
from hoptrace.text.words import terms


def read(name, text):
    Path(name).write_bytes(text.encode())
    [document] = read_file(Path(name).resolve())
    return document


def table(*rows, before=()):
    outline = Outline(Path("a"))
    outline.paragraphs(before)
    outline.table([Cell(text) for text in row.split("|")] for row in rows)
    return outline.document()


def rows_of(document):
    return [document.text[row.start : row.end] for found in document.tables for row in found.rows]


def sentences_of(document):
    return [document.text[a:b] for piece in split_document(document) for a, b in piece.sentences]


def test_a_figure_keeps_its_group_label_period_and_sign():
    document = table(
        "|Year ended||||",
        "|2023|||2022|",
        "Sales:",
        "Tools|$|(1,234|)|$|50",
        "Total sales||7|||8",
        "Tax||1|||",
    )
    assert rows_of(document) == [
        "Sales > Tools; Year ended 2023: $(1,234); Year ended 2022: $50",
        "Sales > Total sales; Year ended 2023: 7; Year ended 2022: 8",
        "Tax; Year ended 2023: 1",
    ]
    first = document.tables[0].rows[0]
    assert (first.label, [cell.value for cell in first.cells]) == ("Sales > Tools", [None, -1234, 50])


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["€1.234,50", "2.000"], [1234.5, 2000]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "2.500"], [None, None]),
        (["1,234", "−5", "12%", "1 000 000", "12,34,567"], [1234, -5, 12, 1_000_000, 1_234_567]),
        (["01067", "10115"], [None, None]),
        (["10⁶", "240[3]", "n/a"], [None, 240, None]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "March 5, 2024"], [None, "2024-03-05"]),
    ],
)
def test_a_value_is_read_as_its_column_writes_it_or_not_at_all(texts, values):
    [found] = table("Key|Value", *(f"k|{text}" for text in texts)).tables
    assert [row.cells[1].value for row in found.rows] == values


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Shop,1,2,3\nAyr,10,20,30\nRye,11,21,31\n", "Shop: Ayr; 1: 10; 2: 20; 3: 30"),
        ("Ayr,10,20,30\nRye,11,21,31\n", "Ayr; 10; 20; 30"),
        ("Name:,Town:\nAda,Ayr\n", "Name: Ada; Town: Ayr"),
        (f"Name,{'Why ' * 40}?\nAda,No\n", f"Name: Ada; {'Why ' * 40}?: No"),
        ("Item,Count\nbolts,2000\nnuts,15\n", "Item: bolts; Count: 2000"),
        ("Name,Age\nAda,\nBob,3\n", "Name: Ada"),
        ("Item,Currency,Price\nbolt,€,4\nnut,$,5\n", "Item: bolt; Currency: €; Price: 4"),
        ("book,tags\n" + "Emma,old|long|sad\n" * 20, "book: Emma; tags: old|long|sad"),
        ('a,b\n"x \\"y\\", z",1\n"w",2\n', 'a: x "y", z; b: 1'),
    ],
)
def test_a_csv_row_has_the_header_that_a_person_would_give_it(text, first):
    assert rows_of(read("a.csv", text))[0] == first


def test_two_tables_in_a_csv_stay_two_and_an_empty_row_parts_nothing():
    document = read("a.csv", "Item,Cost\nbolt,4\n\nnut,5\n\nStaff\nName,Age\nAda,36\n\nAs of May.\n")
    assert [(found.caption, found.columns, len(found.rows)) for found in document.tables] == [
        ("", ("Item", "Cost"), 2),
        ("Staff", ("Name", "Age"), 1),
    ]
    assert document.text.endswith("Age: 36\n\nAs of May.")


@pytest.mark.parametrize(
    "text",
    [
        "Name,Town,Age\nAda,Ayr,3\nBob,Rye,4\n\nCy,Ely,unknown\nDi,Hull,5\n",
        ",Q1,Q2\nAyr,closed,closed\nRye,5,6\nEly,5,7\nHull,1,2\n",
    ],
)
def test_words_among_figures_make_no_header(text):
    [found] = read("a.csv", text).tables
    assert len(found.rows) == 4


def test_every_passage_has_the_caption_and_whole_rows():
    rows = [f"Depot {n}|Shut. Sold to Acme Inc. The end|{n}" for n in range(80)]
    document = table("Site|Note|Cost", *rows, before=["Costs by site", "(in thousands)"])
    pieces = split_document(document)[1:]

    assert len(pieces) > 3
    assert {piece.passage.heading for piece in pieces} == {"Costs by site (in thousands)"}
    assert sentences_of(document)[2:] == rows_of(document)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "", "$", ")", "2020", "1,5", "7", "A:", "w", "Total", "(x)"]), max_size=5
        ),
        max_size=6,
    )
)
def test_any_grid_gives_rows_that_fit_their_columns_and_loses_no_figure(grid):
    document = table(*map("|".join, grid))
    for found in document.tables:
        assert all(len(row.cells) == len(found.columns) and row.start < row.end for row in found.rows)
    assert ("1,5" in document.text) == any("1,5" in row for row in grid)


PIPES = (
    "Debts were (in millions):\n\n| | June 30, | |\n|---|---|---|\n"
    "| | 2019 | 2018 |\n| Loans. Net | **$1,200** | (3) |\n\nAfter."
)


@pytest.mark.parametrize("name", ["a.md", "a.txt", None])
def test_a_pipe_table_keeps_its_text_and_gains_its_header_and_rows(name):
    document = read(name, PIPES) if name else with_tables(Document("a", PIPES))

    assert document.text == PIPES
    assert [section.table_header for section in document.sections] == [
        "Debts were (in millions): | | June 30, 2019 | June 30, 2018 |",
        "",
    ]
    assert rows_of(document) == ["| Loans. Net | **$1,200** | (3) |"]
    assert rows_of(document)[0] in sentences_of(document)
    assert [cell.value for cell in document.tables[0].rows[0].cells] == [None, 1200, -3]


@pytest.mark.parametrize("text", ["Plain.", "a | b |-c", "```\n| a | b |\n|---|---|\n| 1 | 2 |\n```"])
def test_text_with_no_table_is_left_alone(text):
    document = Document("a", text)
    assert with_tables(document) is document


def test_html_spans_and_caption():
    document = read(
        "a.html",
        "<table><caption>Sales (€m)</caption><tr><th rowspan=2>Area<th colspan=3>Half"
        "<tr><th colspan=2>First<th>Second<tr><td colspan=4>North"
        "<tr><td>Ayr<td>€<td>5<td>6<tr><td>Rye<td colspan=2>7<td></table>",
    )
    assert document.tables[0].caption == "Sales (€m)"
    assert rows_of(document) == [
        "Area: North > Ayr; Half First: €5; Half Second: 6",
        "Area: North > Rye; Half First: 7",
    ]


def test_html_keeps_raised_text_equations_and_list_numbers():
    document = read(
        "a.html",
        "<p>10<sup>6</sup> of H<sub>2</sub>O on the 1<sup>st</sup>, 240<sup><a href=#n>3</a></sup>, "
        "5<span style='vertical-align:super'>k</span>, 2<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
        "<ol start=3><li><p>Pay</p><ol type=i><li>now<li value=4>later</ol><li>Go</ol>",
    )
    assert document.text.split("\n\n") == [
        "10⁶ of H₂O on the 1st, 240[3], 5^k, 2(1/2)",
        *("3. Pay", "  i. now", "  iv. later", "4. Go"),
    ]


def test_a_raised_figure_joins_no_search_term():
    assert terms("10⁶ cost¹ 1½") == terms("10 6 cost 1 1 1/2")
    assert terms("km² CO₂") == terms("km2 CO2")


def test_addresses_are_not_sentences():
    text = 'See [it][a].\n\nhttps://example.org/x\n\n[a]: https://a.org "A"\n[b]: ./b.md\n\n[^1]: Paid.\n'
    assert sentences_of(read("a.md", text)) == ["See [it][a].", "[^1]: Paid."]


def test_front_matter_is_metadata():
    text = "---\ntags: [a, b]\nzip: 01067\nversion: 1.10\nn: 3\nland: NO\ndraft: false\nby: {n: Ada}\n---\nA"
    assert read("a.md", text).metadata == {
        "tags": ["a", "b"],
        "zip": "01067",
        "version": "1.10",
        "n": 3,
        "land": "NO",
        "draft": False,
        "by": {"n": "Ada"},
    }


def test_an_exact_count_of_header_rows_keeps_a_first_row_of_words():
    outline = Outline(Path("a.pdf"))
    rows = ["|Plant|Output", "|Northern works|closed", "Mills|Leeds|1,200", "Kilns|York|900"]
    outline.table([[Cell(text) for text in row.split("|")] for row in rows], header_rows=1, is_exact=True)

    (table,) = outline.document().tables
    assert table.columns == ("", "Plant", "Output")
    assert [cell.text for cell in table.rows[0].cells] == ["", "Northern works", "closed"]
