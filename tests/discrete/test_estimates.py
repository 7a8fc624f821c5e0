import numpy as np
import pytest

from tests.discrete.models import OPTIONS, SELECTION_MODELS, TRUTH, command, row_logliks, simulate
from tests.files.loaded import loaded
from tests.support import fit, output, results

every_model = pytest.mark.parametrize("model", OPTIONS)


def parameters(result):
    return {name: result.b[name] for name in (name.lstrip("/:") for name in result["vcov"]["names"])}


def assert_same(first, second, rel=1e-5):
    assert first.b == pytest.approx(second.b, rel=rel, abs=1e-6)
    assert first.se == pytest.approx(second.se, rel=rel)
    assert first["loglik"] == pytest.approx(second["loglik"], abs=1e-5)


@every_model
def test_the_fit_is_the_maximum_of_a_brute_force_likelihood(model):
    frame = simulate(model, 300)
    plain, opg, robust = results("; ".join(command(model, options=f"vce({v})") for v in ("oim", "opg", "r")), frame)
    at = parameters(plain)

    def moved(steps):
        return row_logliks(model, frame, dict(zip(at, np.array(list(at.values())) + steps, strict=True)))

    assert plain["loglik"] == pytest.approx(moved(0).sum(), abs=1e-5)
    scores = np.array([(moved(step) - moved(-step)) / 2e-5 for step in 1e-5 * np.eye(len(at))])
    assert np.abs(scores.sum(axis=1)).max() < 1e-3
    bread, n = np.array(plain["vcov"]["matrix"]), plain["n"]
    # Along each axis of the covariance's root, the log likelihood must have a curvature of −1.
    for axis in np.linalg.cholesky(bread).T / 100:
        assert moved(axis).sum() + moved(-axis).sum() - 2 * moved(0).sum() == pytest.approx(-1e-4, rel=1e-3)
    assert opg["vcov"]["matrix"] == pytest.approx(np.linalg.inv(scores @ scores.T), rel=1e-4, abs=1e-7)
    sandwich = n / (n - 1) * bread @ scores @ scores.T @ bread
    assert robust["vcov"]["matrix"] == pytest.approx(sandwich, rel=1e-4, abs=1e-7)


@every_model
def test_large_data_recover_the_truth(model):
    result = fit(command(model), simulate(model, 32_000, seed=2))
    assert not result.notes
    for name, value in TRUTH[model].items():
        assert abs(result.b[name] - value) < 3.5 * result.se[name], name


@every_model
def test_frequency_weights_are_copied_rows(model):
    frame = simulate(model, 300)
    weighted = fit(command(model, weight="[fw=copies]", options="vce(robust)"), frame)
    copied = fit(command(model, options="vce(robust)"), frame.loc[frame.index.repeat(frame.copies)])
    assert_same(weighted, copied)
    assert weighted["n"] == copied["n"]
    assert weighted["tests"]["model"]["p"] == pytest.approx(copied["tests"]["model"]["p"], rel=1e-3)


@every_model
def test_the_size_of_sampling_weights_does_not_matter(model):
    frame = simulate(model, 300)
    small, large = (fit(command(model, weight=f"[pw=copies*{size}]"), frame) for size in (1e-4, 1e5))
    assert small.b == pytest.approx(large.b, abs=1e-5)
    assert small.se == pytest.approx(large.se, rel=1e-4)


@every_model
def test_row_order_units_and_collinear_terms_do_not_matter(model):
    frame = simulate(model)
    plain = fit(command(model, options="vce(cluster group)"), frame)
    changed = frame.assign(x=frame.x * 1e9, w=frame.w * 1e-9 + 1e-6, twin=2 * frame.x, one=1)[::-1]
    result = fit(command(model, "x w twin one", options="vce(cluster group)"), changed)
    assert result["loglik"] == pytest.approx(plain["loglik"], abs=1e-6)
    assert result.rows["y:twin"]["omitted"] and result.rows["y:one"]["omitted"] and "omitted" in result.notes
    for name in ("y:x", "y:w"):
        assert result.rows[name]["z"] == pytest.approx(plain.rows[name]["z"], rel=1e-5)


@every_model
def test_an_offset_shifts_a_coefficient(model):
    frame = simulate(model)
    plain, shifted = results(f"{command(model)}; {command(model, options='offset(w)')}", frame)
    assert shifted.b == pytest.approx(plain.b | {"y:w": plain.b["y:w"] - 1}, abs=1e-5)


@every_model
def test_starting_at_the_maximum_needs_no_iteration(model):
    frame = simulate(model)
    plain = fit(command(model), frame)
    start = " ".join(map(repr, parameters(plain).values()))
    assert_same(fit(command(model, options=f"from({start}, copy) iterate(2)"), frame), plain)


@pytest.mark.parametrize("model", ["heckpoisson", "poisson"])
def test_exposure_is_an_offset_in_logs_and_irr_only_changes_the_table(model):
    frame = simulate(model).assign(logged=lambda frame: np.log(frame.copies * 1e6), time=lambda f: f.copies * 1e6)
    result = fit(command(model, options="exposure(time) irr"), frame)
    assert_same(result, fit(command(model, options="offset(logged)"), frame))
    assert f"{np.exp(result.b['y:x']):.5f}"[:-1] in output(command(model, options="exposure(time) irr"), frame)


@pytest.mark.parametrize(("model", "options"), [("poisson", "exposure(copies)"), ("poisson", ""), ("tobit", "")])
def test_the_model_test_compares_with_the_constant_alone(model, options):
    null, full = results(f"{command(model, '', options=options)}; {command(model, options=options)}", simulate(model))
    assert full["tests"]["model"]["statistic"] == pytest.approx(2 * (full["loglik"] - null["loglik"]))


@pytest.mark.parametrize("model", ["heckprobit", "heckoprobit"])
def test_the_independence_test_compares_with_rho_fixed_at_zero(model):
    null, full = results(f"{command(model, options='rho(0)')}; {command(model)}", simulate(model))
    assert full["tests"]["independence"]["statistic"] == pytest.approx(2 * (full["loglik"] - null["loglik"]))
    assert null.rows["rho"]["constrained"] and "independence" not in null["tests"]


@pytest.mark.parametrize("model", SELECTION_MODELS)
def test_first_and_mills_show_the_selection_equation(model):
    frame = simulate(model)
    assert "Probit regression" in output(command(model, options="first"), frame)
    index = "(_b[d:_cons] + _b[d:x]*x + _b[d:z]*z)"
    output(f"{command(model, options='mills(m)')}; assert abs(m - normalden({index})/normal({index})) < 1e-9", frame)


def test_two_ordered_categories_are_a_probit():
    frame = simulate("heckprobit")
    binary, ordered = fit(command("heckprobit"), frame), fit(command("heckoprobit"), frame.assign(y=2.5 * frame.y - 7))
    assert ordered["loglik"] == pytest.approx(binary["loglik"])
    assert ordered.b["cut1"] == pytest.approx(-binary.b["y:_cons"], abs=1e-6)
    assert ordered.se["cut1"] == pytest.approx(binary.se["y:_cons"], rel=1e-5)
    assert ordered["model"]["details"]["categories"] == [-7, -4.5]


def test_tobit_and_truncreg_match_the_textbook():
    """Wooldridge, Introductory Econometrics, example 17.2."""
    terms = "hours nwifeinc educ exper expersq age kidslt6 kidsge6"
    result = fit(f"sysuse mroz; tobit {terms}, ll")
    assert result["loglik"] == pytest.approx(-3819.09, abs=0.01)
    assert [result.b[name] for name in ("hours:educ", "sigma")] == pytest.approx([80.65, 1122.02], abs=0.01)
    assert result.se["hours:educ"] == pytest.approx(21.58, abs=0.01)
    assert (result["scalars"]["N_lc"], result["df_residual"]) == (325, 746)
    assert fit(f"sysuse mroz; truncreg {terms}, ll(0)")["n"] == 428


@pytest.mark.parametrize("model", ["tobit", "truncreg"])
def test_limits_may_be_variables_and_missing(model):
    frame = simulate("tobit")
    plain = fit(f"{model} y x w, ll(0) ul(2)", frame)
    moved = frame.assign(y=1e6 * (frame.y + frame.w), low=1e6 * frame.w, high=1e6 * (2 + frame.w))
    result = fit(f"{model} y x w, ll(low) ul(high)", moved)
    assert [result.b["y:w"], result.b["sigma"]] == pytest.approx([1e6 * (plain.b["y:w"] + 1), 1e6 * plain.b["sigma"]])
    free, linear = results(f"generate none = .; {model} y x w, ll(none) ul(.); regress y x w", moved)
    assert free["loglik"] == pytest.approx(linear["loglik"])


def test_a_single_precision_outcome_is_at_its_limit():
    frame = simulate("tobit")
    result = fit("generate float rounded = y + .1; tobit rounded x w, ll(.1)", frame)
    assert result["scalars"]["N_lc"] == (frame.y == 0).sum()


def test_the_integral_is_refined_until_it_meets_the_tolerance(monkeypatch):
    frame = simulate("heckpoisson", 300, sigma=1.2, constant=-1)
    monkeypatch.setattr("heckcli.estimation.discrete.heckpoisson.TOLERATED_SHIFT", 1e-8)
    result = fit(command("heckpoisson"), frame)
    assert result["loglik"] == pytest.approx(row_logliks("heckpoisson", frame, result.b).sum(), abs=1e-8)


@pytest.mark.parametrize("model", SELECTION_MODELS)
def test_scores_are_the_slopes_of_each_rows_likelihood(model):
    frame = simulate(model).assign(w=lambda f: f.w.where(f.d == 1))
    script = command(model, weight="if _n > 50 [fweight=copies]")
    b, scores = fit(script, frame).b, loaded(f"{script}; predict s*, scores; keep s*", frame)
    frame = frame.fillna({"w": 0})
    ancillary = [name for name in b if name.startswith(("cut", "athrho", "lnsigma"))]

    def logliks(name, step):
        p = b | {name: b[name] + step}
        return row_logliks(model, frame, p | {"rho": np.tanh(p["athrho"]), "sigma": np.exp(p.get("lnsigma", 0))})

    for name, score, factor in zip(["y:x", "d:_cons", *ancillary], scores, [frame.x, *[1] * 9], strict=False):
        slopes = (logliks(name, 1e-5) - logliks(name, -1e-5)) / 2e-5
        assert (scores[score] * factor).to_numpy() == pytest.approx(slopes, abs=1e-5)
    assert scores.shape[1] == 2 + len(ancillary)
