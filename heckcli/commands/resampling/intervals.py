"""estat bootstrap."""

from typing import NamedTuple

import numpy as np

from heckcli.arrays import Floats
from heckcli.commands.declaration import Call
from heckcli.data.display_formats import general
from heckcli.errors import DataError
from heckcli.estimation.resampling import acceleration, corrected_limits, percentile_limits
from heckcli.estimation.sample import Note, Replicates
from heckcli.postestimation.derived import at_level, derivation
from heckcli.report.estimates import note_lines
from heckcli.results.inference import critical_value
from heckcli.results.result import ANCILLARY, LEVEL_RANGE, Result, Row
from heckcli.session import Session

_KINDS = {
    "normal": ("N", "normal"),
    "percentile": ("P", "percentile"),
    "bc": ("BC", "bias-corrected"),
    "bca": ("BCa", "bias-corrected and accelerated"),
}
_FEWEST_BEYOND_A_LIMIT = 10


class _Line(NamedTuple):
    row: Row
    bias: float
    limits: dict[str, Floats]


def estat_bootstrap(session: Session, call: Call) -> None:
    estimates = session.current()
    result, replicates = estimates.result, estimates.replicates
    if result.vce != "bootstrap" or replicates is None:
        cause = "a result read from a file has no replications" if result.vce == "bootstrap" else "no bootstrap was run"
        raise DataError(f"estat bootstrap: {cause}", "Fit the model with vce(bootstrap, reps(1000)).", 301)
    if "bca" in call.options and replicates.jackknife is None:
        raise DataError("BCa intervals need a jackknife as well", "Fit the model with vce(bootstrap, bca).", 301)
    available = [kind for kind in _KINDS if kind != "bca" or replicates.jackknife is not None]
    kinds = [kind for kind in available if kind in call.options or "all" in call.options] or ["bc"]
    level = call.options.number("level", result.level, *LEVEL_RANGE)
    rows = at_level(result, level).rows if "normal" in kinds else result.rows
    lines = [line for row in rows if (line := _line(row, result, replicates, kinds, level))]
    notes = tuple(note for note in result.notes if note.code == "replications_failed")
    if len(replicates.values) < (needed := round(_FEWEST_BEYOND_A_LIMIT * 200 / (100 - level))) and kinds != ["normal"]:
        text = f"{len(replicates.values):,} replications give only rough percentiles; use at least {needed:,}."
        notes += (Note("few_replications", text),)
    for kind in kinds:
        session.results.append(_result(call, result, lines, kind, level)._replace(notes=notes))
    heading = f"Bootstrap intervals after {result.command}, from {len(replicates.values):,} replications"
    key = [f"{f'({_KINDS[kind][0]})':<6}{_KINDS[kind][1]}" for kind in kinds]
    session.console.print("\n".join(["", heading, "", *_table(lines, level), *key, *note_lines(notes)]))


def _line(row: Row, result: Result, replicates: Replicates, kinds: list[str], level: float) -> _Line | None:
    if (values := _values_of(row, result, replicates.scalars, replicates.values)) is None:
        return None
    if row.term in replicates.scalars and row.se is None:
        row = row._replace(se=float(values.std(ddof=1)))
    if not row.se:
        return None
    limits = {}
    for kind in kinds:
        if kind == "normal" and row.ci_low is not None:
            limits[kind] = np.array([row.ci_low, row.ci_high])
        elif kind == "normal":
            limits[kind] = row.estimate + np.array([-1, 1]) * critical_value(level) * row.se
        elif kind == "percentile":
            limits[kind] = percentile_limits(values, level)
        elif (
            kind == "bca"
            and (left_out := _values_of(row, result, replicates.scalars, replicates.jackknife)) is not None
        ):
            limits[kind] = corrected_limits(values, row.estimate, level, acceleration(left_out, replicates.copies))
        else:
            limits[kind] = corrected_limits(values, row.estimate, level)
    return _Line(row, float(values.mean() - row.estimate), limits)


def _values_of(row: Row, result: Result, scalars: tuple[str, ...], params: Floats | None) -> Floats | None:
    """A row's value in each replication, whose parameters are followed by the named scalars."""
    if params is None:
        return None
    names = (*result.names, *((ANCILLARY, name) for name in scalars))
    if (row.equation, row.term) in names:
        return params[:, names.index((row.equation, row.term))]
    if (found := derivation(result, row)) is None:
        return None
    places, function = found
    return function(*params.T[places])


def _result(call: Call, fitted: Result, lines: list[_Line], kind: str, level: float) -> Result:
    rows = []
    for row, _, limits in lines:
        low, high = (float(limit) if np.isfinite(limit) else None for limit in limits[kind])
        rows.append(row._replace(ci_low=low, ci_high=high))
    title = f"Bootstrap: {_KINDS[kind][1]} intervals"
    return fitted._replace(
        command=call.command.name, cmdline=call.line, title=title, rows=tuple(rows), method=kind, level=level
    )


def _table(lines: list[_Line], level: float) -> list[str]:
    stubs = [f"/{row.term}" if row.style == "free" else row.term for row, _, _ in lines]
    width = max(12, *map(len, stubs), *(len(line.row.equation) for line in lines))
    rule = "-" * (width + 1) + "+" + "-" * 64
    table = [
        rule.replace("+", "-"),
        f"{'':{width}} |{'Observed':>12}{'Bootstrap':>22}",
        f"{'':{width}} | coefficient{'Bias':>11}{'std. err.':>11}{f'[{level:g}% conf. interval]':>24}",
    ]
    equation = None
    for stub, (row, bias, limits) in zip(stubs, lines, strict=True):
        if row.equation != equation:
            equation = row.equation
            table += [rule] if equation == ANCILLARY else [rule, f"{equation:<{width}} |"]
        start = f"{stub:>{width}} |{general(row.estimate):>12}{general(bias):>11}{general(row.se):>11}"
        for kind, (low, high) in limits.items():
            table.append(f"{start}{general(low):>13}{general(high):>11}{f'({_KINDS[kind][0]})':>6}")
            start = f"{'':{width}} |{'':34}"
    return [*table, rule.replace("+", "-")]
