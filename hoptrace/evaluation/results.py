"""Saves each question's result when it completes, so that an interrupted run can resume."""

import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from dataclasses import asdict
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.evaluation.datasets import Example
from hoptrace.evaluation.examiner import Scored


class Results:
    """A saved result is reused only for the same question, labels and `conditions`."""

    def __init__(self, file: Path | None, conditions: str) -> None:
        self._file, self._conditions = file, conditions
        self._kept = _read(file) if file and file.exists() else {}
        self._writing = threading.Lock()

    def get(self, example: Example) -> Scored | None:
        return self._kept.get(self._key(example))

    def lacking(self, examples: Sequence[Example]) -> list[Example]:
        return [example for example in dict.fromkeys(examples) if self.get(example) is None]

    def complete(
        self,
        examples: Sequence[Example],
        score: Callable[[Example], Scored],
        jobs: int,
        on_progress: Callable[[int, int], None],
    ) -> list[Scored]:
        def work(example: Example) -> None:
            self._keep(example, score(example))

        pool = ThreadPoolExecutor(jobs)
        # The context carries the limit on cost into each thread.
        futures = [pool.submit(copy_context().run, work, example) for example in self.lacking(examples)]
        try:
            for done, future in enumerate(as_completed(futures), start=1):
                future.result()
                on_progress(done, len(futures))
        except Exception:
            pool.shutdown(cancel_futures=True)  # calls in flight are paid for: let them finish and save
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return [self._kept[self._key(example)] for example in examples]

    def _key(self, example: Example) -> str:
        return content_id(self._conditions, asdict(example))

    def _keep(self, example: Example, result: Scored) -> None:
        key = self._key(example)
        with self._writing:
            self._kept[key] = result
            if self._file:
                with self._file.open("a", encoding="utf-8") as out:
                    print(json.dumps({"key": key, **asdict(result)}, ensure_ascii=False), file=out)


def _read(file: Path) -> dict[str, Scored]:
    whole, end, torn = file.read_bytes().rpartition(b"\n")
    try:
        records = [json.loads(line) for line in whole.split(b"\n") if line.strip()]
        kept = {record.pop("key"): Scored(**record) for record in records}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{file} does not hold results of `eval`. Move it, or name another --out."
        ) from error
    if torn:  # the run was killed in the middle of a line
        file.write_bytes(whole + end)
    return kept
