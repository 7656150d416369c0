"""Gets one chat completion, with retries, backoff and rate limit handling, within the budget."""

import json
import logging
import math
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import cached_property, partial
from queue import Empty, SimpleQueue
from typing import Protocol

from pydantic import BaseModel

from hoptrace.domain.errors import ModelError, UsageError, WorkspaceError
from hoptrace.domain.reports import RATE_LIMIT, RETRY, Progress
from hoptrace.domain.usage import Usage
from hoptrace.models import budget
from hoptrace.models.capabilities import Capabilities, capabilities_of
from hoptrace.models.completion import Completion, OnText
from hoptrace.models.dialect import Dialect
from hoptrace.models.prices import Price
from hoptrace.models.replies import BadReply, PromptTooLong, json_schema, outline
from hoptrace.models.request import Request
from hoptrace.models.runnables import ChatRunnable, models_in
from hoptrace.models.service_errors import Fault, Kind, diagnose, without_keys
from hoptrace.models.thinking import STATED_TOKENS, ThinkingRoom
from hoptrace.models.tokens import estimate_tokens, max_token_estimate
from hoptrace.prompts.prompt import Prompt

log = logging.getLogger(__name__)

TRIES = {Kind.RATE: 10, Kind.SERVER: 6, Kind.UNREACHABLE: 6, Kind.TIMEOUT: 4}
FIRST_CONNECTION_TRIES = 3  # a server that has never answered is more likely a wrong address
LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 300
TEMPLATE_TOKENS = 12  # what a chat template puts around two messages

_ERROR_MESSAGES = {  # the cause, and the way out
    Kind.KEY: ("refused the key ({}).", "Check {key}."),
    Kind.NO_MODEL: ("was not found ({}).", "Check its name, and {path}."),
    Kind.NO_QUOTA: ("has no quota left ({}).", "Add credit or wait for it to renew, then run again."),
    Kind.RATE: ("stays over its rate limit ({}).", "Lower --concurrency, or run again later."),
    Kind.REJECTED: ("rejected the request ({}).", ""),
    Kind.TIMEOUT: ("did not answer in time ({}).", "Raise HOPTRACE_TIMEOUT, or lower --concurrency."),
    Kind.UNREACHABLE: ("cannot be reached ({}).", "Check {address}, and that the server runs."),
    Kind.FLOOD: ("sent a reply without end ({}).", "Check its server."),
    Kind.SERVER: ("keeps failing ({}). Run again later.", ""),
}
_RETRY_CAUSES = {Kind.SERVER: "failed", Kind.UNREACHABLE: "cannot be reached", Kind.TIMEOUT: "took too long"}
_OPENAI_SETTINGS = {
    "key": "OPENAI_API_KEY",
    "address": "OPENAI_BASE_URL",
    "path": "that OPENAI_BASE_URL ends in /v1",
}
_OTHER_SETTINGS = {"key": "its provider's key", "address": "its address", "path": "its address"}


class OnEnd(Protocol):
    def __call__(
        self, usage: Usage | None = None, failure: str | None = None, is_late: bool = False
    ) -> None: ...


class Service:
    def __init__(
        self,
        model: Callable[[], ChatRunnable],
        name: str,
        price: Price | None,
        backoff: float,
        timeout: float | None,
        effort: str | None,
    ) -> None:
        self._connect = model
        self._name = name
        self._price = price
        self._backoff = backoff
        self._timeout = timeout or math.inf
        self._effort = effort
        self._dialect: Dialect | None = None
        self._has_answered = False
        self._rate_limited_until = 0.0  # a rate limit pauses every thread, not only the one that hit it
        self._warnings: set[str] = set()

    def complete(
        self, prompt: Prompt, form: type[BaseModel], thinking: int, on_text: OnText | None, on_end: OnEnd
    ) -> Completion:
        """`thinking` is added to the cap on the reply, as far as the limits on tokens and cost allow."""
        dialect = self._dialect or Dialect.of(self.models)
        worst_within = partial(self._worst_within, _most_input(prompt, form), prompt.reply_tokens, thinking)
        failures: list[Kind] = []
        while True:
            self._check_limits_can_hold(dialect)
            with budget.reserved(worst_within) as worst:
                while (quiet := self._rate_limited_until - time.monotonic()) > 0:
                    _report(RATE_LIMIT, f"The model is over its rate limit. Waiting {quiet:.0f} s.")
                    budget.pause(quiet)
                request = Request(prompt, form, dialect, worst.output_tokens, self.thinking.tokens > 0)
                outcome = self._try(request, on_text, on_end)
                if isinstance(outcome, Fault) and outcome.kind is Kind.CUT_OFF:
                    # The whole cap went on thinking, which may be billed.
                    outcome = Completion("", "cut off", self.estimated_input(prompt, form), request.cap)
                if usage := self._usage(request, outcome):
                    budget.record(prompt.agent, usage)
                    on_end(usage)
                if isinstance(outcome, Completion):
                    # Only a dialect that worked is remembered: a rejection may have had another cause.
                    self._dialect, self._has_answered = dialect, True
                    return outcome
                if usage or outcome.kind in (Kind.TIMEOUT, Kind.FLOOD):
                    budget.record_unanswered_call(worst, usage)
            if outcome.kind is Kind.REJECTED and (
                simpler := dialect.after_rejection(outcome.detail, request.cap, on_text is not None)
            ):
                dialect = simpler
            else:
                failures.append(outcome.kind)
                self._back_off_or_raise(outcome, failures.count(outcome.kind), on_end)

    def priced(self, input_tokens: int, output_tokens: int, read: int = 0, written: int = 0) -> Usage:
        cost = self._price.of(input_tokens, output_tokens, read, written) if self._price else None
        return Usage(1, input_tokens, output_tokens, cost=cost)

    def estimated_input(self, prompt: Prompt, form: type[BaseModel]) -> int:
        return estimate_tokens(all_text(prompt, form)) + TEMPLATE_TOKENS

    def worst_case(self, prompt: Prompt, form: type[BaseModel]) -> Usage:
        try:
            cap = self._within_profiles(prompt.reply_tokens + self.thinking.tokens)
        except ModelError:  # it is not set up here, but may be on Ray's workers; if not, the call says so
            cap = prompt.reply_tokens + STATED_TOKENS
        return self._at_most(_most_input(prompt, form), cap)

    @cached_property
    def models(self) -> list[Capabilities]:
        """Of each model inside it."""
        models = [capabilities_of(*each, self._name, self._effort) for each in models_in(self._model)]
        if self._effort and not all(model.effort_to_send for model in models):
            self._warn_once(f"The model {self._name} takes no reasoning effort, so it is sent none.")
        return models

    @cached_property
    def thinking(self) -> ThinkingRoom:
        return ThinkingRoom(self.models)

    @cached_property
    def _model(self) -> ChatRunnable:
        return self._connect()

    def _at_most(self, input_tokens: int, output_tokens: int) -> Usage:
        cost = self._price.at_most(input_tokens, output_tokens) if self._price else None
        return Usage(1, input_tokens, output_tokens, cost=cost)

    def _within_profiles(self, cap: int) -> int:
        return min(cap, max(model.output_tokens or cap for model in self.models))

    def _worst_within(self, sent: int, reply: int, thinking: int, left: list[budget.Budget]) -> Usage:
        for limit in left:
            spare = limit.less(self._at_most(sent, reply))
            if spare.tokens is not None:
                thinking = min(thinking, spare.tokens)
            if spare.cost is not None and self._price and self._price.output:
                thinking = min(thinking, int(spare.cost / self._price.output * 1e6) - 1)  # 1 for rounding
        return self._at_most(sent, self._within_profiles(reply + max(thinking, 0)))

    def _try(self, request: Request, on_text: OnText | None, on_end: OnEnd) -> Completion | Fault:
        budget.raise_if_cancelled()
        model, models = self._model, self.models
        events: SimpleQueue[str | Completion | Fault | BaseException] = SimpleQueue()
        abandoned = threading.Event()

        received: str | None = None

        def pass_on(text: str) -> None:
            nonlocal received
            is_new, received = text != (received or ""), text
            if abandoned.is_set():
                raise budget.Cancelled("The call was abandoned.")  # ends the stream, and so its cost
            if is_new:
                events.put(text)

        def count_late_reply() -> None:
            """Both threads run this as they end, so whichever ends last finds the reply."""
            with suppress(Empty):
                while abandoned.is_set():
                    late = events.get_nowait()
                    if isinstance(late, Completion | Fault) and (usage := self._usage(request, late)):
                        try:
                            on_end(usage, is_late=True)
                        except WorkspaceError as error:
                            log.warning(f"`status` will not count a reply that came late. {error}")

        def call() -> None:
            try:
                events.put(request.send(model, models, pass_on if on_text else None))
            except Exception as error:  # each provider has errors of its own
                fault = diagnose(error, model)
                events.put(fault if received is None else replace(fault, received=received))
            except BaseException as interruption:
                events.put(interruption)
            count_late_reply()

        # Runs on a daemon thread, so that a cancelled run does not wait for a slow reply.
        threading.Thread(target=copy_context().run, args=(call,), daemon=True).start()
        deadline = time.monotonic() + self._timeout
        try:
            while time.monotonic() < deadline:
                event = None
                with suppress(Empty):
                    event = events.get(timeout=budget.POLL_SECONDS)
                if isinstance(event, Completion | Fault):
                    return event
                if isinstance(event, BaseException):
                    raise event
                budget.raise_if_cancelled()
                if event and on_text:
                    on_text(event)
            return Fault(Kind.TIMEOUT, f"over {self._timeout:g} seconds")
        finally:
            abandoned.set()
            count_late_reply()

    def _back_off_or_raise(self, fault: Fault, failures: int, on_end: OnEnd) -> None:
        if fault.kind is Kind.OVERFLOW:
            raise PromptTooLong(f"the prompt does not fit its context ({fault.detail})")
        if fault.kind is Kind.FILTERED:
            raise BadReply("a content filter stopped the request")
        never_reached = fault.kind is Kind.UNREACHABLE and not self._has_answered
        tries = FIRST_CONNECTION_TRIES if never_reached else TRIES.get(fault.kind, 1)
        if failures >= tries or (fault.retry_after or 0) > LONGEST_RETRY_AFTER:
            on_end(failure=str(self._failure(Fault(fault.kind, "at its last call"))))
            raise self._failure(fault)
        backoff = min(self._backoff * 2 ** (failures - 1), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
        delay = backoff if fault.retry_after is None else fault.retry_after
        if fault.kind is Kind.RATE:
            self._rate_limited_until = max(self._rate_limited_until, time.monotonic() + delay)
        else:
            again = f"Try {failures + 1} of {tries} in {delay:.0f} s."
            _report(RETRY, f"The model {_RETRY_CAUSES[fault.kind]}. {again}")
            budget.pause(delay)

    def _failure(self, fault: Fault) -> ModelError:
        model = models_in(self._model)[0][0]
        is_openai = hasattr(model, "openai_api_base") and not hasattr(model, "azure_endpoint")
        url = getattr(model, "openai_api_base", None)
        place = f" at {without_keys(url)}" if url else ""
        cause, way_out = _ERROR_MESSAGES[fault.kind]
        what = cause.format(fault.detail)
        return ModelError(
            f"The model {self._name}{place} {what}",
            way_out.format(**(_OPENAI_SETTINGS if is_openai else _OTHER_SETTINGS)),
            # A library's own words mean nothing to a reader of the page.
            public=f"The model {self._name} {cause.replace(' ({})', '').format('')}",
        )

    def _check_limits_can_hold(self, dialect: Dialect) -> None:
        budgets = budget.budgets()
        if self._price is None and any(limit.cost is not None for limit in budgets):
            raise unknown_price(self._name)
        if budgets and not (dialect.cap and all(model.cap_field for model in self.models)):
            raise ModelError(
                f"The model {self._name} takes no cap on the length of a reply, so a limit on tokens "
                "or cost cannot be kept. Run without the limit."
            )

    def _usage(self, request: Request, completion: Completion | Fault) -> Usage | None:
        """None for a request that was refused. A reply that broke off reports none, so it is estimated."""
        likely = self.estimated_input(request.prompt, request.form)
        if isinstance(completion, Fault):
            text = completion.received
            return None if text is None else self.priced(likely, estimate_tokens(text))
        if not completion.input_tokens:
            self._warn_once(f"The model {self._name} reports no usage, so token counts are estimates.")
        elif likely > 1000 and completion.input_tokens < 0.6 * likely:
            self._warn_once(
                f"The model {self._name} read far fewer tokens than were sent, so its server may be "
                "cutting prompts. Give it a longer context, or lower --batch-tokens."
            )
        return self.priced(
            completion.input_tokens or likely,
            completion.output_tokens or estimate_tokens(completion.text),
            completion.cache_read_tokens,
            completion.cache_write_tokens,
        )

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning(message)


def _report(step: str, detail: str) -> None:
    from langgraph.config import get_stream_writer

    with suppress(RuntimeError, KeyError):  # a call outside a graph has no stream
        get_stream_writer()(Progress(step, detail=detail))


def unknown_price(model: str) -> UsageError:
    return UsageError(
        f"--max-cost needs the price of {model}, which is not known.",
        "Give it as --price IN,OUT, in US dollars for a million tokens.",
        public=f"The price of {model} is not known.",
    )


def _most_input(prompt: Prompt, form: type[BaseModel]) -> int:
    return max_token_estimate(all_text(prompt, form)) + TEMPLATE_TOKENS


def all_text(prompt: Prompt, form: type[BaseModel]) -> str:
    schema = json.dumps(json_schema(form), separators=(",", ":"))
    return "\n".join((prompt.instructions, outline(form), schema, prompt.material))
