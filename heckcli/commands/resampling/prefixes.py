"""The prefixes bootstrap: and jackknife:, which stand for the vce() of the same name."""

from heckcli.commands.declaration import Call, parse_call
from heckcli.commands.estimators.variance import LIKELIHOOD_KINDS, read_variance
from heckcli.commands.registry import find_command, handler_of
from heckcli.errors import UsageError
from heckcli.language.options import Options, parse_options
from heckcli.language.scanning import excerpt, partition_outside
from heckcli.session import Session


def resample(session: Session, call: Call) -> None:
    kind = call.command.name
    prefix, line = partition_outside(call.main, ":")
    if not line:
        raise UsageError(f"{kind} needs a colon and a command", f"Syntax: {kind} {call.command.syntax}")
    statistics, text = partition_outside(prefix, ",")
    if statistics not in ("", "_b"):
        hint = "It resamples every coefficient. For a function of them, follow it with nlcom or margins."
        raise UsageError(f"{kind} does not take the statistics {excerpt(statistics)}", hint)
    command, arguments = find_command(line)
    if not command.estimator or not any(option.name == "vce" for option in command.options):
        hint = (
            f"Put any other prefix before {kind}. After a fit with vce({kind}), margins and nlcom use its covariance."
        )
        raise UsageError(f"{kind} needs an estimation command, not {command.name}", hint)
    own = parse_options(text or "", call.command.options, kind).given
    inner = parse_call(command, call.line, arguments, call.by)
    given = _without_sandwich(session, inner)
    if (level := own.pop("level", None)) and given.setdefault("level", level) != level:
        raise UsageError("option level() is given twice", "Keep one of them.")
    suboptions = " ".join(f"{name}({values[0]})" if values[0] else name for name, values in own.items())
    options = Options(given | {"vce": [f"{kind}, {suboptions}"]})
    handler_of(command)(session, inner._replace(options=options))


def _without_sandwich(session: Session, call: Call) -> dict[str, list[str]]:
    """The command's options. Resampling takes the place of robust errors, and takes over their clusters."""
    variance = read_variance(call, session.data, (*LIKELIHOOD_KINDS, "ols", "CONVENTional", "ANAlytic"))
    if "vce" in call.options and variance.kind not in ("robust", "cluster"):
        raise UsageError(f"vce({variance.kind}) cannot be combined with a resampling prefix", "Keep one of them.")
    given = {name: values for name, values in call.options.given.items() if name != "robust"}
    return given | {"cluster": [variance.cluster]} if variance.cluster else given
