"""Documents can be asked before their vectors are there, and the end is the same."""

import os
from pathlib import Path

import pytest

from hoptrace import HoptraceError, Workspace
from hoptrace.ingest import pipeline
from tests.support.contents import contents, problems
from tests.support.typed_graph import WordEmbeddings, notes

TEXTS = notes(**{f"n{n}": f"Firm{n} was founded by Owner{n} in Leeds." for n in range(230)})


class Tiring(WordEmbeddings):
    model, left = "words", 10**9

    def embed_documents(self, texts):
        self.left -= 1
        if self.left < 0:
            raise ConnectionError
        return super().embed_documents(texts)


def opened(folder, embedder=None):
    return Workspace(folder, embedder=embedder or Tiring(), reader="none", reranker="none")


@pytest.mark.parametrize("batches", [0, 1])
def test_all_is_found_by_words_until_the_next_run_has_embedded_the_rest(batches, caplog):
    embedder = Tiring()
    embedder.left = batches
    with opened("kb", embedder) as kb, opened("whole") as whole:
        with pytest.raises(HoptraceError, match="embedder"):
            kb.index(TEXTS)
        embedder.left = 10**9

        assert kb.find("Leeds").total == 230 and kb.search("Who founded Firm229?")[0].document_id == "n229"
        answer = kb.ask("Who founded Firm77?")
        assert answer.citations[0].document_id == "n77" and kb.replay(answer).holds
        assert all("by meaning is not ready" in said for said in (answer.text, caplog.text))
        kb.remove("n3")
        assert problems(kb) == {} and "Indexing is under way" in str(kb.status()["warnings"])

        assert kb.index([]).embedded <= 230 - 100 * batches
        whole.index([own for own in TEXTS if own.id != "n3"])
        assert contents(kb, ["Firm9", "a founder"]) == contents(whole, ["Firm9", "a founder"])
        assert kb.communities() == whole.communities() and problems(kb) == {}
        assert "not ready" not in kb.ask("Who founded Firm77?").text


def test_other_processes_read_and_split_as_this_one_does(monkeypatch):
    Path("docs").mkdir()
    for n in range(5):
        Path(f"docs/{n}.md").write_text(f"# Firm{n}\n\nFirm{n} was founded by Owner{n}.")
    Path("docs/broken.docx").write_bytes(b"junk")
    with opened("one") as one, opened("several") as several:
        alone = one.index("docs")
        for name in ("BYTES_FOR_ALL_CORES", "CHARACTERS_FOR_ALL_CORES", "CHARACTERS_PER_BATCH"):
            monkeypatch.setattr(pipeline, name, 1)

        assert several.index("docs") == alone and len(alone.failures) == 1
        assert contents(several, ["Owner3"]) == contents(one, ["Owner3"])


def test_an_answer_from_text_opens_neither_store():
    with opened("kb") as kb:
        kb.index(TEXTS[:9])
    for stamp in Path("kb").glob("*.stamp"):
        stamp.unlink()

    with opened("kb") as kb:
        answer = kb.ask("Who founded Firm7?")
        assert answer.witness and list(Path("kb").glob("*.stamp")) == []
        assert kb.replay(answer).holds


def test_a_file_is_read_again_only_if_that_could_change_anything(monkeypatch):
    read, reader = [], pipeline.read_whole
    monkeypatch.setattr(
        pipeline, "read_whole", lambda encoding, file: read.append(file.name) or reader(encoding, file)
    )
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("The rent is 40.")
    Path("docs/b.jsonl").write_text('{"id": "x", "text": "One."}\n{"id": "y", "text": "Two."}')

    def reread(**options):
        read.clear()
        report = kb.index("docs", sync=True, **options)
        assert report.added + report.changed + report.unchanged == len(kb.documents()) == 3
        return read

    with opened("kb") as kb:
        assert reread() == ["a.txt", "b.jsonl"] and reread() == []

        before = Path("docs/a.txt").stat()
        Path("docs/a.txt").write_text("The rent is 50.")
        os.utime("docs/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert reread() == ["a.txt"] and kb.find("50").total == 1
        kb.remove("y")
        assert reread() == ["b.jsonl"]
        assert len(reread(metadata={"team": "a"})) == 2 and reread(metadata={"team": "a"}) == reread() == []
        assert len(reread(encoding="cp1252")) == 2 and reread() == []
