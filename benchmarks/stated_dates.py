"""How many contracts get the date that people labelled them with.

    python benchmarks/stated_dates.py FOLDER

FOLDER holds `docs/` and `labels.jsonl`, whose lines give a `file`, a `column` and a `value`.
"""

import json
import sys
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.ingest.files import read_file


def main(folder: Path) -> None:
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    pairs = [
        (label["value"], item.date)
        for label in labels
        if label["column"] == "agreement_date"
        for item in read_file(folder / "docs" / label["file"])
        if isinstance(item, Document)
    ]
    dated = [(wanted, found) for wanted, found in pairs if wanted]
    right = sum(found == wanted for wanted, found in dated)
    wrong = sum(found not in (wanted, None) for wanted, found in dated)
    print(f"of {len(dated)} with a labelled date: {right} right, {wrong} wrong, the rest none")
    print(f"of {len(pairs) - len(dated)} with none: {sum(bool(f) for w, f in pairs if not w)} were given one")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
