"""The time and memory of a review, and the size of a workspace with a long table.

    python -m benchmarks.review_scale [DOCUMENTS...]
    python -m benchmarks.review_scale --rows 100000

A scripted server replies, and the vectors are random, so this measures hoptrace alone.
"""

import argparse
import time
import tracemalloc
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script
from tests.support.scripted_reviewer import cells_by
from tests.support.typed_graph import WordEmbeddings, workspace

READER = cells_by(audit="may audit", notice=r"Notice is (\d+)", law=r"law of (\w+)", again="may audit")
COLUMNS = {
    "audit": {"question": "May a party audit?", "type": "boolean"},
    "notice": {"question": "How long is notice?", "unit": "days"},
    "law": {"question": "Which law governs?", "type": "entity"},
}


class WideEmbeddings(WordEmbeddings):
    """As wide as the default's, and so as large on disk."""

    def embed_query(self, text):
        return super().embed_query(text) * 12


def review(count, folder):
    texts = (
        f"Deal {n} is under the law of {['Ohio', 'Iowa'][n % 2]}. Notice is {n % 90 + 1} days."
        + " One may audit." * (n % 3 == 0)
        for n in range(count)
    )
    script = Script(CellsReply=READER, ValuesReply={"groups": []})
    with ChatServer(script) as server, workspace(folder, server, index_model="none") as kb:
        kb.index([Document(text, id=f"deal-{n}") for n, text in enumerate(texts)])
        kb.review({"again": {"question": "Warm up?", "type": "boolean"}}, documents="deal-0")
        started = time.perf_counter()
        made = kb.review(COLUMNS)
        seconds = time.perf_counter() - started
        assert sum(row.cells["audit"].value is True for row in made.rows) == len(range(0, count, 3))
        tracemalloc.start()  # in a run of its own, since it slows Python down
        kb.review({"again": {"question": "And again?", "type": "boolean"}})
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    print(
        f"{count:,} documents: {made.usage.calls} calls, {seconds:.1f} s"
        f" ({1000 * seconds / count:.1f} ms each);"
        f" one more column peaks at {peak / 1e6:.1f} MB ({peak / count / 1e3:.1f} kB each)"
    )


def long_table(rows, folder):
    costs = [Decimal(n * 7919 % 100_000) / 100 for n in range(rows)]
    lines = (f"T{n},{['York', 'Hull', 'Leeds'][n % 3]},{cost},{n % 97}" for n, cost in enumerate(costs))
    (file := folder / "tickets.csv").write_text("\n".join(["Ticket,Site,Cost,Hours", *lines]))
    with Workspace(folder / "kb", embedder=WideEmbeddings()) as kb:
        kb.index(file)
        started = time.perf_counter()
        [row] = kb.sql("SELECT sum(Cost) AS total FROM tickets").rows
        seconds = time.perf_counter() - started
    sizes = {
        own.name: sum(f.stat().st_size for f in [own, *own.rglob("*")]) for own in (folder / "kb").iterdir()
    }
    print(f"The sum is {row['total']}, and should be {sum(costs)}. It took {seconds:.2f} s.")
    print(
        f"{file.stat().st_size / 1e6:.1f} MB of CSV make a workspace of {sum(sizes.values()) / 1e6:.0f} MB:"
    )
    print({name: round(size / 1e6) for name, size in sizes.items() if size > 1e6})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    for size in [arguments.rows] if arguments.rows else arguments.documents:
        with TemporaryDirectory() as scratch:
            (long_table if arguments.rows else review)(size, Path(scratch))
