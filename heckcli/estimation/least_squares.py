"""Linear regression."""

import math

import numpy as np

from heckcli.arrays import Floats, Indices
from heckcli.blocks import in_parallel, row_blocks
from heckcli.errors import DataError, EstimationError
from heckcli.estimation.basis import Basis, omission_notes, whiten
from heckcli.estimation.covariance import invert, sandwich
from heckcli.estimation.sample import Fit, Sample, Settings, weighted
from heckcli.estimation.scale import Affine
from heckcli.estimation.warm_start import unidentified


def cross_product(left: Floats, right: Floats, weights: Floats | None) -> Floats:
    """left · diag(weights) · right′, for matrices with one column per row of data."""

    def product(block: slice) -> Floats:
        return weighted(left[:, block], None if weights is None else weights[block]) @ right[:, block].T

    return sum(in_parallel(product, row_blocks(left.shape[1])), np.zeros((len(left), len(right))))


def solve_normal_equations(gram: Floats, moments: Floats) -> Floats:
    try:
        if (np.diag(np.linalg.cholesky(gram)) ** 2 > 1e-12 * np.diag(gram)).all():
            return np.linalg.solve(gram, moments)
    except np.linalg.LinAlgError:
        pass
    raise EstimationError("the regressors are collinear under these weights", "Look for extreme weights.")


class Regression:
    """Least squares of the outcome, less its offset, on some rows of the sample."""

    def __init__(self, sample: Sample, rows: Indices) -> None:
        basis = whiten(sample.outcome, rows)
        self.y = sample.y[rows] if basis.offset is None else sample.y[rows] - basis.offset
        self.rows = rows
        self.basis: Basis = basis._replace(offset=None)
        self.weights = sample.weights_at(rows)
        self.total_weight = float(len(rows) if self.weights is None else self.weights.sum())
        self.notes = omission_notes(sample.outcome, basis.omitted, rows)
        if sample.count(rows) <= basis.rank:
            message = f"insufficient observations: {sample.count(rows)} for the equation of {sample.outcome.label}"
            raise DataError(message, "Use fewer regressors or more rows.", 2001)
        self.gram = cross_product(basis.matrix, basis.matrix, self.weights)
        self.coefficients = np.zeros(basis.rank)
        self.residuals = self.y
        # The second pass recovers the digits that a large mean costs the first.
        for _ in range(2):
            correction = solve_normal_equations(self.gram, basis.matrix @ weighted(self.residuals, self.weights))
            self.coefficients = self.coefficients + correction
            self.residuals = self.residuals - correction @ basis.matrix
        self.variance = float(np.average(self.residuals**2, weights=self.weights))
        if not math.isfinite(self.variance):
            raise DataError(f"{sample.outcome.label} has values too large to square", "Rescale it.", 1400)
        self.is_exact = self.variance <= 1e-28 * float(np.average(self.y**2, weights=self.weights))

    def loglik(self, total_weight: float) -> float:
        return -0.5 * total_weight * (math.log(2 * math.pi * self.variance) + 1)

    def standardised(self, label: str, *others: Basis, ancillary: int) -> tuple[Floats, Affine]:
        """The residuals at unit variance, which a likelihood fits in place of y, and the way back to y's units.

        The outcome's coefficients come first among the parameters; the caller rescales its ancillary ones.
        """
        if self.is_exact:
            hint = "Check whether the outcome is constant, or appears among its own regressors."
            raise EstimationError(f"the regressors fit {label} exactly, so its error has no variance", hint)
        spread = math.sqrt(self.variance)
        stretched = self.basis._replace(to_raw=self.basis.to_raw * spread, from_raw=self.basis.from_raw / spread)
        scale = Affine.of(stretched, *others, ancillary=ancillary)
        scale.shift[: len(self.basis.to_raw)] = self.basis.to_raw @ self.coefficients
        return self.residuals / spread, scale._replace(loglik_shift=-self.total_weight * math.log(spread))

    def refit(self, multipliers: Floats) -> Floats:
        matrix, weights = self.basis.matrix, weighted(multipliers[self.rows], self.weights)
        gram = cross_product(matrix, matrix, weights)
        try:
            change = solve_normal_equations(gram, matrix @ (weights * self.residuals))
        except EstimationError:
            raise unidentified(self.basis.to_raw, np.linalg.eigh(gram).eigenvectors[:, 0], runs_away=False) from None
        return self.basis.to_raw @ (self.coefficients + change)


def fit_regression(sample: Sample, settings: Settings) -> Fit:
    rows = np.arange(len(sample.y))
    fit = Regression(sample, rows)
    matrix, rank, constant = fit.basis.matrix, fit.basis.rank, sample.outcome.constant
    n = int(fit.total_weight) if sample.weight_kind == "iweight" else sample.count(rows)
    if n <= rank:
        raise DataError(f"the importance weights add up to only {fit.total_weight:g}", "Use [aweight=] instead.", 2001)
    size = fit.total_weight if sample.weight_kind == "iweight" else n
    rss = 0.0 if fit.is_exact else size * fit.variance
    centred = fit.y - np.average(fit.y, weights=fit.weights) if constant else fit.y
    tss = size * float(np.average(centred**2, weights=fit.weights))
    df_residual, bread = n - rank, invert(fit.gram)
    if settings.vce == "oim" or fit.is_exact:
        vcov = bread * (rss / df_residual * fit.total_weight / size)
    else:
        scores = ((rows[block], matrix[:, block] * fit.residuals[block]) for block in row_blocks(len(rows)))
        vcov = sandwich(bread, scores, sample, settings.vce) * (n - 1) / df_residual
    r2 = 1 - rss / tss if tss > 0 else math.nan
    scalars = {"N": n, "rss": rss, "mss": tss - rss, "r2": r2, "rmse": math.sqrt(rss / df_residual)}
    scalars["r2_a"] = 1 - (1 - r2) * (n - constant) / df_residual
    if settings.vce == "cluster" and sample.clusters is not None:
        df_residual = int(sample.clusters.max())
    to_raw = fit.basis.to_raw
    return Fit(
        to_raw @ fit.coefficients,
        to_raw @ vcov @ to_raw.T,
        sample.selected,
        fit.refit,
        omitted=fit.basis.omitted,
        loglik=None if fit.is_exact else fit.loglik(size),
        df_residual=df_residual,
        notes=fit.notes,
        scalars=scalars,
    )
