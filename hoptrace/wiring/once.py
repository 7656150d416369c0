"""Parts that are made on first use."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Part = TypeVar("_Part")


class once(Generic[_Part]):
    """A `cached_property` with a lock, so that two threads do not each load a model or open a store."""

    def __init__(self, make: Callable[[Any], _Part]) -> None:
        self._make, self._name, self.__doc__ = make, make.__name__, make.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Part:
        if instance is None:
            return self  # type: ignore[return-value]
        made = vars(instance)
        with made.setdefault(f"_making {self._name}", threading.RLock()):
            if self._name not in made:
                made[self._name] = self._make(instance)
            part: _Part = made[self._name]
        return part
