import doctest
import inspect
import re

import pytest

import autograder
from tests.places import DOCS

GUIDE = DOCS / "api.md"
ERRORS = ("InputError", "AuthorError", "StaffError", "StudentError")


def test_the_guides_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(GUIDE), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_guide_gives_every_public_function_as_it_is():
    documented = dict(re.findall(r"(?m)^\| `(\w+)(\(.*?\))` \|", GUIDE.read_text(encoding="utf-8")))
    assert {*documented, *ERRORS} == set(autograder.__all__) <= set(dir(autograder))
    for name, signature in documented.items():
        parameters = inspect.signature(getattr(autograder, name)).parameters.values()
        assert str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])) == signature


def test_other_names_are_not_exported():
    with pytest.raises(AttributeError):
        _ = autograder.Path


def test_check_takes_labels_values_and_files(tmp_path):
    parts = autograder.solve("gradient-step", seed=2)["parts"]
    by_label = autograder.check("gradient-step", {part["label"]: part["value"] for part in parts}, seed=2)
    assert by_label["score"] == by_label["max_score"]
    assert autograder.check("gradient-step", {parts[0]["id"]: None})["parts"][0]["status"] == "blank"
    path = tmp_path / "answers.txt"
    path.write_text(f"{parts[0]['id']}: {parts[0]['answer']}\n", encoding="utf-8")
    assert autograder.check("gradient-step", path, seed=2)["score"] == by_label["parts"][0]["score"]
