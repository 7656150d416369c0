"""A process that runs read queries, so that the engine's crashes end nothing else.

It is run as a script, and imports nothing of ours, so that it starts quickly. Requests and replies are
pickles on its standard streams. A request is None, to close the database, or the arguments of `Reader.rows`.
A reply is None once the database is open, a tuple of column names, a list for each row, and then a bool
that says whether rows were left out. A text in place of any of these is an error, and ends the reply.
"""

import faulthandler
import math
import os
import pickle
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

# The engine's defaults are sized from the machine: most of its memory, and 8 TB of addresses.
SIZES: dict[str, Any] = {"buffer_pool_size": 1 << 30, "max_db_size": 1 << 38}
# A connection caches each query's plan, which makes a small query four times faster.
QUERIES_PER_CONNECTION = 500
ORPHAN_SECONDS = 5
TOO_BIG = "One row is too big."
_ENGINE_KEYS = frozenset({"_ID", "_LABEL", "_SRC", "_DST"})


class Reader:
    def __init__(self) -> None:
        self._database: Any = None
        self._connection: Any = None
        self._queries = 0

    def rows(
        self, path: str, cypher: str, parameters: dict[str, Any], seconds: float, most: int, room: float
    ) -> Iterator[bytes]:
        connection = self._connect(path)
        yield pickle.dumps(None)  # the query's clock starts here
        # If the caller is killed, nobody else would stop a runaway query. This needs no GIL.
        faulthandler.dump_traceback_later(min(seconds, 1e6) + ORPHAN_SECONDS, exit=True)
        connection.set_query_timeout(max(1, round(min(seconds, 1e6) * 1000)))
        with connection.execute(cypher, parameters) as result:
            yield pickle.dumps(tuple(result.get_column_names()))
            sent = 0
            while sent < most and result.has_next():
                row = pickle.dumps([_plain(value) for value in result.get_next()])
                if (room := room - len(row)) < 0:
                    yield pickle.dumps(True if sent else TOO_BIG)
                    return
                yield row
                sent += 1
            yield pickle.dumps(bool(result.has_next()))

    def close(self) -> None:
        self.disconnect()
        if self._database:
            self._database.close()
            self._database = None

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection, self._queries = None, 0

    def _connect(self, path: str) -> Any:
        import ladybug

        if self._queries == QUERIES_PER_CONNECTION:
            self.disconnect()
        self._database = self._database or ladybug.Database(path, read_only=True, **SIZES)
        self._connection = self._connection or ladybug.Connection(self._database)
        self._queries += 1
        return self._connection


def _plain(value: Any) -> Any:
    """Converts to JSON, dropping the engine's internal ids, which change between builds."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case str() | int() | float() | None:
            return value
        case dict() if "_LABEL" in value:
            kept = {k: _plain(v) for k, v in value.items() if k not in _ENGINE_KEYS and v is not None}
            return {"_label": value["_LABEL"], **kept}
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case Decimal():
            return int(value) if value == int(value) else float(value)
    return str(value)


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the engine prints must not enter a reply
    requests, reader = os.fdopen(0, "rb"), Reader()
    while requests.peek(1):
        if (request := pickle.load(requests)) is None:
            reader.close()
            replies.write(pickle.dumps(None))
        else:
            try:
                for number, part in enumerate(reader.rows(*request)):
                    replies.write(part)
                    if number == 0:
                        replies.flush()
            except Exception as error:  # the engine raises many kinds, and each is the query's failure
                replies.write(pickle.dumps(str(error) or type(error).__name__))
                reader.disconnect()
            faulthandler.cancel_dump_traceback_later()
        replies.flush()


if __name__ == "__main__":
    main()
