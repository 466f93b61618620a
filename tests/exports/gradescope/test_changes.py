"""What staff change in a release reaches the next bundle."""

import shutil
from dataclasses import asdict, replace
from fractions import Fraction

import pytest

import autograder
from autograder.core.marking.result import PartResult
from autograder.exports.gradescope.runtime.results import part_tests
from autograder.release.changes.regrade import Regrade
from autograder.release.manifest import Release
from autograder.release.records import open_records
from autograder.release.records.history import Edit
from autograder.release.use_cases.reissuing import reissue_variant
from tests.exports.gradescope.site import at, parts, parts_of_mark, seen
from tests.release.homework import FIRST, SECOND, THIRD


@pytest.fixture
def release(course, tmp_path):
    return shutil.copytree(course.release, tmp_path / "release")


def change(release, action, details):
    with open_records(Release.open(release)) as records:
        records.change(Edit(action, "a change", details), "staff", "a reason")


def test_regrades_apply_to_new_and_earlier_attempts(course, site, upload, release):
    half = course.first_problem_only(FIRST)
    before = site.submit(half, FIRST, minute=1)
    full_marks = Regrade("full-marks", ["2a"])
    change(release, "regrade", asdict(full_marks))
    change(release, "regrade", asdict(replace(full_marks, action="drop", parts=["2b"])))
    corrected = upload(release)
    after = corrected.submit(half, FIRST)
    (mark,) = autograder.grade(release, corrected.root / "submission", dry_run=True)["marks"]
    assert parts(after) == parts_of_mark(mark)
    assert after["score"] == mark["score"] > before["score"]
    rerun = corrected.submit("", FIRST, earlier=[{"submission_time": at(1), "score": "6.0", "results": before}])
    assert parts(rerun) == parts(after)


def test_the_policy_and_extensions_are_carried(course, upload, release):
    due = "2026-02-02T09:30:00-08:00"
    settings = {"due": due, "late_penalty": "10%", "late_days": 1, "attempts": 1, "show_marks": "now"}
    change(release, "settings", settings)
    change(release, "extend", {SECOND: {"until": at(59), "attempts": 1}})
    site = upload(release)

    late = site.submit(course.key(FIRST), FIRST, minute=29)
    assert late["score"] == 9 == pytest.approx(sum(test.get("score", 0) for test in late["tests"]))
    assert late["visibility"] == "visible"
    assert "1 day late, which costs 10%" in seen(late)
    too_late = site.submit(course.key(FIRST), FIRST, minute=31)
    assert too_late["score"] == 0
    assert "Not marked: too late" in seen(too_late)

    tries = site.in_turn([course.first_problem_only(SECOND), course.key(SECOND), "1a: 1"], SECOND)
    assert [each["score"] for each in tries] == [6, 10, 10]
    user = {"email": THIRD, "assignment": {"due_date": at(59)}}
    assert site.submit(course.key(THIRD), user, assignment={"due_date": due})["score"] == 10


def test_the_due_minute_and_a_change_of_the_clocks_need_no_zones_on_the_machine(course, upload, release):
    change(release, "settings", {"due": "2026-10-31 23:59", "timezone": "America/New_York", "late_penalty": "50%"})
    site = upload(release)
    site.environment["PYTHONTZPATH"] = ""
    times = ("2026-10-31T20:59:40-07:00", "2026-11-01T20:30:00-08:00", "2026-11-01T21:00:00-08:00")
    results = [site.submit(course.key(FIRST), FIRST, created_at=time) for time in times]
    assert [each["score"] for each in results] == [10, 5, 0] and "too late" in seen(results[2])


def test_answers_to_a_replaced_worksheet_cost_no_attempt(course, upload, release):
    reissue_variant(release, FIRST, str(course.assignment), pdf=False)
    old, new = upload(release, attempts=1).in_turn([course.key(FIRST), autograder.key(release, FIRST)], FIRST)
    assert "this worksheet was replaced" in seen(old)
    assert (old["score"], new["score"]) == (0, 10)


@pytest.mark.parametrize("counts", ["last", "best"])
def test_a_reissued_student_has_their_attempts_again_and_the_new_sheet_counts(course, upload, release, counts):
    old = upload(attempts=1, counts=counts).submit(course.key(FIRST), FIRST, minute=1)
    reissue_variant(release, FIRST, str(course.assignment), pdf=False)
    site, key = upload(release, attempts=1, counts=counts), autograder.key(release, FIRST)
    half = "".join(line for line in key.splitlines(keepends=True) if not line.startswith("2"))
    scores, latest = [], old
    for minute, text in enumerate(["", half, key], 2):
        earlier = [{"submission_time": at(minute - 1), "score": str(latest["score"]), "results": latest}]
        latest = site.submit(text, FIRST, earlier=earlier, minute=minute)
        scores.append(latest["score"])
    assert scores == [10, 6, 6]


def test_full_marks_do_not_turn_an_unreadable_file_into_an_attempt(course, upload, release):
    change(release, "regrade", asdict(Regrade("full-marks", ["1a"])))
    tries = upload(release, attempts=1).in_turn(["1a: ((?\n1b: ((?\n", course.key(FIRST)], FIRST)
    assert tries[1]["score"] == 10


def test_part_scores_are_rounded_and_still_add_up():
    thirds = [PartResult(f"1.{name}", f"1{name}", "correct", Fraction(10, 3), Fraction(10, 3)) for name in "abc"]
    shown = [(test["score"], test["max_score"]) for test in part_tests(thirds, {}, "visible")]
    assert shown == [(3.3333, 3.3333), (3.3334, 3.3334), (3.3333, 3.3333)]
