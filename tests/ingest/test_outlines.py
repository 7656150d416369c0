"""A document's outline: its sections, nested, with their pages."""

from pathlib import Path

import docx
import pptx
import pytest

from hoptrace import Workspace
from hoptrace.ingest.files import read_file
from hoptrace.stores.ledger import Ledger
from hoptrace.text.outlines import outline_of
from hoptrace.text.passages import split_document
from tests.support.pdfs import centred, right, text, write_pdf

PROSE = (
    "The choir met on Tuesdays throughout the spring, in the hall by the river, and sang until it was dark."
)
TERMS = "Each party shall do what it has promised to do, and shall tell the other in good time if it cannot."
CLAUSES = [
    "ARTICLE I",
    "THE HALL",
    f"1.1 Use. {TERMS} The rent is set out in Section 2.1 Rent.",
    f"1.2 Keys and Locks. {TERMS}",
    "ARTICLE II",
    "MONEY",
    f"2.1 Rent. {TERMS} 2.2 Governing Law. {TERMS}",
]


def page(*items):
    """A pair is a heading and its size, with prose under it."""
    written, y = "", 740
    for at, item in enumerate(items):
        words, size = item if isinstance(item, tuple) else (item, 10)
        written += text(50, y, words, size)
        if isinstance(item, tuple):
            written += text(50, y - 25, f"{words[::-1].title()} {PROSE}"[: 95 + at] + ".")
        y -= 60
    return written


def pdf(*pages):
    return write_pdf(Path("a.pdf").resolve(), pages)


def tree(path):
    [document] = read_file(Path(path).resolve())
    return [(section.level, section.title, section.page) for section in outline_of(document)]


def test_items_are_siblings_in_any_type_and_hold_what_lies_between_them():
    path = pdf(
        page(("PART II", 14), ("Item 6. Reserved", 14)),
        page(("Item 7. Results", 10), ("Concerts", 18), ("Spring", 13)),
        page(("Item 8. Accounts", 14)),
    )

    assert tree(path) == [
        (1, "PART II", 1),
        (2, "Item 6. Reserved", 1),
        (2, "Item 7. Results", 2),
        (3, "Concerts", 2),
        (4, "Spring", 2),
        (2, "Item 8. Accounts", 3),
    ]


def test_contents_entries_and_captions_are_not_sections_and_a_listed_title_is_one():
    names = ["Item 1. Choir", "Item 2. Hall", "Item 3. Tours", "Item 4. Money", "Statement of the Fund"]
    contents = "".join(
        text(50, 700 - 20 * at, name, 13) + text(500, 700 - 20 * at, str(at + 2), 13)
        for at, name in enumerate(names)
    )
    rows = "".join(text(50, y, "Tea") + right(300, y, "12") + right(380, y, "14") for y in (600, 584))
    pages = [page((name, 13)) for name in names[:4]]
    pages[3] += text(50, 640, "Table 1: Costs", 13) + rows

    found = tree(pdf(contents, *pages, page((names[4], 10))))

    assert found == [*((1, name, at + 2) for at, name in enumerate(names[:4])), (2, names[4], 6)]


def test_a_form_has_no_title_and_its_cover_no_sections():
    office = "".join(
        text(280 - len(words) * size / 4, y, words, size)
        for y, words, size in [(750, "County Office", 18), (700, "Form 12", 14), (650, "Fernhill Choir", 14)]
    )
    fields = "".join(centred(280, 600 - 40 * at, f"Field {'x' * at}.") for at in range(12))
    path = pdf(office + fields, page(("Concerts", 14), PROSE + " We all went."), page(("Tours", 14)))

    assert next(read_file(path)).title == ""
    assert tree(path) == [(1, "Concerts", 2), (1, "Tours", 3)]


def test_bookmarks_outrank_type_and_one_that_is_not_printed_starts_its_page():
    path = pdf(page(("Tuning", 10)), page(("Strings", 18)), page(PROSE))
    marks = (
        "90 0 obj <</First 91 0 R/Last 93 0 R>> endobj\n"
        "91 0 obj <</Title(Tuning)/Dest[5 0 R/Fit]/First 92 0 R/Last 92 0 R/Next 93 0 R>> endobj\n"
        "92 0 obj <</Title(Strings)/Dest[7 0 R/Fit]>> endobj\n"
        "93 0 obj <</Title(Care)/Dest[9 0 R/Fit]>> endobj\n"
    )
    written = path.read_text("latin-1").replace("/Type/Catalog", "/Type/Catalog/Outlines 90 0 R")
    path.write_text(written.replace("trailer", f"{marks}trailer"), "latin-1")

    assert tree(path) == [(1, "Tuning", 1), (2, "Strings", 2), (1, "Care", 3)]
    assert split_document(next(read_file(path)))[-1].passage.text == PROSE


@pytest.mark.parametrize("name", ["a.pdf", "a.txt", "a.html", "a.docx"])
def test_numbered_clauses_are_sections(name):
    if name == "a.pdf":
        pdf("".join(text(20, 740 - 40 * at, words, 5) for at, words in enumerate(CLAUSES)))
    elif name == "a.docx":
        source = docx.Document()
        for words in CLAUSES:
            source.add_paragraph(words)
        source.save(name)
    else:
        Path(name).write_text(("<p>" if name == "a.html" else "\n\n").join(CLAUSES))

    assert [(level, title) for level, title, _ in tree(name)] == [
        (1, "ARTICLE I THE HALL"),
        (2, "1.1 Use"),
        (2, "1.2 Keys and Locks"),
        (1, "ARTICLE II MONEY"),
        (2, "2.1 Rent"),
        (2, "2.2 Governing Law"),
    ]


@pytest.mark.parametrize(("title", "count"), [("Hire Agreement", 4), ("How we rehearse", 0)])
def test_plain_numbers_are_clauses_only_in_a_contract(title, count):
    Path("a.txt").write_text("\n\n".join([title, *(f"{number}. {TERMS}" for number in range(1, 5))]))

    assert len(tree("a.txt")) == count


def test_slides_and_repeated_headings_each_have_a_section():
    deck = pptx.Presentation()
    for title in ("Plan", "Plan"):
        deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = title
    deck.save("a.pptx")
    Path("a.md").write_text("# Use\n\n### Example\n\nOne.\n\n### Example\n\nTwo.\n")

    assert tree("a.pptx") == [(1, "Plan", 1), (1, "Plan", 2)]
    assert tree("a.md") == [(1, "Use", None), (2, "Example", None), (2, "Example", None)]


def test_the_ledger_keeps_the_outline_and_an_unchanged_document_gets_one_that_it_lacked():
    path = pdf(page(("Concerts", 18)), page(("Spring", 14)), page(("Tours", 18)))
    with Workspace("kb") as kb:
        kb.index(path)
        kb._parts.ledger.database.run("DELETE FROM outlines")
        kb._parts.ledger.database.run("UPDATE files SET reader = 0")  # as an older hoptrace left it
        assert kb.index(path).unchanged == 1
        whole = kb.text(str(path))

    ledger = Ledger(Path("kb"))
    concerts, spring, tours = ledger.outlines.of(str(path))
    assert (concerts.page, concerts.last_page, spring.end, tours.end) == (1, 2, concerts.end, len(whole))
    assert whole[tours.start :].startswith("Tours")
    assert ledger.outlines.page_starts(str(path)) == [0, spring.start, tours.start]
    assert ledger.outlines.unread_pages([str(path)]) == {}
    ledger.close()


@pytest.mark.parametrize("name", ["a.html", "a.docx", "a.pptx", "a.txt", "a.md"])
def test_a_list_keeps_its_nesting_and_each_item_is_a_sentence(name):
    chart = [("Ada", 0), ("Bo", 1), ("Cy", 2), ("Di", 1), ("Ed", 0)]
    mark = "- " if name == "a.md" else ""
    lines = [f"{'  ' * depth}{mark}{person}" for person, depth in chart]
    if name == "a.docx":
        source = docx.Document()
        for person, depth in chart:
            source.add_paragraph(person, f"List Bullet {depth + 1}" if depth else "List Bullet")
        source.save(name)
    elif name == "a.pptx":
        deck = pptx.Presentation()
        frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
        for person, depth in chart:
            paragraph = frame.add_paragraph()
            paragraph.text, paragraph.level = person, depth
        deck.save(name)
    else:
        html = "<ul><li>Ada<ul><li><p>Bo</p><ul><li>Cy</ul><li>Di</ul><li>Ed</ul>"
        Path(name).write_text(html if name == "a.html" else "\n".join(lines))

    [document] = read_file(Path(name).resolve())
    [piece] = split_document(document)

    assert [line for line in document.text.split("\n") if line] == lines
    assert [document.text[start:end] for start, end in piece.sentences] == [line.strip() for line in lines]
