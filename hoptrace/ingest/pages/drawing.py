"""Draws and measures pages in a process of their own.

So a PDF that crashes or hangs PDFium takes no server with it, and no page waits for the lock that
indexing holds while it reads a PDF.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hoptrace.domain.errors import InputError

PATIENCE_SECONDS = 30
_WORKER = Path(__file__).with_name("worker.py")
_AT_ONCE = threading.BoundedSemaphore(4)


class Box(NamedTuple):
    """In shares of the page's width and height, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class Letter(NamedTuple):
    text: str
    box: Box


class UndrawablePage(InputError):
    SUMMARY = ""


def picture_of(pdf: bytes, page: int) -> bytes | None:
    """A PNG image, or None past the last page. Pages count from 1."""
    return _run(pdf, "picture", [page]) or None


def letters_on(pdf: bytes, pages: Sequence[int]) -> tuple[int, list[list[Letter]]]:
    """How many pages there are, and the letters of these, in the order in which they were indexed."""
    count, found = json.loads(_run(pdf, "letters", pages))
    return count, [[Letter(text, Box(*box)) for text, *box in page] for page in found]


def _run(pdf: bytes, task: str, pages: Sequence[int]) -> bytes:
    command = [sys.executable, "-P", str(_WORKER), task, *map(str, pages)]
    try:
        with _AT_ONCE:
            ended = subprocess.run(
                command, input=pdf, capture_output=True, timeout=PATIENCE_SECONDS, check=True
            )
    except subprocess.TimeoutExpired as error:
        raise UndrawablePage(f"This page takes more than {PATIENCE_SECONDS} seconds to draw.") from error
    except subprocess.CalledProcessError as error:
        raise UndrawablePage("This page cannot be drawn. The file may be damaged.") from error
    return ended.stdout
