import re
from collections import Counter
from fractions import Fraction
from operator import itemgetter
from statistics import mean

import pytest
import tomllib
from scipy.stats import binomtest

from autograder.bank import fingerprint, load_problem
from autograder.bank.finding import bank_files
from autograder.bank.source import source_of
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.families.general.concept import rearrange
from autograder.render.views import show_problem
from autograder.solver.dice import Dice
from autograder.solver.notation import Notation
from autograder.solver.working import worked_steps
from tests.families.oracles.concept import WRITTEN, expected
from tests.places import manual

GUIDE = manual("families/concepts.md")
SINGLES = [each for each in WRITTEN.values() if "options" in each and "kind" not in each]
MULTIPLES = [each for each in WRITTEN.values() if each.get("kind") == "multiple"]
EXAMPLES = re.findall("(?s)```toml\n(.*?)```", GUIDE)


def is_right(option):
    return option.get("right", False)


def pool(written=None, **draw):
    return source_of({"family": "concept", "draw": draw, "data": {"questions": written or [*WRITTEN.values()]}}, "q")


def test_the_guide_counts_the_bank_rightly():
    rows = re.findall(r"(?m)^\| `(concept[-a-z]*)` \| (\d+) \| (\d+) \|", GUIDE)
    assert {name for name, *_ in rows} == {name for name in bank_files() if name.startswith("concept")}
    for name, size, drawn in rows:
        source = load_problem(name)
        assert (len(source.recipe.data.questions), len(source.issue().parts)) == (int(size), int(drawn))


def test_an_instructors_questions_join_the_banks(tmp_path):
    (tmp_path / "mine.toml").write_text(EXAMPLES[0], encoding="utf-8")
    parts = {part.id: part for part in load_problem(tmp_path / "mine.toml").issue().parts}
    assert len(parts) == 17 and {"svm-kkt", "test-set"} <= parts.keys()
    assert sorted(parts["tasks"].spec["choices"]) == ["Classification", "Clustering", "Regression"]


@pytest.mark.parametrize(
    ("included", "message"), [("mine.toml", "includes itself"), ("proof-steps", "of this family"), ("concpt", "mean")]
)
def test_a_bad_include_is_refused(tmp_path, included, message):
    (tmp_path / "mine.toml").write_text(f'family = "concept"\n[data]\ninclude = ["{included}"]', encoding="utf-8")
    with pytest.raises(InputError, match=f"data.include.*{message}"):
        load_problem(tmp_path / "mine.toml")


def is_by_chance(hits, tries, chance):
    return binomtest(round(hits), tries, chance, alternative="greater").pvalue > 0.025


def earned_by_length(questions, pick):
    """How many picks are right, for a student who picks one length from each question's sorted lengths."""
    earned = 0
    for question in questions:
        length = pick(sorted(len(option["text"]) for option in question["options"]))
        earned += mean(is_right(option) for option in question["options"] if len(option["text"]) == length)
    return earned


@pytest.mark.parametrize("pick", [max, min])
def test_the_right_option_is_the_longest_or_the_shortest_no_more_often_than_chance(pick):
    assert {len(question["options"]) for question in SINGLES} == {4}
    assert earned_by_length(SINGLES, pick) <= len(SINGLES) / 4
    chance = mean(mean(map(is_right, question["options"])) for question in MULTIPLES)
    assert is_by_chance(earned_by_length(MULTIPLES, pick), len(MULTIPLES), chance)


@pytest.mark.parametrize("rank", range(4))
def test_no_rank_by_length_or_by_value_beats_chance(rank):
    assert is_by_chance(earned_by_length(SINGLES, itemgetter(rank)), len(SINGLES), 1 / 4)
    numeric = [each for each in SINGLES if all(re.fullmatch(r"[\d./]+%?", one["text"]) for one in each["options"])]
    ranked = [sorted(each["options"], key=lambda option: Fraction(option["text"].rstrip("%"))) for each in numeric]
    assert is_by_chance(sum(is_right(options[rank]) for options in ranked), len(ranked), 1 / 4)


def test_the_number_of_options_to_select_varies():
    counts = Counter(sum(map(is_right, question["options"])) for question in MULTIPLES)
    assert min(counts[size] for size in (1, 2, 3, 4)) >= 5 and max(counts.values()) <= len(MULTIPLES) / 2


def test_every_subject_has_enough_questions_of_each_form():
    subjects = [load_problem(name).recipe.data.questions for name in bank_files() if name.startswith("concept-")]
    for questions in subjects:
        assert len(questions) >= 15
        assert sum(question.form == "multiple" for question in questions) >= 2
        assert any(question.is_illustrated for question in questions)
    assert sum(map(len, subjects)) == len(load_problem("concept").recipe.data.questions) == len(WRITTEN) >= 255
    assert len(MULTIPLES) >= len(WRITTEN) / 5 and sum("figure" in each for each in WRITTEN.values()) >= 25


def test_no_option_speaks_of_the_others_and_no_prompt_is_repeated():
    texts = [option["text"] for question in WRITTEN.values() for option in question.get("options", ())]
    assert not [text for text in texts if re.search("(?i)(all|none|both) of (the above|these)", text)]
    assert len({question["prompt"] for question in WRITTEN.values()}) == len(WRITTEN)


@pytest.mark.parametrize("seed", range(2))
def test_every_question_has_its_key_and_names_each_wrong_option_wherever_they_are_shuffled_to(seed):
    problem = pool().issue(seed)
    key = key_answers(problem)
    assert key.keys() == WRITTEN.keys()
    for name, right in expected(problem.data, {}).items():
        assert right(re.findall("[A-Z]", key[name])) if callable(right) else right == key[name]
    assert mark_problem(problem, key).score == len(WRITTEN)
    for place in range(6):
        answers = {}
        for part in problem.parts:
            for option in WRITTEN[part.id].get("options", ())[place : place + 1]:
                if not is_right(option):
                    shown = part.spec["choices"].index(Notation({}).markdown(option["text"]))
                    others = re.findall("[A-Z]", key[part.id]) * (part.kind == "selection")
                    answers[part.id] = ", ".join([*others, "ABCDEF"[shown]])
        for part in mark_problem(problem, answers).parts:
            assert part.id not in answers or (part.score < 1 and part.mistake == f"{part.id}.{place + 1}")


def test_each_prompt_names_its_own_figure_or_table_however_the_sheet_is_arranged():
    recipe = pool(questions=40).recipe
    data = recipe.data.drawn(Dice("drawn"), recipe.options, None)
    for arranged in (data, rearrange(data, Dice("version"))):
        problem = source_of({"family": "concept", "data": arranged.model_dump(exclude_none=True)}, "q").issue()
        printed = {block.caption: block for block in problem.statement[1:]}
        assert len(printed) == len(problem.statement) - 1 >= 3
        for part, (caption, block) in zip(problem.parts, printed.items(), strict=False):
            written = WRITTEN[part.id]
            assert part.prompt.startswith(f"See {caption}. ")
            if "figure" in written:
                assert block.alt == written["figure"]["alt"]
            else:
                assert list(map(list, block.rows)) == written["table"]["rows"]


def test_a_question_that_is_not_asked_prints_no_figure():
    data = {"questions": [WRITTEN["tree-read"], WRITTEN["knn-plot"]]}
    problem = source_of({"family": "concept", "ask": ["knn-plot"], "data": data}, "q").issue()
    assert [(each.caption, each.alt[:7]) for each in problem.statement[1:]] == [("Figure 1", "A query")]


def test_no_text_alternative_quotes_an_answer():
    for question in WRITTEN.values():
        answers = [option["text"] for option in question.get("options", ()) if is_right(option)]
        answers += [pair["match"] for pair in question.get("pairs", ())]
        alt = question.get("figure", {}).get("alt", "")
        assert not [answer for answer in answers if len(answer) > 3 and answer.lower() in alt.lower()]


def test_the_guides_figure_is_drawn():
    problem = source_of(tomllib.loads(EXAMPLES[1]), "guide").issue()
    ((plot,),) = [block.panels for block in problem.statement[1:]]
    assert [type(mark).__name__ for mark in plot.marks] == ["Line", "Points"]


def plotted(**marks):
    return {"figure": {"alt": "A plot.", "plots": [{"x_range": [0, 5], "y_range": [0, 5], **marks}]}}


@pytest.mark.parametrize(
    ("shown", "message"),
    [
        ({"figure": {"trees": [{"text": "Root"}]}}, "alt is missing"),
        ({"figure": {"alt": "Nothing."}}, "nothing to draw"),
        ({"figure": {"alt": "Nothing.", "diagrams": [{"vertices": []}]}}, "nothing to draw"),
        ({"figure": {"alt": "A tree.", "trees": [{"text": "Root", "childs": []}]}}, "childs"),
        (plotted(x_range=[5, 0]), "lower end"),
        (plotted(x_range=[0, float("inf")]), "x_range"),
        (plotted(paths=[{"through": [[1, 1], [2, float("nan")]]}]), "through"),
        (plotted(paths=[{"through": [[1, 1]], "arrow": True}]), "two different points"),
        (plotted(lines=[{"a": 0, "b": 0, "c": 1}]), "a = b = 0"),
        (plotted(points=[{"at": [[1, 6]]}]), r"\(1, 6\) is outside"),
        (plotted(points=[{"at": [[1, 1], [2, 2]], "labels": ["P"]}]), "one for each"),
        ({"table": {"header": ["a", "b"], "rows": [[1, 2], [3]]}}, "row 2 has 1"),
    ],
)
def test_a_faulty_figure_or_table_is_refused(shown, message):
    with pytest.raises(InputError, match=rf"data.questions \(entry 1\).*{message}"):
        pool([{"id": "q", "prompt": "Which?", "options": [option("a", True), option("b")], **shown}])


def test_feedback_is_plain_text_that_does_not_quote_the_answer():
    for question in WRITTEN.values():
        options = question.get("options", ())
        said = Notation({}).plain(" ".join([question["hint"], *(option.get("feedback", "") for option in options)]))
        assert not set(said) & set("$\\")
        assert not [each for each in options if each.get("right") and each["text"].rstrip(".").lower() in said.lower()]


def test_a_wrong_pick_has_the_same_name_and_feedback_wherever_it_is_shuffled_to():
    letters, source = Counter(), pool([WRITTEN["perceptron-scaling"]])
    for seed in range(80):
        problem = source.issue(seed)
        (part,) = problem.parts
        letters.update(key_answers(problem).values())
        picked = "ABCD"[part.spec["choices"].index("2500")]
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
    source = source_of(tomllib.loads(EXAMPLES[2]), "guide")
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
