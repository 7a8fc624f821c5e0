"""estout and estimates table: the same table as esttab's, with bare defaults."""

from heckcli.commands.declaration import Call
from heckcli.commands.tables.delivery import deliver, destination, read_style
from heckcli.commands.tables.layout import (
    at_one_level,
    checked_stars,
    element_labels,
    model_titles,
    read_cells,
    read_choice,
    read_formats,
    read_layout,
    read_statistics,
    table_results,
    warn_of_absent,
)
from heckcli.commands.tables.storing import CURRENT, default_names
from heckcli.errors import UsageError
from heckcli.report.tables.comparison import Layout, comparison_table
from heckcli.report.tables.figures import Element, has_intervals, star_legend
from heckcli.report.tables.formats import table_text
from heckcli.session import Session


def estout(session: Session, call: Call) -> None:
    options = call.options
    path, kind = destination(call)
    names, results = table_results(session, call.main or default_names(session))
    cells = read_cells(options, "%9.0g")
    results = at_one_level(session, results, options) if has_intervals(cells) else results
    layout = read_layout(options, cells, len(results))
    layout = layout._replace(
        statistics=read_statistics(options, "%9.0g"),
        notes=[note for note in (options.text("note"), star_legend(layout.stars) * ("legend" in options)) if note],
        numbers=options.one_of("numbers", "nonumbers") == "numbers",
        titles=model_titles(options, names, results, by_depvar=False),
        element_labels=element_labels(options, cells, shown=True),
    )
    warn_of_absent(session, results, layout.statistics)
    deliver(session, options, comparison_table(results, layout), path, kind)


def estimates_table(session: Session, call: Call) -> None:
    options = call.options
    levels = options.text("star").replace(",", " ").split() or [".05", ".01", ".001"]
    if len(levels) != 3:
        raise UsageError("star() takes three significance levels", "Write it as star(.1 .05 .01).")
    stars = tuple(("*" * n, level) for n, (_, level) in enumerate(checked_stars([("", x) for x in levels], "star"), 1))
    names, results = table_results(session, call.main or CURRENT)
    estimates = read_formats(options, "b", "%10.0g")
    usual = {"se": estimates, "t": ("2",), "p": ("4",)}
    others = [Element(kind, read_formats(options, kind, *usual[kind])) for kind in usual if kind in options]
    legend = ["/".join(["b", *(each.kind for each in others)])] * bool(others) + [star_legend(stars)] * (
        "star" in options
    )
    layout = Layout(
        [[element] for element in (Element("b", estimates, "star" in options), *others)],
        stars,
        read_choice(options)._replace(estimation_scale=True),
        read_statistics(options, read_formats(options, "stfmt", *estimates)[0]),
        options.text("title"),
        [f"Legend: {'; '.join(legend)}"] * bool(legend),
        corner="Variable",
        titles=["Active" if name == CURRENT else name for name in names],
        labelled="label" in options or "varlabel" in options,
        eform="eform" in options,
    )
    warn_of_absent(session, results, layout.statistics)
    style = read_style(options, "text")._replace(divider=True)
    session.console.print("\n" + table_text(comparison_table(results, layout), "text", style).rstrip("\n"))
