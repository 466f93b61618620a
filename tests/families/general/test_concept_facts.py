"""The bank's concept questions whose answers can be computed, computed.

Each public function in `concept_facts/` is named after a question, and returns what it finds:

- a number, or a tuple of them, which only the right option may state;
- a text, which only the right option may contain;
- a list with a truth value for each option, as the file has them;
- for a matching question, a list with a text from each item's match.
"""

import inspect
import re
from fractions import Fraction

import numpy as np
import pytest

from tests.families.general.concept_facts import classifiers, decisions, fitting, probability, unsupervised
from tests.families.oracles.concept import WRITTEN

FACTS = {
    name.replace("_", "-"): function
    for module in (classifiers, decisions, fitting, probability, unsupervised)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}


def states(text, values):
    """Whether the numbers in the text are these values, to as many decimals as it shows."""
    written = re.findall(r"-?\d+(?:[./]\d+)?", text)
    if len(written) != len(values):
        return False
    slack = [0.5 * 10.0 ** -len(each.partition(".")[2]) if "." in each else 1e-6 for each in written]
    return all(abs(Fraction(each) - value) < most for each, value, most in zip(written, values, slack, strict=True))


def agrees(question, found):
    if "pairs" in question:
        matches = question.get("matches") or {pair["match"] for pair in question["pairs"]}
        named = [[match for match in matches if re.search(rf"(?<![\d.]){re.escape(text)}", match)] for text in found]
        return named == [[pair["match"]] for pair in question["pairs"]]
    texts = [option["text"] for option in question["options"]]
    if isinstance(found, str):
        found = [found in text for text in texts]
    elif not isinstance(found, list):
        found = [states(text, np.atleast_1d(found).astype(float)) for text in texts]
    return found == [option.get("right", False) for option in question["options"]]


def with_another_key(question):
    name, key = ("pairs", "match") if "pairs" in question else ("options", "right")
    entries = question[name]
    moved = [each | {key: entries[place - 1].get(key, False)} for place, each in enumerate(entries)]
    return question | {name: moved}


@pytest.mark.parametrize("name", FACTS)
def test_the_key_is_what_a_computation_finds(name):
    found = FACTS[name]()
    assert agrees(WRITTEN[name], found), found
    assert not agrees(with_another_key(WRITTEN[name]), found)


def test_every_question_with_a_figure_a_table_or_a_number_for_its_answer_is_computed():
    for name, question in WRITTEN.items():
        is_numeric = any(re.fullmatch(r"[-$\d./%(), ]+", each["text"]) for each in question.get("options", ()))
        assert name in FACTS or not (is_numeric or {"figure", "table"} & question.keys()), name


def test_each_leaf_prediction_has_the_error_that_its_reason_states():
    for option in WRITTEN["tree-regression-leaf"]["options"]:
        error = ((np.array([1, 2, 3, 10]) - float(option["text"])) ** 2).sum()
        assert int(re.findall(r"\d+", option["why"])[-1]) == error
