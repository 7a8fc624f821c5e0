"""The last fit as every exported script needs it: its options, and a dataset built up column by column."""

import re
from collections.abc import Hashable, Iterable
from itertools import count
from textwrap import wrap
from typing import NamedTuple, NoReturn

import numpy as np

from heckcli import __version__
from heckcli.arrays import AnyArray
from heckcli.commands.declaration import parse_call
from heckcli.commands.estimators.integration import read_integration
from heckcli.commands.estimators.options import DISPLAY
from heckcli.commands.registry import find_command
from heckcli.data.dataset import Dataset, Variable, new_row_ids
from heckcli.data.design import Column, Source, lookup_in
from heckcli.errors import DataError, UsageError
from heckcli.estimation.single_index import UNMOVED
from heckcli.language.options import Options
from heckcli.language.scanning import partition_outside
from heckcli.results.model import Equation
from heckcli.results.result import Result
from heckcli.results.signature import unchanged_sample
from heckcli.session import Session

# Options that leave the estimates as they are, or that reach a script by way of the model.
_UNDERSTOOD = (
    *("select", "noconstant", "offset", "exposure", "vce", "robust", "cluster", "level", "id", "re", "normal", "irr"),
    *("mle", "twostep", "rhosigma", "from", "global", "iterate", "difficult", "technique"),
    *("first", "mills", "nshazard", "log", "nolog"),
    *(option.name for option in DISPLAY),
)
_R_WORDS = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA"
_LONGEST_STEM = 28  # Stata's 32, less room for a number


class Regressor(NamedTuple):
    term: str
    column: str  # in the exported data
    estimate: float


class Replica:
    def __init__(self, session: Session, program: str, data_file: str) -> None:
        estimates = session.current()
        self.result, self.program, self.data_file = estimates.result, program, data_file
        model = self.result.model
        if model is None or tuple(model.coefficient_names) != self.result.names[: len(model.coefficient_names)]:
            message = f"export code needs a fitted model, and these estimates from {self.result.command} hold none"
            raise DataError(message, "Fit the model again, or restore it.", 321)
        self.model, self.options = model, _options_of(self.result)
        if not session.data.rows:
            raise DataError("export code needs the model's data", "Load them first, with -d or use.", 2000)
        self.data, self.rows = session.data, session.estimation_sample(estimates)
        self.lookup = lookup_in(self.data, self.rows)
        self.sample = unchanged_sample(self.result, session.evaluator(), self.rows, self.lookup)
        self._names: dict[Hashable, str] = {}
        self._variables: dict[str, Variable] = {}

    @property
    def is_twostep(self) -> bool:
        return "twostep" in self.options

    @property
    def needs_start(self) -> bool:
        """Whether another optimiser might climb to another maximum."""
        has_rival = any(note.code == "other_maximum" for note in self.result.notes)
        return has_rival or "from" in self.options or "global" in self.options

    @property
    def lacks_selection_effect(self) -> bool:
        return "nore" in (partition_outside(self.options.text("select"), ",")[1] or "").lower().split()

    @property
    def fixed_points(self) -> int | None:
        """The order of the integration rule, if it is the same for everyone."""
        points, adaptive = read_integration(self.options, self.model.panel is not None)
        return None if adaptive else points

    def refuse(self, what: str) -> NoReturn:
        lacking = "the R packages that it uses have" if self.program == "R" else f"{self.program} has"
        hint = "Choose another of .do, .R and .py, or fit a model without it."
        raise UsageError(f"export code cannot write {what}: {lacking} no counterpart", hint)

    def allow(self, options: Iterable[str] = (), vce: Iterable[str] = (), weights: Iterable[str] = ()) -> None:
        """Refuse whatever else the fit has."""
        model = f"{self.result.command}{', twostep' * self.is_twostep}"
        for name in self.options.given:
            if name not in _UNDERSTOOD and name not in options:
                self.refuse(f"the option {name}{'()' * bool(self.options.raw(name))} of {model}")
        if self.model.weight and self.model.weight.kind not in weights:
            self.refuse(f"{self.model.weight.kind}s with {model}")
        if self.result.vce not in ("oim", "ols", "conventional", *vce):
            self.refuse(f"vce({self.result.vce}) with {model}")

    def refuse_offsets(self) -> None:
        for equation in self.model.equations:
            if equation.offset or equation.exposure:
                self.refuse(f"the option {'offset' if equation.offset else 'exposure'}() of {self.result.command}")

    def heading(self, mark: str, *remarks: str) -> list[str]:
        text = [f"Written by heckcli {__version__} to repeat this fit:", self.result.cmdline]
        text += [f"{self.data_file} holds its estimation sample.", *remarks]
        # Stata would read /* and /// even in a comment.
        safe = (re.sub(r"/(?=[/*])", "/ ", " ".join(paragraph.split())) for paragraph in text)
        return [f"{mark} {line}" for paragraph in safe for line in wrap(paragraph, 110, break_on_hyphens=False)] + [""]

    def dataset(self) -> Dataset:
        used = {variable.value_label for variable in self._variables.values()}
        labels = {name: table for name, table in self.data.value_labels.items() if name in used}
        return Dataset(self._variables, new_row_ids(len(self.sample.y)), labels)

    def outcome(self) -> str:
        y = self.sample.y
        is_binary = self.model.family.removesuffix("re").endswith("probit") and self.model.family != "heckoprobit"
        values = np.where(self.sample.selected, y != 0 if is_binary else y, np.nan)
        return self._add("outcome", self.model.outcome.name, values, self.model.outcome.depvar)

    def selected(self) -> str:
        assert self.model.selection is not None
        depvar = self.model.selection.depvar
        return self._add("selected", self.model.selection.name if depvar else "selected", self.sample.selected)

    def source(self, source: Source) -> str:
        """Lags and differences are written out, since the rows that they come from may not be in the sample."""
        return self._add(source, str(source), self.lookup(source), source)

    def regressors(self, equation: Equation) -> list[Regressor]:
        """A column for each coefficient, but for the constant and omitted terms."""
        rows = {row.term: row for row in self.result.rows if row.equation == equation.name}
        columns = [column for column in equation.regressors if not rows[column.name].omitted]
        self._refuse_certain_rows(equation)
        return [Regressor(column.name, self._column(column), rows[column.name].estimate) for column in columns]

    def offset(self, equation: Equation) -> str | None:
        values = equation.offset_values(self.lookup)
        if equation.offset:
            return self.source(Source(equation.offset))
        return None if values is None else self._add(("log", equation.name), f"log_{equation.exposure}", values)

    def weight(self) -> str:
        assert self.model.weight is not None and self.sample.weights is not None
        name = self.model.weight.expression
        return self._add("weight", name if name.isidentifier() else "weight", self.sample.weights)

    def identifier(self, name: str | None) -> str:
        """A cluster or panel variable. Text becomes whole numbers, as xtset needs them."""
        assert name is not None
        values = self.data[name].values[self.rows]
        if self.data[name].is_text or (values != np.round(values)).any():
            return self._add(("codes", name), name, np.unique(values, return_inverse=True)[1] + 1.0)
        return self.source(Source(name))

    def _column(self, column: Column) -> str:
        if len(column.parts) == 1 and column.parts[0].level is None:
            return self.source(column.parts[0].source)
        pieces = (f"{source}{'' if level is None else f'_{level}'}" for source, level in column.parts)
        return self._add(column, "_x_".join(pieces), column.values(self.lookup))

    def _refuse_certain_rows(self, equation: Equation) -> None:
        """Leaving out a term whose coefficient is infinite is right only if the rows that it decides are gone too."""
        for direction in equation.limits:
            moves = equation._replace(limits=(), offset=None, exposure=None).predict(
                np.array(direction), self.lookup, len(self.sample.y)
            )
            if (np.abs(moves[self.sample.selected]) > UNMOVED).any():
                self.refuse(f"a fit that keeps rows on which {equation.name} is predicted perfectly")

    def _add(self, key: Hashable, wanted: str, values: AnyArray, origin: Source | None = None) -> str:
        if key not in self._names:
            stem = re.sub(r"\W", "_", wanted, flags=0 if self.program == "Stata" else re.ASCII)
            if self.program != "Stata" and (not stem[0].isalpha() or stem in _R_WORDS.split()):
                stem = f"v_{stem}"
            candidates = (stem[:32] if n == 1 else f"{stem[:_LONGEST_STEM]}_{n}" for n in count(1))
            name = self._names[key] = next(each for each in candidates if each not in self._variables)
            variable = Variable.of(values)
            if origin is not None and not origin.shift and self.program == "Stata":
                original = self.data[origin.variable]
                variable = variable._replace(label=original.label, value_label=original.value_label)
            self._variables[name] = variable
        return self._names[key]


def _options_of(result: Result) -> Options:
    command, arguments = find_command(result.cmdline)
    if command.raw:  # bootstrap: or jackknife:
        command, arguments = find_command(partition_outside(arguments, ":")[1] or "")
    return parse_call(command, result.cmdline, arguments).options
