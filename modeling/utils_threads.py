"""Run batches on several cores. Threads suffice, since ONNX Runtime releases the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# The steps around the network hold the GIL, so more threads would only wait for it.
_MAX_THREADS = 4


def get_thread_count() -> int:
    """Return the number of worker threads, which `OMP_NUM_THREADS` can lower."""
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # With one spare thread, no core idles while a thread waits for the GIL.
    thread_count = min(core_count + 1, _MAX_THREADS) if core_count > 1 else 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(thread_count, int(limit)) if limit.isdecimal() else thread_count


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item], thread_count: int) -> Iterator[Result]:
    """Apply a function in a thread pool, with bounded read-ahead.

    Args:
        function: A thread-safe function.
        items: Its arguments, of which at most `thread_count + 1` are pending at a time.
        thread_count: The size of the pool. With one thread or one item, no pool is started.

    Yields:
        The results, in the order of `items`.
    """
    items = iter(items)
    first_items = list(islice(items, 2)) if thread_count > 1 else []
    if len(first_items) < 2:
        yield from map(function, chain(first_items, items))
        return
    with ThreadPoolExecutor(thread_count) as pool:
        pending: deque[Future[Result]] = deque()
        for item in chain(first_items, items):
            pending.append(pool.submit(function, item))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
