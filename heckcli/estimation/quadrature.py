"""Gauss-Hermite rules, and what to say when the user fixes one."""

from functools import cache

import numpy as np

from heckcli.arrays import Floats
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


def quadrature_notes(fit: Fit, exact: Fit) -> tuple[Note, ...]:
    """How far the user's rule has moved the estimates."""
    errors = np.sqrt(np.diag(exact.vcov))
    shift = float((np.abs(fit.params - exact.params)[errors > 0] / errors[errors > 0]).max())
    text = f"the fixed integration rule moves an estimate by {shift:.2f} standard errors."
    note = Note("quadrature", f"{text} Remove intpoints() and intmethod() for a rule that checks itself.")
    return (note,) if shift > TOLERATED_SHIFT else ()
