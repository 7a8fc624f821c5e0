"""generate, replace and clonevar."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from heckcli.arrays import AnyArray, Mask
from heckcli.commands.declaration import Call
from heckcli.commands.preparation.arguments import assignment, new_variable, one_variable
from heckcli.commands.preparation.columns import placed
from heckcli.data.dataset import Dataset, Variable, check_size
from heckcli.data.evaluate import Evaluator, as_array
from heckcli.data.missing import blank, differs, is_missing
from heckcli.data.qualifiers import qualifying_rows
from heckcli.data.repeats import Coded, Column, picked
from heckcli.data.storage import FLOAT_BOUND, promoted, stored_as
from heckcli.errors import DataError, counted
from heckcli.language.expressions import parse_expression
from heckcli.session import Session


def generate(session: Session, call: Call) -> None:
    target, source = assignment(call)
    new = new_variable(call, target, session.data)
    evaluator = session.evaluator(call.by)
    rows = evaluator.active = qualifying_rows(evaluator, call.condition, call.span)
    variable = new.holding(only_in(rows, evaluator.stored(source)))
    if not new.storage and (copied := evaluator.variable_named(parse_expression(source))):
        session.data.refuse_stray_words(copied)
    add_variable(session, call, new.name, variable)


def clonevar(session: Session, call: Call) -> None:
    target, source = assignment(call)
    name, original = new_variable(call, target, session.data).name, session.data[source]
    add_variable(session, call, name, original.holding(only_in(call.rows(session), original.stored)))


def only_in(rows: Mask, values: Column) -> Column:
    """Missing in the other rows."""
    if isinstance(values, Coded):
        return values if rows.all() else picked(values, np.where(rows, np.arange(len(rows)), -1))
    return np.ascontiguousarray(values) if rows.all() else np.where(rows, values, as_array(blank(values)))


def add_variable(session: Session, call: Call, name: str, variable: Variable) -> None:
    data = session.data.with_variables({name: variable})
    check_size(data.rows, len(data.variables), call.command.name)
    session.change_data(placed(data, [name], call.options) if call.options.one_of("before", "after") else data)
    if session.console.is_listening and (missing := int(np.count_nonzero(variable.missing()))):
        session.console.print(f"({counted(missing, 'missing value')} generated)")


def replace(session: Session, call: Call) -> None:
    target, source = assignment(call)
    name = one_variable(call, session.data, target)
    old, promotes = session.data[name], "nopromote" not in call.options
    values = _replacements(session.evaluator(call.by), call, name, source, _rounding(old, promotes))
    if not promotes and not old.is_text:
        values = stored_as(values, old.storage)
    data, changed = with_values(session, session.data, name, values)
    if changed.any():
        session.change_data(data)
    emptied = np.count_nonzero(changed & is_missing(values)) if not old.is_text else 0
    to_missing = f", {emptied:,} to missing" if emptied else ""
    session.console.print(f"({counted(int(np.count_nonzero(changed)), 'real change')} made{to_missing})")


def with_values(session: Session, data: Dataset, name: str, values: AnyArray) -> tuple[Dataset, Mask]:
    """The data with a variable's new values, in a wider type where they need one, and the rows that changed."""
    old = data[name]
    new = retyped(old, promoted(old.storage, values))
    if new.storage != old.storage:
        session.console.print(f"variable {name} was {old.storage} now {new.storage}")
    values = stored_as(values, "float") if new.storage == "float" else values
    return data.with_variables({name: new.holding(values)}), differs(values, old.values)


def retyped(variable: Variable, storage: str) -> Variable:
    """A format that was only the old type's default gives way to the new type's."""
    is_default = variable.format == variable._replace(format="").display_format if not variable.is_text else False
    keeps_format = storage == variable.storage or not is_default
    return variable._replace(storage=storage, format=variable.format if keeps_format else "")


def _replacements(
    evaluator: Evaluator, call: Call, name: str, source: str, store: Callable[[Any], Any] | None
) -> AnyArray:
    from heckcli.data.cascade import Cascade

    old, cascade = evaluator.data[name].values, Cascade(evaluator, name)
    rows = qualifying_rows(evaluator, call.condition, call.span)
    if call.condition and cascade.defer_condition(parse_expression(call.condition)):
        rows = qualifying_rows(evaluator, None, call.span)
    evaluator.active = rows
    new = evaluator.column(source) if old.dtype == object else evaluator.numbers(source)
    if new.dtype != old.dtype:
        raise DataError(f"type mismatch: {evaluator.data.text_error(name).message}", "Text goes in quotes.", 109)
    cascaded = cascade.run(parse_expression(source), rows, store)
    return np.where(rows, new, old) if cascaded is None else cascaded


def _rounding(variable: Variable, promotes: bool) -> Callable[[Any], Any] | None:
    """What storing does to one value, which later rows then read."""
    if variable.storage == "float" and promotes:
        return lambda value: np.float32(value) if abs(value) < FLOAT_BOUND else value
    return None if promotes or variable.is_text else partial(stored_as, storage=variable.storage)
