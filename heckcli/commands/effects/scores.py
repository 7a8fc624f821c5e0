"""predict, scores."""

import numpy as np

from heckcli.arrays import Floats, Mask
from heckcli.data.design import lookup_in
from heckcli.postestimation.points import Fitted
from heckcli.postestimation.prediction import likelihood_rows
from heckcli.postestimation.scores import equation_scores
from heckcli.results.sample_rules import estimation_rows
from heckcli.session import Session


def scores(session: Session, fitted: Fitted, wanted: Mask) -> list[tuple[str, Floats]]:
    """Unweighted, on every wanted row that has what its likelihood needs, in the estimation sample or not."""
    model = fitted.model._replace(weight=None, cluster=None, strata=())
    rows = likelihood_rows(fitted, lookup_in(session.data), estimation_rows(model, session.evaluator(), wanted)[0])
    found = equation_scores(fitted, lookup_in(session.data, rows))
    lines = np.full((len(found), 1, len(rows)), np.nan)
    lines[:, 0, rows] = np.where(np.isfinite(found), found, np.nan)
    ancillary = (f"/{term}" for _, term in fitted.result.names[len(model.coefficient_names) :])
    names = (*(equation.name for equation in model.equations), *ancillary)
    return [(f"the score for {name}", line) for name, line in zip(names, lines, strict=True)]
