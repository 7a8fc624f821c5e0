"""Gauss-Hermite rules, and what to say when the user fixes one."""

import math
from functools import cache

import numpy as np

from heckcli.arrays import Floats
from heckcli.estimation.normal import log_cdf
from heckcli.estimation.sample import Fit, Note

TOLERATED_SHIFT = 0.01  # standard errors
_NEAREST_BEND, _LEAN = 4.5, 0.75  # these needed the fewest nodes in simulated panels


@cache
def hermite(points: int) -> tuple[Floats, Floats]:
    """Nodes and log weights. The integral of f(x) φ(x) is the sum of f(x) exp(log weight − x²/2)."""
    x, weights = np.polynomial.hermite_e.hermegauss(points)
    return x, np.log(weights / weights.sum()) + 0.5 * x * x


def leaning_hermite(x: Floats, skew: Floats) -> tuple[Floats, Floats]:
    """Standard nodes moved along a hyperbola, and the logs of its slope there, which add to their log weights.

    `skew` is the third derivative of the log integrand in standard units. On the hyperbola a lopsided integrand looks
    nearly normal, so as many nodes give ten to a hundred times the accuracy.
    """
    # It bends as the parabola x + skew x²/6 does, and straightens in time to keep rising.
    reach = np.hypot(_NEAREST_BEND * skew / 3, _LEAN)
    bend = x * (skew / (3 * reach))
    root, lean = np.sqrt(1 + bend * bend), np.tanh(reach) * bend
    return x + x * lean / (1 + root), np.log1p(lean / root)


def projected_cdf(points: int, shift: Floats, slope: Floats) -> tuple[Floats, Floats, Floats]:
    """Φ(u) and φ(u), u = shift + slope·z, at Gauss-Hermite nodes, as their Hermite series cut off at that many terms.

    The rule is then exact for Φ(u) or φ(u) times any polynomial of lower degree. The first of the three is the log of
    a scale that the others have been divided by.
    """
    length = np.hypot(1, slope)
    c, correlation = shift / length, slope / length
    log_scale, mills, _ = log_cdf(c)
    # With E[He_k(z) φ(u)] = (−correlation)^k He_k(c) φ(c) / length, and E[He_k(z) Φ(u)] = slope E[He_k−1(z) φ(u)].
    moments = np.empty((points, len(c)))
    moments[0], pull, square = mills / length, -correlation * c, correlation**2
    moments[1] = pull * moments[0]
    for k in range(1, points - 1):
        moments[k + 1] = pull * moments[k] - k * square * moments[k - 1]
    series = _hermite_series(points)
    return log_scale, 1 + (series[:, 1:] @ moments[:-1]) * slope, series @ moments


@cache
def _hermite_series(points: int) -> Floats:
    """He_k(z)/k!, with a line for each node and a column for each k."""
    factorials = np.array([float(math.factorial(k)) for k in range(points)])
    return np.polynomial.hermite_e.hermevander(hermite(points)[0], points - 1) / factorials


def quadrature_notes(fit: Fit, exact: Fit) -> tuple[Note, ...]:
    """How far the user's rule has moved the estimates."""
    errors = np.sqrt(np.diag(exact.vcov))
    shift = float((np.abs(fit.params - exact.params)[errors > 0] / errors[errors > 0]).max())
    text = f"the fixed integration rule moves an estimate by {shift:.2f} standard errors."
    note = Note("quadrature", f"{text} Remove intpoints() and intmethod() for a rule that checks itself.")
    return (note,) if shift > TOLERATED_SHIFT else ()
