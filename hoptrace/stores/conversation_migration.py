"""Turns the page's conversations, which format 2 kept in a file of their own, into threads."""

import json
import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from pydantic import TypeAdapter

from hoptrace.domain.answers import Answer
from hoptrace.domain.errors import WorkspaceError
from hoptrace.stores.checkpoints import EXCHANGES, TITLE, id_at, place
from hoptrace.stores.history import History
from hoptrace.stores.sqlite_damage import damage_in

Reply = Callable[[Answer, int, str], AIMessage]
_HAS_TABLES = "SELECT 1 FROM sqlite_schema WHERE name = 'exchanges'"
_CONVERSATIONS = "SELECT id, title, updated FROM conversations"
_EXCHANGES = "SELECT exchange FROM exchanges WHERE conversation = ? ORDER BY number"


def migrate_conversations(file: Path, history: History, reply: Reply) -> None:
    """The file goes last, so the next use finishes a run that was killed."""
    with FileLock(file.with_name("threads.lock")):
        if damage := damage_in(file, [], thorough=True):
            aside = file.rename(file.with_suffix(".damaged.sqlite"))
            logging.getLogger(__name__).warning(f"Earlier conversations are damaged ({damage}): see {aside}.")
        elif file.exists():  # else another process has done it
            try:
                with closing(sqlite3.connect(file, timeout=60)) as old:
                    has_tables = old.execute(_HAS_TABLES).fetchall()
                    for id, title, updated in old.execute(_CONVERSATIONS).fetchall() if has_tables else ():
                        exchanges = [stored for (stored,) in old.execute(_EXCHANGES, (id,))]
                        _migrate(history, id, title, datetime.fromisoformat(updated), exchanges, reply)
            except sqlite3.DatabaseError as error:
                raise WorkspaceError(f"Cannot read the conversations in {file}: {error}.") from error
            file.unlink()


def _migrate(
    history: History, name: str, title: str, updated: datetime, exchanges: list[str], reply: Reply
) -> None:
    """The checkpoints' ids come from `updated`, so a second run writes over the first and adds nothing."""

    def is_free(thread: str) -> bool:
        is_begun = history.saver.get(place(thread, EXCHANGES, id_at(updated, 1)))
        return bool(is_begun) or not any(history.saver.get(place(thread, part)) for part in ("", TITLE))

    thread = next(filter(is_free, (f"{name}-{number}" if number > 1 else name for number in count(1))))
    if history.saver.get(place(thread, TITLE)):  # it is written last
        return
    messages: list[AnyMessage] = []
    for number, stored in enumerate(exchanges, 1):
        with suppress(ValueError):  # one that is damaged is kept as it is, and says so when it is opened
            old = json.loads(stored)
            answer = TypeAdapter(Answer).validate_python(old["answer"])
            messages += [HumanMessage(old["question"]), reply(answer, old["removals"], old["filter"])]
        values = {"exchange": stored, "messages": len(messages)}
        history.put(place(thread, EXCHANGES), values, id_at(updated, number))
    history.put(place(thread), {"messages": messages}, id_at(updated, 0))
    history.put(place(thread, TITLE), {"title": title}, id_at(updated, 0))
