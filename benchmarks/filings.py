"""Does an answer cite the right reports of a series? `filings.py DATA_DIR [WORKSPACE]`

DATA_DIR holds `docs/`, and `questions.jsonl`, whose `files` is a glob for the reports that a question is
about.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from hoptrace import Workspace
from hoptrace.ingest.records import read_records


def main(data: Path, folder: str) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    with Workspace(folder) as workspace:
        workspace.index(data / "docs")
        for record in read_records(data / "questions.jsonl"):
            wanted = {str(file.resolve()) for file in (data / "docs").glob(record.text("files"))}
            question, kind = record.text("question"), "one report" if len(wanted) == 1 else "all reports"
            answer = workspace.ask(question)
            cited = {citation.document_id for citation in answer.citations}
            outcome = "abstained" if answer.abstained else "right" if wanted <= cited else "wrong"
            counts.update([(kind, outcome), ("all", outcome), (kind, "asked"), ("all", "asked")])
            counts[kind, "exactly those"] += cited == wanted
            if outcome != "right":
                print(
                    f"{outcome}: {question} {record.text('files')} {sorted(Path(id).stem for id in cited)}",
                    file=sys.stderr,
                )
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind:12} {outcome:14} {count:3}  {count / counts[kind, 'asked']:.0%}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else scratch)
