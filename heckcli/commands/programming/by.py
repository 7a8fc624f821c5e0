"""The prefixes by and bysort."""

import re

import numpy as np

from heckcli.commands.declaration import Call, Command, parse_call
from heckcli.commands.programming.dispatch import all_or_nothing, names_estimator
from heckcli.commands.registry import find_command, handler_of
from heckcli.data.groups import Runs
from heckcli.data.parts import Parts, headings
from heckcli.errors import DataError, HeckError, UsageError
from heckcli.language.options import parse_options
from heckcli.language.scanning import excerpt, partition_outside
from heckcli.session import Session

_TOO_FEW_ROWS = (2000, 2001)


def by(session: Session, call: Call) -> None:
    head, line = partition_outside(call.main, ":")
    with all_or_nothing(session, names_estimator(line or "")):
        varlist, rest = partition_outside(head, ",")
        options = parse_options(rest or "", call.command.options, call.command.name)
        parts = re.fullmatch(r"([^()]+)(?:\(([^()]+)\))?", varlist)
        if not parts or not line:
            hint = f"Syntax: {call.command.name} {call.command.syntax}"
            raise UsageError(f"invalid {call.command.name}: {excerpt(call.main)}", hint)
        names = session.data.expand(parts[1])
        _sort(session, [*names, *session.data.expand(parts[2] or "")], "sort" in options or call.command.name != "by")
        _run(session, line, tuple(names), "rc0" in options)


def _sort(session: Session, names: list[str], may_sort: bool) -> None:
    data = session.data.sorted(names)
    if data is not session.data and not np.array_equal(data.row_ids, session.data.row_ids):
        if not may_sort:
            raise DataError(f"the data are not sorted by {' '.join(names)}", "Write bysort in place of by.", 5)
        session.change_data(data)
    session.data = data


def _run(session: Session, line: str, names: tuple[str, ...], keeps_going: bool) -> None:
    try:
        command, arguments = find_command(line)
    except UsageError:
        session.run(line)  # It is skipped or refused as it would be without by.
        return
    if command.name in ("quietly", "noisily", "capture", "eststo"):
        # These work just as well outside by.
        own, inner = partition_outside(arguments, ":") if command.name == "eststo" else ("", arguments.lstrip(" :"))
        session.run(f"{command.name} {own}: by {' '.join(names)}{', rc0' * keeps_going}: {inner or ''}")
        return
    if command.by is None:
        hint = "Loop over the groups with levelsof and foreach."
        raise UsageError(f"{command.name} may not be combined with by", hint, 190)
    call = parse_call(command, line, arguments, names)
    if command.by == "groups":
        handler_of(command)(session, call)
    else:
        _repeat(session, command, call, keeps_going)


def _repeat(session: Session, command: Command, call: Call, keeps_going: bool) -> None:
    """The handler sees one group as if it were all the data, and must refuse options that change them."""
    data, estimates, qualifying = session.data, session.estimates, call.rows(session)
    if not data.rows:
        raise DataError("no observations", code=2000)
    runs, parts, failures = Runs(data.columns(call.by), data.rows), Parts(data), []
    ends = runs.starts + runs.sizes
    for start, end, heading in zip(runs.starts, ends, headings(data, call.by, runs.starts), strict=True):
        session.console.print(f"\n{'-' * 78}\n-> {heading}")
        session.data, session.estimates = parts[start:end], estimates  # Every group sees the same e(sample).
        try:
            with all_or_nothing(session, command.estimator):
                earlier = len(session.results)
                handler_of(command)(session, call._replace(group=qualifying[start:end]))
                _name_group(session, earlier, heading)
        except HeckError as error:
            error.message = f"{heading}: {error.message}"
            if isinstance(error, UsageError) or not (keeps_going or error.code in _TOO_FEW_ROWS):
                raise
            failures.append(error)
            session.console.warn(error.message)
        finally:
            session.data = data
    if len(failures) == len(runs.starts) and not keeps_going:
        raise failures[-1]


def _name_group(session: Session, first: int, heading: str) -> None:
    """As e(by), which tells the groups' results apart, and finds a saved fit's rows again."""
    for position, result in enumerate(session.results[first:], first):
        session.results[position] = named = result._replace(macros={**result.macros, "by": heading})
        if session.estimates and session.estimates.result is result:
            session.estimates = session.estimates._replace(result=named)
