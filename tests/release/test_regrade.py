"""Regrades on the bank's own problems, with no release."""

import pytest

from autograder.bank import load_problem
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.simulate import careful_answers, mistaken_answers, slipped_answers
from autograder.core.problem.model import Sheet
from autograder.release.changes.regrade import Regrade, corrected
from autograder.release.changes.regrade_solving import solve_again
from autograder.release.manifest import Folders

ENTRIES = ["split-table", "id3-tree", "perceptron-trace", "gradient-step", "svm-solve", "proof-steps", "concept"]


def statuses(problem, answers, regrade=None, solved=None):
    sheet = corrected(Sheet("", "A", (problem,)), {1: regrade} if regrade else {}, {(1, 1): solved})
    result = mark_sheet(sheet, {f"1.{name}": answer for name, answer in answers.items()})
    return {part.id[2:]: part.status for part in result.parts if part.typed}


@pytest.mark.parametrize("name", ENTRIES)
def test_an_accepted_answer_of_any_kind_is_right_and_lets_in_no_other(name):
    problem = load_problem(name).issue(1)
    right = careful_answers(problem)
    for part in right:
        slipped = slipped_answers(problem, part)
        assert set(statuses(problem, slipped, Regrade("answer", [part], slipped[part])).values()) == {"correct"}
        assert statuses(problem, slipped, Regrade("answer", [part], right[part])) == statuses(problem, slipped)
    for mistake in problem.feedback:
        marked = statuses(problem, mistaken_answers(problem, mistake), Regrade("mistake", ["1"], mistake))
        assert set(marked.values()) == {"correct"}


def test_follow_through_works_under_either_convention(tmp_path):
    issued = load_problem("gradient-step").issue(1)
    other = solve_again(issued, {"loss": "half-sse"}, Folders(tmp_path), "A")
    regrade = Regrade("convention", ["1"], {"loss": "half-sse"})
    assert statuses(issued, slipped_answers(other, "gradient.1"))["loss.0"] == "incorrect"
    for problem in (issued, other):
        marked = statuses(issued, slipped_answers(problem, "gradient.1"), regrade, other)
        assert [marked[part] for part in ("loss.0", "gradient.1", "theta.1")] == [
            "correct",
            "incorrect",
            "follow_through",
        ]
