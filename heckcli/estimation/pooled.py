"""The driver for cross-sections: sums row likelihoods and chains their derivatives to the coefficients."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import BLOCK_ROWS, in_parallel, row_blocks
from heckcli.estimation.basis import Basis
from heckcli.estimation.newton import Evaluation
from heckcli.estimation.products import Lines
from heckcli.estimation.rows import Derivatives, RowLikelihood
from heckcli.estimation.sample import even_fractions, weighted

_FEWEST_SAMPLED_ROWS = 2_000
_FEWEST_ROWS_PER_LINE = 10
_NOTICEABLE = 0.1  # on a line of a basis, whose root mean square is 1


class Argument(NamedTuple):
    """One argument of a row likelihood: `params[position] @ matrix + offset`, or a single parameter."""

    position: slice
    matrix: Floats | None = None
    offset: Floats | None = None

    @staticmethod
    def equation(start: int, basis: Basis) -> "Argument":
        return Argument(slice(start, start + basis.rank), basis.matrix, basis.offset)

    @staticmethod
    def parameter(position: int) -> "Argument":
        return Argument(slice(position, position + 1))

    def value(self, params: Floats) -> Floats | float:
        if self.matrix is None:
            return params[self.position.start]
        index = params[self.position] @ self.matrix
        return index if self.offset is None else index + self.offset


class Piece(NamedTuple):
    """Rows of the sample that share a row likelihood."""

    likelihood: RowLikelihood
    rows: Indices
    y: Floats
    arguments: Sequence[Argument]
    weights: Floats | None

    def part(self, which: slice | Indices) -> "Piece":
        arguments = [
            Argument(position, None if matrix is None else matrix[:, which], None if offset is None else offset[which])
            for position, matrix, offset in self.arguments
        ]
        weights = None if self.weights is None else self.weights[which]
        return Piece(self.likelihood, self.rows[which], self.y[which], arguments, weights)

    def thinned(self, wanted: int) -> "Piece":
        """Some `wanted` rows that stand for all, and every row of a rare dummy, whose coefficient a few would miss."""
        size = len(self.rows)
        if wanted >= size:
            return self
        spread = np.sort((even_fractions(wanted) * size).astype(np.intp))
        stands_for = np.bincount(spread, minlength=size) * (size / wanted)
        for line in (line for _, matrix, _ in self.arguments if matrix is not None for line in matrix):
            if np.count_nonzero(np.abs(line[spread]) > _NOTICEABLE) < _FEWEST_ROWS_PER_LINE:
                stands_for[np.abs(line) > _NOTICEABLE] = 1
        chosen = np.flatnonzero(stands_for)
        piece = self.part(chosen)
        return piece._replace(weights=weighted(stands_for[chosen], piece.weights))

    def derivatives(self, params: Floats) -> Derivatives:
        return self.likelihood(self.y, *(argument.value(params) for argument in self.arguments))


class Pooled:
    def __init__(self, pieces: Sequence[Piece], size: int) -> None:
        self.pieces = [piece for piece in pieces if len(piece.rows)]
        self.size = size
        self.rows = sum(len(piece.rows) for piece in pieces)
        self.total_weight = float(sum(len(p.rows) if p.weights is None else p.weights.sum() for p in pieces))
        self._blocks = (
            self.pieces
            if self.rows <= BLOCK_ROWS
            else [piece.part(block) for piece in pieces for block in row_blocks(len(piece.rows))]
        )

    @cached_property
    def _designs(self) -> list[list[Lines | None]]:
        return in_parallel(
            lambda block: [None if matrix is None else Lines(matrix) for _, matrix, _ in block.arguments], self._blocks
        )

    def evaluate(self, params: Floats) -> Evaluation:
        work = list(zip(self._blocks, self._designs, strict=True))
        values, gradients, halves = zip(*in_parallel(lambda item: self._sums(*item, params), work), strict=True)
        half = sum(halves[1:], halves[0])
        return Evaluation(float(sum(values)), sum(gradients[1:], gradients[0]), half + half.T)

    def scores(self, params: Floats) -> Iterator[tuple[Indices, Floats]]:
        for block in self._blocks:
            scores = np.zeros((self.size, len(block.rows)))
            for (position, matrix, _), slope in zip(block.arguments, block.derivatives(params).first, strict=True):
                scores[position] += slope if matrix is None else matrix * slope
            yield block.rows, scores

    def reweighted(self, multipliers: Floats) -> "Pooled":
        pieces = [piece._replace(weights=weighted(multipliers[piece.rows], piece.weights)) for piece in self.pieces]
        return Pooled(pieces, self.size)

    def subsample(self, rows: int) -> "Pooled":
        """About this many rows, always the same ones, weighted to stand for all."""
        wanted = (max(len(piece.rows) * rows // self.rows, _FEWEST_SAMPLED_ROWS) for piece in self.pieces)
        return Pooled(list(map(Piece.thinned, self.pieces, wanted)), self.size)

    def _sums(self, block: Piece, designs: list[Lines | None], params: Floats) -> tuple[float, Floats, Floats]:
        """The block's log likelihood, its gradient, and a matrix that added to its transpose is its Hessian."""
        value, first, second = block.derivatives(params)
        weights = block.weights
        gradient, half = np.zeros(self.size), np.zeros((self.size, self.size))
        places = [(argument.position, design) for argument, design in zip(block.arguments, designs, strict=True)]
        for i, (position, design) in enumerate(places):
            slope = weighted(first[i], weights)
            gradient[position] += slope.sum() if design is None else design.times(slope)
            for j, (other_position, other) in enumerate(places[: i + 1]):
                curvature = weighted(second[i][j], weights)
                if design is None:
                    total = curvature.sum() if other is None else other.times(curvature)
                else:
                    total = design.times(curvature)[:, None] if other is None else design.cross(curvature, other)
                half[position, other_position] += total / 2 if i == j else total
        return weighted(value, weights).sum(), gradient, half
