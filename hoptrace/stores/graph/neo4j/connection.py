"""A connection to one Neo4j database, with transaction retries and one-line errors."""

import logging
import pickle
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from hoptrace.domain.errors import HoptraceError, QueryError, StoreError
from hoptrace.domain.graph import Json, Row, Rows
from hoptrace.stores.graph.neo4j.values import plain
from hoptrace.stores.graph.store import MEGABYTE, Limits

CONNECT_SECONDS = 4.0
# Deadlocks, leader changes and dropped connections are tried again for this long.
RETRY_SECONDS = 4.0

# Without a handler, Python would print each of the driver's retries.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Login:
    uri: str
    database: str | None  # None is the user's home database
    username: str
    password: str | None = field(repr=False)


class Connection:
    """Connects on first use. Safe to share between threads."""

    def __init__(self, login: Login) -> None:
        self.place = f"{login.uri}/{login.database}" if login.database else login.uri
        self._login = login
        self._driver: neo4j.Driver | None = None
        self._opening = threading.Lock()

    def query(self, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        """In a read transaction, where the server itself refuses writes."""

        @neo4j.unit_of_work(timeout=max(limits.seconds, 0.001))
        def fetch(transaction: neo4j.ManagedTransaction) -> Rows:
            result = transaction.run(cypher, dict(parameters))
            rows = _within(limits, result)
            result.consume()
            return rows

        with self._session(fetch_size=min(limits.rows + 1, 10_000)) as session:
            try:
                return session.execute_read(fetch)
            except Neo4jError as error:
                if problem := _query_problem(error, limits):
                    raise QueryError(problem) from error
                raise
            except (TypeError, ValueError, OverflowError) as error:
                raise QueryError(f"Neo4j cannot take one of the parameters: {error}") from error

    def read(self, cypher: str, **parameters: object) -> list[neo4j.Record]:
        """For hoptrace's own statements, with the driver's own types."""
        with self._session() as session:
            return session.execute_read(lambda transaction: list(transaction.run(cypher, parameters)))

    def write(self, cypher: str, **parameters: object) -> list[neo4j.Record]:
        with self._session() as session:
            return session.execute_write(lambda transaction: list(transaction.run(cypher, parameters)))

    def close(self) -> None:
        if driver := self._driver:
            self._driver = None
            driver.close()

    @contextmanager
    def _session(self, **options: Any) -> Iterator[neo4j.Session]:
        try:
            driver = self._opened()
            # Bookmarks give read-your-writes consistency on a cluster's replicas.
            bookmarks = driver.execute_query_bookmark_manager
            with driver.session(
                database=self._login.database, bookmark_manager=bookmarks, **options
            ) as session:
                yield session
        except (Neo4jError, DriverError, OSError) as error:
            raise self._explained(error) from error

    def _opened(self) -> neo4j.Driver:
        login = self._login
        with self._opening:
            if self._driver is None:
                driver = neo4j.GraphDatabase.driver(
                    login.uri,
                    auth=(login.username, login.password) if login.password else None,
                    connection_timeout=CONNECT_SECONDS,
                    connection_acquisition_timeout=2 * CONNECT_SECONDS,
                    max_transaction_retry_time=RETRY_SECONDS,
                    initial_retry_delay=0.2,
                    notifications_min_severity="OFF",
                    telemetry_disabled=True,
                )
                try:  # with no retry: a server that has never answered is more likely a wrong address
                    with driver.session(
                        database=login.database, default_access_mode=neo4j.READ_ACCESS
                    ) as session:
                        session.run("RETURN 1").consume()
                except BaseException:
                    driver.close()
                    raise
                self._driver = driver
            return self._driver

    def _explained(self, error: Exception) -> HoptraceError:
        login, code = self._login, error.code or "" if isinstance(error, Neo4jError) else ""
        if isinstance(error, AuthError) or code.endswith(("AuthenticationRateLimit", "CredentialsExpired")):
            problem = f"refused the login of {login.username}."
            way_out = "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        elif code.endswith("DatabaseNotFound"):
            problem = f"has no database named {login.database}."
            way_out = "Check the name in the URL, or NEO4J_DATABASE."
        elif isinstance(error, Neo4jError):
            problem, way_out = f"failed: {' '.join(str(error.message).split())}", ""
        else:
            problem = "cannot be reached."
            way_out = "Check the address and that the server runs, then run this again."
        return StoreError(f"Neo4j at {login.uri} {problem}", way_out)


def _within(limits: Limits, records: Iterable[neo4j.Record]) -> Rows:
    rows: list[Row] = []
    room = limits.result_mb * MEGABYTE
    for record in records:
        values = [plain(value) for value in record]
        if len(rows) == limits.rows or (room := room - len(pickle.dumps(values))) < 0:
            if not rows:
                raise QueryError(limits.too_big)
            return Rows(rows, capped=True)
        rows.append(dict(zip(record.keys(), values, strict=True)))
    return Rows(rows)


def _query_problem(error: Neo4jError, limits: Limits) -> str | None:
    """The message for an error in the query. None for a server error, which query repair cannot fix."""
    code = error.code or ""
    if "TransactionTimedOut" in code:
        return limits.too_slow
    is_the_querys = (
        ".Statement.",
        ".Procedure.",
        ".Schema.",
        "Memory",
        "StackOverFlow",
        "Security.Forbidden",
    )
    return " ".join(str(error.message).split()) if any(part in code for part in is_the_querys) else None
