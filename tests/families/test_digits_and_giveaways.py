"""Keys have the digits that the sheet asks for, working can be followed, and no statement answers its own parts."""

import re

import pytest

from autograder.core.formula.evaluate import evaluate
from autograder.core.marking.key import key_answers
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.render.views import show_problem
from autograder.solver.working import worked_steps
from tests.families.variants import problem, variant
from tests.kinds.questions import custom, marked

DECIMAL = re.compile(r"\d+\.\d+")


def working(issued):
    return {each.step.id: each for each in worked_steps(issued)}


@pytest.mark.parametrize(("rules", "key"), [(1, "[0.047, 0.953]"), (2, "[0.0474, 0.953]")])
def test_shares_are_written_as_their_sheet_asks_and_three_decimals_stay_right(rules, key):
    issued = custom({"id": "part", "prompt": "Answer.", "answer": "softmax([0, 3])"}, rules=rules)
    assert key_answers(issued) == {"part": key}
    assert {marked(issued, text).status for text in ("[0.047, 0.953]", "[0.0474, 0.953]")} == {"correct"}


def test_a_matrix_product_shows_products_where_a_row_equals_a_column():
    issued = problem("attention", data={"x": [[1, 2], [0, 1]], "Wk": [[1, 0], [2, 1]]}, ask=["keys"])
    assert r"1 \cdot 1 + 2 \cdot 2" in working(issued)["keys"].lines[-2].tex.replace(r"\allowbreak ", "")


@pytest.mark.parametrize("name", ["naive-bayes", "naive-bayes-documents", "network-shapes"])
def test_each_cell_of_these_tables_has_working_of_its_own(name):
    assert all(part.working for part in show_problem(variant(name, 0), solution=True).parts)


def test_the_densities_shown_give_the_responsibilities():
    steps = working(variant("mixture-em", 0))
    for point in range(1, 5):
        densities = list(map(float, DECIMAL.findall(steps[f"densities.{point}"].answer)))
        shares = evaluate(steps[f"responsibility.{point}"].step.key[0])
        assert [each / sum(densities) for each in densities] == pytest.approx(shares, abs=3e-4)


def test_a_network_is_factorised_only_where_no_table_spells_it_out():
    for name, has_table in (("bayes-net", True), ("bayes-net-structure", False)):
        issued = variant(name, 0)
        assert any(isinstance(block, Table) for block in issued.statement) == has_table
        assert {"factorisation", "parameters"}.isdisjoint(part.id for part in issued.parts) == has_table
    assert not any(isinstance(block, Table) for block in problem("bayes-net", ask=["factorisation"]).statement)


@pytest.mark.parametrize(("length", "shown"), [(3, r"P(\neg B \mid A)"), (5, r"P(C = v_{2} \mid B = v_{1})")])
def test_a_sum_names_the_values_of_an_unobserved_variable(length, shown):
    names = "ABCDE"[:length]
    nodes = [{"name": name, "parents": names[at], "p": [0.8, 0.3]} for at, name in enumerate(names[1:])]
    data = {"nodes": [{"name": "A", "p": 0.4}, *nodes], "query": "A", "evidence": {names[-1]: True}}
    assert shown in working(problem("bayes-net", data=data))["joint.true"].lines[0].tex


def test_the_curves_to_choose_from_do_not_tell_the_means():
    issued = variant("gaussian-classifier", 0)
    (figure,) = (block for block in issued.statement if isinstance(block, Figure))
    assert {tuple(name for _, name in panel.x_ticks) for panel in figure.panels} == {("",)}
    assert all(float(number) < 1 for number in re.findall(r"\d+(?:\.\d+)?", figure.alt))
