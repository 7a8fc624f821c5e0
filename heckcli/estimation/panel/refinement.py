"""Raising each person's rule until a finer one no longer matters."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices, Mask
from heckcli.estimation.panel import DELTA
from heckcli.estimation.panel.integral import Integrals
from heckcli.estimation.panel.likelihood import PanelLikelihood

# What the next finer rule on one axis may change. Three axes together stay within 0.01 of the log likelihood, 0.01
# standard errors of each estimate, and 1% of each standard error.
_LOGLIK, _ESTIMATE, _VARIANCE = 0.003, 0.002, 0.004
# People's errors may cancel, but not from more than this many times the allowance.
_MOST_CANCELLATION = 20
# Among this many people, a poll says whether a rule that was just raised is now enough.
_MANY_PEOPLE, _POLL_STEP = 16_000, 20
# A standard error above 5 on the internal scale says that nothing is known, and needs no digits.
_LEAST_INFORMATION = 0.04
SCORES, _CURVATURES = slice(1, DELTA - 2), slice(DELTA - 2, None)  # among a person's figures


class Refined(NamedTuple):
    levels: Indices
    figures: Floats  # at those levels
    excess: float  # the change that remained where no finer rule was left, in units of the allowance


def raise_levels(
    likelihood: PanelLikelihood,
    figures: Floats,
    measure: Callable[[Indices, Indices], Floats],
    gaps_of: Callable[[Indices, Floats], Floats],
    summed: bool,
) -> Refined:
    """Compare each axis's rule with the next, and go on with only those people who differ too much.

    `figures` has one line for each of the likelihood's people, and `measure(people, levels)` gives such lines.
    `gaps_of(people, changes)` scales changes to them so that a length of 1 is allowed: to their sum, if `summed`.
    """
    levels, figures, excess = likelihood.levels.copy(), figures.copy(), 0.0
    for axis in range(3):
        top, own = likelihood.top_levels[axis], levels[:, likelihood.people]
        if axis < 2 and likelihood.points:
            continue
        # Who is at the top comes down a step, to be compared again.
        own[axis] = np.minimum(own[axis], max(top - 1, 0))
        active = np.flatnonzero(own[axis] > 0 if axis < 2 else (own[1] > 0) & (top > 0))
        if len(lowered := np.flatnonzero(own[axis] != levels[axis, likelihood.people])):
            figures[lowered] = measure(likelihood.people[lowered], own[:, lowered])
        spent: Floats | float = 0.0
        share, earlier = 0.5, np.zeros(0)
        while len(active):
            people, finer = likelihood.people[active], own[:, active]
            finer[axis] += 1
            measured, rest = np.empty((len(active), figures.shape[1])), np.ones(len(active), dtype=bool)
            if summed and len(earlier) >= _MANY_PEOPLE:
                some, represented = _poll(earlier)
                measured[some], rest[some] = measure(people[some], finer[:, some]), False
                if _settles_all(gaps_of(people[some], measured[some] - figures[active[some]]), represented, spent):
                    break
            measured[rest] = measure(people[rest], finer[:, rest])
            gaps = gaps_of(people, measured - figures[active])
            settled = _affordable(gaps, spent, share) if summed else np.linalg.norm(gaps, axis=1) <= 1
            spent, share = spent + gaps[settled].sum(axis=0), min(share + 0.125, 1)
            own[:, active[~settled]], figures[active[~settled]] = finer[:, ~settled], measured[~settled]
            ended = ~settled & (finer[axis] == top)
            excess += float(np.linalg.norm(gaps[ended].sum(axis=0)))
            active, earlier = active[~settled & ~ended], np.linalg.norm(gaps[~settled & ~ended], axis=1)
        levels[:, likelihood.people] = own
    return Refined(levels, figures, excess)


def refine(likelihood: PanelLikelihood, params: Floats, free: Indices, unit: float, looseness: float) -> Refined:
    """Rules that are exact enough for the estimates. The figures are each person's value, score and curvatures.

    `unit` is the weight of one observation, and `looseness` multiplies the allowance.
    """
    present = likelihood.current(params)
    sizes, axes = np.linalg.eigh(present.hessian[np.ix_(free, free)] / unit)
    root = np.zeros((len(params), len(free)))
    root[free] = axes / np.sqrt(np.maximum(np.abs(sizes), _LEAST_INFORMATION))
    # The indexes stand for the coefficients. A person whose effect is near 0 shows a fault in no other curvature.
    of_indexes = np.abs(likelihood.weights[likelihood.people] @ present.curvatures[:, -2:]) / unit
    variances = np.append((root[DELTA:] ** 2).sum(axis=1), 1 / np.maximum(of_indexes, _LEAST_INFORMATION))
    # On the way to a maximum, the Hessian only has to be roughly right.
    variances /= _VARIANCE * min(max(looseness, 1) ** 2, 5)

    def gaps_of(people: Indices, changes: Floats) -> Floats:
        parts = [
            changes[:, :1] / _LOGLIK,
            changes[:, SCORES] @ root / _ESTIMATE,
            changes[:, _CURVATURES] * variances,
        ]
        return np.hstack(parts) * (likelihood.weights[people, None] / (unit * looseness))

    def measure(people: Indices, levels: Indices) -> Floats:
        return _figures(likelihood.integrals(params, people, levels))

    return raise_levels(likelihood, _figures(present), measure, gaps_of, summed=True)


def _figures(integrals: Integrals) -> Floats:
    return np.column_stack([integrals.values, integrals.scores, integrals.curvatures])


def _poll(earlier: Floats) -> tuple[Indices, Floats]:
    """Some of many people who have been compared before, and how many each stands for.

    All of those whose `earlier` gap was largest are asked, and an even sample of the others.
    """
    order, largest = np.argsort(-earlier, kind="stable"), len(earlier) // _POLL_STEP
    ranks = np.append(np.arange(largest), np.arange(largest, len(order), _POLL_STEP))
    return order[ranks], np.diff(ranks, append=len(order)).astype(np.float64)


def _settles_all(gaps: Floats, represented: Floats, spent: Floats | float) -> bool:
    """Whether everyone's gaps fit the allowance, with three standard errors of the poll to spare."""
    error = np.sqrt(represented * (represented - 1) @ (gaps * gaps).sum(axis=1))
    return bool(_affordable(gaps * represented[:, None], spent, 1 - 3 * error).all())


def _affordable(gaps: Floats, spent: Floats | float, share: float) -> Mask:
    """The people with the smallest gaps, as far as these add up to no more than a share of the allowance."""
    lengths = np.linalg.norm(gaps, axis=1)
    order = np.argsort(lengths, kind="stable")
    within = np.linalg.norm(spent + np.cumsum(gaps[order], axis=0), axis=1) <= share
    within &= np.cumsum(lengths[order]) <= _MOST_CANCELLATION
    settled = np.zeros(len(gaps), dtype=bool)
    settled[order] = np.logical_and.accumulate(within)
    return settled
