"""predict, reffects."""

import numpy as np

from heckcli.arrays import Floats, Mask
from heckcli.data.design import lookup_in
from heckcli.data.groups import group_codes
from heckcli.errors import DataError
from heckcli.estimation.panel.posterior import posterior_effects
from heckcli.postestimation.points import Fitted
from heckcli.postestimation.prediction import likelihood_rows
from heckcli.results.sample_rules import build_sample, estimation_rows
from heckcli.session import Session


def person_effects(session: Session, fitted: Fitted, wanted: Mask) -> list[tuple[str, Floats]]:
    """For each equation, the posterior means and standard deviations, on every wanted row of each person.

    People in the estimation sample are judged by their rows in it, and other people by all their complete rows.
    """
    model, data, evaluator = fitted.model, session.data, session.evaluator()
    assert model.panel is not None
    lookup, person = lookup_in(data), group_codes(data[model.panel].values)
    sample = session.estimation_sample(session.current())
    rows = estimation_rows(model._replace(condition=None, span=None), evaluator)[0]
    rows &= sample | ~np.isin(person, person[sample])
    rows = likelihood_rows(fitted, lookup, rows)
    if not rows.any():
        raise DataError("no observations: no row has a prediction", "Load data like those of the fit.", 2000)
    picked = lookup_in(data, rows)
    arrays = build_sample(model, evaluator, rows, picked)
    equations = zip(model.equations, fitted.coefficients, strict=True)
    outcome, *selection = (equation.predict(values, picked, len(arrays.y)) for equation, values in equations)
    ancillary = model.split(fitted.result.params)[2]
    moments = np.array(posterior_effects(arrays, model.family, ancillary, outcome, selection[0] if selection else None))
    by_person = np.full((2, 2, person.max() + 1), np.nan)
    by_person[:, :, person[rows]] = moments[:, :, arrays.panel]
    by_row = np.where(wanted, by_person[:, :, person], np.nan)
    return [
        (f"the posterior mean of the individual effect in {equation.name}", by_row[:, line])
        for equation, line in zip(model.equations, (1, 0), strict=False)
    ]
