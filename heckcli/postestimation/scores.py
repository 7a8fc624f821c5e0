"""The derivatives of each row's log likelihood in a cross-section selection model, one for each equation."""

import numpy as np

from heckcli.arrays import Floats, Mask
from heckcli.data.design import Lookup
from heckcli.estimation.discrete.heckpoisson import accurate_row
from heckcli.estimation.rows.binary import selected_binary_row
from heckcli.estimation.rows.linear import selected_linear_row
from heckcli.estimation.rows.ordered import selected_end_row, selected_middle_row
from heckcli.estimation.rows.probit import probit_row
from heckcli.postestimation.points import Fitted
from heckcli.results.model import Model
from heckcli.results.sample_rules import selected_rows


def equation_scores(fitted: Fitted, lookup: Lookup) -> Floats:
    """Lines for the outcome's index, that of selection and each ancillary parameter, on rows with what they need."""
    model = fitted.model
    assert model.outcome.depvar is not None
    y, selected = lookup(model.outcome.depvar), selected_rows(model, lookup)
    equations = zip(model.equations, fitted.coefficients, strict=True)
    b, a = (equation.predict(coefficients, lookup, len(y)) for equation, coefficients in equations)
    ancillary = model.split(fitted.result.params)[2]
    scores = np.zeros((2 + len(ancillary), len(y)))
    scores[1, ~selected] = probit_row(np.array(-1.0), a[~selected]).first[0]
    possible = selected & _is_possible(model, y)
    scores[:, selected & ~possible] = np.nan
    if possible.any():
        by_a, by_b, *others = _selected_scores(model, y[possible], a[possible], b[possible], ancillary)
        scores[:, possible] = [by_b, by_a, *others]
    return scores


def _is_possible(model: Model, y: Floats) -> Mask:
    """Outside the estimation sample, an outcome can be one that the model gives no probability."""
    if model.family == "heckoprobit":
        return np.isin(y, model.details["categories"])
    return (y >= 0) & (y == np.floor(y)) if model.family == "heckpoisson" else np.isfinite(y)


def _selected_scores(model: Model, y: Floats, a: Floats, b: Floats, ancillary: Floats) -> Floats:
    if model.family == "heckman":
        return np.array(selected_linear_row(y, a, b, *ancillary).first)
    if model.family == "heckprobit":
        return np.array(selected_binary_row(np.where(y != 0, 1.0, -1.0), a, b, *ancillary).first)
    if model.family == "heckpoisson":
        return np.array(accurate_row(y, a, b, ancillary[0], ancillary[1], fineness=2).first)
    scores, (*cuts, athrho) = np.zeros((2 + len(ancillary), len(y))), ancillary
    for code, category in enumerate(model.details["categories"]):
        rows, beside = np.flatnonzero(y == category), [cut for cut in (code - 1, code) if 0 <= cut < len(cuts)]
        row = selected_end_row if len(beside) == 1 else selected_middle_row
        sign = np.full(len(rows), 1.0 if code else -1.0)
        slopes = row(sign, a[rows], b[rows], athrho, *(cuts[cut] for cut in beside)).first
        scores[np.ix_(np.r_[0, 1, -1, np.add(beside, 2)], rows)] = slopes
    return scores
