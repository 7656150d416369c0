"""Bytes in any usual encoding to clean text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from hoptrace.domain.errors import InputError, UsageError
from hoptrace.ingest.limits import UnreadableFile, check_file

SAMPLE = 64 * 1024
SURROGATE = re.compile("[\ud800-\udfff]")
ENCODED_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")
NOT_TEXT = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
# Those that files are saved in today. Among all that chardet knows, short texts fit too many.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("iso8859-2", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "iso-2022-jp", "cp949"),
)
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "euc_kr": "cp949",
    "shift_jis_2004": "cp932",
}

WESTERN, CLOSE = "Windows-1252", 0.7

_forced: ContextVar[str | None] = ContextVar("encoding", default=None)


def check_encoding(name: str) -> None:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError) as error:
        raise UsageError(f"unknown encoding {name!r}. Use a name such as utf-8 or cp1252.") from error


@contextmanager
def forced_encoding(name: str | None) -> Iterator[None]:
    """Within it, text is read in this encoding. None leaves the choice to chardet."""
    if name is not None:
        check_encoding(name)
    token = _forced.set(name)
    try:
        yield
    finally:
        _forced.reset(token)


def read_bytes(path: Path) -> bytes:
    check_file(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFile(path, f"cannot be read ({error.strerror}).") from error


def is_utf8(path: Path) -> bool:
    """And not only ASCII, which is every encoding's."""
    try:
        return not path.read_bytes().decode().isascii()
    except (OSError, UnicodeError):
        return False


def read_text(path: str | Path, declared_in: Callable[[bytes], str | None] | None = None) -> str:
    data = read_bytes(Path(path))
    try:
        return decode(data, declared_in(data) if declared_in else None)
    except InputError as error:
        raise UnreadableFile(path, error.cause, error.way_out) from error


def codec_of(label: str) -> str | None:
    """What text under this label is really in: `gb2312`, say, is put on any GB text."""
    from chardet.registry import lookup_encoding

    codec = lookup_encoding(label)
    return _SUPERSETS.get(codec, codec) if codec else None


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the encoding that the source claims. Bytes that are UTF-8 overrule it."""
    import chardet
    from chardet.registry import lookup_encoding

    if forced := _forced.get():
        try:
            text = data.decode(forced)
        except UnicodeDecodeError as error:
            raise InputError(
                f"not {forced} text (at byte {error.start:,}).", "Give another --encoding."
            ) from error
    else:
        claimed = lookup_encoding(declared) if declared else None
        among = ("utf-8", "cp1252", claimed) if claimed and claimed != "ascii" else ENCODINGS
        shown = ENCODED_SURROGATE.sub(b"???", data)  # one would make chardet rule out UTF-8
        found, *others = chardet.detect_all(
            shown,
            ignore_threshold=True,
            max_bytes=len(data) + 1,
            include_encodings=among,
            prefer_superset=True,
        )
        # chardet names no encoding for text with a NUL or a terminal's colour codes.
        text = data.decode(found["encoding"] or "utf-8", "replace")
        if len(NOT_TEXT.findall(sample := text[:SAMPLE])) > 3 + len(sample) / 25:
            raise InputError(
                "binary data, not text.", "Check its extension, or name its encoding with --encoding."
            )
        # It is the commonest of them all, so a narrow lead over it settles nothing.
        is_close = any(
            own["encoding"] == WESTERN and own["confidence"] > CLOSE * found["confidence"] for own in others
        )
        if (
            is_close
            and not claimed
            and not (found["encoding"] or "utf").lower().startswith("utf")
            and text != data.decode(WESTERN, "replace")
        ):
            raise InputError(
                f"its encoding may be {found['encoding']} or {WESTERN}, which read it differently.",
                "Name it with --encoding, or save the file as UTF-8.",
            )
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
