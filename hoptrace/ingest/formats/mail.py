"""Mail: a document for the message, and one for each attachment."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from html import escape
from io import BytesIO
from pathlib import Path, PurePath

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.html import parse_page, write_page
from hoptrace.ingest.formats.mail_headers import mend_headers
from hoptrace.ingest.formats.mail_quotes import with_quotes_marked
from hoptrace.ingest.inner_files import held_by, numbered_id, read_inner, unpacking
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import Outline, one_line
from hoptrace.ingest.text_file import decode, read_bytes

SHOWN = ("from", "to", "cc", "subject", "date")
MAX_DEPTH = 10
MAX_ATTACHMENTS = 1000

Items = Iterator[Document | Failure]


def read(path: Path) -> list[Document | Failure]:
    data = read_bytes(path)
    if not data.strip():
        raise UnreadableFile(path, "empty: it holds no text.")
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):  # saved again by a text editor
        data = decode(data).encode()
    with unpacking(path):
        return held_by(path, read_message(parse(data), str(path)))


def parse(data: bytes) -> EmailMessage:
    message = message_from_bytes(data.lstrip(), policy=policy.default)
    mend_headers(message)
    return message


def read_message(message: EmailMessage, id: str, depth: int = 0) -> Items:
    if not depth and not any(name in message for name in SHOWN):
        yield Failure(id, "corrupt, or not a mail: it has no From, To, Subject or Date header.")
        return
    if sum(1 for _ in message.walk()) > MAX_ATTACHMENTS:
        yield Failure(id, f"it has more than the limit of {MAX_ATTACHMENTS:,} parts.")
        return
    if depth > MAX_DEPTH:
        yield Failure(id, f"mails are nested deeper than the limit of {MAX_DEPTH} levels.")
        return
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        yield Failure(id, "encrypted or sealed with a key. Save a copy as plain mail.")
        return
    headers = {
        name: value
        for name in (*SHOWN, "message-id")
        if (value := one_line(", ".join(map(str, message.get_all(name, [])))))
    }
    sent = getattr(message["date"], "datetime", None)
    written = next((str(value) for name, value in message.raw_items() if name.lower() == "date"), "")
    date = sent.date().isoformat() if sent else iso_date(written)
    parts = list(_parts(message))
    bodies = [part for part in parts if _is_body(part)]
    for item in _body(headers, bodies, id):
        if isinstance(item, Document):
            item = replace(item, title=headers.get("subject", ""), date=date, metadata=headers)
        yield item
    if any("CloseBoundary" in type(defect).__name__ for part in message.walk() for defect in part.defects):
        yield Failure(id, "cut off before its end, so only a part was read. Save it again.")
    names: dict[str, int] = {}
    for part in (part for part in parts if not _is_body(part)):
        name = _name(part)
        for item in _attachment(part, name, numbered_id(id, name, names), depth):
            if isinstance(item, Failure) or item.metadata.keys() & SHOWN:
                yield item
            else:
                yield replace(item, metadata={**headers, **item.metadata})


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The leaves, with one of each set of alternatives, and no signature."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children: list[EmailMessage] = list(part.iter_parts())  # type: ignore[arg-type]
    if part.get_content_subtype() == "signed":
        children = children[:1]
    elif part.get_content_subtype() == "alternative":
        # HTML keeps the tables, and the plain part may only say "view this in a browser".
        rich = [c for c in children if c.get_body(("html",)) is not None]
        children = rich[-1:] or children[:1]
    for child in children:
        yield from _parts(child)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _bytes(part: EmailMessage) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: EmailMessage) -> str:
    text = decode(_bytes(part), part.get_content_charset())
    if str(part.get_param("format")).lower() == "flowed":
        text = re.sub(r"(?<!^--) \n(?=[^\n>])", "" if part.get_param("delsp") == "yes" else " ", text)
    return text


def _body(headers: dict[str, str], bodies: list[EmailMessage], id: str) -> Items:
    lines = [f"{name.title()}: {headers[name]}" for name in SHOWN if name in headers]
    texts = [(_text(part).strip(), part.get_content_subtype() == "html") for part in bodies]
    if not any(is_html for _, is_html in texts):
        yield with_quotes_marked(
            Document(id, "\n\n".join(filter(None, [*lines, *(text for text, _ in texts)]))), len(lines)
        )
        return
    page = [f"<p>{escape(line)}</p>" for line in lines]
    page += [text if is_html else f"<pre>{escape(text)}</pre>" for text, is_html in texts]
    outline = Outline(Path(id))
    write_page(parse_page("".join(page), Path(id)), outline, Path(id), marks_quotes=True)
    yield with_quotes_marked(replace(outline.document(), id=id), len(lines))


def _name(part: EmailMessage) -> str:
    given = re.split(r"[/\\]", one_line(part.get_filename() or ""))[-1]
    if PurePath(given).suffix:
        return given
    return (given or "attachment") + (mimetypes.guess_extension(part.get_content_type()) or "")


def _attachment(part: EmailMessage, name: str, id: str, depth: int) -> Items:
    suffix = PurePath(name).suffix.lower()
    if part.get_content_type() == "message/rfc822":
        yield from read_message(part.get_content(), id, depth + 1)
    elif suffix == ".eml":
        yield from read_message(parse(_bytes(part)), id, depth + 1)
    else:
        is_labelled = part.get_content_type() in ("text/plain", "text/csv") and part.get_content_charset()
        is_decoration = part.get_content_maintype() == "image" and "content-id" in part
        data = _bytes(part)
        if is_labelled and part.get_content_charset() not in ("us-ascii", "utf-8"):
            data = _text(part).encode("utf-8-sig")
        for item in read_inner(BytesIO(data), suffix, id):
            # A logo in the body is no attachment that the sender meant to be read.
            if isinstance(item, Document) or not is_decoration or part.is_attachment():
                yield item
