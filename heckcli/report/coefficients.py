"""The coefficient table, laid out as in Stata."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from heckcli.data.design import Column
from heckcli.data.display_formats import fixed, general
from heckcli.data.names import abbreviated
from heckcli.report.tables.table import text_width
from heckcli.results.model import Equation
from heckcli.results.result import ANCILLARY, Result, Row

_NARROWEST_STUB = 12
_BODY_WIDTH = 64
_VCE_HEADINGS = {
    "robust": "Robust",
    "cluster": "Robust",
    "opg": "OPG",
    "bootstrap": "Bootstrap",
    "jackknife": "Jackknife",
    "delta": "Delta-method",
}
# A line is a heading at the left margin, a stub with its figures, or None for a rule.
Line = tuple[str, str] | str | None


class Style(NamedTuple):
    """What the display options choose. It changes the printed text alone."""

    has_header: bool = True
    is_spaced: bool = True
    shows_bases: bool = False
    shows_omitted: bool = True
    is_labelled: bool = True
    stretches: bool = True


USUAL_STYLE = Style()


def coefficient_table(result: Result, style: Style) -> list[str]:
    result = result if style.is_labelled else result._replace(labels={})
    equations = {row.equation for row in result.rows} - {ANCILLARY}
    has_headings = len(equations) > 1
    body: list[Line] = []
    for (equation, kind), rows in groupby(result.rows, lambda row: (row.equation, row.style)):
        body.append(None)
        if kind == "mills" or (has_headings and equation != ANCILLARY):
            body.append("/mills" if kind == "mills" else equation)
        body += _equation_lines(list(rows), result, style)
    corner = "" if has_headings or not equations else min(equations)
    lines = [*_headings(result, corner), *body]
    if not style.stretches:
        lines = [piece for line in lines for piece in _narrowed(line)]
    stub = max(_NARROWEST_STUB, *(text_width(line if isinstance(line, str) else line[0]) for line in lines if line))
    rule = "-" * (stub + 2 + _BODY_WIDTH)

    def laid_out(line: Line) -> str:
        if line is None:
            return "-" * (stub + 1) + "+" + "-" * _BODY_WIDTH
        if isinstance(line, str):
            return f"{line}{' ' * (stub - text_width(line))} |"
        return f"{' ' * (stub - text_width(line[0]))}{line[0]} |{line[1]}".rstrip()

    above = []
    if result.n_clusters and result.model and (cluster := result.model.cluster or result.model.panel):
        how = "Std. err. adjusted for" if result.vce in ("cluster", "robust") else "Replications based on"
        above = [f"({how} {result.n_clusters:,} clusters in {cluster})".rjust(len(rule))]
    return [*above, rule, *map(laid_out, lines), rule]


def _headings(result: Result, corner: str) -> list[Line]:
    statistic = "z" if result.df_residual is None else "t"
    vce = _VCE_HEADINGS.get(result.vce or "")
    estimate = result.eform or result.estimate_heading
    error = "std. err." if vce else "Std. err."
    interval = f"[{result.level:g}% conf. interval]"
    figures = f"{estimate:>11}".ljust(12) if len(estimate) < 11 else f" {estimate}"
    main = f"{figures}  {error}      {statistic}    P>|{statistic}|{interval:>25}"
    return [("", " " * 12 + vce.center(12)), (corner, main)] if vce else [(corner, main)]


def _equation_lines(rows: list[Row], result: Result, style: Style) -> list[Line]:
    """Factor variables and interactions stand apart, each under its name."""
    equations = result.model.equations if result.model else []
    equation = next((equation for equation in equations if equation.name == rows[0].equation), None)
    if style.shows_bases and equation and [row.term for row in rows] == equation.terms:
        rows = _with_bases(rows, equation)
    lines: list[Line] = []
    blank: Line = ("", "")
    for heading, group in groupby((row for row in rows if style.shows_omitted or not row.omitted), _heading):
        members = list(group)
        if heading and lines and lines[-1] != blank:
            lines.append(blank)
        stubs = [_stub(row, result) for row in members]
        if heading and stubs != [heading]:
            lines.append((heading, ""))
        lines += [(stub, _figures(row, result)) for stub, row in zip(stubs, members, strict=True)]
        if heading:
            lines.append(blank)
    if lines[-1:] == [blank]:
        lines.pop()
    if equation and (equation.offset or equation.exposure):
        name, role = (equation.offset, "offset") if equation.offset else (f"ln({equation.exposure})", "exposure")
        lines.append((name, f"{1:>11}  ({role})"))
    return [line for line in lines if style.is_spaced or line != blank]


def _with_bases(rows: list[Row], equation: Equation) -> list[Row]:
    """An interaction's base cells are left out when each of its factors has a main effect, which implies them."""
    mains = {column.parts[0].source for column in equation.columns if len(column.parts) == 1}
    estimated, shown = iter(rows), []
    for column in equation.columns:
        if not column.base:
            shown.append(next(estimated))
        elif len(column.parts) == 1 or any(level is not None and name not in mains for name, level in column.parts):
            shown.append(Row(equation.name, column.name, 0.0, style="base"))
    return [*shown, *estimated]


def _narrowed(line: Line) -> Iterator[Line]:
    """Within the narrowest stub. A long interaction takes a line for each of its factors."""
    if not isinstance(line, tuple):
        yield line and abbreviated(line, _NARROWEST_STUB)
        return
    *leading, last = line[0].split("#") if len(line[0]) > _NARROWEST_STUB else [line[0]]
    yield from ((abbreviated(factor, _NARROWEST_STUB - 1) + "#", "") for factor in leading)
    indent = " " * last.endswith(" ")  # of a level
    yield abbreviated(last.removesuffix(indent), _NARROWEST_STUB - len(indent)) + indent, line[1]


def _heading(row: Row) -> str:
    """`region` for 2.region, `city#c.educ` for 1.city#c.educ, and "" for a plain variable."""
    if row.equation == ANCILLARY or not (row.term[:1].isdigit() or "#" in row.term):
        return ""
    pieces = zip(row.term.split("#"), Column.named(row.term).parts, strict=True)
    return "#".join(piece if part.level is None else str(part.source) for piece, part in pieces)


def _stub(row: Row, result: Result) -> str:
    if row.style == "free":
        return f"/{row.term}"
    parts = Column.named(row.term).parts if _heading(row) else ()
    levels = [result.labels.get(f"{level}.{source}", str(level)) for source, level in parts if level is not None]
    return "#".join(levels) + " " if levels else row.term


def _figures(row: Row, result: Result) -> str:
    if np.isnan(row.estimate):
        return f"{'.':>11}  (not estimable)"
    if result.eform and row.equation == result.rows[0].equation:
        ratio, low, high = (None if x is None else float(np.exp(x)) for x in (row.estimate, row.ci_low, row.ci_high))
        row = row._replace(estimate=ratio or 0.0, se=row.se and ratio and row.se * ratio, ci_low=low, ci_high=high)
    if row.omitted or row.constrained or row.style == "base":
        reason = "base" if row.style == "base" else "omitted" if row.omitted else "constrained"
        return f"{general(row.estimate):>11}  ({reason})"
    if row.se is None and row.style == "derived":
        return f"{fixed(row.estimate, 5) if row.term == 'rho' else general(row.estimate, 10):>11}"
    test = ("", "") if row.z is None and row.equation == ANCILLARY else (fixed(row.z, 2, 8), fixed(row.p, 3))
    interval = f"{general(row.ci_low):>13}{general(row.ci_high):>12}"
    return f"{general(row.estimate):>11}{general(row.se):>11}{test[0]:>9}{test[1]:>8}{interval}"
