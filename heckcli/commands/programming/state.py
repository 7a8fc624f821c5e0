"""Clearing, preserving and setting the state of a run."""

import re
from dataclasses import replace

import numpy as np

from heckcli.commands.declaration import Call
from heckcli.commands.programming.unsupported import skip
from heckcli.commands.registry import find_command
from heckcli.data.dataset import Dataset, check_size, new_row_ids, picked_rows
from heckcli.errors import DataError, UsageError, listing
from heckcli.language.options import abbreviates, choose
from heckcli.language.scanning import excerpt
from heckcli.results.result import LEVEL_RANGE, USUAL_LEVEL
from heckcli.session import Loaded, Session

# Settings of Stata's memory, screen and graphs, none of which changes a result.
_HARMLESS = (
    "MOre", "LInesize", "PAgesize", "MATsize", "maxvar", "MEMory", "max_memory", "min_memory", "niceness",
    "segmentsize", "processors", "virtual", "scheme", "Graphics", "printcolor", "autotabgraphs", "scrollbufsize",
    "Rmsg", "TRace", "TRACEDepth", "LOGType", "logmsg", "sortseed", "sortrngstate", "checksum",
    "rng", "reventries", "update_query",
)  # fmt: skip
_TABLE_STYLES = ("cformat", "pformat", "sformat", "showbaselevels", "showomitted", "fvlabel", "lstretch")
# Settings that are accepted only at the value that always holds here.
_FIXED = {
    "type": ("double", "generate stores doubles unless float is asked for: generate float x = ..."),
    "dp": ("period", "Use a format such as %9,2f."),
}


def clear(session: Session, call: Call) -> None:
    what = (
        choose(call.main.replace("*", "all"), ("all", "matrix", "results", "mata", "programs", "ado"), "clear")
        if call.main
        else ""
    )
    if what in ("", "all"):
        session.loaded = Loaded(Dataset(), False, None)
    if what in ("matrix", "all"):
        session.matrices.clear()
    if what in ("results", "all"):
        session.estimates, session.returned = None, {}
        session.stored_estimates.clear()
        session.table_estimates.clear()
    if what == "all":
        session.scalars.clear()
        session.figure = None


def clear_returns(session: Session, call: Call) -> None:
    """return clear and ereturn clear."""
    if call.command.name.startswith("e"):
        session.estimates = None
    else:
        session.returned = {}


def preserve(session: Session, call: Call) -> None:
    if session.scope.preserved:
        raise DataError("the data are already preserved", "Use restore first, or restore, not.", 621)
    session.scope.preserved = session.loaded


def restore(session: Session, call: Call) -> None:
    option = call.options.one_of("not", "preserve")
    if session.scope.preserved is None:
        raise DataError("nothing to restore", "Use preserve first, in the same do-file.", 622)
    if option != "not":
        session.loaded = session.scope.preserved
    if option != "preserve":
        session.scope.preserved = None


def set_obs(session: Session, call: Call) -> None:
    data, rows = session.data, _whole_number(session, call)
    check_size(rows, len(data.variables), "set obs")
    if rows < data.rows:
        raise DataError(f"set obs cannot shrink the data from {data.rows:,} rows", f"Use: keep in 1/{rows}", 198)
    added = rows - data.rows
    variables = picked_rows(data.variables, np.r_[: data.rows, np.full(added, -1)]) if data.variables else {}
    row_ids = np.concatenate([data.row_ids, new_row_ids(added)]) if data.rows else new_row_ids(added)
    session.change_data(replace(data, variables=variables, row_ids=row_ids, sorted_by=()))
    session.console.print(f"Number of observations (_N) was {data.rows:,}, now {rows:,}.")


def set_seed(session: Session, call: Call) -> None:
    session.random = np.random.default_rng(_whole_number(session, call))


def set_level(session: Session, call: Call) -> None:
    (low, high), level = LEVEL_RANGE, session.number(call.main) if call.main else 0
    if not low <= level <= high:
        raise UsageError(f"set level needs a number between {low} and {high}, not {excerpt(call.main)}")
    if level != USUAL_LEVEL:
        call.options.refuse(("permanently",), "with this level, since no setting outlasts the run")
    session.level = level


def set_varabbrev(session: Session, call: Call) -> None:
    session.abbreviates = choose(call.main, ("on", "off"), "set varabbrev") == "on"


def set_(session: Session, call: Call) -> None:
    name, *values = call.main.partition(",")[0].split() or [""]
    if name in _FIXED:
        if values != [_FIXED[name][0]]:
            raise UsageError(f"set {name} can only be {_FIXED[name][0]}", _FIXED[name][1])
    elif name in _TABLE_STYLES and session.skip_unsupported:
        skip(session, f"set {name}", call.line)
    elif not any(abbreviates(name, spelling) for spelling in _HARMLESS):
        harmless = listing((spelling.lower() for spelling in _HARMLESS), 5)
        raise UsageError(
            f"set {name} is not supported",
            f"There are seed, obs, level and varabbrev, and with no effect {harmless}.",
            199,
        )


def version(session: Session, call: Call) -> None:
    parts = re.fullmatch(r"[0-9]+(?:\.[0-9]*)?\s*(?::(.*))?", call.main, re.DOTALL)
    if not call.main:
        session.console.print("version 18.0")
    elif parts is None:
        raise UsageError(f"invalid version {excerpt(call.main)}", "Write it as: version 18")
    else:
        session.run(parts[1] or "")


def which(session: Session, call: Call) -> None:
    try:
        session.console.print(f"built-in command: {find_command(call.main)[0].name}")
    except UsageError as error:
        raise DataError(f"command {call.main} not found", error.hint, 111) from None


def do_nothing(session: Session, call: Call) -> None:
    """For Stata's housekeeping, of which there is no need."""


def _whole_number(session: Session, call: Call) -> int:
    number = session.number(call.main) if call.main else -1
    if not number >= 0 or number != int(number):
        raise UsageError(f"{call.command.name} needs a whole number from 0 up, not {excerpt(call.main)}")
    return int(number)
