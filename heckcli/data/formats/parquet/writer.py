"""Writes Parquet. `.` becomes a null, and `.a` to `.z` become NaNs whose bits keep the letter."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from heckcli.data.calendar import FIRST_DAY, LAST_DAY, MILLISECONDS_A_DAY
from heckcli.data.dataset import Dataset, Variable
from heckcli.data.formats import arrow
from heckcli.data.formats.parquet import METADATA_KEY, UNIX_EPOCH_DAY
from heckcli.data.missing import letter_numbers

_TYPES = {"byte": "int8", "int": "int16", "long": "int32", "float": "float32"}
_FIELDS = ("storage", "format", "label", "value_label", "width", "characteristics")


def write(data: Dataset, path: Path) -> None:
    description = {
        "variables": {
            name: {key: getattr(variable, key) for key in _FIELDS} for name, variable in data.variables.items()
        },
        "value_labels": {name: list(table.items()) for name, table in data.value_labels.items()},
        **{key: getattr(data, key) for key in ("label", "notes", "panel", "characteristics")},
    }
    columns = [_column(variable) for variable in data.variables.values()]
    table = pa.Table.from_arrays(columns, data.names, metadata={METADATA_KEY: json.dumps(description, default=int)})
    # A dictionary would take all NaNs for one value.
    repetitive = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    with path.open("wb") as file:
        parquet.write_table(table, file, use_dictionary=repetitive)


def _column(variable: Variable) -> pa.Array:
    """The narrowest fitting type, provided that it keeps every value."""
    if variable.is_text:
        return arrow.text_array(variable.stored, empty_is_null=True)
    values = variable.values
    absent = np.isnan(values)
    if letter_numbers(values[absent]).any():
        return arrow.number_array(values, pa.float64(), absent & (letter_numbers(values) == 0))
    display = variable.format.replace("-", "", 1)
    filled = np.where(absent, 0, values)
    day = 1 if display.startswith(("%td", "%d")) else MILLISECONDS_A_DAY if display.startswith("%tc") else 0
    if day and ((filled % 1 == 0) & (filled >= FIRST_DAY * day) & (filled < (LAST_DAY + 1) * day)).all():
        dtype, kind = (np.int32, pa.date32()) if day == 1 else (np.int64, pa.timestamp("ms"))
        return arrow.number_array((filled - UNIX_EPOCH_DAY * day).astype(dtype), kind, absent)
    if variable.storage in _TYPES and np.array_equal(narrow := filled.astype(_TYPES[variable.storage]), filled):
        return arrow.number_array(narrow, pa.type_for_alias(_TYPES[variable.storage]), absent)
    return arrow.number_array(values, pa.float64(), absent)
