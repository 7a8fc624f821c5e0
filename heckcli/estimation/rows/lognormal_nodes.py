"""Where to evaluate Poisson(y; exp(b + γe)) Φ(shift + slope·e) φ(e) in order to integrate it over e."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats
from heckcli.estimation.bivariate import legendre
from heckcli.estimation.normal import log_cdf
from heckcli.estimation.quadrature import hermite, leaning_hermite
from heckcli.estimation.rows.poisson import LARGEST_LOG_MEAN

# Above the first slope (|ρ| > 0.85) the normal factor needs more Gauss-Hermite nodes, or pieces of its own. Above the
# second (|ρ| > 0.94) it is nearly a step, and only pieces will do.
_BRISK, STEEP = 1.6, 2.8
_STEP_EDGES = (0.0, 6.0)  # where the step is half done, and done
_NEGLIGIBLE = 23.0  # a fall in the log integrand
_MOST_MODE_STEPS = 60


class InnerRule(NamedTuple):
    """Adaptive rules follow each value's own integrand; the other kind is plain Gauss-Hermite."""

    points: int = 12
    adaptive: bool = True
    # Gauss-Legendre on pieces of the range, whatever the slope: over twice the work, but sure on lopsided integrands.
    piecewise: bool = False


class Nodes(NamedTuple):
    """One line per node. The integral of f(e) φ(e) is the sum of f(e) exp(log_weights − e²/2)."""

    e: Floats
    log_weights: Floats


class Integrand(NamedTuple):
    """Flat arrays. Without selection, `shift` is None."""

    y: Floats
    b: Floats
    gamma: float
    shift: Floats | None = None
    slope: float = 0.0

    def nodes(self, rule: InnerRule, place: Sequence[Floats] = ()) -> Nodes:
        """`place`, a centre and a spread, puts Gauss-Hermite nodes there instead of adapting them."""
        is_plain = bool(place) or not rule.adaptive or not _BRISK < abs(self.slope) <= STEEP
        points = rule.points if is_plain else round(rule.points * (1 + self.slope**2) / (1 + _BRISK**2))
        z, log_weights = (column[:, None] for column in hermite(points))
        if not rule.adaptive:
            return Nodes(z + np.zeros(len(self.y)), log_weights)
        if place:
            return Nodes(place[0] + place[1] * z, log_weights + np.log(place[1]))
        if rule.piecewise or abs(self.slope) > STEEP:
            return self._pieces(self.peak()[0], rule.points)
        mode, spread, skew = self.peak(is_rough=True)
        x, log_slopes = leaning_hermite(z, skew)
        return Nodes(mode + spread * x, log_weights + log_slopes + np.log(spread))

    def _shape(self, e: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The log integrand less a constant, its slope, minus its curvature, and its third derivative."""
        index = np.minimum(self.b + self.gamma * e, LARGEST_LOG_MEAN)
        mean = np.exp(index)
        value, slope = self.y * index - mean - 0.5 * e * e, self.gamma * (self.y - mean) - e
        sharpness, third = self.gamma**2 * mean + 1, -(self.gamma**3) * mean
        if self.shift is None:
            return value, slope, sharpness, third
        u = self.shift + self.slope * e
        log_selected, mills, curvature = log_cdf(u)
        third -= self.slope**3 * (curvature * (u + 2 * mills) + mills)
        return value + log_selected, slope + self.slope * mills, sharpness - self.slope**2 * curvature, third

    def peak(self, is_rough: bool = False) -> tuple[Floats, Floats, Floats]:
        """The integrand's peak, its width there, and its log's third derivative in units of that width."""
        # Without selection the peak solves w exp(w) = γ² exp(b + γ²y); this is Winitzki's approximation to that w.
        variance = self.gamma**2
        if variance > 1e-8:
            level = np.maximum(math.log(variance) + self.b + variance * self.y, -700)
            level = np.maximum(level, 0) + np.log1p(np.exp(-np.abs(level)))
            w = level * (1 - np.log1p(level) / (2 + level))
            e = np.where(w > 1, np.log(w / variance) - self.b, variance * self.y - w) / self.gamma
        else:
            e = np.zeros(len(self.y))
        longest = 2 / max(abs(self.gamma), 1e-8)
        for _ in range(_MOST_MODE_STEPS):
            _, slope, sharpness, third = self._shape(e)
            step = slope / sharpness
            e = e + (np.minimum(step, longest) if self.gamma > 0 else np.maximum(step, -longest))
            if not (step * slope).max(initial=0) > (0.1 if is_rough or abs(self.slope) <= _BRISK else 1e-5):
                break
        width = 1 / np.sqrt(sharpness)
        return e, width, third * width / sharpness

    def _pieces(self, mode: Floats, points: int) -> Nodes:
        low, high = self._range(mode)
        cuts = [low, mode, high]
        if self.shift is not None and abs(self.slope) > _BRISK:
            cuts += [np.clip((edge - self.shift) / self.slope, low, high) for edge in _STEP_EDGES]
        edges = np.sort(cuts, axis=0)[:, None]
        widths = np.diff(edges, axis=0)
        nodes, weights = (column[:, None] for column in legendre(points))
        log_weights = np.log(weights / math.sqrt(2 * math.pi)) + np.log(np.maximum(widths, 1e-300))
        return Nodes((edges[:-1] + widths * nodes).reshape(-1, len(mode)), log_weights.reshape(-1, len(mode)))

    def _range(self, mode: Floats) -> Floats:
        """Where the integrand becomes negligible, by Newton's method on the square root of its fall."""
        top = self._shape(mode)[0]
        sides = np.array([[-1.0], [1.0]])
        log_mean = np.minimum(self.b + self.gamma * mode, LARGEST_LOG_MEAN)
        distance = np.sqrt(2 * _NEGLIGIBLE / (1 + self.gamma**2 * np.exp(log_mean))) + 0 * sides
        if self.gamma:
            # Where the mean grows, the integrand ends in a cliff.
            cliff = np.maximum(math.log(2 * _NEGLIGIBLE) - log_mean, 2) / abs(self.gamma)
            distance = np.where(sides * self.gamma > 0, np.minimum(distance, cliff), distance)
        for _ in range(4):
            value, slope, *_ = self._shape(mode + sides * distance)
            fall = np.maximum(top - value, 1e-3)
            step = 2 * (np.sqrt(_NEGLIGIBLE * fall) - fall) / np.maximum(-sides * slope, 1e-3)
            distance = np.clip(distance + step, distance * 1e-4, math.sqrt(2 * _NEGLIGIBLE))
        return mode + sides * distance
