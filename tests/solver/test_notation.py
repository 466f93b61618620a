"""A course's own symbols: how they are set, written and typed."""

from dataclasses import replace

import pytest
import tomllib

from autograder.authoring import Family, Fields, Lesson, Mistake, equation, given, variable
from autograder.bank.assignment import load_assignment
from autograder.bank.source import source_of
from autograder.core.errors import AuthorError
from autograder.core.formula.tex import GLYPHS
from autograder.core.kinds.drawn.canvas import plot_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.frozen import problem_from_json, problem_to_json
from autograder.release.changes.regrade_solving import solve_again
from autograder.release.overlap import fingerprints
from autograder.solver.dice import Dice
from autograder.solver.issue import Recipe
from autograder.solver.notation import Notation
from autograder.solver.settings import Settings
from autograder.solver.working import worked_steps

REGRESSION = {"weights": "theta", "bias": "theta_0", "rate": "eta", "features": "x", "label": "y"}
PERCEPTRON = {"weights": "w", "bias": "b", "margin": "gamma", "radius": "R", "features": "x", "label": "y"}
# J = ((b + w - 3)^2 + (b + 2w - 1)^2) / 2, so dJ/dw = 3b + 5w - 5. At (1, 2) the gradient is (4, 8).
DESCENT = {"family": "gradient-step", "data": {"x": [1, 2], "y": [3, 1], "theta": [1, 2], "rate": 0.1}}


def descent(**symbols):
    return source_of({**DESCENT, "symbols": symbols}, "test").issue()


def marked(problem, part, answer):
    return next(each for each in mark_problem(problem, {part: answer}).parts if each.id == part)


def assignment(folder, text):
    (folder / "hw.toml").write_text(f'title = "Homework"\n{text}', encoding="utf-8")
    return load_assignment(folder / "hw.toml")


@pytest.mark.parametrize(
    ("chosen", "written", "before", "after"),
    [
        ({"weights": "w"}, REGRESSION, r"\theta_0 + \theta_{1} x_{1}", r"b + w_{1} x_{1}"),
        ({"weights": "beta"}, REGRESSION, r"\theta_0, \boldsymbol{\theta}", r"\beta_{0}, \boldsymbol{\beta}"),
        ({"weights": "w", "bias": "w_0"}, REGRESSION, r"\boldsymbol{\theta}^{(1)}", r"\mathbf{w}^{(1)}"),
        ({"weights": "w"}, REGRESSION, r"\boldsymbol{\theta}^{(1)} =", r"(b^{(1)}, \mathbf{w}^{(1)}) ="),
        ({"weights": "w"}, REGRESSION, r"J(\boldsymbol{\theta})", r"J(b, \mathbf{w})"),
        (
            {"weights": "theta"},
            PERCEPTRON,
            r"\mathbf{w} \cdot \mathbf{x} + b",
            r"\boldsymbol{\theta} \cdot \mathbf{x} + \theta_{0}",
        ),
        (
            {"weights": "theta"},
            PERCEPTRON,
            r"b_k, b^{(2)}, \nabla_b",
            r"\theta_{0,k}, \theta_{0}^{(2)}, \nabla_{\theta_{0}}",
        ),
        (
            {"margin": "R", "radius": "gamma"},
            PERCEPTRON,
            r"kR/\gamma_1 \cdot\gamma Rk",
            r"k\gamma/R_{1} \cdot R \gamma k",
        ),
        ({"weights": "w"}, REGRESSION, r"X \boldsymbol{\theta}", r"X \begin{bmatrix} b \\ \mathbf{w} \end{bmatrix}"),
        ({"rate": "alpha"}, PERCEPTRON, r"\gamma \eta", r"\gamma \eta"),
        (
            {"bias": "c", "radius": "D"},
            PERCEPTRON,
            r"\text{a b}\mathbb{R}\begin{bmatrix}b",
            r"\text{a b}\mathbb{R}\begin{bmatrix}c",
        ),
        ({"label": "t"}, PERCEPTRON, r"\hat y_L - \hat{y}^{(i)}", r"\hat{t}_{L} - \hat{t}^{(i)}"),
        (
            {"index": "subscript"},
            PERCEPTRON,
            r"y^{(i)} \mathbf{x}^{(2)} x_1^{(i)} b^{(1)}",
            r"y_{i} \mathbf{x}_{2} x_{i,1} b^{(1)}",
        ),
        (
            {},
            {},
            r"\weights \weights_1 \weight \parameters \parameter_1",
            r"\mathbf{w} w_{1} w \boldsymbol{\theta} \theta_{1}",
        ),
        ({"weights": "w"}, {}, r"\loss(\parameters) + \parameter^2", r"J(b, \mathbf{w}) + w^2"),
        ({}, {}, r"\label{eq:1} \label \rates", r"\label{eq:1} y \rates"),
    ],
)
def test_maths_is_rewritten(chosen, written, before, after):
    assert Notation(chosen, written).tex(before) == after


def test_only_maths_and_macros_change_in_markdown():
    text = r"Plan b costs $5 and b $6, `\rate`, \\rate; take \rate with $b$ and $$\rate b$$."
    assert Notation({"bias": "c", "rate": "alpha"}, PERCEPTRON).markdown(text) == (
        r"Plan b costs $5 and b $6, `\rate`, \\rate; take α with $c$ and $$\alpha c$$."
    )


def test_a_familys_symbols_change_in_feedback():
    notation = Notation({"weights": "theta", "features": "u"}, PERCEPTRON)
    assert (
        notation.plain("w·x + b is wrong: solve for x2, by a y-axis.")
        == "θ·u + θ0 is wrong: solve for u2, by a y-axis."
    )


def test_a_student_types_the_sheets_symbols():
    problem = descent(weights="w")
    assert [part.id for part in problem.parts] == [part.id for part in descent().parts]
    right = marked(problem, "formula", "3b + 5w_1 - 5")
    assert (right.status, right.read_as) == ("correct", "3*b + 5*w1 - 5")
    assert marked(problem, "formula", "3w1 + 5b - 5").status == "incorrect"
    old = marked(problem, "formula", "3theta0 + 5theta1 - 5")
    assert old.status == "unreadable"
    assert "b and w1" in old.feedback
    assert "theta" not in key_answers(problem)["formula"]
    assert marked(descent(), "formula", "3theta0 + 5θ_1 - 5").status == "correct"


def test_a_wrong_formula_in_the_sheets_symbols_is_followed_through():
    marks = mark_problem(
        descent(weights="w"), {"loss.0": "8", "formula": "3b + 5w1 - 2", "gradient.1": "[4, 11]"}
    ).parts
    assert [part.status for part in marks[:3]] == ["correct", "incorrect", "follow_through"]


@pytest.mark.parametrize("letter", [*GLYPHS, *"aeiwEN"])
def test_any_letter_can_be_typed_and_printed(letter):
    problem = descent(weights=letter, rate="r", bias="c")
    assert marked(problem, "formula", f"3c + 5*{letter}1 - 5").status == "correct"
    assert r"\text" not in next(each.answer for each in worked_steps(problem) if each.step.id == "formula")
    problem = descent(weights="v", rate="r", bias=letter)
    assert marked(problem, "formula", f"3{letter} + 5v1 - 5").status == "correct"


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("(b, w) = [0.6, 1.2]", "correct"),
        ("b = 0.6, w1 = 1.2", "correct"),
        ("w = 1.2 and b = 0.6", "correct"),
        ("w^(1) = [1.2], b^(1) = 0.6", "correct"),
        ("w = 0.6, b = 1.2", "incorrect"),
        ("b = 0.6, b = 1.2", "unreadable"),
    ],
)
def test_the_bias_and_the_weights_may_be_named_in_a_vector(answer, status):
    assert marked(descent(weights="w"), "theta.1", answer).status == status


def test_a_choice_of_feature_is_in_the_sheets_symbols():
    data = {"x": [[1, 1], [3, 2], [2, 5], [4, 6]], "y": ["a", "a", "b", "b"]}
    problem = source_of({"family": "threshold-split", "data": data, "symbols": {"features": "u"}}, "test").issue()
    marks = mark_problem(problem, {"feature": "u2", "threshold": "3.5"}).parts
    assert [part.status for part in marks[:2]] == ["correct", "correct"]


def test_the_most_specific_setting_wins_and_symbols_win_over_rate_symbol(tmp_path):
    entries = """[symbols]\nweights = "w"\nrate = "η"
        [[problems]]\nuse = "cmu-gradient-step"
        [[problems]]\nuse = "cmu-gradient-step"\nsymbols = { rate = "alpha" }"""
    first, second = assignment(tmp_path, entries).issue("secret", "student", "V", set()).problems
    assert r"$\eta = " in first.statement[1]
    assert r"$\alpha = " in second.statement[1]
    assert "b + w_{1}" in second.statement[1]
    assert r"$\gamma = " in source_of({**DESCENT, "conventions": {"rate_symbol": "gamma"}}, "test").issue().statement[1]


def test_an_instructors_own_letters_are_left_and_their_macros_are_not():
    words = r"Ignore $\theta$, and use $\rate$."
    table = {**DESCENT, "statement": words, "parts": {"formula": {"prompt": words}}, "symbols": {"weights": "w"}}
    problem = source_of(table, "test").issue()
    assert problem.statement[0] == problem.parts[1].prompt == r"Ignore $\theta$, and use $\eta$."


def test_generate_and_a_regrade_keep_the_symbols():
    source = source_of({"family": "gradient-step", "symbols": {"weights": "w"}}, "test")
    problem = problem_from_json(problem_to_json(source.issue()))
    assert source_of(tomllib.loads(source.problem_file(problem)), "again").issue().statement == problem.statement
    again = solve_again(problem, {"loss": "sse"}, None, "V")
    assert again.parts[1].spec["variables"] == ["b", "w1", "w2"]


def test_a_proof_overlaps_with_one_that_was_issued_with_its_letters_written_out():
    today = source_of({"family": "proof-steps"}, "test").issue()
    issued = replace(today, data={"lines": [{"text": r"$k \leq R^2/\gamma^2$"}]})
    assert fingerprints(today) & fingerprints(issued)


def test_the_digest_follows_the_symbols_and_not_their_spelling(tmp_path):
    def digest(symbols):
        return assignment(tmp_path, f'{symbols}\n[[problems]]\nuse = "gradient-step"').digest

    assert digest("") == digest("[symbols]") != digest("symbols.rate = 'γ'") == digest(r"symbols.rate = '\gamma'")


@pytest.mark.parametrize(
    ("symbols", "said"),
    [
        ({"wieghts": "w"}, "symbols.wieghts: there is no such role. Did you mean 'weights'"),
        ({"learning_rate": "eta"}, "Did you mean 'rate'"),
        ({"rate": r"\input{x}"}, "rate = .* is not a symbol"),
        ({"rate": "lr"}, "rate = 'lr' is not a symbol"),
        ({"rate": 1}, "rate = 1 is not a symbol"),
        ({"weights": "w_0"}, "has a subscript"),
        ({"index": "up"}, "superscript"),
        ({"weights": "w", "bias": "w_1"}, "weights and bias would both be w"),
        ({"rate": "theta"}, "weights and rate would both be θ"),
    ],
)
def test_bad_symbols_are_refused_in_a_problem_and_in_an_assignment(symbols, said, tmp_path):
    with pytest.raises(AuthorError, match=said):
        descent(**symbols)
    table = "".join(f"{role} = {repr(each).replace(chr(92) * 2, chr(92))}\n" for role, each in symbols.items())
    with pytest.raises(AuthorError, match=said):
        assignment(tmp_path, f'[symbols]\n{table}[[problems]]\nuse = "gradient-step"')


def test_a_letter_that_the_problem_already_uses_is_warned_of():
    assert descent(rate="e").warnings == ("symbols: rate is e, which this problem also uses for something else.",)
    assert descent(rate="gamma", margin="gamma").warnings == ()
    proof = source_of({"family": "proof-steps", "symbols": {"margin": "R"}}, "test").issue()
    assert proof.warnings == ("symbols: radius and margin are both R in this problem. Change one of them.",)


def test_a_line_in_the_default_variables_follows_the_features():
    def solve(data, conventions, work):
        work.step("boundary", equation(variable("x1") + 2 * variable("x2"), 3))

    family = Family("A line", Fields, Fields, Lesson, None, solve, symbols={"features": "x"})
    problem = Recipe("line", family, Fields(), Lesson(), Fields(), Settings(symbols={"features": "u"})).issue(Dice(0))
    assert marked(problem, "boundary", "u1 = 3 - 2u2").status == "correct"


def test_the_plot_to_draw_on_is_in_the_sheets_symbols():
    table = {"family": "svm-solve", "ask": ["draw.*"], "symbols": {"features": "u", "label": "t"}}
    problem = source_of(table, "test").issue()
    (plot,) = {plot_of(part) for part in problem.parts}
    assert (plot.x_label, plot.y_label) == ("$u_{1}$", "$u_{2}$")
    assert [mark.legend for mark in plot.marks] == ["$t = +1$", "$t = -1$"]


def test_a_family_declares_a_role_of_its_own():
    def solve(data, conventions, work):
        work.say(r"The discount is $\gamma$.")
        forgotten = {Mistake("undiscounted", "Multiply by gamma."): 4}
        work.step("value", given(0.5, r"\gamma") * 4, mistakes=forgotten)

    family = Family("Returns", Fields, Fields, Lesson, None, solve, symbols={"decay": "gamma"})
    problem = Recipe("returns", family, Fields(), Lesson(), Fields(), Settings(symbols={"decay": "β"})).issue(Dice(0))
    assert problem.statement == (r"The discount is $\beta$.",)
    assert problem.feedback == {"undiscounted": "Multiply by β."}
    assert problem.parts[0].formula[1][1] == r"\beta"
    with pytest.raises(ValueError, match="same symbol"):
        Family("Returns", Fields, Fields, Lesson, None, solve, symbols={"decay": "gamma", "rate": "γ"})
