import re
import shlex
import shutil
from dataclasses import replace
from fractions import Fraction
from unittest import mock
from urllib.parse import unquote

import pytest

from autograder.bank import load_problem
from autograder.core.formula.text import literal
from autograder.core.formula.values import Gap, round_half_up
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.core.problem.tolerance import within
from autograder.exports.quizzes import canvas, moodle
from autograder.exports.quizzes.bands import bands_of
from autograder.exports.quizzes.cloze import weights
from autograder.exports.quizzes.markup import Page, portable
from autograder.exports.quizzes.pools import pools_of
from autograder.release.manifest import Release
from tests.commands import run_command
from tests.exports.quizzes.readers import read_canvas, read_moodle, shown
from tests.places import manual

AWKWARD = [
    "=a",
    "%50%b",
    "a~b",
    "a#b",
    "a}b",
    "a\\",
    "<b>&amp;",
    "a&",
    "{1:NUMERICAL:=3}",
    "{#1}",
    "]]>",
    "$$",
    r"\(x\)",
]
AWKWARD += ["@@PLUGINFILE@@/x", "é 中"]


def run(*words, succeeds=True):
    return run_command(*words, succeeds=succeeds).output


def step(kind, *keys, label="1a", **more):
    return Step(label, kind, keys[0], list(keys), keys[0], label=label, points=Fraction(1), **more)


def sheet(*steps, statement=("Text.",), title="T", code="V1", **more):
    return Sheet(title, code, (Problem("custom", title, statement, steps, **more),))


def as_moodle(*sheets):
    return read_moodle(moodle.moodle_xml(sheets[0].title, pools_of(sheets, 20)))


def as_canvas(*sheets):
    return read_canvas(canvas.canvas_zip(sheets[0], pools_of(sheets, 20, canvas.fit), 20, 1))


@pytest.mark.parametrize("tolerance", [{}, {"abs": "1/20"}, {"rel": "1/100"}, {"decimals": 1}, {"digits": 2}])
@pytest.mark.parametrize("key", ["0", "0.0006", "0.012", "0.125", "2/3", "-7/3", "1234.5678", "100000/3", "98765"])
def test_bands_hold_just_what_the_grader_accepts(key, tolerance):
    key = Fraction(key)
    bands = bands_of(key, tolerance)
    for places in range(-3, 6):
        for steps in range(-25, 26):
            number = round_half_up(key, places) + steps * Fraction(10) ** -places
            assert any(abs(number - band.centre) <= band.margin for band in bands) == within(number, key, tolerance)


def test_an_equations_address_survives_being_decoded_twice():
    tex = r"\begin{bmatrix}1 & 2 + 3\end{bmatrix}"
    ((item,),) = as_canvas(sheet(step("count", 3), statement=(f"Take ${tex}$.",))).groups.values()
    passed_on = unquote(re.search(r'equation_images/([^?"]*)', item.text)[1])
    assert "&" not in passed_on and unquote(passed_on) == tex


def with_table(rows):
    return sheet(step("count", 3), statement=(Table(("$x_1$", "$y$"), tuple((f"${n}$", "$-1$") for n in range(rows))),))


def test_a_long_question_is_written_compactly_for_canvas():
    ((item,),) = as_canvas(with_table(150)).groups.values()
    assert re.findall("<td>(.*?)</td>", item.text) == [cell for n in range(150) for cell in (str(n), "−1")]
    ((_, left_out, why),) = pools_of([with_table(150)], 1, canvas.fit)[0].changes()
    assert not left_out and "plain text" in why


def test_a_question_that_canvas_would_replace_is_left_out():
    ((_, left_out, why),) = pools_of([with_table(600)], 1, canvas.fit)[0].changes()
    assert left_out and "16,384" in why


def test_a_threshold_may_be_the_lower_point_but_not_the_upper():
    threshold = sheet(step("number", ["gap", 66, 67]))
    assert bands_of(Gap(Fraction(66), Fraction(67)), {})[0].open_top
    for field in (as_moodle(threshold)[0].gaps[0], as_canvas(threshold).groups["1a. T"][0]):
        typed = ("65.9999", "66", "66.0001", "66.9999", "67")
        assert [field.accepts(Fraction(each)) for each in typed] == [False, True, True, True, False]


def test_peoples_text_stays_text():
    words = " ".join(AWKWARD)
    choice = step("choice", "a~b", prompt=literal(words), spec={"options": AWKWARD})
    number = step("number", 1, label="1b", mistakes={"slip": 2})
    statement = (literal(words) + "\x0c", Table((literal(words),), (("$x^{2}$",),)))
    awkward = sheet(choice, number, statement=statement, title="A/B <i>", feedback={"slip": words + "\\"})

    (question,) = as_moodle(awkward)
    assert question.category.count("/") == 3 and "<" not in question.category + question.name
    assert [gap.type for gap in question.gaps] == ["MULTICHOICE_V", "NUMERICAL"]
    assert (question.gaps[0].options, question.gaps[0].right) == (AWKWARD, ["a~b"])
    assert question.gaps[1].typed(2).feedback == words + "\\"
    assert shown(question.text).count(words) == 3
    assert "$$" not in question.text and re.findall(r"\\\(.*?\\\)", question.text) == [r"\(x^{2}\)"]

    quiz = as_canvas(awkward)
    (item,) = quiz.groups["1a. A/B <i>"]
    assert list(map(shown, item.labels.values())) == AWKWARD
    assert shown(item.text).count(words) == 3 and "$$" not in item.text


def test_maths_in_a_choice_survives_the_gap():
    tex = r"\{x^{2}\} < a~b \#"
    (question,) = as_moodle(sheet(step("choice", "A", spec={"options": ["A", "B"], "choices": [f"${tex}$", "b"]})))
    assert question.gaps[0].options == [rf"A. \({tex}\)", "B. b"]


def test_escapes_leave_text_where_mathjax_would_print_them():
    assert portable(r"\text{a\_b} +\allowbreak 5%") == r"\text{a}\_\text{b} +  5\%"


def test_weights_are_whole_and_fit_moodles_column():
    assert weights([Fraction(10, 3), Fraction(5, 6), Fraction(5, 2)]) == [4, 1, 3]
    awkward = weights([Fraction(1, 997), Fraction(1, 991), Fraction(1000, 983)])
    assert awkward == [10, 10, 9979]


def test_ticking_every_box_of_a_selection_earns_nothing():
    (question,) = as_moodle(sheet(step("selection", ["set", "A", "B", "C"], spec={"options": list("ABCD")})))
    assert [each.credit for each in question.gaps[0].alternatives] == [1, 1, 1, -1, -1]


def test_an_empty_set_looks_like_any_other():
    rows = {"prompt": "The points, by their numbers"}
    sheets = [sheet(step("set", key, **rows), data={"x": [5, 6]}) for key in (["set"], ["set", 2])]
    empty, other = (question.gaps[0] for question in as_moodle(*sheets))
    assert empty.options == other.options == ["1", "2", "None of these"]
    assert (empty.right, other.right) == (["None of these"], ["2"])


@pytest.mark.parametrize(
    ("part", "fit", "why"),
    [
        (step("set", ["set", 3, 7]), lambda problem, part: part, "give them away"),
        (step("vector", ["vec", 1, 2], ["vec", 2, 1]), lambda problem, part: part, "several right answers"),
        (step("number", 1, waived="full-marks"), lambda problem, part: part, "regrade"),
        (step("number", ["num", "1/50000"]), canvas.fit, "four decimals"),
        (step("choice", "a", "b", spec={"options": ["a", "b", "c"]}), canvas.fit, "two options"),
    ],
)
def test_a_part_that_does_not_fit_is_named_and_worth_nothing(part, fit, why):
    (pool,) = pools_of([sheet(part, step("count", 3, label="1b"))], 20, fit)
    ((label, left_out, reason),) = pool.changes()
    assert (label, left_out, pool.points) == ("1a", True, 1) and why in reason


def test_a_variant_that_loses_more_is_passed_over():
    tied = sheet(step("vector", ["vec", 1, 2], ["vec", 2, 1]), step("count", 3, label="1b"), code="TIED")
    clear = sheet(step("vector", ["vec", 1, 2]), step("count", 3, label="1b"), code="CLEAR")
    (pool,) = pools_of([tied, clear], 1)
    assert [each.code for each in pool.variants] == ["CLEAR"] and len(pool.reasons_to_pass_over()) == 1


def test_an_exact_key_that_cannot_be_typed_takes_three_decimals_and_says_so():
    third = sheet(step("number", ["num", "1/3"], tolerance={"exact": True}))
    assert as_moodle(third)[0].gaps[0].accepts(Fraction("0.333"))
    assert "three decimals" in pools_of([third], 1)[0].changes()[0][2]


def test_a_quiz_leaves_out_our_partial_credit_rule_as_worded_now_and_in_older_releases():
    problem = load_problem("concept-models").issue(0)
    assert any("partial credit" in sentence for sentence in problem.stated)
    older = replace(problem, stated=("In matching, part marks start above what one letter, repeated, would get.",))
    for each in (problem, older):
        assert "Conventions" not in Page(lambda tex, displayed: tex, "files").statement(each)


def test_canvas_never_draws_one_concept_question_twice():
    source = load_problem("concept-graphical")  # its variants have different figures above the same question
    quiz = as_canvas(*(Sheet("T", f"V{seed}", (source.issue(seed),)) for seed in range(6)))
    prompt = re.compile(r"Question\.</b> (?:See \w+ \d\. )?(.*?)(?:<br|</p>)")
    asked = [{prompt.search(item.text)[1] for item in items} for items in quiz.groups.values()]
    assert sum(map(len, asked)) == len(set().union(*asked)) > len(asked)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quizzes")
    problems = "".join(
        f'[[problems]]\nuse = "{name}"\npoints = 10\n' for name in ("logistic", "ucla-weather", "ucla-svm-linear")
    )
    (folder / "hw.toml").write_text(f'title = "Homework"\n{problems}', encoding="utf-8")
    (folder / "roster.csv").write_text("email\na@example.edu\nb@example.edu\nc@example.edu\n", encoding="utf-8")
    # Canvas passes over a variant whose probability needs five decimals, so the draws are fixed.
    with mock.patch("autograder.release.build.building.new_secret", lambda: "fixed"):
        run("build", folder / "hw.toml", "--roster", folder / "roster.csv", "--out", folder / "release", "--no-pdf")
    return folder / "release"


def test_the_commands_bound_the_variants_and_say_what_is_lost(release, tmp_path):
    for site in ("moodle", "canvas"):
        said = run("export", site, release, "-o", tmp_path / site, "--variants", 2)
        assert "worth 27 of the assignment's 30 points" in said
        assert "1d: a line" in said and "3d: a line" in said and "Follow-through" in said
        assert "Warning" not in said
    questions = read_moodle((tmp_path / "moodle").read_bytes())
    assert [each.category.split("/")[3][:9] for each in questions] == [f"Problem {n}" for n in (1, 1, 2, 3)]
    assert any(each.feedback for question in questions for gap in question.gaps for each in gap.alternatives)
    quiz = read_canvas((tmp_path / "canvas").read_bytes())
    assert quiz.meta["points_possible"] == "27" and max(map(len, quiz.groups.values())) == 2 and quiz.images


@pytest.mark.parametrize("site", ["moodle", "canvas"])
def test_a_quiz_of_work_that_is_sat_in_class_comes_with_a_warning(release, tmp_path, site):
    root = shutil.copytree(release, tmp_path / "exam")
    replace(Release.open(root), on_paper=True, in_class=True).save()
    said = run("export", site, root, "-o", tmp_path / site, "--variants", 1)
    assert "Warning: This is an exam or in-class work, and the quiz shows its questions" in said


def test_a_regrade_reaches_the_next_export(release, tmp_path):
    def accepts():
        run("export", "moodle", release, "-o", tmp_path / "q.xml", "--variants", 1)
        entropy = read_moodle((tmp_path / "q.xml").read_bytes())[1].gaps[0]
        return [entropy.accepts(Fraction(each)) for each in ("0.940", "0.9", "0.8")]

    assert accepts() == [True, False, False]
    run("regrade", release, "2a", "--tolerance", "abs=0.05", "--apply", "--why", "Too strict")
    assert accepts() == [True, True, False]


@pytest.mark.parametrize("place", ["handouts/quiz.xml", "private/release.json", "private"])
def test_keys_are_not_written_among_handouts_or_over_the_release(release, place):
    assert place.split("/")[-1] in run("export", "moodle", release, "-o", release / place, succeeds=False)


def test_the_page_works_as_written(release, monkeypatch):
    page = manual("quizzes.md")
    monkeypatch.chdir(release.parent)
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page)).splitlines()
    assert commands
    for command in commands:
        assert "Wrote" in run(*shlex.split(command)[1:])
