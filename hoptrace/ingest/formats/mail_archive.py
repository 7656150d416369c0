"""mbox: the documents of each mail in it."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.errors import InputError
from hoptrace.ingest.formats.mail import Items, parse, read_message
from hoptrace.ingest.inner_files import held_by, numbered_id, unpacking
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.text_file import one_line

ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
ENVELOPE = re.compile(rb"From .*\n[!-9;-~]+:")


def read(path: Path) -> list[Document | Failure]:
    with path.open("rb") as file:
        start = file.read(1024).lstrip()
    if not start.startswith(b"From "):  # what stands before that line would be dropped
        reason = 'corrupt, or not an mbox file: it does not open with a "From " line.'
        raise UnreadableFile(path, reason if start else "empty: it holds no text.")
    if b"\n" not in start and b"\r" in start:
        raise UnreadableFile(path, "its lines end in bare carriage returns. Save it with line feeds.")
    with unpacking(path):
        return held_by(path, _documents(path))


def _documents(path: Path) -> Items:
    seen: dict[str, int] = {}
    for number, data in enumerate(_mails(path), 1):
        id = f"{path}#{number}"
        try:
            message = parse(ESCAPED_FROM.sub(rb"\1", data))
            # Unlike its number, a mail's own id holds when earlier mails are deleted.
            own = next((value for name, value in message.raw_items() if name.lower() == "message-id"), "")
            id = numbered_id(str(path), one_line(own).strip("<>") or str(number), seen)
            yield from read_message(message, id)
        except InputError as error:
            yield Failure(id, error.reason if isinstance(error, UnreadableFile) else str(error))
        except (ValueError, LookupError, AttributeError, RecursionError) as error:  # from damaged headers
            yield Failure(id, f"a corrupt mail ({type(error).__name__}).")


def _mails(path: Path) -> Iterator[bytes]:
    """The library splits at each line that opens with "From ", which some writers leave in a mail's text."""
    held = b""
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            data = box.get_bytes(key, from_=True)
            if held and not ENVELOPE.match(data):
                held += b"\n" + data
                continue
            if held:
                yield held
            held = data
    yield held
