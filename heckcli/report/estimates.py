"""A result as text: its header, coefficient table, tests and notes."""

from collections.abc import Iterable
from itertools import zip_longest
from textwrap import fill

from heckcli.data.display_formats import fixed, general
from heckcli.estimation.sample import Note
from heckcli.report.coefficients import USUAL_STYLE, Style, coefficient_table
from heckcli.results.result import Result, Test

WIDTH = 78
_LEFT_WIDTH = 48
Figure = tuple[str, str]  # a label and its value


def result_text(result: Result, style: Style = USUAL_STYLE) -> str:
    table = coefficient_table(result, style)
    tests = [_test_line(test) for test in result.tests.values() if test.label]
    below = [_justified(line, len(table[-1])) for line in (*tests, *result.legend)]
    header = ["", *_header(result)] if style.has_header else []
    return "\n".join([*header, "", *table, *below, *note_lines(result.notes)])


def iteration_log(values: Iterable[float], pseudo: bool) -> str:
    name = "Log pseudolikelihood" if pseudo else "Log likelihood"
    return "".join(f"\nIteration {f'{i}:':<3} {name} = {general(value, 10):>10}" for i, value in enumerate(values))


def note_lines(notes: Iterable[Note]) -> list[str]:
    return [fill(f"Note: {note.text}", WIDTH, subsequent_indent="      ", break_on_hyphens=False) for note in notes]


def _test_line(test: Test) -> str:
    return f"{test.label}: chi2({test.df}) = {fixed(test.statistic, 2)} Prob > chi2 = {fixed(test.p, 4)}"


def _justified(line: str, width: int) -> str:
    """With a test's p-value against the table's right edge."""
    left, mark, right = line.partition(" Prob >")
    return left + (mark + right).rjust(width - len(left)) if mark else line


def _header(result: Result) -> list[str]:
    figures = _header_figures(result)
    if squares := _analysis_of_variance(result):
        right = _aligned(figures, 15, 9)
        return [f"{words:<{_LEFT_WIDTH + 3}}{figure}" for words, figure in zip_longest(squares, right, fillvalue="")]
    # Stata packs the header of a one-equation likelihood model against the right margin, and shows one more digit.
    is_packed = (
        result.method == "ml" and result.model is not None and not (result.model.selection or result.model.panel)
    )
    if is_packed:
        label_width, value_width = (max(map(len, column)) for column in zip(*figures, strict=True))
        right = _aligned(figures, label_width, max(value_width, 6))
    else:
        right = _aligned(figures, 17, 10)
    left_width = WIDTH - len(right[0]) if is_packed else _LEFT_WIDTH
    left = [*result.title.splitlines(), *result.remarks]
    if result.loglik is not None and result.method != "ols":
        width = 10 if is_packed else 9
        left += [""] * max(len(right) - len(left) - 1, 0)
        left.append(f"Log {'pseudo' * result.is_pseudolikelihood}likelihood = {general(result.loglik, width):>{width}}")
    right = [""] * (len(left) - len(right)) * is_packed + right
    lines = []
    for words, figure in zip_longest(left, right, fillvalue=""):
        if figure and len(words) >= left_width:
            lines.append(words)
            words = ""
        lines.append(f"{words:<{left_width}}{figure}".rstrip())
    return lines


def _header_figures(result: Result) -> list[Figure]:
    counts = [] if result.n is None else [("Number of obs", f"{result.n:,}")]
    if result.n is not None and result.n_selected is not None:
        counts.append(("      Selected", f"{result.n_selected:,}"))
        counts.append(("      Nonselected", f"{result.n - result.n_selected:,}"))
    counts += result.counts
    if result.n_groups is not None:
        counts.append(("Number of groups", f"{result.n_groups:,}"))
    test = _test_figures(result.tests["model"]) if "model" in result.tests else []
    return [*counts, *[("", "")] * (len(counts) > 1), *test, *result.header]


def _aligned(figures: list[Figure], label_width: int, value_width: int) -> list[str]:
    return [f"{label:<{label_width}} = {value:>{value_width}}" if label else "" for label, value in figures]


def _test_figures(test: Test) -> list[Figure]:
    if test.kind == "f":
        name, distribution = f"F({test.df}, {test.df_residual})", "F"
    else:
        name, distribution = f"{'LR' if test.kind == 'lr' else 'Wald'} chi2({test.df})", "chi2"
    return [(name, fixed(test.statistic, 2, 10)), (f"Prob > {distribution}", fixed(test.p, 4))]


def _analysis_of_variance(result: Result) -> list[str]:
    """The sums of squares that head a regression with conventional standard errors."""
    if result.vce != "ols" or result.df_residual is None:
        return []

    def line(source: str, squares: float, df: int) -> str:
        return f"{source:>12} |{general(squares, 11):>12}{df:>10,}{general(squares / df if df else None, 11):>12}"

    model, residual = (result.scalars["mss"], result.tests["model"].df), (result.scalars["rss"], result.df_residual)
    rule = "-" * 13 + "+" + "-" * 34
    total = line("Total", model[0] + residual[0], model[1] + residual[1])
    return [
        "      Source |       SS           df       MS",
        rule,
        line("Model", *model),
        line("Residual", *residual),
        rule,
        total,
    ]
