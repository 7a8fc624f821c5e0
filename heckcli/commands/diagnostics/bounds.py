"""leebounds."""

from functools import partial

import numpy as np

from heckcli.arrays import Indices, Mask
from heckcli.commands.declaration import Call
from heckcli.commands.estimators.reporting import estimate, post, replication_lines
from heckcli.commands.estimators.specification import Specification, read_level
from heckcli.commands.estimators.variance import read_variance
from heckcli.data.dataset import Dataset
from heckcli.data.design import Source
from heckcli.data.display_formats import fixed, general
from heckcli.data.groups import first_rows, group_codes
from heckcli.errors import DataError, UsageError, counted, listing
from heckcli.estimation.lee_bounds import effect_interval, fit_lee_bounds
from heckcli.estimation.sample import Fit, Note, Settings
from heckcli.results.inference import estimate_row
from heckcli.results.model import Equation, Model
from heckcli.results.result import Result
from heckcli.results.sample_rules import build_sample, estimation_rows
from heckcli.session import Session


def leebounds(session: Session, call: Call) -> None:
    data = session.data
    if len(names := data.expand(call.main)) != 2:
        hint = "Write leebounds y treatment, and put covariates in tight()."
        raise UsageError("leebounds takes an outcome and a treatment", hint, 102 if len(names) < 2 else 103)
    treatment, tight = names[1], data.expand(call.options.text("tight"))
    specification = _specify(session, call, names[0], treatment, tight)
    treated = _treated(data, treatment, specification.rows)
    columns = [data[name].values[specification.rows] for name in tight]
    cells = group_codes(*columns) if tight else np.zeros(len(treated), dtype=np.intp)
    _check_cells(data, specification, [*tight, treatment], 2 * cells + treated)
    estimator = partial(fit_lee_bounds, treated=treated, cells=cells)
    fit = estimate(session, specification, estimator, Settings(specification.variance.formula))
    post(session, specification, fit, _result(specification, fit, treatment, tight))


def _specify(session: Session, call: Call, outcome: str, treatment: str, tight: list[str]) -> Specification:
    """As a selection model, so that the same rules decide which rows are used."""
    data, variance = session.data, read_variance(call, session.data, ("ANAlytic",))
    indicator = data.resolve(call.options.text("select")) if "select" in call.options else None
    roles = [outcome, treatment, *tight, *([indicator] if indicator and indicator != outcome else [])]
    if repeated := [name for name in roles if roles.count(name) > 1]:
        raise UsageError(f"{repeated[0]} is named twice", "The outcome, treatment, select() and tight() must differ.")
    model = Model(
        "leebounds",
        Equation(outcome, Source(outcome), ()),
        Equation(indicator or "select", Source(indicator) if indicator else None, ()),
        call.weight,
        call.condition,
        call.span,
        variance.cluster,
        strata=(treatment, *tight, *variance.strata),  # needed on every row, and possibly text
    )
    rows, notes = estimation_rows(model, session.evaluator(), call.group)
    model = model._replace(strata=variance.strata)
    sample = build_sample(model, session.evaluator(), rows)
    return Specification(call, model, sample, rows, variance, read_level(session, call.options), notes)


def _treated(data: Dataset, treatment: str, rows: Mask) -> Mask:
    arms = group_codes(data[treatment].values[rows])
    if arms.max() != 1:
        message = f"the treatment {treatment} must take two values, but takes {arms.max() + 1:,}"
        raise DataError(message, "Compare two arms at a time, with if.", 450)
    return arms == 1


def _check_cells(data: Dataset, specification: Specification, names: list[str], groups: Indices) -> None:
    """`names` ends with the treatment, and `groups` numbers the two arms of each cell."""
    observed = np.bincount(groups[specification.sample.selected], minlength=(groups.max() | 1) + 1)
    if observed.all():
        return
    cell, arm = divmod(int(observed.argmin()), 2)
    rows = [first_rows(groups // 2)[cell]] * (len(names) - 1) + [first_rows(groups % 2)[arm]]
    values = [data[name].values[specification.rows][row] for name, row in zip(names, rows, strict=True)]
    texts = [value if isinstance(value, str) else general(value) for value in values]
    place = listing(map(" = ".join, zip(names, texts, strict=True)))
    hint = "Both arms need observed outcomes" + (" in every cell: merge categories in tight()." if names[1:] else ".")
    raise DataError(f"{specification.model.outcome.name} is never observed where {place}", hint, 2000)


def _result(specification: Specification, fit: Fit, treatment: str, tight: list[str]) -> Result:
    call, sample, level, scalars = specification.call, specification.sample, specification.level, dict(fit.scalars)
    names = ((treatment, "lower"), (treatment, "upper"))
    variances = np.diag(fit.vcov)
    rows = [estimate_row(*names[i], fit.params[i], variances[i], level, fit.df_residual) for i in (0, 1)]
    legend = [f"Observed: {scalars['rate_treated']:.1%} of the treated, {scalars['rate_control']:.1%} of controls."]
    if "cieffect" in call.options:
        low, high = effect_interval(fit.params, np.sqrt(variances), level, fit.df_residual).tolist()
        scalars |= {"cilower": low, "ciupper": high}
        legend.append(f"Effect {level:g}% conf. interval (Imbens and Manski): [{general(low)}, {general(high)}]")
    notes = specification.notes + fit.notes
    if reversed_cells := int(scalars["cells_reversed"]):
        text = f"in {reversed_cells:,} of {counted(int(scalars['cells']), 'cell')} the treatment moves selection the"
        text += " other way, so the other arm is trimmed there. That may be chance, or monotonicity may fail."
        notes += (Note("monotonicity", text),)
    lower, upper = rows
    if lower.ci_high is not None and upper.ci_low is not None and scalars["chance_upper"] > 1e-6 * (upper.se or 0):
        rows = [
            lower._replace(ci_high=lower.ci_high - scalars["chance_lower"]),
            upper._replace(ci_low=upper.ci_low - scalars["chance_upper"]),
        ]
        text = f"the arms' selection rates may differ by chance alone{' in some cells' * bool(tight)}, which pushes the"
        notes += (
            Note("chance_trimming", f"{text} bounds apart. Their intervals reach further inwards to allow for it."),
        )
    header = [("Trimmed share", fixed(scalars["trim"], 4))]
    if tight:
        header.append(("Number of cells", f"{scalars['cells']:,}"))
    clusters = None if sample.clusters is None else int(scalars.get("N_clust", sample.clusters.max() + 1))
    if clusters:
        header.append(("Clusters", f"{clusters:,}"))
    return Result(
        call.command.name,
        call.line,
        "Lee (2009) treatment-effect bounds",
        tuple(rows),
        names,
        fit.params,
        fit.vcov,
        "bounds",
        specification.variance.kind,
        level,
        sample.count(fit.used),
        sample.count(sample.selected),
        n_clusters=clusters,
        df_residual=fit.df_residual,
        notes=notes,
        scalars=scalars,
        header=(*header, *replication_lines(fit)),
        remarks=(f"Outcome: {specification.model.outcome.name}", *[f"Tightened by: {' '.join(tight)}"] * bool(tight)),
        legend=tuple(legend),
    )
