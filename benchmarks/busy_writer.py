"""Searches and queries while another process indexes one small document after another, with no pause.

python -m benchmarks.busy_writer [--readers 4] [--seconds 30]
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from tempfile import TemporaryDirectory

import numpy as np
from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support.needs import EXAMPLE


def keep_writing(folder, written):
    with Workspace(folder) as kb:
        for number in count():
            kb.index(Document(f"The tide gauge read {number} centimetres at noon.", id=f"log-{number}"))
            written.value += 1


def keep_reading(kb, seconds):
    waits, until = [], time.monotonic() + seconds
    while (started := time.monotonic()) < until:
        assert kb.search("Who designed Colossus?") and kb.cypher("MATCH (d:Document) RETURN d.id").rows
        waits.append(time.monotonic() - started)
    return waits


def report(title, kb, readers, seconds):
    with ThreadPoolExecutor(readers) as pool:
        each = list(pool.map(keep_reading, [kb] * readers, [seconds] * readers))
    waits = [wait for own in each for wait in own]
    p95, fewest = np.percentile(waits, 95), min(map(len, each))
    print(f"{title}: {len(waits) / seconds:.1f} reads a second, p95 {p95:.2f} s, longest {max(waits):.2f} s;")
    print(f"  the reader with the fewest had {fewest} of {len(waits)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    processes = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, Workspace(folder, reranker="none") as kb:
        kb.index(EXAMPLE)
        keep_reading(kb, 1)
        report("no writer", kb, arguments.readers, arguments.seconds / 6)
        written = processes.Value("i", 0)
        writer = processes.Process(target=keep_writing, args=(folder, written))
        writer.start()
        while not written.value and writer.is_alive():
            time.sleep(0.1)
        report("a busy writer", kb, arguments.readers, arguments.seconds)
        assert writer.is_alive()
        print(f"{written.value} documents were indexed")
        writer.kill()
        writer.join()


if __name__ == "__main__":
    main()
