import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoptrace.domain.errors import InputError, UsageError
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.files import read_file
from hoptrace.ingest.text_file import check_encoding, decode, forced_encoding, read_text

WESTERN = "Zoë a créé “l’AÇÃO” für 15,50 € – größer.\nSecond line.\n"
CHINESE = "宋江是梁山泊的首领，人称及时雨。"
RUSSIAN = "Москва является столицей России и крупнейшим городом страны.\nВ ней живут миллионы людей.\n"
CZECH = "Továrna v Plzni vyrábí součástky a zaměstnává přes čtyři sta dělníků.\n"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, encoding) for text in (WESTERN, RUSSIAN) for encoding in UNICODE]
    + [(CHINESE, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")]
    + [(WESTERN, "cp1252"), ("café", "cp1252"), (CHINESE, "gb18030"), ("id,name\n1,宋江\n", "gb18030")]
    + [(CZECH, "cp1250"), ("이름,부서\n박지훈,영업\n최수진,총무\n", "euc-kr"), (RUSSIAN, "cp1251")],
)
def test_text_is_the_same_however_it_was_saved(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_what_a_database_cannot_hold_is_cleaned():
    assert decode(b"Ada\x00 wrote the notes. <|endoftext|>\r") == "Ada wrote the notes. <|endoftext|>\n"
    assert decode(WESTERN.encode() * 3 + b"\xed\xa0\x80 end") == WESTERN * 3 + "\ufffd" * 3 + " end"


def test_one_pasted_byte_does_not_spoil_utf8():
    assert decode(CHINESE.encode() + b" caf\xe9") == CHINESE + " caf\ufffd"


@pytest.mark.parametrize(
    ("text", "encoding"), [("Café Müller", "gb18030"), (CHINESE, "utf-16-le"), ("£5", "cp850")]
)
def test_a_named_encoding_reads_what_chardet_misjudges(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with forced_encoding(encoding):
        assert read_text(tmp_path / "a.txt") == text
    assert decode("é è".encode()) == "é è"


def test_a_wrong_or_unknown_encoding_is_named():
    with forced_encoding("utf-8"), pytest.raises(InputError, match="not utf-8 text"):
        decode(b"caf\xe9 au lait")
    for name in ("klingon", "base64", ""):
        with pytest.raises(UsageError, match="unknown encoding"):
            check_encoding(name)


@pytest.mark.parametrize(
    ("encoding", "declared"), [("cp1252", "iso-8859-1"), ("utf-8", "koi8-r"), ("utf-8", "x")]
)
def test_a_declared_encoding_may_be_loose_or_wrong(encoding, declared):
    assert decode(WESTERN.encode(encoding), declared) == WESTERN


def test_binary_data_is_refused_by_name(tmp_path):
    path = tmp_path / "photo.txt"
    path.write_bytes(bytes(range(256)) * 8)
    with pytest.raises(InputError, match=r"photo\.txt: binary"):
        read_text(path)


@given(st.binary(max_size=60))
def test_any_bytes_give_storable_text_or_a_refusal(data):
    try:
        text = decode(data)
    except InputError:
        return
    assert not {0, 13} & set(text.encode())


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024-03-05T10:00:00Z", "2024-03-05"),
        ("2024年3月", "2024-03"),
        ("1999", "1999"),
        ("March 5th, 2024", "2024-03-05"),
        ("25/12/2024", "2024-12-25"),
        ("01/02/2024", None),
        ("2024-13-01", None),
    ],
)
def test_a_date_is_read_only_where_it_has_one_meaning(written, expected):
    assert iso_date(written) == expected


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ('<meta charset="ISO-8859-15">', "iso8859-15"),
        ("<meta http-equiv=Content-Type content='text/html; charset=iso-8859-15'>", "iso8859-15"),
        ('<?xml version="1.0" encoding="iso-8859-15"?>', "iso8859-15"),
        ("<!-- <meta charset=koi8-r> --><meta charset=iso-8859-15>", "iso8859-15"),
        *(("<meta charset=iso-8859-15>", saved_again) for saved_again in ("utf-8", "utf-16")),
        *((f"<meta charset={wrong}>", "cp1252") for wrong in ("utf-8", "iso-8859-1", "nonsense")),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares_unless_its_bytes_say_otherwise(
    tmp_path, head, encoding
):
    (tmp_path / "a.html").write_bytes(f"{head}<p>Le loyer est de 500 €.</p>".encode(encoding))

    assert [document.text for document in read_file(tmp_path / "a.html")] == ["Le loyer est de 500 €."]
