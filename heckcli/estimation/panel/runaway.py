"""Telling from Newton's step that the likelihood keeps rising as a parameter leaves every bound."""

import math
from typing import NamedTuple

from heckcli.arrays import Floats
from heckcli.errors import EstimationError
from heckcli.estimation.panel import ATHTAU, DELTA, LAMBDA, SPREAD


class _Sign(NamedTuple):
    """Beyond `bound`, an outward step longer than `step` settles it, if its g'H⁻¹g is below `gain`.

    The less there is left to gain, the less a maximum out there could be told from the limit.
    """

    bound: float
    step: float
    gain: float


# Near ±1 the likelihood is smooth in exp(−2 athtau), so it has no maximum short of ±1 if the step exceeds 1/4.
_OF_ATHTAU = (_Sign(2.3, 0.3, 0.1), _Sign(2.8, 0.3, 1.0), _Sign(3.3, 0.25, 10.0), _Sign(4.6, 0.0, math.inf))
# Where gamma is within two standard errors of 0, tau means nothing, and the costly way to ±1 is cut short.
_OF_IDLE_ATHTAU = (_Sign(1.2, 0.25, 1.0), *_OF_ATHTAU)
# The likelihood is smooth in the inverse of a large scale, so the steps of one that has no maximum grow with it.
_OF_SCALE = (_Sign(6.0, 1.5, 0.01), _Sign(12.0, 3.0, 0.1), _Sign(25.0, 0.0, math.inf))
_SMALLEST_LNSIGMA = -12.0


class Runaway(EstimationError):
    """The likelihood keeps rising as the parameter at `position` leaves every bound."""

    def __init__(self, position: int, params: Floats, value: float) -> None:
        super().__init__("tau runs to 1 or -1" if position == ATHTAU else "a variance has no estimate")
        self.position, self.params, self.value = position, params, value


def is_on_plateau(athtau: float, curvature: float) -> bool:
    """Whether the likelihood has already levelled off at its limit for ±1, where any point passes for a maximum."""
    return abs(athtau) > 2 and abs(curvature) < 1e-4


def is_as_good_as_limit(athtau: float, curvature: float, gain: float) -> bool:
    """For a climb that stalls near ±1. A maximum there would top the limit by an eighth of its curvature."""
    return abs(athtau) > 2.8 and abs(curvature) < 0.04 and gain < 0.01


def running_position(params: Floats, change: Floats, gain: float, gamma_is_slight: bool) -> int:
    """The position of a parameter that runs away, or 0. `change` is Newton's step, and `gain` its g'H⁻¹g."""
    if params[SPREAD] < _SMALLEST_LNSIGMA and change[SPREAD] < 0:
        return SPREAD
    signs = {DELTA: _OF_SCALE, LAMBDA: _OF_SCALE, ATHTAU: _OF_IDLE_ATHTAU if gamma_is_slight else _OF_ATHTAU}
    for position, own in signs.items():
        size, outwards = abs(params[position]), change[position] * math.copysign(1, params[position])
        if any(size > sign.bound and outwards > sign.step and gain < sign.gain for sign in own):
            return position
    return 0
