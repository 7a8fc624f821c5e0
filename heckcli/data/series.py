"""The time axis that xtset or tsset declared: its order, and lags, leads and differences on it."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.data.dataset import Dataset, Panel
from heckcli.data.groups import group_codes
from heckcli.data.missing import computed
from heckcli.errors import DataError
from heckcli.language.varlist import Shift


class Timeline(NamedTuple):
    """The rows that have a person and a time, in the order of both."""

    rows: Indices
    person: Indices
    time: Floats


def timeline(data: Dataset, panel: Panel) -> Timeline:
    """Refuses a time that occurs twice for one person, since a lag would then be ambiguous."""
    assert panel.time is not None
    time = data.numeric(panel.time)
    person = group_codes(data[panel.id].values) if panel.id else np.zeros(data.rows, dtype=np.intp)
    rows = np.flatnonzero(~(np.isnan(time) | (data[panel.id].missing() if panel.id else False)))
    person_steps, time_steps = np.diff(person[rows]), np.diff(time[rows])
    if not ((person_steps > 0) | ((person_steps == 0) & (time_steps > 0))).all():
        rows = rows[np.lexsort((time[rows], person[rows]))]
        repeats = np.flatnonzero((np.diff(person[rows]) == 0) & (np.diff(time[rows]) == 0))
        if len(repeats):
            raise _repeated_time_error(data, panel, rows[repeats[0]], rows[repeats[0] + 1])
    return Timeline(rows, person[rows], time[rows])


def shifted(data: Dataset, name: str, shift: Shift) -> Floats:
    if data.whole:
        return data.whole.shifted(name, shift)[data.whole.rows]
    panel = data.panel
    if panel is None or panel.time is None:
        raise DataError("time variable not set", "Declare it first: xtset id time", 111)
    values, line = data.numeric(name), timeline(data, panel)
    for _ in range(shift.difference):
        values = computed(values - _lagged(line, values, panel.delta))
    return _lagged(line, values, shift.lag * panel.delta) if shift.lag else values


def _lagged(line: Timeline, values: Floats, distance: float) -> Floats:
    # Complex numbers sort by their real part first: by person, then by time.
    keys = line.person + 1j * line.time
    wanted = keys - 1j * distance
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    result = np.full(len(values), np.nan)
    result[line.rows] = np.where(keys[found] == wanted, values[line.rows[found]], np.nan)
    return result


def _repeated_time_error(data: Dataset, panel: Panel, first: int, second: int) -> DataError:
    names = [name for name in (panel.id, panel.time) if name]
    cells = ((name, data[name].values[first]) for name in names)
    both = " and ".join(f'{name} "{cell}"' if isinstance(cell, str) else f"{name} {cell:.15g}" for name, cell in cells)
    message = f"repeated time values {'within panel' if panel.id else 'in sample'}: rows {first + 1} and {second + 1}"
    hint = "Declare the panel alone, if you need no lags: xtset {}" if panel.id else "For a panel, use: xtset id {}"
    hint = f"Find them with: duplicates list {' '.join(names)}. {hint.format(names[0])}"
    return DataError(f"{message} both have {both}", hint, 451)
