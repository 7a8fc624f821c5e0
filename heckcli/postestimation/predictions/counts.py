"""Predictions of a Poisson count whose log mean has a normal error."""

import numpy as np
from scipy import special

from heckcli.arrays import Floats
from heckcli.postestimation import jets
from heckcli.postestimation.jets import Jet
from heckcli.postestimation.points import Point
from heckcli.postestimation.predictions.statistic import (
    MEAN_IF_SELECTED,
    MEAN_WITH_ZEROS,
    Bound,
    ErrorsOf,
    Statistic,
    Statistics,
    bound_values,
    given_selection,
    outcome_of,
    unless,
)
from heckcli.results.result import Result

# Trapezoid rules in standard deviations. The log of a gamma variable has a long lower tail.
_NORMAL_NODES = np.arange(-7, 7.1, 0.35)
_LOG_GAMMA_NODES = np.arange(-20, 7.1, 0.25)


def _poisson_cdf(count: Floats, index: Jet) -> Jet:
    mean = np.exp(index.value)
    slope = -np.exp((count + 1) * index.value - mean - special.gammaln(count + 1))
    return index.through(special.pdtr(count, mean), slope, slope * (count + 1 - mean))


def _cdf(count: Floats, index: Jet, variance: Jet) -> Jet:
    """Pr(y ≤ count), which is Pr(index + error < log G) for a gamma variable G of shape count + 1.

    Of the error and log G, the narrower is integrated out: the other's distribution is then smooth on its scale.
    """
    if not variance.value.item():
        return _poisson_cdf(count, index)
    spread, shape = variance**0.5, count + 1
    centre, width = special.digamma(shape), np.sqrt(special.polygamma(1, shape))
    error_is_narrower = spread.value < width
    over_error = over_gamma = Jet(0.0)
    if error_is_narrower.any():
        weights = np.exp(-(_NORMAL_NODES**2) / 2)
        for node, weight in zip(_NORMAL_NODES, weights / weights.sum(), strict=True):
            over_error += _poisson_cdf(count, index + spread * node) * weight
    if not error_is_narrower.all():
        total = np.zeros(1)
        for node in _LOG_GAMMA_NODES:
            log_gamma = centre + width * node
            weight = np.exp(shape * width * node - np.exp(centre) * np.expm1(width * node))
            over_gamma += jets.normal((log_gamma - index) / spread) * weight
            total = total + weight
        over_gamma *= 1 / total
    return jets.where(error_is_narrower, over_error, over_gamma)


def _probability(point: Point, variance: Jet, lower: Bound, upper: Bound) -> Jet:
    """Of a count from `lower` to `upper`. As in Stata, only the upper bound may be left open."""
    low, high = np.ceil(bound_values(point, lower)), np.floor(bound_values(point, upper))
    through = jets.where(np.isnan(high), 1.0, _cdf(np.fmax(high, 0), point.b, variance))
    before = jets.where(low > 0, _cdf(np.fmax(low - 1, 0), point.b, variance), 0.0) if low.any() else 0.0
    return unless(np.isnan(low) | (high < np.fmax(low, 0)), through - before)


def _mean(errors: ErrorsOf, point: Point) -> Jet:
    return jets.exp(point.b + errors(point).outcome_variance * 0.5)


def count_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    return {
        "n": Statistic("the mean of {y} in the population", lambda p: _mean(errors, p)),
        "ir": Statistic("the incidence rate of {y}", lambda p: _mean(errors, p), offset=False),
        "pr()": Statistic(
            "the probability that {y} is {argument}",
            lambda p, *bounds: _probability(p, errors(p).outcome_variance, *bounds),
            "counts",
        ),
    }


def poisson_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    residual = Statistic("the residual", lambda p: outcome_of(p) - jets.exp(p.b), is_effect=False)
    return {**count_statistics(result, errors), "scores": residual, "residuals": residual}


def panel_count_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    def row_variance(p: Point) -> Jet:
        return errors(p).outcome_variance - jets.exp(p.ancillary(0))

    def mean(p: Point) -> Jet:
        return jets.exp(p.b + row_variance(p) * 0.5)

    return {
        **count_statistics(result, errors),
        "nu0": Statistic("the mean of {y} when the individual effect is 0", mean),
        "iru0": Statistic("the incidence rate of {y} when the individual effect is 0", mean, offset=False),
        "pr0()": Statistic(
            "the probability that {y} is {argument} when the individual effect is 0",
            lambda p, *bounds: _probability(p, row_variance(p), *bounds),
            "counts",
        ),
    }


def selected_count_statistics(result: Result, errors: ErrorsOf) -> Statistics:
    def unconditional(p: Point) -> Jet:
        moments = errors(p)
        return _mean(errors, p) * jets.normal(moments.threshold(p) + moments.loading)

    def conditional(p: Point) -> Jet:
        moments = errors(p)
        threshold = moments.threshold(p)
        log_ratio = jets.log_normal(threshold + moments.loading) - jets.log_normal(threshold)
        return given_selection(p, _mean(errors, p) * jets.exp(log_ratio))

    statistics = {
        **count_statistics(result, errors),
        "ncond": Statistic(MEAN_IF_SELECTED, conditional),
        "yexpected": Statistic(MEAN_WITH_ZEROS, unconditional),
    }
    return statistics | {"ymean": statistics["n"], "ycond": statistics["ncond"]}
