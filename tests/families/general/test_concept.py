import re
from collections import Counter
from pathlib import Path

import pytest
import tomllib

from autograder.bank import fingerprint, load_problem
from autograder.bank.source import source_of
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.render.views import show_problem
from autograder.solver.notation import Notation
from autograder.solver.working import worked_steps
from tests.families.oracles.concept import WRITTEN

GUIDE = (Path(__file__).parents[3] / "docs" / "families" / "concepts.md").read_text(encoding="utf-8")
SINGLES = [each for each in WRITTEN.values() if "options" in each and "kind" not in each]


def pool(written=None, **draw):
    return source_of({"family": "concept", "draw": draw, "data": {"questions": written or [*WRITTEN.values()]}}, "q")


def test_the_guide_counts_the_bank_rightly():
    rows = re.findall(r"(?m)^\| `(concept[-a-z]*)` \| (\d+) \| (\d+) \|", GUIDE)
    assert len(rows) == 7 and len(WRITTEN) >= 30
    for name, size, drawn in rows:
        source = load_problem(name)
        assert (len(source.recipe.data.questions), len(source.issue().parts)) == (int(size), int(drawn))


def test_an_instructors_questions_join_the_banks(tmp_path):
    (tmp_path / "mine.toml").write_text(re.findall("(?s)```toml\n(.*?)```", GUIDE)[0], encoding="utf-8")
    parts = {part.id: part for part in load_problem(tmp_path / "mine.toml").issue().parts}
    assert len(parts) == 12 and {"svm-kkt", "test-set"} <= parts.keys()
    assert sorted(parts["tasks"].spec["choices"]) == ["Classification", "Clustering", "Regression"]


@pytest.mark.parametrize(
    ("included", "message"), [("mine.toml", "includes itself"), ("proof-steps", "of this family"), ("concpt", "mean")]
)
def test_a_bad_include_is_refused(tmp_path, included, message):
    (tmp_path / "mine.toml").write_text(f'family = "concept"\n[data]\ninclude = ["{included}"]', encoding="utf-8")
    with pytest.raises(InputError, match=f"data.include.*{message}"):
        load_problem(tmp_path / "mine.toml")


@pytest.mark.parametrize("pick", [max, min])
def test_picking_by_length_is_little_better_than_chance(pick):
    earned = 0
    for question in SINGLES:
        length = pick(len(option["text"]) for option in question["options"])
        picked = [option for option in question["options"] if len(option["text"]) == length]
        earned += sum(option.get("right", False) for option in picked) / len(picked)
    assert earned / len(SINGLES) <= 1 / 3


def test_feedback_is_plain_text_that_does_not_quote_the_answer():
    for question in WRITTEN.values():
        options = question.get("options", ())
        said = Notation({}).plain(" ".join([question["hint"], *(option.get("feedback", "") for option in options)]))
        assert not set(said) & set("$\\")
        assert not [each for each in options if each.get("right") and each["text"].rstrip(".").lower() in said.lower()]


def test_a_wrong_pick_has_the_same_name_and_feedback_wherever_it_is_shuffled_to():
    letters = Counter()
    for seed in range(80):
        problem = pool(take=["perceptron-scaling"]).issue(seed)
        (part,) = problem.parts
        letters.update(key_answers(problem).values())
        picked = "ABCD"[part.spec["choices"].index("It grows 100 times.")]
        (result,) = mark_problem(problem, {part.id: picked}).parts
        assert (result.score, result.mistake) == (0, "perceptron-scaling.2")
        assert result.feedback.startswith("You scaled the radius")
    assert len(letters) == 4 and min(letters.values()) >= 10


def test_ticking_everything_or_repeating_a_letter_earns_nothing():
    problem = pool().issue()
    everything = {part.id: ", ".join(part.spec["options"]) for part in problem.parts if part.kind != "matching"}
    repeated = {part.id: "A " * len(part.spec["variables"]) for part in problem.parts if part.kind == "matching"}
    result = mark_problem(problem, everything | repeated)
    assert result.score == 0
    assert all(part.feedback for part in result.parts)


@pytest.mark.parametrize(
    ("difficulty", "singles"), [("easy", 6), ("medium", round(6 * len(SINGLES) / len(WRITTEN))), ("hard", 0)]
)
def test_every_sheet_has_a_like_mix(difficulty, singles):
    source = pool(questions=6, difficulty=difficulty)
    problems = [source.issue(seed) for seed in range(20)]
    assert {sum(part.kind == "choice" for part in problem.parts) for problem in problems} == {singles}
    assert len(set(map(fingerprint, problems))) == 20


def option(text, right=False):
    return {"text": text, "why": "Because.", "right": right}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"options": [option("a"), option("b")]}, "no option is right"),
        ({"options": [option("a", True), option("b", True), option("c")]}, 'set kind = "multiple"'),
        ({"kind": "multiple", "options": [option("a", True), option("b", True)]}, "ticking them all"),
        ({"options": [option("a", True), option("a")]}, "there twice"),
        ({"options": [option("a", True), {"text": "b"}]}, "why is missing"),
        ({"pairs": [{"item": n, "match": n, "why": "So."} for n in "ab"], "matches": ["a"]}, "not in matches"),
        ({}, "has options"),
    ],
)
def test_a_faulty_question_is_refused(question, message):
    with pytest.raises(InputError, match=rf"data.questions \(entry 1\).*{message}"):
        pool([{"id": "q", "prompt": "Which?", **question}])


def test_a_draw_that_cannot_be_met_is_refused():
    with pytest.raises(InputError, match="no question 'kkt'"):
        pool(take=["kkt"]).issue()
    with pytest.raises(InputError, match="only 7"):
        pool(SINGLES[:7], questions=8).issue()


def test_the_guides_proof_is_right_in_both_orders():
    source = source_of(tomllib.loads(re.findall("(?s)```toml\n(.*?)```", GUIDE)[1]), "guide")
    problem = source.issue(1)
    first, second, last = key_answers(problem)["order"].split(", ")
    for order, score in (((first, second, last), 2), ((second, first, last), 2), ((last, first, second), 0)):
        assert mark_problem(problem, {"order": " ".join(order)}).score == score


@pytest.mark.parametrize("name", ["concept", "proof-steps"])
def test_a_tolerance_changes_nothing_on_a_sheet_of_letters(tmp_path, name):
    family = load_problem(name).recipe.name
    text = f'family = "{family}"\ntolerance = {{ exact = true }}\n[data]\ninclude = ["{name}"]'
    (tmp_path / "exact.toml").write_text(text, encoding="utf-8")
    problem = load_problem(tmp_path / "exact.toml").issue()
    key = key_answers(problem)
    for worked in worked_steps(problem):
        assert re.findall(r"\b[A-Z]\b", worked.answer) == re.findall("[A-Z]", key[worked.step.id])
    shown = show_problem(problem, solution=False)
    assert not shown.tolerance and not any(part.tolerance for part in shown.parts)
