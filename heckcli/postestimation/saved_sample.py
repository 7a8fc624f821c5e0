"""The estimation sample of a fit that was read from a file, which does not list its rows."""

import re

import numpy as np

from heckcli.arrays import Mask
from heckcli.data.design import lookup_in
from heckcli.data.evaluate import Evaluator
from heckcli.data.parts import rows_headed
from heckcli.data.qualifiers import qualifying_rows
from heckcli.errors import DataError
from heckcli.estimation.basis import CERTAIN
from heckcli.postestimation.predictions.families import FAMILIES
from heckcli.results.result import Result
from heckcli.results.sample_rules import estimation_rows


def saved_sample(result: Result, evaluator: Evaluator) -> Mask:
    """The rows that the fit would use in these data: not those that it drops as truncated or perfectly predicted."""
    model, lookup = result.model, lookup_in(evaluator.data)
    if model is None:
        return np.zeros(evaluator.data.rows, dtype=bool)
    if "e(sample)" in (model.condition or "").replace(" ", ""):
        message = "this fit was restricted to another fit's e(sample), which is no longer known"
        raise DataError(message, "Fit the model again, with that sample marked by a variable.", 301)
    heading = result.macros.get("by")
    rows = estimation_rows(model, evaluator, _in_group(heading, model.condition, evaluator) if heading else None)[0]
    if (family := FAMILIES.get(model.family)) and family.drops:
        rows &= ~family.drops(model, lookup)
    deciding = model.equations[-1]
    if not deciding.limits:
        return rows
    index = deciding.predict(model.split(result.params)[len(model.equations) - 1], lookup, len(rows))
    return rows & (index != -CERTAIN if model.selection else np.abs(index) != CERTAIN)


def _in_group(heading: str, condition: str | None, evaluator: Evaluator) -> Mask:
    """The rows of a group of by that meet the condition."""
    hint = "Fit the model again or, for margins, pick the rows with if and add the option noesample."
    if re.search(r"\b_[nN]\b|\[|\bsum\s*\(", condition or ""):
        raise DataError(f"this fit chose rows by their place in the group {heading}, which is not saved", hint, 301)
    if (group := rows_headed(evaluator.data, heading)) is None:
        raise DataError(f"this fit is to the group {heading}, which is not one group of the data now loaded", hint, 301)
    return group & qualifying_rows(evaluator, condition, None)
