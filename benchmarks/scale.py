"""Ten times the passages or files, and a million triples: `python -m benchmarks.scale DATA_DIR`, on Linux.

Nine copies of the corpus get names of their own, by shifting the letters of every capitalised word. So names
grow with the corpus, as they do in real text, and the questions keep their answers.
"""

import argparse
import json
import random
import re
import resource
import string
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.timing import alone, seconds
from hoptrace import Workspace
from hoptrace.evaluation.metrics import recall
from hoptrace.evaluation.native import read_dataset
from hoptrace.text.words import STOP_WORDS

COPIES = (1, 10)
FILES = (2000, 20_000)
RELATIONS = ("supplies", "owns", "audits", "advises", "employs")


def renamed(text: str, copy: int) -> str:
    # Vowels stay vowels, so that a name takes about as many tokens as before.
    vowels, consonants = "aeiou", "".join(c for c in string.ascii_lowercase if c not in "aeiou")
    shift = str.maketrans(
        vowels + consonants, "".join(s[copy % len(s) :] + s[: copy % len(s)] for s in (vowels, consonants))
    )
    return re.sub(
        r"\b[A-Z][a-z]{2,}",
        lambda w: w[0] if w[0].lower() in STOP_WORDS else w[0][:-2] + w[0][-2:].translate(shift),
        text,
    )


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def index(corpus: Path, folder: Path) -> tuple[int, float, float]:
    with Workspace(folder) as workspace:
        took = seconds(workspace.index, corpus)
        return workspace.status()["passages"], took, peak_mb()


def passages(data: Path, scratch: Path) -> None:
    dataset, indexed = read_dataset(data), []
    for copies in COPIES:
        with (corpus := scratch / f"{copies}.jsonl").open("w", encoding="utf-8") as file:
            for copy, d in ((copy, d) for copy in range(copies) for d in dataset.documents):
                title, text = renamed(d.title, copy), renamed(d.text, copy)
                print(json.dumps({"id": d.id + "+" * copy, "title": title, "text": text}), file=file)
        indexed.append(alone(index, corpus, scratch / str(copies)))
    with Workspace(scratch / str(COPIES[0])) as small, Workspace(scratch / str(COPIES[1])) as large:
        # In turn, so that a machine whose speed drifts slows both alike.
        times = [[seconds(kb.search, e.question) for kb in (small, large)] for e in dataset.examples][1:]
        for kb, (count, took, peak), own in zip(
            (small, large), indexed, zip(*times, strict=True), strict=True
        ):
            found = fmean(
                recall([passage.document_id for passage in kb.search(e.question)], e.supporting, 5)
                for e in dataset.examples
            )
            print(
                f"{count:,} passages: index {took:.0f} s, peak {peak:,.0f} MB,"
                f" search {1000 * median(own):.1f} ms, recall@5 {100 * found:.1f}",
                flush=True,
            )


def files(scratch: Path) -> None:
    for count in FILES:
        (folder := scratch / f"notes-{count}").mkdir()
        for n in range(count):
            (folder / f"{n}.md").write_text(f"# Firm{n} Works\n\nFirm{n} Works was founded by Ada Name{n}.")
        _, took, peak = alone(index, folder, scratch / f"files-{count}")
        with Workspace(scratch / f"files-{count}") as kb:
            asking = median(seconds(kb.ask, f"Who founded Firm{n} Works?") for n in range(100, 121))
        print(f"{count:,} files: index {took:.0f} s, peak {peak:,.0f} MB, ask {asking:.2f} s", flush=True)


def triples(count: int, scratch: Path) -> str:
    dice = random.Random(0)
    with (scratch / "triples.tsv").open("w") as file:
        print("subject\trelation\tobject\nBlue Heron\tfounded_by\tFirm 7", file=file)
        for _ in range(count):
            ends = dice.randrange(count // 5), int(count // 5 * dice.random() ** 3)  # a few objects are hubs
            print(f"Firm {ends[0]}\t{dice.choice(RELATIONS)}\tFirm {ends[1]}", file=file)
    with Workspace(scratch / "graph") as workspace:
        took = seconds(workspace.import_graph, scratch / "triples.tsv")
        assert workspace.ask("Who founded Blue Heron?").short == "Firm 7"
        asking = median(seconds(workspace.ask, f"Who audits Firm {n}?") for n in range(100, 120))
    return f"{count:,} triples: import {took:.0f} s, peak {peak_mb():,.0f} MB, ask {asking:.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["passages", "files", "triples"])
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.only in (None, "passages"):
            passages(arguments.data, Path(folder))
        if arguments.only in (None, "files"):
            files(Path(folder))
        if arguments.only in (None, "triples"):
            print(alone(triples, arguments.triples, Path(folder)))
