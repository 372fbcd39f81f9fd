"""Preparing the next item while the caller works on this one."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_In = TypeVar("_In")
_Out = TypeVar("_Out")


def prefetched(make: Callable[[_In], _Out], inputs: Iterable[_In]) -> Iterator[_Out]:
    """`map`, but one item ahead, in another thread."""
    with ThreadPoolExecutor(1) as pool:
        pending = []
        for each in inputs:
            pending.append(pool.submit(make, each))
            if len(pending) > 1:
                yield pending.pop(0).result()
        yield from (future.result() for future in pending)
