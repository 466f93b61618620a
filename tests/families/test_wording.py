"""Every prompt tells the student what to do, and sentences stay clear whatever the classes are called."""

import re

import pytest

from autograder.bank import list_bank
from tests.families.variants import problem, source, variants

# Add a verb here when a new prompt needs it.
VERBS = (
    "add|apply|assign|build|calculate|carry|choose|circle|classify|cluster|complete|compute|count|cut|decide|derive|"
    "describe|determine|differentiate|draw|estimate|evaluate|explain|express|fill|find|fit|give|grow|identify|label|"
    "list|mark|match|merge|name|normalise|order|perform|pick|place|plot|predict|project|put|rank|read|reconstruct|"
    "repeat|run|say|select|shade|show|simplify|sketch|solve|sort|state|take|trace|update|use|work|write"
)


def asks_something(prompt):
    """Whether a prompt has a question, or a whole sentence with a clause that opens with a verb in the imperative."""
    words = re.sub(r"\$[^$]*\$", "X", prompt)
    return bool(re.search(rf"\?|(?:^|[.,;:]\s+)(?:now |then )?(?:{VERBS}) (?!of\b)[^.]+[.:]", words, re.IGNORECASE))


@pytest.mark.parametrize(
    "prompt", ["$J(0)$, the loss at the start", "The score $z$.", "The number of mistakes, in all.", "Count of errors."]
)
def test_a_caption_is_not_an_instruction(prompt):
    assert not asks_something(prompt)


@pytest.mark.parametrize("name", [entry.name for entry in list_bank()])
def test_every_prompt_is_an_instruction_or_a_question(name):
    (issued,) = variants(name, 1)
    prompts = [part.prompt for part in issued.parts]
    prompts += [part.cell.instruction for part in issued.parts if part.cell and part.cell.instruction]
    if issued.family == "concept":
        prompts += [question.prompt for question in source(name).recipe.data.questions]
    assert not [prompt for prompt in prompts if not asks_something(prompt)]


@pytest.mark.parametrize(("one", "other"), [("1", "0"), ("+", "-"), ("yes", "no")])
def test_a_count_never_stands_next_to_the_name_of_a_class(one, other):
    labels = [one, one, other, one]
    table = {"columns": ["A", "Class"], "rows": list(map(list, zip("aabb", labels, strict=True)))}
    points = {"x": [1, 2, 3, 4], "y": labels}
    for family, data, part, sentence in (
        ("split-table", table, "entropy", f"has 3 rows labelled “{one}” and 1 labelled “{other}”."),
        ("id3-tree", table, "entropy", f"has 3 rows labelled “{one}” and 1 labelled “{other}”."),
        ("threshold-split", points, "left", f"The left leaf has 2 points labelled “{one}”."),
        ("knn-classify", {**points, "query": 0, "k": 3}, "predict.3", f"2 for class {one} and 1 for class {other}."),
    ):
        why = next(step.why for step in problem(family, data=data).steps if step.id == part)
        assert sentence in why.replace("\\", "")
