import pytest

from hoptrace.domain.tables import Cell
from hoptrace.ingest.files import read_file
from hoptrace.ingest.table_layout import lay_out
from tests.support.pdfs import centred, line, right, text, write_pdf

EDGES = (50, 170, 290, 410)
SALES = [("Region", "Sales", "Costs"), ("North", "12,500", "9,800"), ("East", "9,400", "700")]


def read(tmp_path, *pages, **options):
    [document] = read_file(write_pdf(tmp_path / "a.pdf", pages, **options))
    return document.text


def ruled(rows, top=700):
    """None joins a cell to the one on its left, and a line feed wraps it. Figures are set to the right."""
    page = line(EDGES[0], top, EDGES[-1], top)
    for cells in rows:
        bottom = top - 6 - 12 * max((cell or "").count("\n") + 1 for cell in cells)
        for left, end, cell in zip(EDGES, EDGES[1:], cells, strict=False):
            page += "" if cell is None else line(left, top, left, bottom)
            for number, words in enumerate((cell or "").split("\n")):
                y = top - 12 - 12 * number
                page += right(end - 2, y, words) if words[:1].isdigit() else text(left + 2, y, words)
        page += line(EDGES[-1], top, EDGES[-1], bottom) + line(EDGES[0], bottom, EDGES[-1], bottom)
        top = bottom
    return page


def row(y, label, *figures, indent=0):
    return text(50 + indent, y, label) + "".join(right(300 + 80 * i, y, f) for i, f in enumerate(figures))


def test_ruled_lines_put_each_figure_under_its_own_header(tmp_path):
    assert read(tmp_path, ruled(SALES)) == (
        "Region: North; Sales: 12,500; Costs: 9,800\n\nRegion: East; Sales: 9,400; Costs: 700"
    )


def test_a_ruled_cell_may_wrap_or_span_columns(tmp_path):
    rows = [
        ("Feature", "Basic", "Pro"),
        ("Help", "By mail,\nin a week", "By phone"),
        ("Cover", "A year", None),
    ]

    assert read(tmp_path, ruled(rows)).split("\n\n") == [
        "Feature: Help; Basic: By mail, in a week; Pro: By phone",
        "Feature: Cover; Basic: A year; Pro: A year",
    ]


def test_rows_with_no_line_between_them_stay_apart(tmp_path):
    found = read(tmp_path, ruled([SALES[0], ("North\nEast", "12,500\n9,400", "9,800\n700")]))

    assert found == read(tmp_path, ruled(SALES))


def test_a_ruled_table_keeps_its_header_over_a_page_break(tmp_path):
    first = ruled([("Name", "Voice", "Town"), ("Ada", "Alto", "Leeds")], top=100)
    second = ruled([("Bo", "Bass", "York"), ("Cy", "Tenor", "Hull")])

    assert "Name: Bo; Voice: Bass; Town: York" in read(tmp_path, first, second)


def test_a_frame_around_prose_is_no_table(tmp_path):
    page = "40 600 400 120 re S\n" + text(50, 700, "The hall is booked") + text(50, 688, "until noon.")

    assert read(tmp_path, page) == "The hall is booked until noon."


@pytest.mark.parametrize("stored", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 750 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 792"])
def test_a_page_is_turned_upright(tmp_path, turn, stored):
    found = read(tmp_path, f"{turn} cm {ruled(SALES)}", entries=f"/Rotate {stored}")

    assert found == read(tmp_path, ruled(SALES))


def test_headers_set_to_the_left_head_their_own_figures_without_lines(tmp_path):
    page = text(50, 700, "Region") + text(225, 700, "Sales") + text(310, 700, "Costs")

    found = read(tmp_path, page + row(684, *SALES[1]) + row(668, *SALES[2]))

    assert "Region: East; Sales: 9,400; Costs: 700" in found


def test_a_line_under_a_header_shows_the_columns_that_it_spans(tmp_path):
    page = text(255, 716, "Spring") + line(255, 712, 465, 712) + row(700, "", "Hall", "Tea", "Music", "Year")

    found = read(
        tmp_path, page + row(684, "Paid", "1", "2", "3", "6") + row(668, "Owed", "4", "5", "6", "15")
    )

    assert "Owed; Spring Hall: 4; Spring Tea: 5; Spring Music: 6; Year: 15" in found


def test_a_header_that_does_not_fit_the_columns_is_kept_apart_from_the_rows(tmp_path):
    page = centred(328, 700, "Years ended in May 2031 2030") + row(684, "Hall", "12", "13")

    found = read(tmp_path, page + row(668, "Tea", "14", "15"))

    assert found == "Years ended in May 2031 2030\n\nHall; 12; 13\n\nTea; 14; 15"


def test_a_group_ends_where_the_indent_does(tmp_path):
    page = row(700, "", "2031", "2030") + row(684, "Costs:") + row(668, "Hall......", "12", "13", indent=10)

    found = read(tmp_path, page + row(652, "Profit", "14", "15"))

    assert found == "Costs > Hall; 2031: 12; 2030: 13\n\nProfit; 2031: 14; 2030: 15"


def test_groups_nest_by_their_indents(tmp_path):
    rows = [(0, "Income:"), (10, "Gifts:"), (20, "Cash", "1", "2"), (0, "Costs:"), (10, "Hall", "3", "4")]
    page = "".join(row(684 - 16 * at, *cells, indent=indent) for at, (indent, *cells) in enumerate(rows))

    found = read(tmp_path, row(700, "", "2031", "2030") + page)

    assert [own.partition(";")[0] for own in found.split("\n\n")] == ["Income > Gifts > Cash", "Costs > Hall"]


@pytest.mark.parametrize(
    ("rows", "has_header"),
    [
        ([("Choir", "Fernhill Singers"), ("Leader", "Ada Moss"), ("Town", "Leeds")], False),
        ([("Invoice", "A-2031"), ("Payer", "Moss")], False),
        ([("Piece", "Requiem"), ("Singers", "40"), ("Date", "3 May 2031"), ("Hall", "Upper")], False),
        ([("Name", "Town"), ("Ada Moss", "Leeds"), ("Bo Lind", "New York")], True),
        ([("Item", "Unit Price"), ("Tea", "3"), ("Cake", "4")], True),
    ],
)
def test_labels_and_values_have_no_header(rows, has_header):
    [layout] = lay_out([[Cell(words) for words in cells] for cells in rows])

    assert layout.columns == (rows[0] if has_header else ("", ""))
    assert len(layout.lines) == len(rows) - has_header


def test_a_header_over_each_column_may_stand_well_above_the_rows(tmp_path):
    page = row(700, "", "Tea", "Cake", "Soup") + row(658, "North", "1", "2", "3")

    found = read(tmp_path, page + row(644, "East", "4", "5", "6"))

    assert found == "North; Tea: 1; Cake: 2; Soup: 3\n\nEast; Tea: 4; Cake: 5; Soup: 6"


def test_the_end_of_a_header_may_be_written_after_the_first_row(tmp_path):
    page = row(700, "", "2031", "2030") + row(688, "North", "1", "2", "3") + right(460, 700, "2029")

    found = read(tmp_path, page + row(676, "East", "4", "5", "6"))

    assert found == "North; 2031: 1; 2030: 2; 2029: 3\n\nEast; 2031: 4; 2030: 5; 2029: 6"


def test_a_pointer_to_a_note_is_no_group_for_the_total_under_it(tmp_path):
    page = row(700, "", "2031", "2030") + row(684, "Loans", "1", "2") + row(668, "Pledges (Note 4)")

    found = read(tmp_path, page + row(652, "Total debts", "1", "2"))

    assert found.split("\n\n")[1:] == ["Pledges (Note 4)", "Total debts; 2031: 1; 2030: 2"]


@pytest.mark.parametrize("is_whole_first", [True, False])
def test_a_row_drawn_in_two_bands_is_read_once(tmp_path, is_whole_first):
    whole = row(684, "North", "7.6", "48.5", "$740")
    part = whole.replace("(7.6) Tj", "[(7) -278 (6)] TJ").replace("(48.5) Tj", "[(48) -278 (5)] TJ")
    bands = whole + part if is_whole_first else part + "1 g 40 680 500 8 re f 0 g\n" + whole
    page = row(700, "", "Wet", "Yield", "Income") + bands + text(50, 684, "No")

    found = read(tmp_path, page + row(668, "East", "7.7", "50.1", "$751"))

    assert found.split("\n\n")[0] == "North; Wet: 7.6; Yield: 48.5; Income: $740"


def test_headers_with_no_line_between_them_head_their_own_columns(tmp_path):
    page = "".join(line(50, y, 450, y) for y in (700, 682, 664, 646, 628))
    page += "".join(line(x, 628, x, 682 if 130 < x < 450 else 700) for x in range(50, 451, 80))
    page += centred(210, 688, "Spring") + centred(370, 688, "Autumn")
    for y, cells in ((670, "Town Sum Share Sum Share"), (652, "York 1 2 3 4"), (634, "Hull 5 6 7 8")):
        page += "".join(text(54 + 80 * at, y, cell) for at, cell in enumerate(cells.split()))

    assert "York; Spring Sum: 1; Spring Share: 2; Autumn Sum: 3; Autumn Share: 4" in read(tmp_path, page)


def test_a_group_of_a_ruled_table_ends_with_its_indent(tmp_path):
    rows = [("", "2031", "2030"), ("Homes:", "", ""), ("", "1", "2"), ("Cars", "3", "4")]

    found = read(tmp_path, ruled(rows) + text(62, 652, "Flats"))

    assert found == "Homes > Flats; 2031: 1; 2030: 2\n\nCars; 2031: 3; 2030: 4"


def test_a_header_beside_a_wrapped_one_keeps_to_its_column(tmp_path):
    page = ""
    for x in (290, 450):
        page += centred(x, 720, "Rate") + centred(x + 80, 727.5, "Fixed") + centred(x + 80, 713, "fee")
    page += row(698, "Town", "each", "a day", "each", "a day")

    found = read(tmp_path, page + row(684, "York", *"1234") + row(670, "Hull", *"5678"))

    assert "York; Rate each: 1; Fixed fee a day: 2; Rate each: 3; Fixed fee a day: 4" in found


def test_the_first_of_the_labels_on_the_right_is_no_header(tmp_path):
    page = text(500, 700, "Output") + row(686, "", *"123") + text(500, 686, "Farms")

    found = read(tmp_path, page + row(672, "", *"456") + text(500, 672, "Mills"))

    assert found.split("\n\n") == ["Output", "1; 2; 3; Farms", "4; 5; 6; Mills"]


def test_the_bars_of_a_chart_are_no_cells(tmp_path):
    page = line(100, 560, 100, 720) + line(100, 560, 400, 560) + text(250, 708, "Members")
    for at, value in enumerate((14, 9, 21, 5, 17, 26, 12, 29)):
        page += f"100 {686 - 18 * at} {value * 10} 18 re S\n"
        page += text(104 + value * 10, 691 - 18 * at, f"{value}.5")

    found = read(tmp_path, page)

    assert ":" not in found
    assert found.count("9.5") == 2


def test_stacked_labels_with_no_indent_or_total_are_no_groups(tmp_path):
    rows = [("Equity:",), ("Shares:",), ("Allowed (900)",), ("Issued", "1", "2"), ("Reserves", "3", "4")]
    page = "".join(row(684 - 16 * at, *cells) for at, cells in enumerate(rows))

    found = read(tmp_path, row(700, "", "2031", "2030") + page)

    assert found.split("\n\n")[-1] == "Equity > Reserves; 2031: 3; 2030: 4"
    assert "Allowed (900)" in found


def test_a_per_cent_sign_may_head_a_column(tmp_path):
    page = row(700, "", "Tons", "%", "%") + row(684, "North", *"123") + row(668, "East", *"456")

    assert "North; Tons: 1; %: 2; %: 3" in read(tmp_path, page)
