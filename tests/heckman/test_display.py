"""The printed table's layout, and the options and settings that change it."""

import pytest

from tests.support import fit, output, refusal, results


@pytest.mark.parametrize("model", ["heckman lnwage {0}, select(working = kids {0})", "xtprobit working {0}, id(id)"])
@pytest.mark.parametrize("name", ["x", "years_of_work_experience"])
def test_the_test_under_a_table_ends_at_its_edge(model, name):
    *_, rule, test = output(f"sysuse panel_wages; rename exper {name}; {model.format(name)}").splitlines()
    assert " Prob >" in test
    assert len(test) == len(rule) == 66 + max(len(name), 12)
