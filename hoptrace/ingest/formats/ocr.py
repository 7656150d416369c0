"""The lines of text in a picture, by RapidOCR with the models that its package holds."""

import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

from hoptrace.ingest.formats.pdf_lines import Line, Piece
from hoptrace.ingest.outline import one_line

NEEDS_EXTRA = "Reading it needs the `ocr` extra: pip install '.[ocr]'."
MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
PROSE = 25  # characters; a shorter box may be a table's cell
_LOCK = threading.Lock()


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def read_lines(image: Any) -> list[Line]:
    """`image` is a Pillow image. Boxes give no true type size, so all lines get the same one."""
    with _LOCK:
        result = _engine()(image.convert("RGB"))
    if not getattr(result, "txts", None):
        return []
    size = median(float(box[3][1] - box[0][1]) for box in result.boxes) * 0.85
    boxes = [
        (-float(box[:, 1].mean()), Piece(one_line(text), float(box[:, 0].min()), float(box[:, 0].max())))
        for box, text in zip(result.boxes, result.txts, strict=True)
        if one_line(text)
    ]
    return [line for column in _columns(boxes, image.width / 2) for line in _lines(column, size)]


@cache
def _engine() -> Any:
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    # Given a model's path, RapidOCR never tries to download it.
    folder = Path(rapidocr.__file__).parent / "models"
    paths = {f"{step}.model_path": str(folder / name) for step, name in MODELS.items()}
    return rapidocr.RapidOCR(params={"Global.log_level": "critical", **paths})


def _columns(boxes: list[tuple[float, Piece]], middle: float) -> list[list[tuple[float, Piece]]]:
    """A page with prose on both sides of its middle is read one side at a time."""
    prose = [piece for _, piece in boxes if len(piece.text) > PROSE]
    left, right = sum(p.right < middle * 1.04 for p in prose), sum(p.left > middle * 0.96 for p in prose)
    if min(left, right) < max(5, len(boxes) / 5):
        return [boxes]
    return [[box for box in boxes if (box[1].left > middle * 0.96) == side] for side in (False, True)]


def _lines(boxes: list[tuple[float, Piece]], size: float) -> list[Line]:
    rows: list[tuple[float, list[Piece]]] = []
    for height, piece in sorted(boxes, reverse=True):
        if not rows or rows[-1][0] - height > size / 2:
            rows.append((height, []))
        rows[-1][1].append(piece)
    lines = []
    for height, row in rows:
        row.sort(key=lambda piece: piece.left)
        text = " ".join(piece.text for piece in row)
        is_broken = text.endswith("-") and text[-2:-1].isalpha()
        text = text[:-1] if is_broken else text
        lines.append(Line(text, row[0].left, row[-1].right, height, size, tuple(row), is_broken=is_broken))
    return lines
