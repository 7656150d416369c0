"""Long documents with pages, sections and a table."""

from tests.support.pdfs import right, text, write_pdf

CROPS = ["barley", "clover", "flax", "hops", "lentils", "maize", "millet", "oats", "rye", "sorghum", "spelt"]
FIGURES = [("Seed", "1,200", "1,100"), ("Fuel", "340", "310"), ("Wages", "5,600", "5,150")]


def page_about(number, crop, farm):
    lines = [f"{farm} sowed {7 * number} acres of {crop} in the spring.", f"The {crop} was sold at the gate."]
    return text(50, 740, f"Chapter {number}: {crop.title()}", 16) + "".join(
        text(50, 700 - 30 * at, line) for at, line in enumerate(lines)
    )


def costs_page():
    page = text(50, 740, "Chapter 12: Costs", 16) + text(50, 700, "The costs of the year were as follows:")
    for at, (name, now, before) in enumerate([("Item", "Actual", "Budget"), *FIGURES]):
        y = 670 - 16 * at
        page += text(50, y, name) + right(220, y, now) + right(320, y, before)
    return page


def write_report(path, farm="Alder Farm"):
    """Twelve pages, a chapter on each."""
    return write_pdf(path, [*(page_about(n, crop, farm) for n, crop in enumerate(CROPS, 1)), costs_page()])
