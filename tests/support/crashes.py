"""Runs that are cut short, by a kill or a full disk, and whether the workspace comes through."""

import multiprocessing
import random
import shutil
import sys
import time
from types import SimpleNamespace

from hoptrace import HoptraceError, Workspace
from tests.support.contents import contents, problems
from tests.support.needs import PATIENCE_SECONDS
from tests.support.typed_graph import workspace

QUERIES = ["Who founded Firm3?", "Where does Person7 work?"]
PRELOADED = ["chromadb", "pyarrow", "hoptrace.graphs.index", "hoptrace.models.openai_client", __name__]


def write_files(docs, numbers, seed):
    dice = random.Random(seed)
    for number in numbers:
        sentences = (
            f"Person{dice.randrange(20)} {verb} Firm{dice.randrange(9)}."
            for verb in ("founded", "works for", "leads")
        )
        (docs / f"{number}.txt").write_text(" ".join(sentences))


def work(folder, docs, url, most_bytes, ready):
    """Every kind of write. It ends with status 1 on a failure that is explained, and 3 on any other."""
    if most_bytes:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    ready.set()
    try:
        with workspace(folder, SimpleNamespace(url=url), batch_tokens=300) as kb:
            kb.index(docs, sync=True)
            kb.remove([], purge=True)
    except (HoptraceError, OSError):
        sys.exit(1)
    except Exception as error:
        print(repr(error), file=sys.stderr)
        sys.exit(3)


class Runs:
    def __init__(self):
        # Forked with its libraries loaded, so that a kill lands in the work and not in an import.
        self._processes = multiprocessing.get_context("forkserver")
        self._processes.set_forkserver_preload(PRELOADED)

    def started(self, target, *arguments):
        ready = self._processes.Event()
        process = self._processes.Process(target=target, args=(*arguments, ready))
        process.start()
        assert ready.wait(PATIENCE_SECONDS)
        return process

    def time_a_clean_run(self, folder):
        clean = self.start(folder)
        started = time.monotonic()
        clean.join()
        self.seconds = time.monotonic() - started
        assert clean.exitcode == 0

    def kill_at(self, share, folder):
        """Returns whether the run was still going."""
        process = self.start(folder)
        process.join(share * self.seconds)
        process.kill()
        process.join()
        assert process.exitcode in (0, -9)
        return process.exitcode != 0


class Trial(Runs):
    """A folder that has changed since it was indexed."""

    def __init__(self, folder, server):
        super().__init__()
        self.docs, self.before, self.server = folder / "docs", folder / "before", server
        self.docs.mkdir()
        write_files(self.docs, range(20), seed=0)
        with workspace(self.before, server) as kb:
            kb.index(self.docs)
        write_files(self.docs, range(15, 30), seed=1)
        for number in range(5):
            (self.docs / f"{number}.txt").unlink()

        self.time_a_clean_run(folder / "clean")
        with workspace(folder / "clean", server) as kb:
            self.expected = contents(kb, QUERIES)

    def prepare(self, folder, is_update):
        shutil.rmtree(folder, ignore_errors=True)
        if is_update:
            shutil.copytree(self.before, folder)

    def start(self, folder, most_bytes=None):
        return self.started(work, folder, self.docs, self.server.url, most_bytes)

    def faults_after(self, folder):
        with workspace(folder, self.server) as kb:
            faults = problems(kb)
            kb.index(self.docs, sync=True)
            return faults | differences(contents(kb, QUERIES), self.expected)


def migrate(folder, ready):
    ready.set()
    with Workspace(folder, reranker="none") as kb:
        kb.cypher("RETURN 1")
        kb.search(QUERIES[0])


class Migration(Runs):
    """The first use of `old`, a workspace of an earlier format."""

    def __init__(self, folder, old):
        super().__init__()
        self.old = old
        self.prepare(folder / "migrated")
        self.time_a_clean_run(folder / "migrated")
        self.expected = self._contents(folder / "migrated")

    def prepare(self, folder, is_update=True):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.old, folder)

    def start(self, folder):
        return self.started(migrate, folder)

    def faults_after(self, folder):
        with Workspace(folder) as kb:
            faults = problems(kb)
        return faults | differences(self._contents(folder), self.expected)

    def _contents(self, folder):
        with Workspace(folder, reranker="none", query_rows=10**7, query_result_mb=1000) as kb:
            return contents(kb, QUERIES)


def differences(found, expected):
    return {part: "differs from a clean run" for part in found if found[part] != expected[part]}
