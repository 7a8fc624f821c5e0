"""tabulate and tab1."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from heckcli.arrays import Floats, Indices, Mask
from heckcli.commands.declaration import Call
from heckcli.commands.preparation.arguments import checked_new, syntax_error, varlist, weighted_rows
from heckcli.data.dataset import Dataset, Variable, check_size
from heckcli.data.display_formats import general
from heckcli.data.groups import first_rows, group_codes
from heckcli.data.names import check_new_name
from heckcli.data.statistics import GroupedValues, Groups
from heckcli.data.value_texts import value_texts
from heckcli.errors import DataError
from heckcli.language.options import Options
from heckcli.report.tabulations import Margin, frequency_text, key, one_way, one_way_summary, two_way
from heckcli.session import Matrix, Session

MOST_TABLE_ROWS = 12_000
MOST_TABLE_COLUMNS = 80
_TESTS = ("chi2", "lrchi2", "v")
_TWO_WAY_OPTIONS = (*_TESTS, "row", "column", "cell", "expected", "nokey", "matcol")
_SUMMARIES = {"means": "Mean", "standard": "Std. dev.", "freq": "Freq.", "obs": "Obs"}
_SUMMARY_OPTIONS = (*_SUMMARIES, "nomeans", "nostandard", "noobs")


def tabulate(session: Session, call: Call) -> None:
    names = session.data.expand(call.main)
    if not 1 <= len(names) <= 2:
        raise syntax_error(call, "tabulate takes one variable or two", 103 if names else 100)
    if len(names) == 1:
        call.options.refuse(_TWO_WAY_OPTIONS, "with one variable")
    else:
        call.options.refuse(("generate", "sort"), "with two variables")
    if call.weight and call.weight.kind != "fweight":
        call.options.refuse(_TESTS, f"with {call.weight.kind}s")
    if "summarize" in call.options:
        call.options.refuse((*_TWO_WAY_OPTIONS, "generate", "sort", "matcell", "matrow"), "with summarize()")
    else:
        call.options.refuse(_SUMMARY_OPTIONS, "without summarize()")
    if call.by:
        call.options.refuse(("generate",), "with by")
    _tabulate(session, call, names)


def tab1(session: Session, call: Call) -> None:
    for name in varlist(call, session.data):
        session.console.print(f"\n-> tabulation of {name}")
        _tabulate(session, call, [name])


def _tabulate(session: Session, call: Call, names: list[str]) -> None:
    data, options = session.data, call.options
    rows, weights = weighted_rows(session, call)
    for name in () if "missing" in options else names:
        rows = rows & ~data[name].missing()
    summarized = data.resolve(options.text("summarize")) if "summarize" in options else None
    if summarized:
        rows = rows & ~np.isnan(data.numeric(summarized))
    if not rows.any():
        session.returned = dict.fromkeys(("N", "r", "c")[: len(names) + 1], 0.0)
        session.console.print("no observations")
        return
    limits = (MOST_TABLE_ROWS, MOST_TABLE_COLUMNS)
    margins = [_margin(data, name, rows, options, most) for name, most in zip(names, limits, strict=False)]
    shape = [len(margin.levels) for margin in margins]
    cells = np.ravel_multi_index([margin.codes for margin in margins], shape)
    counts = np.bincount(cells, None if weights is None else weights[rows], np.prod(shape)).reshape(shape).astype(float)
    total = float(counts.sum())
    if call.weight and call.weight.kind == "aweight":
        counts, total = counts * len(cells) / total, float(len(cells))
    order = np.argsort(-counts, kind="stable") if "sort" in options else np.arange(len(counts))
    found = {"N": total} | dict(zip("rc", map(float, shape), strict=False))
    matrices = _matrices(options, margins, counts, order)
    if summarized:
        title, values = f"Summary of {data[summarized].label or summarized}", data[summarized].values[rows]
        lines = list(_summary(margins, title, values, None if weights is None else weights[rows], call))
    elif len(margins) == 1:
        lines = [] if "nofreq" in options else list(one_way(margins[0], counts, order))
    else:
        tests, test_lines = _tests(counts, options)
        found, lines = found | tests, [*_frequencies(margins[0], margins[1], counts, options), *test_lines]
    if "generate" in options:
        session.change_data(_with_indicators(data, margins[0], rows, options.text("generate")))
    session.matrices |= matrices
    session.returned = dict(found)
    if lines:
        session.console.print("\n".join(line.rstrip() for line in lines))


def _margin(data: Dataset, name: str, rows: Mask, options: Options, most: int) -> Margin:
    variable = data[name]
    values = variable.values[rows]
    codes = group_codes(values)
    levels = values[first_rows(codes)]
    if len(levels) > most:
        hint = f"A table has at most {MOST_TABLE_ROWS:,} rows and {MOST_TABLE_COLUMNS} columns. Try summarize, detail."
        raise DataError(f"too many values: {name} has {len(levels):,}", hint, 134)
    texts = value_texts(data, variable, levels, "nolabel" not in options)
    return Margin(name, variable.label or name, codes, levels, texts)


def _matrices(options: Options, margins: list[Margin], counts: Floats, order: Indices) -> dict[str, Matrix]:
    tables = {"matcell": counts[order].reshape(len(counts), -1), "matrow": margins[0].levels[order, None]}
    matrices = {}
    for option, table in (tables | {"matcol": margins[-1].levels[None]}).items():
        if option in options:
            if table.dtype == object:
                raise DataError(f"{option}() needs a numeric variable", "Use encode to number the text.", 109)
            names = [tuple(f"{axis}{i + 1}" for i in range(n)) for axis, n in zip("rc", table.shape, strict=True)]
            matrices[check_new_name(options.text(option), ())] = Matrix(table, *names)
    return matrices


def _with_indicators(data: Dataset, margin: Margin, rows: Mask, stub: str) -> Dataset:
    names = checked_new([f"{stub}{number + 1}" for number in range(len(margin.levels))], data.variables)
    check_size(data.rows, len(data.names) + len(names), "generate()")
    indicators = {}
    for code, (name, text) in enumerate(zip(names, margin.texts, strict=True)):
        values = np.full(data.rows, np.nan)
        values[rows] = margin.codes == code
        indicators[name] = Variable.of(values, f"{margin.name}=={text}", "byte")
    return data.with_variables(indicators)


def _frequencies(down: Margin, across: Margin, counts: Floats, options: Options) -> Iterator[str]:
    table = np.vstack([counts, counts.sum(axis=0)])
    table = np.column_stack([table, table.sum(axis=1)])
    offered = (
        ("nofreq" not in options, "frequency", table.round(8), frequency_text),
        ("expected" in options, "expected frequency", table[:, -1:] * table[-1] / table[-1, -1], "{:,.1f}".format),
        ("row" in options, "row percentage", 100 * table / table[:, -1:], "{:.2f}".format),
        ("column" in options, "column percentage", 100 * table / table[-1], "{:.2f}".format),
        ("cell" in options, "cell percentage", 100 * table / table[-1, -1], "{:.2f}".format),
    )
    layers = {
        name: [list(map(show, row)) for row in values.tolist()] for wanted, name, values, show in offered if wanted
    }
    if len(layers) > 1 and "nokey" not in options:
        yield from key(list(layers))
    if layers:
        yield from two_way(down, across, list(layers.values()))


def _summary(margins: list[Margin], title: str, values: Floats, weights: Floats | None, call: Call) -> Iterator[str]:
    options, kind = call.options, call.weight.kind if call.weight else ""
    offered = [name for name in _SUMMARIES if name != "obs" or weights is not None]
    shown = [name for name in _SUMMARIES if name in options] or offered
    if not (shown := [name for name in shown if f"no{name}" not in options]):
        return
    # A row counts in its own cell and in each total, which is one more level.
    shape = [len(margin.levels) + 1 for margin in margins]
    places = product(*((margin.codes, np.full(len(values), len(margin.levels))) for margin in margins))
    codes = np.concatenate([np.ravel_multi_index(place, shape) for place in places])
    values, weights = np.resize(values, len(codes)), None if weights is None else np.resize(weights, len(codes))
    grouped = GroupedValues(Groups(codes), values, weights, kind)
    tables = {
        "means": [general(value, 10) for value in grouped.mean()],
        "standard": [general(value, 10) for value in np.where(grouped.count() == 1, 0, grouped.sd())],
        "freq": list(map(frequency_text, np.bincount(codes, weights).round(8))),
        "obs": list(map(frequency_text, np.bincount(codes))),
    }
    if len(margins) == 1:
        yield from one_way_summary(margins[0], title, {_SUMMARIES[name]: tables[name] for name in shown})
    else:
        yield f"\n{title}: {', '.join(_SUMMARIES[name] for name in shown)}"
        yield from two_way(margins[0], margins[1], [np.reshape(tables[name], shape).tolist() for name in shown])


def _tests(counts: Floats, options: Options) -> tuple[dict[str, float], list[str]]:
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    if not df or not any(test in options for test in _TESTS):
        return {}, []
    from scipy.special import chdtrc, xlogy

    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    pearson, ratio = ((counts - expected) ** 2 / expected).sum(), max(2 * xlogy(counts, counts / expected).sum(), 0)
    found: dict[str, float] = {}
    lines = [""]
    for option, title, suffix, statistic in (
        ("chi2", "Pearson", "", pearson),
        ("lrchi2", "Likelihood-ratio", "_lr", ratio),
    ):
        if option in options:
            p = float(chdtrc(df, statistic))
            found |= {f"chi2{suffix}": float(statistic), f"p{suffix}": p}
            lines.append(f"{f'{title} chi2({df})':>25} = {statistic:8.4f}   Pr = {p:.3f}")
    if "v" in options:
        sign = np.sign(np.linalg.det(counts)) if df == 1 else 1
        found["CramersV"] = float(sign * np.sqrt(pearson / counts.sum() / (min(counts.shape) - 1)))
        lines.append(f"{'':15}Cramer's V = {found['CramersV']:8.4f}")
    return found, lines
