"""The examples in the README and the docs work as they are written."""

import json
import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path

import openpyxl
import pytest

from hoptrace import Workspace
from hoptrace.settings import NAMES
from hoptrace.surfaces.cli.arguments import build_parser
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.library import write_labelled, write_triples
from tests.support.needs import ROOT
from tests.support.pdfs import text, write_pdf
from tests.support.scripted_asker import Script
from tests.support.scripted_builder import scripted_builder
from tests.support.scripted_reviewer import cells_by, columns_like
from tests.support.servers import Postgres
from tests.support.serving import serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a server or a terminal, and have tests of their own. Here only their flags are checked.
NOT_RUN = re.compile(r"^hoptrace (serve|chat)|://|--ray|openai:|Speed Racer|^hoptrace attach")
# What stands for the reader's own documents.
OWN_FILES = {
    "docs/acme.md": "John Smith founded Acme. John Smith has led Acme since 2015.",
    "docs/old.md": "John Smith works for Cobalt Works.",
    "docs/tickets.csv": "Ticket,Site,Cost\nT1,York,12\nT2,Hull,80\n",
    "acme/lease.md": "Ada Byron signed the lease.",
}


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for tag, text in found if re.fullmatch(language, tag)]


def commands(page):
    lines = (line for block in blocks(page, "sh|") for line in block.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith("hoptrace ")]


def shown_runs(page):
    """The commands of its console blocks, each with the lines that it is shown to print."""
    runs = (run for block in blocks(page, "console") for run in re.split(r"(?m)^\$ ", block)[1:])
    return [(command, lines) for command, *lines in map(str.splitlines, runs)]


def as_pattern(lines):
    """Three dots stand for anything, and lines may be left out."""
    return ".*".join(re.escape(" ".join(part.split())) for line in lines for part in line.split("..."))


def arguments_of(command):
    return shlex.split(command.partition(" > ")[0], comments=True)[1:]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, tmp_path, request, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")

    for block in blocks(page, "python"):
        with ExitStack() as servers:
            if "DATABASE_URL" in block:
                monkeypatch.setenv("DATABASE_URL", servers.enter_context(Postgres()).url)
            if ":8642" in block:
                client = servers.enter_context(serving(request.getfixturevalue("example")))
                block = block.replace(":8642", f":{client.base_url.port}")
            exec(block, {})


def test_every_command_has_flags_that_exist():
    written = [command for page in PAGES for command in commands(page)]

    assert len(written) > 30
    for command in written:
        build_parser().parse_args(arguments_of(command))


@pytest.mark.parametrize(
    "name",
    [
        "changes",
        "communities",
        "construction",
        "deployment",
        "models",
        "property-graphs",
        "serving",
        "reviews",
    ],
)
def test_a_pages_commands_run_in_order(name, tmp_path, capsys, monkeypatch):
    for path, content in OWN_FILES.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(content)
    write_triples(tmp_path)
    write_labelled(tmp_path)
    Path("columns.yaml").write_text(*blocks(ROOT / "docs" / "reviews.md", "yaml"))
    reviewer = Script(
        ColumnsReply=columns_like(law={"type": "entity"}),
        CellsReply=cells_by(law="(Acme)", audit="audit", notice="notice"),
    )
    runnable = [command for command in commands(ROOT / "docs" / f"{name}.md") if not NOT_RUN.search(command)]
    first = {"reviews": ["hoptrace review columns.yaml"], "property-graphs": ["hoptrace import triples.tsv"]}

    assert runnable
    with ChatServer(reviewer if name == "reviews" else scripted_builder) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        if name == "reviews":
            monkeypatch.setenv("HOPTRACE_MODEL", "scripted")
            monkeypatch.setenv("HOPTRACE_INDEX_MODEL", "none")
        monkeypatch.setenv("HOPTRACE_PRICE", "0.15,0.60")
        for command in ["hoptrace index docs/", *first.get(name, []), *runnable]:
            outcome = in_process(capsys, *(an_id(command) if a == "ID" else a for a in arguments_of(command)))
            assert outcome.status == 0, f"{command}\n{outcome.err}"


# These need a server or real extraction: see the tests of the page and of the trusted graph.
@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if shown_runs(p) and p.stem not in ("page", "corrections")],
    ids=lambda p: p.name,
)
def test_a_page_opens_with_a_command_and_what_it_prints(page, tmp_path, capsys, monkeypatch, example):
    shutil.copytree(ROOT / "examples", "examples")
    Path("tickets.csv").write_text(OWN_FILES["docs/tickets.csv"])
    write_triples(tmp_path)
    write_pdf(
        tmp_path / "offer.pdf", [text(50, 700, "The hall is booked.") + "1 g " + text(50, 600, "Unseen.")]
    )
    indexed = {"reviews": "examples/contracts", "sql": "tickets.csv"}.get(page.stem, "examples/computing")
    in_process(capsys, "index", indexed)
    reviewer = Script(
        ColumnsReply=columns_like(law={"type": "entity"}),
        CellsReply=cells_by(law="(Germany|New York|England)"),
        ValuesReply={"groups": []},
    )
    with ChatServer(reviewer) as server:
        if page.stem == "reviews":
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("HOPTRACE_MODEL", "scripted")
        for command, lines in shown_runs(page):
            if command.startswith("curl"):
                *_, address, _, body = shlex.split(command)
                with serving(example) as client:
                    printed = client.post(address.partition("8642")[2], json=json.loads(body)).text
            else:
                outcome = in_process(capsys, *arguments_of(command))
                printed = outcome.out + outcome.err
            assert re.search(as_pattern(lines), " ".join(printed.split())), f"{command}\n{printed}"


def test_the_tutorial_runs_and_prints_what_it_shows(capsys, monkeypatch):
    Path("examples").symlink_to(ROOT / "examples")
    page, printed = ROOT / "docs" / "tutorial.md", ""
    reviewer = Script(
        ValuesReply={"groups": []},
        ColumnsReply=columns_like(
            law={"type": "entity"}, audit={"type": "boolean"}, notice={"type": "number"}
        ),
        CellsReply=cells_by(
            law="(Germany|New York|England)", audit="may (?:audit|inspect)", notice=r"on (\d+) days"
        ),
    )
    with ChatServer(reviewer) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for command in commands(page):
            if " review " in command:
                monkeypatch.setenv("HOPTRACE_MODEL", "scripted")
            outcome = in_process(capsys, *arguments_of(command))
            assert outcome.status == 0, f"{command}\n{outcome.err}"
            printed += outcome.out

    assert all(shown.strip() in printed for shown in blocks(page, "text")) and outcome.out.split()[-1] == "2"
    rows = list(openpyxl.load_workbook("deals.xlsx").active.values)
    assert [row[10] for row in rows[1:]] == ["found", "found", "found", "absent", "found"]


def an_id(command):
    with Workspace() as kb:
        return (kb.merges("John Smith") if " merges " in command else kb.communities())[0].id


def test_the_schema_file_and_the_file_of_nodes_are_read():
    [schema] = blocks(ROOT / "docs" / "construction.md", "yaml")
    [nodes] = blocks(ROOT / "docs" / "files.md", "")
    Path("ships.yaml").write_text(schema)
    Path("nodes.csv").write_text(nodes)

    with Workspace("kb", schema="ships.yaml") as kb:
        kb.import_graph("nodes.csv")
        kb.index([])

        assert "captained_by" in [kind.name for kind in kb.schema().types]
        assert kb.cypher("MATCH (p:Person) RETURN p.id AS id, p.roles AS roles").rows == [
            {"id": "Person:1", "roles": ["Neo", "Tom"]}
        ]


def test_every_member_of_the_workspace_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "python.md").read_text("utf-8")))

    assert {name for name in vars(Workspace) if not name.startswith("_")} - listed == set()


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = [
        (page.name, path, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not (target := page.parent / (path or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]

    assert broken == []


def test_every_setting_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "settings.md").read_text("utf-8")))

    assert set(NAMES) - listed == set()
