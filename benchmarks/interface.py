"""Does the explorer offer the right anchor and path, and do the local agents follow it?

    python benchmarks/interface.py DATA_DIR

DATA_DIR holds `triples.tsv`, and `questions.jsonl` with `anchor` and `path` (`^` is against the arrow).
"""

import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from hoptrace import Workspace
from hoptrace.agents.retrieval.explorer import Hints, WalkingExplorer
from hoptrace.evaluation.metrics import hits_at_1
from hoptrace.ingest.records import read_records
from hoptrace.models.tokens import estimate_tokens
from hoptrace.tools.cypher.anchors import find_anchors


def main(data: Path, folder: str) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    longest = 0
    with Workspace(folder) as workspace:
        started = time.perf_counter()
        facts = workspace.import_graph(data / "triples.tsv").facts
        print(f"{facts:,} triples imported in {time.perf_counter() - started:.0f} s")
        graph, similarity = workspace._parts.graph_source, workspace._parts.similarity
        for record in read_records(data / "questions.jsonl"):
            question, kind = record.text("question"), record.text("type")
            interface = WalkingExplorer(graph, similarity).explore(
                question, Hints(find_anchors(question, graph, similarity))
            )
            paths = [
                [("" if link.forward else "^") + link.relations[0] for link in branch.links]
                for reach in interface.reaches
                if reach.anchor.value == record.text("anchor")
                for branch in reach.branches
            ]
            if record.texts("path") not in paths:
                print(f"not offered: {question}", file=sys.stderr)
            answer = workspace.ask(question, effort="fast")
            longest = max(longest, estimate_tokens(interface.text))
            counts[kind, "asked"] += 1
            counts[kind, "offered"] += record.texts("path") in paths
            counts[kind, "hits@1"] += int(hits_at_1(answer.short, record.texts("answers")))
            counts[kind, "abstained"] += answer.abstained
            counts[kind, "replay failed"] += not answer.abstained and not workspace.replay(answer).holds
    for (kind, measure), count in sorted(counts.items()):
        print(f"{kind:6} {measure:14} {count:4}  {count / counts[kind, 'asked']:.1%}")
    print(f"the longest interface has about {longest:,} tokens")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), scratch)
