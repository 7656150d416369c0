"""Many clients ask `hoptrace serve` their own two-hop questions, while documents are being indexed.

python benchmarks/serving_load.py [--clients 32] [--seconds 60]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from tempfile import TemporaryDirectory

import httpx
import numpy as np

STEMS = [
    "".join(parts)
    for parts in product(["Bal", "Dor", "Fen", "Gri", "Hal", "Kor", "Lum", "Mar"], "aeiou", "nrst")
]


def case(stem):
    """Every name of one client holds its stem, so a piece of another's answer is easy to see."""
    firm, founder, town = f"{stem}ix Works", f"Edith {stem}sen", f"{stem}ville"
    records = [
        {"id": f"{stem}-firm", "title": firm, "text": f"{firm} is a company. It was founded by {founder}."},
        {"id": f"{stem}-founder", "title": founder, "text": f"{founder} was born in {town}."},
    ]
    return f"Where was the founder of {firm} born?", town, records


def keep_asking(url, stem, until):
    question, town, _ = case(stem)
    results = []
    with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
        while (started := time.monotonic()) < until:
            try:
                answer = client.post("/api/ask", json={"question": question}).raise_for_status().json()
            except httpx.HTTPError as error:
                print(error, file=sys.stderr)
                outcome = "errors"
            else:
                cited = {citation["document_id"].split("-")[0] for citation in answer["citations"]}
                is_own = answer["question"] == question and cited <= {stem}
                outcome = "mixed up" if not is_own else "right" if answer["short"] == town else "wrong"
            results.append((outcome, time.monotonic() - started))
    return results


def keep_indexing(client, until):
    number = 0
    while time.monotonic() < until:
        text = "\n\n".join(
            f"# Day {number}.{n}\n\nThe tide gauge read {n} centimetres at noon." for n in range(50)
        )
        report = client.post("/api/documents", files={"files": (f"log-{number}.md", text)}).raise_for_status()
        assert report.json()["added"] == 1
        number += 1
    return number


def measure(url, clients, seconds):
    stems = STEMS[:: len(STEMS) // clients][:clients]
    with (
        httpx.Client(base_url=url, timeout=600, trust_env=False) as client,
        ThreadPoolExecutor(clients) as pool,
    ):
        corpus = "\n".join(json.dumps(record) for stem in stems for record in case(stem)[2])
        client.post("/api/documents", files={"files": ("firms.jsonl", corpus)}).raise_for_status()
        client.post("/api/ask", json={"question": case(stems[0])[0]}).raise_for_status()  # loads the models
        started = time.monotonic()
        running = [pool.submit(keep_asking, url, stem, started + seconds) for stem in stems]
        indexed = keep_indexing(client, started + seconds)
        each = [future.result() for future in running]
        results = [result for own in each for result in own]
        took = time.monotonic() - started
    outcomes = Counter({"right": 0, "wrong": 0, "mixed up": 0, "errors": 0})
    outcomes.update(outcome for outcome, _ in results)
    p50, p95 = np.percentile([latency for _, latency in results], [50, 95])
    print(f"{clients} clients, {took:.0f} s, {indexed} documents indexed meanwhile: {dict(outcomes)}")
    print(f"{len(results) / took:.1f} answers a second, p50 {p50:.2f} s, p95 {p95:.2f} s")
    longest = max(latency for _, latency in results)
    print(f"each client got {min(map(len, each))} to {max(map(len, each))}; the longest wait {longest:.2f} s")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    return 0 if outcomes["right"] == len(results) else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32, choices=range(1, 121), metavar="N")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hoptrace", "serve", "--workspace", folder, "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(b"".join(server.stdout.readline() for _ in range(3)))["url"]
                return measure(url, arguments.clients, arguments.seconds)
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
