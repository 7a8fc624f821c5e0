"""Reads every release of the .dta format. A column is decoded when it is first used."""

import re
from functools import partial
from typing import Literal

import numpy as np

from heckcli.arrays import AnyArray
from heckcli.data.dataset import Cells, Dataset, Variable, new_row_ids
from heckcli.data.formats.source import Source
from heckcli.data.formats.stata.characteristics import with_characteristics
from heckcli.data.formats.stata.layout import NUMBER_TYPES, RELEASES, STRL, STRL_WIDTH, Layout
from heckcli.data.formats.text import decode_cells, decode_text
from heckcli.data.headings import variable_names
from heckcli.data.missing import LETTERS
from heckcli.data.repeats import Coded, Column, expanded

_ALIAS = 65525
_FILLING = re.compile(rb"[\0\x1a]*|\r?\n")


def read(source: Source) -> Dataset:
    with source.parsing("Stata", ValueError, OverflowError):
        return _dataset(_Cursor(source.contents()), source)


class _Cursor:
    """A position in the file. Whatever does not fit the format raises ValueError."""

    def __init__(self, contents: memoryview) -> None:
        self.contents, self.position = contents, 0
        self.order: Literal["little", "big"] = "little"
        if self.skips(b"<stata_dta><header><release>"):
            self.layout = Layout(int(bytes(self.take(3))))
            self.tag("</release><byteorder>")
            self.order = "big" if bytes(self.take(3)) == b"MSF" else "little"
            self.tag("</byteorder>")
        else:
            self.layout = Layout(self.integer(1))
            self.order = "big" if self.take(3)[0] == 1 else "little"
        if self.layout.release not in RELEASES:
            raise ValueError(f"format {self.layout.release} is not known")

    @property
    def remaining(self) -> int:
        return len(self.contents) - self.position

    @property
    def is_spent(self) -> bool:
        """Nothing is left, but perhaps the bytes with which old systems filled a disk's last block."""
        return _FILLING.fullmatch(self.contents, self.position) is not None

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= self.remaining:
            raise ValueError("it ends too early")
        self.position += size
        return self.contents[self.position - size : self.position]

    def skips(self, mark: bytes) -> bool:
        found = self.contents[self.position : self.position + len(mark)] == mark
        self.position += len(mark) * found
        return found

    def tag(self, tags: str) -> None:
        if self.layout.is_tagged and self.take(len(tags)) != tags.encode():
            raise ValueError(f"{tags} is not where it belongs")

    def dtype(self, code: str) -> str:
        return ("<" if self.order == "little" else ">") + code

    def integer(self, size: int) -> int:
        return int.from_bytes(self.take(size), self.order)

    def integers(self, count: int, code: str) -> list[int]:
        return np.frombuffer(self.take(count * int(code[1])), self.dtype(code)).tolist()

    def text(self, size: int) -> str:
        return decode_text(bytes(self.take(size)).partition(b"\0")[0])

    def texts(self, section: str, count: int, size: int) -> list[str]:
        self.tag(f"<{section}>")
        texts = expanded(_fixed_texts(np.frombuffer(self.take(count * size), f"S{size}"))).tolist()
        self.tag(f"</{section}>")
        return texts


def _dataset(file: _Cursor, source: Source) -> Dataset:
    layout = file.layout
    count, rows, label = _header(file)
    file.tag("<variable_types>")
    types = [_storage(code, layout) for code in file.integers(count, "u2" if layout.is_tagged else "u1")]
    file.tag("</variable_types>")
    stored_names = file.texts("varnames", count, layout.name_size)
    file.tag("<sortlist>")
    sort_keys = file.integers(count + 1, f"u{layout.variable_count_size}")
    file.tag("</sortlist>")
    formats = file.texts("formats", count, layout.format_size)
    label_names = file.texts("value_label_names", count, layout.name_size)
    labels = file.texts("variable_labels", count, layout.label_size)
    characteristics = _characteristics(file)
    columns = _columns(file, types, rows)

    names = variable_names(stored_names, source.warn)
    variables = {}
    for i, (storage, width) in enumerate(types):
        own = tuple(characteristics.get(stored_names[i], {}).items())
        variable = Variable(columns[i], storage, formats[i], labels[i], label_names[i])
        variables[names[i]] = variable._replace(width=width, characteristics=own)
    sorted_by = tuple(names[key - 1] for key in sort_keys[: [*sort_keys, 0].index(0)] if key <= count)
    data = Dataset(variables, new_row_ids(rows if count else 0), _value_labels(file), label, sorted_by=sorted_by)
    return with_characteristics(data, characteristics.get("_dta", {}))


def _header(file: _Cursor) -> tuple[int, int, str]:
    """The numbers of variables and rows, and the dataset's label."""
    layout = file.layout
    file.tag("<K>")
    count = file.integer(layout.variable_count_size)
    file.tag("</K><N>")
    rows = file.integer(layout.row_count_size)
    file.tag("</N><label>")
    label = file.text(file.integer(1 if layout.release == 117 else 2) if layout.is_tagged else layout.label_size)
    file.tag("</label><timestamp>")
    file.take(file.integer(1) if layout.is_tagged else 18 * (layout.release >= 105))
    file.tag("</timestamp></header><map>")
    file.take(14 * 8 * layout.is_tagged)  # Some programs write a wrong map, and reading in order needs none.
    file.tag("</map>")
    return count, rows, label


def _storage(code: int, layout: Layout) -> tuple[str, int]:
    """The storage type, and the width of text."""
    for storage, known in layout.type_codes.items():
        if code == known:
            return storage, 0
    width = code - 127 * (layout.release < 111)
    if code != STRL and not 0 < width <= layout.widest_text:
        raise ValueError("it has alias variables; run frunalias in Stata" if code == _ALIAS else "a type is not known")
    return "str", STRL_WIDTH if code == STRL else width


def _characteristics(file: _Cursor) -> dict[str, dict[str, str]]:
    layout = file.layout
    found: dict[str, dict[str, str]] = {}
    file.tag("<characteristics>")
    while layout.release >= 105:
        kind = file.skips(b"<ch>") if layout.is_tagged else file.integer(1)
        size = file.integer(4 if layout.release >= 110 else 2) if kind or not layout.is_tagged else 0
        if not kind:
            break
        if kind == 1 and size >= 2 * layout.name_size:
            owner, key = file.text(layout.name_size), file.text(layout.name_size)
            found.setdefault(owner, {})[key] = file.text(size - 2 * layout.name_size)
        else:
            file.take(size)
        file.tag("</ch>")
    file.tag("</characteristics>")
    return found


def _columns(file: _Cursor, types: list[tuple[str, int]], rows: int) -> list[Cells]:
    codes = [
        "u8" if width == STRL_WIDTH else f"S{width}" if width else NUMBER_TYPES[storage].dtype
        for storage, width in types
    ]
    record = np.dtype([(str(i), file.dtype(code)) for i, code in enumerate(codes)])
    file.tag("<data>")
    records: AnyArray = np.frombuffer(file.take(rows * record.itemsize), record) if types else np.empty(0)
    file.tag("</data>")
    long_texts = _long_texts(file)
    columns = []
    for i, (storage, width) in enumerate(types):
        stored = records[str(i)]
        if width == STRL_WIDTH:
            keys, positions = np.unique(stored, return_inverse=True)
            if not set(keys.tolist()) <= long_texts.keys():
                raise ValueError("a long string is lost")
            columns.append(Cells(Coded(decode_cells([long_texts[key] for key in keys.tolist()]), positions)))
        else:
            columns.append(Cells(partial(_fixed_texts if width else file.layout.number_type(storage).decode, stored)))
    return columns


def _fixed_texts(stored: AnyArray) -> Column:
    """Whatever follows a field's first NUL is left over from earlier contents."""
    cells = stored.tolist()
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    listed = decode_cells([cell.partition(b"\0")[0] for cell in places])
    return Coded(listed, np.fromiter(map(places.get, cells), np.intp, len(cells)))


def _long_texts(file: _Cursor) -> dict[int, bytes]:
    """Each strL, under the number that its eight-byte reference reads as."""
    bits = 8 * file.layout.strl_variable_size
    texts = {0: b""}
    file.tag("<strls>")
    while file.layout.is_tagged and file.skips(b"GSO"):
        variable, row, kind = file.integer(4), file.integer(file.layout.row_count_size), file.integer(1)
        text = bytes(file.take(file.integer(4)))
        key = variable + (row << bits) if file.order == "little" else (variable << (64 - bits)) + row
        texts[key] = text.removesuffix(b"\0") if kind == 130 else text
    file.tag("</strls>")
    return texts


def _value_labels(file: _Cursor) -> dict[str, dict[int | str, str]]:
    layout = file.layout
    tables: dict[str, dict[int | str, str]] = {}
    file.tag("<value_labels>")
    while file.skips(b"<lbl>") if layout.is_tagged else not file.is_spent:
        size = file.integer(4 if layout.release >= 108 else 2)
        name = file.text(layout.name_size)
        file.take(3 if layout.release >= 108 else 1)
        if layout.release >= 108:
            count, length = file.integer(4), file.integer(4)
            starts, values = file.integers(count, "u4"), file.integers(count, "i4")
            text = bytes(file.take(length)) + b"\0"
            texts = decode_cells([text[start : text.find(b"\0", start)] for start in starts]).tolist()
        else:
            values, texts = file.integers(size, "i2"), file.texts("", size, 8)
        tables[name] = dict(zip(map(_label_key, values), texts, strict=True))
        file.tag("</lbl>")
    file.tag("</value_labels></stata_dta>")
    return tables


def _label_key(value: int) -> int | str:
    letter = value - int(NUMBER_TYPES["long"].missing)
    return f".{LETTERS[letter]}" if letter >= 0 else value
