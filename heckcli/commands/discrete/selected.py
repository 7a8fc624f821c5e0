"""heckprobit, heckoprobit and heckpoisson."""

from collections.abc import Sequence
from functools import partial

from heckcli.commands.declaration import Call
from heckcli.commands.estimators.heckman import mills_name, show_first_stage, store_mills_ratio
from heckcli.commands.estimators.integration import read_integration
from heckcli.commands.estimators.reporting import assemble, estimate, post, with_independence_test
from heckcli.commands.estimators.settings import read_settings
from heckcli.commands.estimators.specification import Specification, specify
from heckcli.estimation.discrete.heckoprobit import categories_of, fit_heckoprobit
from heckcli.estimation.discrete.heckpoisson import ZERO_LNSIGMA, FixedRule, fit_heckpoisson
from heckcli.estimation.discrete.heckprobit import fit_heckprobit
from heckcli.estimation.sample import Estimator, Fit
from heckcli.results.inference import EXP, TANH, transformed_row
from heckcli.results.result import Result
from heckcli.session import Session


def heckprobit(session: Session, call: Call) -> None:
    specification = specify(session, call, "heckprobit")
    fit, result = _fitted(session, specification, fit_heckprobit, "Probit model with sample selection", ["athrho"])
    post(session, specification, fit, result)


def heckoprobit(session: Session, call: Call) -> None:
    specification = specify(session, call, "heckoprobit", constant=False)
    categories = categories_of(specification.sample).tolist()
    specification = specification._replace(model=specification.model._replace(details={"categories": categories}))
    ancillary = [*(f"cut{number}" for number in range(1, len(categories))), "athrho"]
    title = "Ordered probit model with sample selection"
    fit, result = _fitted(session, specification, fit_heckoprobit, title, ancillary)
    post(session, specification, fit, result._replace(scalars={**result.scalars, "k_cat": len(categories)}))


def heckpoisson(session: Session, call: Call) -> None:
    points, adaptive = read_integration(call.options, is_panel=False)
    rule = FixedRule(points, adaptive) if points else None
    specification = specify(session, call, "heckpoisson")
    method = "adaptive quadrature, self-checked"
    if rule:
        method = f"{rule.points} {'adaptive' if rule.adaptive else 'Gauss-Hermite'} quadrature points"
    title = f"Poisson regression with endogenous selection\n({method})"
    fit, result = _fitted(session, specification, partial(fit_heckpoisson, rule=rule), title, ["athrho", "lnsigma"])
    sigma = transformed_row("sigma", result.row("/lnsigma"), EXP)
    if fit.params[-1] == ZERO_LNSIGMA:
        sigma = sigma._replace(estimate=0.0)
    eform = "IRR" if "irr" in call.options else None
    post(session, specification, fit, result._replace(rows=(*result.rows, sigma), eform=eform))


def _fitted(
    session: Session, specification: Specification, estimator: Estimator, title: str, ancillary: Sequence[str]
) -> tuple[Fit, Result]:
    settings = read_settings(session, specification, ancillary)
    mills = mills_name(session, specification.call)
    show_first_stage(session, specification)
    fit = estimate(session, specification, estimator, settings)
    result = assemble(session, specification, fit, title, ancillary)
    if mills:
        store_mills_ratio(session, result, mills)
    rho = transformed_row("rho", result.row("/athrho"), TANH)
    return fit, with_independence_test(result._replace(rows=(*result.rows, rho)), fit)
