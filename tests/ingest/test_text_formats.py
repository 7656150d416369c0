import json
from pathlib import Path

import pytest

from hoptrace.domain.documents import Failure
from hoptrace.domain.errors import InputError
from hoptrace.ingest.files import read_file
from hoptrace.ingest.records import read_records


def read(name, text):
    Path(name).write_bytes(text.encode())
    return list(read_file(Path(name).resolve()))


def test_markdown_keeps_its_text_and_gains_an_outline():
    text = (
        "---\nTitle: Dune: Notes\ndate: 2024-03-05\n---\n# Top\n\n```\n# code\n```\n\n## *Teams*\n\n"
        "| Team | Cups |\n|---|---|\n| Blues | 1 |\n\nAfter.\n"
    )
    [document] = read("a.MD", text.replace("\n", "\r\n"))

    assert (document.text, document.line, document.title, document.date) == (
        text,
        1,
        "Dune: Notes",
        "2024-03-05",
    )
    assert [(text[s.start :].split()[0], s.headings, s.table_header) for s in document.sections] == [
        ("#", ("Top",), ""),
        ("##", ("Top", "Teams"), ""),
        ("|", ("Top", "Teams"), "| Team | Cups |"),
        ("After.", ("Top", "Teams"), ""),
    ]


def test_only_evident_chapter_lines_are_headings():
    [document] = read(
        "a.txt", "CHAPTER 1. Sea\n\nAs told in\nChapter 2.\n\nChapter 3 explains it.\n第二回 上山\n"
    )
    assert [section.headings for section in document.sections] == [("CHAPTER 1. Sea",), ("第二回 上山",)]


def test_fifty_megabytes_on_one_line_are_within_the_limits():
    [document] = read("a.txt", "word " * 10_000_000)
    assert len(document.text) == 50_000_000


def test_a_broken_line_costs_only_itself():
    lines = [
        r'{"ID": 7, "Title": "T", "pageContent": "a\u0000b\ud800", "date": "2020-05"}',
        '{"id": "cut", "text": "oops',
        "",
        '{"name": "Ada", "tags": ["x", "y"], "born": {"year": 1815}}',
        '{"id": 7, "text": "again"}',
    ]
    first, broken, bare, repeated = read("a.jsonl", "\n".join(lines))

    assert (first.id, first.title, first.text, first.date) == ("7", "T", "ab\ufffd", "2020-05")
    assert broken.source.endswith("a.jsonl, line 2")
    assert (bare.id, bare.text) == (f"{bare.source}#4", "name: Ada\ntags: x, y\nborn.year: 1815")
    assert "already used on line 1" in repeated.reason


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda records: records, lambda records: {"count": 2, "data": records}])
def test_json_arrays_hold_records_too(wrap, indent):
    documents = read("a.json", json.dumps(wrap([{"text": "one"}, {"text": "two"}]), indent=indent))
    assert [document.text for document in documents] == ["one", "two"]
    assert len({document.id for document in documents}) == 2


def test_question_files_are_read_tolerantly_but_whole():
    Path("q.jsonl").write_text('{"Question": "Who?", "Answers": 35}\n', encoding="utf-16")
    [record] = read_records("q.jsonl")
    assert (record.text("question"), record.texts("answers")) == ("Who?", ["35"])

    Path("q.jsonl").write_text('{"question": "Who?"}\n{"question": }\n')
    with pytest.raises(InputError, match=r"q\.jsonl, line 2: not valid JSON"):
        read_records("q.jsonl")


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("above", ["", "sep={0}\n", "\n{0}\n"])
def test_each_row_carries_its_headers(separator, above):
    [document] = read(
        "a.csv", (above + 'Team{0}Cups\nBlues{0} 1\n{0}\n"Leafs, The"{0}13\n').format(separator)
    )
    assert document.text == "Team: Blues; Cups: 1\n\nTeam: Leafs, The; Cups: 13"


def test_a_title_above_the_header_is_no_header():
    [document] = read("a.csv", "Winners\nTeam,Cups\nBlues,1\n")
    assert document.text == "Winners\n\nTeam: Blues; Cups: 1"


def test_a_header_of_two_rows_is_one_header():
    [document] = read("a.csv", "Club,,Won,\nTeam,City,Cups,Games\nBlues,STL,1,9\n")
    assert document.text == "Club Team: Blues; Club City: STL; Won Cups: 1; Won Games: 9"


def test_html_gives_what_a_reader_sees():
    [document] = read(
        "a.html",
        "<title>Cups</title><meta name=date content=2021-02-03>"
        "<nav>Menu</nav><h1>Hockey</h1><script>x()</script>"
        "<p>The <b>Bl</b>ues &amp;\n co<p hidden>Secret</p><table><tr><th>City<th>Team"
        "<tr><td rowspan=2>NY<td>Rangers<tr><td>Islanders</table></body>Tail" + "<font>" * 600 + " deep",
    )
    paragraphs = [
        "Hockey",
        "The Blues & co",
        "City: NY; Team: Rangers",
        "City: NY; Team: Islanders",
        "Tail deep",
    ]
    assert (document.title, document.date, document.text.split("\n\n")) == ("Cups", "2021-02-03", paragraphs)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.mp3", "x", "unsupported"),
        ("a.txt", " \n", "empty"),
        ("a.html", "", "empty"),
        ("a.pdf", "not a PDF", "corrupt"),
        ("a.docx", "not a ZIP", "corrupt"),
        ("a.csv", 'a,b\n"open,1\nc,2\n', "never closed"),
        pytest.param("a.json", "[" * 100_000, "nested deeper", id="deep-json"),
        pytest.param("a.html", "<div>" * 5000 + "x", "nested deeper", id="deep-html"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(name, text, cause):
    [failure] = read(name, text)
    assert isinstance(failure, Failure)
    assert name in failure.source
    assert cause in failure.reason


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(2**30 + 1)
    [failure] = read_file(tmp_path / "a.txt")
    assert "limit of 1024 MB" in failure.reason
