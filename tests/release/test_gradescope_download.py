"""`grade` on Gradescope's download, which has files for the last upload only. Each mark was worked out on paper."""

from datetime import timedelta

import pytest
import yaml

import autograder
from autograder.exports.gradescope.bundle import write_bundle
from tests.exports.gradescope.site import Site
from tests.release.homework import FIRST, SECOND
from tests.release.records.course import ASSIGNMENT, DUE, ONE_PART, RIGHT, SLIP, Course

HALVED = "1a: 7/2\n1b: 7\n1c: 49\n"  # 4 points, and 6 once a regrade waives 1a
BLANK, UNREADABLE, PDF = "1a:\n", "1a: ((?\n", "%PDF-1.4\n"
CLASSMATES = f"student: {SECOND}\n{RIGHT}"
BEST, ONCE = {"counts": "best"}, {"attempts": 1}


def course_with(folder, settings, assignment=None):
    course = Course(folder)
    course.write("assignment.toml", assignment or ASSIGNMENT.rpartition("[[problems]]")[0])
    course.build()
    if settings:
        autograder.change_settings(course.release, settings, why="A test")
    return course


def grade(course, last, scores, hours=-1, results=None, **options):
    """Grade a download. `scores` are Gradescope's after each upload; they are an hour apart and end at `hours`."""
    times = [DUE + timedelta(hours=hours - back) for back in range(len(scores))][::-1]
    *history, active = ({":created_at": at, ":score": score} for at, score in zip(times, scores, strict=True))
    listed = {**active, ":submitters": [{":email": FIRST}], ":history": history, ":results": results}
    course.write("export/submission_9/answers.txt", last)
    course.write("export/submission_metadata.yml", yaml.safe_dump({"submission_9": listed}))
    return course.grade(course.folder / "export", **options)


def outcome(course):
    row = course.gradebook()[FIRST]
    return row["score"], row["status"]


def waive_first_part(course):
    course.change("regrade", "1a", "--full-marks")


CASES = {
    "one upload": (ONCE, RIGHT, [6], ("6", "marked")),
    "the last counts": ({}, ONE_PART, [6, 2], ("2", "marked")),
    "a free upload came first": (ONCE, RIGHT, [0, 6], ("6", "marked")),
    "over the limit": (ONCE, RIGHT, [2, 2], ("2", "marked")),
    "an earlier one is best": (BEST, ONE_PART, [4, 6, 6], ("6", "marked")),
    "the last is best": (BEST, RIGHT, [4, 6], ("6", "marked")),
    "blank": ({}, BLANK, [6, 6], ("6", "marked")),
    "empty": ({}, "", [6, 6], ("6", "marked")),
    "unreadable": ({}, UNREADABLE, [6, 6], ("6", "marked")),
    "a PDF": ({}, PDF, [6, 6], ("6", "marked")),
    "a classmate's": ({}, CLASSMATES, [4, 4], ("4", "marked")),
    "a limit that only the bundle had": ({}, RIGHT, [2, 2], ("2", "review")),
    "over the limit, after a wrong attempt": (ONCE, RIGHT, [0, 0], ("6", "review")),
    "the last run failed": (BEST, SLIP, [6, 0], ("4", "review")),
    "the run failed on an empty file": ({}, "", [6, 0], ("0", "review")),
    "a mark that nothing explains": ({}, RIGHT, [5], ("6", "review")),
    "no marks are given": (ONCE, RIGHT, [None, None], ("6", "review")),
    "no marks are needed": ({}, RIGHT, [None, None], ("6", "marked")),
}


@pytest.mark.parametrize("case", CASES)
def test_the_mark_is_gradescopes_or_is_reviewed(tmp_path, case):
    settings, last, scores, expected = CASES[case]
    course = course_with(tmp_path, settings)
    for _ in range(2):
        grade(course, last, scores)
        assert outcome(course) == expected
    assert len(course.json("attempts", FIRST)) == 1


@pytest.mark.parametrize(
    ("settings", "scores", "hours", "expected"),
    [
        ({}, [4, 3], 0.5, ("3", "marked")),
        (BEST, [4, 4], 0.5, ("4", "marked")),
        ({"late_days": 0}, [4, 4], 0.5, ("4", "marked")),
        ({}, [6], 0.5, ("3", "review")),  # as after an extension in Gradescope
        (ONCE, [2, 2], 2, ("2", "review")),
    ],
)
def test_a_late_penalty_is_charged_once(tmp_path, settings, scores, hours, expected):
    course = course_with(tmp_path, {"late_penalty": "50%", **settings})
    grade(course, RIGHT, scores, hours)
    assert outcome(course) == expected


@pytest.mark.parametrize("regraded_first", [True, False])
@pytest.mark.parametrize(
    ("settings", "last", "scores", "expected"),
    [
        (ONCE, HALVED, [4], ("6", "marked")),
        (ONCE, RIGHT, [4, 4], ("4", "review")),
        (ONCE, HALVED, [4, 4], ("6", "review")),
        (BEST, ONE_PART, [0, 2], ("2", "review")),
        (BEST, HALVED, [2, 4], ("6", "marked")),
    ],
)
def test_a_regrade_reaches_the_file_and_casts_doubt_on_the_rest(
    tmp_path, regraded_first, settings, last, scores, expected
):
    course = course_with(tmp_path, settings)
    steps = [lambda: waive_first_part(course), lambda: grade(course, last, scores)]
    for step in steps if regraded_first else reversed(steps):
        step()
    assert outcome(course) == expected


def test_the_commands_own_output_says_that_the_file_does_not_count(tmp_path):
    course = course_with(tmp_path, ONCE)
    (mark,) = grade(course, RIGHT, [2, 2])["marks"]
    assert (mark["counts"], mark["final_score"]) == (False, 2) and "Gradescope's mark of 2" in mark["review"][-1]
    assert "earlier upload" in course.page(FIRST)


def test_staff_have_the_last_word(tmp_path):
    course = course_with(tmp_path, ONCE)
    grade(course, RIGHT, [2, 2])
    autograder.extend(course.release, FIRST, attempts=1, why="A test")
    assert outcome(course) == ("2", "review")
    course.write("export/submission_9/answers.txt", f"student: {FIRST}\n{RIGHT}")
    course.grade(tmp_path / "export" / "submission_9", replace=True)
    assert outcome(course) == ("6", "marked")


@pytest.mark.parametrize(("last", "score"), [(RIGHT, "6"), ("", "2")])
def test_replace_counts_the_last_upload_unless_it_has_no_answers(tmp_path, last, score):
    course = course_with(tmp_path, ONCE)
    grade(course, last, [2, 2], replace=True)
    assert outcome(course) == (score, "marked")


def test_a_newer_download_or_a_later_file_takes_over(tmp_path):
    course = course_with(tmp_path, BEST)
    grade(course, ONE_PART, [3, 3])
    grade(course, ONE_PART, [4, 4])
    assert outcome(course) == ("4", "marked")
    course.hand_in(FIRST, RIGHT)
    assert outcome(course) == ("6", "marked")


def test_a_part_to_mark_by_hand_is_not_lost_with_an_earlier_upload(tmp_path):
    course = course_with(tmp_path, {}, ASSIGNMENT)
    grade(course, BLANK, [6, 6])
    assert outcome(course) == ("6", "review")


@pytest.mark.parametrize(("settings", "last"), [(ONCE, ONE_PART), (BEST, ONE_PART), ({}, "")])
def test_earlier_answers_that_the_bundle_handed_on_are_marked_afresh(tmp_path, settings, last):
    course = course_with(tmp_path, settings)
    write_bundle(course.release, tmp_path / "bundle.zip")
    site, earlier = Site(tmp_path / "bundle.zip", tmp_path / "site"), []
    for hours, text in ((-2, HALVED), (-1, last)):
        at = (DUE + timedelta(hours=hours)).isoformat()
        results = site.submit(text, FIRST, earlier=earlier, created_at=at)
        earlier = [{"submission_time": at, "score": results["score"], "results": results}]
    grade(course, last, [4, results["score"]], results=results)
    assert outcome(course) == ("4", "marked")
    waive_first_part(course)
    assert outcome(course) == ("6", "marked")
