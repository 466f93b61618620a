from fractions import Fraction

import pytest

from autograder.core.formula.build import constant
from autograder.core.marking.result import PartResult
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.model import Step
from autograder.release.report import findings
from autograder.release.report.answers import Answer
from autograder.release.report.relations import NO_PATTERN, relation
from tests.release.report.simulation import by_label, issue, key, marked, survey


def answer(label, value, typed=""):
    tree = constant(value).tree
    step = Step(label, "vector" if isinstance(value, tuple) else "number", tree, [tree], tree, label=label)
    return Answer(step, PartResult(label, label, "incorrect", Fraction(0), Fraction(1), typed))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("-0.246", "The opposite sign"),
        ("0.492", "Twice the key"),
        ("0.2", "Rounded to too few digits"),
        ("0.249", "Within 2% of the key, as from rounding early"),
        ("7", "The answer to 1b"),
        ("0", "Zero"),
        ("1 or 2", "Could not be read"),
        ("31", NO_PATTERN),
        ("[5, 3]", "The right entries in another order"),
        ("[3, -5]", "The opposite sign in some entries"),
        ("[3, 9]", "One entry wrong"),
    ],
)
def test_an_answer_is_related_to_the_students_own_key(typed, words):
    wrong = answer("1a", (Fraction(3), Fraction(5)) if "[" in typed else Fraction("0.246"), typed)
    assert relation(wrong, [wrong, answer("1b", Fraction(7))]) == words


def test_mistakes_count_students_and_a_fixed_problem_is_grouped_by_value(tmp_path):
    sheets = issue(tmp_path, 8, ["split-table", "ucla-weather"])
    typed = [key(sheet) for sheet in sheets]
    for sheet, answers in zip(sheets[:3], typed, strict=False):
        answers |= by_label(sheet.problems[0], mistaken_answers(sheet.problems[0], "natural-log"))
    for answers, text in zip(typed[3:], ["0.37", "37/100", "0.370", "0.55"], strict=False):
        answers["2a"] = text
    tally, lookalikes = survey(sheets, marked(sheets, typed))
    first = findings.common_mistakes(tally)[0]
    assert (first.id, first.students, first.tried) == ("natural-log", 3, 8)
    groups = [(each.typed, each.students) for each in findings.wrong_answers(tally) if each.by_value]
    assert groups == [("0.37", 3), ("0.55", 1)]
    parts = {part.label: part for part in findings.parts(tally)}
    assert (parts["1a"].share, parts["2a"].share) == pytest.approx((5 / 8, 4 / 8))
    assert lookalikes == []
