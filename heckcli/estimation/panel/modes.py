"""Each person's posterior mode and its shape there, which place, scale and lean that person's nodes."""

import math
from collections.abc import Sequence

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.estimation.panel import ANGLE, DELTA, LAMBDA
from heckcli.estimation.panel.factors import Placed

# A frame maps standard nodes x to z₁ = mode₁ + spread₁ x₁ and z₂ = mode₂ + slant (z₁ − mode₁) + spread₂ x₂.
# Its lines are mode₁, mode₂, spread₁, slant, spread₂, and the log posterior's third derivatives in x₁ and x₂.
PRIOR_FRAME = np.array([[0.0], [0.0], [1.0], [0.0], [1.0], [0.0], [0.0]])
_FOUND = 1e-5  # g'H⁻¹g
_MOST_STEPS = 100
_PROBE = 2.5  # spreads from the mode


def posterior_frames(placed: Sequence[Placed], params: Floats, people: Indices, guess: Floats) -> Floats:
    """The first five lines, by damped Newton steps from the modes `guess`. Every posterior has a single mode."""
    frames = np.repeat(PRIOR_FRAME[:5], len(people), axis=1)
    origin = np.where(np.isfinite(guess), guess, 0)
    step, best, active = np.zeros_like(origin), np.full(len(people), -np.inf), np.arange(len(people))
    promise = np.zeros(len(people))  # the rise that the slope predicts for each step
    for _ in range(_MOST_STEPS):
        z = origin[:, active] + step[:, active]
        value, newton, gain, shape = _newton(placed, params, people[active], z)
        rose = value >= best[active] + promise[active] / 100
        better, worse, z, newton = active[rose], active[~rose], z[:, rose], newton[:, rose]
        step[:, worse] /= 3
        promise[worse] /= 3
        # Far below a count's mean, a whole step would overshoot without bound.
        share = np.minimum(1, (2 + np.abs(z).max(axis=0) / 2) / (np.abs(newton).max(axis=0) + 1e-300))
        origin[:, better], step[:, better], best[better] = z, share * newton, value[rose]
        promise[better], frames[2:, better] = share * gain[rose], shape[:, rose]
        active = active[promise[active] > _FOUND]
        if not len(active):
            break
    frames[:2] = origin + step
    return frames


def posterior_skews(placed: Sequence[Placed], params: Floats, people: Indices, frames: Floats) -> Floats:
    """The last two lines of the frames."""
    loadings, (spread1, slant, spread2) = _loadings(params), frames[2:5]
    centre, axes = loadings @ frames[:2], ([spread1, slant * spread1], [0 * spread2, spread2])
    return np.array([_skew(placed, people, centre, loadings @ np.array(axis)) for axis in axes])


def _loadings(params: Floats) -> Floats:
    """From z to the effects on the two indexes."""
    scale, angle = params[LAMBDA], params[ANGLE]
    return np.array([[params[DELTA], 0], [scale * math.sin(angle), scale * math.cos(angle)]])


def _skew(placed: Sequence[Placed], people: Indices, centre: Floats, direction: Floats) -> Floats:
    """From the curvature on either side, which says more of the bulk than the derivative at the mode does."""
    if not direction.any():
        return np.zeros(len(people))
    (a, b), move = direction, _PROBE * direction
    aa, ab, bb = (_index_sums(placed, people, *(centre + move)) - _index_sums(placed, people, *(centre - move)))[3:]
    return np.nan_to_num((aa * a * a + 2 * ab * a * b + bb * b * b) / (2 * _PROBE), posinf=0, neginf=0)


def _newton(
    placed: Sequence[Placed], params: Floats, people: Indices, z: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The log posterior at z, Newton's step, g'H⁻¹g, and the frame's spreads and slant."""
    (c11, _), (c21, c22) = _loadings(params)
    value, by_a, by_b, *second = _index_sums(placed, people, c11 * z[0], c21 * z[0] + c22 * z[1])
    aa, bb = np.maximum(-second[0], 0), np.maximum(-second[2], 0)
    ab = np.clip(-second[1], -np.sqrt(aa * bb), np.sqrt(aa * bb))
    precision2, cross = 1 + c22 * c22 * bb, c22 * (c11 * ab + c21 * bb)
    slant = -cross / precision2
    precision1 = 1 + np.maximum(c11 * c11 * aa + 2 * c11 * c21 * ab + c21 * c21 * bb + slant * cross, 0)
    slope2 = c22 * by_b - z[1]
    slope1 = c11 * by_a + c21 * by_b - z[0] + slant * slope2
    step1, step2 = slope1 / precision1, slope2 / precision2
    return (
        value - 0.5 * (z * z).sum(axis=0),
        np.array([step1, step2 + slant * step1]),
        step1 * slope1 + step2 * slope2,
        np.array([precision1**-0.5, slant, precision2**-0.5]),
    )


def _index_sums(placed: Sequence[Placed], people: Indices, selection_effect: Floats, outcome_effect: Floats) -> Floats:
    """Over each person's rows: the log likelihood, and its derivatives in a, b, aa, ab and bb."""
    sums = np.zeros((6, len(people)))
    for part in placed:
        counts = part.factor.counts[people]
        owner = np.repeat(np.arange(len(people)), counts)
        if not len(owner):
            continue
        rows = (part.factor.starts[people] - np.cumsum(counts) + counts)[owner] + np.arange(len(owner))
        value, first, second = part.derivatives(rows, selection_effect[owner], outcome_effect[owner], 0)
        roles = [role for role, index in enumerate((part.a, part.b)) if index is not None]
        sums[0] += np.bincount(owner, value, len(people))
        for i, role in enumerate(roles):
            sums[1 + role] += np.bincount(owner, first[i], len(people))
            for j, other in enumerate(roles[: i + 1]):
                sums[3 + role + other] += np.bincount(owner, second[i][j], len(people))
    return sums
