"""by, xi, capture and unsupported commands."""

import pandas as pd
import pytest

from heckcli.commands.programming import unsupported
from heckcli.commands.registry import all_commands
from tests.support import ROOT, fit, output, refusal, results, run

MROZ = ROOT / "sample_data" / "mroz.csv"


def test_by_fits_each_group():
    fits = results("bysort city: regress lwage educ if age > 35", MROZ)
    for city, result in enumerate(fits):
        assert result.b == pytest.approx(fit(f"regress lwage educ if age > 35 & city == {city}", MROZ).b)
    assert [result["macros"]["by"] for result in fits] == ["city = 0", "city = 1"]
    assert "-> city = 1" in output("by city, sort: regress lwage educ", MROZ)
    assert output("bysort city: quietly regress lwage educ", MROZ) == ""


def test_by_stores_a_fit_for_each_group():
    script = "bysort city: eststo: quietly regress lwage educ; estimates restore est1; display e(N)"
    assert output(script, MROZ).splitlines()[-1] == "154"


def test_by_counts_within_groups():
    frame = pd.DataFrame({"g": ["b", "a", "b", "a"], "t": [2, 2, 1, 1], "expected": [22, 12, 21, 11]})
    output('bysort g (t): generate n = _n + 10*(1 + (g == "b")); assert n == expected; by g: assert _N == 2', frame)


@pytest.mark.parametrize("prefix", ["", "jackknife:"])
def test_by_takes_lags_from_other_groups_and_counts_rows_within_its_own(prefix):
    panel = "sysuse panel_wages; xtset id year; generate lag = L.lnwage; bysort year (id): generate row = _n"
    fits = results(f"{panel}; by year: {prefix} regress lnwage L.lnwage if _n <= 60 & L.working == 1")
    years = [result["macros"]["by"].replace("=", "==") for result in fits]
    plain = results(panel + "".join(f"; regress lnwage lag if row <= 60 & {year}" for year in years))
    assert len(fits) > 1
    for grouped, alone in zip(fits, plain, strict=True):
        assert list(grouped.b.values()) == pytest.approx(list(alone.b.values()))


def test_by_judges_every_group_by_the_results_from_before_it():
    frame = pd.DataFrame({"g": [1, 1, 1, 2, 2, 2], "x": [1, 7, 9, 2, 6, 7], "y": [1, 3, None, 2, 5, 4]})
    output("summarize x; by g: summarize x if x > r(mean); assert r(mean) == 6.5 & _N == 6", frame)
    script = "regress y x; by g: count if e(sample); assert r(N) == 3; count if e(sample); assert r(N) == 5"
    output(f"{script}; by g: regress y if e(sample); assert e(sample) == (g == 2)", frame)
    assert "2. | 6 |" in output("by g: list x if _n == 2", frame)


def test_by_passes_over_groups_without_observations():
    done = run("bysort inlf: regress lwage educ", data=MROZ)
    assert done.status == 0
    assert "inlf = 0" in done.stderr
    assert "r(2000)" in refusal("bysort inlf: regress lwage educ if age > 99", 1, MROZ)


def test_by_refusals():
    assert "r(5)" in refusal("by city: regress lwage educ", 1, MROZ)
    assert "r(190)" in refusal("bysort city: display 1", 2, MROZ)
    assert "r(190)" in refusal("bysort city: regress lwage educ in 1/9", 2, MROZ)
    assert "with by" in refusal("bysort city: jackknife: heckman lwage, select(inlf = age) mills(m)", 2, MROZ)


@pytest.mark.parametrize(
    "failing",
    [
        "bysort age: generate x = nothing",
        "xi: regress lwage i.city nothing",
        "bysort inlf: heckman lwage educ, select(inlf = age) mills(m)",
    ],
)
def test_a_failed_prefix_leaves_the_data_and_no_result(failing):
    script = f"generate row = _n; capture {failing}; assert _rc; assert row == _n & c(k) == 23"
    assert results(script, MROZ) == []


@pytest.mark.parametrize(
    "failing",
    [
        "probit inlf nothing",
        "probit inlf, nonsense",
        "by age: probit inlf educ",
        "xi: probit inlf i.nothing",
        "logit inlf",
    ],
)
def test_a_failed_estimator_leaves_no_estimates(failing):
    assert "r(301)" in refusal(f"regress lwage educ; capture {failing}; display _b[educ]", 1, MROZ)


def test_capture_warns_of_an_unknown_command():
    done = run("capture rowsort a b; display _rc")
    assert done.stdout == "199\n"
    assert "rowsort" in done.stderr
    assert "r(111)" in run("capture noisily display nothing").stderr


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("i.kidslt6", "i.kidslt6", "_Ikidslt6_1 _Ikidslt6_2"),
        ("i.city*educ", "i.city##c.educ", "_Icity_1 educ _IcitXeduc_1"),
        ("i.city|educ", "educ 1.city#c.educ", "educ _IcitXeduc_1"),
        ("i.city*i.old", "i.city##i.old", "_Icity_1 _Iold_1 _IcitXold_1_1"),
        ("i.place", "i.city", "_Iplace_2"),
    ],
)
def test_xi_agrees_with_factor_variables(old, new, names):
    setup = 'drop if kidslt6 == 3; generate old = age > 40 if age < 59; generate place = cond(city, "town", "farm")'
    ours, theirs = results(f"{setup}; xi: regress lwage {old}; regress lwage {new}", MROZ)
    assert list(ours.b.values()) == pytest.approx(list(theirs.b.values()))
    assert list(ours.b) == [f"lwage:{name}" for name in [*names.split(), "_cons"]]


def test_xi_replaces_only_its_own_variables():
    script = (
        'generate _Income = 1; xi i.city; xi, prefix(_K) noomit i.city; xi i.inlf; unab new : _I* _K*; display "`new\'"'
    )
    assert output(script, MROZ).splitlines()[-1] == "_Income _Iinlf_1 _Kcity_0 _Kcity_1"


def test_char_chooses_the_level_that_xi_omits():
    assert list(fit("char city[omit] 1; xi: regress lwage i.city", MROZ).b) == ["lwage:_Icity_0", "lwage:_cons"]
    assert "lwage:_Icity_0" in fit("char _dta[omit] prevalent; xi: regress lwage i.city", MROZ).b
    assert "never has" in refusal("char city[omit] 5; xi i.city", 1, MROZ)


def test_unknown_commands_stop_the_run():
    assert "--skip-unsupported" in refusal("histogram age", 2, MROZ)
    assert "heckman" in refusal("heckmann lwage", 2)


def test_skipping_is_visible_and_counted():
    script = "ssc install estout\nquietly hist age\ngraph export a.png\nbysort city: ttest age = 40\nregress lwage educ"
    done = run("--skip-unsupported", script, data=MROZ)
    assert done.status == 0
    assert "line 2: skipped 'hist age'" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("warning: skipped 4 unsupported commands")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("xtreg lwage educ, fe; test educ", 1, "r(301)"),
        ("rowsort age educ", 2, "rowsort"),
        ("lowess lwage age, gen(smooth)", 2, "changes data"),
        ("reghdfe lwage educ, absorb(fe = age)", 2, "changes data"),
        ("shell echo", 2, "shell"),
        ("!echo", 2, "shell"),
    ],
)
def test_what_skipping_does_not_hide(line, status, message):
    done = run("--skip-unsupported", f"regress lwage educ; {line}", data=MROZ)
    assert done.status == status
    assert message in done.stderr


def test_no_supported_command_is_listed_as_skipped():
    listed = f"{unsupported.GRAPHS} {unsupported.ESTIMATORS} {unsupported.REPORTS}".lower().split()
    assert not set(listed) & {command.name for command in all_commands()}


def test_capture_inside_by():
    assert output("set obs 4; generate g = _n > 1; by g: capture generate n = _N; display n[4]").endswith("3\n")


@pytest.mark.parametrize("use", ["r(c_1)", "0`r(c_1)'"])
def test_a_result_of_a_skipped_command_is_not_missing_in_silence(use):
    done = run("--skip-unsupported", f"sysuse mroz; centile wage; drop if wage > {use}")
    assert "r(c_1) is missing, because centile was skipped" in done.stderr


def test_a_lacking_data_command_names_its_substitute():
    done = run("--skip-unsupported", "sysuse mroz; xtile q = wage, nq(4)")
    assert done.status == 2
    assert "cut(x), group(4)" in done.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("regress x [fweight=w]", "w is -1 in row 5"),
        ("summarize x [fweight=abs(w)^0.5]", "is 1.41421 in row 6"),
        ("regress x s", 'row 6 holds "unknown"'),
        ("summarize x [aweight=s]", 'row 6 holds "unknown"'),
    ],
)
def test_errors_under_by_number_the_rows_of_all_the_data(command, message):
    columns = {"g": [1, 1, 1, 2, 2, 2], "x": range(6), "w": [1, 1, 1, 1, -1, 2], "s": [1, 2, 4, 3, 1, "unknown"]}
    assert message in refusal(f"by g: {command}", 1, pd.DataFrame(columns))


def test_a_saved_fit_under_by_keeps_to_its_group():
    load = 'sysuse mroz; generate kind = cond(age > 42, "older, or so", ""); label define c 1 Town; label values city c'
    output(f"{load}; save wages")
    assert run("--json", "fits.json", "use wages; bysort city kind: probit inlf educ if age < 55").status == 0
    for number, group in ((1, "!city & age <= 42"), (4, "city & age > 42")):
        saved = results(f"use wages; estimates use fits.json, number({number}); margins, dydx(educ)")[-1]
        direct = results(f"use wages; probit inlf educ if age < 55 & {group}; margins, dydx(educ)")[-1]
        assert (saved["n"], saved.notes) == (direct["n"], {})
        assert saved.b == pytest.approx(direct.b)


@pytest.mark.parametrize(
    ("condition", "change", "message"),
    [
        ("if _n < 99", "", "by their place"),
        ("", "drop city", "not one group"),
        ("", 'label define c 0 "1"; label values city c', "not one group"),
    ],
)
def test_a_saved_fit_under_by_is_refused_rows_that_are_in_doubt(condition, change, message):
    output(f"bysort city (age): regress hours educ {condition}; estimates save fit", MROZ)
    assert message in refusal(f"estimates use fit; {change}; margins", 1, MROZ)
    output(f"estimates use fit; {change}; margins if age < 40, noesample", MROZ)
