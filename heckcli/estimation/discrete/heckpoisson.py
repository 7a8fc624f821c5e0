"""Poisson regression with a log-normal error that is correlated with selection."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats
from heckcli.errors import EstimationError
from heckcli.estimation.discrete.joint import check_variation, fit_joint, independent_start
from heckcli.estimation.discrete.poisson import check_counts, mean_start
from heckcli.estimation.newton import CONVERGED, maximise, newton_direction
from heckcli.estimation.normal import mills_ratio
from heckcli.estimation.pooled import Pooled
from heckcli.estimation.probit import FirstStage
from heckcli.estimation.profile import Profile
from heckcli.estimation.quadrature import TOLERATED_SHIFT, quadrature_notes
from heckcli.estimation.rows import Derivatives, RowLikelihood
from heckcli.estimation.rows.lognormal import selected_lognormal_row
from heckcli.estimation.rows.lognormal_nodes import InnerRule, Integrand
from heckcli.estimation.rows.poisson import poisson_row
from heckcli.estimation.sample import Fit, Note, Sample, Settings, weighted
from heckcli.estimation.scale import likelihood_fit
from heckcli.estimation.selection import NO_EVIDENCE, SelectionProblem
from heckcli.estimation.single_index import IndexFit, fit_index
from heckcli.estimation.warm_start import observation_weight

ZERO_LNSIGMA = -30.0  # stands for sigma = 0
_LARGEST_LNSIGMA = 4.0
_FINENESS = (1, 2, 4, 8)
_ROUNDING = 1e-3


class FixedRule(NamedTuple):
    points: int
    adaptive: bool


def fit_heckpoisson(sample: Sample, settings: Settings, rule: FixedRule | None = None) -> Fit:
    """The ancillary parameters are athrho and lnsigma. Without a `rule`, the integral is refined until it is right."""
    problem, at_zero = _problem(sample)
    unit = observation_weight(sample)
    if problem.likelihood.evaluate(problem.start).value > problem.independent_loglik + NO_EVIDENCE * unit:
        fit = _refined(problem, sample, settings, unit)
    else:
        fit = _fit_near_zero_sigma(problem, at_zero, sample, settings, unit)
    # Stata tests independence by Wald, since the likelihood ratio is not chi-squared when sigma can be 0.
    fit = fit._replace(independent_loglik=None)
    return fit if rule is None or fit.params[-1] == ZERO_LNSIGMA else _with_rule(fit, rule, problem, sample, settings)


def heckpoisson_problem(sample: Sample) -> SelectionProblem:
    problem = _problem(sample)[0]
    independent = Profile(problem.likelihood, problem.athrho).point(problem.start, CONVERGED)
    return problem._replace(independent_loglik=independent.value)


def _problem(sample: Sample) -> tuple[SelectionProblem, Floats]:
    """The problem, whose `independent_loglik` is that at sigma = 0, and the parameters that give it."""
    check_counts(sample, "Use heckman for a continuous outcome.")
    check_variation(sample, sample.y[sample.selected], "Check the sample and the outcome.")
    first = FirstStage(sample)
    rows = first.selected
    poisson = fit_index(poisson_row, sample.y, sample.outcome, rows, sample, start=mean_start(sample, rows))
    problem = independent_start(first, poisson, accurate_row, sample.y[rows], [ZERO_LNSIGMA])
    return problem._replace(start=_moment_start(problem, poisson)), problem.start


def accurate_row(y: Floats, a: Floats, b: Floats, athrho: float, lnsigma: float, fineness: int = 1) -> Derivatives:
    lopsided = lnsigma > 0.2 or abs(athrho) > 1
    rule = InnerRule(fineness * (13 if lopsided else 20), piecewise=lopsided)
    return _by_lnsigma(partial(selected_lognormal_row, y, a, b, athrho, rule=rule), lnsigma)


def _fixed_row(points: int, y_and_place: Floats, a: Floats, b: Floats, athrho: float, lnsigma: float) -> Derivatives:
    y, *place = y_and_place.T
    return _by_lnsigma(partial(selected_lognormal_row, y, a, b, athrho, rule=InnerRule(points), place=place), lnsigma)


def _by_lnsigma(row: RowLikelihood, lnsigma: float) -> Derivatives:
    sigma = math.exp(lnsigma) if lnsigma < _LARGEST_LNSIGMA else math.nan
    value, (*first, slope), (*second, (*mixed, curvature)) = row(sigma)
    last = [*(sigma * x for x in mixed), sigma * (slope + sigma * curvature)]
    return Derivatives(value, [*first, sigma * slope], [*second, last])


def _with_row(likelihood: Pooled, row: RowLikelihood, y: Floats | None = None) -> Pooled:
    selected, *others = likelihood.pieces
    return Pooled([selected._replace(likelihood=row, y=selected.y if y is None else y), *others], likelihood.size)


def _moment_start(problem: SelectionProblem, poisson: IndexFit) -> Floats:
    """Starting values at rho = 0, with sigma from the counts' excess variance."""
    piece = problem.likelihood.pieces[0]
    y, matrix, index = piece.y, poisson.basis.matrix, poisson.basis.predict(poisson.maximum.params)
    mean = np.exp(index)
    scaled = ((y - mean) ** 2 - y) / (1 + mean) ** 2
    excess = weighted(scaled, piece.weights).sum() / weighted((mean / (1 + mean)) ** 2, piece.weights).sum()
    variance = math.log1p(max(excess, 0.25 / (1 + mean.mean())))
    start = problem.start.copy()
    start[: len(matrix)] -= variance / 2 * matrix.mean(axis=1)
    start[-1] = math.log(variance) / 2
    return start


def _refined(problem: SelectionProblem, sample: Sample, settings: Settings, unit: float) -> Fit:
    """The fit under the first rule that a rule twice as fine confirms."""
    for fineness in _FINENESS:
        fit = fit_joint(problem, sample, settings)
        params = problem.scale.inverse @ fit.params
        finer = _with_row(problem.likelihood, partial(accurate_row, fineness=2 * fineness))
        coarse, fine = problem.likelihood.evaluate(params), finer.evaluate(params)
        free = np.delete(np.arange(len(params)), [] if settings.rho is None else [problem.athrho])
        coarse_hessian, fine_hessian = (at.hessian[np.ix_(free, free)] for at in (coarse, fine))
        step, concave = newton_direction(fine_hessian, fine.gradient[free])
        # No estimate moves by more standard errors than the step's length in the information's metric.
        shift = math.sqrt(abs(step @ fine.gradient[free]) / unit)
        stretch = np.abs(np.linalg.eigvals(np.linalg.solve(coarse_hessian, fine_hessian)) - 1).max()
        if concave and max(2 * shift, stretch, abs(fine.value - coarse.value) / unit) < TOLERATED_SHIFT:
            return fit
        problem, settings = problem._replace(likelihood=finer, start=params), settings._replace(start={})
    raise EstimationError("the integral over the outcome's error did not settle", "Look for extreme counts.")


def _fit_near_zero_sigma(
    problem: SelectionProblem, at_zero: Floats, sample: Sample, settings: Settings, unit: float
) -> Fit:
    """Where sigma may be 0, rho = 0 is a stationary point, and a slight gain at rho = ±1 means nothing."""
    piece = problem.likelihood.pieces[0]
    a, b = (np.asarray(argument.value(at_zero)) for argument in piece.arguments[:2])
    side = math.copysign(1, weighted((piece.y - np.exp(b)) * mills_ratio(a), piece.weights).sum())
    start = problem.start.copy()
    start[problem.athrho] = side / 2
    start, profile = problem.scale.started(start, settings.start), Profile(problem.likelihood, problem.athrho, unit)
    if settings.rho is None:
        peak = profile.climb(start, settings.iterate)
        best, negligible = peak and peak.point, NO_EVIDENCE if peak and not peak.maximum else _ROUNDING
        if peak is None and len(profile.trace) <= settings.iterate:
            best = profile.point(start, CONVERGED)
        elif peak and peak.maximum:
            start = peak.point.params
    else:
        start[problem.athrho] = math.atanh(settings.rho)
        best, negligible = profile.point(start, CONVERGED), _ROUNDING
    if best is None or not best.value < problem.independent_loglik + negligible * unit:
        return _refined(problem._replace(start=start), sample, settings._replace(start={}), unit)
    free = np.arange(problem.athrho)
    at_zero[problem.athrho] = math.atanh(settings.rho or 0)
    maximum = maximise(problem.likelihood, at_zero, Settings().iterate, free).checked()
    fit = likelihood_fit(problem.likelihood, maximum, problem.scale, sample, problem.used, settings.vce, free)
    text = (
        f"sigma is 0: {sample.outcome.label} shows no significant spread beyond a Poisson count's, so rho is not"
        " identified. The equations are a Poisson regression and a probit, and their standard errors hold."
    )
    return fit._replace(notes=(*problem.notes, Note("boundary", text)), limits=problem.limits)


def _with_rule(exact: Fit, rule: FixedRule, problem: SelectionProblem, sample: Sample, settings: Settings) -> Fit:
    """The maximum nearest to the exact one under the user's rule, whose nodes are placed once and then stay."""
    params, piece = problem.scale.inverse @ exact.params, problem.likelihood.pieces[0]
    place: tuple[Floats, Floats] = np.zeros(len(piece.y)), np.ones(len(piece.y))
    if rule.adaptive:
        a, b = (np.asarray(argument.value(params)) for argument in piece.arguments[:2])
        athrho, sigma = params[-2], math.exp(params[-1])
        place = Integrand(piece.y, b, sigma, math.cosh(athrho) * a, math.sinh(athrho)).peak()[:2]
    likelihood = _with_row(problem.likelihood, partial(_fixed_row, rule.points), np.column_stack([piece.y, *place]))
    free = None if settings.rho is None else np.delete(np.arange(len(params)), problem.athrho)
    hint = "The fixed rule is too coarse for these data. Raise intpoints(), or remove it and intmethod()."
    maximum = maximise(likelihood, params, settings.iterate, free).checked(hint)
    fit = likelihood_fit(likelihood, maximum, problem.scale, sample, problem.used, settings.vce, free)
    return fit._replace(notes=exact.notes + quadrature_notes(fit, exact), limits=exact.limits)
