"""Runs queries on a database that it is sent. It is a script, and imports nothing of hoptrace.

In: a line of JSON, then the database. Out: a line of JSON for each query, as soon as it has run.
"""

import json
import math
import sqlite3
import sys
import time
from decimal import Decimal, getcontext
from typing import Any

READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


class Sum:
    """In decimals: SQLite's own sum of many prices drifts, and it takes text for 0."""

    def __init__(self) -> None:
        self.total, self.count = Decimal(0), 0

    def step(self, value: Any, sign: int = 1) -> None:
        if isinstance(value, str | bytes):
            raise TypeError
        if value is not None:
            self.total += sign * Decimal(f"{value:.15g}" if isinstance(value, float) else value)
            self.count += sign

    def inverse(self, value: Any) -> None:
        self.step(value, -1)

    def value(self) -> Any:
        """Not an integer, which a division would round down, unless a float could not hold it."""
        is_long = 2**53 <= abs(self.total) < 2**63 and self.total == self.total.to_integral_value()
        return None if not self.count else int(self.total) if is_long else float(self.total)

    def finalize(self) -> Any:
        return self.value()


class Average(Sum):
    def value(self) -> Any:
        return float(self.total / self.count) if self.count else None


def plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(f"{value:.15g}")
    return value.hex() if isinstance(value, bytes) else value


def run(connection: sqlite3.Connection, query: str, limits: dict[str, Any]) -> dict[str, Any]:
    reads: set[tuple[Any, Any]] = set()

    def authorise(action: int, first: Any, second: Any, *_: Any) -> int:
        if action == sqlite3.SQLITE_READ:
            reads.add((first, second))
        return sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorise)
    cursor, room, is_capped = connection.execute(query), limits["bytes"], False
    rows: list[list[Any]] = []
    for row in cursor:
        room -= sum(len(value) if isinstance(value, str | bytes) else 8 for value in row)
        if is_capped := room < 0 or len(rows) == limits["rows"]:
            break
        rows.append(list(map(plain, row)))
    columns = [column[0] for column in cursor.description or ()]
    return {"columns": columns, "rows": rows, "capped": is_capped, "reads": list(reads)}


def main() -> None:
    asked, connection = json.loads(sys.stdin.buffer.readline()), sqlite3.connect(":memory:")
    deadline = time.monotonic() + asked["seconds"] + 1  # in case the caller is gone
    getcontext().prec = 60
    connection.deserialize(sys.stdin.buffer.read())
    connection.executescript(
        f"PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {asked['memory']}; PRAGMA query_only = ON;"
        "SELECT * FROM json_each('[]'), json_tree('[]');"  # their first use would look like a write
    )
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, asked["bytes"])
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    connection.create_window_function("sum", 1, Sum)
    connection.create_window_function("avg", 1, Average)
    for query in asked["queries"]:
        try:
            print(json.dumps(run(connection, query, asked)), flush=True)
        except (sqlite3.Error, MemoryError) as error:
            print(json.dumps({"error": str(error) or "out of memory"}), flush=True)
            return


if __name__ == "__main__":
    main()
