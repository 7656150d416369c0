"""Kills indexing at random moments, and fills its disk.

    python -m benchmarks.crashes [--kills 50] [--small-disk DIR] [--old WORKSPACE]

Each time the workspace must open, pass its check, and end as a clean run does. The model is scripted.
DIR is an empty file system of some 30 MB, which this fills. With WORKSPACE, which has an earlier format,
it is the migration of a copy that is killed.
"""

import argparse
import random
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tests.support.chat_server import ChatServer
from tests.support.crashes import Migration, Trial
from tests.support.scripted_builder import scripted_builder

FREE_KILOBYTES = (8, 100, 400, 1000, 2000, 3000, 4000, 6000)


def kills(trial: Trial | Migration, folder: Path, count: int) -> Iterator[bool]:
    dice, done = random.Random(0), 0
    while done < count:
        trial.prepare(folder, is_update=done % 2 == 0)
        if trial.kill_at(share := dice.random(), folder):  # a run that ended first does not count
            done += 1
            left, faults = format_of(folder), trial.faults_after(folder)
            print(f"kill {done} at {share:.0%} left format {left}: {faults or 'sound'}", flush=True)
            yield not faults


def format_of(folder: Path) -> int:
    if not (folder / "ledger.sqlite").exists():
        return 0
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as ledger:
        return ledger.execute("PRAGMA user_version").fetchone()[0]


def full_disks(trial: Trial, disk: Path) -> Iterator[bool]:
    folder, ballast = disk / "kb", disk / "ballast"
    for number, free in enumerate(FREE_KILOBYTES):
        trial.prepare(folder, is_update=number % 2 == 0)
        ballast.write_bytes(bytes(max(0, shutil.disk_usage(disk).free - free * 1024)))
        process = trial.start(folder)
        process.join()
        ballast.unlink()
        faults = trial.faults_after(folder)
        print(f"{free} kB free, exit status {process.exitcode}: {faults or 'sound'}", flush=True)
        if process.exitcode or faults:
            yield process.exitcode == 1 and not faults
    shutil.rmtree(folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--small-disk", type=Path, metavar="DIR")
    parser.add_argument("--old", type=Path, metavar="WORKSPACE")
    arguments = parser.parse_args()
    if arguments.small_disk and shutil.disk_usage(arguments.small_disk).total > 100e6:
        parser.error(f"{arguments.small_disk} is on a disk of over 100 MB, which this would fill")
    with tempfile.TemporaryDirectory() as scratch, ChatServer(scripted_builder) as server:
        trial = Migration(Path(scratch), arguments.old) if arguments.old else Trial(Path(scratch), server)
        outcomes = (
            {"full disks": list(full_disks(trial, arguments.small_disk))} if arguments.small_disk else {}
        )
        outcomes["kills"] = list(kills(trial, Path(scratch, "kb"), arguments.kills))
    for name, sound in outcomes.items():
        print(f"{name}: {sum(sound)} of {len(sound)} sound")
    return 0 if all(map(all, outcomes.values())) else 1


if __name__ == "__main__":
    sys.exit(main())
