"""String functions. They count characters, not bytes."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from heckcli.arrays import AnyArray, Floats
from heckcli.data.display_formats import general, parse_format
from heckcli.data.functions import Function
from heckcli.data.missing import SMALLEST_MISSING, missing_name, missing_value
from heckcli.data.names import abbreviated
from heckcli.language.numlist import UNSIGNED

_NUMBER = re.compile(rf"[-+]?{UNSIGNED}")
_LONGEST_WHOLE = 1e7  # from here, %9.0g needs an exponent
_MISSING = re.compile(r"\.[a-z]?")


def each_row(kinds: str, compute: Callable[..., Any], gives: type = object) -> Function:
    """A function of single values, applied row by row. `gives` is object for text, or float."""
    return Function(kinds, partial(_each, compute, gives), keeps_letters=True, is_slow=True)


def _each(compute: Callable[..., Any], gives: type, *arguments: AnyArray) -> AnyArray:
    return np.asarray(np.frompyfunc(compute, len(arguments), 1)(*arguments), dtype=gives)


def read_number(text: str) -> float | None:
    """The number or missing value that the text spells, if any."""
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return number if abs(number := float(text)) < SMALLEST_MISSING else None
    return missing_value(text[1:]) if not text or _MISSING.fullmatch(text) else None


def _real(text: str) -> float:
    return math.nan if (number := read_number(text)) is None else number


def _number_text(number: float, display: str | None = None) -> str:
    if display is None:
        return general(number) if number == number else missing_name(number)
    return parse_format(display).text(number).strip()


def _string(numbers: Floats, *display: AnyArray) -> AnyArray:
    if display or not np.ndim(numbers):
        return _each(_number_text, object, numbers, *display)
    # Ids and codes, the usual case, are written as they are.
    is_whole = (np.abs(numbers) < _LONGEST_WHOLE) & (numbers == np.floor(numbers))
    texts = np.empty(len(numbers), dtype=object)
    texts[is_whole] = np.fromiter(map(repr, numbers[is_whole].astype(np.int64).tolist()), object)
    texts[~is_whole] = _each(_number_text, object, numbers[~is_whole])
    return texts


def _substr(text: str, start: float, length: float) -> str:
    if not 1 <= abs(start) <= len(text) or length < 0:
        return ""
    rest = text[int(start) - 1 :] if start > 0 else text[int(start) :]
    return rest[: int(length)] if length < len(text) else rest


def _count(times: float, text: str) -> int:
    """How many replacements to make; missing means all."""
    return max(int(times), 0) if times <= len(text) else len(text)


def _subinstr(text: str, old: str, new: str, times: float) -> str:
    return text.replace(old, new, _count(times, text)) if old else text


def _subinword(text: str, old: str, new: str, times: float) -> str:
    if not old or not _count(times, text):
        return text
    return re.sub(rf"(?<![^ ]){re.escape(old)}(?![^ ])", lambda _: new, text, count=_count(times, text))


def _word(text: str, position: float) -> str:
    words = text.split()
    return words[int(position) - (position > 0)] if 1 <= abs(position) <= len(words) else ""


def _strmatch(text: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern.replace("[", "[[]"))


_SPELLINGS = {
    "strlen length ustrlen": each_row("s", len, float),
    "substr usubstr": each_row("snn", _substr),
    "strpos ustrpos index": each_row("ss", lambda text, part: text.find(part) + 1, float),
    "strrpos ustrrpos": each_row("ss", lambda text, part: text.rfind(part) + 1, float),
    "subinstr usubinstr": each_row("sssn", _subinstr),
    "subinword": each_row("sssn", _subinword),
    "strupper upper ustrupper": each_row("s", str.upper),
    "strlower lower ustrlower": each_row("s", str.lower),
    "strproper proper": each_row("s", str.title),
    "strtrim trim": each_row("s", lambda text: text.strip(" ")),
    "ustrtrim": each_row("s", str.strip),
    "strltrim ltrim": each_row("s", lambda text: text.lstrip(" ")),
    "strrtrim rtrim": each_row("s", lambda text: text.rstrip(" ")),
    "stritrim itrim": each_row("s", lambda text: re.sub(r"(?<=[^ ]) +(?=[^ ])", " ", text)),
    "strreverse reverse": each_row("s", lambda text: text[::-1]),
    "word": each_row("sn", _word),
    "wordcount": each_row("s", lambda text: len(text.split()), float),
    "abbrev": each_row("sn", abbreviated),
    "char uchar": each_row("n", lambda code: chr(int(code)) if 0 < code < 0xD800 else ""),
    "strtoname": each_row("s", lambda text: re.sub(r"\W|^(?=\d)", "_", text)[:32]),
    "strmatch": each_row("ss", _strmatch, float),
    "real": each_row("s", _real, float),
    "string strofreal": Function("n|s", _string, is_slow=True),
}
FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}
