"""Latency and cache hits of each question and indexing run. No text is stored, so none needs purging."""

import logging
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.usage import Usage
from hoptrace.stores.ledger.calls import Calls
from hoptrace.stores.ledger.database import Database

log = logging.getLogger(__name__)

# `route` is NULL for work that answers no question. `calls.py` counts calls and tokens, so only rows of
# format 1 hold any. The `cost` of a later row is there for the warning about costly questions.
SCHEMA = """
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, route TEXT, seconds REAL, calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cache_hits INTEGER NOT NULL, cost REAL
);
"""
QUESTION_TIMEOUT_SECONDS, CLOSE_TIMEOUT_SECONDS = 0.05, 2.0


@dataclass(frozen=True, slots=True)
class QuestionRun:
    route: str
    seconds: float
    cost: float | None


@dataclass(frozen=True)
class Runs:
    database: Database
    _unwritten: SimpleQueue[tuple[object, ...]] = field(default_factory=SimpleQueue)

    def add_question(self, route: str, seconds: float, usage: Usage) -> None:
        """Does not block an answer: if the ledger is locked, the row is buffered until the next write."""
        self._unwritten.put((route, seconds, usage.cache_hits, usage.cost))
        self._flush(QUESTION_TIMEOUT_SECONDS)

    def add_indexing(self, usage: Usage) -> None:
        """Its calls were counted as they ended."""
        if usage.cache_hits:
            self._insert([(None, None, usage.cache_hits, None)])

    def close(self) -> None:
        if not self._unwritten.empty() and (problem := self._flush(CLOSE_TIMEOUT_SECONDS)):
            log.warning(f"`status` will not count the last questions. {problem}")

    def latest(self, most: int) -> list[QuestionRun]:
        sql = "SELECT route, seconds, cost FROM runs WHERE route NOT NULL ORDER BY number DESC LIMIT ?"
        return [QuestionRun(*row) for row in self.database.rows(sql, most)]

    def total(self, of_questions: bool) -> tuple[int, Usage]:
        """How many runs there are, and all that was spent, by failed runs too."""
        [(count, *sums, cost, unpriced)] = self.database.rows(
            "SELECT count(*), total(calls), total(input_tokens), total(output_tokens), total(cache_hits),"
            " sum(cost) FILTER (WHERE calls), total(calls) FILTER (WHERE cost IS NULL)"
            " FROM runs WHERE (route NOT NULL) = ?",
            of_questions,
        )
        calls, input_tokens, output_tokens, cache_hits = map(int, sums)
        of_rows = Usage(calls, input_tokens, output_tokens, cache_hits, cost, unpriced_calls=int(unpriced))
        return count, of_rows + Calls(self.database).total("asking" if of_questions else "indexing")

    def model_failures(self) -> list[str]:
        return Calls(self.database).failures()

    def _flush(self, timeout: float) -> WorkspaceError | None:
        rows = []
        try:
            while True:
                rows.append(self._unwritten.get_nowait())
        except Empty:
            pass
        try:
            with self.database.write(timeout):
                self._insert(rows)
        except WorkspaceError as error:
            for row in rows:
                self._unwritten.put(row)
            return error
        return None

    def _insert(self, rows: list[tuple[object, ...]]) -> None:
        self.database.run_many("INSERT INTO runs VALUES (NULL, ?, ?, 0, 0, 0, ?, ?)", rows)
