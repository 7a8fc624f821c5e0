"""Work on long arrays in fixed blocks that stay in cache, so that results do not depend on the number of threads."""

import os
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

BLOCK_ROWS = 16_384
# Beyond this many threads, waiting for the interpreter lock costs more than it gains.
_MOST_THREADS = 8
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def keep_memory(megabytes: int) -> None:
    """Freeing one large array raises glibc's thresholds, so a block's temporaries are reused, not mapped afresh."""
    np.empty(megabytes * 1_000_000, np.uint8)


keep_memory(8)


def row_blocks(rows: int) -> list[slice]:
    return [slice(start, min(start + BLOCK_ROWS, rows)) for start in range(0, rows, BLOCK_ROWS)]


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """`work` on each item, in order. It must not call in_parallel itself."""
    if len(items) < 3:
        return [work(item) for item in items]
    context = copy_context()  # carries NumPy's error state into the threads
    return list(_pool(os.getpid()).map(lambda item: context.copy().run(work, item), items))


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """One pool per process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    cores = len(os.sched_getaffinity(process)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return ThreadPoolExecutor(min(cores, _MOST_THREADS))
