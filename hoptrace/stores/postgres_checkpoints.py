"""Threads in the Postgres database that `thread_store` names. It needs the `postgres` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from hoptrace.domain.errors import StoreError
from hoptrace.stores.checkpoints import OF_A_GRAPH, TURNS_KEPT, Pruned, state_serializer

CONNECT_SECONDS = 5
MAX_CONNECTIONS = 8

_OLDEST_KEPT = """SELECT checkpoint_id FROM checkpoints
WHERE thread_id = %s AND checkpoint_ns = '' AND metadata ->> 'source' = 'input'
ORDER BY checkpoint_id DESC LIMIT 1 OFFSET %s"""
_VALUES_OF = """SELECT checkpoint_ns, key, value
FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions') WHERE thread_id = %(thread)s"""
_OLDER = f'(checkpoint_id COLLATE "C" < %(oldest)s AND {OF_A_GRAPH})'
# Checkpoints share their values, so a value goes only with the last one that names it.
_PRUNE = (
    f"""DELETE FROM checkpoint_blobs WHERE thread_id = %(thread)s AND (checkpoint_ns, channel, version) IN
    ({_VALUES_OF} AND {_OLDER} EXCEPT {_VALUES_OF} AND NOT {_OLDER})""",
    f"DELETE FROM checkpoint_writes WHERE thread_id = %(thread)s AND {_OLDER}",
    f"DELETE FROM checkpoints WHERE thread_id = %(thread)s AND {_OLDER}",
    """UPDATE checkpoints SET parent_checkpoint_id = NULL
    WHERE thread_id = %(thread)s AND parent_checkpoint_id COLLATE "C" < %(oldest)s""",
)


class PostgresCheckpoints(Pruned, PostgresSaver):
    def latest_checkpoints(self, prefix: str = "") -> dict[str, str]:
        with self._cursor() as cursor:
            cursor.execute(
                "SELECT thread_id, max(checkpoint_id) AS id FROM checkpoints"
                " WHERE starts_with(thread_id, %s) GROUP BY thread_id",
                (prefix,),
            )
            return {row["thread_id"]: row["id"] for row in cursor}

    def prune_thread(self, thread: str) -> None:
        with self._cursor() as cursor, cursor.connection.transaction():
            if oldest := cursor.execute(_OLDEST_KEPT, (thread, TURNS_KEPT - 1)).fetchone():
                for sql in _PRUNE:
                    cursor.execute(sql, {"thread": thread, "oldest": oldest["checkpoint_id"]})


@contextmanager
def postgres_checkpoints(url: str) -> Iterator[PostgresCheckpoints]:
    options: dict[str, Any] = {
        "autocommit": True,
        "row_factory": dict_row,
        "connect_timeout": CONNECT_SECONDS,
    }
    try:
        # A pool would hide the cause of a failure, and retry it for half a minute.
        with psycopg.connect(url, **options) as connection:
            connection.execute("SELECT pg_advisory_lock(hashtext('hoptrace setup'))")  # until it closes
            PostgresSaver(cast(Any, connection)).setup()
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise StoreError(
            f"Cannot use Postgres for threads: {cause}.", "Check HOPTRACE_THREAD_STORE."
        ) from None
    except psycopg.Error as error:  # its message may quote the URL, with the password
        raise StoreError(
            f"Cannot use Postgres for threads ({type(error).__name__}).", "Check HOPTRACE_THREAD_STORE."
        ) from None
    with ConnectionPool(
        url,
        kwargs=options,
        min_size=1,
        max_size=MAX_CONNECTIONS,
        timeout=2 * CONNECT_SECONDS,
        check=ConnectionPool.check_connection,
    ) as pool:
        yield PostgresCheckpoints(cast(Any, pool), serde=state_serializer())
