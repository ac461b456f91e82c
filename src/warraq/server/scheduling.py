"""Run model calls off the event loop: short ones in shared batches, and long ones beside them."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")
# Returns one result for each text.
BatchFunction = Callable[[list[str]], list[dict[str, Any]]]

# Long jobs share the cores, so that a page does not wait for a book. The limit bounds their memory.
_MAX_CONCURRENT_JOBS = 8


class _Request(NamedTuple):
    texts: list[str]
    future: asyncio.Future[list[dict[str, Any]]]


class Scheduler:
    """Owns the threads that run models. Call it from one event loop."""

    def __init__(self) -> None:
        self._batch_executor = ThreadPoolExecutor(1, "warraq-batch")
        self._job_executor = ThreadPoolExecutor(_MAX_CONCURRENT_JOBS, "warraq-job")
        self._queues: dict[Hashable, tuple[BatchFunction, list[_Request]]] = {}
        self._worker: asyncio.Task[None] | None = None

    async def run_job(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Return `function(*arguments)`, computed on a thread that batches do not use.

        Args:
            function: A blocking function.
            *arguments: Its positional arguments.

        Returns:
            The function's result.
        """
        return await asyncio.get_running_loop().run_in_executor(self._job_executor, partial(function, *arguments))

    async def run_batched(self, key: Hashable, function: BatchFunction, texts: list[str]) -> list[dict[str, Any]]:
        """Run short texts together with others that arrive while the model is busy. No request waits for a timer.

        Args:
            key: Equal for requests whose functions are interchangeable.
            function: Converts a list of texts.
            texts: This request's texts.

        Returns:
            One result for each of `texts`.
        """
        request = _Request(texts, asyncio.get_running_loop().create_future())
        self._queues.setdefault(key, (function, []))[1].append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain_queues())
        return await request.future

    async def _drain_queues(self) -> None:
        while self._queues:
            function, requests = self._queues.pop(next(iter(self._queues)))
            texts = [text for request in requests for text in request.texts]
            try:
                results = iter(await asyncio.get_running_loop().run_in_executor(self._batch_executor, function, texts))
            except Exception as error:
                for request in requests:
                    if not request.future.done():
                        request.future.set_exception(error)
                continue
            for request in requests:
                request_results = list(islice(results, len(request.texts)))
                if not request.future.done():
                    request.future.set_result(request_results)
