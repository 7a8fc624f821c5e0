"""reshape long and reshape wide."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from heckcli.arrays import AnyArray
from heckcli.commands.declaration import Call
from heckcli.commands.preparation.appending import stacked
from heckcli.commands.preparation.arguments import checked_new, syntax_error
from heckcli.commands.preparation.rows import require_unique, whole_variable
from heckcli.data.dataset import Dataset, Variable, check_size, new_row_ids, picked_rows
from heckcli.data.groups import first_rows, group_codes, sort_order
from heckcli.data.missing import differs
from heckcli.errors import DataError, UsageError, listing
from heckcli.language.numlist import parse_numlist
from heckcli.language.scanning import unquote, words
from heckcli.session import Session

# The characteristics in which a dataset remembers its last reshape.
_REMEMBERED = ("ReS_Xij", "ReS_i", "ReS_j", "ReS_str", "ReS_jlabel")


class Plan(NamedTuple):
    stubs: list[str]  # each with @ where the value of j goes
    i: list[str]
    j: str
    is_text: bool
    value_label: str = ""
    levels: tuple[int | str, ...] = ()  # those that j() listed

    def remembered_in(self, data: Dataset) -> Dataset:
        texts = (" ".join(self.stubs), " ".join(self.i), self.j, str(int(self.is_text)), self.value_label)
        facts = dict(data.characteristics) | dict(zip(_REMEMBERED, texts, strict=True))
        return replace(data, characteristics=tuple((name, text) for name, text in facts.items() if text))


def reshape_long(session: Session, call: Call) -> None:
    data, plan = session.data, _plan(call, session.data)
    sources = _wide_variables(data, plan)
    levels = list(plan.levels) or sorted({level for found in sources.values() for level in found})
    stubs = {name: stub for stub, found in sources.items() for name in found.values()}
    kept = [name for name in data.names if name not in stubs]
    checked_new([plan.j, *(stub.replace("@", "") for stub in sources)], kept)
    check_size(data.rows * len(levels), len(kept) + len(sources) + 1, "reshape long")
    codes = group_codes(*data.keys(plan.i))
    require_unique(data, plan.i, codes, hint="In wide data, i() must identify the rows. Are they long already?", code=9)
    rows, positions = np.repeat(sort_order(codes), len(levels)), np.tile(np.arange(len(levels)), data.rows)
    variables = picked_rows({name: data[name] for name in kept}, rows)
    j = Variable.of(np.array(levels, dtype=object)) if plan.is_text else whole_variable(np.array(levels))
    variables |= picked_rows({plan.j: j._replace(value_label=plan.value_label)}, positions)
    changes, places = [], positions * data.rows + rows
    for stub, found in sources.items():
        name, wide = stub.replace("@", ""), [found.get(level, "") for level in levels]
        for absent in (stub.replace("@", str(level)) for level in levels if level not in found):
            session.console.print(f"(variable {absent} not found)")
        parts = [Dataset({name: data[source]} if source else {}, data.row_ids) for source in wide]
        variables |= picked_rows({name: stacked(name, parts, wide)._replace(label="")}, places)
        changes.append((_span(list(found.values())), name))
    order = [*plan.i, plan.j, *(stubs.get(name, name).replace("@", "") for name in data.names)]
    long = _rebuilt(data.without(stubs), {name: variables[name] for name in order}, len(rows), plan)
    session.change_data(replace(long, sorted_by=(*plan.i, plan.j) if levels == sorted(levels) else tuple(plan.i)))
    _report(session, ("Wide", "Long"), data, levels, ("", plan.j), changes)


def reshape_wide(session: Session, call: Call) -> None:
    import pandas as pd

    data, plan = session.data, _plan(call, session.data)
    stubs = {data.resolve(stub.replace("@", "")): stub for stub in plan.stubs}
    stubs = {name: stub if stub.replace("@", "") == name else f"{name}@" for name, stub in stubs.items()}
    j = data.resolve(plan.j)
    plan = plan._replace(stubs=list(stubs.values()), j=j, value_label=data[j].value_label)
    if len({j, *plan.i, *stubs}) < 1 + len(plan.i) + len(stubs):
        raise UsageError("a variable may be only one of i(), j() and the stubs")
    columns, levels = _levels(data, plan)
    people = group_codes(*data.keys(plan.i))
    hint = "Each value of j() may occur once within i(). Drop the repeats, or add a variable to i()."
    require_unique(data, [*plan.i, j], group_codes(people, columns), hint=hint, code=9)
    first, constants = first_rows(people), [name for name in data.names if name not in (j, *plan.i, *stubs)]
    check_size(len(first), len(plan.i) + len(constants) + len(levels) * len(stubs), "reshape wide")
    _require_constant(data, constants, first[people], plan)
    names = {(level, name): stub.replace("@", str(level)) for level in levels for name, stub in stubs.items()}
    checked_new(list(names.values()), [*plan.i, *constants])
    grid = pd.Series(np.arange(data.rows), pd.MultiIndex.from_arrays([people, columns])).unstack(fill_value=-1)
    variables = picked_rows({name: data[name] for name in plan.i}, first)
    for level, rows in zip(levels, grid.to_numpy().T, strict=True):
        variables |= picked_rows({names[level, x]: data[x]._replace(label=f"{level} {x}") for x in stubs}, rows)
    variables |= picked_rows({name: data[name] for name in constants}, first)
    wide = _rebuilt(data.without({j, *stubs}), variables, len(first), plan)
    session.change_data(replace(wide, sorted_by=tuple(plan.i)))
    changes = [(name, _span([names[level, name] for level in levels])) for name in stubs]
    _report(session, ("Long", "Wide"), data, levels, (j, "(dropped)"), changes)


def _plan(call: Call, data: Dataset) -> Plan:
    options, facts = call.options, dict(data.characteristics)
    if not call.main and not options.given and all(name in facts for name in _REMEMBERED[:3]):
        stubs, i, j, string, label = (facts.get(name, "") for name in _REMEMBERED)
        return Plan(_stubs(stubs, data), data.expand(i), j, string == "1", label)
    if not call.main or not options.text("i").strip():
        raise syntax_error(call, "reshape needs the stubs of the variables, and the option i()")
    j, *listed = words(options.raw("j") or "_j")
    is_text = "string" in options
    numbers = parse_numlist(" ".join(listed).replace("-", "/")) if listed and not is_text else []
    if any(number != int(number) for number in numbers):
        raise UsageError("the values in j() must be whole numbers")
    levels: list[int | str] = [*map(unquote, listed)] if is_text else [*map(int, numbers)]
    identifiers = list(dict.fromkeys(data.expand(options.text("i"))))
    return Plan(_stubs(call.main, data), identifiers, j, is_text, levels=tuple(dict.fromkeys(levels)))


def _stubs(text: str, data: Dataset) -> list[str]:
    names = [name for word in text.split() for name in (data.expand(word) if re.search(r"[-*?]", word) else [word])]
    if any(name.count("@") > 1 for name in names):
        raise UsageError("a stub has at most one @")
    return list(dict.fromkeys(name if "@" in name else f"{name}@" for name in names))


def _wide_variables(data: Dataset, plan: Plan) -> dict[str, dict[int | str, str]]:
    """For each stub, its variable at each value of j. A name that fits several stubs belongs to the longest."""
    sources: dict[str, dict[int | str, str]] = {stub: {} for stub in plan.stubs}
    free = dict.fromkeys(name for name in data.names if name not in plan.i)
    for stub in sorted(plan.stubs, key=len, reverse=True):
        pattern = re.escape(stub).replace("@", "(.+)" if plan.is_text else "([0-9]{1,15})")
        matches = [match for name in free if (match := re.fullmatch(pattern, name))]
        for match in matches or [match for name in free if (match := re.fullmatch(pattern, name, re.IGNORECASE))]:
            level = match[1] if plan.is_text else int(match[1])
            if level in sources[stub]:
                raise DataError(f"{sources[stub][level]} and {match[0]} both stand for j = {level}", "Rename one.", 498)
            if not plan.levels or level in plan.levels:
                sources[stub][level] = match[0]
                del free[match[0]]
        if not sources[stub]:
            hint = "If the names end in text, add the option string." * (not plan.is_text)
            raise DataError(f"no variables are named like {stub.replace('@', '*' if plan.is_text else '#')}", hint, 111)
    return sources


def _levels(data: Dataset, plan: Plan) -> tuple[AnyArray, list[int | str]]:
    """Each row's column, and the values of j that the columns stand for."""
    (values,), absent = data.columns([plan.j]), data[plan.j].missing()
    if not data.rows:
        raise DataError("no observations", code=2000)
    if data[plan.j].is_text != plan.is_text:
        kind, change = ("numeric", "Remove") if plan.is_text else ("text", "Add")
        raise DataError(f"variable {plan.j} is {kind}", f"{change} the option string.", 109)
    if (unfit := absent if plan.is_text else absent | (values < 0) | (values > np.floor(values))).any():
        row = int(unfit.argmax())
        message = f"{plan.j} is {data.cell_text(plan.j, row)} in row {row + 1}, which cannot be part of a name"
        raise DataError(message, "j() needs text, or whole numbers from 0 up, and no missing values.", 498)
    columns = group_codes(values)
    levels = [level if plan.is_text else int(level) for level in values[first_rows(columns)].tolist()]
    if plan.levels and set(plan.levels) != set(levels):
        raise DataError(f"{plan.j} has other values than j() lists", f"It has {listing(map(str, levels))}.", 9)
    return columns, levels


def _require_constant(data: Dataset, names: list[str], first: AnyArray, plan: Plan) -> None:
    for name in names:
        if (varies := differs(data[name].values, data[name].values[first])).any():
            row = int(varies.argmax())
            message = (
                f"variable {name} is not constant within {' '.join(plan.i)}: see rows {first[row] + 1} and {row + 1}"
            )
            raise DataError(message, f"Add {name} to the stubs, or drop it.", 9)


def _rebuilt(data: Dataset, variables: dict[str, Variable], rows: int, plan: Plan) -> Dataset:
    return plan.remembered_in(replace(data, variables=variables, row_ids=new_row_ids(rows)))


def _span(names: list[str]) -> str:
    return " ".join(names if len(names) <= 3 else [*names[:2], "...", names[-1]])


def _report(
    session: Session,
    shapes: tuple[str, str],
    old: Dataset,
    levels: list[int | str],
    j: tuple[str, str],
    changes: list[tuple[str, str]],
) -> None:
    def line(title: str, before: str, after: str) -> str:
        return f"{title}{before:>{43 - len(title)}}   ->   {after}"

    new, rule = session.data, "-" * 77
    lines = [
        f"(j = {listing(map(str, levels), 40).replace(', ', ' ')})\n",
        line("Data", *shapes),
        rule,
        line("Number of observations", f"{old.rows:,}", f"{new.rows:,}"),
        line("Number of variables", f"{len(old.names):,}", f"{len(new.names):,}"),
        line(f"j variable ({len(levels):,} values)", *j),
        "xij variables:",
        *(line("", *change) for change in changes),
        rule,
    ]
    session.console.print("\n".join(lines))
