"""Do-files, one-liners and stdin: reading, arguments, errors and limits."""

import json
from pathlib import Path

import pytest

from tests.support import ROOT, output, refusal, results, run, spawn


def do(script, *arguments, name="a.do"):
    Path(name).write_text(script, encoding="utf-8")
    return run(name, *arguments)


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("* it's; a \"comment\ndisplay 1 // 2\n// display 3", "1"),
        ("display 1 + /// why\n  2", "3"),
        ("display 1 + /* a /* nested */\n b */ 2", "3"),
        ("* display 1 ///\ndisplay 2\ndisplay 3", "3"),
        ("* display 1 /*\n*/ + 2\ndisplay 3", "3"),
        ('display "http://x // y /* z */;"', "http://x // y /* z */;"),
        ("display 2 * ///\n 3 ///\n * 4", "24"),
        ("#delimit ;\ndisplay 1\n + 1; * a\n b; display\n 3;\n#delimit cr\ndisplay 4", "2\n3\n4"),
        ("#d ;\nif 0 {; display 1; };\nelse {; display 2; };\n#d cr\ndisplay 3", "2\n3"),
        ("if 0 {\n display 1\n}\n// note\nelse if 1 { // note\n display 2\n}\nelse {\n display 3\n}", "2"),
        ("display 1\nexit\n} /* anything may follow", "1"),
        ("version 18\nclear all\nset more off, permanently\nset linesize 120\ncapture log close\ndisplay 1", "1"),
        ("local q quietly\n`q' {\n display 1\n}\nlocal q\n`q' {\n display 2\n}", "2"),
    ],
)
def test_reading(script, printed):
    assert do(script) == (0, printed + "\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_do_files_as_people_save_them(encoding, line_end):
    raw = line_end.join(["* Gehälter – März", "display ///", '"größe"']).encode(encoding)
    Path("a.DO").write_bytes(raw)
    assert run("a.DO").stdout == run(stdin=raw).stdout == "größe\n"


def test_semicolons_end_commands_only_on_the_command_line():
    assert output('display "a;b"; display 2 // c; display 3\n* d; display 4') == "a;b\n2\n"
    assert run("display", "1;", "display", "2").stdout == "1\n2\n"
    done = do("display 1;")
    assert done.status == 2
    assert "#delimit" in done.stderr


def test_arguments():
    script = "args year place\ndisplay `year' + 1 \"|`place'|`3'|\" `\"`0'\"'"
    expected = '1976|New York||1975 "New York"\n'
    assert do(script, "1975", "New York", name="my lab.do").stdout == expected
    assert run("do", "my lab.do", "1975", "New York").stdout == expected
    assert output('do "my lab" 1975 "New York"') == expected
    assert do("display `1'", "7").stdout == output("a.do 7") == "7\n"


def test_do_run_and_include_differ_in_macros_and_output():
    Path("b.do").write_text('display "in `x\'"\nlocal x changed\nglobal g set\nexit\ndisplay 0')
    shown = 'display "`x\' $g"'
    assert output(f"local x own; do b; {shown}") == "in \nown set\n"
    assert output(f"local x own; run b; {shown}") == "own set\n"
    assert output(f"local x own; include b.do; {shown}") == "in own\nchanged set\n"


def test_errors_name_the_innermost_file_and_line():
    Path("b.do").write_text("/* two\nlines */\nforeach v in educ nothing {\n  regress lwage ///\n `v'\n}")
    done = do("sysuse mroz\ndo b")
    assert done.status == 1
    assert done.stderr.startswith("b.do, line 4: variable nothing not found")
    assert run(stdin="\n\nnonsense").stderr.startswith("stdin, line 3:")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\nif 1 {\ndisplay 1", "line 2: the block"),
        ("display 1\n}", "line 2: } closes no block"),
        ("display 1\n* data/*.csv\ndisplay 2", "line 2: the comment"),
        ("display 1\nelse display 2", "else follows no if"),
        ("foreach x in a\n{\n}", "{ is missing"),
        ("display 1 {\n}", "does not take a block"),
        ("display “a”", "curly quotes"),
        ("if 1 = 1 display 1", "=="),
        ("continue", "outside a loop"),
        ("set level 0.9", "between 10 and 99.99"),
    ],
)
def test_malformed_scripts(script, message):
    done = do(script)
    assert done.status == 2
    assert message in done.stderr


def test_exit_codes_and_nostop():
    assert "r(459)" in refusal("exit 459", 1)
    Path("b.do").write_text("nonsense\ndisplay 1\nexit, STATA")
    assert output("do b, nostop; display 2") == "1\n"


def test_a_do_file_cleans_up_even_when_it_fails():
    Path("b.do").write_text(
        "tempvar v\ntempname s\ngenerate `v' = 1\nscalar `s' = 1\nglobal s `s'\n"
        "preserve\nkeep in 1/5\ntempfile f\nsave `f'\nglobal f `f'\nerror 9"
    )
    script = "sysuse mroz; capture do b; assert _rc == 9 & _N == 753 & c(k) == 22"
    shown = output(f'{script}; capture confirm scalar $s; display _rc "$f"').splitlines()[-1]
    assert shown.startswith("111")
    assert not Path(shown[3:]).parent.exists()


def test_stdin_is_the_data_with_a_dash():
    assert spawn("-d", "-", "display _N", input="x\n1\n2\n").stdout.endswith("2\n")
    done = spawn("-d", "-", input="x\n1\n2\n")
    assert done.status == 2
    assert "no commands" in done.stderr


def test_cd_does_not_move_the_json():
    assert run("--json", "fit.json", "sysuse mroz; mkdir out; cd out; regress lwage educ; save copy").status == 0
    assert Path("out/copy.dta").exists()
    assert len(json.loads(Path("fit.json").read_text())["results"]) == 1
    output("erase out/copy.dta")
    assert "r(601)" in refusal("erase out/copy.dta", 1)
    assert "r(170)" in refusal("cd nowhere", 1)


def test_a_log_has_commands_results_and_the_last_error():
    script = "log using lab\ndisplay 6*7\nlog off\ndisplay 77\nlog on\nquietly display 9*9\nnonsense"
    Path("a.do").write_text(script)
    assert run("--json", "-", "a.do").status == 2
    log = Path("lab.log").read_text()
    assert ". display 6*7\n42\n" in log
    assert "77" not in log
    assert "81" not in log
    assert log.endswith("r(199);\n")
    assert "r(602)" in refusal("log using lab", 1)
    output("log using lab, append; display 5")
    assert Path("lab.log").read_text() == log + "\n. display 5\n5\n"


@pytest.mark.parametrize(
    "script",
    [
        "do a.do",
        "include a.do",
        "if 1 {\n" * 60 + "}\n" * 60,
        "quietly " * 300 + "display 1",
        "global a \\$a\ndisplay $a",
        "display " + "`" * 60 + "'" * 60,
        "display " + "(" * 200 + "1" + ")" * 200,
        "matrix A = " + "(" * 200 + "1" + ")" * 200,
        "local a x\nforvalues i = 1/99 {\nlocal a `a'`a'\n}",
        "global a0 \"\"\nforvalues i = 1/40 {\nglobal a`i' \\${a`=`i'-1'}\\${a`=`i'-1'}\n}\ndisplay $a40",
        "set obs 1e12",
        "matrix A = J(1e6, 1e6, 0)",
    ],
    ids=range(12),
)
def test_limits(script):
    done = do(script)
    assert done.status in (1, 2)
    assert any(words in done.stderr for words in ("more than", "limit", "at most"))


def test_binary_files_and_folders_are_no_do_files():
    Path("data.do").write_bytes(b"\x00\x01\x02")
    Path("folder.do").mkdir()
    assert "not a text file" in refusal("data.do", 1)
    assert "cannot read" in refusal("folder.do", 1)
    assert "not found" in refusal("absent.do", 1)


def test_the_lab():
    done = run(ROOT / "sample_data" / "lab.do")
    assert (done.status, done.stderr) == (0, "")
    commands = [result["command"] for result in results(f'do "{ROOT / "sample_data" / "lab.do"}"')]
    assert {"regress", "probit", "heckman", "margins"} <= set(commands)


def test_log_lists_the_open_logs():
    assert output("log using a; log using b, name(b); log").count("(on)") == 2
