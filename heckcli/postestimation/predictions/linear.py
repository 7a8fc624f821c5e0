"""Predictions of a normal outcome: observed always, under selection, or between limits."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import Mask
from heckcli.data.design import Lookup, Source
from heckcli.estimation.basis import CERTAIN
from heckcli.postestimation import jets
from heckcli.postestimation.jets import Jet
from heckcli.postestimation.points import OUTCOME, Point
from heckcli.postestimation.predictions.statistic import (
    MEAN_IF_SELECTED,
    MEAN_WITH_ZEROS,
    Bound,
    ErrorsOf,
    Statistic,
    Statistics,
    bound_values,
    given_selection,
    index_error,
    linear_prediction,
    outcome_of,
    unless,
)
from heckcli.results.model import Model
from heckcli.results.result import Result

_OPEN = 1e8  # an open bound, in standard deviations


class Interval(NamedTuple):
    probability: Jet
    truncated_mean: Jet
    censored_mean: Jet


def interval(point: Point, errors: ErrorsOf, lower: Bound, upper: Bound) -> Interval:
    low, high = bound_values(point, lower), bound_values(point, upper)
    spread = errors(point).outcome_variance ** 0.5
    # An infinite index must be far away in units of the error, however large those are.
    infinite = point.infinite(OUTCOME)
    b = jets.where(infinite != 0, infinite * CERTAIN * spread.value, point.b)
    below = jets.where(np.isnan(low), -_OPEN, (low - b) / spread)
    above = jets.where(np.isnan(high), _OPEN, (high - b) / spread)
    # Mirror an interval that lies above the mean, since only the lower tail keeps its digits.
    mirrored = below.value + above.value > 0
    near, far = jets.where(mirrored, -below, above), jets.where(mirrored, -above, below)
    outside = unless(low >= high, jets.exp(jets.log_normal(far) - jets.log_normal(near)))
    probability = jets.normal(near) * (1 - outside)
    shift = (jets.mills(near) - jets.mills(far) * outside) / (1 - outside)
    mean = b + spread * shift * np.where(mirrored, 1.0, -1.0)
    mean = jets.where(infinite != 0, np.where(infinite < 0, low, high), mean)
    at_limits = jets.normal(below) * np.nan_to_num(low) + jets.normal(-above) * np.nan_to_num(high)
    return Interval(probability, mean, probability * mean + at_limits)


def normal_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    caveat = "The standard errors take sigma as known." if result.method == "twostep" else ""

    def between(words: str, place: int) -> Statistic:
        return Statistic(words, lambda p, *bounds: interval(p, errors, *bounds)[place], "bounds", caveat=caveat)

    def forecast_error(p: Point) -> Jet:
        return (index_error(p) ** 2 + errors(p).outcome_variance) ** 0.5

    return {
        "ymean": Statistic("the population mean of {y}", linear_prediction),
        "residuals": Statistic("the residual", lambda p: outcome_of(p) - linear_prediction(p), is_effect=False),
        "stdf": Statistic("the standard error of the forecast", forecast_error, is_effect=False),
        "pr()": between("the probability that {y} lies in ({argument})", 0),
        "e()": between("the mean of {y} truncated to ({argument})", 1),
        "ystar()": between("the mean of {y} censored at ({argument})", 2),
    }


def selected_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    def conditional(p: Point) -> Jet:
        moments = errors(p)
        return given_selection(p, p.b + moments.loading * jets.mills(moments.threshold(p)))

    def unconditional(p: Point) -> Jet:
        moments = errors(p)
        threshold = moments.threshold(p)
        return p.b * jets.normal(threshold) + moments.loading * jets.density(threshold)

    return {
        **normal_statistics(result, errors),
        "xb": Statistic("the population mean of {y} (the linear prediction)", linear_prediction),
        "ycond": Statistic(MEAN_IF_SELECTED, conditional),
        "yexpected": Statistic(MEAN_WITH_ZEROS, unconditional),
    }


def series_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    """The correction is a polynomial in the Mills ratio, which absorbs the outcome's constant."""

    def conditional(p: Point) -> Jet:
        mills, correction = jets.mills(p.a), Jet(0.0)
        for power in reversed(range(len(result.params) - p.fitted.slopes)):
            correction = correction * mills + p.ancillary(power)
        return p.b + correction

    return {
        "xb": Statistic("the linear prediction of {y} without a constant", linear_prediction),
        "ycond": Statistic(MEAN_IF_SELECTED, lambda p: given_selection(p, conditional(p))),
        "yexpected": Statistic(MEAN_WITH_ZEROS, lambda p: conditional(p) * jets.normal(p.a)),
    }


def _limits(model: Model) -> list[Bound]:
    given = (model.details.get(name) for name in ("ll", "ul"))
    return [Source(limit) if isinstance(limit, str) else np.nan if limit is None else limit for limit in given]


def truncated_rows(model: Model, lookup: Lookup) -> Mask:
    assert model.outcome.depvar is not None
    low, high = (lookup(limit) if isinstance(limit, Source) else limit for limit in _limits(model))
    return (lookup(model.outcome.depvar) <= low) | (lookup(model.outcome.depvar) >= high)


def limited_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    """With the fit's own limits under the names that heckman uses, so that the models are easy to compare."""
    assert result.model is not None
    limits = _limits(result.model)

    def within(words: str, place: int) -> Statistic:
        return Statistic(words, lambda p: interval(p, errors, *limits)[place])

    return {
        **normal_statistics(result, errors),
        "xb": Statistic("the mean of {y} without its limits (the linear prediction)", linear_prediction),
        "psel": within("the probability that {y} lies inside its limits", 0),
        "ycond": within("the mean of {y} inside its limits", 1),
        "yexpected": within("the mean of {y} censored at its limits", 2),
    }


def regression_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    assert result.model is not None
    statistics = dict(normal_statistics(result, errors))
    statistics["scores"] = statistics["residuals"]
    if result.vce != "ols" or (result.model.weight and result.model.weight.kind != "fweight"):
        return statistics
    # With conventional standard errors, a row's leverage can be read from the covariance matrix.
    sigma, df, rank = result.scalars["rmse"], result.df_residual or 0, result.scalars["rank"]

    def leverage(p: Point) -> Jet:
        return Jet((p.standard_errors(p.b) / sigma) ** 2)

    def spread(p: Point) -> Jet:
        return sigma * (1 - leverage(p)) ** 0.5

    def standardised(p: Point) -> Jet:
        return (outcome_of(p) - p.b) / spread(p)

    diagnostics = {
        "leverage": ("the leverage", leverage),
        "hat": ("the leverage", leverage),
        "stdr": ("the standard error of the residual", spread),
        "rstandard": ("the standardized residual", standardised),
        "rstudent": (
            "the studentized residual",
            lambda p: (r := standardised(p)) * ((df - r * r) ** -1 * (df - 1)) ** 0.5,
        ),
        "cooksd": ("Cook's distance", lambda p: standardised(p) ** 2 * leverage(p) / ((1 - leverage(p)) * rank)),
    }
    return statistics | {name: Statistic(*entry, is_effect=False) for name, entry in diagnostics.items()}
