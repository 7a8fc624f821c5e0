"""Each model's maximum against a brute-force integral."""

import numpy as np
import pytest
from scipy.special import gammaln, log_ndtr, logsumexp, softmax

from heckcli.estimation.panel.families import family_named
from heckcli.estimation.panel.posterior import posterior_effects
from heckcli.estimation.sample import Sample
from tests.panel.brute_force import Truth, differences, indexes, log_posteriors, person_logliks
from tests.panel.simulation import COMMANDS, EQUATIONS, simulate
from tests.support import fit


def assert_is_maximum(result, logliks):
    values, scores, curvatures, _ = differences(logliks, result)
    assert result["loglik"] == pytest.approx(values.sum(), abs=0.01)
    assert np.linalg.norm(scores.sum(axis=1)) < 0.01
    assert curvatures == pytest.approx(-1, abs=0.02)


@pytest.mark.parametrize(
    ("kind", "people", "periods", "truth", "options", "step"),
    [
        ("linear", 60, (1, 7), {}, "", 0.35),
        ("binary", 70, (2, 7), {"tau": 0.0}, "", 0.4),
        ("poisson", 50, (1, 7), {"effect": 0.5, "constants": (0, -1)}, "", 0.2),
        ("lognormal", 70, (2, 6), {"tau": 0.0, "rho": 0.0, "constants": (0, -1), "effect": 0.7}, "", 0.4),
        ("lognormal", 70, (2, 6), {"tau": 0.8, "spread": 0.2, "effect": 0.3, "constants": (0, 0.5)}, "tau(.8)", 0.3),
        ("linear", 40, 6, {"delta": 3.0, "effect": 3.0}, "tau(.5)", 0.15),
        ("binary", 50, 6, {"delta": 2.5, "effect": 2.5}, "tau(.5)", 0.18),
        ("linear", 8, 40, {}, "", 0.18),
        ("linear", 40, 4, {}, "rho(-.3) notau", 0.35),
    ],
)
def test_estimates_and_standard_errors_are_those_of_the_exact_integral(kind, people, periods, truth, options, step):
    frame = simulate(kind, people, periods, 1, **truth).sample(frac=1, random_state=0)
    result = fit(f"{COMMANDS[kind]} {EQUATIONS} {options}", frame)
    assert not result.notes
    assert_is_maximum(result, lambda b: person_logliks(kind, frame, b, step))


def test_perfectly_correlated_effects_are_a_maximum_with_a_note():
    frame = simulate("linear", 50, 4, 2, rho=1.0, tau=0.0)
    result = fit(f"probitre_linearre {EQUATIONS}", frame)
    assert result.b["rho"] == 1
    assert "correlation of the individual effects is 1" in result.notes["boundary"]
    assert_is_maximum(result, lambda b: person_logliks("linear", frame, b))
    assert person_logliks("linear", frame, result.b | {"rho": 0.98}, 0.1).sum() < result["loglik"]


def test_robust_and_outer_product_errors_come_from_the_peoples_scores():
    frame = simulate("linear", 60, 4, 1)
    result = fit(f"probitre_linearre {EQUATIONS}", frame)
    _, scores, _, axes = differences(lambda b: person_logliks("linear", frame, b), result)
    pairs = scores[:, ::2] + scores[:, 1::2]
    expected = {
        "bhhh": np.linalg.inv(scores @ scores.T),
        "robust": scores @ scores.T * 60 / 59,
        "cluster pair": pairs @ pairs.T * 30 / 29,
    }
    for vce, middle in expected.items():
        other = fit(f"probitre_linearre {EQUATIONS} vce({vce})", frame.assign(pair=(frame.id + 1) // 2))
        assert list(other.se.values()) == pytest.approx(np.sqrt(np.diag(axes @ middle @ axes.T)), rel=0.005)


@pytest.mark.parametrize(
    ("command", "kind", "truth", "step"),
    [
        ("xtprobit y x w, re", "binary", {"effect": 2.5}, 0.05),
        ("xtpoisson y x w, re normal", "poisson", {"effect": 2.0}, 0.005),
        ("xtpoisson y x w, re normal", "poisson", {"constants": (0, 7)}, 0.0005),
        ("xtpoisson y x w, re normal lognormal", "lognormal", {"spread": 0.6, "constants": (0, -1)}, 0.2),
    ],
)
def test_models_without_selection(command, kind, truth, step):
    frame = simulate(kind, 30, (2, 6), 2, **truth).dropna()
    v, e = np.arange(-6.5, 6.5, step), np.arange(-7, 7, 0.1)
    y, starts = frame.y.to_numpy()[:, None], np.flatnonzero(frame.id.diff() != 0)

    def logliks(b):
        index = indexes(frame, b)[1][:, None] + np.exp(b["lnsig2u"] / 2) * v
        if kind == "lognormal":
            index = index + np.exp(b["lngamma"]) * e[:, None, None]
        rows = log_ndtr((2 * y - 1) * index) if kind == "binary" else y * index - np.exp(index) - gammaln(y + 1)
        if kind == "lognormal":
            rows = logsumexp(rows, axis=0, b=softmax(-e * e / 2)[:, None, None])
        return logsumexp(np.add.reduceat(rows, starts), axis=1, b=softmax(-v * v / 2))

    result = fit(f"{command} id(id)", frame)
    assert result.b["sigma_u"] == pytest.approx(np.exp(result.b["lnsig2u"] / 2))
    assert_is_maximum(result, logliks)


@pytest.mark.parametrize("kind", COMMANDS)
def test_posterior_means_and_deviations(kind):
    frame = simulate(kind, 12, (1, 4), 3, constants=(0, -1))
    ancillary = {
        "linear": {"delta": 1.5, "lambda": 0.8, "sigma": 1.2, "rho": -0.5, "tau": 0.4},
        "binary": {"delta": 1.5, "lambda": 2.0, "rho": -0.5, "tau": 0.4},
        "poisson": {"delta": 1.5, "sigma": 0.8, "rho": -0.5},
        "lognormal": {"delta": 1.5, "sigma": 0.8, "gamma": 0.7, "rho": -0.5, "tau": 0.4},
    }[kind]
    b = {"d:x": 1.0, "d:_cons": 0.2, "y:w": 0.5, **ancillary}
    grid, logs = log_posteriors(kind, frame, b, 0.1)
    weights, truth = softmax(logs, axis=(1, 2)), Truth.reported(kind, b)
    margins, scales = np.array([weights.sum(axis=2), weights.sum(axis=1)]), np.array([[truth.delta], [truth.effect]])
    sample = Sample(frame.y.to_numpy(), None, frame.d.to_numpy() == 1, panel=frame.id.to_numpy() - 1)
    means, deviations = posterior_effects(sample, COMMANDS[kind], list(ancillary.values()), *indexes(frame, b)[::-1])
    assert means == pytest.approx(scales * (margins @ grid), abs=1e-4)
    assert deviations == pytest.approx(scales * np.sqrt(margins @ grid**2 - (margins @ grid) ** 2), abs=1e-4)


@pytest.mark.parametrize("truth", [{}, {"delta": 2.5, "effect": 2.0}])
def test_a_poll_settles_on_the_same_maximum(monkeypatch, truth):
    frame, command = simulate("poisson", 5_000, 4, 3, **truth), f"probitre_poissonre {EQUATIONS}"
    monkeypatch.setattr("heckcli.estimation.panel.refinement._MANY_PEOPLE", 200)
    polled = fit(command, frame)
    fine = fit(f"{command} intpoints(32)", frame)
    assert polled["loglik"] == pytest.approx(fine["loglik"], abs=0.01)
    assert max(abs(polled.b[name] - fine.b[name]) / fine.se[name] for name in fine.b) < 0.01


def test_the_coarsest_inner_rule_has_the_curvature_of_large_counts_when_tau_is_high():
    y = np.array([20.0, 100.0, 300.0])
    coarse, *_, fine = (
        row(y, np.ones(3), np.log(y) + 0.5, -1.35, 1.0) for row in family_named("probitre_plnre").likelihoods
    )
    assert coarse.second[1][1] == pytest.approx(fine.second[1][1], abs=0.01)


def test_a_large_panel_with_no_effect_on_selection_reaches_the_same_maximum_from_any_start():
    script = """set seed 4; set obs 12600; generate id = ceil(_n / 3)
        drawnorm x z u v e; bysort id: replace v = v[1]
        generate d = .3 + x + z + u > 0; generate y = x + .8 * v + .5 * u + e if d
        probitre_linearre y x, select(d = x z) id(id)"""
    warmed, given = fit(script), fit(f"{script} from(/delta=.5)")
    assert warmed["loglik"] == pytest.approx(given["loglik"], abs=0.01)
    assert abs(warmed.b["delta"] - given.b["delta"]) < 0.01 * (given.se["delta"] or 0.01)


def test_people_with_no_effect_do_not_hide_a_coarse_rule():
    frame = simulate("linear", 15, 20, 342, rho=0.95, tau=0.9, spread=0.05)
    default, fine = (fit(f"probitre_linearre {EQUATIONS} norho {rule}", frame) for rule in ("", "intpoints(40)"))
    assert default.se["y:_cons"] == pytest.approx(fine.se["y:_cons"], rel=0.01)


def test_a_climb_that_only_the_angle_keeps_going_ends_on_the_edge():
    frame = simulate("lognormal", 30, 4, 228, delta=0, effect=0.5, rho=-0.5, tau=0.5, spread=0.5, z=0.2)
    result = fit(f"probitre_plnre {EQUATIONS}", frame)
    assert (result.b["delta"], result.b["gamma"]) == (0, 0)
    assert_is_maximum(result, lambda b: person_logliks("poisson", frame, b, 0.1))
