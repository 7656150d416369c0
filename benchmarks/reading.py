"""Times the reading of a folder of files, with no splitting or embedding.

python benchmarks/reading.py FOLDER [--rounds 3]
"""

import argparse
import time
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.ingest.files import read_file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    files = sorted(path for path in arguments.folder.rglob("*") if path.is_file())
    wall, cpu = [], []
    for _ in range(arguments.rounds):
        started, used = time.perf_counter(), time.process_time()
        items = [item for file in files for item in read_file(file)]
        wall.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    documents = [item for item in items if isinstance(item, Document)]
    pages = sum(len(document.page_starts) for document in documents)
    print(f"{len(documents)} documents, {pages} pages, {len(items) - len(documents)} failures")
    print(f"best of {arguments.rounds}: {min(wall):.2f} s, {min(cpu):.2f} s of CPU")


if __name__ == "__main__":
    main()
