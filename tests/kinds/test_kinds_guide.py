"""Every example in the students' guide does what the guide says."""

import re
from dataclasses import replace

import pytest

from autograder.core.answers.answer_file import MAX_FILE_BYTES, parse_answers
from autograder.core.formula.reader import limits
from autograder.core.problem.tolerance import describe
from tests.kinds.guide import GUIDE, rows
from tests.kinds.typed import part, verdict

OPTIONS = {"Outlook": ["Outlook", "Windy"], "+1": ["+1", "-1"]}
TOLERANCES = [{}, {"abs": "1/100"}, {"rel": "1/20"}, {"decimals": 4}, {"digits": 2}, {"exact": True}]
LETTERS = list("ABCD")
SAILING = [row.split() for row in ("Sky Wind Sail", *["clear calm yes", "clear gusty yes"] * 2, "rain calm yes")]
SAILING += [["rain", "gusty", "no"]] * 2 + [["clear", "gusty", "yes"]] * 2
# The kinds whose key is not a formula, or is judged against the problem.
BUILT = {
    "set of sets": part("set-of-sets", frozenset(map(frozenset, [[1, 2], [1, 3]])), options=[], members=[1, 2, 3]),
    "partition": part("partition", "[1, 2, 1, 2]"),
    "shape": part("shape", "[28, 28, 6]"),
    "points": part("points", "[[1, 2], [3, 4.5]]"),
    "selection": part("selection", frozenset("AC"), options=LETTERS),
    "matching": part("matching", ["B", "A", "D"], options=LETTERS, variables=["1", "2", "3"]),
    "order": part("order", [["B"], ["A", "B"], ["D", "A"], ["C", "D"]], options=LETTERS),
    "sequence": part("sequence", ["hot", "hot", "cold"], options=["hot", "cold"]),
    "factorisation": part("factorisation", "P(A) P(B | A)", options=["A", "B"]),
    "tree": part(
        "tree", "Sky(clear: yes, rain: Wind(calm: yes, gusty: no))", options=[], table=SAILING, criterion="gain"
    ),
    "feature map": part("feature-map", "[x1^2, sqrt(2)*x1*x2, x2^2]", variables=["x1", "x2"]),
}


def examples(cell):
    return re.findall("`(.+?)`", cell)


@pytest.mark.parametrize(("kind", "key", "typed"), rows("Kind"))
def test_each_spelling_is_right(kind, key, typed):
    key = key.strip("`")
    if kind in BUILT:
        assert {verdict(text, *BUILT[kind]) for text in [key, *examples(typed)]} == {"right"}
        return
    spec = {"choice": {"options": OPTIONS.get(key)}, "expression": {"variables": ["theta0"]}}.get(kind, {})
    assert {verdict(text, *part(kind, key, rules=2, **spec)) for text in [key, *examples(typed)]} == {"right"}


@pytest.mark.parametrize(("sentence", "key", "right", "wrong"), rows("The sheet says"))
def test_each_tolerance_is_as_described(sentence, key, right, wrong):
    made = part("number", key.strip("`"), {describe(each, 2): each for each in TOLERANCES}[sentence])
    assert {verdict(text, *made) for text in examples(right)} == {"right"}
    assert {verdict(text, *made) for text in examples(wrong)} == {"wrong"}


@pytest.mark.parametrize(("refused", "why", "instead"), rows("Refused"))
def test_each_refusal_has_a_readable_alternative(refused, why, instead):
    made = part("number", "1", rules=2)
    assert {verdict(text, *made) for text in examples(refused)} == {"unreadable"}
    assert "unreadable" not in {verdict(text, *made) for text in examples(instead)}


def test_the_sample_file_is_read():
    sample = parse_answers(re.search("(?s)```text\n(.*?)```", GUIDE)[1].encode(), "answers.txt")
    assert (sample.student, sample.variant) == ("sample07@example.edu", "K7Q2")


def test_the_outline_is_the_tree_of_the_table():
    outline = re.search("(?s)```text\n2b:\n(.*?)```", GUIDE)[1]
    step, key = BUILT["tree"]
    assert verdict(outline, replace(step, spec=step.spec | {"rules": 2}), key) == "right"


def test_the_limits_are_the_real_ones():
    stated = [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", GUIDE.split("\n\n")[-1])]
    real = [limits.MAX_LENGTH, limits.MAX_NESTING, limits.MAX_CHAIN, limits.MAX_DIGITS, limits.MAX_EXPONENT]
    assert stated == [*real, MAX_FILE_BYTES // 10**6]
