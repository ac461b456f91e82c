"""Convert files in worker processes, each with its own copy of the model."""

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from threading import RLock

from tqdm import tqdm

from .file_converter import ConversionSettings, FileConverter, JobResult
from .jobs import Job
from .signals import exit_on_termination
from .tasks import Task, TaskSettings, reduce_garbage_collection

# Sending jobs in chunks saves round trips, and many chunks for each worker balance the load.
_MAX_CHUNK_SIZE = 16
_MIN_CHUNKS_PER_WORKER = 8

_worker_converter: FileConverter | None = None


def _initialize_worker(task_settings: TaskSettings, settings: ConversionSettings) -> None:
    global _worker_converter
    # The parent handles Ctrl+C, by terminating its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = "1"
    # The default lock is a semaphore, which a terminated worker would leak.
    tqdm.set_lock(RLock())
    reduce_garbage_collection()
    _worker_converter = FileConverter(Task(task_settings), settings)


def _run_job(job: Job) -> JobResult:
    assert _worker_converter
    try:
        with exit_on_termination():
            return _worker_converter.run_job(job)
    except SystemExit:
        # The temporary file is removed by now. The pool would catch the exception, and start the next job.
        os._exit(1)


def run_jobs_in_processes(converter: FileConverter, jobs: Sequence[Job], process_count: int) -> Iterator[JobResult]:
    """Run jobs on a process pool.

    Args:
        converter: The converter that each worker copies.
        jobs: Jobs whose input and output are files.
        process_count: The number of workers.

    Yields:
        The result of each job, in order.

    Raises:
        OSError: A worker was killed.
    """
    task = converter.task
    # Workers neither ask the Hub for the model nor parse the glossary again.
    task_settings = replace(task.settings, model=str(task.checkpoint), options=task.options)
    chunk_size = max(1, min(_MAX_CHUNK_SIZE, len(jobs) // (process_count * _MIN_CHUNKS_PER_WORKER)))
    other_children = set(multiprocessing.active_children())
    # ONNX Runtime has threads, which makes forking unsafe.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(process_count, context, _initialize_worker, (task_settings, converter.settings)) as pool:
        try:
            yield from pool.map(_run_job, jobs, chunksize=chunk_size)
        except BrokenProcessPool as error:
            raise OSError(f"a worker process was killed; if memory ran out, lower --jobs {process_count}") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - other_children:
                worker.terminate()
            raise
