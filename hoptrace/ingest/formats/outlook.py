"""Outlook's .msg, read as the mail that it was sent as."""

from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from oxmsg import Message

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.formats.mail import read_message
from hoptrace.ingest.inner_files import held_by, unpacking
from hoptrace.ingest.text_file import one_line

# Property ids, from [MS-OXPROPS].
DISPLAY_NAME, DISPLAY_TO, DISPLAY_CC, RICH_BODY, CONTENT_ID = 0x3001, 0x0E04, 0x0E03, 0x1009, 0x3712


def read(path: Path) -> list[Document | Failure]:
    source, mail, failures = Message.load(str(path)), EmailMessage(), []
    sent_with = {name.lower(): value for name, value in source.message_headers.items()}
    saved = {
        "from": source.sender,
        "to": source.properties.str_prop_value(DISPLAY_TO),
        "cc": source.properties.str_prop_value(DISPLAY_CC),
        "subject": source.subject,
        "date": format_datetime(source.sent_date) if source.sent_date else None,
        "message-id": None,
    }
    for name, value in saved.items():
        if value := one_line(sent_with.get(name) or value or ""):
            mail[name] = value.replace("; ", ", ") if name in ("to", "cc") else value
    page = source.html_body
    mail.set_content(page or source.body or "", subtype="html" if page else "plain")
    if not page and not source.body and source.properties.binary_prop_value(RICH_BODY):
        failures.append(
            Failure(str(path), "its body is only in rich text, and was not read. Save it as .eml.")
        )
    for attached in source.attachments:
        name = one_line(
            attached.file_name or attached.properties.str_prop_value(DISPLAY_NAME) or "attachment"
        )
        if attached.file_bytes is None:
            failures.append(
                Failure(f"{path}#{name}", "unsupported file type: an Outlook item or a link. Save it apart.")
            )
        elif (
            page
            and (cid := attached.properties.str_prop_value(CONTENT_ID))
            and f"cid:{one_line(cid)}" in page
        ):
            mail.add_attachment(
                attached.file_bytes,
                "image",
                "unknown",
                filename=name,
                disposition="inline",
                cid=one_line(cid),
            )
        else:
            mail.add_attachment(attached.file_bytes, "application", "octet-stream", filename=name)
    with unpacking(path):
        return [*held_by(path, read_message(mail, str(path))), *failures]
