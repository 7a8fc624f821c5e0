"""Holding and working on each repeated value of a long column only once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from heckcli.arrays import AnyArray, Indices
from heckcli.data.missing import pick

_MANY_ROWS = 10_000
_SAMPLE = 4_096
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as a shorter list of values and each row's place in it. All of them occur; two may be equal."""

    listed: AnyArray
    codes: Indices
    ndim = 1

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.listed.dtype


Column = AnyArray | Coded


def expanded(column: Column) -> AnyArray:
    return column.listed.take(column.codes) if isinstance(column, Coded) else column


def occurring(column: Column) -> AnyArray:
    """Every value at least once."""
    return column.listed if isinstance(column, Coded) else column


def picked(column: Column, rows: Indices) -> Column:
    """The values in these rows, missing where the row is -1."""
    if not isinstance(column, Coded):
        return pick(column, rows)
    codes = pick(column.codes, rows, -1)
    if rows.size < max(_MANY_ROWS, len(column.listed)):
        return pick(column.listed, codes)
    used = np.zeros(len(column.listed) + 1, dtype=bool)
    used[codes] = True
    return Coded(pick(column.listed, np.append(np.arange(len(column.listed)), -1)[used]), (np.cumsum(used) - 1)[codes])


def once_each(compute: Callable[..., AnyArray], *columns: Column) -> Column:
    """`compute(*columns)`, for a function whose results neither the order of the rows nor their repeats change."""
    for first in columns:
        if isinstance(first, Coded):
            if all(
                not column.ndim or (isinstance(column, Coded) and column.codes is first.codes) for column in columns
            ):
                return Coded(compute(*map(occurring, columns)), first.codes)
            break
    return compute(*map(expanded, columns))


def coded(values: Column) -> Column:
    """The same column, coded if it is long and its values repeat.

    Texts count as repeats when they are the same object, as a file's categories and a copied column's are.
    """
    if isinstance(values, Coded) or values.size < _MANY_ROWS:
        return values
    bits = np.frombuffer(values.tobytes(), np.uintp) if values.dtype == object else values.view(np.uint64)
    # Squares are uneven enough to land twice in a run of sorted values.
    sampled = np.unique(np.arange(_SAMPLE, dtype=np.int64) ** 2 * 7_919 % len(bits))
    seen = len(np.unique(bits[sampled]))
    if seen > 0.99 * len(sampled):
        return values
    # One row stands for each slot of a hash table. A row that differs from it stands for itself.
    width = 16 if seen < len(sampled) / 4 else min(len(bits).bit_length(), 20)
    slots = bits * _MULTIPLIER
    slots >>= np.uint64(64 - width)
    slots, table = slots.view(np.int64), np.full(2**width, -1)
    table[slots] = np.arange(len(bits))
    used = np.flatnonzero(table >= 0)
    rows, table[used] = table[used], np.arange(len(used))
    codes = table.take(slots)
    others = np.flatnonzero(bits[rows].take(codes) != bits)
    codes[others] = np.arange(len(others)) + len(rows)
    return Coded(values[np.append(rows, others)], codes)
