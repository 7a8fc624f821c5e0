"""The command line: its options and exit statuses."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from heckcli import __version__
from heckcli.errors import HeckError, reported_as_errors

SUMMARY = "Sample-selection models from the command line, in Stata's syntax."
EXAMPLES = (
    "heckcli -d wages.csv 'heckman lnwage educ exper, select(working = married kids) twostep'",
    "heckcli --json fit.json 'sysuse mroz; heckman lwage educ, select(inlf = educ age kidslt6)'",
    "heckcli analysis.do 1975",
    "heckcli help heckman",
)
EXIT_STATUSES = {
    0: "Everything ran.",
    1: "The data or files do not allow it.",
    2: "A command is malformed or unknown, or has an option that is not supported.",
    3: "There is no valid estimate.",
    129: "The terminal was closed.",
    130: "Interrupted by Ctrl-C.",
}

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None, add_completion=True)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"heckcli {__version__}")
        raise typer.Exit


def _complete_file(incomplete: str) -> list[str]:
    folder, slash, start = incomplete.rpartition("/")
    entries = (path for path in Path(folder + slash).glob("*") if path.name.startswith(start))
    return sorted(folder + slash + path.name + "/" * path.is_dir() for path in entries)


def _complete_word(incomplete: str) -> list[str]:
    from heckcli.commands.registry import all_commands

    names = sorted({command.name.split()[0] for command in all_commands()})
    files = [name for name in _complete_file(incomplete) if name.lower().endswith((".do", "/"))]
    return [name for name in names if name.startswith(incomplete)] + files


def _file_option(*names: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(*names, metavar="FILE", help=help, autocompletion=_complete_file)


@app.command(help=SUMMARY, add_help_option=False)
def heckcli(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SCRIPT",
            help="Commands separated by ; or a do-file and its arguments. With none: a prompt, or a do-file on stdin.",
            autocompletion=_complete_word,
            show_default=False,
        ),
    ] = None,
    data: Annotated[str | None, _file_option("--data", "-d", help="Load this data first; - is CSV on stdin.")] = None,
    json: Annotated[str | None, _file_option("--json", help="Write every result as JSON; - is stdout.")] = None,
    latex: Annotated[str | None, _file_option("--latex", help="Write every result as LaTeX; - is stdout.")] = None,
    depfile: Annotated[
        str | None, _file_option("--depfile", help="Write a make rule from the run's outputs to its inputs.")
    ] = None,
    skip_unsupported: Annotated[
        bool, typer.Option("--skip-unsupported", help="Skip unknown commands that are known not to change the data.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=1024, metavar="N", help="Processes for the bootstrap and the jackknife.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the replications to this dask.distributed cluster.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
    show_help: Annotated[bool, typer.Option("--help", "-h", help="Show this help, or a command's, and exit.")] = False,
) -> None:
    if show_help:
        raise typer.Exit(_show_help(context, " ".join(words or [])))
    from heckcli.commands.files.loading import load_data_option
    from heckcli.interpreter import execute, run_words
    from heckcli.outputs import Outputs
    from heckcli.report.console import Console
    from heckcli.session import Session

    outputs = Outputs(json, latex, depfile)
    session = Session(Console(silent=outputs.uses_stdout), execute)
    session.skip_unsupported, session.jobs, session.scheduler = skip_unsupported, jobs, scheduler
    try:
        with reported_as_errors():
            outputs.prepare(session)
            if data is not None:
                load_data_option(session, data)
            run_words(session, words or [])
            sys.stdout.flush()  # a failure to print must come before any file is written
            outputs.write(session)
            sys.stdout.flush()
    except HeckError as error:
        print(error, file=sys.stderr)
        outputs.write_failure(session, error)
        raise typer.Exit(error.exit_status) from None


def _show_help(context: typer.Context, subject: str) -> int:
    from heckcli.commands.system.help import command_index, help_text

    examples = "\n".join(f"  {example}" for example in EXAMPLES)
    try:
        print(help_text(subject) if subject else f"{context.get_help()}\n\nExamples:\n{examples}\n\n{command_index()}")
    except HeckError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    return 0
