"""One chosen statistic of a fitted model: the rows that it can be computed for, and its values there."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices, Mask
from heckcli.blocks import in_parallel
from heckcli.data.design import Lookup, Source
from heckcli.errors import listing
from heckcli.postestimation.covariates import covariates
from heckcli.postestimation.jets import Jet
from heckcli.postestimation.points import Block, Fitted, Plan, Point
from heckcli.postestimation.predictions.statistic import Bound, Statistic
from heckcli.results.sample_rules import selected_rows


class Prediction(NamedTuple):
    statistic: Statistic
    arguments: tuple[Bound | int, ...] = ()
    words: str = ""
    request: str = ""  # how it is asked for: predict(e(0,.))
    offset: bool = True

    def at(self, point: Point) -> Jet:
        return self.statistic.formula(point, *self.arguments)

    def equations(self, fitted: Fitted) -> list[int]:
        """The numbers of the equations whose indexes it depends on, found by trying it."""
        point = Point(Plan(fitted, {}), Block(lambda source: np.ones(1), np.arange(1)), 1)
        self.at(point)
        return sorted(point.indexes)

    def sources(self, fitted: Fitted) -> list[Source]:
        equations = (fitted.model.equations[number] for number in self.equations(fitted))
        used = (equation if self.offset else equation._replace(offset=None, exposure=None) for equation in equations)
        return list(dict.fromkeys(source for equation in used for source in equation.sources))


class Gaps(NamedTuple):
    """The rows that have what a prediction needs, and what the others lack."""

    complete: Mask
    missing: dict[Source, int]
    unseen: dict[Source, Floats]  # levels that the fit never saw

    @property
    def unseen_levels(self) -> str:
        return "; ".join(f"{source} = {listing(f'{x:g}' for x in levels)}" for source, levels in self.unseen.items())


def find_gaps(fitted: Fitted, sources: Iterable[Source], lookup: Lookup, rows: Mask) -> Gaps:
    factors = covariates(fitted.model)
    exposures = [Source(equation.exposure) for equation in fitted.model.equations if equation.exposure]
    gaps = Gaps(rows.copy(), {}, {})
    for source in sources:
        values = lookup(source)
        absent = (~(values > 0) if source in exposures else np.isnan(values)) & rows
        if absent.any():
            gaps.missing[source] = int(np.count_nonzero(absent))
            gaps.complete[absent] = False
        if (factor := factors.get(source)) and (new := ~np.isin(values, factor.levels) & rows & ~absent).any():
            gaps.unseen[source] = np.unique(values[new])
            gaps.complete[new] = False
    return gaps


def likelihood_rows(fitted: Fitted, lookup: Lookup, rows: Mask) -> Mask:
    """Those of `rows` that have both indexes or, if they are not selected, that of selection."""
    model = fitted.model
    rows = rows & (find_gaps(fitted, model.outcome.sources, lookup, rows).complete | ~selected_rows(model, lookup))
    return find_gaps(fitted, model.equations[-1].sources, lookup, rows).complete


def predicted(fitted: Fitted, prediction: Prediction, lookup: Lookup, rows: Mask, with_errors: bool = False) -> Floats:
    """A line of values and, if asked for, one of standard errors. They are missing outside `rows`."""
    plan = Plan(fitted, {}, prediction.offset)
    lines = np.full((1 + with_errors, len(rows)), np.nan)

    def fill(block: Indices) -> None:
        point = Point(plan, Block(lookup, block), int(with_errors or not prediction.statistic.is_effect))
        jet = prediction.at(point)
        lines[0, block] = jet.value
        if with_errors:
            lines[1, block] = point.standard_errors(jet)

    in_parallel(fill, fitted.blocks(np.flatnonzero(rows)))
    lines[~(np.isfinite(lines) & np.isfinite(lines[0]))] = np.nan
    return lines
