"""predict, scores."""

import numpy as np

from heckcli.arrays import Floats, Mask
from heckcli.data.design import lookup_in
from heckcli.postestimation.points import Fitted
from heckcli.postestimation.prediction import likelihood_rows
from heckcli.postestimation.scores import equation_scores
from heckcli.session import Session


def scores(session: Session, fitted: Fitted, wanted: Mask) -> list[tuple[str, Floats]]:
    """Unweighted, on every wanted row that has what its likelihood needs, in the estimation sample or not."""
    model, lookup = fitted.model, lookup_in(session.data)
    assert model.selection is not None
    deciding = model.outcome.depvar if model.positive_selects else model.selection.depvar
    rows = likelihood_rows(fitted, lookup, wanted & ~np.isnan(lookup(deciding)) if deciding else wanted)
    found = equation_scores(fitted, lookup_in(session.data, rows))
    lines = np.full((len(found), 1, len(rows)), np.nan)
    lines[:, 0, rows] = np.where(np.isfinite(found), found, np.nan)
    ancillary = (f"/{term}" for _, term in fitted.result.names[len(model.coefficient_names) :])
    names = (*(equation.name for equation in model.equations), *ancillary)
    return [(f"the score for {name}", line) for name, line in zip(names, lines, strict=True)]
