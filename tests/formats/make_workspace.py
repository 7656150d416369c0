"""Makes the stored workspace of the present format: `python -m tests.formats.make_workspace`.

Run it once for each format. Once a format is released its archive stands for users' workspaces, and is
never made again.
"""

import json
import tarfile
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pydantic import BaseModel

from hoptrace import Workspace
from hoptrace.ingest.files import read_file
from hoptrace.prompts.prompt import Prompt
from hoptrace.stores.ledger.database import FORMAT_VERSION
from tests.support import harbour, library
from tests.support.chat_server import ChatServer
from tests.support.needs import ROOT
from tests.support.pdfs import text, write_pdf
from tests.support.scripted_builder import scripted_builder
from tests.support.scripted_reviewer import cells_by, columns_like
from tests.support.serving import serving
from tests.support.typed_graph import notes

# A workspace keeps each file's path, so it is told that its files lie here.
SHELF = "/library"
FILES = {
    "acme.md": "---\ntitle: Acme\ndate: 2015\n---\n\n🚀 A short history.\n\nAda Byron founded Acme. "
    "Ada Byron has led Acme since 2015.\n\n## People\n\nAda Byron was born in 1980. Acme sponsors Rovers.\n",
    "news.jsonl": '{"id": "chief", "date": "2021", "text": "Ben Okri has led Acme since 2021."}\n'
    '{"id": "cobalt", "text": "A. Byron works for Cobalt Works. Cobalt Works sponsors Rovers."}\n'
    '{"id": "ben", "title": "Ben Okri", "text": "Ben Okri is an engineer. He was born in Minna."}\n',
}
RENT = "The rent is 900 euros."
DEALS = {"alder": "Ada Byron founded Acme. It is under the law of Ohio.", "birch": "Ben Okri founded Birch."}
LAW = {"law": "Which law governs?"}
# Its own prompt, so that the agents' prompts can improve without a new format.
ASKED_ONCE = Prompt("geographer", "Name the town.", "Ben Okri was born in Minna.", ("ben",))


class Town(BaseModel):
    name: str


def archive_of(version):
    return Path(__file__).with_name(f"format-{version}.tar.xz")


def model(request):
    own = {"Summaries": harbour.summaries, "Town": lambda _: {"name": "Minna"}}
    own |= {"ColumnsReply": columns_like(law={"type": "entity"}), "CellsReply": cells_by(law=r"law of (\w+)")}
    same = partial(scripted_builder, same=lambda *names: set(names) == {"A. Byron", "Ada Byron"})
    return own.get(request.form, same)(request)


def shelved(path):
    return f"{SHELF}/{path.name}"


def documents_in(scratch):
    for name, content in FILES.items():
        (file := scratch / name).write_text(content, encoding="utf-8")
        for document in read_file(file):
            yield replace(document, id=document.id.replace(str(file), shelved(file)), source=shelved(file))


def fill(folder, scratch):
    with ChatServer(model) as server, Workspace(folder, model="scripted", base_url=server.url) as kb:
        kb.index(documents_in(scratch))
        with patch("hoptrace.ingest.graph_files.files._name", shelved):
            kb.import_graph([*library.write_labelled(scratch), *library.write_triples(scratch)])
        kb.community(kb.communities()[0].id)
        kb._parts.chat.ask(ASKED_ONCE, Town)
    with Workspace(folder) as kb:
        answer = kb.ask("Who founded Acme?", thread="before")
        (folder / "answer.json").write_text(json.dumps(asdict(answer)), encoding="utf-8")
    with Workspace(folder, tenant="North") as kb:
        kb.index(notes(north="Quillon Marsh founded Acme."))
    with Workspace(folder, tenant="Page") as kb, serving(kb) as client:
        lease = write_pdf(scratch / "lease.pdf", [text(72, 700, RENT)])
        client.post("/api/documents", files={"files": (lease.name, lease.read_bytes())}).raise_for_status()
        asked = {"question": "What is the rent?", "choice": {"documents": [lease.name]}}
        client.post("/api/conversations/kept/turns", json=asked).raise_for_status()
    review_and_correct(folder)


def review_and_correct(folder):
    with (
        ChatServer(model) as server,
        Workspace(folder, tenant="Review", model="scripted", base_url=server.url) as kb,
        serving(kb) as client,
    ):
        kb.index(notes(**DEALS))
        kb.review(LAW)
        kb.correct("birch", "law", "Texas")
        kb.retract(kb.facts("Birch")[0].id, reason="He only worked there.")
        saved = {"name": "Deals", "columns": [{"name": "law", "question": LAW["law"]}]}
        client.put("/api/reviews/ab", json=saved).raise_for_status()


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def write_archive(target):
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        fill(folder := scratch / "kb", scratch)
        for file in filter(Path.is_file, folder.rglob("*")):
            for path in (scratch.name, ROOT, Path.home() / ".cache"):
                if str(path).encode() in file.read_bytes():
                    raise SystemExit(f"{file.relative_to(folder)} holds a path of this machine.")
        with tarfile.open(target, "w:xz") as archive:
            archive.add(folder, "kb", filter=without_owner)


if __name__ == "__main__":
    write_archive(archive_of(FORMAT_VERSION))
