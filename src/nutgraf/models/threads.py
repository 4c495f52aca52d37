"""Spreads batches over a CPU's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_WORKERS = 4  # more would wait for the interpreter's lock
_setting_threads = Lock()


def cpu_workers() -> int:
    return min(_MAX_WORKERS, torch.get_num_threads())


def map_on_cores(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int, is_small: bool
) -> list[Result]:
    """Gives each worker its share of torch's threads, or just one where operations are too small to split."""
    workers, threads = max(1, min(workers, len(items))), torch.get_num_threads()
    if not _setting_threads.acquire(blocking=False):  # the caller has threads of its own
        return list(map(function, items))
    threads_each = 1 if is_small else max(1, threads // workers)
    try:
        torch.set_num_threads(threads_each)  # new threads start with this too
        if workers == 1:
            return list(map(function, items))
        # Once glibc has seen a block this large freed, it stops returning each batch's memory to the system.
        torch.empty(31 << 20, dtype=torch.uint8)
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(function, items))
    finally:
        torch.set_num_threads(threads)
        _setting_threads.release()
