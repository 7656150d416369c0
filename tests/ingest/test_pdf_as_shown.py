import pypdfium2 as pdfium
import pytest

from hoptrace import Workspace
from hoptrace.ingest.files import read_file
from hoptrace.ingest.left_out import remarks_on
from tests.support.pdfs import line, text, write_pdf

SHOWN = text(50, 700, "The hall is booked.")
SECRET = text(50, 600, "Pay is 900.")
PICTURE = "q 500 0 0 {} 40 300 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 20e0> EI Q\n"


def read(tmp_path, *pages, **options):
    [document] = read_file(write_pdf(tmp_path / "a.pdf", pages, **options))
    return document.text, [remark.reason for remark in remarks_on([document])]


def annotated(tmp_path, page, *notes):
    numbers = [f"{7 + at} 0 R" for at in range(len(notes))]
    fields = " ".join(number for number, note in zip(numbers, notes, strict=True) if "/FT" in note)
    extra = [f"<</Type/Annot{note}>>" for note in notes]
    catalog = f"/AcroForm<</Fields[{fields}]>>" * bool(fields)
    return read(tmp_path, page, entries=f"/Annots[{' '.join(numbers)}]", catalog=catalog, extra=extra)


def test_a_form_gives_its_values_ticks_and_choices(tmp_path):
    page = text(50, 700, "Singer:") + text(66, 670, "Has sung before") + text(66, 640, "Reads music")
    found, told = annotated(
        tmp_path,
        page + text(50, 610, "Voice:"),
        "/Subtype/Widget/FT/Tx/T(a)/V(Ada Moss)/Rect[120 695 300 712]",
        "/Subtype/Widget/FT/Btn/T(b)/V/Off/AS/Off/Rect[50 668 60 678]",
        "/Subtype/Widget/FT/Btn/T(c)/V/Yes/AS/Yes/Rect[50 638 60 648]",
        "/Subtype/Widget/FT/Ch/Ff 131072/T(d)/V(2)/Opt[[(1)(Bass)][(2)(Alto)]]/Rect[120 605 300 622]",
        "/Subtype/Widget/FT/Tx/T(e)/TU(Remarks)/V(None at all)/Rect[120 305 300 322]",
    )

    expected = [
        "Singer: Ada Moss",
        "☐ Has sung before",
        "☒ Reads music",
        "Voice: Alto",
        "Remarks: None at all",
    ]
    assert (found.split("\n\n"), told) == (expected, [])


@pytest.mark.parametrize("flag", ["/F 2", "/Ff 8192"])
def test_a_hidden_field_or_a_password_is_left_out_and_reported(tmp_path, flag):
    found = annotated(tmp_path, SHOWN, f"/Subtype/Widget/FT/Tx/T(a)/V(secret){flag}/Rect[150 695 300 712]")

    assert found == ("The hall is booked.", ["read, but for hidden text on page 1."])


def test_typed_text_stands_in_its_place_and_a_comment_is_marked(tmp_path):
    found, _ = annotated(
        tmp_path,
        SHOWN + text(50, 660, "Date:"),
        "/Subtype/FreeText/Contents(3 May)/Rect[90 655 200 672]",
        "/Subtype/Highlight/T(Bo)/Contents(Which one?)/Rect[69 698 86 710]",
    )

    assert found == "The hall is booked.\n\nDate: 3 May\n\n[Comment by Bo on “hall”: Which one?]"


def test_struck_text_is_marked_and_underlined_text_is_not(tmp_path):
    page = text(50, 700, "400650 euros")
    expected = ("~~400~~ 650 euros", [])

    assert read(tmp_path, page + line(50, 703, 66.6, 703)) == expected
    assert read(tmp_path, page + "50 702.5 16.6 0.6 re f") == expected
    assert annotated(tmp_path, page, "/Subtype/StrikeOut/Rect[50 698 66.6 709]") == expected
    assert read(tmp_path, page + line(50, 698, 66.6, 698) + line(20, 703, 500, 703))[0] == "400650 euros"


@pytest.mark.parametrize(
    ("font", "glyphs"),
    [("/Subtype/Type1", None), ("/Subtype/TrueType/Encoding/WinAnsiEncoding", None)]
    + [("/Subtype/Type1/ToUnicode 4 0 R", {"m": meant}) for meant in "m\uf06d"],
)
def test_the_symbol_font_gives_greek_letters(tmp_path, font, glyphs):
    page = "BT /G 10 Tf 50 700 Td (Take 50 ) Tj /S 10 Tf (m) Tj /G 10 Tf (g at most) Tj ET"
    fonts = f"/G<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/S<</Type/Font/BaseFont/Symbol{font}>>"

    found, _ = read(tmp_path, page, entries=f"/Resources<</Font<<{fonts}>>>>", glyphs=glyphs)

    assert found.replace("µ", "μ") == "Take 50 μg at most"


@pytest.mark.parametrize(
    "hidden",
    [
        f"1 g {SECRET}",
        f"3 Tr {SECRET}",
        f"{SECRET} 1 g 40 590 200 30 re f",
        f"0.6 g 40 590 200 30 re f {SECRET}",
        f"1 0 0 1 900 0 cm {SECRET}",
        f"/OC /L BDC {SECRET} EMC",
    ],
)
def test_text_that_no_viewer_shows_is_left_out_and_reported(tmp_path, hidden):
    found = read(
        tmp_path,
        SHOWN + hidden,
        entries="/Resources<</Font<</F 3 0 R>>/Properties<</L 7 0 R>>>>",
        catalog="/OCProperties<</OCGs[7 0 R]/D<</OFF[7 0 R]>>>>",
        extra=["<</Type/OCG/Name(Draft)>>"],
    )

    assert found == ("The hall is booked.", ["read, but for hidden text on page 1."])


def test_words_under_a_black_box_are_blacked_out(tmp_path):
    assert read(tmp_path, SHOWN + "68 697 18 13 re f")[0] == "The ████ is booked."


@pytest.mark.parametrize(
    "page",
    [
        f"40 590 200 30 re f 1 g {SECRET}",
        f"{SECRET} q 0 0 5 5 re W n 1 g 40 590 200 30 re f Q",
        f"50 600 m 75 607 l 99 600 l S 3 Tr {SECRET}",
    ],
)
def test_text_that_only_seems_hidden_stays(tmp_path, page):
    assert read(tmp_path, page) == ("Pay is 900.", [])


def test_the_text_under_a_scan_stays(tmp_path):
    words = "The choir met on Tuesdays throughout the spring, in the hall by the river."
    page = PICTURE.format(450) + "3 Tr " + text(50, 700, words) + text(50, 600, words)

    assert read(tmp_path, page) == (f"{words}\n\n{words}", [])


def test_what_is_not_read_is_named(tmp_path):
    with pdfium.PdfDocument(write_pdf(tmp_path / "a.pdf", [SHOWN + PICTURE.format(200)])) as pdf:
        pdf.new_attachment("prices.xlsx").set_data(b"PK")
        pdf.save(tmp_path / "b.pdf")

    [remark] = remarks_on(read_file(tmp_path / "b.pdf"))

    assert remark.reason == "read, but for pictures on page 1; the embedded file prices.xlsx."


@pytest.mark.parametrize("is_drawn_apart", [False, True])
def test_line_numbers_stay_out_of_the_sentences(tmp_path, is_drawn_apart):
    words = ["The court has heard both of the parties and", "finds that the fence must be moved within"]
    words += ["30 days of this order, at the expense of the", "defendant, who shall also pay the costs."]
    numbers = [text(30, 700 - 24 * at, str(at + 1)) for at in range(4)]
    lines = [text(70, 700 - 24 * at, own) for at, own in enumerate(words)]
    page = numbers + lines if is_drawn_apart else [a + b for a, b in zip(numbers, lines, strict=True)]

    assert read(tmp_path, "".join(page))[0] == " ".join(words)


def test_a_numbered_list_keeps_its_numbers(tmp_path):
    items = ["Book the hall", "Tune the piano", "Print the music", "Make the tea"]
    page = "".join(
        text(30, 700 - 24 * n, str(n + 1)) + text(70, 700 - 24 * n, x) for n, x in enumerate(items)
    )

    assert "3 Print the music" in read(tmp_path, page)[0]


def test_a_citation_gives_the_printed_page_where_it_differs(tmp_path):
    seasons = ["spring", "summer", "autumn"]
    pages = [text(50, 700, f"We sang in {x}.") + text(300, 30, str(n + 1)) for n, x in enumerate(seasons)]
    files = [write_pdf(tmp_path / "a.pdf", [SHOWN, *pages]), write_pdf(tmp_path / "b.pdf", pages)]
    with Workspace(tmp_path / "kb") as kb:
        kb.index(files)
        names = [match.page_name() for match in kb.find("summer").matches]

    assert names == ["page 3 (printed 2)", "page 2"]


def test_a_page_with_no_printed_number_has_the_files_label(tmp_path):
    labels = "/PageLabels<</Nums[0<</S/r>>]>>"
    [document] = read_file(write_pdf(tmp_path / "a.pdf", [SHOWN, SECRET], catalog=labels))

    assert document.printed_pages == ("i", "ii")
