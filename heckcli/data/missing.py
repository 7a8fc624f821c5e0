"""Stata's 27 missing values, held as NaNs whose lowest bits number the letter: 0 for `.`, 1 for `.a` and so on."""

import struct
from typing import NamedTuple

import numpy as np

from heckcli.arrays import AnyArray, Floats, Indices, Mask

LETTERS = ("", *"abcdefghijklmnopqrstuvwxyz")
MISSING_VALUES = (np.array(np.nan).view(np.uint64) + np.arange(len(LETTERS), dtype=np.uint64)).view(np.float64)
# Stata's own codes: every number lies below them.
SMALLEST_MISSING = 2.0**1023
_CODE_STEP = 2.0**1011
USUAL_REACH = 2.0**127


class Vetted(NamedTuple):
    """Numbers with what their reader saw of them in passing, which spares arithmetic the checks of `computed`."""

    values: Floats
    reach: float  # no number is larger in size; infinite if there may be one of .a to .z


def vetted(values: Floats, absent: Indices, letters: AnyArray, has_large: bool) -> Vetted:
    """Puts the missing values in place, by their positions in LETTERS; any other position stands for the plain one.

    `has_large` says whether some number is as large as USUAL_REACH.
    """
    letters = np.where((letters > 0) & (letters < len(LETTERS)), letters, 0).astype(np.intp)
    values[absent] = MISSING_VALUES[letters]
    return Vetted(values, np.inf if has_large or letters.any() else USUAL_REACH)


def missing_value(letter: str) -> np.float64:
    return MISSING_VALUES[LETTERS.index(letter)]


def letter_numbers(values: Floats) -> AnyArray:
    """For missing values, the position of each one's letter in LETTERS."""
    return (np.asarray(values).view(np.uint64) & np.uint64(31)).astype(np.intp)


def missing_name(value: float) -> str:
    return "." + LETTERS[int(letter_numbers(np.array(value)))]


def comparable(values: Floats) -> Floats:
    """Values that order and compare as in Stata: numbers, then `.`, then `.a` to `.z`."""
    absent = np.isnan(values)
    return np.where(absent, SMALLEST_MISSING + _CODE_STEP * letter_numbers(values), values) if absent.any() else values


def computed(values: Floats) -> Floats:
    """The outcome of arithmetic: whatever is not a number becomes the plain missing value."""
    if values.size == 1 and abs(values.item()) < SMALLEST_MISSING:
        return values
    if values.size > 1000 and values.dtype == np.float64 and _is_plain(values):
        return values
    valid = np.abs(values) < SMALLEST_MISSING
    return values if valid.all() else np.where(valid, values, np.nan)


def _is_plain(values: Floats) -> bool:
    """Whether all are numbers or `.`, found without copies: a letter makes a NaN's bits larger."""
    plain = int(MISSING_VALUES.view(np.int64)[0])
    return bool(
        max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) < SMALLEST_MISSING
        and values.view(np.int64).max() <= plain
        and values.view(np.uint64).max() <= plain + 2**63
    )


def is_missing(values: AnyArray) -> Mask:
    """Empty text is missing too."""
    return np.asarray(values == "") if values.dtype == object else np.isnan(values)


def blank(values: AnyArray) -> float | str:
    """The missing value that suits these values."""
    return "" if values.dtype == object else np.nan


def differs(left: AnyArray, right: AnyArray) -> Mask:
    return np.asarray(left != right if left.dtype == object else comparable(left) != comparable(right))


def pick(values: AnyArray, rows: Indices, absent: int | None = None) -> AnyArray:
    """The values in these rows. Where the row is -1 they are missing, or `absent`."""
    filler = blank(values) if absent is None else absent
    if len(values) == 0:
        return np.full(np.shape(rows), filler, values.dtype)
    picked = np.asarray(values[rows], values.dtype)
    if rows.min(initial=0) < 0:
        picked[rows < 0] = filler
    return picked


def comparable_number(value: float) -> float:
    """`comparable` for one value, many times faster."""
    return value if value == value else SMALLEST_MISSING + _CODE_STEP * (struct.pack("<d", value)[0] & 31)
