"""A count whose log mean has a normal error γe.

γ enters as it is, not as its log, so that 0 is an ordinary point. Its sign means nothing: (−γ, −ρ) is the same model.
Within this module, a value and its derivatives are the lines of one array: the value, the first derivatives, and the
second ones' lower triangle line by line.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import gammaln

from heckcli.arrays import Floats
from heckcli.estimation.normal import LOG_ROOT_TWO_PI
from heckcli.estimation.rows import Derivatives
from heckcli.estimation.rows.limited import normal_row
from heckcli.estimation.rows.linear import selected_linear_row
from heckcli.estimation.rows.lognormal_nodes import STEEP, InnerRule, Integrand
from heckcli.estimation.rows.lognormal_terms import SelectedTerms, count_terms, projected_terms, selected_terms
from heckcli.estimation.rows.poisson import poisson_row

_CELLS = 64_000  # values times nodes in one step: near the cache, and long enough to keep NumPy busy
_SLIGHT = 0.25  # a γ under which most counts are near enough to normal for projected_terms
_MILD = 0.7  # a slope of u under which plain nodes do better than those
_DEFAULT_RULE = InnerRule()
# When γ²y passes this, the count pins its own log mean down.
_PINNED = 100.0
# Pieces with so few nodes get the curvature of even a moderate count wrong, so counts are taken as pinned sooner.
_FEW_POINTS, _SOONER = 10, 50


def lognormal_row(y: Floats, b: Floats, gamma: float, rule: InnerRule = _DEFAULT_RULE) -> Derivatives:
    """∫ Poisson(y; exp(b + γe)) φ(e) de"""

    def ordinary(y: Floats, b: Floats) -> Floats:
        e, log_terms, mean = count_terms(Integrand(y, b, gamma), rule)
        top = log_terms.max(axis=0)
        return _in_logs(top, _count_sums(np.exp(log_terms - top), e, y - mean, mean), 2)

    def pinned(y: Floats, b: Floats) -> Floats:
        return _mixture(Integrand(y, b, gamma), rule, lambda e: normal_row(e, np.zeros(1), 0.0), 0)

    return _in_steps(ordinary, pinned, rule.adaptive * gamma**2, rule, 2, y, b)


def selected_lognormal_row(
    y: Floats,
    a: Floats,
    b: Floats,
    athrho: float,
    gamma: float,
    rule: InnerRule = _DEFAULT_RULE,
    place: Sequence[Floats] = (),
) -> Derivatives:
    """∫ Poisson(y; exp(b + γe)) Φ(u) φ(e) de, with u = a cosh(athrho) + e sinh(athrho).

    `place`, a centre and a spread for each value, holds the nodes still.
    """
    cosh, sinh = np.cosh(athrho), np.sinh(athrho)

    def ordinary(y: Floats, a: Floats, b: Floats, *place: Floats) -> Floats:
        return from_terms(y, a, selected_terms(Integrand(y, b, gamma, cosh * a, sinh), rule, place))

    def slight(y: Floats, a: Floats, b: Floats) -> Floats:
        near, found = projected_terms(Integrand(y, b, gamma, cosh * a, sinh), rule)
        if near.all():
            return from_terms(y, a, found)
        far = ordinary(y[~near], a[~near], b[~near])
        lines = np.empty((len(far), len(y)))
        lines[:, near], lines[:, ~near] = from_terms(y[near], a[near], found), far
        return lines

    def from_terms(y: Floats, a: Floats, found: SelectedTerms) -> Floats:
        e, mean, top, terms, edge = found
        residual = y - mean
        total, by_b, by_gamma, b_b, gamma_b, gamma_gamma = _count_sums(terms, e, residual, mean)
        # u and its derivative in athrho are linear in e, so moments of e are enough.
        plain, with_residual = _moments(edge, e, 4), _moments(edge * residual, e, 3)
        by_a, by_athrho = plain[0], sinh * a * plain[:-1] + cosh * plain[1:]
        mixed = sinh * a * with_residual[:-1] + cosh * with_residual[1:]
        edge_u = cosh * a * plain[0] + sinh * plain[1]
        tilted_u = cosh * a * by_athrho[:-1] + sinh * by_athrho[1:]
        sums = [total, cosh * by_a, by_b, by_athrho[0], by_gamma, -cosh * cosh * edge_u, cosh * with_residual[0], b_b]
        sums += [sinh * by_a - cosh * tilted_u[0], mixed[0], edge_u - sinh * a * tilted_u[0] - cosh * tilted_u[1]]
        return _in_logs(top, [*sums, cosh * with_residual[1], gamma_b, mixed[1], gamma_gamma], 4)

    def pinned(y: Floats, a: Floats, b: Floats) -> Floats:
        integrand = Integrand(y, b, gamma, cosh * a, sinh)
        return _mixture(integrand, rule, lambda e: selected_linear_row(e, a, np.zeros(1), athrho, 0.0), 1)

    pinning = (gamma / cosh) ** 2 if rule.adaptive and not place else 0
    if abs(sinh) > STEEP and rule.points <= _FEW_POINTS:
        pinning *= _SOONER
    is_slight = abs(gamma) < _SLIGHT and abs(sinh) > _MILD and rule.adaptive and not rule.piecewise and not place
    return _in_steps(slight if is_slight else ordinary, pinned, pinning, rule, 4, y, a, b, *place)


def _count_sums(terms: Floats, e: Floats, residual: Floats, mean: Floats) -> list[Floats]:
    """The integral and its derivatives in b and γ."""
    once = terms * residual
    return [terms.sum(axis=0), *_moments(once, e, 2), *_moments(once * residual - terms * mean, e, 3)]


def _moments(terms: Floats, e: Floats, count: int) -> Floats:
    """The sums over the nodes of the terms times 1, e, e² …"""
    moments = np.empty((count, terms.shape[1]))
    terms.sum(axis=0, out=moments[0])
    for power in range(1, count):
        np.einsum("ij,ij->j", terms, e, out=moments[power])
        if power + 1 < count:
            terms = terms * e
    return moments


def _mixture(integrand: Integrand, rule: InnerRule, density: Callable[[Floats], Derivatives], b_at: int) -> Floats:
    """The derivatives with the nodes held still in the log mean, where the model is a mixture of linear ones.

    With the nodes held still in e, a large count's derivatives are small differences of terms of size y.
    `density` is the linear model in standard units; `b_at` is the place of b among its arguments.
    """
    e, log_weights = integrand.nodes(rule)
    value, first, second = density(e)
    log_terms = poisson_row(integrand.y, integrand.b + integrand.gamma * e).value + value + log_weights
    top = log_terms.max(axis=0)
    terms = np.exp(log_terms - top)
    size = len(first)
    rates = [1 / integrand.gamma if i in (b_at, size - 1) else 1 for i in range(size)]
    sums = [terms.sum(axis=0), *((terms * first[i]).sum(axis=0) * rates[i] for i in range(size))]
    for i, j in _pairs(size):
        from_log_scale = first[i] if j == size - 1 else 0
        sums.append((terms * (second[i][j] + first[i] * first[j] - from_log_scale)).sum(axis=0) * rates[i] * rates[j])
    return _in_logs(top + LOG_ROOT_TWO_PI, sums, size)


def _pairs(size: int) -> list[tuple[int, int]]:
    return [(i, j) for i in range(size) for j in range(i + 1)]


def _in_logs(log_scale: Floats, sums: list[Floats], size: int) -> Floats:
    """From a value and its derivatives, all over exp(log_scale), to those of its log."""
    lines = np.array(sums)
    lines[1:] /= lines[0]
    for line, (i, j) in enumerate(_pairs(size), 1 + size):
        lines[line] -= lines[1 + i] * lines[1 + j]
    lines[0] = log_scale + np.log(lines[0])
    return lines


def _in_steps(
    ordinary: Callable[..., Floats],
    pinned: Callable[..., Floats],
    pinning: float,
    rule: InnerRule,
    size: int,
    y: Floats,
    *others: Floats,
) -> Derivatives:
    """Gives each value to the function that suits its count, a part at a time."""
    arrays = np.stack(np.broadcast_arrays(y, *others))
    flat, step = arrays.reshape(len(arrays), -1), _CELLS // (rule.points * (1 + 2 * rule.piecewise))
    lines = np.empty((1 + size + len(_pairs(size)), flat.shape[1]))
    is_pinned = flat[0] * pinning > _PINNED
    if is_pinned.any():
        for function, chosen in ((ordinary, np.flatnonzero(~is_pinned)), (pinned, np.flatnonzero(is_pinned))):
            for start in range(0, len(chosen), step):
                lines[:, chosen[start : start + step]] = function(*flat[:, chosen[start : start + step]])
    else:
        for start in range(0, flat.shape[1], step):
            lines[:, start : start + step] = ordinary(*flat[:, start : start + step])
    value, *derivatives = lines.reshape(-1, *arrays.shape[1:])
    # The ordinary terms lack y!, which is quicker to take here, before y is broadcast.
    value -= np.where(y * pinning > _PINNED, 0, gammaln(y + 1))
    rest = iter(derivatives[size:])
    return Derivatives(value, derivatives[:size], [[next(rest) for _ in range(i + 1)] for i in range(size)])
