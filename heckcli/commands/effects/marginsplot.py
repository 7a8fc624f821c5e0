"""marginsplot."""

from collections.abc import Hashable

import numpy as np

from heckcli.commands.declaration import Call
from heckcli.data.names import resolve_name
from heckcli.errors import DataError, UsageError, listing
from heckcli.language.numlist import parse_numlist
from heckcli.language.options import Options, choose
from heckcli.language.scanning import partition_outside, unquote, words
from heckcli.report.marks import EFFECT, PREDICTION, Mark, dimension_label, marks_of, measure_label, place_label
from heckcli.report.plots import Plot, Series
from heckcli.results.inference import critical_value
from heckcli.results.result import LEVEL_RANGE, Result
from heckcli.session import Session

_STYLES = {"line": "line", "connected": "connected", "scatter": "points"}
_INTERVALS = {"rarea": "band", "rcap": "bars", "rspike": "spikes", "rline": "lines"}
_DODGE = 0.12  # between the series at one category, so that their intervals do not hide each other


def marginsplot(session: Session, call: Call) -> None:
    result, options = _last_margins(session), call.options
    level = options.number("level", result.level, *LEVEL_RANGE)
    marks = marks_of(result)
    names = dict.fromkeys(name for mark in marks for name in mark.place)
    varying = [name for name in names if len({mark.place.get(name) for mark in marks}) > 1]
    axis = _axis(options, varying or list(names) or [EFFECT], marks)
    ticks = list(dict.fromkeys(mark.place.get(axis, "") for mark in marks))
    is_numeric = all(isinstance(tick, float) for tick in ticks)
    is_joined = len(ticks) > 1 and (is_numeric or (axis not in (EFFECT, PREDICTION) and len(varying) > 1))
    style = _STYLES[choose(options.text("recast", "connected" if is_joined else "scatter"), [*_STYLES], "recast()")]
    options.one_of("noci", "recastci")
    options.one_of("noci", "level")
    default_interval = "rarea" if is_numeric and style != "points" else "rcap"
    interval = _INTERVALS[choose(options.text("recastci", default_interval), [*_INTERVALS], "recastci()")]
    has_intervals = "noci" not in options and any(row.se is not None for row in result.rows)
    groups: dict[Hashable, list[Mark]] = {}
    others = [name for name in varying if name != axis]
    for mark in marks:
        groups.setdefault(tuple(mark.place.get(name) for name in others), []).append(mark)
    series = []
    for number, members in enumerate(groups.values()):
        shift = (number - (len(groups) - 1) / 2) * min(_DODGE, 0.6 / len(groups))
        x = np.array([m.place[axis] if is_numeric else ticks.index(m.place.get(axis, "")) + shift for m in members])
        order = np.argsort(x, kind="stable")
        y, se = np.array([(m.row.estimate, m.row.se) for m in members], dtype=np.float64)[order].T
        reach = critical_value(level, result.df_residual) * se
        low, high = (y - reach, y + reach) if has_intervals else (None, None)
        place = members[0].place
        label = ", ".join(place_label(result, name, place[name], in_full=True) for name in others if name in place)
        series.append(Series(label, x[order], y, low, high, style, interval))
    title = result.title.partition("\n")[0]
    session.figure = Plot(
        _text(options, "title", f"{title} with {level:g}% confidence intervals" if has_intervals else title),
        _text(options, "xtitle", "" if axis in (EFFECT, PREDICTION) else dimension_label(result, axis)),
        _text(options, "ytitle", measure_label(result, marks, axis, varying)),
        tuple(series),
        _numbers(options, "xline"),
        _numbers(options, "yline") or ((0.0,) if axis == EFFECT and "derivatives" in result.macros else ()),
        () if is_numeric else tuple(place_label(result, axis, tick, in_full=False) for tick in ticks),
        _text(options, "note", ""),
    )
    session.console.print(f"\nVariables that uniquely identify margins: {' '.join(varying) or 'none'}")
    session.console.print("Write the graph to a file with: graph export FILE.png")


def _last_margins(session: Session) -> Result:
    current = session.current().result
    for result in [current] if current.command in ("margins", "mfx") else reversed(session.results):
        if result.command in ("margins", "mfx"):
            return result
        if result.model is not None:
            break
    raise DataError("there are no margins to plot", "Run margins first, as in: margins, at(age=(30(5)60))", 301)


def _axis(options: Options, dimensions: list[str], marks: list[Mark]) -> str:
    if "xdimension" not in options:
        numeric = [name for name in dimensions if isinstance(marks[0].place.get(name), float)]
        return next(iter([*numeric, *(name for name in dimensions if name != PREDICTION), PREDICTION]))
    try:
        return resolve_name(options.text("xdimension"), dimensions)
    except DataError:
        message = f"the margins do not vary with {options.text('xdimension')}"
        raise UsageError(message, f"xdimension() takes one of: {listing(dimensions)}.") from None


def _text(options: Options, name: str, default: str) -> str:
    """Several quoted strings are several lines."""
    text = options.raw(name) or ""
    pieces = words(text)
    if pieces and all(piece.startswith(('"', '`"')) for piece in pieces):
        return "\n".join(map(unquote, pieces))
    if text.startswith(('"', '`"')) or partition_outside(text, ",")[1] is not None:
        raise UsageError(f"{name}() takes only its text", "Remove its suboptions, and put text with a comma in quotes.")
    return options.text(name, default)


def _numbers(options: Options, name: str) -> tuple[float, ...]:
    return tuple(parse_numlist(options.text(name))) if name in options else ()
