"""The command line's own behaviour: help, exit statuses and streams."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from heckcli import __version__
from heckcli.commands.registry import all_commands
from tests.support import COMMAND, ENVIRONMENT, output, run, spawn

FIT = "sysuse wages; heckman lnwage educ exper, select(working = married kids)"


def test_help_shows_every_command_and_option():
    index = run("--help").stdout
    for command in all_commands():
        assert f"  {command.name}" in index
        page = output(f"help {command.name}")
        assert all(option.usage in page for option in command.options)
    assert run("heckman", "--help").stdout == output("help heckman")
    assert run("--version").stdout == f"heckcli {__version__}\n"


def test_words_are_joined_into_one_script():
    assert run(*FIT.split()).stdout == output(FIT)


def test_json_on_stdout_keeps_the_results_before_an_error():
    done = spawn("--json", "-", f"{FIT}; regress nothing")
    document = json.loads(done.stdout)
    assert (done.status, len(document["results"]), document["error"]["code"]) == (1, 1, 111)
    assert "Traceback" not in done.stderr


def test_an_ascii_locale_prints_any_name():
    Path("data.csv").write_text("löhn,x\n1,2\n2,3\n4,3\n", encoding="utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = spawn("-d", "data.csv", "regress löhn x", env=ENVIRONMENT | locale)
    assert (done.status, done.stderr) == (0, "")
    assert "löhn |" in done.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_and_writes_no_file():
    with Path("/dev/full").open("w") as full:
        done = spawn("--json", "fit.json", FIT, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.status == 1
    assert "No space left" in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("fit.json").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("close", 1), ("interrupt", 130)])
def test_a_closed_pipe_or_ctrl_c_ends_quietly(stop, status):
    words = [*COMMAND, "--json", "fit.json", ";".join([FIT] * 500)]
    with subprocess.Popen(words, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close() if stop == "close" else process.send_signal(signal.SIGINT)
        if stop == "interrupt":
            process.stdout.read()
        assert process.stderr.read() == ("" if stop == "close" else "interrupted\nr(1);\n")
    assert process.returncode == status
    assert not Path("fit.json").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("inherited", "status"), [(signal.SIG_DFL, 129), (signal.SIG_IGN, 0)], ids=["plain", "nohup"])
def test_a_closed_terminal_leaves_no_scratch_file(inherited, status):
    script = "sysuse mroz; tempfile t; quietly save `t'; forvalues i = 1/9 { capture noisily list }"
    Path("scratch").mkdir()
    with subprocess.Popen(
        [*COMMAND, script],
        env=ENVIRONMENT | {"TMPDIR": str(Path("scratch").resolve())},
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, inherited),
    ) as process:
        process.stdout.read(10_000)
        assert any(Path("scratch").iterdir())
        process.send_signal(signal.SIGHUP)
        process.stdout.read()
    assert process.returncode == status
    assert not any(Path("scratch").iterdir())


def test_the_shell_completes_commands_and_files():
    Path("wages.csv").touch()
    for typed, expected in (("heckcli heckm", "heckman"), ("heckcli -d wa", "wages.csv")):
        request = {"_HECKCLI_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        assert spawn(env=ENVIRONMENT | request).stdout.split() == [expected]
