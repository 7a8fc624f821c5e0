"""What differs between releases of the format, and how numbers are stored."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import AnyArray, Floats
from heckcli.data.missing import USUAL_REACH, Vetted, letter_numbers, vetted

RELEASES = (102, 103, 104, 105, 108, 110, 111, 113, 114, 115, 117, 118, 119, 120, 121)
STRL, STRL_WIDTH = 32768, -1  # a long string's type code, and its Variable.width


class NumberType(NamedTuple):
    dtype: str
    missing: float  # the code of `.`; every number lies below it
    step: float  # from one missing value's code to the next

    def decode(self, stored: AnyArray) -> Vetted:
        values = stored.astype(np.float64)
        odd = np.flatnonzero(~(np.abs(values) < USUAL_REACH if self.dtype[0] == "f" else values < self.missing))
        absent = odd[~(np.abs(values[odd]) < self.missing)]
        with np.errstate(all="ignore"):
            steps = (values[absent] - self.missing) / self.step
        return vetted(values, absent, steps, len(absent) < len(odd))

    def encode(self, values: Floats) -> AnyArray | None:
        """None when the type cannot hold every value exactly."""
        absent = np.flatnonzero(np.isnan(values))
        coded = values.copy()
        coded[absent] = 0
        lowest = -self.missing if self.dtype[0] == "f" else np.iinfo(self.dtype).min
        if not lowest < coded.min(initial=0) <= coded.max(initial=0) < self.missing:
            return None
        coded[absent] = self.missing + self.step * letter_numbers(values[absent])
        stored = coded.astype(self.dtype, copy=False)
        return stored if stored is coded or np.array_equal(stored, coded) else None


NUMBER_TYPES = {
    "byte": NumberType("i1", 101, 1),
    "int": NumberType("i2", 32_741, 1),
    "long": NumberType("i4", 2_147_483_621, 1),
    "float": NumberType("f4", 2.0**127, 2.0**115),
    "double": NumberType("f8", 2.0**1023, 2.0**1011),
}


class Layout(NamedTuple):
    """Sizes are in bytes."""

    release: int
    encoding: str = "utf-8"  # in which text is written

    @property
    def is_tagged(self) -> bool:
        return self.release >= 117

    @property
    def name_size(self) -> int:
        return self._since({118: 129, 110: 33}, 9)

    @property
    def format_size(self) -> int:
        return self._since({118: 57, 114: 49, 105: 12}, 7)

    @property
    def label_size(self) -> int:
        return self._since({118: 321, 108: 81}, 32)

    @property
    def row_count_size(self) -> int:
        return self._since({118: 8, 103: 4}, 2)

    @property
    def variable_count_size(self) -> int:
        return 4 if self.release in (119, 121) else 2

    @property
    def strl_variable_size(self) -> int:
        """Of the eight bytes that refer to a long string, those that give its variable; the rest give its row."""
        return {117: 4, 119: 3, 121: 3}.get(self.release, 2)

    @property
    def widest_text(self) -> int:
        return 2045 if self.is_tagged else 244

    @property
    def type_codes(self) -> dict[str, int]:
        codes = range(65530, 65525, -1) if self.is_tagged else range(251, 256) if self.release >= 111 else b"bilfd"
        return dict(zip(NUMBER_TYPES, codes, strict=True))

    def number_type(self, storage: str) -> NumberType:
        """Before release 113 there was one missing value, the type's largest number."""
        kind = NUMBER_TYPES[storage]
        if self.release < 113 and kind.dtype[0] == "i":
            return kind._replace(missing=np.iinfo(kind.dtype).max)
        return kind._replace(missing=2.0**333, step=np.inf) if self.release <= 105 and storage == "double" else kind

    def _since(self, sizes: dict[int, int], oldest: int) -> int:
        return next((size for release, size in sizes.items() if self.release >= release), oldest)
