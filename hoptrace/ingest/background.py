"""Steps that run in order on another thread, while the caller does something else."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

Outcome = TypeVar("Outcome")


class BackgroundQueue:
    """Steps may depend on earlier ones, so none runs after a failure. Exit waits for all of them."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._failure: Exception | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._thread.shutdown()
        if self._failure and kind is None:
            raise self._failure

    def submit(self, step: Callable[..., Outcome], *arguments: object) -> Future[Outcome]:
        if self._failure:
            raise self._failure
        return self._thread.submit(self._run, step, *arguments)

    def _run(self, step: Callable[..., Outcome], *arguments: object) -> Outcome:
        if self._failure:
            raise self._failure
        try:
            return step(*arguments)
        except Exception as error:
            self._failure = error
            raise
