"""Run one job per student, on several cores where the class is large enough to repay starting them."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from autograder.core.errors import StaffError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Called with what is being done, how many are done, and of how many.
Progress: TypeAlias = Callable[[str, int, int], None]

ITEMS_PER_PROCESS = 40
_CHUNK = 16
_CHUNKS_AHEAD = 16  # for each process: enough to keep it busy, and few enough that outcomes do not pile up


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def no_progress(task: str, done: int, total: int) -> None:
    pass


@dataclass
class Workers(AbstractContextManager["Workers"]):
    """A pool of processes, used as a context manager. They start when first needed, and serve every later `map`."""

    jobs: int = 1
    progress: Progress = no_progress
    _pool: ProcessPoolExecutor | None = None

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, task: str, job: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
        """Run `job` on each item, and give the outcomes in the order of the items."""
        processes = min(self.jobs, len(items) // ITEMS_PER_PROCESS)
        if items:
            self.progress(task, 0, len(items))
        try:
            outcomes = self._shared_out(job, items, processes) if processes > 1 else map(job, items)
            for done, outcome in enumerate(outcomes, 1):
                self.progress(task, done, len(items))
                yield outcome
        except BrokenProcessPool as error:
            raise StaffError("A worker process was stopped, perhaps for lack of memory. Try --jobs 1.") from error

    def _shared_out(self, job: Callable[[Item], Outcome], items: Sequence[Item], processes: int) -> Iterator[Outcome]:
        # Spawning works alike on every system, and a spawned worker does not inherit the release's lock.
        self._pool = self._pool or ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
        waiting: deque[Future[list[Outcome]]] = deque()
        for start in range(0, len(items), _CHUNK):
            waiting.append(self._pool.submit(_run_chunk, job, items[start : start + _CHUNK]))
            if len(waiting) > _CHUNKS_AHEAD * processes:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()


def _run_chunk(job: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    return [job(item) for item in items]


def collect_garbage_rarely() -> None:
    """Spare the collector from rescanning formula trees, which are many small lists with no cycles."""
    gc.set_threshold(50_000, 20, 20)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
