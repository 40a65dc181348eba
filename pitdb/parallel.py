"""Runs work on every core, as far as the memory budget allows."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import polars as pl

T = TypeVar("T")
R = TypeVar("R")

STREAMS_AT_ONCE = 2
"""A streaming query has buffers for every core, outside the budget. Two keep the cores busy; more only take room."""


class MemoryBudget:
    """Admits work while a core is free and its bytes fit. Work that could never fit runs alone."""

    def __init__(self, total_bytes: int) -> None:
        self._total_bytes, self._changed = total_bytes, threading.Condition()
        self._held: list[int] = []

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        def fits() -> bool:
            return len(self._held) < pl.thread_pool_size() and sum(self._held) + size <= self._total_bytes

        with self._changed:
            self._changed.wait_for(lambda: not self._held or fits())
            self._held.append(size)
        try:
            yield
        finally:
            with self._changed:
                self._held.remove(size)
                self._changed.notify_all()


def in_threads(work: Callable[[T], R], items: Sequence[T], most: int | None = None) -> list[R]:
    if (count := min(most or len(items), len(items), pl.thread_pool_size())) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, items))


def in_processes(work: Callable[[T], R], items: Sequence[T], most: int) -> list[R]:
    """The results, in order. For work that is mostly Python, which threads would take turns at."""
    count = min(most, len(items), pl.thread_pool_size())
    if count < 2 or multiprocessing.current_process().daemon:
        return list(map(work, items))
    # Polars does not survive a fork.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        return list(pool.map(work, items))


def _start_worker() -> None:
    def die_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches every process, and only the parent should speak.
    os.environ["POLARS_MAX_THREADS"] = "1"
    threading.Thread(target=die_with_the_parent, daemon=True).start()
