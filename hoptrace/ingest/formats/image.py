"""Images, read by OCR. Each frame of a TIFF is a page."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats import ocr
from hoptrace.ingest.formats.pdf import document_of
from hoptrace.ingest.formats.pdf_file import PdfContent
from hoptrace.ingest.limits import UnreadableFile


def read(path: Path) -> Iterator[Document]:
    if not ocr.is_installed():
        raise UnreadableFile(path, "an image.", ocr.NEEDS_EXTRA)
    with _open(path) as image:
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        pages = [ocr.read_lines(_as_shown(frame)) for frame in frames]
    yield document_of(path, PdfContent(pages))


def _open(path: Path) -> Image.Image:
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            return Image.open(path)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        reason = f"larger than the limit of {Image.MAX_IMAGE_PIXELS:,} pixels. Scale it down."
        raise UnreadableFile(path, reason) from error
    except UnidentifiedImageError as error:
        raise UnreadableFile(path, "corrupt, or not an image. Save or download it again.") from error


def _as_shown(frame: Image.Image) -> Image.Image:
    """Upright, and on white where it is transparent."""
    upright = ImageOps.exif_transpose(frame).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
