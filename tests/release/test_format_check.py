import json
import re
import shutil

import pytest

import autograder
from autograder import InputError
from autograder.bank import list_bank
from autograder.core.answers.format_check import FORMAT_FILE, describe_parts
from autograder.core.marking.key import key_answers
from autograder.core.problem.model import Sheet
from tests.families.variants import variant
from tests.release.homework import FIRST, SECOND, built_homework


@pytest.fixture
def homework(tmp_path):
    homework = built_homework(tmp_path)
    shutil.copytree(homework.handout(FIRST), tmp_path / "mine")
    return homework


def check(homework, text):
    return autograder.check_format(homework.write("mine/answers.txt", text))


def test_it_needs_only_the_handout_and_tells_right_from_wrong_in_no_way(homework):
    key = homework.key(FIRST)
    shutil.rmtree(homework.release)
    right, wrong = check(homework, key), check(homework, re.sub(r"(?m)^1a:.*", "1a: 98765", key))
    assert {part["status"] for part in right["parts"]} == {"readable"}
    assert right["parts"][0] | {"typed": "98765", "read_as": "98765"} == wrong["parts"][0]
    assert right["marked"] is False and "not yet marked" in right["notes"][-1]


def test_unreadable_and_blank_parts_say_what_to_do(homework):
    first, second, *_ = check(homework, f"student: {FIRST}\n1a: 0.2 or 0.247\n")["parts"]
    assert (first["status"], second["status"]) == ("unreadable", "blank")
    assert first["advice"] and second["advice"].startswith("Write ")


def test_someone_elses_file_is_noticed(homework):
    assert any("variant" in note for note in check(homework, homework.key(SECOND))["notes"])


def test_a_missing_or_damaged_description_is_named(homework):
    answers = homework.write("elsewhere/answers.txt", homework.key(FIRST))
    with pytest.raises(InputError, match="--handout"):
        autograder.check_format(answers)
    assert autograder.check_format(answers, homework.folder / "mine")["parts"]
    homework.write(f"mine/{FORMAT_FILE}", "[]")
    with pytest.raises(InputError, match="fresh copy"):
        autograder.check_format(answers, homework.folder / "mine")


@pytest.mark.parametrize("name", [entry.name for entry in list_bank()])
def test_answers_read_without_the_key_as_they_do_with_it(name, tmp_path):
    problem = variant(name, 1)
    described = describe_parts(Sheet("Homework", "", (problem,)))
    (tmp_path / FORMAT_FILE).write_text(described, encoding="utf-8")
    answers = tmp_path / "answers.txt"
    answers.write_text("".join(f"1.{part}: {text}\n" for part, text in key_answers(problem).items()), encoding="utf-8")

    keyless, marked = autograder.check_format(answers), autograder.check(name, key_answers(problem), seed=1)
    assert [part["read_as"] for part in keyless["parts"]] == [part["read_as"] for part in marked["parts"]]

    assert "cancels" not in described
    shapes = json.dumps(
        [part["shape"] for part in json.loads(described)["how the answers are read"]["problems"][0]["parts"]]
    )
    assert set(re.findall(r"\w+", shapes.replace('"gap", 0, 1', ""))) <= {"vec", "0"}
