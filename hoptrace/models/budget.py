"""Counts, limits and cancels the chat calls made inside a `with metered()` block."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hoptrace.domain.errors import HoptraceError, ModelError
from hoptrace.domain.usage import Usage

POLL_SECONDS = 0.05


class BudgetSpent(ModelError):
    """The next call could exceed a limit, so it was not made."""

    SUMMARY = ""


class Cancelled(HoptraceError):
    """The run was told to stop."""


@dataclass(frozen=True, slots=True)
class Budget:
    tokens: int | None = None  # input and output together
    cost: float | None = None  # US dollars

    def covers(self, usage: Usage) -> bool:
        return (self.tokens is None or usage.input_tokens + usage.output_tokens <= self.tokens) and (
            self.cost is None or (usage.cost or 0.0) <= self.cost
        )

    def less(self, usage: Usage) -> "Budget":
        return Budget(
            None if self.tokens is None else self.tokens - usage.input_tokens - usage.output_tokens,
            None if self.cost is None else self.cost - (usage.cost or 0.0),
        )

    def share(self, parts: int) -> "Budget":
        return Budget(
            None if self.tokens is None else self.tokens // parts,
            None if self.cost is None else self.cost / parts,
        )


UNLIMITED = Budget()


class Meter:
    def __init__(self, budget: Budget, stop: threading.Event) -> None:
        self.budget = budget
        self.usage = Usage()
        self.charged = Usage()  # `usage`, plus the worst case of each call that got no reply
        self.in_flight: list[Usage] = []  # the worst case of each
        self.stop = stop

    def cancel(self) -> None:
        """From any thread: the block's calls, current and later, raise Cancelled."""
        self.stop.set()


# LangGraph copies the context into the threads that run nodes, so a meter sees their calls too.
_meters: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())
_accounts = threading.Lock()


@contextmanager
def metered(budget: Budget = UNLIMITED, stop: threading.Event | None = None) -> Iterator[Meter]:
    """Blocks nest: a call counts in every enclosing meter. Setting `stop` equals `meter.cancel()`."""
    meter = Meter(budget, stop or threading.Event())
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


@contextmanager
def cancelled_by_ctrl_c() -> Iterator[None]:
    """Cancels running calls on SIGINT, since LangGraph waits for its nodes before KeyboardInterrupt."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    with metered() as meter:

        def interrupt(*_: object) -> None:
            meter.cancel()
            raise KeyboardInterrupt

        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def budgets() -> list[Budget]:
    return [meter.budget for meter in _meters.get() if meter.budget != UNLIMITED]


def raise_if_cancelled() -> None:
    if any(meter.stop.is_set() for meter in _meters.get()):
        raise Cancelled("The run was cancelled.")


def pause(seconds: float) -> None:
    end = time.monotonic() + seconds
    raise_if_cancelled()
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, POLL_SECONDS))
        raise_if_cancelled()


def record(agent: str, usage: Usage) -> None:
    entry = usage + Usage(by_agent={agent: usage})
    with _accounts:
        for meter in _meters.get():
            meter.usage += entry
            meter.charged += usage


def record_unanswered_call(worst: Usage, recorded: Usage | None = None) -> None:
    """A call that timed out or broke off may be billed for more than was seen, so limits count it in full."""
    if recorded:
        unseen = worst.input_tokens + worst.output_tokens - recorded.input_tokens - recorded.output_tokens
        worst = Usage(output_tokens=unseen, cost=worst.cost and worst.cost - (recorded.cost or 0.0))
    with _accounts:
        for meter in _meters.get():
            meter.charged += worst


def record_remote_usage(usage: Usage, charged: Usage) -> None:
    """Adds usage that was metered in another process."""
    with _accounts:
        for meter in _meters.get():
            meter.usage += usage
            meter.charged += charged


def allocate_budget(wanted: Usage) -> Budget:
    """A budget for another process: `wanted`, capped by what is left. Unlimited stays unlimited."""
    left = [meter.budget.less(meter.charged) for meter in _meters.get()]
    tokens = [budget.tokens for budget in left if budget.tokens is not None]
    costs = [budget.cost for budget in left if budget.cost is not None]
    return Budget(
        min(wanted.input_tokens + wanted.output_tokens, *tokens) if tokens else None,
        min(wanted.cost or 0.0, *costs) if costs else None,
    )


@contextmanager
def reserved(worst_within: Callable[[list[Budget]], Usage]) -> Iterator[Usage]:
    """Reserves a call's worst-case usage, so that parallel calls cannot together exceed a limit.

    `worst_within` is told what each limit has left, so that the call can shrink to fit.
    """
    meters = _meters.get()
    while (worst := _try_to_reserve(meters, worst_within)) is None:
        pause(POLL_SECONDS)
    try:
        yield worst
    finally:
        with _accounts:
            for meter in meters:
                meter.in_flight.remove(worst)


def _try_to_reserve(meters: tuple[Meter, ...], worst_within: Callable[[list[Budget]], Usage]) -> Usage | None:
    with _accounts:
        worst = worst_within([meter.budget.less(meter.charged) for meter in meters])
        if not all(meter.budget.covers(meter.charged + worst) for meter in meters):
            raise BudgetSpent("The next call could pass the limit on tokens or cost.", "Raise the limit.")
        if not all(meter.budget.covers(sum(meter.in_flight, meter.charged + worst)) for meter in meters):
            return None
        for meter in meters:
            meter.in_flight.append(worst)
        return worst
