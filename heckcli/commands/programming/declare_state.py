"""The commands for settings, folders and logs."""

from heckcli.commands.declaration import Command
from heckcli.language.options import Option

STATE = (
    Command(
        "clear",
        "programming.state:clear",
        "Drop the data; with all, also scalars, matrices and estimates",
        "[all | matrix | results]",
        examples=("sysuse mroz; clear all",),
    ),
    Command(
        "preserve",
        "programming.state:preserve",
        "Keep a copy of the data until restore or the do-file's end",
        examples=("sysuse mroz; preserve; clear; restore; display _N",),
    ),
    Command(
        "restore",
        "programming.state:restore",
        "Bring back the preserved data",
        options=(
            Option("not", "keep the present data and forget the copy"),
            Option("PREServe", "keep the copy for another restore"),
        ),
        examples=("sysuse mroz; preserve; restore, not",),
    ),
    Command("set OBs", "programming.state:set_obs", "Add empty rows until there are #", "#", examples=("set obs 100",)),
    Command(
        "set SEed",
        "programming.state:set_seed",
        "Seed the random numbers",
        "#",
        description="The same seed gives the same draws again, but not Stata's draws.",
        examples=("set seed 1975",),
    ),
    Command(
        "set Level",
        "programming.state:set_level",
        "Set the confidence level, in percent, of commands that are given no level()",
        "#",
        (Option("PERManently", "accepted only with 95, since the setting ends with the run"),),
        description="c(level) holds it. estat bootstrap and marginsplot keep the level of the result that they show.",
        examples=("sysuse mroz; set level 90; regress lwage educ",),
    ),
    Command(
        "set varabbrev",
        "programming.state:set_varabbrev",
        "Allow or forbid abbreviated variable names",
        "on | off",
        (Option("PERManently", "accepted; the setting still ends with the run"),),
        examples=("set varabbrev off",),
    ),
    Command(
        "set",
        "programming.state:set_",
        "Accept a setting that changes no result, such as more or linesize",
        "name value",
        examples=("set more off",),
        raw=True,
    ),
    Command(
        "discard",
        "programming.state:do_nothing",
        "Accept Stata's housekeeping: discard, cls, more, pause, program drop",
        "[anything]",
        aliases=("cls", "more", "pause", "PRogram drop"),
        examples=("cls; program drop _all",),
        raw=True,
    ),
    Command(
        "which", "programming.state:which", "Stop unless heckcli has a command", "command", examples=("which heckman",)
    ),
    Command(
        "cd",
        "programming.folders:cd",
        "Change the current folder, or show it",
        "[folder]",
        aliases=("chdir", "pwd"),
        description="The files named by --json, --latex and --depfile stay relative to the folder where the run began.",
        examples=("mkdir tables; cd tables; pwd",),
        raw=True,
    ),
    Command(
        "mkdir", "programming.folders:mkdir", "Create a folder", "folder", examples=("capture mkdir tables",), raw=True
    ),
    Command(
        "erase",
        "programming.folders:erase",
        "Delete a file",
        "filename",
        aliases=("rm",),
        examples=("log using scratch; log close; erase scratch.log",),
        raw=True,
    ),
    Command(
        "log",
        "programming.folders:log",
        "Copy the commands and their output to a file",
        "[using filename]",
        (
            Option("replace", "overwrite the file"),
            Option("APPend", "add to the file"),
            Option("Text", "write plain text (the default), with the extension .log"),
            Option("Smcl", "write a .smcl file for Stata's viewer"),
            Option("name(logname)", "name the log, so that several can be open"),
        ),
        aliases=("log Query",),
        examples=("log using lab, replace; display 1; log close",),
    ),
    Command(
        "log Close",
        "programming.folders:switch_log",
        "Close a log",
        "[logname | _all]",
        examples=("capture log close",),
    ),
    Command(
        "log OFf", "programming.folders:switch_log", "Pause a log", "[logname]", examples=("log using paused; log off",)
    ),
    Command(
        "log on",
        "programming.folders:switch_log",
        "Resume a log",
        "[logname]",
        examples=("log using resumed; log off; log on",),
    ),
)
