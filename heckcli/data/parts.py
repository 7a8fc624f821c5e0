"""The groups of by: their headings, and their rows as datasets whose cost does not depend on the size of the whole."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from heckcli.arrays import Indices, Mask
from heckcli.data.dataset import Dataset, Variable, Whole
from heckcli.data.groups import first_rows, group_codes
from heckcli.data.series import shifted
from heckcli.data.value_texts import value_texts


def headings(data: Dataset, names: Sequence[str], rows: Indices) -> list[str]:
    """Of the groups that these rows are in, such as `city = 1, region = North`."""
    texts = zip(*(value_texts(data, data[name], data[name].values[rows]) for name in names), strict=True)
    return [", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True)) for values in texts]


def rows_headed(data: Dataset, heading: str) -> Mask | None:
    """None unless exactly one group has this heading: labels can be shared, and formats round."""
    names = re.findall(r"(?:^|, )(\w+) = ", heading)
    if not names or not all(name in data.variables for name in names):
        return None
    codes = group_codes(*data.keys(names))
    found = headings(data, names, first_rows(codes))
    return codes == found.index(heading) if found.count(heading) == 1 else None


class Parts:
    def __init__(self, data: Dataset) -> None:
        self._data, self._shifted = data, cache(partial(shifted, data))

    def __getitem__(self, rows: slice) -> Dataset:
        return replace(
            self._data,
            variables=_Variables(self._data.variables, rows),
            row_ids=self._data.row_ids[rows],
            whole=Whole(self._data, rows, self._shifted),
        )


class _Variables(Mapping[str, Variable]):
    """Only those that are asked for are cut."""

    def __init__(self, whole: Mapping[str, Variable], rows: slice) -> None:
        self._whole, self._rows = whole, rows

    def __getitem__(self, name: str) -> Variable:
        return self._whole[name].holding(self._whole[name].values[self._rows])

    def __contains__(self, name: object) -> bool:
        return name in self._whole

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)
