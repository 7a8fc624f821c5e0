from functools import partial

import mpmath
import numpy as np
import pytest
from scipy.special import log_ndtr, logsumexp
from scipy.stats import norm, poisson

from heckcli.estimation.bivariate import log_cdf2
from heckcli.estimation.rows.binary import selected_binary_row
from heckcli.estimation.rows.limited import NO_LIMIT, interval_row, normal_row, truncated_row
from heckcli.estimation.rows.lognormal import lognormal_row, selected_lognormal_row
from heckcli.estimation.rows.lognormal_nodes import InnerRule
from heckcli.estimation.rows.ordered import selected_end_row, selected_middle_row
from heckcli.estimation.rows.poisson import poisson_row

FINE = InnerRule(30, piecewise=True)
RANDOM = np.random.default_rng(5)
A, B = 2.5 * RANDOM.standard_normal((2, 40))
SIGNS, COUNTS = RANDOM.choice([-1.0, 1.0], 40), RANDOM.poisson(np.exp(B + 2)).astype(float)
LIMITS = np.column_stack([np.where(A > 0, -NO_LIMIT, A), np.where(SIGNS > 0, NO_LIMIT, A + 1)])


def exact_log_cdf2(h, k, athrho):
    """The value at a correlation of −1, plus the density integrated from there: a sum of positive terms."""
    h, k = mpmath.mpf(h), mpmath.mpf(k)

    def log_density(t):
        return -((h + k) ** 2 * mpmath.exp(-2 * t) + (h - k) ** 2 * mpmath.exp(2 * t)) / 8 - mpmath.log(mpmath.cosh(t))

    peak = min(athrho, mpmath.log(abs((h + k) / (h - k))) / 2)
    edges = sorted({athrho, *(min(athrho, peak + step) for step in (-8, -2, -0.3, -0.03, -0.003, 0, 0.3, 2))})
    top = log_density(peak)
    area = mpmath.quad(lambda t: mpmath.exp(log_density(t) - top), edges, method="gauss-legendre")
    start = max(0, mpmath.ncdf(min(h, k)) - mpmath.ncdf(-max(h, k)))
    return float(mpmath.log(start + area * mpmath.exp(top - (h * h + k * k) / 4) / (2 * mpmath.pi)))


@pytest.mark.parametrize("athrho", [-7, -2, -1.2, -0.4, 0, 0.09, 0.85, 1.49, 3, 7])
def test_the_bivariate_normal_has_relative_accuracy(athrho):
    h, k = np.array([[0.3, -1.2], [-4, -3.9], [2, -2.001], [-9, 4], [-20, -25], [5, 6], [-1.5, -1.4]]).T
    for sign in (1, -1):
        exact = np.array([exact_log_cdf2(x, y, athrho) for x, y in zip(h, k, strict=True)])
        sensible = exact > -1e4
        assert log_cdf2(h, sign * k, sign * athrho, sign)[sensible] == pytest.approx(exact[sensible], 1e-11, 3e-10)


@pytest.mark.parametrize("athrho", [0, 0.5, -1.2, 7, -7])
def test_an_infinite_index_leaves_the_other_probit(athrho):
    certain = np.full(40, 1e6)
    assert selected_binary_row(SIGNS, certain, B, athrho).value == pytest.approx(log_ndtr(SIGNS * B), abs=1e-9)
    row = selected_binary_row(SIGNS, A, SIGNS * certain, athrho)
    assert row.value == pytest.approx(log_ndtr(A), abs=1e-9)
    assert not np.any([row.first[1], row.first[2], *row.second[1], *row.second[2]])
    assert selected_lognormal_row(0 * A, A, -certain, athrho, 0.8, FINE).value == pytest.approx(log_ndtr(A), abs=1e-9)


@pytest.mark.parametrize("athrho", [0, 0.7, -2, 4])
@pytest.mark.parametrize("gamma", [0, 0.4, -1, 2.5])
def test_lognormal_rows_match_a_dense_grid(athrho, gamma):
    y, a, b = np.array([[0, 0.5, -1], [0, -1, 2], [3, 1, 0], [40, -0.5, 3], [2500, 0.2, 7.5]]).T
    e, step = np.linspace(-12, 12, 12_001, retstep=True)
    count = poisson.logpmf(y, np.exp(b + gamma * e[:, None])) + norm.logpdf(e[:, None]) + np.log(step)
    selected = log_ndtr(np.cosh(athrho) * a + np.sinh(athrho) * e[:, None])
    assert lognormal_row(y, b, gamma, FINE).value == pytest.approx(logsumexp(count, axis=0), abs=1e-8)
    exact = logsumexp(count + selected, axis=0)
    assert selected_lognormal_row(y, a, b, athrho, gamma, FINE).value == pytest.approx(exact, abs=1e-8)
    assert selected_lognormal_row(y, a, b, athrho, gamma).value == pytest.approx(exact, abs=3e-3)


@pytest.mark.parametrize("athrho", [0.5, -0.9, 1.5, -2.2, 4])
@pytest.mark.parametrize("gamma", [0, 0.03, -0.2, 0.6])
def test_the_quick_rules_agree_with_the_sure_one(athrho, gamma):
    quick, sure = (selected_lognormal_row(COUNTS, A, B + 2, athrho, gamma, rule) for rule in (InnerRule(19), FINE))
    assert quick.value == pytest.approx(sure.value, abs=1e-5)
    assert np.array(quick.first) == pytest.approx(np.array(sure.first), rel=1e-4, abs=1e-4)
    assert np.concatenate(quick.second) == pytest.approx(np.concatenate(sure.second), rel=2e-3, abs=2e-3)


@pytest.mark.parametrize(
    ("row", "y", "arguments"),
    [
        *((selected_binary_row, SIGNS, (A, B, athrho)) for athrho in (0.0, -0.6, 1.1, 2.0)),
        (selected_end_row, SIGNS, (A, B, 0.6, -0.4)),
        *((selected_middle_row, SIGNS, (A, B, athrho, -0.4, 0.5)) for athrho in (0.4, -1.7)),
        (poisson_row, COUNTS, (B + 2,)),
        *((partial(lognormal_row, rule=FINE), COUNTS, (B + 1, gamma)) for gamma in (0.0, -1.3)),
        *((partial(selected_lognormal_row, rule=FINE), COUNTS, (A, B + 1, *p)) for p in [(0.5, 1.2), (-2.0, -0.3)]),
        (partial(selected_lognormal_row, rule=InnerRule(5, adaptive=False)), 0 * A, (A, B, 0.5, 0.7)),
        (normal_row, A, (B, 0.3)),
        (interval_row, LIMITS, (B, -0.3)),
        (truncated_row, np.column_stack([A + 0.5, LIMITS]), (B, 0.3)),
    ],
)
def test_derivatives_match_differences(row, y, arguments):
    at, step = row(y, *arguments), 1e-5
    for i in range(len(arguments)):
        up, down = (row(y, *(x + side * step * (j == i) for j, x in enumerate(arguments))) for side in (1, -1))
        assert at.first[i] == pytest.approx((up.value - down.value) / (2 * step), rel=1e-5, abs=1e-5)
        for j in range(i + 1):
            assert at.second[i][j] == pytest.approx((up.first[j] - down.first[j]) / (2 * step), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("row", [selected_binary_row, partial(selected_lognormal_row, gamma=2.0, rule=FINE)])
def test_rows_broadcast_over_nodes(row):
    y = (SIGNS if row is selected_binary_row else COUNTS)[:, None, None]
    a, b = A[:, None, None] + np.arange(3.0)[:, None], B[:, None, None] + np.arange(12.0).reshape(3, 4) / 4
    shaped, flat = row(y, a, b, 0.6), row(*(x.ravel() for x in np.broadcast_arrays(y, a, b)), 0.6)
    assert shaped.value.ravel() == pytest.approx(flat.value)
    assert shaped.second[2][0].ravel() == pytest.approx(flat.second[2][0])
