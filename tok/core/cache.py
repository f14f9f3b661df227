"""Bounded caches that threads share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

Item = TypeVar("Item")


class Cache(Generic[Item]):
    """Finds any item that is still in use. Of the others, it keeps the most recent, up to a total size."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._in_use: WeakValueDictionary[Hashable, Item] = WeakValueDictionary()
        self._recent: OrderedDict[Hashable, tuple[Item, int]] = OrderedDict()
        self._making: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._in_use

    def get(self, key: Hashable, make: Callable[[], Item], size: int = 1) -> Item:
        with self._lock:
            turn = self._making.setdefault(key, threading.Semaphore())
        with turn:  # A class that opens one link together does the work once.
            if (item := self._in_use.get(key)) is None:
                item = self._in_use[key] = make()
        with self._lock:
            self._recent.pop(key, None)
            if size <= self._capacity:
                self._recent[key] = item, size
            while sum(size for _, size in self._recent.values()) > self._capacity:
                self._recent.popitem(last=False)
        return item

    def clear(self) -> None:
        """Let go of the items that nobody uses."""
        with self._lock:
            self._recent.clear()


@lru_cache(maxsize=16_384)
def _holder(_: Hashable) -> list[Any]:
    return []


def recently(key: Hashable, make: Callable[[], Item]) -> Item:
    """For the small result of one word or character, which the next keystroke will want again.

    >>> recently("example", list) is recently("example", list)
    True
    """
    if not (holder := _holder(key)):
        holder.append(make())
    item: Item = holder[0]
    return item
