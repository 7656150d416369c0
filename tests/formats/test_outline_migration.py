"""A workspace of format 2 gets outlines and profiles from what it stored."""

from pathlib import Path

from hoptrace import Workspace
from tests.support.older_ledger import as_format_2
from tests.support.pdfs import right, text, write_pdf

PROSE = "The choir met on Tuesdays throughout the spring, in the hall by the river."


def described(path):
    with Workspace("kb") as kb:
        outlines = kb._parts.ledger.outlines
        return outlines.of(str(path)), outlines.page_starts(str(path)), kb.documents()


def test_they_are_those_of_a_new_workspace_with_no_source_file():
    rows = "".join(text(50, y, "Tea") + right(300, y, "12") + right(380, y, "14") for y in (650, 634))
    pages = [
        text(50, 760, "Annual Report") + text(50, 740, "Fernhill Ltd") + text(50, 700, "Money", 18),
        "",
        text(50, 740, "Costs", 14) + text(50, 680, "We paid as follows:") + rows,
        text(50, 700, "Tours", 18) + text(50, 660, PROSE),
    ]
    path = write_pdf(Path("a.pdf").resolve(), [pages[0] + text(50, 660, PROSE * 2), *pages[1:]])
    with Workspace("kb") as kb:
        kb.index(path)
    fresh = described(path)
    path.unlink()
    as_format_2("kb")

    assert described(path) == fresh
    assert [(section.title, section.level) for section in fresh[0]] == [
        ("Money", 1),
        ("Costs", 2),
        ("Tours", 1),
    ]
    assert fresh[2][0].owner == "Fernhill Ltd"
