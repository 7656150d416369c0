"""PPTX: a page and a section for each slide, with its tables, chart data and speaker's notes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.office_archive import check_archive
from hoptrace.ingest.limits import MAX_TREE_BYTES
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.tables import table_paragraphs

Shape = Any  # each kind of shape has attributes of its own

RUNNING_TEXT = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)


def read(path: Path) -> Iterator[Document]:
    check_archive(path, MAX_TREE_BYTES)
    outline, title = Outline(path), ""
    for number, slide in enumerate(pptx.Presentation(str(path)).slides):
        heading = slide.shapes.title
        text = heading.text_frame.text if heading is not None and heading.has_text_frame else ""
        if number == 0 and text and heading.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE:
            title = text
        outline.page()
        outline.heading(text, 1)
        outline.paragraphs(_paragraphs(shape for shape in slide.shapes if shape != heading))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            outline.paragraphs(paragraph.text for paragraph in notes.paragraphs)
    yield outline.document(title)


def _paragraphs(shapes: Iterable[Shape]) -> Iterator[str]:
    for shape in shapes:
        if shape.is_placeholder and shape.placeholder_format.type in RUNNING_TEXT:
            continue
        if isinstance(shape, GroupShape):
            yield from _paragraphs(shape.shapes)
        elif shape.has_text_frame:
            yield from (paragraph.text for paragraph in shape.text_frame.paragraphs)
        elif getattr(shape, "has_table", False):
            yield from table_paragraphs([cell.text for cell in row.cells] for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _chart(chart: Shape) -> Iterator[str]:
    if chart.has_title:
        yield chart.chart_title.text_frame.text
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # python-pptx cannot read 3-D and stock charts
        return
    for categories, all_series in plots:
        for series in all_series:
            points = zip(categories, series.values, strict=False)
            values = [f"{category}: {value:.15g}" for category, value in points if value is not None]
            yield "; ".join([series.name, *values])
