"""Rules for integrating against the standard normal density."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats
from heckcli.estimation.normal import LOG_ROOT_TWO_PI
from heckcli.estimation.quadrature import hermite, leaning_hermite

# The orders that the default climbs through. One point serves an effect that a person's rows do not depend on, and
# five are the fewest that keep the Hessian right when the rows pin an effect down, as large counts do.
ORDERS = (1, 5, 7, 10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320)
_LONGEST_HERMITE = 28  # shorter trapezoid rules are not exact enough for the Hessian of a narrow posterior
_REACH = 6.5  # no posterior is wider than the prior, so none has any weight this far from its mode


class Rule(NamedTuple):
    """Gauss-Hermite, or the trapezoid rule in t, where x = 2 sinh(t/2).

    People need many points when they always give the same answer: their posterior has a cliff near its mode and a
    long tail. Gauss-Hermite nodes close up only as the root of their number, and the others in proportion to it.
    """

    points: int
    is_hermite: bool = True
    leans: bool = False  # with the posterior; a rule that the user fixes stays the textbook one

    @staticmethod
    def at_level(level: int) -> "Rule":
        return Rule(ORDERS[level], ORDERS[level] <= _LONGEST_HERMITE, leans=True)

    def nodes(self, spread: Floats, skew: Floats, stray: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Distances from a centre and the logs of their weights, along the last axis, which is 1 long in `spread`.

        The integral of f(z) φ(z) is the sum of f(z) exp(log weight − z²/2). The centre is `stray` away from the mode.
        """
        if self.is_hermite:
            x, log_weights = hermite(self.points)
            if self.leans:
                x, log_slopes = leaning_hermite(x, skew)
                log_weights = log_weights + log_slopes
        else:
            step = 4 * np.arcsinh(np.minimum((_REACH + np.abs(stray)) / spread, self.points / 2) / 2) / self.points
            t = step * (np.arange(self.points) - (self.points - 1) / 2)
            x, log_weights = 2 * np.sinh(t / 2), np.log(step * np.cosh(t / 2)) - LOG_ROOT_TWO_PI
        return spread * x, log_weights + np.log(spread)
