"""Predictions of binary and ordered outcomes."""

from functools import partial

import numpy as np
from scipy.special import log_ndtr

from heckcli.estimation.bivariate import log_cdf2
from heckcli.estimation.normal import log_density
from heckcli.postestimation import jets
from heckcli.postestimation.jets import Jet
from heckcli.postestimation.points import Point
from heckcli.postestimation.predictions.statistic import (
    ErrorsOf,
    Statistic,
    Statistics,
    given_selection,
    outcome_of,
)
from heckcli.results.result import Result


def log_binormal(first: Jet, second: Jet, correlation: Jet) -> Jet:
    """log Φ₂, for a correlation that depends on neither index."""
    x, y = np.broadcast_arrays(first.value, second.value)
    r = correlation.value.item()
    k = np.sqrt(1 - r * r)
    known = ~np.isnan(x + y)
    value = np.full(len(x), np.nan)
    value[known] = log_cdf2(x[known], y[known], float(np.arctanh(r)))
    x_given_y, y_given_x = (x - r * y) / k, (y - r * x) / k
    over_x, over_y = log_density(x) - value, log_density(y) - value
    by_x, by_y = np.exp(over_x + log_ndtr(y_given_x)), np.exp(over_y + log_ndtr(x_given_y))
    by_r = np.exp(over_x + log_density(y_given_x)) / k
    curvatures = {
        (0, 0): -by_x * (x + by_x) - r * by_r,
        (1, 1): -by_y * (y + by_y) - r * by_r,
        (0, 1): by_r - by_x * by_y,
        (0, 2): -by_r * (x_given_y / k + by_x),
        (1, 2): -by_r * (y_given_x / k + by_y),
    }
    return jets.chain(value, (first, second, correlation), (by_x, by_y, by_r), curvatures)


def _beyond(errors: ErrorsOf, point: Point, cut: Jet | float, sign: int, side: int = 0, given: bool = False) -> Jet:
    """That the latent outcome is above the cut, or below it for sign −1.

    Side 1 means together with selection, or `given` it; −1 means with nonselection, and 0 regardless.
    """
    moments = errors(point)
    precision = moments.outcome_variance**-0.5 * sign
    distance = (point.b - cut) * precision
    if not side:
        return jets.normal(distance)
    threshold = moments.threshold(point) * side
    joint = log_binormal(threshold, distance, moments.loading * precision * side)
    return given_selection(point, jets.exp(joint - jets.log_normal(threshold)), side) if given else jets.exp(joint)


def probit_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    def sign(p: Point) -> Jet:
        return Jet(2 * np.sign(np.abs(outcome_of(p))) - 1)

    return {
        "pr": Statistic("the probability that {y} is 1", lambda p: jets.normal(p.b)),
        "scores": Statistic("the generalized residual", lambda p: sign(p) * jets.mills(sign(p) * p.b), is_effect=False),
        "deviance": Statistic(
            "the deviance residual", lambda p: sign(p) * (-2 * jets.log_normal(sign(p) * p.b)) ** 0.5, is_effect=False
        ),
    }


def panel_probit_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    return {
        "pr": Statistic("the probability that {y} is 1 in the population", lambda p: _beyond(errors, p, 0, 1)),
        "pu0": Statistic("the probability that {y} is 1 when the individual effect is 0", lambda p: jets.normal(p.b)),
    }


def binary_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    def statistic(words: str, sign: int, side: int = 0, given: bool = False) -> Statistic:
        return Statistic(f"the probability that {{y}} is {words}", lambda p: _beyond(errors, p, 0, sign, side, given))

    statistics = {
        "pmargin": statistic("1 in the population", 1),
        "pcond": statistic("1 among the selected", 1, 1, given=True),
        "p11": statistic("1 and the row is selected", 1, 1),
        "p10": statistic("1 and the row is not selected", 1, -1),
        "p01": statistic("0 and the row is selected", -1, 1),
        "p00": statistic("0 and the row is not selected", -1, -1),
    }
    means = {"ymean": "pmargin", "ycond": "pcond", "yexpected": "p11"}
    return statistics | {name: statistics[same] for name, same in means.items()}


def ordered_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    assert result.model is not None
    last = len(result.model.details["categories"]) - 1

    def probability(side: int, given: bool, p: Point, category: int) -> Jet:
        beyond = partial(_beyond, errors, p, side=side, given=given)
        if category == last:
            return beyond(p.ancillary(last - 1), 1)
        up_to = beyond(p.ancillary(category), -1)
        return up_to - beyond(p.ancillary(category - 1), -1) if category else up_to

    def statistic(words: str, side: int = 0, given: bool = False) -> Statistic:
        formula = partial(probability, side, given)
        return Statistic(f"the probability that {{y}} is {{argument}} {words}", formula, "category")

    return {
        "pmargin": statistic("in the population"),
        "p1": statistic("and the row is selected", 1),
        "p0": statistic("and the row is not selected", -1),
        "pcond1": statistic("among the selected", 1, given=True),
        "pcond0": statistic("among the unselected", -1, given=True),
    }
