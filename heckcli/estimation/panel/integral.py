"""The integrals of a block of people who share a rule, with their derivatives.

Arrays run over people, rows and nodes, in that order; shorter panels are padded with rows of weight 0. With the nodes
held fixed, the score is the posterior mean of the node scores, and the Hessian is the posterior mean of the node
Hessians plus the posterior covariance of the node scores.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.estimation.panel import ANGLE, DELTA, LAMBDA
from heckcli.estimation.panel.factors import Placed
from heckcli.estimation.panel.rules import Rule
from heckcli.estimation.rows import Derivatives

# A parameter that is not a coefficient moves its argument by one of the loadings 1, u, v and w = dv/dθ.
# This numbers their products.
_PRODUCT = np.array([[0, 1, 2, 3], [1, 4, 5, 6], [2, 5, 7, 8], [3, 6, 8, 9]])


class Integrals(NamedTuple):
    """Each person's figures, unweighted, and the weighted sum of their Hessians."""

    values: Floats
    scores: Floats  # one line per person
    curvatures: Floats  # one line per person: the second derivatives in the five ancillary parameters and both indexes
    hessian: Floats


class _Argument(NamedTuple):
    design: Floats  # as in Index, and 0 on padding
    coefficients: slice
    scalars: slice  # the other parameters that move the argument
    loadings: slice  # and what they move it by
    shift: int | None = None  # for an index, the place of a constant in it, after the parameters


class _Term(NamedTuple):
    """A factor on the block. One that has no outcome depends on z₁ alone, and uses only its nodes."""

    placed: Placed
    rows: Indices
    present: Floats
    derivatives: Derivatives


class Posterior:
    """The weights of the nodes, given each person's rows."""

    def __init__(
        self,
        placed: Sequence[Placed],
        params: Floats,
        people: Indices,
        frames: Floats,
        rules: tuple[Rule, Rule],
        inner: int,
    ) -> None:
        mode1, mode2, spread1, slant, spread2, skew1, skew2 = frames[:, :, None]
        self.params, self.depth = params, rules[1].points
        shift, logs1 = rules[0].nodes(spread1, skew1)
        stray = (slant * shift)[:, :, None]
        shift2, logs2 = rules[1].nodes(spread2[:, None], skew2[:, None], stray)
        z1 = mode1 + shift
        u = self._spread(z1)
        z2 = (mode2[:, None] + stray + shift2).reshape(u.shape)
        sine, cosine = math.sin(params[ANGLE]), math.cos(params[ANGLE])
        self.loadings = np.stack([np.ones_like(u), u, sine * u + cosine * z2, cosine * u - sine * z2], axis=1)
        logs = (logs1[:, :, None] + logs2).reshape(u.shape) - 0.5 * (u * u + z2 * z2)
        self.terms = []
        for part in placed:
            counts = part.factor.counts[people, None]
            if periods := int(counts.max()):
                rows = part.factor.starts[people, None] + np.minimum(np.arange(periods), counts - 1)
                present = (np.arange(periods) < counts) * 1.0
                selection_effect = params[DELTA] * (z1 if part.b is None else u)[:, None]
                derivatives = part.derivatives(
                    rows[:, :, None], selection_effect, params[LAMBDA] * self.loadings[:, 2:3], inner
                )
                self.terms.append(_Term(part, rows, present, derivatives))
                logs += self._on_all_nodes(self.terms[-1], present[:, None] @ derivatives.value)[:, 0]
        top = logs.max(axis=1, keepdims=True)
        weights = np.exp(logs - top)
        total = weights.sum(axis=1, keepdims=True)
        self.weights = weights / total
        self.values = (top + np.log(total))[:, 0]

    def effects(self) -> Floats:
        """One line per person: the means of u and v, then their standard deviations."""
        effects = self.loadings[:, 1:3]
        means = effects @ self.weights[:, :, None]
        return np.concatenate([means, np.sqrt((effects - means) ** 2 @ self.weights[:, :, None])], axis=1)[:, :, 0]

    def integrals(self, person_weights: Floats | None) -> Integrals:
        """Without weights, the Hessian is left at 0."""
        (people, nodes), size = self.weights.shape, len(self.params)
        node_scores, curvatures = np.zeros((size + 2, people, nodes)), np.zeros((people, size + 2))
        arguments = [_arguments(term, size) for term in self.terms]
        for term, own in zip(self.terms, arguments, strict=True):
            self._add_scores(node_scores, curvatures, term, own)
        scores = np.einsum("kpn,pn->pk", node_scores, self.weights)
        deviations = node_scores[size + DELTA :] - scores.T[size + DELTA :, :, None]
        curvatures = curvatures[:, size + DELTA :] + np.einsum("kpn,kpn->pk", deviations * self.weights, deviations)
        node_scores, scores = node_scores[:size], scores[:, :size]
        # θ's loading has been w, where it is λw; and λv is not linear in λ and θ.
        scale = self.params[LAMBDA]
        curvatures[:, ANGLE - DELTA] = scale * (scale * curvatures[:, ANGLE - DELTA] - scores[:, LAMBDA])
        hessian = np.zeros((size, size))
        if person_weights is not None:
            node_scores -= scores.T[:, :, None]
            node_scores *= np.sqrt(self.weights * person_weights[:, None])
            flat = node_scores.reshape(size, -1)
            hessian = self._mean_hessian(arguments, person_weights) + flat @ flat.T
            by_lambda, by_w = person_weights @ scores[:, LAMBDA : ANGLE + 1]
            hessian[ANGLE] *= scale
            hessian[:, ANGLE] *= scale
            hessian[LAMBDA : ANGLE + 1, LAMBDA : ANGLE + 1] += [[0, by_w], [by_w, -scale * by_lambda]]
        scores[:, ANGLE] *= scale
        return Integrals(self.values, scores, curvatures, hessian)

    def _add_scores(self, node_scores: Floats, curvatures: Floats, term: _Term, arguments: list[_Argument]) -> None:
        for i, argument in enumerate(arguments):
            sums = self._on_all_nodes(term, argument.design.transpose(0, 2, 1) @ term.derivatives.first[i])
            node_scores[argument.coefficients] += sums[:, :-1].transpose(1, 0, 2)
            node_scores[argument.scalars] += (sums[:, -1:] * self.loadings[:, argument.loadings]).transpose(1, 0, 2)
            bends = self._on_all_nodes(term, term.present[:, None] @ term.derivatives.second[i][i])[:, 0] * self.weights
            curvatures[:, argument.scalars] += np.einsum("pn,pkn->pk", bends, self.loadings[:, argument.loadings] ** 2)
            if argument.shift is not None:
                node_scores[argument.shift] += sums[:, -1]
                curvatures[:, argument.shift] += bends.sum(axis=1)

    def _mean_hessian(self, arguments: list[list[_Argument]], person_weights: Floats) -> Floats:
        people, nodes = self.weights.shape
        moments = np.empty((people, 10, nodes))
        np.multiply(self.loadings, (self.weights * person_weights[:, None])[:, None], out=moments[:, :4])
        for i in (1, 2, 3):
            np.multiply(moments[:, i:4], self.loadings[:, i, None], out=moments[:, _PRODUCT[i, i] : _PRODUCT[i, 3] + 1])
        half = np.zeros((len(self.params), len(self.params)))
        for term, own in zip(self.terms, arguments, strict=True):
            if term.placed.b is None:
                marginal = moments.reshape(-1, self.depth) @ np.ones(self.depth)
                _add_curvatures(half, term, own, marginal.reshape(people, 10, -1))
            else:
                _add_curvatures(half, term, own, moments)
        return half + half.T

    def _on_all_nodes(self, term: _Term, values: Floats) -> Floats:
        return self._spread(values) if term.placed.b is None else values

    def _spread(self, values: Floats) -> Floats:
        """From z₁'s nodes to all of them."""
        return np.repeat(values, self.depth, axis=-1)


def _arguments(term: _Term, size: int) -> list[_Argument]:
    factor, present = term.placed.factor, term.present[:, :, None]
    roles = (
        (factor.selection, slice(size + DELTA, size + LAMBDA), slice(1, 2), size),
        (factor.outcome, slice(size + LAMBDA, size + ANGLE + 1), slice(2, 4), size + 1),
    )
    return [
        _Argument(index.design.take(term.rows, axis=0) * present, index.position, scalars, loadings, shift)
        for index, scalars, loadings, shift in roles
        if index is not None
    ] + [_Argument(present, slice(0), slice(size + at, size + at + 1), slice(1)) for at in factor.ancillary]


def _add_curvatures(half: Floats, term: _Term, arguments: list[_Argument], moments: Floats) -> None:
    """Adds the posterior means of the node Hessians to `half`, a matrix that added to its transpose is the Hessian."""
    designs = [argument.design.reshape(term.rows.size, -1).T for argument in arguments]
    moments = np.ascontiguousarray(moments.transpose(0, 2, 1))
    for i, one in enumerate(arguments):
        for j, other in enumerate(arguments[: i + 1]):
            products = _PRODUCT[one.loadings, other.loadings]
            mean = (term.derivatives.second[i][j] @ moments[:, :, : products[-1, -1] + 1]).reshape(term.rows.size, -1)
            share = 0.5 if i == j else 1
            sums = share * (designs[j] @ mean)
            half[one.scalars, other.scalars] += sums[-1][products]
            half[other.coefficients, one.scalars] += sums[:-1, one.loadings]
            if len(regressors := share * designs[i][:-1]):
                half[one.coefficients, other.scalars] += regressors @ mean[:, other.loadings]
                half[one.coefficients, other.coefficients] += (regressors * mean[:, 0]) @ designs[j][:-1].T
