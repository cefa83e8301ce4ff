"""Pure work, spread over this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from tournaments.model.errors import Failure

T = TypeVar("T")
R = TypeVar("R")

_MOST_ON_WINDOWS = 61


def _begin() -> None:
    """Set a helper process up. Ctrl-C is for the parent. However that ends, so does this."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _submitted(pool: Executor, work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[Future[R]]:
    """Submit each task, and yield its future. An error in making a task takes that task's place."""
    try:
        for task in tasks:
            yield pool.submit(work, task)
    except Exception as error:
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed


def spread(work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    """Work like `map`, errors included.

    Only a few tasks are taken ahead, so there can be any number.
    """
    if jobs == 1:
        yield from map(work, tasks)
        return
    jobs = min(jobs, _MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin)
    try:
        waiting: deque[Future[R]] = deque()
        for future in _submitted(pool, work, tasks):
            waiting.append(future)
            if len(waiting) > 3 * jobs:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
    except BrokenProcessPool:
        raise Failure("a helper process was ended, perhaps for want of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
