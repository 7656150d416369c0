"""`find`, `outline` and reading by page, on every surface."""

import random
import re

import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from PIL import Image

from hoptrace import HoptraceError, Workspace
from hoptrace.ingest.formats import ocr
from tests.support.commands import in_process
from tests.support.reports import write_report
from tests.support.serving import serving
from tests.support.typed_graph import WordEmbeddings

PIECES = ["a", "A", "ab", "é", "É", "水", "🚀", ".", "(", "\\", " ", " ", "  ", "\n", "\n\n", "\t", "\u2003"]


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("farm")
    write_report(folder / "alder.pdf")
    (folder / "notes.md").write_text(
        "# Notes\n\nUse `Try::from_error`\nhere.\n\n## Later\n\nSee TRY::FROM_ERROR. The barley\nwas sold."
    )
    with Workspace(folder / "kb") as kb:
        kb.index([folder, Document("Barley was sold.", id="memo", metadata={"team": "sales"})])
        yield kb


@pytest.fixture(scope="module")
def jumble(tmp_path_factory):
    dice = random.Random(0)
    texts = ["x" + "".join(dice.choices(PIECES, k=400)) for _ in range(6)]
    with Workspace(tmp_path_factory.mktemp("jumble"), embedder=WordEmbeddings()) as kb:
        kb.index([Document(text, id=f"d{n}") for n, text in enumerate(texts)])
        yield kb


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).filter(str.strip), st.booleans()
)
def test_it_counts_as_python_does_and_every_line_is_exact(jumble, text, is_regex):
    if is_regex:
        text = "|".join(f"{re.escape(word)}+[^水]?" for word in text.split())
    pattern = (
        re.compile(text) if is_regex else re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    )
    spans = [(d.id, m.span()) for d in jumble.documents() for m in pattern.finditer(jumble.text(d.id))]

    found = jumble.find(text, regex=is_regex)

    assert (found.total, found.searched, sum(found.counts.values())) == (len(spans), 6, len(spans))
    for (id, (start, end)), match in zip(spans, found.matches, strict=True):
        assert match.document_id == id and match.start <= start < end <= match.end
        assert jumble.text(id)[match.start : match.end] == match.quote


def test_a_match_has_its_page_or_line_and_its_heading(farm):
    assert [(m.line, m.heading) for m in farm.find("try::from_error").matches] == [
        (3, "Notes"),
        (8, "Notes > Later"),
    ]
    found = farm.find("barley was sold")
    assert [(m.name, m.page) for m in found.matches] == [("alder.pdf", 1), ("notes.md", None), ("memo", None)]
    assert farm.find("Try::from_error", regex=True).total == 1
    assert (farm.find("arbitration").total, farm.find("arbitration").searched) == (0, 3)


def test_it_keeps_to_the_filter_and_says_when_it_lists_fewer_than_it_counts(farm):
    assert farm.find("barley", where={"team": "sales"}).counts == {"memo": 1}
    assert farm.find("barley", documents="*.md").searched == 1
    few = farm.find("was sold", limit=2)
    assert (few.total, len(few.matches), few.capped) == (13, 2, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a", "not a regular expression"),
        (r"(a)\1", "backreferences"),
        ("a*", "matches empty"),
        (" ", "no text"),
        ("a" * 1001, "limit"),
        ("\ud800", "no text"),
        (r"\pL{1000}", "too large"),
    ],
    ids=range(7),
)
def test_a_bad_pattern_gets_a_clear_error(farm, text, cause):
    with pytest.raises(HoptraceError, match=cause):
        farm.find(text, regex=True)


def test_a_pattern_that_would_run_away_elsewhere_ends():
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        kb.index(Document("a" * 20_000 + "!", id="long"))
        assert kb.find(r"^(a+)+$", regex=True).total == 0
    with (
        Workspace("kb", embedder=WordEmbeddings(), query_seconds=1e-9) as kb,
        pytest.raises(HoptraceError, match="took over"),
    ):
        kb.find("a")


def test_zero_names_the_pages_that_could_not_be_read(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    Image.effect_noise((300, 300), 50).save(tmp_path / "scan.pdf")
    pdf = pdfium.PdfDocument(write_report(tmp_path / "text.pdf"))
    pdf.import_pages(pdfium.PdfDocument(tmp_path / "scan.pdf"))
    pdf.save(tmp_path / "both.pdf")
    with Workspace("kb") as kb:
        kb.index("both.pdf")
        assert list(kb.find("arbitration").unread_pages.values()) == [[13]]
        with pytest.raises(HoptraceError, match="scans, and could not be read: 13"):
            kb.text("both.pdf", pages=13)

    assert "could not be searched: 13" in in_process(capsys, "find", "arbitration", "--workspace", "kb").err


def test_an_outline_gives_pages_and_pages_give_their_text(farm):
    third = farm.outline("alder.pdf")[2]

    assert (third.title, third.level, third.page) == ("Chapter 3: Flax", 1, 3)
    assert farm.text("alder.pdf", pages=3) == farm.text("alder.pdf")[third.start : third.end].strip()
    assert re.findall(r"Chapter (\d+)", farm.text("alder.pdf", pages="2-3, 12")) == ["2", "3", "12"]
    for name, pages, cause in [
        ("alder.pdf", 13, "pages 1 to 12"),
        ("alder.pdf", "x", "names no pages"),
        ("memo", 1, "has no pages"),
        ("nothing", 1, "no document"),
        ("*.*", 1, "names 2 documents"),
    ]:
        with pytest.raises(HoptraceError, match=cause):
            farm.text(name, pages=pages)


def test_the_command_line_finds_outlines_and_reads(farm, capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", farm.path)

    assert (
        "page 3: The flax was sold at the gate.\n1 time, in 1 of 3 documents." in run("find", "FLAX was").out
    )
    assert run("find", "\\bo.ts", "--regex", "--in", "alder.pdf", "--json").json["total"] == 2
    assert run("outline", "notes.md").out == "Notes\n  Later\n"
    assert "Chapter 4: Hops  (4)" in run("outline", "alder.pdf").out
    assert run("read", "alder.pdf", "--pages", "4").out.startswith("Chapter 4: Hops")
    assert run("find", "(", "--regex").status == 2


def test_http_finds_outlines_and_reads(farm):
    pdf = {"document_id": farm.find("flax").matches[0].document_id}
    with serving(farm) as client:
        assert (
            client.post("/api/find", json={"text": "barley", "where": {"team": "sales"}}).json()["total"] == 1
        )
        assert client.post("/api/find", json={"text": "(", "regex": True}).status_code == 400
        assert client.get("/api/outline", params=pdf).json()[3]["page"] == 4
        assert "hops" in client.get("/api/pages", params=pdf | {"pages": "4"}).json()["text"]
        assert client.get("/api/pages", params=pdf | {"pages": "40"}).status_code == 400
        assert client.get("/api/outline", params={"document_id": "*.pdf"}).status_code == 404


@pytest.mark.parametrize(
    ("question", "quoted", "others"),
    [
        ("What is on page 4?", ["hops"], "flax"),
        ("What do pages 2 and 4 say?", ["clover", "hops"], "flax"),
        ("Summarise chapter 1.", ["barley"], "sorghum"),
        ("What does the Later section say?", ["See TRY"], "Use `Try"),
    ],
)
def test_with_no_chat_model_a_question_that_names_a_place_quotes_it(farm, question, quoted, others):
    answer = farm.ask(question)

    assert answer.quoted and all(word in answer.text for word in quoted) and others not in answer.text
    assert farm.replay(answer).holds


def test_a_page_that_is_not_there_is_said_to_be_so(farm):
    answer = farm.ask("What is on page 40?")

    assert answer.abstained and "has pages 1 to 12" in answer.missing
