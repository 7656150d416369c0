"""How often a review inside a question is shown a labelled clause, with no chat call.

    python -m benchmarks.likely_passages WORKSPACE FOLDER WORDS

FOLDER has `columns.json`, and `labels.jsonl` with each cell's `file`, `column` and `evidence`. WORDS is a
JSON file with each column's `words`, as a schema expander gave them. A perfect reader is the extractor.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from rapidfuzz import fuzz

from hoptrace import Workspace
from hoptrace.text.words import padded


def main(source, folder, words):
    columns, clauses = json.loads((folder / "columns.json").read_text()), defaultdict(dict)
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        if label["evidence"]:
            clauses[label["column"]][label["file"]] = list(map(padded, label["evidence"]))

    def reply(request):
        if "requests" in request.instructions:
            return {"columns": [{"request": 1, **words[name]}]}
        documents = request.material.split("## Document ")[1:]
        return {"cells": [cell(number, text.splitlines()) for number, text in enumerate(documents, 1)]}

    def cell(number, lines):
        own = [
            c
            for file, some in clauses[name].items()
            if " ".join(file.split())[:100] in lines[0]
            for c in some
        ]
        for place, _, text in (line.partition(": ") for line in lines[1:]):
            pieces = [padded(piece) for piece in text.split("…") if len(piece) > 30]
            if place.isdigit() and any(fuzz.partial_ratio(p, c) > 85 for p in pieces for c in own):
                return {"document": number, "value": True, "sentences": [int(place)]}
        return {"document": number}

    totals = [0, 0]
    with TemporaryDirectory() as scratch:
        copy = copytree(source, Path(scratch) / "kb")
        with Workspace(copy, agents={"sweeper": reply}) as kb:
            for name in words:
                review = kb.review({name: {**columns[name], "type": "boolean"}}, whole=False)
                seen = sum(row.cells[name].value is True for row in review.rows)
                totals = [totals[0] + seen, totals[1] + len(clauses[name])]
                print(f"{name}: {seen} of {len(clauses[name])}", flush=True)
    print(f"all: {totals[0]} of {totals[1]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), json.loads(Path(sys.argv[3]).read_text()))
