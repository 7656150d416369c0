from base64 import b64encode
from email.message import EmailMessage

import pytest

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.files import read_file
from tests.support.pdfs import text, write_pdf

BODY = "The engineer is Zoë Marchetti."


def mail(subject="Boiler café", **content):
    message = EmailMessage()
    message["From"], message["To"] = "Office <office@example.org>", "staff@example.org"
    message["Subject"], message["Date"] = subject, "Mon, 04 May 2026 23:30:00 -0800"
    message["Message-ID"] = "<1@example.org>"
    message.set_content(BODY, **content)
    return message


def read(tmp_path, message):
    (tmp_path / "a.eml").write_bytes(bytes(message))
    return list(read_file(tmp_path / "a.eml"))


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_the_body_and_headers_are_decoded(tmp_path, cte, charset):
    [document] = read(tmp_path, mail(cte=cte, charset=charset))

    assert document.text.startswith("From: Office <office@example.org>\n\nTo: staff@example.org")
    assert document.text.endswith(BODY)
    assert (document.title, document.date) == ("Boiler café", "2026-05-04")
    assert document.metadata["message-id"] == "<1@example.org>"


def test_an_html_body_is_read_once_as_it_is_shown(tmp_path):
    message = mail()
    page = (
        f"<html><head><meta charset=iso-8859-1><style>p {{}}</style></head><body><p>{BODY}</p></body></html>"
    )
    message.add_alternative(page, subtype="html")

    [document] = read(tmp_path, message)

    assert document.id == str(tmp_path / "a.eml")
    assert document.text.startswith("From: Office <office@example.org>")
    assert document.text.endswith(f"-0800\n\n{BODY}")


def test_attachments_are_documents_and_a_bad_one_is_one_failure(tmp_path):
    message, path = mail(), str(tmp_path / "a.eml")
    pdf = write_pdf(tmp_path / "x.pdf", [text(50, 700, "The fee is 90.")]).read_bytes()
    message.add_attachment(b"broken", "application", "pdf", filename="bad.pdf")
    message.add_attachment(pdf, "application", "pdf", filename="../../quote.pdf")
    message.add_attachment("First.", filename="note.txt")
    message.add_attachment("Second.", filename="note.txt")
    message.add_attachment(mail("Earlier"), filename="old.eml")

    _, bad, *documents = read(tmp_path, message)

    assert (bad.source, bad.reason[:7]) == (f"{path}#bad.pdf", "corrupt")
    assert [d.id for d in documents] == [
        f"{path}#{n}" for n in ("quote.pdf", "note.txt", "2-note.txt", "old.eml")
    ]
    assert {document.source for document in documents} == {path}
    assert (documents[0].text, documents[0].metadata["subject"]) == ("The fee is 90.", "Boiler café")
    assert documents[-1].title == "Earlier"


def test_nesting_is_bounded(tmp_path):
    message = mail()
    for _ in range(12):
        message, inner = mail(), message
        message.add_attachment(inner)

    *documents, failure = read(tmp_path, message)

    assert [type(document) for document in documents] == [Document] * 11
    assert "nested deeper" in failure.reason


def test_a_cut_off_mail_and_a_file_that_is_no_mail_are_reported(tmp_path):
    message = mail()
    message.add_attachment("Some words. " * 50, filename="note.txt")

    assert any(
        isinstance(i, Failure) and "cut off" in i.reason for i in read(tmp_path, bytes(message)[:-200])
    )
    assert "not a mail" in read(tmp_path, b"Just some words.")[0].reason


def raw_mail(headers, charset="us-ascii"):
    return b"From: a@example.org\n%s\nContent-Type: text/plain; charset=%s\n\nHi." % (
        headers,
        charset.encode(),
    )


@pytest.mark.parametrize(
    ("subject", "codec", "label"),
    [("朱镕基", "gbk", "gb2312"), ("ก", "cp874", "windows-874"), ("“5 €”", "cp1252", "ISO-8859-1")],
)
def test_a_header_is_read_in_what_its_label_stands_for(tmp_path, subject, codec, label):
    word = b"=?%s?B?%s?=" % (label.encode(), b64encode(subject.encode(codec)))
    [document] = read(tmp_path, raw_mail(b"Subject: %s\n %s\nTo: %s <b@example.org>" % (word, word, word)))

    assert document.title == subject * 2 and document.metadata["to"] == f"{subject} <b@example.org>"


@pytest.mark.parametrize(
    ("subject", "codec", "charset"),
    [("Café Müller", "latin-1", "us-ascii"), ("Счёт", "koi8-r", "koi8-r"), ("Café", "utf-8", "iso-8859-1")],
)
def test_a_header_in_raw_bytes_is_read_as_the_body_is(tmp_path, subject, codec, charset):
    [document] = read(tmp_path, raw_mail(b"Subject: " + subject.encode(codec), charset))

    assert document.title == subject


def test_an_attachments_name_is_read_in_what_its_label_stands_for(tmp_path):
    named = b"Content-Disposition: attachment; filename*=gb2312''%E9F.txt"

    assert read(tmp_path, raw_mail(named))[-1].id.endswith("#镕.txt")
