"""Threads as a person reads them again: each with a title, and the whole answers of its turns.

Every checkpoint of a graph copies all of its state, so these are not in the state. They are saved once, in
namespaces of their own under the thread's id, and so go wherever the thread goes and are deleted with it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint

from hoptrace.domain.answers import Answer
from hoptrace.domain.conversations import LONGEST_TITLE, Exchange
from hoptrace.domain.errors import UsageError
from hoptrace.domain.reports import Thread
from hoptrace.stores.checkpoints import EXCHANGES, TITLE, Checkpoints, UnreadableThread, place, saved_at
from hoptrace.stores.ledger.json_forms import json_form
from hoptrace.stores.shared_checkpoints import NamespacedSaver


@dataclass(frozen=True)
class History:
    saver: BaseCheckpointSaver[Any]

    def threads(self) -> list[Thread]:
        """The last used first."""
        if not isinstance(self.saver, Checkpoints | NamespacedSaver):
            raise UsageError(
                "The checkpointer that you passed may hold other graphs' threads. List and delete them there."
            )
        latest = sorted(self.saver.latest_checkpoints().items(), key=lambda pair: pair[1], reverse=True)
        return [Thread(name, saved_at(id), self.title(name)) for name, id in latest]

    def title(self, thread: str) -> str:
        """The one that it was given, else its first question. It is empty until a question is answered."""
        try:
            if title := self._values(thread, TITLE).get("title"):
                return str(title)
            first = next((exchange.question for exchange in self.exchanges(thread)), "")
            return " ".join(first.split())[:LONGEST_TITLE]
        except UnreadableThread:  # it must still be listed, so that it can be deleted
            return f"{thread} (damaged)"

    def rename(self, thread: str, title: str) -> None:
        former = self.saver.get(place(thread, TITLE))
        self.put(place(thread, TITLE), {"title": title}, former["id"] if former else None)

    def delete(self, thread: str) -> None:
        self.saver.delete_thread(thread)

    def exchanges(self, thread: str) -> list[Exchange]:
        """The oldest first. Of a turn that was run on the graph itself, only the messages are known."""
        try:
            saved = [own.checkpoint["channel_values"] for own in self.saver.list(place(thread, EXCHANGES))]
            found = [
                (own["messages"], json_form(Exchange).validate_json(own["exchange"]))
                for own in reversed(saved)
            ]
        except (ValueError, NotImplementedError) as error:
            raise UnreadableThread("This conversation is damaged, and can only be deleted.") from error
        whole, asked = {count for count, _ in found}, ""
        for count, message in enumerate(self._values(thread).get("messages", ()), 1):
            if message.type == "human":
                asked = message.text
            elif message.type == "ai" and count not in whole:
                understood = message.response_metadata.get("question") or asked
                answer, removals = (
                    Answer(message.text, question=understood),
                    message.response_metadata.get("removals"),
                )
                found.append((count, Exchange(asked, answer, removals=removals)))
        return [exchange for _, exchange in sorted(found, key=lambda pair: pair[0])]

    def add(self, thread: str, exchange: Exchange, messages: int) -> None:
        """`messages` is how many the thread held once it was answered, which gives it its place."""
        stored = json_form(Exchange).dump_json(exchange).decode()
        self.put(place(thread, EXCHANGES), {"exchange": stored, "messages": messages})
        if self._values(thread, TITLE) == {"title": ""}:  # so that a list of threads need not read them
            self.rename(thread, self.title(thread))

    @contextmanager
    def in_use(self, thread: str) -> Iterator[None]:
        """A run saves all the messages again at each step, which would undo a deletion or a purge.

        So the thread gets a title first, if only an empty one. Where that is gone afterwards, so must it be.
        """
        if not self._values(thread, TITLE):
            self.rename(thread, "")
        try:
            yield
        finally:
            if is_deleted := not self._values(thread, TITLE):
                self.delete(thread)
        if is_deleted:
            raise UsageError("The conversation was deleted while this question was answered. Ask again.")

    def put(self, where: RunnableConfig, values: dict[str, Any], id: str | None = None) -> None:
        """Saves one checkpoint. With the `id` of an earlier one, it takes that one's place."""
        checkpoint = empty_checkpoint()
        checkpoint["id"], checkpoint["channel_values"] = id or checkpoint["id"], values
        checkpoint["channel_versions"] = {key: self.saver.get_next_version(None, None) for key in values}
        self.saver.put(where, checkpoint, {"source": "update", "step": 0}, checkpoint["channel_versions"])

    def _values(self, thread: str, namespace: str = "") -> dict[str, Any]:
        saved = self.saver.get(place(thread, namespace))
        return saved["channel_values"] if saved else {}
