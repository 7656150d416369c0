"""Bytes in any usual encoding to clean text."""

import codecs
import re
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.ingest.limits import UnreadableFile, check_file

# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
SAMPLE = 64 * 1024
SURROGATE = re.compile("[\ud800-\udfff]")
CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
# Two common characters in a row, or a form that only GB18030 gives to accented letters.
CHINESE_BYTES = re.compile(rb"(?:[\xa1-\xf7][\xa1-\xfe]){2}|\xa8[\xa1-\xba]|\x81\x30[\x81-\xfe][0-9]")
# How the "surrogateescape" handler keeps a stray byte, and what Windows-1252 means by that byte.
STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def read_bytes(path: Path) -> bytes:
    check_file(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFile(path, f"cannot be read ({error.strerror}).") from error


def read_text(path: str | Path) -> str:
    data = read_bytes(Path(path))
    try:
        return decode(data)
    except InputError as error:
        raise UnreadableFile(path, str(error)) from error


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the encoding that the source claims; it is believed unless the bytes are Unicode."""
    text = _decode_unicode(data)
    if text is None:
        _refuse_binary(data[:SAMPLE].decode("latin-1"))
        text = _decode_legacy(data, declared)
    _refuse_binary(text[:SAMPLE])
    return clean(text.lstrip("\ufeff").removesuffix("\x1a"))


def clean(text: str) -> str:
    """Line feeds for line ends, and nothing that SQLite or UTF-8 cannot hold."""
    text = text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).replace("\xad", "").replace("\u200b", "").split())


def unfenced(text: str) -> str:
    """Data pasted from a chat often keeps its code fence. Line numbers stay as they were."""
    if not text[:200].lstrip().startswith("```") or not text.rstrip().endswith("\n```"):
        return text
    return re.sub("```.*", "", text.rstrip().removesuffix("```"), count=1)


def _refuse_binary(sample: str) -> None:
    if len(CONTROL.findall(sample)) > 2 + len(sample) / 25:
        raise InputError("binary data, not text. Check that its extension is right.")


def _decode_unicode(data: bytes) -> str | None:
    for mark, encoding in MARKS:
        if data.startswith(mark):
            return data[len(mark) :].decode(encoding, "replace")
    try:
        text = data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        text = None
    sample = data[:SAMPLE]
    if (text is None or b"\x00" in sample or b"\x04" in sample) and (utf16 := _unmarked_utf16(sample)):
        return data.decode(utf16, "replace")
    return text


def _unmarked_utf16(sample: bytes) -> str | None:
    # In alphabets up to Arabic, the high byte of every character is below a tab's.
    even, odd = (sum(byte < 9 for byte in half) / max(len(half), 1) for half in (sample[::2], sample[1::2]))
    if len(sample) >= 4 and abs(even - odd) > 0.5:
        return "utf-16-le" if odd > even else "utf-16-be"
    for encoding in ("utf-16-le", "utf-16-be"):
        text = sample.decode(encoding, "replace")
        # Other text read as UTF-16 looks Chinese too, but is mostly rare characters, with no punctuation.
        if _share_in(text, "gb2312") > 0.9 and re.search("[\n ，。]", text):
            return encoding
    return None


def _share_in(text: str, encoding: str) -> float:
    return len(text.encode(encoding, "ignore").decode(encoding)) / max(len(text), 1)


def _decode_legacy(data: bytes, declared: str | None) -> str:
    escaped = data.removeprefix(codecs.BOM_UTF8).decode("utf-8", "surrogateescape")
    stray = len(escaped) - len(escaped.encode("utf-8", "ignore").decode())
    non_ascii = len(escaped) - len(escaped.encode("ascii", "ignore"))
    if data.startswith(codecs.BOM_UTF8) or stray * 3 < non_ascii:
        return escaped.translate(STRAY_BYTES)  # UTF-8 with a few bytes pasted in from elsewhere
    if declared and (text := _try(data, declared)) is not None:
        return text
    first = NON_ASCII_RUN.search(data)
    sample = data[max(first.start() - 100, 0) if first else 0 :][:SAMPLE]
    if CHINESE_BYTES.search(sample) and (text := _try(data, "gb18030")) is not None:
        wide = re.sub(r"[\x00-\u024f]+", "", sample.decode("gb18030", "ignore"))
        if not wide or (_share_in(wide, "gb2312") > 0.85 and _is_mostly_frequent(wide)):
            return text
    # Western text has accents here and there; other scripts have whole words of high bytes.
    runs = [len(run) for run in NON_ASCII_RUN.findall(sample)]
    if sum(run for run in runs if run > 2) * 4 <= sum(runs) or sum(runs) * 20 < len(sample):
        return data.decode("cp1252", "replace")
    return _detect(data)


def _is_mostly_frequent(text: str) -> bool:
    # GB2312 keeps rare characters from row 0xD8 on, which is where Cyrillic and Greek bytes land.
    rows = text.encode("gb2312", "ignore")[::2]
    return sum(row < 0xD8 for row in rows) >= len(rows) * 0.5


def _try(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None


def _detect(data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    if best is None:
        raise InputError("its text encoding is unknown. Save it as UTF-8.")
    return str(best)
