"""How long indexing, search and `ask` take, each beside its floor: `python -m benchmarks.speed DATA_DIR`.

Things that are compared take turns, so that a machine whose speed drifts slows both alike.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.timing import alone, seconds
from hoptrace import Workspace
from hoptrace.domain.names import embedded_text
from hoptrace.evaluation.baselines import Baselines
from hoptrace.evaluation.native import read_dataset
from hoptrace.text.passages import split_document
from hoptrace.tools.search.lexicon import Lexicon

RUNS = 5


def wall_and_processor(work: Callable[[], object]) -> tuple[float, float]:
    started = process_time()
    return seconds(work), process_time() - started


def index_and_embed(data: Path, folder: Path) -> tuple[int, float, float, float, float]:
    documents = read_dataset(data).documents
    with TemporaryDirectory() as other, Workspace(other) as workspace:  # so that no import is timed
        workspace.index(documents[:20])
    with Workspace(folder) as workspace:
        embedder = workspace._parts.embedder
        embedder.embed(["Loads the model."])
        indexing = wall_and_processor(partial(workspace.index, data / "corpus.jsonl"))
        texts = [embedded_text(piece.passage) for d in documents for piece in split_document(d)]
        return len(texts), *indexing, *wall_and_processor(partial(embedder.embed, texts))


def indexing(data: Path, scratch: Path) -> None:
    runs = [alone(index_and_embed, data, scratch / str(run)) for run in range(RUNS)]
    passages, whole, whole_processor, embedding, embedding_processor = map(median, zip(*runs, strict=True))
    ratios = [indexed / embedded for _, indexed, _, embedded, _ in runs]
    print(
        f"{passages:,} passages: embedding {embedding:.1f} s, indexing {whole:.1f} s"
        f" ({median(ratios):.2f} times; from {min(ratios):.2f} to {max(ratios):.2f})"
    )
    print(f"processor time: embedding {embedding_processor:.1f} s, indexing {whole_processor:.1f} s")


def warm(folder: Path, questions: list[str]) -> None:
    """Each way has a Workspace of its own, so that none finds another's cache."""
    with (
        Workspace(folder) as for_hybrid,
        Workspace(folder) as for_search,
        Workspace(folder, reader="none") as quoting,
        Workspace(folder) as reading,
    ):
        parts = for_hybrid._parts
        plain = Baselines(parts.ledger, Lexicon(parts.ledger), parts.projections, parts.embedder)
        ways = [
            partial(plain.hybrid, count=5),
            for_search.search,
            partial(quoting.ask, effort="fast"),
            reading.ask,
        ]
        times = [[seconds(way, question) for way in ways] for question in questions][1:]
    hybrid, search, bare, whole = (1000 * median(column) for column in zip(*times, strict=True))
    print(f"warm search {search:.1f} ms, hybrid search {hybrid:.1f} ms ({search / hybrid:.1f} times)")
    print(f"ask with no reader, one pass: {bare:.1f} ms ({bare - search:.1f} ms over search)")
    print(f"ask {whole:.0f} ms")


def cold(folder: Path, question: str) -> None:
    commands = (
        ["-c", "import langgraph.graph, chromadb, onnxruntime"],
        ["-m", "hoptrace", "ask", question, "--workspace", str(folder)],
        ["-m", "hoptrace", "--help"],
    )
    run = partial(subprocess.run, check=True, capture_output=True)
    times = [[seconds(run, [sys.executable, *command]) for command in commands] for _ in range(RUNS)]
    floor, asking, helping = map(median, zip(*times, strict=True))
    print(f"cold ask {asking:.1f} s, bare imports {floor:.1f} s ({asking / floor:.2f} times)")
    print(f"--help {helping:.2f} s")


def main(data: Path, scratch: Path) -> None:
    questions = [example.question for example in read_dataset(data).examples]
    indexing(data, scratch)
    warm(scratch / "0", questions)
    cold(scratch / "0", questions[0])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
