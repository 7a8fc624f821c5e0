"""What a panel fit has to tell the user, in the names of its own table."""

import math

from heckcli.arrays import Floats
from heckcli.errors import EstimationError
from heckcli.estimation.panel import ANGLE, ATHTAU, DELTA, LAMBDA, SPREAD
from heckcli.estimation.panel.families import Family
from heckcli.estimation.panel.runaway import Runaway
from heckcli.estimation.panel.scale import tau_of
from heckcli.estimation.sample import Note, Sample

_OTHERS_HOLD = "The other standard errors still hold."


def boundary_notes(family: Family, sample: Sample, params: Floats, on_edge: frozenset[int]) -> tuple[Note, ...]:
    outcome, texts = sample.outcome.label, []
    effects = [name for position, name in ((DELTA, "selection"), (LAMBDA, outcome)) if position in on_edge]
    if effects:
        unidentified = ", so the effects' correlation is not identified" * (ANGLE in on_edge)
        texts.append(f"the individual effect on {' and on '.join(effects)} has variance 0{unidentified}.")
    elif ANGLE in on_edge:
        rho = math.copysign(1, params[DELTA] * params[LAMBDA] * math.sin(params[ANGLE]))
        texts.append(f"the correlation of the individual effects is {rho:g}: one effect acts on both equations.")
    if SPREAD in on_edge:
        unidentified = ", so tau is not identified" * (ATHTAU in on_edge)
        cause = f"within people, {outcome} shows no significant spread beyond a Poisson count's"
        texts.append(f"gamma is 0: {cause}{unidentified}.")
    return tuple(Note("boundary", f"{text} {_OTHERS_HOLD}") for text in texts)


def rival_note(tau: float, loglik: float, gap: float) -> Note:
    place = "the likelihood rises again towards" if abs(tau) == 1 else "there is another maximum at"
    text = f"{place} tau = {tau:.4g}, with log likelihood {loglik:.4f}"
    text += f" ({abs(gap):.2f} {'higher' if gap > 0 else 'lower'})."
    return Note("other_maximum", f"{text} This suggests weak identification, or errors that are not normal.")


def runaway_error(family: Family, sample: Sample, runaway: Runaway) -> EstimationError:
    outcome = sample.outcome.label
    if runaway.position == SPREAD and family.outcome == "count":
        message = f"{outcome} is too large for a Poisson model: a person's counts add up to billions"
        return EstimationError(message, "Look for codes among the counts, or model the log as a continuous outcome.")
    if runaway.position == ATHTAU:
        cause = f"tau, the correlation of the errors, runs to {tau_of(family, runaway.params):.0f}"
        hint = "Add a variable that affects only selection, or fix the correlation: notau or tau(#)."
    elif runaway.position == SPREAD:
        cause = f"the error of {outcome} vanishes"
        hint = "The regressors and the individual effect fit it almost exactly, or one of its values dwarfs the rest."
    else:
        name = "selection" if runaway.position == DELTA else outcome
        cause = f"the individual effect on {name} grows without bound"
        hint = "Too few people change their answer, or the regressors predict every change. Use a pooled model."
    return EstimationError(f"the likelihood has no interior maximum: it keeps rising as {cause}", hint)
