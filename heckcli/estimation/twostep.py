"""Heckman's two-step estimator."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import in_parallel, row_blocks
from heckcli.errors import EstimationError
from heckcli.estimation.basis import Basis
from heckcli.estimation.batches import solve_each
from heckcli.estimation.covariance import invert, sandwich
from heckcli.estimation.least_squares import Regression, cross_product, solve_normal_equations
from heckcli.estimation.normal import log_cdf
from heckcli.estimation.pooled import Pooled
from heckcli.estimation.probit import FirstStage
from heckcli.estimation.sample import Fit, Note, Sample, Settings, weighted
from heckcli.estimation.scale import Affine
from heckcli.estimation.warm_start import WarmStart, observation_weight

# From the selection index a, the Mills ratio m and delta = m(m + a): the terms that correct for selection, one to a
# line, and their derivatives in −a.
Correction = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]


def mills_correction(a: Floats, mills: Floats, delta: Floats) -> tuple[Floats, Floats]:
    return mills[None], delta[None]


class SecondStep(NamedTuple):
    """Least squares on W = [x, terms] over the selected rows."""

    mills: Floats
    delta: Floats
    terms: Floats
    falls: Floats  # the terms' derivatives in −a
    gram: Floats
    coefficients: Floats  # under Heckman's correction, the last one is lambda
    residuals: Floats
    weights: Floats | None

    @property
    def sigma(self) -> float:
        return float(_sigma(self.coefficients, self.residuals, self.delta, self.weights))

    @property
    def rho(self) -> float:
        return float(self.coefficients[-1] / self.sigma)


class TwoStep:
    """Both steps on the internal scale, where the parameters are the outcome's, the selection's, then the terms'."""

    def __init__(self, sample: Sample, terms: int = 1) -> None:
        self.first = FirstStage(sample)
        self.regression = Regression(sample, self.first.selected)
        probit = self.first.probit
        self.y, self.scale = self.regression.standardised(sample.outcome.label, probit.basis, ancillary=terms)
        self.spread = math.sqrt(self.regression.variance)
        self.scale.matrix[-terms:, -terms:] *= self.spread

    def solve(self, correction: Correction = mills_correction) -> SecondStep:
        a = self.first.selected_basis.predict(self.first.probit.maximum.params)
        return _second_step(self.regression.basis.matrix, self.y, a, self.regression.weights, correction)

    def fit(self, step: SecondStep, vcov: Floats, correction: Correction, rho_rule: str | None = None) -> Fit:
        """`vcov` has the second step's coefficients first, then the probit's."""
        probit, outcome, size = self.first.probit, self.regression.basis.rank, len(step.coefficients)
        gammas = outcome + probit.basis.rank
        to_reported = self.scale.matrix[:, np.r_[:outcome, gammas : len(vcov), outcome:gammas]]
        unit = observation_weight(self.first.sample)
        scale = self.scale._replace(matrix=to_reported)
        refit = _Refit(
            WarmStart(probit.likelihood, probit.maximum.params, None, to_reported[:, size:], unit),
            self.first.selected_basis,
            self.regression,
            self.y,
            correction,
            scale,
            rho_rule,
        )
        return Fit(
            scale.reported(np.concatenate([step.coefficients, probit.maximum.params])),
            to_reported @ vcov @ to_reported.T,
            self.first.used,
            refit,
            omitted=self.scale.omitted,
            notes=probit.notes + self.regression.notes,
            limits={"selection": probit.limits},
        )


@dataclass
class _Refit:
    """Both steps again under new weights. With a `rho_rule`, rho and sigma follow the parameters."""

    probit: WarmStart
    selected_basis: Basis
    regression: Regression
    y: Floats
    correction: Correction
    scale: Affine
    rho_rule: str | None

    def __call__(self, multipliers: Floats) -> Floats:
        gamma, x = self.probit.maximum(multipliers), self.regression.basis.matrix
        weights = weighted(multipliers[self.regression.rows], self.regression.weights)
        try:
            step = _second_step(x, self.y, self.selected_basis.predict(gamma), weights, self.correction)
        except EstimationError:
            self.regression.refit(multipliers)  # raises if one of the outcome's own regressors is to blame
            raise EstimationError("the correction is collinear with the outcome regressors") from None
        return self._reported(step.coefficients, gamma, step.residuals, step.delta, weights)

    @property
    def batch_size(self) -> int:
        return self.probit.batch_size

    def plain_cases(self, multipliers: Floats) -> Floats:
        gammas, x = self.probit.plain_maxima(multipliers), self.regression.basis.matrix
        weights = weighted(multipliers[:, self.regression.rows], self.regression.weights)
        a = self.selected_basis.predict(gammas).ravel()
        _, mills, curvature = log_cdf(a)
        terms = self.correction(a, mills, -curvature)[0].reshape(-1, *weights.shape)
        lines = np.empty((len(weights), len(x) + len(terms) + 1, len(self.y)))
        lines[:, : len(x)], lines[:, len(x) : -1], lines[:, -1] = x, terms.swapaxes(0, 1), self.y
        sums = (lines[:, :-1] * weights[:, None]) @ lines.mT
        coefficients = solve_each(sums[..., :-1], sums[..., -1])
        residuals = self.y - (coefficients[:, None] @ lines[:, :-1])[:, 0]
        return self._reported(coefficients, gammas, residuals, -curvature.reshape(weights.shape), weights)

    def _reported(self, second: Floats, gamma: Floats, residuals: Floats, delta: Floats, weights: Floats) -> Floats:
        """Of one replication, or of one to a line."""
        params = np.hstack([second, gamma]) @ self.scale.matrix.T + self.scale.shift
        if self.rho_rule is None:
            return params
        rho, sigma = _ruled(second[..., -1], _sigma(second, residuals, delta, weights), self.rho_rule)
        return np.hstack([params, np.stack([rho, sigma * math.sqrt(self.regression.variance)], axis=-1)])


def _sigma(coefficients: Floats, residuals: Floats, delta: Floats, weights: Floats | None) -> Floats:
    variances = residuals**2 + coefficients[..., -1:] ** 2 * delta
    return np.sqrt(variances.mean(-1) if weights is None else np.vecdot(variances, weights) / weights.sum(-1))


def _ruled(lambda_: Floats | float, sigma: Floats | float, rho_rule: str) -> tuple[Floats, Floats]:
    """Rho and sigma as they are reported, which differs from the raw figures only where |rho| exceeds 1."""
    limit = 1 if rho_rule in ("rhosigma", "rhotrunc") else np.inf
    return np.clip(lambda_ / sigma, -limit, limit), np.maximum(sigma, np.abs(lambda_) * (rho_rule == "rhosigma"))


def _second_step(x: Floats, y: Floats, a: Floats, weights: Floats | None, correction: Correction) -> SecondStep:
    mills, delta = np.empty((2, len(a)))

    def fill(block: slice) -> None:
        _, mills[block], curvature = log_cdf(a[block])
        delta[block] = -curvature

    def products(block: slice) -> Floats:
        lines = np.concatenate([x[:, block], terms[:, block], y[None, block]])
        return weighted(lines[:-1], None if weights is None else weights[block]) @ lines.T

    blocks = row_blocks(len(a))
    in_parallel(fill, blocks)
    terms, falls = correction(a, mills, delta)
    sums = reduce(np.add, in_parallel(products, blocks))
    try:
        coefficients = solve_normal_equations(sums[:, :-1], sums[:, -1])
    except EstimationError:
        message = "the inverse Mills ratio is collinear with the outcome regressors, so lambda is not identified"
        raise EstimationError(message, "Add a variable that affects only selection to select().") from None
    residuals = y - coefficients[: len(x)] @ x - coefficients[len(x) :] @ terms
    return SecondStep(mills, delta, terms, falls, sums[:, :-1], coefficients, residuals, weights)


def fit_twostep(sample: Sample, settings: Settings, rho_rule: str = "rhosigma") -> Fit:
    """`rho_rule` says what to do when rho lies outside [−1, 1]: rhosigma, rhotrunc, rholimited or rhoforce."""
    steps = TwoStep(sample)
    step = steps.solve()
    notes = []
    rho, sigma = map(float, _ruled(step.coefficients[-1], step.sigma, rho_rule))
    clipped = min(1.0, max(-1.0, rho))
    if abs(step.rho) > 1:
        action = f"is truncated to {clipped:g}" if rho == clipped else "is kept"
        text = f"the two-step estimate of rho = {step.rho:.7g} lies outside [-1, 1] and {action}"
        notes.append(Note("rho_truncated", f"{text}; the model may be misspecified or weakly identified."))
    if settings.vce == "oim":
        vcov = heckman_covariance(steps, step, sigma, rho, rho if rho_rule == "rhoforce" else clipped)
        if (np.diag(vcov) <= 0).any():
            message = f"with rho = {rho:.4g} the two-step covariance matrix has negative variances"
            raise EstimationError(message, f"Remove {rho_rule}, or use vce(robust).", 506)
    else:
        vcov = stacked_covariance(steps, step, settings.vce)
    fit, scalars = steps.fit(step, vcov, mills_correction, rho_rule), {"rho": rho, "sigma": sigma * steps.spread}
    return fit._replace(notes=(*fit.notes, *notes), scalars=scalars, refitted_scalars=tuple(scalars))


def heckman_covariance(steps: TwoStep, step: SecondStep, sigma: float, rho: float, rho_in_variances: float) -> Floats:
    """The covariance that normal errors imply."""
    probit_vcov, inverse = invert(-steps.first.probit.maximum.at.hessian), invert(step.gram)
    wdz = _products(steps, step, step.delta, steps.first.selected_basis.matrix)
    wdw = np.hstack([_products(steps, step, step.delta, part) for part in (steps.regression.basis.matrix, step.terms)])
    middle = step.gram - rho_in_variances**2 * wdw + rho**2 * wdz @ probit_vcov @ wdz.T
    cross = step.coefficients[-1] * inverse @ wdz @ probit_vcov
    return np.block([[sigma**2 * inverse @ middle @ inverse, cross], [cross.T, probit_vcov]])


def stacked_covariance(steps: TwoStep, step: SecondStep, vce: str) -> Floats:
    """The sandwich of the probit's scores stacked under the least-squares moment conditions."""
    first, x = steps.first, steps.regression.basis.matrix
    z, gamma, size = first.selected_basis.matrix, first.probit.maximum.params, len(step.coefficients)
    probit_vcov, inverse = invert(-first.probit.maximum.at.hessian), invert(step.gram)
    moments_by_gamma = _products(steps, step, step.coefficients[len(x) :] @ step.falls, z)
    moments_by_gamma[len(x) :] -= cross_product(step.falls, z, weighted(step.residuals, step.weights))
    bread = np.block([[inverse, inverse @ moments_by_gamma @ probit_vcov], [np.zeros((len(z), size)), probit_vcov]])

    def scores() -> Iterator[tuple[Indices, Floats]]:
        for block in row_blocks(len(first.selected)):
            second = [part[:, block] * step.residuals[block] for part in (x, step.terms)]
            yield first.selected[block], np.vstack([*second, z[:, block] * step.mills[block]])
        yield from Pooled([first.unselected_piece(size)], len(bread)).scores(np.append(np.zeros(size), gamma))

    return sandwich(bread, scores(), first.sample, vce)


def _products(steps: TwoStep, step: SecondStep, diagonal: Floats, right: Floats) -> Floats:
    """W′·diag(diagonal)·right′"""
    weights = weighted(diagonal, step.weights)
    return np.vstack([cross_product(part, right, weights) for part in (steps.regression.basis.matrix, step.terms)])
