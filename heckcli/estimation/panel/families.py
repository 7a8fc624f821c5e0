"""The panel models: what each one's rows are, and what it reports."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.estimation.panel import ATHTAU, SPREAD
from heckcli.estimation.panel.factors import Factor, Index
from heckcli.estimation.pooled import Argument
from heckcli.estimation.rows import Derivatives, RowLikelihood
from heckcli.estimation.rows.binary import selected_binary_row
from heckcli.estimation.rows.linear import selected_linear_row
from heckcli.estimation.rows.lognormal import lognormal_row, selected_lognormal_row
from heckcli.estimation.rows.lognormal_nodes import InnerRule
from heckcli.estimation.rows.poisson import poisson_row
from heckcli.estimation.rows.probit import probit_row

# Points on the log-normal's own integral, and the gamma above which they go on each of its pieces.
_INNER_RULES = ((6, math.inf), (10, math.inf), (14, 1.4), (19, 1.4), (26, -1), (38, -1))


def _by_rule(row: Callable[..., Derivatives], points: int, lopsided: float, *arguments: Any) -> Derivatives:
    return row(*arguments, rule=InnerRule(points, piecewise=abs(arguments[-1]) > lopsided))


class Family(NamedTuple):
    outcome: str  # linear, binary or count
    likelihoods: Sequence[RowLikelihood]  # of a selected row; they take the selection index if they take athtau
    ancillary: tuple[int, ...]  # the positions of their last arguments
    # What is reported, in order: a quantity, and its form if it is not itself. "effect" is the outcome's λ.
    reports: Mapping[str, tuple[str, str]]

    @property
    def has_tau(self) -> bool:
        return ATHTAU in self.ancillary

    @property
    def has_gamma(self) -> bool:
        return self.outcome == "count" and SPREAD in self.ancillary


def _plain(*names: str, effect: str) -> dict[str, tuple[str, str]]:
    return {name: ("effect" if name == effect else name, "") for name in names}


_LINEAR = Family(
    "linear", [selected_linear_row], (ATHTAU, SPREAD), _plain("delta", "lambda", "sigma", "rho", "tau", effect="lambda")
)
_LNSIG2U = {"lnsig2u": ("effect", "log of square")}
_FAMILIES = {
    "probitre_linearre": _LINEAR,
    "probitre_probitre": Family(
        "binary", [selected_binary_row], (ATHTAU,), _plain("delta", "lambda", "rho", "tau", effect="lambda")
    ),
    "probitre_poissonre": Family("count", [poisson_row], (), _plain("delta", "sigma", "rho", effect="sigma")),
    "probitre_plnre": Family(
        "count",
        [partial(_by_rule, selected_lognormal_row, *rule) for rule in _INNER_RULES],
        (ATHTAU, SPREAD),
        _plain("delta", "sigma", "gamma", "rho", "tau", effect="sigma"),
    ),
    "xtheckman": _LINEAR._replace(
        reports={
            "var(e.{y})": ("sigma", "square"),
            "corr(e.{d},e.{y})": ("tau", ""),
            "var({y}[{id}])": ("effect", "square"),
            "var({d}[{id}])": ("delta", "square"),
            "corr({d}[{id}],{y}[{id}])": ("rho", ""),
        }
    ),
    "xtprobit": Family("binary", [probit_row], (), _LNSIG2U),
    "xtpoisson": Family("count", [poisson_row], (), _LNSIG2U),
}
_XTPOISSON_LOGNORMAL = Family(
    "count",
    [partial(_by_rule, lognormal_row, *rule) for rule in _INNER_RULES],
    (SPREAD,),
    _LNSIG2U | {"lngamma": ("gamma", "log")},
)


def family_named(name: str, lognormal: bool = False) -> Family:
    """`lognormal` is xtpoisson's option."""
    return _XTPOISSON_LOGNORMAL if name == "xtpoisson" and lognormal else _FAMILIES[name]


class Rows(NamedTuple):
    """The selected or the unselected rows, in any order, with the equations' indexes on them."""

    person: Indices
    y: Floats
    selection: Argument | None
    outcome: Argument | None = None


def factors_of(family: Family, selected: Rows, unselected: Rows | None, people: int) -> list[Factor]:
    """The selected rows' factor comes first."""

    def factor(rows: Rows, likelihoods: Sequence[RowLikelihood], ancillary: tuple[int, ...] = ()) -> Factor:
        order, counts = np.argsort(rows.person, kind="stable"), np.bincount(rows.person, minlength=people)
        a, b = (argument and Index.of(argument, order) for argument in (rows.selection, rows.outcome))
        return Factor(likelihoods, rows.y[order], a, b, ancillary, np.cumsum(counts) - counts, counts)

    if family.outcome == "binary":
        selected = selected._replace(y=np.where(selected.y != 0, 1.0, -1.0))
    factors = [
        factor(selected if family.has_tau else selected._replace(selection=None), family.likelihoods, family.ancillary)
    ]
    if unselected is not None:
        unselected = unselected._replace(y=-np.ones(len(unselected.y)))
        if not family.has_tau:
            unselected = _joined(selected._replace(y=np.ones(len(selected.y))), unselected)
        factors.append(factor(unselected, [probit_row]))
    return factors


def _joined(first: Rows, second: Rows) -> Rows:
    """Both kinds of row with their selection index, for a model whose probit is a factor of its own."""
    assert first.selection and second.selection
    matrix, offset = (
        None if one is None or other is None else np.concatenate([one, other], axis=-1)
        for one, other in zip(first.selection[1:], second.selection[1:], strict=True)
    )
    person, y = np.append(first.person, second.person), np.append(first.y, second.y)
    return Rows(person, y, Argument(first.selection.position, matrix, offset))
