"""The data that an Office chart was drawn from, as a table."""

from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.drawing_text import A
from hoptrace.ingest.formats.number_formats import shown_cell
from hoptrace.ingest.table_layout import BLANK

Element = Any  # lxml has no types

C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"


def chart_caption(chart: Element) -> str:
    """Its title, then those of its axes, which often hold the units."""
    titles = (
        "".join(part.text or "" for part in title.iter(A + "t", C + "v")) for title in chart.iter(C + "title")
    )
    return "; ".join(filter(None, titles))


def chart_grid(chart: Element) -> list[list[Cell]]:
    """A column for each series, and a row for each category."""
    all_series = list(chart.iter(C + "ser"))
    rows: dict[tuple[int, str], dict[int, Cell]] = {}
    for column, series in enumerate(all_series):
        labels = _labels(next(series.iterchildren(C + "cat", C + "xVal"), None))
        for index, cell in _points(next(series.iterchildren(C + "val", C + "yVal"), None)).items():
            rows.setdefault((index, labels.get(index, "")), {})[column] = cell
    header = [BLANK, *(Cell(series.findtext(f"{C}tx//{C}v") or "") for series in all_series)]
    body = (
        [Cell(key[1]), *(rows[key].get(at, BLANK) for at in range(len(all_series)))] for key in sorted(rows)
    )
    return [header, *body]


def _labels(source: Element) -> dict[int, str]:
    levels = [] if source is None else list(source.iter(C + "lvl")) or [source]
    inner, *outer = [_points(level) for level in levels] or [{}]
    labels = {index: cell.text for index, cell in inner.items()}
    for level in outer:  # a group is named at its first category only
        group = ""
        for index in sorted(labels):
            group = level[index].text if index in level else group
            labels[index] = f"{group} {labels[index]}"
    return labels


def _points(source: Element) -> dict[int, Cell]:
    if source is None:
        return {}
    holds_numbers = next(source.iter(C + "numCache", C + "numLit"), None) is not None
    usual = source.findtext(f".//{C}formatCode") or "General"
    points = {}
    for at, point in enumerate(source.iter(C + "pt")):
        text, code = point.findtext(C + "v") or "", point.get("formatCode", usual)
        if holds_numbers and text[-1:].isdigit():
            cell = shown_cell(from_excel(float(text)) if is_date_format(code) else float(text), code)
        else:
            cell = Cell(text)
        points[int(point.get("idx", at))] = cell
    return points
