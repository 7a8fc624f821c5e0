import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.stats import norm

from tests.effects.models import COMMANDS, data_after, frame
from tests.support import fit, output, refusal, run


def close(expected):
    return pytest.approx(np.asarray(expected), rel=1e-7, abs=1e-10, nan_ok=True)


def test_heckman_in_and_out_of_sample():
    model = "heckman y x if t < 4, select(d = x z, offset(w)) offset(h)"
    estimates, data = fit(model, frame()), frame()
    names = ("xb", "xbsel", "mills", "stdp", "stdpsel", "stdf", "residuals")
    script = "; ".join(f"predict {name}, {name}" for name in names)
    after = data_after(f"{model}; {script}; predict bare if e(sample), nooffset; predict e, e(x,.)", data)
    b, vcov = estimates.b, np.array(estimates["vcov"]["matrix"])
    xb, xbsel = b["y:_cons"] + b["y:x"] * data.x + data.h, b["d:_cons"] + b["d:x"] * data.x + b["d:z"] * data.z + data.w
    outcome, selection = np.c_[data.x, np.ones(len(data))], np.c_[data.x, data.z, np.ones(len(data))]
    stdp, gap = np.sqrt((outcome @ vcov[:2, :2] * outcome).sum(1)), (xb - data.x) / b["sigma"]
    expected = {
        "xb": xb,
        "xbsel": xbsel,
        "mills": norm.pdf(xbsel) / norm.cdf(xbsel),
        "stdp": stdp,
        "stdpsel": np.sqrt((selection @ vcov[2:5, 2:5] * selection).sum(1)),
        "stdf": np.hypot(stdp, b["sigma"]),
        "residuals": data.y - xb,
        "bare": (xb - data.h).where(data.t < 4),
        "e": xb + b["sigma"] * norm.pdf(gap) / norm.cdf(gap),
    }
    for name, values in expected.items():
        assert after[name].to_numpy() == close(values), name


def test_regression_diagnostics_match_statsmodels():
    data = frame().dropna()
    influence = smf.ols("y ~ x + C(g)", data).fit().get_influence()
    expected = {
        "leverage": influence.hat_matrix_diag,
        "rstandard": influence.resid_studentized_internal,
        "rstudent": influence.resid_studentized_external,
        "cooksd": influence.cooks_distance[0],
    }
    after = data_after("regress y x i.g; " + "; ".join(f"predict {name}, {name}" for name in expected), data)
    for name, values in expected.items():
        assert after[name].to_numpy() == close(values), name


def test_probit_residuals_match_statsmodels():
    theirs = smf.probit("d ~ x + z", frame()).fit(disp=False)
    after = data_after("probit d x z; predict s, score; predict dev, deviance", frame())
    assert after.s.to_numpy() == close(theirs.resid_generalized)
    assert (after.dev**2).sum() == pytest.approx(-2 * theirs.llf)


def test_standard_errors_are_those_of_margins():
    model = COMMANDS["probitre_linearre"]
    margin = fit(f"{model}; margins in 7, predict(ycond)", frame())
    row = data_after(f"{model}; predict m, ycond se(s); predict also, ycond stdp", frame()).iloc[6]
    assert (row.m, row.s, row.also) == pytest.approx((margin.b["_cons"], margin.se["_cons"], margin.se["_cons"]))


def test_ordered_outcomes_get_a_variable_each():
    after = data_after(f"{COMMANDS['heckoprobit']}; predict p*; predict a b c; predict top, outcome(#3)", frame())
    assert (after.p1 + after.p2 + after.p3).to_numpy() == close(np.ones(len(after)))
    assert after.top.equals(after.p3) and after.b.equals(after.p2)


def test_the_series_estimator_leaves_residuals_that_average_zero():
    after = data_after(
        f"{COMMANDS['twostep']} series(2); predict m, ycond; predict e, yexpected; predict p, psel", frame()
    )
    assert (after.y - after.m).mean() == pytest.approx(0, abs=1e-9)
    assert after.e.to_numpy() == close(after.m * after.p)


def test_posterior_effects_match_an_integral():
    model, data = COMMANDS["probitre_linearre"], frame()
    b, after = fit(model, data).b, data_after(f"{model}; predict u*, reffects se(s*)", data)
    u, v = (grid.reshape(-1, 1) for grid in np.meshgrid(*[np.linspace(-6, 6, 81)] * 2))
    effects = np.c_[b["lambda"] * (b["rho"] * u + np.sqrt(1 - b["rho"] ** 2) * v), b["delta"] * u]
    for _, person in after[after.id < 4].groupby("id"):
        x, z, y, d = person[["x", "z", "y", "d"]].to_numpy().T
        a = b["d:_cons"] + b["d:x"] * x + b["d:z"] * z + effects[:, 1:]
        r = (y - b["y:_cons"] - b["y:x"] * x - effects[:, :1]) / b["sigma"]
        rows = np.where(d, norm.pdf(r) * norm.cdf((a + b["tau"] * r) / np.sqrt(1 - b["tau"] ** 2)), norm.cdf(-a))
        weights = rows.prod(axis=1) * (norm.pdf(u) * norm.pdf(v)).ravel()
        mean = np.average(effects, 0, weights)
        moments = [*mean, *np.sqrt(np.average((effects - mean) ** 2, 0, weights))]
        assert person[["u1", "u2", "s1", "s2"]].to_numpy() == pytest.approx(np.tile(moments, (5, 1)), abs=1e-4)


@pytest.mark.parametrize(
    ("term", "is_known"), [("i.g if g < 3", False), ("ibn.g if g < 3, nocons", False), ("2.g", True)]
)
def test_a_level_that_the_fit_never_saw_has_no_prediction(term, is_known):
    after = data_after(f"regress y x {term}; predict p", frame())
    assert after.p.notna().equals((after.g < 3) | is_known)
    assert ("never saw g = 3" in run(f"regress y x {term}; predict p", data=frame()).stderr) != is_known


def test_rows_that_are_always_censored_whatever_the_units():
    data = frame().dropna().eval("capped = capped * 1e8")
    data["never"] = 1 * ((data.capped == 0) & (data.t == 0))
    script = "tobit capped x never, ll(0); predict p, psel; predict m, ycond; predict e, ystar(0,.)"
    assert (data_after(script, data).query("never == 1")[["p", "m", "e"]] == 0).all(axis=None)


def test_rows_that_are_never_selected():
    data = frame()
    data["never"] = 1 * ((data.d == 0) & (data.t == 0))
    script = "; ".join(f"predict {name}, {name}" for name in ("psel", "yexpected", "ycond", "xbsel", "xb"))
    after = data_after(f"heckman y x, select(d = x z never); {script}", data).query("never == 1")
    assert (after[["psel", "yexpected"]] == 0).all(axis=None)
    assert after[["ycond", "xbsel"]].isna().all(axis=None) and after.xb.notna().all()


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("predict p, pcond", 2, "ycond, yexpected"),
        ("predict p, reffects", 2, "Choose from"),
        ("predict p, pr", 2, "pr(a,b)"),
        ("predict p, xb ycond", 2, "cannot be combined"),
        ("predict p, outcome(1)", 2, "not allowed"),
        ("predict p, residuals se(s)", 2, "not allowed"),
        ("predict p, se(p)", 1, "already defined"),
        ("predict x", 1, "already defined"),
        ("predict", 2, "new variable"),
        ("predict p q", 2, "1 variable"),
        ("drop z; predict p, psel", 1, "z not found"),
    ],
)
def test_refusals(command, status, words):
    assert words in refusal(f"{COMMANDS['twostep']}; {command}", status, frame())


def test_heckmans_scores_give_its_outer_product_covariance():
    model = "heckman y x, select(d = x z)"
    after = data_after(f"{model}; predict s*, scores; predict first, score", frame())
    scores = np.c_[after.s1 * after.x, after.s1, after.s2 * after.x, after.s2 * after.z, after.s2, after.s3, after.s4]
    assert np.linalg.inv(scores.T @ scores) == close(fit(f"{model} vce(opg)", frame())["vcov"]["matrix"])
    assert list(after["first"]) == list(after.s1)
    assert "scores is not a statistic" in refusal(f"{model} twostep; predict s*, scores", 2, frame())


def test_scores_are_missing_where_no_row_is_wanted_or_selection_is_unknown():
    script = "sysuse mroz; heckman lwage educ, select(inlf = educ age); replace inlf = . in 1; replace lwage = . in 2"
    output(f"{script}; predict s*, scores; assert missing(s2) == (_n < 3); predict t* if 0, scores; assert missing(t1)")
