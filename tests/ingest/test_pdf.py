import random
from bisect import bisect_right

import pytest

from hoptrace.ingest.files import read_file
from hoptrace.ingest.formats import pdf_file
from hoptrace.ingest.formats.pdf_tables import with_tables
from hoptrace.text.passages import split_document
from tests.support.pdfs import centred, right, text, write_pdf

PROSE = "The choir met on Tuesdays throughout the spring, in the hall by the river."


def read(tmp_path, *pages, **options):
    [document] = read_file(write_pdf(tmp_path / "a.pdf", pages, **options))
    return document


def row(y, label, *figures):
    return text(50, y, label) + "".join(right(300 + 80 * i, y, f) for i, f in enumerate(figures) if f)


def test_each_figure_keeps_its_column_through_blank_cells(tmp_path):
    chance = random.Random(0)
    names = ["Paid out", "Paid in", "Fees", "Owed"]
    for _ in range(20):
        rows = [[chance.choice(["", f"{chance.uniform(1, 9000):,.2f}"]) for _ in names] for _ in range(5)]
        rows = [figures for figures in rows if any(figures)]
        body = "".join(row(684 - 16 * n, f"Item {'ABCDE'[n]}", *figures) for n, figures in enumerate(rows))

        [table] = read(tmp_path, row(700, "Item", *names) + body).tables

        assert table.columns == ("Item", *names)
        assert [[cell.text for cell in found.cells[1:]] for found in table.rows] == rows


def test_a_passage_gives_the_row_the_spanning_period_and_the_unit(tmp_path):
    page = text(50, 740, "Sales by region were as follows (in millions):")
    page += centred(328, 715, "First Quarter") + centred(488, 715, "Half Year")
    page += row(699, "", "2031", "2030", "2031", "2030")
    page += text(50, 683, "North") + text(255, 683, "$") + row(683, "", "1,200", "1,100", "2,500", "2,300")
    page += text(50, 667, "South, with the islands") + row(656, "and the coast", "(40)", "55", "61", "72")

    [passage] = [p.passage for p in split_document(read(tmp_path, page)) if "1,200" in p.passage.text]

    assert "(in millions)" in passage.heading
    assert (
        "North; First Quarter 2031: $1,200; First Quarter 2030: 1,100; Half Year 2031: 2,500" in passage.text
    )
    assert "South, with the islands and the coast; First Quarter 2031: (40)" in passage.text


def test_a_table_keeps_its_header_over_a_page_break(tmp_path):
    first = row(90, "Item", "Out", "In") + row(74, "Hall", "12", "13") + row(58, "Tea", "14", "15")
    document = read(tmp_path, first, row(740, "Piano", "16", "17") + row(724, "Music", "18", "19"))

    assert bisect_right(document.page_starts, document.text.index("Piano; Out: 16; In: 17")) == 2


def test_a_table_of_words_keeps_its_columns(tmp_path):
    rows = [("Name", "Voice", "Town"), ("Ada", "Alto", "Leeds"), ("Bo", "Bass", "York")]
    page = "".join(text(50 + 120 * x, 700 - 16 * y, c) for y, r in enumerate(rows) for x, c in enumerate(r))

    assert "Name: Bo; Voice: Bass; Town: York" in read(tmp_path, page).text


@pytest.mark.parametrize(
    ("before", "mark", "rise", "after", "expected"),
    [
        ("The tank holds 10", "6", 4, " litres of water.", "10⁶ litres"),
        ("The hall seats 240", "3", 4, "", "seats 240³"),
        ("The hall seats 240", "3", 2, " people in all, on a good day.", "240³ people"),
        ("A dose of 10", "-3", 4, " grams.", "10⁻³ grams"),
        ("It gives off CO", "2", -2, " when it burns.", "CO₂ when"),
    ],
)
def test_raised_and_lowered_type_does_not_fuse(tmp_path, before, mark, rise, after, expected):
    line = f"BT /F 10 Tf 50 700 Td ({before}) Tj /F 6 Tf {rise} Ts ({mark}) Tj /F 10 Tf 0 Ts ({after}) Tj ET"

    assert expected in read(tmp_path, line).text


def test_an_arabic_ligature_keeps_the_order_of_its_letters(tmp_path):
    # Glyphs stand from left to right, and one of them is both lam and alef.
    page = text(300, 700, "edcba")

    assert (
        read(tmp_path, page, glyphs=dict(zip("abcde", ["ا", "ل", "ط", "لا", "ب"], strict=True))).text
        == "الطلاب"
    )


def test_running_text_appears_once_and_headings_give_sections(tmp_path):
    names = ["Spring", "Summer", "Autumn", "Winter"]
    pages = [
        text(50, 770, "Fernhill Choir yearbook") * (number > 0)
        + text(50, 700 - number * 30, name, size=16)
        + text(50, 675 - number * 30, PROSE.replace("spring", name))
        + text(300, 30, str(number + 1))
        for number, name in enumerate(names)
    ]

    document = read(tmp_path, *pages)
    last = split_document(document)[-1].passage

    assert document.text.count("Fernhill Choir yearbook") == 1
    assert (last.page, last.heading.split(" > ")[-1]) == (4, "Winter")
    assert last.text.endswith("river.")


def test_columns_and_broken_words_come_out_whole(tmp_path):
    left, other = (
        ["The choir began its re-", "hearsals in March and"],
        ["gave a concert in May.", "All came."],
    )
    page = "".join(
        text(x, 700 - 12 * n, line) for x, lines in ((50, left), (320, other)) for n, line in enumerate(lines)
    )

    assert "The choir began its rehearsals in March and gave a concert in May." in read(tmp_path, page).text


def test_too_many_pages_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf_file, "MAX_PAGES", 1)

    assert "limit of 1 pages" in read(tmp_path, text(50, 700, "a"), text(50, 700, "b")).reason


def test_a_header_at_the_foot_of_a_page_heads_the_rows_on_the_next(tmp_path):
    first = text(50, 90, PROSE) + row(60, "", "Out", "In")
    document = read(tmp_path, first, row(740, "Piano", "16", "17") + row(724, "Music", "18", "19"))

    assert "Music; Out: 18; In: 19" in document.text


def test_rows_with_one_label_are_told_apart(tmp_path):
    labels = ["Fund, 2029", "Gifts", "Fund, 2030", "Gifts", "Fund, 2031"]
    funds = "".join(row(684 - 16 * n, label, f"{n}1", f"{n}2") for n, label in enumerate(labels))
    shares = row(584, "Hall", "5", "6") + row(568, "Share", "1%", "2%")
    shares += row(552, "Tea", "7", "8") + row(536, "Share", "3%", "4%")

    found = read(tmp_path, row(700, "", "Cash", "Bank") + funds + row(600, "", "May", "June") + shares).text

    assert "Gifts (Fund, 2030 → Fund, 2031); Cash: 31" in found
    assert "Tea > Share; May: 3%" in found


def test_finding_tables_loses_no_word_on_any_layout(tmp_path):
    chance = random.Random(1)
    for _ in range(150):
        words, pages = [], []
        for _ in range(2):
            page, y = "", 740
            for _ in range(chance.randint(1, 14)):
                y -= chance.choice([11, 12, 16, 30])
                for x in sorted(chance.sample(range(50, 550, 70), chance.randint(1, 4))):
                    words.append(
                        chance.choice(["Word{}x", "word{}x", "{}.5", "(in{}x)"]).format(1000 + 3 * len(words))
                    )
                    page += text(x + chance.choice([0, 8]), y, words[-1])
            pages.append(page)

        assert read(tmp_path, *pages).text
        found = repr(with_tables(pdf_file.read_content(tmp_path / "a.pdf").pages))

        assert [word for word in words if word not in found] == []
