"""Newton's method in a trust region, on a likelihood whose rules are refined on the way."""

import math
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.errors import EstimationError
from heckcli.estimation.newton import Evaluation, Maximum, not_converged
from heckcli.estimation.panel import ANGLE, ATHTAU, DELTA, LAMBDA, SPREAD
from heckcli.estimation.panel.likelihood import PanelLikelihood
from heckcli.estimation.panel.refinement import SCORES, refine
from heckcli.estimation.panel.runaway import Runaway, is_as_good_as_limit, is_on_plateau, running_position

# The last step is taken unseen once it is this short, and its g'H⁻¹g this small. It leaves about 0.001 standard errors.
_SHORT_STEP, _SMALL_GAIN = 1e-3, 0.05
_NO_GAIN = 1e-9
_NEAR = 0.06  # rules that were checked this close to the parameters still hold
_CHECK_EVERY = 5
_FAINT, _GONE = 0.05, 1e-4  # the product of the two effects' scales
# The Hessian is a difference of terms of size 1/spread², so rounding swamps it under a narrower posterior.
_NARROWEST = 1e-5


class _Step(NamedTuple):
    change: Floats
    gain: float  # g'H⁻¹g of the whole Newton step, in units of one observation's weight
    length: float  # the largest change, relative to the parameter's size
    is_newton: bool  # the likelihood is concave, and the step is whole


class Climber:
    """Climbs one likelihood, as often as asked. `iterate` limits the iterations of all the climbs together."""

    def __init__(self, likelihood: PanelLikelihood, unit: float, iterate: int, looseness: float = 1.0) -> None:
        """`unit` is the weight of one observation. A `looseness` above 1 makes a rough climb, for starting values."""
        self.likelihood, self.unit, self.iterate, self.looseness = likelihood, unit, iterate, looseness
        self.trace: list[float] = []
        self.checked_at: Floats | None = None
        self.is_refit = False  # a replication needs no more than the rules of the fit, unless it strays far
        self.fence = (0.0, 0.0)  # a side and a distance: beyond there, athtau is known to run away
        self.excess = 0.0
        self._iterations = 0
        # Small samples are held to a share of the tolerances: their Hessian changes faster, and more work costs little.
        self._share = min(max(len(likelihood.people) / 4000, 0.05), 1)

    def climb(self, params: Floats, free: Indices) -> Maximum:
        at = self.likelihood.evaluate(params)
        if not at.is_finite:
            raise EstimationError("the starting values are not feasible", "Give other ones in from(), or none.", 1400)
        self.trace = self.trace or [at.value]
        radius, unchecked, stalled, looseness, is_exact = 1.0, 0, False, self.looseness, True
        left_from = None  # where the rules were checked for a runaway, which asks no more of them
        while True:
            step = self._step(at, params, free, radius)
            leaving = self._leaving(at, params, free)
            is_due = step.length < _NEAR / 2 or step.gain < 0.01 or stalled or leaving or unchecked >= _CHECK_EVERY
            if (
                is_due
                and (params is not left_from if leaving else not self._is_on_ridge(params, step, radius))
                and not self._is_checked(params, step)
            ):
                # Far from a maximum, a rough rule gives the right direction.
                is_far = step.length > _NEAR and step.gain > 1e-3 and radius > 0.01
                far = min(max(30 * math.sqrt(step.gain), 10 if leaving else 2), 300) if is_far else 1
                checked = self._check(at, params, free, looseness * far)
                self.checked_at, left_from = None if is_far else params, params if leaving else None
                unchecked, was_stalled, stalled = 0, stalled, False
                if checked is not at:
                    at, is_exact = checked, False
                    step = self._step(at, params, free, 1.0 if was_stalled else radius)
                    leaving = self._leaving(at, params, free)
            if self.fence[0] * params[ATHTAU] > self.fence[1]:
                raise EstimationError("tau runs the same way as before")
            if leaving and is_exact:
                raise Runaway(leaving, params, at.value)
            if is_exact and self._has_arrived(step, params):
                if is_on_plateau(params[ATHTAU], self._athtau_curvature(at, free)):
                    raise Runaway(ATHTAU, params, at.value)
                value = at.value + float(at.gradient @ step.change) / 2
                return Maximum(params + step.change, value, at, step.change, True, (*self.trace[:-1], value))
            if leaving:
                at, is_exact = self.likelihood.evaluate(params), True
                continue
            if self._iterations >= self.iterate:
                raise not_converged(self._iterations)
            trial = self.likelihood.evaluate(params + step.change)
            if self._is_better(trial, at, params, step, free):
                params, at, is_exact, stalled = params + step.change, trial, True, False
                radius, unchecked, self._iterations = min(3 * radius, 1), unchecked + 1, self._iterations + 1
                self.trace.append(at.value)
                continue
            is_settled = is_exact and self._is_checked(params, step)
            if is_settled and is_as_good_as_limit(params[ATHTAU], self._athtau_curvature(at, free), step.gain):
                raise Runaway(ATHTAU, params, at.value)
            reach = float(np.abs(step.change / _longest_steps(params)).max())
            radius, stalled = min(radius, reach) / 4, stalled or step.gain < 100 or radius < 0.1
            if not is_exact:
                at, is_exact = self.likelihood.evaluate(params), True
            if radius < 1e-5:
                if self._is_left_to_angle(at, params, free):
                    return Maximum(params, at.value, at, np.zeros(len(params)), True, tuple(self.trace))
                # Only the rule's error can keep so short a step from going uphill.
                if looseness < self.looseness / 20:
                    raise not_converged(self._iterations, "The likelihood is nearly flat. Simplify the model.")
                radius, looseness, self.checked_at = 1.0, looseness / 10, None

    def _step(self, at: Evaluation, params: Floats, free: Indices, radius: float) -> _Step:
        """Newton's step, bent towards the gradient until it is short enough. Curvatures count by their size."""
        longest = _longest_steps(params)[free]
        signed, axes = np.linalg.eigh(-at.hessian[np.ix_(free, free)] * np.outer(longest, longest) / self.unit)
        slopes, sizes = axes.T @ (at.gradient[free] * longest / self.unit), np.maximum(np.abs(signed), _NO_GAIN / 10)
        gain, damping = float(slopes @ (slopes / sizes)), 0.0
        while np.abs(move := axes @ (slopes / (sizes + damping))).max() > radius:
            damping = 1.3 * damping + 0.1 * sizes.min() + 0.01 * np.abs(slopes).min() / radius
        is_saddle = signed[0] < -1e-6
        if is_saddle and abs(slopes[0]) < (kick := 0.1 * radius) * sizes[0]:
            # A zero variance and rho = ±1 are always stationary, so Newton's steps would be slow to leave them.
            move = move + math.copysign(kick, slopes[0]) * axes[:, 0]
        change = np.zeros(len(params))
        change[free] = move * longest
        return _Step(change, gain, _distance(params, params + change), not damping and not is_saddle)

    def _leaving(self, at: Evaluation, params: Floats, free: Indices) -> int:
        """The position of a parameter that runs away, or 0."""
        step = self._step(at, params, free, 1.0)
        has_gamma = self.likelihood.top_levels[2] > 0
        is_slight = has_gamma and params[SPREAD] ** 2 * abs(at.hessian[SPREAD, SPREAD]) < 4 * self.unit
        return running_position(params, step.change, step.gain, is_slight)

    def _athtau_curvature(self, at: Evaluation, free: Indices) -> float:
        """Infinite when tau is held, since it cannot then run away."""
        return float(at.hessian[ATHTAU, ATHTAU] / self.unit) if ATHTAU + len(at.gradient) in free else math.inf

    def _is_on_ridge(self, params: Floats, step: _Step, radius: float) -> bool:
        """Where an effect nearly vanishes, steps are long and gains tiny. A large sample's costly check can wait."""
        is_faint = 0 < abs(params[DELTA] * params[LAMBDA]) < _FAINT
        return self._share == 1 and is_faint and step.length > 10 * _SHORT_STEP and step.gain < 1 and radius > 0.01

    def _is_left_to_angle(self, at: Evaluation, params: Floats, free: Indices) -> bool:
        """Whether an effect has vanished and all else has converged. The angle then follows only the rule's error."""
        others = free[free != ANGLE + len(params)]
        is_gone = len(others) < len(free) and abs(params[DELTA] * params[LAMBDA]) < _GONE
        return is_gone and self._step(at, params, others, 1.0).gain < 1e-4

    def _has_arrived(self, step: _Step, params: Floats) -> bool:
        if self.looseness > 1:
            return step.is_newton and step.gain < 1
        if not step.is_newton or not self._is_checked(params, step):
            return False
        if step.gain < _NO_GAIN and step.length > 50 * _SHORT_STEP:
            hint = "Use fewer regressors, or add a variable that affects only selection."
            raise EstimationError("the likelihood is flat: these data do not identify every parameter", hint)
        share = 1 if self.is_refit else self._share
        return step.gain < _NO_GAIN or (step.gain < _SMALL_GAIN * share**2 and step.length < _SHORT_STEP * share)

    def _is_better(self, trial: Evaluation, at: Evaluation, params: Floats, step: _Step, free: Indices) -> bool:
        if not trial.is_finite:
            return False
        if trial.value >= at.value:
            return True
        # Close to a maximum the rule's error can hide the rise, but not that the next step is shorter.
        following = self._step(trial, params + step.change, free, 1.0)
        return step.is_newton and following.is_newton and step.length < 0.2 and following.gain < 0.8 * step.gain

    def _is_checked(self, params: Floats, step: _Step) -> bool:
        # People's errors may cancel at one point and not at the next, so a small sample is checked again at the end.
        share = self._share / 2 if step.length < _SHORT_STEP and self._share < 0.5 else max(self._share, 0.3)
        near = _NEAR * (5 if self.is_refit else share)
        return self.checked_at is not None and _distance(self.checked_at, params) < near

    def _check(self, at: Evaluation, params: Floats, free: Indices, looseness: float) -> Evaluation:
        """Refines the rules. If they change, returns the value and gradient by the new ones, with the old Hessian."""
        likelihood = self.likelihood
        if likelihood.narrowest < _NARROWEST:
            raise Runaway(SPREAD, params, at.value)
        levels, figures, self.excess = refine(likelihood, params, free, self.unit, looseness)
        if np.array_equal(levels, likelihood.levels):
            return at
        likelihood.set_levels(levels)
        totals = likelihood.weights[likelihood.people] @ figures
        return Evaluation(float(totals[0]), totals[SCORES], at.hessian)


def _longest_steps(params: Floats) -> Floats:
    longest = np.maximum(np.abs(params) / 2, 1)
    longest[ANGLE] = longest[ATHTAU] = 0.6
    longest[SPREAD] = 1
    return longest


def _distance(params: Floats, other: Floats) -> float:
    sizes = np.maximum(np.abs(params), 1)
    sizes[ANGLE:] = 1
    changes = np.abs(other - params) / sizes
    # The angle means nothing once a variance has vanished.
    changes[ANGLE] *= min(1e4 * abs(params[DELTA] * params[LAMBDA]), 1)
    return float(changes.max())
