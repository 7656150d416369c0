"""Batches many items into one call. Each item is cached separately, so re-batching costs nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from hoptrace.domain.usage import Usage
from hoptrace.models.budget import BudgetSpent, record
from hoptrace.models.chat import Chat
from hoptrace.models.replies import BadReply, R
from hoptrace.prompts.prompt import Prompt

Item = TypeVar("Item")
Part = TypeVar("Part", bound=BaseModel)

TRIES_ALONE = 3


@dataclass(frozen=True)
class Batched(Generic[Item, R, Part]):
    chat: Chat
    prompt: Callable[[Sequence[Item]], Prompt]
    reply_model: type[R]
    part_model: type[Part]
    parts: Callable[[R, Sequence[Item]], Sequence[Part | None]]  # None for an item that the reply left out

    def ask(self, items: Sequence[Item]) -> Iterator[tuple[Item, Part | BadReply]]:
        """Yields each item with its part of the reply, in completion order."""
        missing = []
        for item in items:
            if (part := self.recall(item)) is None:
                missing.append(item)
            else:
                yield item, part
        yield from self._ask(missing, TRIES_ALONE)

    def recall(self, item: Item) -> Part | None:
        return self.chat.recall(self.prompt([item]), self.part_model)

    def _ask(self, items: Sequence[Item], tries: int) -> Iterator[tuple[Item, Part | BadReply]]:
        if not items:
            return
        alone = len(items) == 1
        try:
            # A failed batch is retried in halves, which also fixes a truncated reply or a context overflow.
            reply = self.chat.ask_uncached(self.prompt(items), self.reply_model, tries if alone else 1)
        except BudgetSpent:
            if alone:
                raise
            left_out = list(items)
        except BadReply as problem:
            if alone:
                yield items[0], problem
                return
            left_out = list(items)
        else:
            parts = list(zip(items, self.parts(reply, items), strict=True))
            answered = [(item, part) for item, part in parts if part is not None]
            for item, part in answered:
                self.chat.remember(self.prompt([item]), part)
            if not answered:
                record(self.prompt(items).agent, Usage(bad_replies=1))
            yield from answered
            left_out = [item for item, part in parts if part is None]

        if len(left_out) < len(items):
            yield from self._ask(left_out, tries)
        elif not alone:
            yield from self._ask(items[: len(items) // 2], tries)
            yield from self._ask(items[len(items) // 2 :], tries)
        elif tries > 1:
            yield from self._ask(items, tries - 1)
        else:
            yield items[0], BadReply(f"The model {self.chat.name} left it out of its reply.")
