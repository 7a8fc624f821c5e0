"""Counts leading zeros, as in 06010, which leave no trace once Arrow has made numbers of a column."""

from functools import partial

import numpy as np
import pyarrow as pa

from heckcli.arrays import AnyArray
from heckcli.blocks import in_parallel
from heckcli.data.formats import arrow
from heckcli.data.formats.delimited.layout import Layout
from heckcli.data.formats.source import Source

_BLOCK_BYTES = 1 << 19  # within the processor's cache
_PART_BYTES = 16 * _BLOCK_BYTES  # for one thread


def zeros_in_file(source: Source, layout: Layout) -> int:
    return sum(in_parallel(partial(_zeros_in_part, source, layout), range(layout.start, layout.end, _PART_BYTES)))


def zeros_in_column(column: pa.ChunkedArray, delimiter: str) -> int:
    """Those that a column of text adds to the file's count."""
    return sum(_zeros(np.insert(contents, starts[:-1], 0), delimiter) for contents, starts in arrow.text_blocks(column))


def _zeros_in_part(source: Source, layout: Layout, first: int) -> int:
    """Blocks overlap by two bytes, so that each run of three is seen once."""
    count = 0
    with source.open() as file:
        for start in range(first, min(first + _PART_BYTES, layout.end), _BLOCK_BYTES):
            file.seek(start)
            block = b"\n" * (start == layout.start) + file.read(min(_BLOCK_BYTES + 2, layout.end - start))
            count += _zeros(np.frombuffer(block, np.uint8), layout.dialect.delimiter)
    return count


def _zeros(text: AnyArray, delimiter: str) -> int:
    """Zeros before a digit, and after the delimiter, a line end, a space or a quote."""
    found = (text[:-2] <= ord('"')) | (text[:-2] == ord(delimiter))
    found &= text[1:-1] == ord("0")
    found &= text[2:] - ord("0") < 10
    return int(np.count_nonzero(found))
