import numpy as np
import pytest

from tests.discrete.models import OPTIONS, SELECTION_MODELS, command, simulate
from tests.support import fit, refusal, results, run


@pytest.mark.parametrize(
    ("model", "value", "side"),
    [
        ("heckprobit", 1, 1),
        ("heckoprobit", 3, 1),
        ("heckoprobit", 0, -1),
        ("heckpoisson", 0, -1),
        ("poisson", 0, -1),
        ("tobit", 0, -1),
    ],
)
@pytest.mark.parametrize("term", ["flag", "others"])
def test_a_perfect_predictor_of_the_outcome_gives_the_limit(model, value, side, term):
    frame = simulate(model)
    flag = 1 * (frame.group < 3)
    frame = frame.assign(y=frame.y.mask(flag == 1, value), flag=flag, others=1 - flag, far=40 * side * flag)
    limit, far = results(f"{command(model, f'x w {term}')}; {command(model, options='offset(far)')}", frame)
    assert f"on {(flag * frame.d).sum()} rows by {term}" in limit.notes["perfect_prediction"]
    assert limit.rows[f"y:{term}"]["omitted"]
    assert limit["loglik"] == pytest.approx(far["loglik"], abs=1e-6)
    assert {name: limit.b[name] for name in far.b} == pytest.approx(far.b, abs=1e-5)


@pytest.mark.parametrize("model", SELECTION_MODELS)
def test_a_perfect_predictor_of_selection_gives_the_limit(model):
    frame = simulate(model)
    always, never = 1 * ((frame.group < 3) & (frame.d == 1)), 1 * ((frame.group > 36) & (frame.d == 0))
    frame = frame.assign(always=always, never=never, far=40 * (always - never))
    limit, far = results(f"{model} y x, sel(d = x z always never); {model} y x, sel(d = x z, offset(far))", frame)
    assert "perfect_prediction" in limit.notes and limit["n"] == len(frame) - never.sum()
    assert {name: limit.b[name] for name in far.b} == pytest.approx(far.b, abs=1e-5)


def test_separated_categories_are_named():
    frame = simulate("heckoprobit")
    message = refusal(command("heckoprobit", "x high"), 3, frame.assign(high=1 * (frame.y > 1)))
    assert "separated perfectly by high" in message


@pytest.mark.parametrize(
    ("model", "change", "words"),
    [
        ("heckprobit", "y + 1", "1/2 coding"),
        ("heckoprobit", "2", "y is always 2"),
        ("heckoprobit", "x", "the limit is 100 categories"),
        ("heckpoisson", "0", "y is always 0"),
        ("heckpoisson", "y - 1", "negative"),
        ("heckpoisson", "y + .5", "fractional"),
        ("poisson", "-y", "negative"),
        ("poisson", "y / 2", "vce(robust)"),
        ("tobit", "2 * (y > 1)", "no uncensored"),
        ("truncreg", "-1", "no observations"),
    ],
)
def test_an_outcome_of_the_wrong_kind_is_refused(model, change, words):
    assert words in refusal(f"replace y = {change} if d; {command(model)}", 1, simulate(model))


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ("tobit y x, ll(2) ul(1)", 2, "below ul()"),
        ("tobit y x, ll(w) ul(1)", 1, "below ul()"),
        ("tobit y x, ll(1x)", 2, "needs a number"),
        ("tobit y x, ll(0) from(var(e.y)=-1)", 3, "not feasible"),
        ("truncreg y x, ll", 2, "needs an argument"),
        ("heckoprobit y x, sel(d = z) noconstant", 2, "noconstant"),
        ("heckoprobit y x, sel(d = z) from(/cut1=9)", 3, "cutpoints must rise"),
        ("heckpoisson y x, sel(d = z) intpoints(1)", 2, "between 2 and 128"),
        ("heckpoisson y x, sel(d = z) exposure(x)", 1, "positive"),
        ("heckprob y x, sel(d = z) iterate(1)", 3, "convergence not achieved"),
    ],
)
def test_bad_options_are_refused(script, status, words):
    assert words in refusal(script, status, simulate("heckoprobit"))


def test_fractions_pass_poisson_with_robust_errors():
    whole, halved = results("poisson y x w, r; replace y = y / 2; poisson y x w, r", simulate("poisson"))
    assert halved.b == pytest.approx(whole.b | {"y:_cons": whole.b["y:_cons"] - np.log(2)})


@pytest.mark.parametrize("model", ["heckpoisson", "poisson"])
def test_counts_in_the_millions_fit(model):
    result = fit(command(model), simulate(model, constant=14))
    assert abs(result.b["y:_cons"] - 14) < 3.5 * result.se["y:_cons"]


def test_counts_with_no_extra_spread_give_sigma_zero():
    frame = simulate("heckpoisson", sigma=0)
    frame["y"] = np.exp(1 + 0.7 * frame.x).round()
    joint, counts, selection = results(f"{command('heckpoisson')}; poisson y x w if d; probit d x z", frame)
    assert "boundary" in joint.notes and joint.b["sigma"] == 0
    assert joint["loglik"] == pytest.approx(counts["loglik"] + selection["loglik"])
    assert joint.se["y:x"] == pytest.approx(counts.se["y:x"], rel=1e-5)


@pytest.mark.parametrize(
    ("options", "noted"),
    [("intpoints(2)", True), ("intpoints(25)", False), ("intm(ghermite) intp(8)", True), ("intm(gh) intp(128)", False)],
)
def test_a_fixed_rule_is_noted_when_it_moves_an_estimate(options, noted):
    frame = simulate("heckpoisson", constant=0, sigma=0.6)
    exact, fixed = results(f"{command('heckpoisson')}; {command('heckpoisson', options=options)}", frame)
    shift = max(abs(fixed.b[name] - exact.b[name]) / exact.se[name] for name in exact.b)
    assert ("quadrature" in fixed.notes) == noted == (shift > 0.01)


def test_an_exponential_tail_has_no_truncated_normal():
    frame = simulate("truncreg")
    assert "sigma grows" in refusal("truncreg y, ll(0)", 3, frame.assign(y=np.exp(1.5 * frame.z)))


@pytest.mark.parametrize("row", range(4))
def test_an_outlier_that_leaves_no_truncated_normal_is_named(row):
    frame = simulate("truncreg", 1200)
    frame.loc[row, "y"] = 1e9
    assert "such as 1e+09" in refusal("truncreg y x w, ll(0)", 3, frame)


@pytest.mark.parametrize("model", SELECTION_MODELS)
def test_an_unidentified_correlation_is_not_reported(model):
    if model == "heckpoisson":
        assert "rho runs to 1" in refusal(command(model), 3, simulate(model, 200, rho=1, constant=4))
    else:
        assert "flat in rho" in refusal(f"{model} y, select(d = one)", 3, simulate(model).assign(one=1))


@pytest.mark.parametrize("model", OPTIONS)
@pytest.mark.parametrize("seed", range(8))
def test_awkward_samples_end_at_a_true_maximum_or_say_why_not(model, seed):
    random = np.random.default_rng(seed)
    choices = {"rho": [0, 0.9, -0.99], "sigma": [0.02, 0.5, 2], "constant": [-1, 0.3], "exclusion": [0.1, 1]}
    frame = simulate(model, 120, seed, skewed=seed % 3 == 0, **{k: random.choice(v) for k, v in choices.items()})
    done = run(command(model), data=frame)
    assert "nan" not in done.stdout.lower()
    if done.status:
        assert done.status == 3 and ("no interior maximum" in done.stderr or "sigma grows" in done.stderr)
    elif model in SELECTION_MODELS and "sigma is 0" not in done.stdout:
        result = fit(command(model), frame)
        # A plateau towards ±1 would fail this.
        for side in (-0.1, 0.1):
            beside = fit(command(model, options=f"rho({np.tanh(result.b['athrho'] + side)})"), frame)
            assert beside["loglik"] < result["loglik"] - 1e-5


@pytest.mark.parametrize("model", ["heckprobit", "heckoprobit", "poisson", "tobit"])
@pytest.mark.parametrize("code", [1e20, 1.7e38])
def test_a_row_made_certain_by_a_far_code_changes_nothing(model, code):
    frame = simulate(model)
    is_odd = frame.index == frame.index[frame.y == 0][0]
    near, far = (fit(command(model), frame.assign(w=frame.w.mask(is_odd, w))) for w in (1000, code))
    assert (far.b, far.se) == (pytest.approx(near.b, rel=1e-4), pytest.approx(near.se, rel=1e-4))


@pytest.mark.parametrize("model", SELECTION_MODELS)
def test_a_far_code_in_selection_spoils_no_starting_values(model):
    frame = simulate(model)
    is_odd = frame.index == frame.d.idxmax()
    script = f"{command(model)}; {command(model, options='from(e(b)) iterate(5)')}"
    near = fit(command(model), frame.assign(z=frame.z.mask(is_odd, 1000)))
    assert fit(script, frame.assign(z=frame.z.mask(is_odd, 1e20))).b == pytest.approx(near.b, rel=1e-4)
