"""The bootstrap and the jackknife against explicit refits and known formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.benchmarks.simulations import sample
from tests.support import fit, output, refusal, results, run

SELECT = "select(d = x z)"
TWOSTEP = f"heckman y x, {SELECT} twostep"


def frame(kind="linear", rows=200, seed=1, **design):
    return pd.DataFrame(sample(kind, np.random.default_rng(seed), rows, **design)).astype(float)


def errors(result):
    return np.sqrt(np.diag(result["vcov"]["matrix"]))


def parameters(result):
    return np.array([result.b[name.removeprefix("/:")] for name in result["vcov"]["names"]])


@pytest.mark.parametrize(
    ("kind", "model", "panel"),
    [
        ("linear", "regress y x,", False),
        ("linear", "probit d x z,", False),
        ("linear", TWOSTEP, False),
        ("linear", f"{TWOSTEP} series(2)", False),
        ("linear", f"heckman y x, {SELECT}", False),
        ("linear", f"heckman y x, {SELECT} rho(.3)", False),
        ("binary", f"heckprobit y x, {SELECT}", False),
        ("ordered", f"heckoprobit y x, {SELECT}", False),
        ("count", "poisson y x,", False),
        ("censored", "tobit y x, ll(0)", False),
        ("linear", "truncreg y x, ll(0)", False),
        ("linear", "leebounds y t,", False),
        ("linear", f"probitre_linearre y x, {SELECT} id(id)", True),
    ],
)
def test_jackknife_equals_fitting_without_each_cluster(kind, model, panel):
    data = frame(kind, 600, panel=panel).assign(g=lambda f: f.id % 4, t=lambda f: 1 * (f.z > 0))
    main, _, options = model.partition(",")
    fits = "; ".join(f"{main} if g != {group}, {options}" for group in range(4))
    *parts, jackknife = results(f"{fits}; {model} vce(jackknife, cluster(g))", data)
    expected = 3 * np.cov([parameters(part) for part in parts], rowvar=False, ddof=0)
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected))) + 1e-12
    assert np.abs((jackknife["vcov"]["matrix"] - expected) / scale).max() < (0.01 if panel else 0.001)
    assert (jackknife["df_residual"], jackknife["n_clusters"], jackknife["vce"]) == (3, 4, "jackknife")


def test_jackknife_of_a_mean_is_its_usual_t_interval():
    plain, jackknife = results("regress x; jackknife: regress x", frame())
    assert jackknife.rows["x:_cons"] == pytest.approx(plain.rows["x:_cons"])


@pytest.mark.parametrize("model", [TWOSTEP, f"heckman y x, {SELECT}"])
def test_bootstrap_agrees_with_the_sandwich_and_so_do_derived_rows(model):
    robust, resampled = results(f"{model} vce(robust); {model} vce(bootstrap, reps(500))", frame(rows=1000))
    assert resampled.b == robust.b
    assert errors(resampled) == pytest.approx(errors(robust), rel=0.12)
    assert resampled["tests"]["model"]["statistic"] == pytest.approx(resampled.rows["y:x"]["z"] ** 2)
    assert resampled["tests"]["independence"]["kind"] == "wald"
    if "athrho" in resampled.se:
        assert resampled.se["rho"] == pytest.approx(resampled.se["athrho"] * (1 - resampled.b["rho"] ** 2))


def test_margins_use_the_resampled_covariance():
    model, effect = results(f"{TWOSTEP} vce(bootstrap, reps(20)); margins, dydx(x)", frame())
    assert effect.se["x"] == pytest.approx(model.se["y:x"])


@pytest.mark.parametrize("vce", ["bootstrap, seed(3)", "bootstrap, seed(3) strata(d)", "jackknife"])
def test_frequency_weights_act_as_copied_rows(vce):
    data = frame(rows=100).assign(w=lambda f: 1 + f.index % 3)
    weighted = fit(f"heckman y x [fweight=w], {SELECT} twostep vce({vce})", data)
    copied = fit(f"{TWOSTEP} vce({vce})", data.loc[data.index.repeat(data.w)])
    assert errors(weighted) == pytest.approx(errors(copied), rel=1e-6)
    assert weighted["scalars"]["N_reps"] == copied["scalars"]["N_reps"]


def test_huge_frequency_weights_are_resampled_without_copying():
    table = pd.DataFrame({"y": [0, 1, 0, 1], "x": [0, 0, 1, 1], "n": [4e9, 1e9, 2e9, 3e9]})
    plain, resampled = results("probit y x [fw=n]; bootstrap, reps(800) strata(x): probit y x [fw=n]", table)
    assert resampled.se == pytest.approx(plain.se, rel=0.1)


def test_copied_rows_in_clusters_add_nothing():
    data = frame().assign(row=lambda f: f.index)
    single = fit(f"{TWOSTEP} vce(bootstrap, seed(1))", data)
    tripled = fit(f"{TWOSTEP} vce(bootstrap, seed(1) cluster(row))", pd.concat([data] * 3))
    assert errors(tripled) == pytest.approx(errors(single), rel=1e-3)


def test_panels_resample_people():
    data, model = frame("binary", 300, panel=True, selects=False), "xtprobit y x, id(id)"
    people, clusters = results(f"{model} vce(boot, r(5) seed(1)); {model} vce(boot, r(5) seed(1) cluster(id))", data)
    assert people.se == clusters.se
    assert "not nested" in refusal(f"gen g = x > 0; {model} vce(boot, cluster(g))", 1, data)
    assert "splits the rows of one id" in refusal(f"gen g = x > 0; {model} vce(boot, strata(g))", 1, data)


def test_strata_keep_their_sizes():
    result = fit("replace d = . in 1; gen e = d; regress e, vce(bootstrap, strata(d))", frame())
    assert result.se["e:_cons"] < 1e-14
    assert result["scalars"]["N_strata"] == 2


@pytest.mark.parametrize(
    ("model", "rows", "cause"),
    [
        ("probit d x rare,", "inlist(_n, 1, 2, 199)", "rare predicts d perfectly"),
        ("heckman y x, select(d = x z rare) twostep", "inlist(_n, 1, 2, 199)", "rare predicts d perfectly"),
        ("heckman y x, select(d = x z rare) twostep series(2)", "inlist(_n, 1, 2, 199)", "rare predicts d perfectly"),
        ("heckman y x, select(d = x z rare)", "inlist(_n, 1, 2, 199)", "rare predicts d perfectly"),
        (f"heckman y x rare, {SELECT}", "_n == 199", "rare is collinear in y"),
        (f"heckman y x rare, {SELECT} twostep", "_n == 199", "rare is collinear in y"),
        ("regress y x rare,", "_n == 199", "rare is collinear in y"),
    ],
)
def test_a_replication_that_loses_a_regressor_is_counted(model, rows, cause):
    """Only the jackknife's replication without row 199 has no estimate."""
    result = fit(f"gen rare = {rows}; {model} vce(jackknife)", frame().sort_values("d"))
    assert result["scalars"]["N_misreps"] == 1
    assert cause in result.notes["replications_failed"]


def test_a_panel_replication_that_loses_a_regressor_is_counted():
    data = frame("count", 100, panel=True, selects=False)
    result = fit("gen rare = id == 0; xtpoisson y x rare, id(id) normal vce(jackknife)", data)
    assert "1 of 20 jackknife replications failed: rare is collinear" in result.notes["replications_failed"]


def test_a_far_outlier_is_not_taken_for_a_failure():
    result = fit(
        "replace x = 500 in 200; heckman y x, select(d = z) vce(bootstrap, reps(20))", frame().sort_values("d")
    )
    assert result["scalars"]["N_misreps"] == 0


def test_rho_at_its_limit_is_counted_and_shown_even_under_quietly():
    script = f"heckman y x, {SELECT} vce(bootstrap, reps(12) saving(draws, replace))"
    data = frame(rows=40, seed=2)
    assert "rho runs to 1 or -1" in " ".join(output(script, data).split())
    assert "replications failed" in run(f"quietly {script}", data=data).stderr
    draws = pd.read_stata("draws.dta")
    assert 2 <= len(draws) < 12
    assert draws["_b_athrho"].abs().max() < 5


def test_too_many_failures_are_an_error():
    data = frame().assign(g=lambda f: f.index % 2)
    assert "2 of 2 jackknife replications failed" in refusal("regress y x g, vce(jackknife, cluster(g))", 3, data)


def test_seeds():
    model = f"{TWOSTEP} vce(bootstrap"
    script = f"{model}, seed(7)); set seed 7; {model}); {model}); bs _b, seed(7) level(90): {TWOSTEP}"
    seeded, after_set_seed, following, prefixed = results(script, frame())
    assert seeded.se == after_set_seed.se == prefixed.se != following.se
    assert prefixed["level"] == 90


def test_the_prefix_takes_over_the_clusters():
    prefixed, direct = results(f"jackknife: {TWOSTEP} vce(cluster id); {TWOSTEP} vce(jack, cl(id))", frame())
    assert prefixed.se == direct.se


def test_intervals_follow_from_the_saved_replications():
    data = frame()
    script = "regress x, vce(boot, reps(400) bca saving(draws)); estat bootstrap, all"
    model, normal, percentile, corrected, accelerated = results(script, data)
    draws, deviations = np.sort(pd.read_stata("draws.dta")["_b_cons"]), data.x - data.x.mean()
    assert model.se["x:_cons"] == pytest.approx(draws.std(ddof=1))

    def limits(result):
        return [result.rows["x:_cons"][end] for end in ("ci_low", "ci_high")]

    def expected(acceleration):
        bias = stats.norm.ppf(np.mean(draws <= data.x.mean()))
        shifted = bias + stats.norm.ppf([0.025, 0.975])
        return np.quantile(draws, stats.norm.cdf(bias + shifted / (1 - acceleration * shifted)), method="inverted_cdf")

    assert limits(normal) == limits(model)
    assert limits(percentile) == pytest.approx([draws[9:11].mean(), draws[389:391].mean()])
    assert limits(corrected) == pytest.approx(expected(0))
    assert limits(accelerated) == pytest.approx(expected((deviations**3).sum() / 6 / (deviations**2).sum() ** 1.5))


@pytest.mark.parametrize("model", [f"heckman y x, {SELECT}", "tobit y x, ll(0)", "xtprobit d x, id(g)"])
def test_normal_intervals_at_another_level_are_those_of_a_fit_at_that_level(model):
    fitted = f"{model} vce(boot, reps(8) seed(1))"
    data = frame(rows=400).assign(g=lambda f: (f.z + f.x).rank() // 8)
    expected, _, redrawn = results(f"{fitted} level(80); {fitted}; estat bootstrap, normal level(80)", data)
    for end in ("ci_low", "ci_high"):
        limits = [{name: row[end] for name, row in result.rows.items()} for result in (redrawn, expected)]
        assert limits[0] == pytest.approx(limits[1])


def test_percentiles_of_rho_are_those_of_athrho():
    result = fit(f"heckman y x, {SELECT} vce(boot, reps(51)); estat bootstrap, percentile", frame(rows=400))
    assert result.rows["rho"]["ci_low"] == pytest.approx(np.tanh(result.rows["athrho"]["ci_low"]))
    assert "few_replications" in result.notes


@pytest.mark.parametrize("rows", [200, 20_000])
def test_the_two_steps_rho_and_sigma_are_replicated(rows):
    data = frame(rows=rows).assign(g=lambda f: f.id % 3)
    fits = "; ".join(f"heckman y x if g != {group}, {SELECT} twostep" for group in range(3))
    *parts, _ = results(f"{fits}; {TWOSTEP} vce(jackknife, cluster(g) saving(left))", data)
    for name in ("rho", "sigma"):
        assert list(pd.read_stata("left.dta")[name]) == pytest.approx([part.b[name] for part in parts], rel=1e-4)


def test_estat_bootstrap_gives_intervals_for_the_two_steps_rho_and_sigma():
    model, intervals = results(f"{TWOSTEP} vce(boot, reps(41) saving(draws)); estat bootstrap, p", frame(rows=60))
    draws = pd.read_stata("draws.dta")
    assert draws.rho.max() == 1
    for name in ("rho", "sigma"):
        assert model.se[name] is None
        assert intervals.se[name] == pytest.approx(draws[name].std())
        assert intervals.rows[name]["ci_low"] == np.sort(draws[name])[1]


def test_too_few_replications_give_no_joint_test():
    assert fit("regress y x z id, vce(bootstrap, reps(3))", frame())["tests"]["model"]["statistic"] is None


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ("regress y x, vce(bootstrap, reps(1))", 2, "between 2 and 100,000"),
        ("regress y x, vce(bootstrap reps(9))", 2, "comma"),
        ("regress y x, vce(jackknife, reps(9))", 2, "reps is not allowed"),
        ("regress y x, vce(bootstrap) robust", 2, "robust"),
        ("regress y x, vce(bootstrap, cluster(id d))", 2, "one cluster variable"),
        ("regress y x, vce(bootstrap, cluster(d))", 1, "only one cluster"),
        ("regress y x, vce(bootstrap, strata(x))", 1, "only one row in each stratum"),
        ("bootstrap regress y x", 2, "colon"),
        ("bootstrap: summarize y", 2, "estimation command"),
        ("bootstrap r(mean): regress y", 2, "nlcom"),
        ("bootstrap: regress y, vce(jackknife)", 2, "cannot be combined"),
        ("bootstrap: regress y, vce(ols)", 2, "cannot be combined"),
        ("regress y x; estat bootstrap", 1, "no bootstrap"),
        ("bootstrap: regress y x; estat bootstrap, bca", 1, "vce(bootstrap, bca)"),
    ],
)
def test_refusals(script, status, words):
    assert words in refusal(script, status, frame())
