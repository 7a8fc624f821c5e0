"""The tobit and truncated regression."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices, Mask
from heckcli.errors import DataError, EstimationError
from heckcli.estimation.basis import whiten
from heckcli.estimation.discrete.joint import WARM_UP_ROWS
from heckcli.estimation.least_squares import Regression
from heckcli.estimation.newton import Maximum, maximise
from heckcli.estimation.outliers import past_outliers
from heckcli.estimation.pooled import Argument, Piece, Pooled
from heckcli.estimation.rows import Derivatives
from heckcli.estimation.rows.limited import NO_LIMIT, censored_row, interval_row, normal_row, truncated_row
from heckcli.estimation.rows.probit import probit_row
from heckcli.estimation.sample import Fit, Sample, Settings
from heckcli.estimation.scale import Affine, likelihood_fit
from heckcli.estimation.single_index import fit_index

# Bounds on lnsigma, with sigma in units of the least-squares residuals.
_VANISHING, _UNBOUNDED = -16.0, 4.5
_FAR_TAIL = -50.0  # the log of the probability beyond ten standard deviations


class Limits(NamedTuple):
    """One value for each row of the sample; infinite where there is no limit."""

    lower: Floats
    upper: Floats

    def sides(self, y: Floats) -> Floats:
        """−1 at or below the lower limit, 1 at or above the upper, else 0."""
        return 1.0 * (y >= self.upper) - (y <= self.lower)


class PowerOfSigma(NamedTuple):
    """Reports the last parameter, which `linear` takes to lnsigma, as sigma to a power."""

    linear: Affine
    power: int

    @property
    def omitted(self) -> tuple[int, ...]:
        return self.linear.omitted

    @property
    def loglik_shift(self) -> float:
        return self.linear.loglik_shift

    def reported(self, internal: Floats) -> Floats:
        params = self.linear.reported(internal)
        params[-1] = np.exp(self.power * params[-1])
        return params

    def jacobian(self, internal: Floats) -> Floats:
        jacobian = self.linear.matrix.copy()
        jacobian[-1] *= self.power * self.reported(internal)[-1]
        return jacobian

    def started(self, settings: Settings) -> Floats:
        chosen, last = dict(settings.start), len(self.linear.shift) - 1
        if last in chosen:
            if chosen[last] <= 0:
                message = "the starting values are not feasible: the error's spread must be positive"
                raise EstimationError(message, "Correct from().", 1400)
            chosen[last] = math.log(chosen[last]) / self.power
        return self.linear.started(np.zeros(len(self.linear.inverse)), chosen)


def fit_tobit(sample: Sample, settings: Settings, limits: Limits) -> Fit:
    """The ancillary parameter is the error's variance. Rows whose censoring is predicted perfectly leave the sample."""
    sides, rows = limits.sides(sample.y), np.arange(len(sample.y))
    if sides.all():
        hint = "Check ll() and ul(); for an outcome with two values use probit."
        raise DataError(f"no uncensored observations: {sample.outcome.label} is always at or past a limit", hint, 2000)
    sample = sample._replace(y=np.clip(sample.y, *limits))
    separation = None
    if whiten(sample.outcome, rows[sides == 0]).omitted:
        separation = fit_index(_censoring_row, sides, sample.outcome._replace(offset=None), rows, sample)
        rows = rows[separation.decided(len(rows)) == 0]
    regression = Regression(sample, rows)
    likelihood, scale = _censored(regression, sides[rows], sample.outcome.label)
    fit = _fit(likelihood, scale, sample, rows, settings)._replace(notes=regression.notes)
    if separation:
        fit = fit._replace(notes=separation.notes, limits={"outcome": separation.limits})
    fit = fit._replace(df_residual=sample.count(rows) - (regression.basis.rank - sample.outcome.constant))
    if not sample.outcome.constant:
        return fit
    alone = Regression(sample._replace(outcome=sample.outcome._replace(names=(), columns=())), rows)
    likelihood, scale = _censored(alone, sides[rows], sample.outcome.label)
    null = _maximum(likelihood, np.zeros(2), Settings().iterate).checked()
    return fit._replace(constant_only_loglik=null.value + scale.loglik_shift)


def fit_truncreg(sample: Sample, settings: Settings, limits: Limits) -> Fit:
    """The ancillary parameter is sigma. Rows at or past a limit leave the sample."""
    rows = np.flatnonzero(limits.sides(sample.y) == 0)
    if not len(rows):
        raise DataError(
            f"no observations: {sample.outcome.label} is always at or past a limit", "Check ll() and ul().", 2000
        )
    regression = Regression(sample, rows)
    y, scale = _standardised(regression, sample.outcome.label, regression.total_weight, 1)
    bounds = [y + (limit[rows] - sample.y[rows]) / math.sqrt(regression.variance) for limit in limits]
    columns = np.clip([y, *bounds], -NO_LIMIT, NO_LIMIT).T
    piece = Piece(truncated_row, rows, columns, _arguments(regression), regression.weights)
    fit = _fit(Pooled([piece], regression.basis.rank + 1), scale, sample, rows, settings)
    return fit._replace(notes=regression.notes)


def _censoring_row(sides: Floats, b: Floats) -> Derivatives:
    """A one-index stand-in for the tobit, which rises for ever in the same directions."""
    value, (slope,), ((curvature,),) = probit_row(sides, b)
    seen = sides == 0
    return Derivatives(value - seen * b * b / 2, [slope - seen * b], [[np.where(seen, -1, curvature)]])


def _censored(regression: Regression, sides: Floats, label: str) -> tuple[Pooled, PowerOfSigma]:
    seen, weights = np.flatnonzero(sides == 0), regression.weights
    y, scale = _standardised(regression, label, len(seen) if weights is None else weights[seen].sum(), 2)
    whole = Piece(normal_row, regression.rows, y, _arguments(regression), weights)
    hidden = [
        whole.part(np.flatnonzero(sides == side))._replace(likelihood=partial(censored_row, side)) for side in (-1, 1)
    ]
    return Pooled([whole.part(seen), *hidden], regression.basis.rank + 1), scale


def _standardised(regression: Regression, label: str, densities: float, power: int) -> tuple[Floats, PowerOfSigma]:
    """`densities` is the weight of the rows that enter by a density, which alone depends on the outcome's units."""
    y, scale = regression.standardised(label, ancillary=1)
    scale.shift[-1] = math.log(regression.variance) / 2
    return y, PowerOfSigma(scale._replace(loglik_shift=-densities * scale.shift[-1]), power)


def _arguments(regression: Regression) -> Sequence[Argument]:
    return [Argument.equation(0, regression.basis), Argument.parameter(regression.basis.rank)]


def _maximum(likelihood: Pooled, start: Floats, iterate: int) -> Maximum:
    if likelihood.rows > 3 * WARM_UP_ROWS and not start.any():
        start = maximise(likelihood.subsample(WARM_UP_ROWS), start, min(iterate, 8), tolerance=1e-4).params
    return past_outliers(likelihood, maximise(likelihood, start, iterate), iterate)


def _fit(likelihood: Pooled, scale: PowerOfSigma, sample: Sample, rows: Indices, settings: Settings) -> Fit:
    maximum, label = _maximum(likelihood, scale.started(settings), settings.iterate), sample.outcome.label
    lnsigma = maximum.params[-1]
    if lnsigma < _VANISHING:
        message = f"the regressors fit the uncensored values of {label} exactly, so its error has no variance"
        raise EstimationError(message, "Use fewer regressors or more uncensored rows.")
    if (piece := likelihood.pieces[0]).likelihood is truncated_row and _spreads_for_ever(piece, maximum):
        message = f"the likelihood keeps rising as sigma grows: {label} does not look like a part of a normal curve"
        extreme = sample.y[rows[np.abs(piece.y[:, 0]).argmax()]]
        hint = f"Check the limits and the outlying values, such as {extreme:g}, or take logs of a skewed outcome."
        raise EstimationError(message, hint)
    used: Mask = np.bincount(rows, minlength=len(sample.y)) > 0
    return likelihood_fit(likelihood, maximum.checked(), scale, sample, used, settings.vce)


def _spreads_for_ever(piece: Piece, maximum: Maximum) -> bool:
    """Then the mean leaves the limits far behind, and the tail that is left between them becomes an exponential."""
    lnsigma = maximum.params[-1]
    if maximum.converged:
        return bool(lnsigma > _UNBOUNDED)
    inside = interval_row(piece.y[:, 1:], np.asarray(piece.arguments[0].value(maximum.params)), lnsigma)
    return bool(lnsigma > _UNBOUNDED / 2 or np.median(inside.value) < _FAR_TAIL)
