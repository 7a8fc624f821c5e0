"""The functions that expressions can call, by family. A family is imported only when the earlier ones lack a name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from heckcli.arrays import AnyArray
from heckcli.data.missing import computed
from heckcli.data.repeats import Column, coded, expanded, once_each
from heckcli.errors import UsageError, counted, near_match

if TYPE_CHECKING:
    from heckcli.data.evaluate import Evaluator

_FAMILIES = ("mathematical", "text", "dates", "draws", "distributions", "patterns")


class Function(NamedTuple):
    """`kinds` has a letter for each argument: n for a number, s for text, a for either but all alike, x for either.

    Those after `|` may be left out, and a final `*` repeats the last.
    """

    kinds: str
    compute: Callable[..., Any]
    keeps_letters: bool = False  # .a to .z may come out; otherwise every missing result is the plain one
    takes_evaluator: bool = False  # as its first argument; the others give each row what its own arguments decide
    is_slow: bool = False  # enough to repay a search for repeated arguments

    def argument_kinds(self, name: str, count: int) -> str:
        required, _, optional = self.kinds.removesuffix("*").partition("|")
        letters, repeats = required + optional, self.kinds.endswith("*")
        if count < len(required) or (count > len(letters) and not repeats):
            bound = "at least " if repeats else f"{len(required)} to " if optional else ""
            wanted = counted(len(required if repeats else letters), "argument")
            raise UsageError(f"{name}() takes {bound}{wanted}, not {count}")
        return (letters + letters[-1:] * count)[:count]

    def apply(self, evaluator: Evaluator, arguments: Sequence[Column]) -> Column:
        if self.takes_evaluator:
            return self._result(evaluator, *map(expanded, arguments))
        if self.is_slow and sum(argument.ndim for argument in arguments) == 1:
            arguments = list(map(coded, arguments))
        return once_each(self._result, *arguments)

    def _result(self, *arguments: Any) -> AnyArray:
        result = self.compute(*arguments)
        if isinstance(result, str) or getattr(result, "dtype", None) == np.dtype(object):
            return np.asarray(result, dtype=object)
        numbers = np.asarray(result, dtype=np.float64)
        return numbers if self.keeps_letters else computed(numbers)


def find_function(name: str) -> Function:
    for functions in _families():
        if name in functions:
            return functions[name]
    raise UsageError(f"unknown function {name}()", near_match(name, function_names()), 133)


def function_names() -> list[str]:
    return [name for functions in _families() for name in functions]


def _families() -> Iterator[dict[str, Function]]:
    return (import_module(f"{__name__}.{family}").FUNCTIONS for family in _FAMILIES)
