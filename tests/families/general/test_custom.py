import math
import pickle
import re

import numpy as np
import pytest
import tomllib

from autograder.bank.source import source_of
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.solver.working import worked_steps
from tests.families.general.own_problems import custom, marked
from tests.marks import values_of
from tests.places import manual

GUIDE = manual("custom.md")
EXAMPLE = tomllib.loads(re.search("(?s)```toml\n(.*?)```", GUIDE)[1])


@pytest.mark.parametrize("seed", range(5))
def test_the_guides_example_agrees_with_numpy_and_is_generated_with_its_variables_fixed(seed):
    source = source_of(EXAMPLE, "guide")
    problem = source.issue(seed)
    x, new = (problem.data["variables"][name] for name in ("x", "new"))
    z = (new - np.mean(x)) / np.std(x)
    wanted = {"mu": np.mean(x), "sigma": np.std(x), "z": z, "unusual": "yes" if abs(z) > 2 else "no", "leak": None}
    assert values_of(problem) == pytest.approx(wanted)
    assert len(set(x)) == 4 and abs(new - np.mean(x)) >= 2
    fixed = source_of(tomllib.loads(source.problem_file(problem)), "fixed")
    assert source.random and not fixed.random
    assert fixed.issue(99) == problem == pickle.loads(pickle.dumps(source)).issue(seed)


def test_parts_follow_through_and_name_mistakes():
    variables = {"measure": {"word": "weights"}, "x": [60, 60, 80, 80], "new": 89, "total": "x1 + x2 + x3 + x4"}
    problem = source_of({**EXAMPLE, "data": {**EXAMPLE["data"], "variables": variables}}, "guide").issue()
    parts = marked(problem, mu="70", sigma="5", z="3.8", unusual="yes", leak="Because.")
    statuses = ["correct", "incorrect", "follow_through", "follow_through", "manual"]
    assert [part.status for part in parts.values()] == statuses
    assert marked(problem, sigma="11.547")["sigma"].mistake == "n-1"
    assert problem.points == 6


def test_hundreds_of_parts_each_keep_their_own_tolerance():
    problem = custom(*({"answer": "1/3", "tolerance": {"abs": 0.1} if n % 2 else {}} for n in range(200))).issue()
    parts = marked(problem, **{f"part{n}": "0.4" for n in range(200)})
    assert [part.status for part in parts.values()] == ["incorrect", "correct"] * 100


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        ({"options": ["1/2", "0.5", "a"], "answer": "1/2"}, "1/2", "0.5"),
        ({"options": ["a", "b"], "answer": "a"}, "a", "b"),
        ({"options": ["+1", "-1"], "answer": 1}, "+1", "-1"),
        ({"options": [True, False], "answer": False}, "false", "true"),
        ({"options": ["p", "q", "r"], "answer": "p", "also": ["q"]}, "q", "r"),
        ({"kind": "set", "options": ["p", "q", "r"], "answer": ["p", "q"]}, "q, p", "p, q, r"),
        ({"kind": "set", "answer": [1, "a"]}, "3, 1", "2"),
        ({"kind": "set", "answer": []}, "none", "2"),
        ({"answer": "dot(M, v)"}, "[17, 39]", "[23, 34]"),
        ({"answer": "M21 + v_2 + dot(M1, v)"}, "26", "25"),
        ({"answer": [["a", 0], [1, 2]]}, "[[3, 0], [1, 2]]", "[[4, 1], [2, 3]]"),
        ({"kind": "line", "answer": "x1 + a*x3 = 1"}, "2x1 + 6x3 = 2", "x1 + 3x2 = 1"),
        ({"variables": ["t"], "answer": "a*t^2"}, "3t*t", "3t"),
        ({"answer": "a", "also": ["-a"]}, "-3", "9"),
    ],
)
def test_each_form_of_answer(part, right, wrong):
    problem = custom(part, variables={"a": 3, "M": [[1, 2], [3, 4]], "v": [5, 6]}).issue()
    assert marked(problem, part0=right)["part0"].status == "correct"
    assert marked(problem, **key_answers(problem))["part0"].status == "correct"
    assert marked(problem, part0=wrong)["part0"].score == 0


def test_a_derived_value_is_exact_unless_it_is_rounded():
    variables = {"r": "sqrt(2)", "s": {"value": "r", "decimals": 1}}
    parts = [{"answer": "r^2"}, {"answer": "s^2"}, {"id": "a.b", "answer": "log(8)"}, {"answer": "a_b*r"}]
    problem = custom(*parts, variables=variables, top={"conventions": {"log_base": 2}}).issue()
    assert list(values_of(problem).values()) == [2, 1.96, 3, pytest.approx(3 * math.sqrt(2))]


def test_draws_cover_their_range_and_nothing_else():
    variables = {
        "a": {"min": -0.2, "max": 0.25, "step": 0.1, "exclude": [0, -0.2, 7]},
        "n": {"choices": [1, "5/2"]},
        "m": {"min": 1, "max": "n"},
    }
    source = custom(variables=variables)
    drawn = [source.issue(seed).data["variables"] for seed in range(60)]
    assert {each["a"] for each in drawn} == {-0.1, 0.1, 0.2}
    assert {(each["n"], each["m"]) for each in drawn} == {(1, 1), ("5/2", 1), ("5/2", 2)}


def test_values_that_leave_an_answer_undefined_or_a_count_broken_are_drawn_again():
    source = custom({"kind": "count", "answer": "4/a"}, variables={"a": {"min": 0, "max": 3}})
    assert {values_of(source.issue(seed))["part0"] for seed in range(20)} == {2, 4}


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("{{p}} and {{ n }}", "12 and $-3$"),
        ("$x = {{n}}$", "$x = {-3}$"),
        ("${{n}}^2$", r"${\left(-3\right)}^2$"),
        ("$1 - {{n}}$", r"$1 - {\left(-3\right)}$"),
        ("$2{{p}}$", r"$2{\left(12\right)}$"),
        ("${{p}}{{p}}$", r"${12}{\left(12\right)}$"),
        (r"$\frac{{p}}{{n}}$", r"$\frac{12}{-3}$"),
        (r"$\frac{{{p}}}{{{p}}}$", r"$\frac{{12}}{{12}}$"),
        (r"$\frac{{p}}{{p}}$", r"$\frac{12}{12}$"),
        (r"$x \leq {{n}}$", r"$x \leq {-3}$"),
        ("${{r}}x$", r"${\left(1 + \allowbreak \sqrt{2}\right)}x$"),
        ("{{f}}", r"$\frac{1}{1003}$"),
        ("$5 and {{p}} for $6", "$5 and 12 for $6"),
        (r"{{w}} $\text{of {{w}}}$", r"a\_b $\text{of a\_b}$"),
    ],
)
def test_a_placeholder_keeps_its_meaning(written, shown):
    variables = {"p": 12, "n": -3, "r": "1 + sqrt(2)", "f": "1/1003", "w": {"word": "a_b"}}
    assert custom(statement=written, variables=variables).issue().statement[-1] == shown


def test_an_instructors_wording_does_not_remove_the_numbers():
    source = custom(statement="Take {{a}}.", variables={"a": 4}, top={"statement": "Warm up."})
    assert source.issue().statement == ("Warm up.", "Take 4.")


@pytest.mark.parametrize(
    ("parts", "data", "message"),
    [
        ([{"answer": "ab"}], {}, "Nothing is named 'ab'"),
        ([{"answer": "a + zeta"}], {}, r"part0.*'zeta'.*names here are: a, b"),
        ([{"answer": "ba"}, {"id": "ba", "answer": 1}], {}, "only what comes before"),
        ([{"id": "a", "answer": "a + 1"}, {"answer": "a"}], {}, "more than one variable or part"),
        ([{"answer": "1/(a - 1)"}], {}, "part0.*divides by zero"),
        ([{"answer": "log(2)"}], {}, "base of log"),
        ([{"kind": "vector", "answer": "a"}], {}, 'of the kind "number"'),
        ([{"kind": "count", "answer": "a/b"}], {}, "not a whole number"),
        ([{"kind": "line", "answer": "x1^2 = 1"}], {}, "not a straight line"),
        ([{"kind": "line", "answer": "x1 + 1"}], {}, 'of the kind "expression"'),
        ([{"kind": "set", "answer": "{sqrt(2)}"}], {}, "set's members"),
        ([{"answer": "a = b"}], {}, "is a line"),
        ([{"variables": ["a"], "answer": "a"}], {}, "free in this answer"),
        ([{"options": ["x", "y"], "answer": "z"}], {}, "not one of the options"),
        ([{"kind": "choice", "answer": "z"}], {}, "needs options"),
        ([{}], {}, "answer is missing"),
        ([{"id": "a:b", "answer": 1}], {}, "cannot hold"),
        ([{"id": "p", "answer": 1}, {"id": "p", "answer": 2}], {}, "'p' is there twice"),
        ([{"answer": 1, "mistakes": [{"id": "m", "answer": "[1, 2]", "feedback": "No."}]}], {}, "mistake m"),
        ([], {"statement": "{{c}}"}, "c}} is not a variable"),
        ([], {"conditions": ["a > b"]}, "a > b does not hold"),
        ([], {"variables": {"a": {"min": 1, "max": 5}}, "conditions": ["a > 5"]}, "no variant was found with a > 5"),
        ([], {"variables": {"a": {"min": 5, "max": 1}}}, "data.variables.a: min is above max"),
        ([], {"variables": {"a": {"min": 0.1, "max": 0.9}}}, "Add a step"),
        ([], {"variables": {"a": {"min": 1}}}, "min with max"),
        ([], {"variables": {"a": {"min": 1, "max": 2, "length": 3, "distinct": True}}}, "not 3 distinct"),
        ([], {"variables": {"a": "b", "b": 1}}, "only what comes before"),
        ([], {"variables": {"my var": 1}}, "cannot name a variable"),
        ([{"answer": "w"}], {"variables": {"w": {"word": "spam"}}}, "is a word"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_place(parts, data, message):
    with pytest.raises(InputError, match=message):
        custom(*parts, **{"variables": {"a": 1, "b": 2}, **data}).issue()


def test_there_is_nothing_to_draw_without_data_or_with_fixed_data():
    with pytest.raises(InputError, match=r"\[data\] is missing"):
        source_of({"family": "custom"}, "mine.toml")
    with pytest.raises(InputError, match="nothing to steer"):
        custom(top={"draw": {"calculator": False}})


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [("sum(v)", 12), ("mean(2*v)", 8), ("max(v) - min(v)", 10), ("sum(1, 2, v1)", 6), ("floor(-v1/2)", -2),
     ("floor(sqrt(v1)^2)", 3), ("floor(log2(9))", 3), ("round(5/2)", 3), ("round(-5/2)", -3),
     ("round(sqrt(2), 2)", 1.41), ("round(mean(v)/3, 1)", 1.3)],
)  # fmt: skip
def test_summaries_and_rounding(formula, wanted):
    problem = custom({"answer": formula}, variables={"v": [3, -0.5, 9.5]}).issue(0)
    assert values_of(problem) == {"part0": wanted}
    assert worked_steps(problem)[0].lines


def test_a_part_may_be_named_after_its_function_and_follows_through():
    parts = {"id": "u", "answer": "2*v"}, {"id": "mean", "answer": "mean(u)"}, {"id": "rest", "answer": "sum(u) - mean"}
    problem = custom(*parts, variables={"v": [1, 2]}).issue(0)
    assert values_of(problem) == {"u": [2, 4], "mean": 3, "rest": 3}
    assert marked(problem, u="[2, 6]", mean="4")["mean"].status == "follow_through"


@pytest.mark.parametrize(
    ("answer", "variable", "said"),
    [("median(v)", [1, 2], "The names here are: v. The functions are: sqrt, .*mean"),
     ("mean(v)", 3, "need a vector"), ("floor({v, 2})", 1, "where a number belongs"),
     ("round(v, 0.5)", 3, "whole number of decimal places"), ("v", {"min": 5, "max": 1}, "min is above max")],
)  # fmt: skip
def test_errors_about_functions_and_ranges(answer, variable, said):
    with pytest.raises(InputError, match=said):
        custom({"answer": answer}, variables={"v": variable}).issue(0)


def test_the_solution_of_a_choice_shows_its_comparisons():
    part = {"options": ["high", "low", "fair"], "answer": "fair", "when": {"high": "a > 9", "low": "2*a < 7"}}
    why = custom(part, variables={"a": 3}).issue(0).parts[0].why.replace(r"\allowbreak ", "")
    assert "$a > 9$ becomes $3 > 9$, which is false" in why
    assert "$6 < 7$, which is true" in why


def test_a_variables_symbol_is_in_the_statement_and_the_working_and_survives_generate():
    variables = {
        "w": {"min": 1, "max": 9, "length": 2, "symbol": r"\mathbf{w}^{(0)}"},
        "step": {"value": 0.5, "symbol": r"$\rate$"},
    }
    parts = [{"id": "next", "prompt": "Update {{w.symbol}}.", "answer": "w - step*w2*[1, 1]"}]
    data = {"statement": "Let ${{w.symbol}} = {{w}}$.", "variables": variables, "parts": parts}
    source = source_of({"family": "custom", "symbols": {"rate": "γ"}, "data": data}, "test")
    drawn = source.issue()
    for issued in (drawn, source_of(tomllib.loads(source.problem_file(drawn)), "again").issue()):
        assert issued.statement[1].startswith(r"Let ${\mathbf{w}^{(0)}} = ")
        assert issued.parts[0].prompt == r"Update $\mathbf{w}^{(0)}$."
        first = worked_steps(issued)[0].lines[0].tex
        assert re.search(r"\\mathbf\{w\}\^\{\(0\)\} - .*\\gamma.*w_\{2\}\^\{\(0\)\}", first), first


@pytest.mark.parametrize("symbol", [r"\mathbf{w", "w}{", "w$ and $v", "", "w\\", "\theta"])
def test_a_broken_symbol_is_refused(symbol):
    data = {"variables": {"w": {"value": 1, "symbol": symbol}}, "parts": [{"id": "a", "prompt": "?", "answer": "w"}]}
    with pytest.raises(InputError, match=r"data\.variables\.w\.symbol"):
        source_of({"family": "custom", "data": data}, "test")
