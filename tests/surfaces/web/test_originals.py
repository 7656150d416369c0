"""The file behind a document: what is kept, what is marked on its pages, and when it goes."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image

from hoptrace import Workspace
from hoptrace.ingest.pages.drawing import Box, Letter, UndrawablePage, picture_of
from hoptrace.ingest.pages.marks import PageMarks
from tests.support.contents import files_holding, problems
from tests.support.needs import ROOT
from tests.support.pdfs import right, text, text_under, write_pdf
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings
from tests.support.uploads import send

SECRET = "zanzibar"  # in a file, and not in its text


def html(words):
    return f"<!-- {SECRET} --><script>alert(1)</script><p>{words}</p>"


@pytest.fixture
def kb():
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        yield kb


@pytest.fixture
def client(kb):
    with serving(kb) as client:
        yield client


def marks(client, id, start=0, end=0):
    return client.get("/api/original/marks", params={"document_id": id, "start": start, "end": end}).json()


def download(client, id):
    return client.get("/api/original", params={"document_id": id})


def test_repeats_rows_and_page_breaks_are_marked_where_they_stand(kb, client, tmp_path):
    def row(y, label, *figures):
        return text(72, y, label) + "".join(right(x, y, f) for x, f in zip((400, 500), figures, strict=True))

    same = "The tenant pays the rent."
    first = text(72, 700, f"North wing. {same} It is due in May.")
    first += text(72, 660, f"South wing. {same} It is due in June.")
    first += row(600, "", "2023", "2022") + row(586, "Ships", "12", "7") + row(572, "Ships", "12", "75")
    first += row(558, "Total", "24", "82") + text(72, 100, "The lease ends when the harbour is")
    pdf = write_pdf(tmp_path / "lease.pdf", [first, text(72, 700, "closed for good. Nothing else ends it.")])
    send(client, ("lease.pdf", pdf.read_bytes()))
    whole, pages = kb.text("lease.pdf"), pdfium.PdfDocument(pdf)

    def marked(start, end):
        view = marks(client, "lease.pdf", start, end)
        assert (view["found"], view["pages"]) == ("all", 2)
        return [
            (m["page"], round(792 * (1 - m["box"][3]), -1), text_under(pages[m["page"] - 1], [m["box"]]))
            for m in view["marks"]
        ]

    for at, height in ((whole.index(same), 700), (whole.rindex(same), 660)):
        assert marked(at, at + len(same)) == [(1, height, same)]
    at = whole.index("Ships; 2023: 12; 2022: 7\n")
    assert marked(at, at + 24) == [(1, 580, "Ships 12 7")]
    assert marked(whole.index("The lease"), whole.index(" Nothing")) == [
        (1, 100, "The lease ends when the harbour is"),
        (2, 700, "closed for good."),
    ]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_mark_covers_the_ink_of_a_cropped_and_turned_page(client, tmp_path, turn):
    pdf = pdfium.PdfDocument(write_pdf(tmp_path / "a.pdf", [text(150, 600, "Otters eat fish in winter.")]))
    pdf[0].set_cropbox(100, 200, 500, 700)
    pdf[0].set_rotation(turn)
    pdf.save(content := io.BytesIO())
    send(client, ("a.pdf", content.getvalue()))

    sides = list(zip(*(mark["box"] for mark in marks(client, "a.pdf", 0, 26)["marks"]), strict=True))
    shown = client.get("/api/original/page", params={"document_id": "a.pdf", "page": 1})
    picture = Image.open(io.BytesIO(shown.content)).convert("L")
    ink = picture.point(lambda shade: shade < 128).getbbox()

    assert len(sides[0]) == 1
    assert [side[0] for side in sides] == pytest.approx(
        [at / size for at, size in zip(ink, picture.size * 2, strict=True)], abs=0.015
    )
    assert client.get("/api/original/page", params={"document_id": "a.pdf", "page": 2}).status_code == 404


def test_a_file_indexed_where_it_lies_is_shown_only_while_it_is_unchanged(kb, client, tmp_path):
    pdf = write_pdf(tmp_path / "a.pdf", [text(72, 700, "Otters eat fish in winter.")])
    kb.index(pdf)
    assert marks(client, str(pdf), 0, 26)["found"] == "all"
    assert download(client, str(pdf)).content == pdf.read_bytes()
    assert files_holding("/BaseFont/Helvetica", kb.path) == []

    write_pdf(pdf, [text(72, 300, "Otters eat fish in winter.")])
    assert "has changed" in marks(client, str(pdf))["note"] and download(client, str(pdf)).status_code == 404
    assert kb.index(pdf).unchanged == 1 and marks(client, str(pdf), 0, 26)["marks"][0]["box"][1] > 0.5

    pdf.unlink()
    assert "no longer" in marks(client, str(pdf))["note"]
    os.mkfifo(pdf)
    assert marks(client, str(pdf))["name"] is None


def test_an_original_is_an_attachment_of_its_tenant_and_goes_with_its_document(tmp_path):
    red, blue = "r" * 16, "b" * 16
    with (
        Workspace("kb", tenant="red", embedder=WordEmbeddings()) as kb,
        Workspace("kb", tenant="blue", embedder=WordEmbeddings()) as other,
        serving({red: kb, blue: other}) as client,
    ):

        def is_on_disk():
            kb.remove([], purge=True)
            return bool(files_holding(SECRET, tmp_path / "kb"))

        client.headers["Authorization"] = f"Bearer {red}"
        client.post("/api/documents", files={"files": ("é.html", html("Otters eat fish."))})
        got = download(client, "é.html")
        assert (got.text, got.headers["Content-Type"]) == (
            html("Otters eat fish."),
            "application/octet-stream",
        )
        assert got.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9.html"
        assert is_on_disk()

        sent = send(client, ("b.txt", "Moles dig."))
        client.headers["Authorization"] = f"Bearer {blue}"
        assert download(client, "é.html").status_code == 404
        assert client.get("/api/uploads").json()["uploads"] == []
        assert client.delete(f"/api/uploads/{sent['id']}").status_code == 404

        client.headers["Authorization"] = f"Bearer {red}"
        send(client, ("new.txt", "Otters eat eels."), replaces="é.html")
        assert download(client, "é.html").text == "Otters eat eels." and not is_on_disk()

        send(client, ("c.html", html("Voles swim.")))
        kb.remove("c.html")
        assert download(client, "c.html").status_code == 404 and not is_on_disk()

        (docs := tmp_path / "docs").mkdir()
        for name in ("d.txt", "e.txt"):
            (docs / name).write_text(f"Bats fly over {name}.")
        kb.index(docs)
        send(client, ("d.html", html("Bats sleep.")), replaces=str(docs / "d.txt"))
        (docs / "d.txt").unlink()
        assert kb.index(docs, sync=True).removed == 1 and not is_on_disk() and problems(kb) == {}

        send(client, ("f.html", html("Newts hide.")))
        kb.drop_tenant()
        assert files_holding(SECRET, tmp_path / "kb") == []


def test_a_file_of_several_documents_is_not_kept_since_one_may_be_removed(client):
    send(client, ("r.jsonl", '{"id": "a", "text": "Otters eat fish."}\n{"id": "b", "text": "Moles dig."}'))

    assert download(client, "a").status_code == 404 and marks(client, "a")["name"] is None


KILLED = """
import io, os, signal, sys
from fastapi import UploadFile
from hoptrace import Workspace
from hoptrace.surfaces.web.upload_job import UploadJob
from tests.support.typed_graph import WordEmbeddings

def kill(*_):
    os.kill(os.getpid(), signal.SIGKILL)

embedder = WordEmbeddings()
if sys.argv[1] == "reading":
    sys.addaudithook(lambda event, about: event == "open" and str(about[0]).endswith("a.html")
        and "w" not in str(about[1]) and kill())
else:
    embedder.embed_documents = kill
file = UploadFile(io.BytesIO(sys.argv[2].encode()), filename="a.html")
UploadJob(Workspace("kb", embedder=embedder), [file]).run(True, print)
"""


@pytest.mark.parametrize(
    ("moment", "kept"), [("reading", "Otters eat fish."), ("embedding", "Otters eat eels.")]
)
def test_after_a_kill_one_version_is_whole_and_a_purge_takes_the_new(kb, client, moment, kept):
    send(client, ("a.html", "<p>Otters eat fish.</p>"))
    command = [sys.executable, "-c", KILLED, moment, html("Otters eat eels.")]
    killed = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=False)

    assert killed.returncode == -signal.SIGKILL and files_holding(SECRET, Path("kb"))
    assert kb.text("a.html") == kept and f"<p>{kept}</p>" in download(client, "a.html").text
    kb.remove("a.html", purge=True)
    assert files_holding(SECRET, Path("kb")) == []


def test_a_pdf_that_ends_the_drawing_process_gives_a_plain_error():
    with pytest.raises(UndrawablePage, match="cannot be drawn"):
        picture_of(b"%PDF-1.4 and no more", 1)


def test_text_that_the_page_does_not_hold_is_not_marked_on_something_like_it():

    def found(indexed, shown, wanted):
        letters = [Letter(c, Box(at / 200, 0.1, (at + 1) / 200, 0.12)) for at, c in enumerate(shown)]
        start = indexed.rindex(wanted)
        boxes, _ = PageMarks(indexed, letters).find(start, start + len(wanted))
        return [round(box.left * 200) for box in boxes]

    twice = "In the north, rent is due. In the south, rent is due."
    assert found(twice, twice, "rent is due.") == [twice.rindex("rent")]
    assert found(twice, "In the north, rent is due. In the south, a picture.", "rent is due.") == []
    assert found("Sales of all ships 12", "Sales of all ships 125", "Sales of all ships 12") == []
    assert found("A scan of a lease.", "", "A scan of a lease.") == []
