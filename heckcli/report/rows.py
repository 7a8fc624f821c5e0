"""The layout of a listing of rows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from heckcli.arrays import Indices, Mask
from heckcli.data.dataset import Dataset, Variable
from heckcli.data.names import abbreviated
from heckcli.data.value_texts import value_texts


class Layout(NamedTuple):
    separator: int = 5  # rows between lines
    breaks: Mask | None = None  # or the rows that start a section
    name_width: int = 8
    labelled: bool = True
    numbered: bool = True
    headed: bool = True
    boxed: bool = True


def listed(
    data: Dataset, columns: Mapping[str, Variable], rows: Indices, layout: Layout | None = None
) -> Iterator[str]:
    layout, table = layout or Layout(), []
    for name, variable in columns.items():
        texts = value_texts(data, variable, variable.values[rows], layout.labelled)
        width = max(map(len, texts))
        heading = abbreviated(name, max(width, layout.name_width)) if layout.headed else ""
        pad, width = str.ljust if variable.format.startswith("%-") else str.rjust, max(width, len(heading))
        table.append([pad(text, width) for text in (heading, *texts)])
    heading, *lines = ("   ".join(cells) for cells in zip(*table, strict=True))
    margin = max(len(str(rows.max() + 1)), 3) + 1 if layout.numbered else 1
    left, right = (" | ", " |") if layout.boxed else ("   ", "")
    border, rule = (" " * (margin + 1) + end + "-" * (len(heading) + 2) + end for end in "+|")
    yield from [border] * layout.boxed
    if layout.headed:
        yield from [" " * margin + left + heading + right, *[rule] * layout.boxed]
    for position, (row, line) in enumerate(zip(rows.tolist(), lines, strict=True)):
        is_due = layout.separator and position % layout.separator == 0
        if layout.boxed and position and (is_due if layout.breaks is None else layout.breaks[position]):
            yield rule
        yield (f"{row + 1}." if layout.numbered else "").rjust(margin) + left + line + right
    yield from [border] * layout.boxed
