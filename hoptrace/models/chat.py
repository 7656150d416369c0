"""The gateway: every chat call passes through `Chat.ask`."""

import copy
import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, Self, runtime_checkable
from urllib.parse import urlsplit

from pydantic import BaseModel, SecretStr

from hoptrace.domain.errors import ModelError
from hoptrace.domain.usage import Call, Usage, Work
from hoptrace.models import budget
from hoptrace.models.completion import Completion, OnText
from hoptrace.models.prices import Price
from hoptrace.models.replies import BadReply, CutOff, CutWhileThinking, PromptTooLong, R, outline, parse_reply
from hoptrace.models.reply_bounds import bounding_hooks
from hoptrace.models.runnables import ChatRunnable
from hoptrace.models.service import TEMPLATE_TOKENS, Service, all_text
from hoptrace.models.tokens import cautious_tokens
from hoptrace.prompts.prompt import Prompt

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

__all__ = ["BadReply", "Chat", "ReplyCache", "connect"]

UNKNOWN_CONTEXT = 16_384  # tokens, for a model with no profile: what the docs prescribe for a local server
LARGEST_DEFAULT_CONTEXT = 128_000  # more would let one question cost dollars unasked
SMALLER = 0.6  # of a prompt that its server found too long
LEAST_ROOM = 100  # tokens; less holds no evidence
RETRY_TOKENS = 80  # for the line that says why the last try failed


class ReplyCache(Protocol):
    def get(self, key: str, documents: tuple[str, ...]) -> str | None:
        """The cached reply for `key`. A hit is also retained for as long as all of `documents` exist."""

    def put(self, key: str, reply: str, documents: tuple[str, ...]) -> None: ...


@runtime_checkable
class CallLog(Protocol):
    """A cache that is one too hears of each call as it ends."""

    def log(self, call: Call) -> None: ...


def connect(
    name: str, base_url: str | None = None, api_key: str | None = None, timeout: float = 300
) -> "BaseChatModel":
    """A client for an OpenAI-compatible server. It opens no connection until it is asked something."""
    from hoptrace.models.openai_client import RedactingChatOpenAI, StreamingClient

    # LangChain knows which of OpenAI's models only the Responses API serves. Other servers may lack that API.
    is_openai = base_url is None or urlsplit(base_url).hostname == "api.openai.com"
    return RedactingChatOpenAI(
        model=name,
        base_url=base_url,
        api_key=SecretStr(api_key or "none"),  # local servers need no key, but the client requires one
        timeout=timeout,
        max_retries=0,
        http_client=StreamingClient(event_hooks=bounding_hooks(timeout)),
        use_responses_api=None if is_openai else False,
    )


class Chat:
    """Safe to share between threads.

    `model` may be a function that makes the model, which puts off its imports until the first call.
    `backoff` is the wait in seconds before the first retry; it doubles after that.
    `timeout` bounds each whole call, in seconds.
    `effort` is the `reasoning_effort` setting.
    """

    def __init__(
        self,
        model: "ChatRunnable | Callable[[], ChatRunnable]",
        name: str,
        cache: ReplyCache | None = None,
        price: Price | None = None,
        backoff: float = 0.5,
        timeout: float | None = None,
        effort: str | None = None,
    ) -> None:
        self.name = name
        self.price = price
        self._cache = cache
        self._work: Work = "indexing"
        self._effort = effort
        self._context_tokens: int | None = None
        make = model if callable(model) and not hasattr(model, "invoke") else lambda: model
        self._service = Service(make, name, price, backoff, timeout, effort)  # type: ignore[arg-type]

    def for_questions(self, context_tokens: int | None = None) -> Self:
        """The same model and connection, whose calls are counted as asking, and held to its context."""
        chat = copy.copy(self)
        chat._work, chat._context_tokens = "asking", context_tokens
        return chat

    @property
    def context_tokens(self) -> int:
        return self._context_tokens or min(self._own_context() or UNKNOWN_CONTEXT, LARGEST_DEFAULT_CONTEXT)

    def room(self, prompt: Prompt, reply_model: type[BaseModel]) -> int:
        """The tokens that the context has left beside this prompt and its reply, by the cautious count."""
        taken = _prompt_tokens(prompt, reply_model) + RETRY_TOKENS + self._thinking_in_context()
        return self.context_tokens - taken - self._reply_room(prompt)

    def ask_within(
        self,
        make: Callable[[int], Prompt],
        reply_model: type[R],
        tries: int = 3,
        on_text: OnText | None = None,
    ) -> R:
        """`make(room)` adds at most `room` tokens to `make(0)`. After an overflow it is given less."""
        least = make(0)
        room = self.room(least, reply_model)
        while True:
            prompt = make(max(room, 1))
            try:
                return self.ask(prompt, reply_model, tries, on_text)
            except PromptTooLong:
                added = cautious_tokens(prompt.material) - cautious_tokens(least.material)
                if (room := int(SMALLER * min(room, added))) < LEAST_ROOM:
                    raise

    def ask(self, prompt: Prompt, reply_model: type[R], tries: int = 3, on_text: OnText | None = None) -> R:
        """With `on_text` the call streams: it gets the raw reply so far, on the caller's thread.

        A retry starts the text again. A cache hit, or a server that cannot stream, gives it nothing.
        """
        if (reply := self.recall(prompt, reply_model)) is None:
            reply = self.ask_uncached(prompt, reply_model, tries, on_text)
            self.remember(prompt, reply)
        return reply

    def ask_uncached(
        self, prompt: Prompt, reply_model: type[R], tries: int = 3, on_text: OnText | None = None
    ) -> R:
        """Ask without reading or writing the cache."""
        attempt, has_had_more_room = prompt, False
        if self._work == "asking":
            if (room := self.room(prompt, reply_model)) < 0:
                raise PromptTooLong(
                    f"A prompt of the {prompt.agent} is {-room:,} tokens too long for a context of"
                    f" {self.context_tokens:,}.",
                    "Shorten the question or the instructions, or raise HOPTRACE_CONTEXT_TOKENS.",
                    public="The question is too long for the model.",
                )
            attempt = replace(prompt, reply_tokens=min(prompt.reply_tokens, self._reply_room(prompt) + room))
        while True:
            try:
                return self._ask_once(attempt, reply_model, on_text)
            except BadReply as problem:
                if not isinstance(problem, PromptTooLong):
                    budget.record(prompt.agent, Usage(bad_replies=1))
                tries -= 1
                if isinstance(problem, CutWhileThinking) and not has_had_more_room:
                    tries, has_had_more_room = max(tries, 1), True  # the cap was at fault, not the model
                if tries <= 0 or isinstance(problem, PromptTooLong):
                    self._log(failure=f"The model {self.name} gave no usable reply (at its last call).")
                    raise type(problem)(f"The model {self.name} gave no usable reply: {problem}.") from None
                # At temperature 0 the same prompt would fail in the same way.
                attempt = replace(
                    attempt,
                    instructions=f"{prompt.instructions}\n\nYour last try failed: {problem}.",
                    reply_tokens=attempt.reply_tokens * (2 if isinstance(problem, CutOff) else 1),
                )

    def recall(self, prompt: Prompt, reply_model: type[R]) -> R | None:
        stored = self._cache.get(self._key(prompt, reply_model), prompt.documents) if self._cache else None
        if stored is None:
            return None
        budget.record(prompt.agent, Usage(cache_hits=1))
        return reply_model.model_validate_json(stored)

    def remember(self, prompt: Prompt, reply: BaseModel) -> None:
        if self._cache:
            stored = reply.model_dump_json(by_alias=True, exclude_unset=True)
            self._cache.put(self._key(prompt, type(reply)), stored, prompt.documents)

    def estimate(self, prompt: Prompt, reply_model: type[BaseModel], output_tokens: int) -> Usage:
        """The call's estimated usage. Makes no call."""
        return self._service.priced(self._service.estimated_input(prompt, reply_model), output_tokens)

    def priced(self, input_tokens: int, output_tokens: int) -> Usage:
        return self._service.priced(input_tokens, output_tokens)

    def worst_case(self, prompt: Prompt, reply_model: type[BaseModel]) -> Usage:
        """The maximum usage, which the budget must cover before the call is made."""
        return self._service.worst_case(prompt, reply_model)

    def _own_context(self) -> int | None:
        """The least that a model inside it takes, of those that say."""
        return min(filter(None, (model.context_tokens for model in self._service.models)), default=None)

    def _thinking_in_context(self) -> int:
        """With no profile, the context is one window for the prompt, the thinking and the reply."""
        if not self._effort or all(model.profile for model in self._service.models):
            return 0
        return min(self._service.thinking.stated_tokens, self.context_tokens // 4)

    def _reply_room(self, prompt: Prompt) -> int:
        return min(prompt.reply_tokens, self.context_tokens // 4)

    def _ask_once(self, prompt: Prompt, reply_model: type[R], on_text: OnText | None) -> R:
        try:
            thinking = self._service.thinking.tokens
        except ModelError as error:  # it is not set up
            self._log(failure=str(error))
            raise
        completion = self._complete(prompt, reply_model, thinking, on_text)
        if completion.ending == "refused":
            raise BadReply("the model refused, or a content filter stopped it")
        if completion.ending == "context full":
            raise PromptTooLong("the prompt left too little of its context for the reply")
        if completion.ending == "cut off":
            has_grown = self._service.thinking.grow_after(completion, thinking)
            raise (CutWhileThinking if has_grown else CutOff)("the reply was cut off at the token limit")
        return parse_reply(completion.text, reply_model)

    def _complete(
        self, prompt: Prompt, reply_model: type[BaseModel], thinking: int, on_text: OnText | None
    ) -> Completion:
        try:
            return self._service.complete(prompt, reply_model, thinking, on_text, self._log)
        except PromptTooLong:
            # Some servers, such as vLLM, refuse a cap that the context cannot hold beside the prompt.
            spare = max(0, self.context_tokens - _prompt_tokens(prompt, reply_model) - prompt.reply_tokens)
            if spare >= thinking:
                raise
        completion = self._service.complete(prompt, reply_model, spare, on_text, self._log)
        return replace(completion, ending="context full") if completion.ending == "cut off" else completion

    def _log(self, usage: Usage | None = None, failure: str | None = None, is_late: bool = False) -> None:
        if isinstance(self._cache, CallLog):
            self._cache.log(Call(self.name, self._work, usage or Usage(), failure, is_late))

    def _key(self, prompt: Prompt, reply_model: type[BaseModel]) -> str:
        parts = [self.name, prompt.cached_as or prompt.instructions, prompt.material, outline(reply_model)]
        parts += [self._effort] if self._effort else []  # with none, the keys of earlier releases hold
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _prompt_tokens(prompt: Prompt, reply_model: type[BaseModel]) -> int:
    return cautious_tokens(all_text(prompt, reply_model)) + TEMPLATE_TOKENS
