"""Stretches of rows as datasets of their own, each at a cost that does not depend on the size of the whole."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from heckcli.data.dataset import Dataset, Variable
from heckcli.data.series import shifted


class Parts:
    def __init__(self, data: Dataset) -> None:
        self._data, self._shifted = data, cache(partial(shifted, data))

    def __getitem__(self, rows: slice) -> Dataset:
        """Its lags and leads are those of the whole."""
        return replace(
            self._data,
            variables=_Variables(self._data.variables, rows),
            row_ids=self._data.row_ids[rows],
            shifted=lambda name, shift: self._shifted(name, shift)[rows],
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
