"""Reaches the chat models inside what `bind`, `with_retry` and `with_fallbacks` return."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

ChatRunnable: TypeAlias = "Runnable[Any, Any]"
Options: TypeAlias = Mapping[str, Any]


def map_models(
    runnable: ChatRunnable, change: Callable[[Any, Options], ChatRunnable], bound: Options | None = None
) -> ChatRunnable:
    """A copy in which each model is `change(model, the options bound to it)`, which must bind them again."""
    from langchain_core.runnables import RunnableWithFallbacks
    from langchain_core.runnables.base import RunnableBindingBase

    if isinstance(runnable, RunnableBindingBase):
        inner = map_models(runnable.bound, change, {**runnable.kwargs, **(bound or {})})
        return runnable.model_copy(update={"bound": inner, "kwargs": {}})
    if isinstance(runnable, RunnableWithFallbacks):
        first, *others = (map_models(each, change, bound) for each in runnable.runnables)
        return runnable.model_copy(update={"runnable": first, "fallbacks": others})
    return change(runnable, bound or {})


def models_in(runnable: ChatRunnable) -> list[tuple[Any, Options]]:
    """Each model with the options bound to it, in the order in which they are tried."""
    found = []

    def note(model: ChatRunnable, bound: Options) -> ChatRunnable:
        found.append((model, bound))
        return model

    map_models(runnable, note)
    return found
