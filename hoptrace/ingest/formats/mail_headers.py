"""Has a mail's headers decoded as its bodies are. Python alone takes their charset labels too literally."""

import re
from email.message import EmailMessage

from hoptrace.ingest.text_file import codec_of, decode

_READ = ("from", "to", "cc", "subject", "content-type", "content-disposition")
# The label of an encoded word, or of a parameter such as a file's name.
_LABEL = re.compile(
    r"(?<==\?)[\w.:-]+(?=(?:\*[\w-]*)?\?[BbQq]\?)|(?:(?<=\*=)|(?<=\*=\"))[\w.:-]+(?='[\w-]*')"
)


def mend_headers(message: EmailMessage) -> None:
    # Bytes outside ASCII have no label, and are most likely in the charset of the text.
    charset = next(filter(None, message.get_charsets()), None)
    for part in message.walk():
        written = list(part.raw_items())
        mended = [
            (name, _mended(value, charset) if name.lower() in _READ else value) for name, value in written
        ]
        if mended != written:
            for name, _ in written:
                del part[name]
            for name, value in mended:
                part.set_raw(name, value)


def _mended(value: str, charset: str | None) -> str:
    if not value.isascii():
        value = decode(value.encode("utf-8", "surrogateescape"), charset)
    return _LABEL.sub(lambda label: codec_of(label[0]) or label[0], value)
