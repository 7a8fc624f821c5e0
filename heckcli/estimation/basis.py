"""Regressors centred, scaled and separated from each other, so that units and near-collinearity cannot spoil a fit."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import in_parallel, row_blocks
from heckcli.errors import DataError
from heckcli.estimation.sample import Note, Regressors

CERTAIN = 1e6  # the index of a row whose outcome is predicted perfectly
# A column goes when the earlier ones explain all but this share of it. Single-precision rounding leaves 1e-15;
# the cube of a calendar year leaves 1e-12.
_COLLINEAR = 1e-13
_ROUNDING = 4e-15
_NEARLY_SPANNED = 1e-2


class Basis(NamedTuple):
    """`matrix` has one line per kept coefficient and one column per row; raw coefficients are `to_raw @ internal`."""

    matrix: Floats
    offset: Floats | None
    to_raw: Floats
    from_raw: Floats
    omitted: tuple[int, ...]
    dependencies: Floats  # for each omitted column, raw coefficients whose index is 0 on every row

    @property
    def rank(self) -> int:
        return len(self.matrix)

    def predict(self, coefficients: Floats) -> Floats:
        return coefficients @ self.matrix if self.offset is None else coefficients @ self.matrix + self.offset

    def part(self, rows: slice) -> "Basis":
        return self._replace(matrix=self.matrix[:, rows], offset=None if self.offset is None else self.offset[rows])


def whiten(regressors: Regressors, rows: Indices) -> Basis:
    """The basis of an equation on the given rows, in their order."""
    size, slopes = regressors.size, len(regressors.columns)
    limit = None if regressors.limit is None else regressors.limit[rows]
    centre = _medians(regressors, rows if limit is None else rows[limit == 0])
    matrix, gram = _centred(regressors, rows, centre, limit)
    kept = independent_columns(gram, first=slopes if regressors.constant else None)
    omitted = sorted(set(range(size)) - set(kept))
    spread = np.sqrt(np.diag(gram)[kept])
    factor = np.linalg.cholesky(gram[np.ix_(kept, kept)] / np.outer(spread, spread))
    orthonormal = np.zeros((len(kept), size))
    orthonormal[:, kept] = np.linalg.inv(factor) / spread
    # Only a column that the earlier ones nearly span is replaced by its residual. The others are just rescaled,
    # because a projection would smear one far outlier over all rows.
    mixed = np.flatnonzero(np.diag(factor) ** 2 < _NEARLY_SPANNED)
    mixing = np.eye(size)[kept] / spread[:, None]
    mixing[mixed] = orthonormal[mixed]

    uncentre, recentre = np.eye(size), np.eye(size)
    uncentre[slopes:, :slopes], recentre[slopes:, :slopes] = -centre, centre
    # Each column in terms of the kept ones. Its zeros must be exact, or a far outlier's size would magnify them.
    spanned = np.eye(size)
    spanned[:, omitted] = orthonormal.T @ (orthonormal @ gram[:, omitted])
    return Basis(
        matrix=_mixed_in_place(matrix, mixing, kept, mixed),
        offset=_offset(regressors, rows, limit),
        to_raw=uncentre @ mixing.T,
        from_raw=np.linalg.solve(np.tril(mixing[:, kept]).T, spanned[kept]) @ recentre,
        omitted=tuple(omitted),
        dependencies=(uncentre @ (np.eye(size) - spanned)[:, omitted]).T,
    )


def _centred(regressors: Regressors, rows: Indices, centre: Floats, limit: Floats | None) -> tuple[Floats, Floats]:
    """The centred columns as lines, 0 on rows that are predicted perfectly, and their mean cross-products."""
    size = regressors.size
    matrix = np.empty((size, len(rows)))

    def fill(block: slice) -> Floats:
        piece, picked = matrix[:, block], rows[block]
        for line, column in enumerate(regressors.columns):
            piece[line] = column[picked]
            if centre[line]:
                piece[line] -= centre[line]
        piece[len(centre) :] = 1
        if limit is not None:
            piece[:, limit[block] != 0] = 0
        return piece @ piece.T

    gram = sum(in_parallel(fill, row_blocks(len(rows))), np.zeros((size, size))) / max(len(rows), 1)
    if not np.isfinite(gram).all():
        name = regressors.names[int(np.isfinite(np.diag(gram)).argmin())]
        raise DataError(f"{name} has values too large to square", "Rescale it.", 1400)
    return matrix, gram


def _mixed_in_place(matrix: Floats, mixing: Floats, kept: list[int], mixed: Indices) -> Floats:
    """mixing @ matrix, where every line of `mixing` but the `mixed` ones only rescales its `kept` line."""

    def mix(block: slice) -> None:
        piece = matrix[:, block]
        residuals = mixing[mixed] @ piece
        for line, column in enumerate(kept):
            np.multiply(piece[column], mixing[line, column], out=piece[line])
        piece[mixed] = residuals

    in_parallel(mix, row_blocks(matrix.shape[1]))
    return matrix[: len(kept)]


def _offset(regressors: Regressors, rows: Indices, limit: Floats | None) -> Floats | None:
    offset = None if regressors.offset is None else regressors.offset[rows]
    return offset if limit is None else np.where(limit != 0, limit * CERTAIN, 0 if offset is None else offset)


def independent_columns(gram: Floats, first: int | None = None) -> list[int]:
    """The columns that the earlier ones do not span; `first` counts as the earliest."""
    size = len(gram)
    spread = np.sqrt(np.maximum(np.diag(gram), 0))
    factor, orthonormal = np.zeros((2, size, size))
    kept: list[int] = []
    for column in sorted(range(size), key=lambda column: column != first):
        loadings = factor[: len(kept), column]
        remainder = gram[column] - loadings @ factor[: len(kept)]
        residual = -loadings @ orthonormal[: len(kept)]
        residual[column] = 1
        # A rare dummy can be the difference of far larger columns, whose rounding is then all that remains of it.
        rounding = _ROUNDING * (np.abs(residual) @ spread) ** 2
        if remainder[column] > max(_COLLINEAR * gram[column, column], rounding):
            length = np.sqrt(remainder[column])
            factor[len(kept)], orthonormal[len(kept)] = remainder / length, residual / length
            kept.append(column)
    return sorted(kept)


def omission_notes(regressors: Regressors, omitted: tuple[int, ...], rows: Indices) -> tuple[Note, ...]:
    """Why each column went. `rows` are those on which the equation is fitted."""
    notes = []
    for column in omitted:
        values = regressors.columns[column]
        if (values[rows] != values[rows[0]]).any():
            reason = "of collinearity"
        else:
            reason = "it is constant " + (
                "in the sample" if np.nanmin(values) == np.nanmax(values) else "on the rows used"
            )
        notes.append(Note("omitted", f"{regressors.names[column]} omitted from {regressors.label} because {reason}."))
    return tuple(notes)


def _medians(regressors: Regressors, rows: Indices) -> Floats:
    """Rough medians. Without a constant the columns cannot be shifted."""
    some = rows[:: len(rows) // 512 + 1]
    if not regressors.constant or not len(some):
        return np.zeros(len(regressors.columns))
    return np.array([np.sort(column[some])[len(some) // 2] for column in regressors.columns], dtype=np.float64)
