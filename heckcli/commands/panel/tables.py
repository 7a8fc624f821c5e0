"""What a panel model adds to its table: the header's lines, the effects' rows, a test and a legend."""

import math

import numpy as np
from scipy.special import expit

from heckcli.data.display_formats import fixed
from heckcli.estimation.discrete.heckpoisson import ZERO_LNSIGMA
from heckcli.estimation.panel.families import Family
from heckcli.estimation.panel.fit import PanelOptions
from heckcli.results.inference import EXP, Transform, chi_squared_test, critical_value, transformed_row, wald_test
from heckcli.results.model import Model
from heckcli.results.result import Result, Row

_MEANINGS = {
    "delta": "standard deviation of the individual effect on selection",
    "effect": "standard deviation of the individual effect on the outcome",
    "sigma": "standard deviation of the outcome's error",
    "gamma": "standard deviation of the error in the count's log mean",
    "rho": "correlation of the two individual effects",
    "tau": "correlation of the two equations' errors in one period",
}
_ROOT_OF_EXP: Transform = (lambda x: np.exp(x / 2), lambda x: np.exp(x / 2) / 2)
_LOGISTIC: Transform = (expit, lambda x: expit(x) * expit(-x))


def ancillary_names(family: Family, model: Model) -> list[str]:
    selection = model.selection.name if model.selection else ""
    return [name.format(y=model.outcome.name, d=selection, id=model.panel) for name in family.reports]


def panel_result(result: Result, family: Family, options: PanelOptions) -> Result:
    assert result.model is not None
    scalars, method = result.scalars, "adaptive" if options.adaptive else "Gauss-Hermite"
    points = " to ".join(dict.fromkeys(f"{scalars[name]:g}" for name in ("n_quad_min", "n_quad")))
    remarks = (
        f"Group variable: {result.model.panel}",
        f"Obs per group: min {scalars['g_min']:,.0f}, avg {scalars['g_avg']:,.1f}, max {scalars['g_max']:,.0f}",
        f"Integration: {method}{' (self-checked)' * (options.points is None)}",
        f"Points per effect: {points}",
    )
    macros = {
        **result.macros,
        "ivar": str(result.model.panel),
        "intmethod": "aghermite" if options.adaptive else "ghermite",
    }
    result = result._replace(n_groups=round(scalars["N_g"]), remarks=remarks, macros=macros)
    if result.vce == "robust":
        result = result._replace(n_clusters=result.n_groups)
    return _with_selection(result, family) if result.model and result.model.selection else _alone(result, family)


def _with_selection(result: Result, family: Family) -> Result:
    slopes = len(result.rows) - len(family.reports)
    quantities = dict(enumerate((quantity for quantity, _ in family.reports.values()), slopes))
    critical = critical_value(result.level, result.df_residual)
    rows = (*result.rows[:slopes], *(_bounded(result.rows[i], what, critical) for i, what in quantities.items()))
    tests = dict(result.tests)
    if tested := [i for i, what in quantities.items() if what in ("rho", "tau") and not rows[i].constrained]:
        hypothesis = "=".join(rows[i].term for i in tested)
        hypothesis = "corr" if result.command == "xtheckman" else hypothesis
        test = wald_test(result.params[tested], result.vcov[np.ix_(tested, tested)])
        tests["independence"] = test._replace(label=f"Wald test of no selection ({hypothesis}=0)")
    legend = [f"{rows[i].term:>7}: {_MEANINGS[what]}" for i, what in quantities.items() if rows[i].term.isalpha()]
    scalars = {name: value for name, value in result.scalars.items() if name != "ll_c"}
    return result._replace(rows=rows, tests=tests, legend=(*result.legend, *legend), scalars=scalars)


def _bounded(row: Row, quantity: str, critical: float) -> Row:
    """The interval is symmetric in atanh for a correlation and in logs for a scale, so it stays in range."""
    row = row._replace(style="")
    if not row.se:
        return row
    margins = np.array([-1, 1]) * critical * row.se
    if quantity in ("rho", "tau"):
        low, high = np.tanh(np.arctanh(row.estimate) + margins / max(1 - row.estimate**2, 1e-300))
        return row._replace(ci_low=float(low), ci_high=float(high))
    low, high = row.estimate * np.exp(np.minimum(margins / max(row.estimate, 1e-300), 230))
    return row._replace(z=None, p=None, ci_low=float(low), ci_high=float(high))


def _alone(result: Result, family: Family) -> Result:
    """xtprobit and xtpoisson."""
    logs = [row._replace(z=None, p=None) for row in result.rows[-len(family.reports) :]]
    sources = [("sigma_u", logs[0], _ROOT_OF_EXP), *(("gamma", row, EXP) for row in logs[1:])]
    if family.outcome == "binary":
        sources.append(("rho", logs[0], _LOGISTIC))
    derived = [
        transformed_row(term, row._replace(estimate=-math.inf) if row.estimate == ZERO_LNSIGMA else row, transform)
        for term, row, transform in sources
    ]
    scalars = {**result.scalars, **{row.term: row.estimate for row in derived}}
    result = result._replace(rows=(*result.rows[: -len(logs)], *logs, *derived), scalars=scalars)
    if result.vce not in ("oim", "opg") or result.loglik is None or family.has_gamma:
        return result
    # The null lies on the edge, where half of all samples give a statistic of 0.
    test = chi_squared_test("lr", 0 if logs[0].constrained else 2 * (result.loglik - scalars["ll_c"]), 1)
    test = test._replace(p=test.p / 2 if test.statistic and test.p is not None else 1.0)
    figures = f"chibar2(01) = {fixed(test.statistic, 2)} Prob >= chibar2 = {fixed(test.p, 3)}"
    line = f"LR test of {derived[-1].term} = 0: {figures}"
    return result._replace(tests={**result.tests, "effects": test}, legend=(*result.legend, line))
