"""Which rows a model uses, and the arrays that it is fitted to."""

from collections import Counter

import numpy as np

from heckcli.arrays import Floats, Mask
from heckcli.data.design import Column, Lookup, Part, Source, lookup_in
from heckcli.data.evaluate import Evaluator
from heckcli.data.groups import group_codes
from heckcli.data.qualifiers import qualifying_rows, weight_values
from heckcli.errors import DataError, counted, listing
from heckcli.estimation.sample import Note, Regressors, Sample
from heckcli.results.model import Equation, Model

MOST_CELLS = 1_000_000_000  # in one equation's design


def estimation_rows(
    model: Model, evaluator: Evaluator, qualifying: Mask | None = None
) -> tuple[Mask, tuple[Note, ...]]:
    """The rows that qualify and have what they need. An unselected row needs nothing of the outcome equation."""
    data, lookup = evaluator.data, lookup_in(evaluator.data)
    rows = qualifying_rows(evaluator, model.condition, model.span) if qualifying is None else qualifying.copy()
    if not rows.any():
        cause = f"no row satisfies {model.condition}" if model.condition and data.rows else "the dataset is empty"
        raise DataError(f"no observations: {cause}", "Check the if condition and the data.", 2000)
    assert model.outcome.depvar is not None
    always = [] if model.selection is None else [model.selection.depvar, *model.selection.sources]
    if model.positive_selects:
        always.append(model.outcome.depvar)
    gaps = {str(source): np.isnan(lookup(source)) for source in always if source}
    gaps |= {name: data[name].missing() for name in (model.cluster, model.panel, *model.strata) if name}
    selected = selected_rows(model, lookup)
    for source in (model.outcome.depvar, *model.outcome.sources):
        gaps.setdefault(str(source), np.isnan(lookup(source)) & selected)
    if model.weight:
        weights = weight_values(evaluator, model.weight, rows)
        gaps[model.weight.expression] = np.isnan(weights)
        rows &= weights != 0
    counts = {name: count for name, gap in gaps.items() if (count := np.count_nonzero(gap & rows))}
    complete = rows & ~np.logical_or.reduce([gaps[name] for name in counts]) if counts else rows
    missing = listing(f"{name} ({count:,})" for name, count in counts.items())
    if not complete.any():
        cause = f"every row has a missing value: {missing}" if counts else "every weight is zero"
        raise DataError(f"no observations: {cause}", "Leave out the variables that are missing.", 2000)
    dropped = np.count_nonzero(rows) - np.count_nonzero(complete)
    note = Note("rows_dropped", f"{counted(int(dropped), 'row')} dropped for missing values: {missing}.")
    return complete, (note,) if dropped else ()


def selected_rows(model: Model, lookup: Lookup) -> Mask:
    assert model.outcome.depvar is not None
    y = lookup(model.outcome.depvar)
    if model.selection is None:
        return np.ones(len(y), dtype=bool)
    if model.selection.depvar is not None:
        return np.abs(lookup(model.selection.depvar)) > 0
    return y > 0 if model.positive_selects else ~np.isnan(y)


def build_sample(model: Model, evaluator: Evaluator, rows: Mask, lookup: Lookup | None = None) -> Sample:
    """The arrays on the given rows. `lookup` is `lookup_in(data, rows)`, for a caller that has it already."""
    data = evaluator.data
    lookup = lookup or lookup_in(data, rows)
    assert model.outcome.depvar is not None
    weights = evaluator.numbers(model.weight.expression)[rows] if model.weight else None
    if weights is not None and model.weight and model.weight.kind == "aweight":
        weights = weights / weights.mean()
    selected = selected_rows(model, lookup)
    if model.outcome.exposure and (lookup(Source(model.outcome.exposure))[selected] <= 0).any():
        raise DataError(f"exposure() must be positive, but {model.outcome.exposure} has values of 0 or less")
    if (width := max(len(equation.terms) for equation in model.equations)) * len(selected) > MOST_CELLS:
        message = f"{len(selected):,} rows by {width:,} columns is more than the limit of {MOST_CELLS:,} cells"
        raise DataError(message, "Use fewer factor levels, or collapse equal rows and use [fweight=].", 909)
    sample = Sample(
        lookup(model.outcome.depvar),
        _regressors(model.outcome, lookup),
        selected,
        _regressors(model.selection, lookup) if model.selection else None,
        weights,
        model.weight.kind if model.weight else None,
        group_codes(data[model.cluster].values[rows]) if model.cluster else None,
        group_codes(data[model.panel].values[rows]) if model.panel else None,
    )
    if model.selection:
        _check_selection(model, model.selection, sample, evaluator)
    return sample


def exclusion_notes(model: Model) -> tuple[Note, ...]:
    if model.selection is None or model.panel or model.selection.offset:
        return ()
    in_outcome = {_product(column) for column in model.outcome.columns}
    if any(_product(column) not in in_outcome for column in model.selection.regressors):
        return ()
    text = "every selection regressor is also in the outcome equation, so only normality identifies the model."
    return (Note("no_exclusion", f"{text} Add a variable that affects only selection."),)


def _product(column: Column) -> frozenset[tuple[Part, int]]:
    """The column's factors with their powers, in no order."""
    return frozenset(Counter(column.parts).items())


def _regressors(equation: Equation, lookup: Lookup) -> Regressors:
    names = tuple(column.name for column in equation.regressors)
    columns = tuple(column.values(lookup) for column in equation.regressors)
    return Regressors(equation.name, names, columns, equation.constant, equation.offset_values(lookup))


def _check_selection(model: Model, selection: Equation, sample: Sample, evaluator: Evaluator) -> None:
    depvar, selected = model.outcome.name, sample.selected
    if model.positive_selects and (negative := sample.y < 0).any():
        message = f"{depvar} is negative in {counted(int(negative.sum()), 'row')}, down to {sample.y.min():g}"
        hint = "itr needs 0 for nonparticipants and a positive value for the rest; use heckman otherwise."
        raise DataError(message, hint, 411)
    if model.positive_selects and (differ := selected != (sample.y > 0)).any():
        message = f"{selection.depvar} disagrees with {depvar} > 0 in {counted(int(differ.sum()), 'row')}"
        hint = f"itr selects the rows where {depvar} is positive: remove {selection.depvar} =, or use heckman."
        raise DataError(message, hint, 498)
    if selected.all() or not selected.any():
        which = "every row is selected" if selected.all() else "no row is selected"
        cause, hint = _why_selection_is_constant(model, selection, sample, evaluator)
        raise DataError(f"{which}: {cause}", hint, 498)
    if selection.depvar is None and sample.selection is not None:
        for name, values in zip(sample.selection.names, sample.selection.columns, strict=True):
            if np.array_equal(values != 0, selected):
                message = f"{name} in select() is 0 exactly where {depvar} is not observed: an = is probably missing"
                raise DataError(message, f"Write select({name} = ...).", 498)


def _why_selection_is_constant(
    model: Model, selection: Equation, sample: Sample, evaluator: Evaluator
) -> tuple[str, str]:
    """The cause and a next step. They look at the rows as they were before any left for missing values."""
    lookup = lookup_in(evaluator.data, qualifying_rows(evaluator, model.condition, model.span))
    depvar, all_selected = model.outcome.name, bool(sample.selected.all())
    deciding = selection.depvar or model.outcome.depvar
    assert deciding is not None
    lost = selected_rows(model, lookup) != all_selected
    if selection.depvar or model.positive_selects:
        lost &= ~np.isnan(lookup(deciding))
    needed = [*selection.sources, *([] if all_selected else [model.outcome.depvar, *model.outcome.sources])]
    gaps = dict.fromkeys(str(source) for source in needed if source and np.isnan(lookup(source)[lost]).any())
    if lost.any():
        rows = counted(int(lost.sum()), "unselected row" if all_selected else "selected row")
        cause = f"the {rows} left for missing values of {listing(gaps) or 'the weight, cluster or panel id'}"
        if all_selected:
            return cause, "Unselected rows need the regressors in select(), and any weight (not 0) or id, as well."
        return cause, f"Selected rows need {depvar} and every regressor. Check the coding of {deciding}."
    values = _values(lookup(deciding))
    if selection.depvar:
        hint = f"select() needs 0 for unselected rows and another number for selected ones; recode {deciding}."
        return f"{deciding} takes {values}", hint
    if model.positive_selects:
        return f"{depvar} takes {values}", "It must be 0 for some rows and positive for others."
    cause = f"{depvar} is never missing and takes {values}" if all_selected else f"{depvar} is always missing"
    return cause, f"Name the selection variable: select({'d = z1 z2' if selection.columns else 'd'})."


def _values(values: Floats) -> str:
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > 6:
        return f"values from {distinct[0]:g} to {distinct[-1]:g}"
    return ("the values " if len(distinct) > 1 else "only the value ") + ", ".join(f"{value:g}" for value in distinct)
