"""A panel's log likelihood, with a rule of its own for each person."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import TypeVar

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import in_parallel, keep_memory
from heckcli.estimation.newton import Evaluation
from heckcli.estimation.panel.factors import Factor, Placed
from heckcli.estimation.panel.integral import Integrals, Posterior
from heckcli.estimation.panel.modes import PRIOR_FRAME, posterior_frames, posterior_skews
from heckcli.estimation.panel.rules import ORDERS, Rule
from heckcli.estimation.sample import even_fractions

# Rows times nodes. Smaller blocks leave the threads waiting for the interpreter, unless each cell is an integral.
_BLOCK_CELLS, _BLOCK_INTEGRALS = 120_000, 40_000
_MODE_BLOCK_ROWS = 12_000
_SKEWS_HOLD = 0.15  # while no parameter moves further; they only make the rules better, and need not be exact
Outcome = TypeVar("Outcome")

keep_memory(31)  # glibc goes no higher than 32


class PanelLikelihood:
    """Implements Likelihood. The nodes follow the parameters, so values and gradients agree only as the rule is exact.

    `levels` has a line for z₁, z₂ and the row likelihood's own integral, and a column for each person.
    """

    def __init__(self, factors: Sequence[Factor], first_rows: Indices, weights: Floats, levels: Indices) -> None:
        self.factors = factors
        self.first_rows = first_rows
        self.weights = weights
        self.levels = levels
        self.points: int | None = None  # a Gauss-Hermite order that replaces the levels of z₁ and z₂
        self.adaptive = True
        self.people: Indices = np.flatnonzero(weights)
        self.sizes = sum((factor.counts for factor in factors[1:]), factors[0].counts)
        self._frames = np.repeat(PRIOR_FRAME, len(weights), axis=1)
        self._params: Floats = np.zeros(0)
        self._skewed_at: Floats | None = None
        self._placed: list[Placed] = []
        self._latest: Integrals | None = None

    @property
    def total_weight(self) -> float:
        return float(self.weights @ self.sizes)

    @property
    def top_levels(self) -> tuple[int, int, int]:
        return len(ORDERS) - 1, len(ORDERS) - 1, max(len(factor.likelihoods) for factor in self.factors) - 1

    @property
    def narrowest(self) -> float:
        """The smallest spread of anyone's nodes, at the latest parameters."""
        return float(self._frames[[2, 4]][:, self.people].min())

    def evaluate(self, params: Floats) -> Evaluation:
        integrals, weights = self.current(params), self.weights[self.people]
        return Evaluation(float(weights @ integrals.values), weights @ integrals.scores, integrals.hessian)

    def scores(self, params: Floats) -> Iterator[tuple[Indices, Floats]]:
        yield self.first_rows[self.people], self.current(params).scores.T

    def reweighted(self, multipliers: Floats) -> "PanelLikelihood":
        """A person's weight is multiplied by that of their first row."""
        return self.with_weights(self.weights * multipliers[self.first_rows])

    def subsample(self, size: int) -> "PanelLikelihood":
        """About this many people, always the same ones, with their own weights."""
        chosen = np.zeros(len(self.weights))
        chosen[self.people] = even_fractions(len(self.people)) < size / len(self.people)
        return self.with_weights(self.weights * chosen)

    def with_weights(self, weights: Floats) -> "PanelLikelihood":
        """A likelihood that shares nothing that can change with this one."""
        other = copy(self)
        other.weights, other.people, other._frames = weights, np.flatnonzero(weights), self._frames.copy()
        other._params, other._placed, other._latest, other._skewed_at = np.zeros(0), [], None, None
        return other

    def copied(self) -> "PanelLikelihood":
        return self.with_weights(self.weights)

    def with_rule(self, points: int, adaptive: bool) -> "PanelLikelihood":
        other = self.copied()
        other.points, other.adaptive = points, adaptive
        if not adaptive:
            other._frames[:] = PRIOR_FRAME
        return other

    def set_levels(self, levels: Indices) -> None:
        self.levels, self._latest = levels, None

    def current(self, params: Floats) -> Integrals:
        """Everyone's integrals by their present rules."""
        self._move_to(params)
        if self._latest is None:
            self._latest = self.integrals(params, self.people, self.levels[:, self.people], with_hessian=True)
        return self._latest

    def integrals(self, params: Floats, people: Indices, levels: Indices, with_hessian: bool = False) -> Integrals:
        def work(posterior: Posterior, block: Indices) -> Integrals:
            return posterior.integrals(self.weights[block] if with_hessian else None)

        places, parts = self.each_block(params, people, levels, work)
        values, scores, curvatures, hessians = zip(*parts, strict=True)
        personal = (np.concatenate(figures)[places] for figures in (values, scores, curvatures))
        return Integrals(next(personal), next(personal), next(personal), sum(hessians[1:], hessians[0]))

    def each_block(
        self, params: Floats, people: Indices, levels: Indices, work: Callable[[Posterior, Indices], Outcome]
    ) -> tuple[Indices, list[Outcome]]:
        """Where each of `people` comes when the blocks are joined, and what `work` makes of each block."""
        self._move_to(params)
        blocks = list(self._blocks(people, levels, len(params)))

        def run(block: Indices) -> Outcome:
            members, (first, second, inner) = people[block], levels[:, block[0]]
            rules = self._rule(first), self._rule(second)
            return work(Posterior(self._placed, params, members, self._frames[:, members], rules, inner), members)

        return np.argsort(np.concatenate(blocks)), in_parallel(run, blocks)

    def _rule(self, level: int) -> Rule:
        return Rule(self.points) if self.points and level else Rule.at_level(level)

    def _move_to(self, params: Floats) -> None:
        if np.array_equal(params, self._params):
            return
        self._params, self._latest = params.copy(), None
        self._placed = [factor.at(params) for factor in self.factors]
        if has_strayed := self._skewed_at is None or np.abs(params - self._skewed_at).max() > _SKEWS_HOLD:
            self._skewed_at = self._params

        def adapt(block: Indices) -> None:
            self._frames[:5, block] = posterior_frames(self._placed, params, block, self._frames[:2, block])
            if has_strayed and not self.points:  # A fixed rule does not lean.
                self._frames[5:, block] = posterior_skews(self._placed, params, block, self._frames[:, block])

        if self.adaptive:
            numbers = np.cumsum(self.sizes[self.people]) // _MODE_BLOCK_ROWS
            in_parallel(adapt, np.split(self.people, np.flatnonzero(np.diff(numbers)) + 1))

    def _blocks(self, people: Indices, levels: Indices, size: int) -> Iterator[Indices]:
        """Positions in `people` of those with one rule and about as many rows, so that little padding is needed."""
        counts = np.array([factor.counts[people] for factor in self.factors])
        order, cells = np.lexsort((*counts[::-1], *levels)), _BLOCK_INTEGRALS if self.top_levels[2] else _BLOCK_CELLS
        for group in np.split(order, np.flatnonzero(np.diff(levels[:, order]).any(axis=0)) + 1):
            first, second = (self._rule(level).points for level in levels[:2, group[0]])
            nodes = np.array([first * (1 if factor.outcome is None else second) for factor in self.factors])
            overhead = first * second * (1 + size // 10)  # the node scores
            while len(group):
                widths = nodes @ np.maximum.accumulate(counts[:, group[: cells // overhead + 1]], axis=1)
                length = max(int(np.searchsorted((widths + overhead) * np.arange(1, len(widths) + 1), cells)), 1)
                yield group[:length]
                group = group[length:]
