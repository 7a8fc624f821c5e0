"""Writes releases 114 to 119 of the .dta format, without a time stamp, so the same data give the same bytes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from heckcli.arrays import AnyArray
from heckcli.data.dataset import Dataset, Variable
from heckcli.data.formats.stata.characteristics import characteristics_of
from heckcli.data.formats.stata.layout import NUMBER_TYPES, STRL, STRL_WIDTH, Layout
from heckcli.data.missing import LETTERS
from heckcli.data.repeats import Coded, occurring
from heckcli.data.storage import DEFAULT_FORMATS
from heckcli.errors import DataError

_MOST_VARIABLES_BEFORE_119 = 32_767
_BLOCK_BYTES = 1 << 20
_USE_SAVE = "Use save, which writes the current format."


class _Column(NamedTuple):
    code: int
    format: str
    stored: AnyArray
    long_texts: bytes = b""


def write(data: Dataset, path: Path, release: int = 118) -> None:
    if len(data.names) > _MOST_VARIABLES_BEFORE_119:
        if release < 118:
            raise DataError(f"older formats hold at most {_MOST_VARIABLES_BEFORE_119:,} variables", _USE_SAVE)
        release = 119
    if release < 118:
        # Stata 13 and other programs take the older formats to be in the Windows encoding. Text that it cannot
        # hold stays in UTF-8, as Stata's saveold leaves it.
        with suppress(UnicodeEncodeError):
            return _write(data, path, Layout(release, "cp1252"))
    return _write(data, path, Layout(release))


def _write(data: Dataset, path: Path, layout: Layout) -> None:
    columns = [
        _text_column(name, variable, number, layout) if variable.is_text else _number_column(name, variable, layout)
        for number, (name, variable) in enumerate(data.variables.items(), 1)
    ]
    sort_keys = [data.names.index(name) + 1 for name in data.sorted_by]
    variables = data.variables.values()
    sections: dict[str, Iterable[bytes | memoryview]] = {
        "variable_types": [_integer(column.code, 2 if layout.is_tagged else 1) for column in columns],
        "varnames": [_name(name, layout) for name in data.names],
        "sortlist": [_integer(key, layout.variable_count_size) for key in _padded(sort_keys, len(columns) + 1)],
        "formats": [_field(column.format, layout.format_size, layout) for column in columns],
        "value_label_names": [_name(variable.value_label, layout) for variable in variables],
        "variable_labels": [_field(variable.label, layout.label_size, layout) for variable in variables],
        "characteristics": list(_characteristics(data, layout)),
        "data": _records(columns, data.rows),
        "strls": [column.long_texts for column in columns],
        "value_labels": [_value_label(name, table, layout) for name, table in data.value_labels.items()],
    }
    header = _header(data, layout)
    with path.open("wb") as file:
        file.write(header)
        if layout.is_tagged:
            _write_tagged(file, sections)
        else:
            for pieces in sections.values():
                file.writelines(pieces)


def _write_tagged(file: BinaryIO, sections: Mapping[str, Iterable[bytes | memoryview]]) -> None:
    offsets = [0, file.tell()]
    file.write(_tagged("map", bytes(14 * 8)))
    for tag, pieces in sections.items():
        offsets.append(file.tell())
        file.write(f"<{tag}>".encode())
        file.writelines(pieces)
        file.write(f"</{tag}>".encode())
    offsets.append(file.tell())
    file.write(b"</stata_dta>")
    offsets.append(file.tell())
    file.seek(offsets[1])
    file.write(_tagged("map", np.array(offsets, "<u8").tobytes()))


def _header(data: Dataset, layout: Layout) -> bytes:
    count, rows = _integer(len(data.names), layout.variable_count_size), _integer(data.rows, layout.row_count_size)
    label = _field(data.label, layout.label_size, layout)
    if not layout.is_tagged:
        return bytes([layout.release, 2, 1, 0]) + count + rows + label + bytes(18)
    label = label.rstrip(b"\0")
    fields = {"release": b"%d" % layout.release, "byteorder": b"LSF", "K": count, "N": rows}
    fields |= {"label": _integer(len(label), 1 if layout.release == 117 else 2) + label, "timestamp": b"\0"}
    return b"<stata_dta>" + _tagged("header", b"".join(_tagged(*field) for field in fields.items()))


def _number_column(name: str, variable: Variable, layout: Layout) -> _Column:
    for storage in (variable.storage, "double"):
        if (stored := NUMBER_TYPES[storage].encode(variable.values)) is not None:
            return _Column(layout.type_codes[storage], variable.format or DEFAULT_FORMATS[storage], stored)
    raise DataError(f"{name} holds a number that is too large for a Stata file", "Replace it, or save as Parquet.")


def _text_column(name: str, variable: Variable, number: int, layout: Layout) -> _Column:
    cells = [cell.encode(layout.encoding) for cell in occurring(variable.stored).tolist()]
    codes = variable.stored.codes if isinstance(variable.stored, Coded) else slice(None)
    width = max(max(map(len, cells), default=0), variable.width, 1)
    fits = width <= layout.widest_text and b"\0" not in b"".join(cells)
    if fits and not (variable.width == STRL_WIDTH and layout.is_tagged):
        return _Column(width, variable.format or f"%{max(width, 9)}s", np.array(cells, f"S{width}")[codes])
    if not layout.is_tagged:
        raise DataError(f"{name} holds text that this format cannot: its limit is 244 bytes", _USE_SAVE)
    first_rows: dict[bytes, int] = {}
    cells = np.array(cells, object)[codes].tolist()
    rows = np.array([first_rows.setdefault(cell, row) if cell else 0 for row, cell in enumerate(cells, 1)], np.uint64)
    references = np.where(rows > 0, number + (rows << 8 * layout.strl_variable_size), 0)
    long_texts = b"".join(_long_text(text, number, row, layout) for text, row in first_rows.items())
    return _Column(STRL, variable.format or "%9s", references, long_texts)


def _long_text(text: bytes, number: int, row: int, layout: Layout) -> bytes:
    kind, contents = (129, text) if b"\0" in text else (130, text + b"\0")
    place = _integer(number, 4) + _integer(row, layout.row_count_size)
    return b"GSO" + place + _integer(kind, 1) + _integer(len(contents), 4) + contents


def _records(columns: list[_Column], rows: int) -> Iterator[memoryview]:
    """Blocks of rows, each small enough to be filled within the processor's cache."""
    record = np.dtype([(str(i), column.stored.dtype.newbyteorder("<")) for i, column in enumerate(columns)])
    step = max(_BLOCK_BYTES // max(record.itemsize, 1), 1024)
    for start in range(0, rows if columns else 0, step):
        block = np.empty(min(step, rows - start), record)
        for i, column in enumerate(columns):
            block[str(i)] = column.stored[start : start + step]
        yield block.view(np.uint8).data


def _characteristics(data: Dataset, layout: Layout) -> Iterator[bytes]:
    owners = {name: dict(variable.characteristics) for name, variable in data.variables.items()}
    for owner, found in ({"_dta": characteristics_of(data)} | owners).items():
        for key, text in found.items():
            contents = _name(owner, layout) + _name(key, layout) + text.encode(layout.encoding) + b"\0"
            entry = _integer(len(contents), 4) + contents
            yield _tagged("ch", entry) if layout.is_tagged else b"\1" + entry
    if not layout.is_tagged:
        yield bytes(5)


def _value_label(name: str, table: Mapping[int | str, str], layout: Layout) -> bytes:
    missing = int(NUMBER_TYPES["long"].missing)
    if too_large := [key for key in table if not isinstance(key, str) and not -(2**31) < key < missing]:
        raise DataError(f"a Stata file cannot label the value {too_large[0]}", f"First: label drop {name}")
    coded = {missing + LETTERS.index(key[1:]) if isinstance(key, str) else key: text for key, text in table.items()}
    values = sorted(coded)
    texts = [coded[value].encode(layout.encoding) + b"\0" for value in values]
    *starts, length = accumulate(map(len, texts), initial=0)
    contents = np.array([len(values), length, *starts, *values], "<i4").tobytes() + b"".join(texts)
    entry = _integer(len(contents), 4) + _name(name, layout) + bytes(3) + contents
    return _tagged("lbl", entry) if layout.is_tagged else entry


def _name(name: str, layout: Layout) -> bytes:
    if len(name.encode(layout.encoding)) >= layout.name_size:
        raise DataError(f"the name {name} is too long for this format", "Shorten it.")
    return _field(name, layout.name_size, layout)


def _field(text: str, size: int, layout: Layout) -> bytes:
    """Cut between characters, and ended by at least one NUL."""
    fitting = text.encode(layout.encoding)[: size - 1].decode(layout.encoding, "ignore")
    return fitting.encode(layout.encoding).ljust(size, b"\0")


def _padded(keys: list[int], count: int) -> list[int]:
    return (keys + [0] * count)[:count]


def _integer(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little")


def _tagged(tag: str, contents: bytes) -> bytes:
    return f"<{tag}>".encode() + contents + f"</{tag}>".encode()
