"""The panel selection models, in passes: a pass is one call of log_ndtr on 100 normal values for each row of data."""

import numpy as np
from scipy.special import log_ndtr

from tests.benchmarks.harness import HECKCLI, Figure, best_seconds, costs
from tests.panel.simulation import COMMANDS, EQUATIONS, simulate

PEOPLE, MANY_PEOPLE, PERIODS = 5_000, 100_000, 10
TARGETS = {"linear": 8, "binary": 16, "poisson": 8, "lognormal": 80}
START_UP = [*HECKCLI, "sysuse mroz; probit inlf age"]


def command(kind, people, folder):
    name = f"{kind}_{people}.csv"
    simulate(kind, people, PERIODS, seed=people, rho=-0.5).to_csv(folder / name, index=False)
    return [*HECKCLI, "-d", name, f"{COMMANDS[kind]} {EQUATIONS}"]


def measure(folder):
    values = np.random.default_rng(0).standard_normal(100 * PEOPLE * PERIODS)
    one_pass = best_seconds(lambda: log_ndtr(values))
    start_up, *fits = costs(START_UP, *(command(kind, PEOPLE, folder) for kind in TARGETS), folder=folder, repeats=2)
    seconds = {kind: fit.seconds - start_up.seconds for kind, fit in zip(TARGETS, fits, strict=True)}
    for kind, target in TARGETS.items():
        times = f"{seconds[kind]:.2f} s, {one_pass:.3f} s"
        yield Figure(f"{COMMANDS[kind]}, 5,000 x 10: passes", seconds[kind] / one_pass, times, at_most=target)
    for kind in TARGETS:
        (large,) = costs(command(kind, MANY_PEOPLE, folder), folder=folder, repeats=1)
        name, own = f"{COMMANDS[kind]}, {MANY_PEOPLE:,} x 10", large.seconds - start_up.seconds
        growth, times = own / seconds[kind] * PEOPLE / MANY_PEOPLE, f"{own:.1f} s, {seconds[kind]:.2f} s"
        yield Figure(f"{name}: time for each person over that at 5,000", growth, times, at_most=1.25)
        yield Figure(f"{name}: megabytes", large.megabytes, f"{large.megabytes:.0f} MB", at_most=600)
