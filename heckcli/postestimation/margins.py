"""Averages of a prediction, of its derivatives and of its discrete changes, with their gradients.

Each comes as a line: the average, then its derivatives by the model's parameters.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import in_parallel
from heckcli.data.design import Lookup, Part, Source
from heckcli.postestimation import jets
from heckcli.postestimation.covariates import Held, Monomial, Scenario, covariates, derivative
from heckcli.postestimation.jets import Jet
from heckcli.postestimation.points import Block, Fitted, Plan, Point, weighted_sum
from heckcli.postestimation.prediction import Prediction

_BATCH = 32
_OTHER_LEVEL = Source("(the other level)")


class Population(NamedTuple):
    """The rows to average over. `weights` has a value for every row of the data."""

    lookup: Lookup
    rows: Indices
    weights: Floats | None

    @property
    def total_weight(self) -> float:
        return len(self.rows) if self.weights is None else float(self.weights[self.rows].sum())

    def weights_at(self, rows: Indices) -> Floats:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]


class Effect(NamedTuple):
    """The derivative by a part or, given a base, the change from there to the part's level; to 1 if it has none."""

    part: Part
    base: int | None = None

    @property
    def name(self) -> str:
        source, level = self.part
        return str(source) if level is None else f"{level}{source.shift}.{source.variable}"


class Change(NamedTuple):
    source: Source
    start: int
    end: int


class Averager(NamedTuple):
    """`kind` is dydx, dyex, eydx or eyex: an e takes the log of the prediction (y) or of the covariate (x)."""

    fitted: Fitted
    prediction: Prediction
    population: Population
    kind: str = "dydx"
    perfect_predictors: frozenset[Source] = frozenset()

    def means(self, scenarios: Sequence[Scenario]) -> Floats:
        plans = [Plan(self.fitted, scenario, self.prediction.offset) for scenario in scenarios]

        def sums(rows: Indices) -> Floats:
            block, weights = Block(self.population.lookup, rows), self.population.weights_at(rows)
            points = (Point(plan, block, 1) for plan in plans)
            return np.array([point.total(self._scaled(self._value(point)), weights) for point in points])

        return self._averaged(sums)

    def effects(self, scenario: Scenario, effects: Sequence[Effect]) -> Floats:
        """A covariate that the prediction does not depend on has a line of zeros."""
        lines = np.zeros((len(effects), 1 + len(self.fitted.vcov)))
        sources = set(self.prediction.sources(self.fitted))
        moving = [(i, effect) for i, effect in enumerate(effects) if effect.part.source in sources]
        if slopes := {i: effect.part for i, effect in moving if effect.base is None}:
            lines[list(slopes)] = self._slopes(scenario, list(slopes.values()))
        changes = {
            i: Change(source, base, 1 if level is None else level)
            for i, ((source, level), base) in moving
            if base is not None
        }
        factors = covariates(self.fitted.model) if changes else {}
        dummies = {x for x, factor in factors.items() if factor and len(factor.levels) == 2}
        dummies -= {*scenario, *self.perfect_predictors}
        if switches := {i: change for i, change in changes.items() if change.source in dummies}:
            lines[list(switches)] = self._switches(scenario, list(switches.values()))
        if others := {i: change for i, change in changes.items() if i not in switches}:
            lines[list(others)] = self._changes(scenario, list(others.values()))
        return lines

    def _changes(self, scenario: Scenario, changes: list[Change]) -> Floats:
        ends = list(dict.fromkeys((source, level) for source, *levels in changes for level in levels))
        means = self.means([{**scenario, source: Held(level)} for source, level in ends])
        at = dict(zip(ends, means, strict=True))
        return np.array([at[source, end] - at[source, start] for source, start, end in changes])

    def _switches(self, scenario: Scenario, changes: list[Change]) -> Floats:
        """Of factors with two levels. Each row is at one of them already, so only the other needs a prediction."""
        fitted, offset = self.fitted, self.prediction.offset
        as_observed = Plan(fitted, scenario, offset)
        plans = [Plan(fitted, {**scenario, source: _OTHER_LEVEL}, offset, source) for source, _, _ in changes]

        def sums(rows: Indices) -> Floats:
            block, weights = Block(self.population.lookup, rows), self.population.weights_at(rows)
            observed = Point(as_observed, block, 1)
            before, lines = self._scaled(self._value(observed)), []
            for (source, start, end), plan in zip(changes, plans, strict=True):
                block.provide(_OTHER_LEVEL, start + end - block.read(source))
                signed = weights * (2.0 * (block.read(source) == start) - 1)
                switched = Point(plan, block, 1)
                after = self._scaled(self._value(switched))
                lines.append(switched.total(after, signed) - observed.total(before, signed))
            return np.array(lines)

        return self._averaged(sums)

    def _slopes(self, scenario: Scenario, parts: list[Part]) -> Floats:
        plan = Plan(self.fitted, scenario, self.prediction.offset)
        columns = [[derivative(equation, part, scenario) for part in parts] for equation in self.fitted.model.equations]

        def sums(rows: Indices) -> Floats:
            point, weights = Point(plan, Block(self.population.lookup, rows), 2), self.population.weights_at(rows)
            value = self._value(point)
            lines = np.full((len(parts), 1 + len(self.fitted.vcov)), np.nan if np.isnan(value.value).any() else 0.0)
            scaled = self._scaled(value)
            for number in point.indexes:
                slope = scaled.slope(number)
                shared = point.total(slope, weights)
                for line, part, moved in zip(lines, parts, columns[number], strict=True):
                    self._add_slope(line, point, number, slope, shared, weights, part, moved)
            return lines

        return self._averaged(sums)

    def _add_slope(
        self,
        line: Floats,
        point: Point,
        number: int,
        slope: Jet,
        shared: Floats,
        weights: Floats,
        part: Part,
        moved: list[Monomial],
    ) -> None:
        """A covariate's effect through one index. `slope` is the derivative by that index, and `shared` its total."""
        values = [point.block.values(column) for column in moved]
        coefficients = self.fitted.coefficients[number]
        terms = (coefficients[column.position] * x for column, x in zip(moved, values, strict=True))
        speed = sum(terms, _offset_slope(point, number, part))
        if self.kind.endswith("ex"):
            weights = weights * point.read(part.source)
        elif len(speed) == 1:
            # The index moves alike in every row, which spares a pass over them.
            line += speed * shared
            for column in moved:
                line[1 + self.fitted.starts[number] + column.position] += column.scale * shared[0]
            return
        line += point.total(slope, weights * speed)
        scaled = slope.value * weights
        for column, x in zip(moved, values, strict=True):
            line[1 + self.fitted.starts[number] + column.position] += weighted_sum(x, scaled)

    def _value(self, point: Point) -> Jet:
        """Missing where a held perfect predictor decides every row, since that certainty has no standard error."""
        value = self.prediction.at(point)
        if self.perfect_predictors.isdisjoint(point.plan.scenario):
            return value
        is_decided = any(point.infinite(number).all() for number in point.indexes)
        return Jet(np.nan) if is_decided else value

    def _scaled(self, value: Jet) -> Jet:
        return jets.log(value) if self.kind.startswith("ey") else value

    def _averaged(self, sums: Callable[[Indices], Floats]) -> Floats:
        blocks = self.fitted.blocks(self.population.rows)
        # A few blocks at a time, since each may yield a large table.
        batches = (in_parallel(sums, blocks[start : start + _BATCH]) for start in range(0, len(blocks), _BATCH))
        return reduce(np.add, (table for batch in batches for table in batch)) / self.population.total_weight


def _offset_slope(point: Point, number: int, part: Part) -> Floats:
    equation, name = point.fitted.model.equations[number], str(part.source)
    if not point.plan.offset or part.level is not None:
        return np.zeros(1)
    return 1 / point.read(part.source) if equation.exposure == name else np.array([float(equation.offset == name)])
