"""What a passage costs in time and disk on each set of stores, and whether both give the same results.

python -m benchmarks.sizing DATA/2wiki_dev [--questions 50]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from hoptrace import Workspace
from tests.support.servers import Chroma, Neo4j


def size(folder, pattern="**/*"):
    return sum(file.stat().st_size for file in Path(folder).glob(pattern) if file.is_file())


def timed_index(kb, corpus):
    """Seconds by step: the time before an event is counted to the step that sends it."""
    seconds, last = Counter(), time.perf_counter()

    def note(event):
        nonlocal last
        seconds[event.step] += (now := time.perf_counter()) - last
        last = now

    kb.index_graph  # noqa: B018 (imports are no cost of a passage)
    last = time.perf_counter()
    kb.index(corpus, on_progress=note)
    return seconds


def results(kb, questions):
    found, seconds = [], []
    for question in questions:
        start = time.perf_counter()
        passages = kb.search(question)
        seconds.append(time.perf_counter() - start)
        found.append((passages, kb.ask(question).witness))
    print(f"  median search: {1000 * statistics.median(seconds):.0f} ms")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a folder with corpus.jsonl and questions.jsonl")
    parser.add_argument("--questions", type=int, default=50)
    arguments = parser.parse_args()
    corpus = arguments.data / "corpus.jsonl"
    lines = (arguments.data / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines[: arguments.questions]]

    with tempfile.TemporaryDirectory() as folder:
        with Workspace(folder, reader="none", graph_store="embedded", vector_store="embedded") as kb:
            steps = timed_index(kb, corpus)
            passages = kb.status()["passages"]
            source = corpus.stat().st_size / passages
            nodes, edges = (
                kb.cypher(f"MATCH {p} RETURN count(*) AS n").rows[0]["n"] for p in ("(n)", "()-[r]->()")
            )
            print(
                f"{passages:,} passages. For each: {source:.0f} bytes of source,",
                end=" ",
            )
            print(f"{nodes / passages:.1f} nodes, {edges / passages:.1f} relationships\nembedded")
            for step, seconds in steps.items():
                print(f"  {step}: {1000 * seconds / passages:.2f} ms")
            embedded = results(kb, questions)
        for part, pattern in (
            ("ledger", "ledger.sqlite*"),
            ("graph", "graph/**/*"),
            ("vectors", "vectors/**/*"),
        ):
            print(f"  {part}: {size(folder, pattern) / passages:,.0f} bytes")

        with Neo4j("1g", quick_start=False) as neo4j, Chroma() as chroma:
            # Only the graph store differs here: Chroma's search is approximate, and differs between builds.
            with Workspace(folder, reader="none", graph_store=neo4j.url, neo4j_password=neo4j.password) as kb:
                print(f"Neo4j\n  load: {1000 * timed_index(kb, [])['update the stores'] / passages:.2f} ms")
                remote = results(kb, questions)
            with Workspace(folder, vector_store=chroma.url, neo4j_password=neo4j.password) as kb:
                load = timed_index(kb, [])["update the stores"]
            neo4j.process.terminate()  # it writes its store files when it stops
            neo4j.process.wait()
            for part in ("databases", "transactions"):
                print(f"  {part}: {size(neo4j.folder / 'data' / part / 'neo4j') / passages:,.0f} bytes")
            print(f"Chroma server\n  load: {1000 * load / passages:.2f} ms")
            print(f"  vectors: {size(chroma.folder / 'data') / passages:,.0f} bytes")

    same = [sum(a[at] == b[at] for a, b in zip(embedded, remote, strict=True)) for at in (0, 1)]
    hops = sum(len(witness) for _, witness in remote)
    print(f"Of {len(questions)} questions: same passages {same[0]}, same witness {same[1]} ({hops} hops).")
    sys.exit(min(same) < len(questions))


if __name__ == "__main__":
    main()
