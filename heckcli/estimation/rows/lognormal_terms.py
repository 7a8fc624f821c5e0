"""The terms of the sums that stand for a log-normal count's integral over e. Arrays have one line per node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr

from heckcli.arrays import Floats, Mask
from heckcli.estimation.normal import log_density
from heckcli.estimation.quadrature import projected_cdf
from heckcli.estimation.rows.lognormal_nodes import InnerRule, Integrand
from heckcli.estimation.rows.poisson import LARGEST_LOG_MEAN

_NEARLY_NORMAL = 0.6  # the third derivative of the count's log factor, times the cube of how far out it matters


class SelectedTerms(NamedTuple):
    e: Floats
    mean: Floats
    top: Floats  # for each value, the log of the scale that the next two have been divided by
    terms: Floats
    edge: Floats  # with φ(u) in place of Φ(u)


def count_terms(integrand: Integrand, rule: InnerRule, place: Sequence[Floats] = ()) -> tuple[Floats, Floats, Floats]:
    """The nodes, and at each the log of its weight times y! Poisson(y), and the mean."""
    e, log_weights = integrand.nodes(rule, place)
    index = np.minimum(integrand.b + integrand.gamma * e, LARGEST_LOG_MEAN)
    mean = np.exp(index)
    return e, integrand.y * index - mean - 0.5 * e * e + log_weights, mean


def selected_terms(integrand: Integrand, rule: InnerRule, place: Sequence[Floats]) -> SelectedTerms:
    assert integrand.shift is not None
    e, log_terms, mean = count_terms(integrand, rule, place)
    u = integrand.shift + integrand.slope * e
    if u.min() > -25:
        top = log_terms.max(axis=0)
        log_terms -= top
        return SelectedTerms(e, mean, top, np.exp(log_terms) * ndtr(u), np.exp(log_terms + log_density(u)))
    log_whole = log_terms + log_ndtr(u)
    top = log_whole.max(axis=0)
    edge = np.exp(np.minimum(log_terms - top + log_density(u), 100))
    return SelectedTerms(e, mean, top, np.exp(log_whole - top), edge)


def projected_terms(integrand: Integrand, rule: InnerRule) -> tuple[Mask, SelectedTerms]:
    """The values whose count's factor is nearly a normal density, and their terms, which hold however steep Φ is."""
    y, b, gamma, shift, slope = integrand
    assert shift is not None
    mode, spread, skew = Integrand(y, b, gamma).peak()
    shift, slopes = shift + slope * mode, slope * spread
    reach = 2 + np.maximum(-shift * np.abs(slopes) / (1 + slopes * slopes), 0)  # Selection can push the mass outwards.
    near = (np.abs(skew) * reach * reach * reach < _NEARLY_NORMAL) & (reach < 10)
    if not near.all():
        y, b, mode, spread, shift, slopes = (values[near] for values in (y, b, mode, spread, shift, slopes))
    e, log_terms, mean = count_terms(Integrand(y, b, gamma), rule, (mode, spread))
    log_scale, cdf, density = projected_cdf(rule.points, shift, slopes)
    top = log_terms.max(axis=0)
    terms = np.exp(log_terms - top)
    return near, SelectedTerms(e, mean, top + log_scale, terms * cdf, terms * density)
