"""The printed table's layout, and the options and settings that change it."""

import pytest

from tests.support import fit, output, refusal, results


@pytest.mark.parametrize("model", ["heckman lnwage {0}, select(working = kids {0})", "xtprobit working {0}, id(id)"])
@pytest.mark.parametrize("name", ["x", "years_of_work_experience"])
def test_the_test_under_a_table_ends_at_its_edge(model, name):
    *_, rule, test = output(f"sysuse panel_wages; rename exper {name}; {model.format(name)}").splitlines()
    assert " Prob >" in test
    assert len(test) == len(rule) == 66 + max(len(name), 12)


LABELLED = (
    'sysuse mroz; label define place 0 "country" 1 "metropolitan area"; label values city place; generate twin = educ'
)
MODEL = "heckman lwage educ twin i.city##c.exper, select(inlf = age city#c.educ) twostep"


def stubs(options):
    lines = output(f"{LABELLED}; {MODEL} {options}").splitlines()
    return [line.partition("|")[0].strip() for line in lines if " |" in line][1:]


def test_display_options_choose_the_rows_and_their_names():
    usual = stubs("")
    assert stubs("nobaselevels") == usual
    assert stubs("vsquish") == [stub for stub in usual if stub] != usual
    assert stubs("noomitted") == [stub for stub in usual if stub != "twin"] != usual
    assert stubs("nofvlabel") == [{"country": "0", "metropolitan area": "1"}.get(stub, stub) for stub in usual]
    assert stubs("base vsquish")[3:9] == [
        "city",
        "country",
        "metropolitan area",
        "exper",
        "city#c.exper",
        "metropolitan area",
    ]
    assert "cannot be combined" in refusal(f"{LABELLED}; {MODEL} base nobase", 2)


def test_a_base_level_is_0_or_a_ratio_of_1():
    assert " 0  |          0  (base)" in output("sysuse mroz; regress lwage i.city, baselevels")
    assert " 0  |          1  (base)" in output("sysuse mroz; poisson kidslt6 i.city, baselevels irr")
    assert "0 0  |          0  (base)" in output("sysuse mroz; regress age city#inlf, baselevels").replace("#", " ")


def test_nolstretch_keeps_the_usual_width():
    text = output(f"{LABELLED}; {MODEL} nolstretch first")
    assert max(map(len, text.splitlines())) == 78
    assert "metropoli~a  |" in text
    assert "    c.exper# |\n     c.exper |" in output("sysuse mroz; regress lwage c.exper#c.exper, nolstretch")


def test_display_options_hold_for_a_replay_and_leave_the_results_alone():
    text = output(f"{LABELLED}; quietly {MODEL}; heckman, noheader noomitted")
    assert "Number of obs" not in text
    assert "(omitted)" not in text
    plain, styled = results(f"{LABELLED}; {MODEL}; {MODEL} noheader noomitted base; export code using fit.do")
    assert plain.rows == styled.rows


def test_set_level_is_the_default_of_later_commands():
    commands = "probit inlf educ, {0}; margins, {0}; lincom educ, {0}; leebounds lwage city, {0}"
    given = results(f"sysuse mroz; {commands.format('level(90)')}")
    default = results(f"sysuse mroz; set level 90; assert c(level) == 90 & $S_level == 90; {commands.format('')}")
    assert [result.rows for result in default] == [result.rows for result in given]
    assert fit("sysuse mroz; set level 90; regress lwage, level(99)")["level"] == 99
    assert output("sysuse mroz; quietly regress lwage; set level 80; regress; esttab, ci").count("80%") == 2
    assert "outlasts" in refusal("set level 90, permanently", 2)
