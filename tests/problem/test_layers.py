"""A frozen sheet is stored in layers, and each reader takes only those that it needs."""

import json
from dataclasses import replace

import pytest

from autograder.bank import load_problem
from autograder.core import copying
from autograder.core.errors import StaffError
from autograder.core.marking.key import sheet_key
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.simulate import mistaken_answers, slipped_answers
from autograder.core.problem.frozen import OUTLINE, WORKING, read_sheet, sheet_text
from autograder.core.problem.model import Sheet, Step
from autograder.render.pages import Addressee, Renderer

NAMES = ("split-table", "perceptron-trace-drawn", "svm-alphas", "concept", "proof-steps")


@pytest.fixture(scope="module")
def sheet():
    problems = (replace(load_problem(name).issue(), number=number) for number, name in enumerate(NAMES, 1))
    return Sheet('A title that ends as the file does: "]}', "V", tuple(problems), due="Friday")


@pytest.fixture(scope="module")
def answers(sheet):
    wrong = {
        1: mistaken_answers(sheet.problems[0], next(iter(sheet.problems[0].feedback))),
        2: slipped_answers(sheet.problems[1], sheet.problems[1].parts[0].id),
    }
    return sheet_key(sheet) | {
        f"{number}.{name}": text for number, each in wrong.items() for name, text in each.items()
    }


def test_a_sheet_reads_back_whole_even_after_an_editor_has_reformatted_it(sheet):
    text = sheet_text(sheet)
    assert read_sheet(text) == sheet
    assert read_sheet(json.dumps(json.loads(text), indent=2, sort_keys=True) + "\r\n") == sheet


def test_the_first_two_layers_mark_as_the_whole_sheet_does(sheet, answers):
    part = read_sheet(sheet_text(sheet), WORKING)
    assert not any(problem.statement for problem in part.problems)
    result = mark_sheet(sheet, answers)
    assert {"correct", "incorrect", "follow_through"} <= {each.status for each in result.parts}
    assert mark_sheet(part, answers) == result


def test_the_outline_has_the_key_and_all_that_feedback_shows(sheet, answers, tmp_path):
    outline, result = read_sheet(sheet_text(sheet), OUTLINE), mark_sheet(sheet, answers)
    assert sheet_key(outline) == sheet_key(sheet)
    # An instructor's own templates, even none, are given the whole view.
    whole = Renderer(tmp_path).feedback(sheet, Addressee("Sample Student 01"), result)
    assert 'class="choice"' in whole
    assert Renderer().feedback(outline, Addressee("Sample Student 01"), result) == whole


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
def test_a_file_that_was_cut_short_is_noticed_by_a_reader_of_its_first_layer(sheet, share):
    text = sheet_text(sheet)
    with pytest.raises(json.JSONDecodeError):
        read_sheet(text[: int(share * len(text))], OUTLINE)


def test_a_newer_format_is_refused(sheet):
    with pytest.raises(StaffError, match="newer version"):
        read_sheet(sheet_text(sheet).replace('"format":3', '"format":4', 1), OUTLINE)


def test_a_copied_step_forgets_what_was_worked_out_from_the_old_one():
    step = Step("b", "number", ["ref", "a"], [1], 1)
    assert (step.inputs, step.key_values) == (["a"], [1])
    copy = copying.replace(step, formula=["ref", "c"], key=[2])
    assert copy == replace(step, formula=["ref", "c"], key=[2])
    assert (copy.inputs, copy.key_values, step.inputs) == (["c"], [2], ["a"])
    with pytest.raises(TypeError, match="no field 'fromula'"):
        copying.replace(step, fromula=0)
