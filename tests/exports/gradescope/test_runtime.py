"""The bundle as Gradescope runs it."""

import html
import json
import re
import shutil
from dataclasses import replace

import pytest

from autograder.core.answers.spares import spare_for
from autograder.release.manifest import Release
from tests.exports.gradescope.site import at, parts, parts_of_mark, seen, visible
from tests.release.homework import FIRST, SECOND, THIRD
from tests.zips import zipped

PDF = b"%PDF-1.4\n\x00\x01"
STRANGER = "stranger@example.edu"


def without_header(text):
    return re.sub(r"(?m)^(student|variant): .*\n", "", text)


def with_answer(text, label, answer):
    return re.sub(rf"(?m)^{label}: .*", lambda _: f"{label}: {answer}", text)


def test_marks_are_hidden_until_the_due_date(course, site):
    results = site.submit(course.key(FIRST), FIRST.upper())
    assert results["score"] == 10
    assert sum(most for _, _, most in parts(results).values()) == pytest.approx(12)
    assert [test["name"] for test in visible(results)] == ["Received, not yet marked"]
    assert {test["visibility"] for test in results["tests"][1:]} == {results["visibility"]} == {"after_due_date"}


@pytest.mark.parametrize("visibility", ["visible", "after_published", "hidden"])
def test_the_instructor_chooses_when_marks_show(course, upload, visibility):
    results = upload(visibility=visibility).submit(course.key(FIRST), FIRST)
    assert {test["visibility"] for test in results["tests"] if "score" in test} == {visibility}
    assert ("not yet marked" in seen(results)) == (visibility != "visible")


def test_what_is_visible_is_the_same_for_right_and_wrong_answers(course, upload):
    """Also where an earlier attempt is the better one."""
    site, right = upload(attempts=2, counts="best"), course.key(FIRST)
    wrong = with_answer(right, "1a", "987654")
    good, bad = (site.in_turn([right, second], FIRST)[-1] for second in (right, wrong))
    assert "987654" in seen(bad)
    assert "An earlier attempt counts" in [test["name"] for test in bad["tests"]]
    masked = [re.sub("<code>.*?</code>", "", json.dumps(visible(results))) for results in (good, bad)]
    assert masked[0] == masked[1]


def test_the_account_decides_the_variant(course, site):
    results = site.submit("variant: ZZZ-999\n" + without_header(course.key(FIRST)), FIRST)
    assert results["score"] == 10
    assert "but it is marked against" in seen(results)


def test_a_classmates_file_is_refused_and_never_chosen(course, site):
    copied = site.submit(course.key(SECOND), FIRST)
    assert (copied["score"], parts(copied)) == (0, {})
    assert "another student's file" in seen(copied) and "cost no attempt" in seen(copied)
    both = {"mine.txt": without_header(course.key(FIRST)), "newer.txt": course.key(SECOND)}
    assert site.submit(both, FIRST)["score"] == 10


def test_a_group_answers_any_one_members_sheet(course, site):
    assert site.submit(course.key(SECOND), FIRST, SECOND)["score"] == 10
    assert site.submit(without_header(course.key(FIRST)), SECOND, FIRST)["score"] == 10
    assert site.submit(course.key(THIRD), FIRST, SECOND)["score"] < 5
    mixed = site.submit(course.key(SECOND), STRANGER, SECOND)
    assert mixed["score"] == 10
    assert f"{STRANGER} is not on" in seen(mixed)


def test_staff_can_try_any_variant(course, upload):
    site = upload(attempts=1, staff=("Staff@example.edu",))
    results = site.submit(course.key(THIRD))
    assert results["score"] == 10
    assert "staff test run" in seen(results)
    tries = site.in_turn([course.first_problem_only(SECOND), course.key(THIRD)], "staff@example.edu")
    assert [each["score"] for each in tries] == [6, 10]


def test_an_unknown_account_is_told_so_and_sees_no_sheet(course, site):
    for user in (STRANGER, {"id": 7, "email": None, "sid": None}):
        results = site.submit(course.key(FIRST), user)
        assert results["score"] == 0
        assert [test["name"] for test in results["tests"]] == ["Not marked: you are not on the roster"]


def test_an_unknown_account_gets_a_spare(course, upload, tmp_path):
    release = Release.open(shutil.copytree(course.release, tmp_path / "release"))
    holders = {seat.variant: seat.student.id for seat in release.seats[1:]}
    replace(release, seats=release.seats[:1], spares=tuple(holders)).save()
    site, spare = upload(release.folders.root), spare_for(STRANGER, list(holders))
    assert f"student: {STRANGER}\nvariant: {spare}\n" in seen(site.submit("", STRANGER))
    assert site.submit(course.key(holders[spare]), STRANGER)["score"] == 10
    assert site.submit(course.key(FIRST), STRANGER)["score"] < 5


def test_a_student_with_no_email_is_found_by_their_id(course, site):
    assert site.submit(course.key("0074"), {"email": STRANGER, "sid": "74"})["score"] == 10


@pytest.mark.parametrize(("counts", "scores"), [("last", [0, 0, 10, 10, 10, 6, 6]), ("best", [0, 0, *[10] * 5])])
def test_only_readable_submissions_are_attempts(course, upload, counts, scores):
    key, half = course.key(FIRST), course.first_problem_only(FIRST)
    submissions = ["", {"scan.pdf": PDF}, key, "1a: no idea ((", {}, half, key]
    every = upload(attempts=2, counts=counts).in_turn(submissions, FIRST)
    assert [each["score"] for each in every] == scores
    assert [int(re.search(r"used: (\d) of 2", seen(each))[1]) for each in every] == [0, 0, 1, 1, 1, 2, 2]
    assert "is a PDF" in seen(every[1])
    assert "no attempts are left" in seen(every[-1])
    assert sum(score for _, score, _ in parts(every[-1]).values()) == pytest.approx(scores[-1])


def test_attempts_without_results_are_counted_by_their_time(course, upload):
    site, key = upload(attempts=2, counts="best"), course.key(FIRST)
    earlier = [
        {"submission_time": at(20), "score": "3.0", "results": None},
        {"submission_time": at(5), "score": None, "autograder_error": True},
        {"submission_time": at(10), "score": 4.5, "results": {"tests": None, "extra_data": None}},
        {"submission_time": at(25), "score": "9.0"},
    ]
    late = site.submit(key, FIRST, earlier=earlier, minute=30)
    assert late["score"] == 4.5
    assert late["tests"][-1]["visibility"] == "after_due_date"  # or Gradescope would show the total
    assert site.submit(key, FIRST, earlier=earlier, minute=15)["score"] == 10  # as when an old one is rerun


@pytest.mark.parametrize(
    "failure", [{"autograder_error": True}, {"results": {"extra_data": {"autograder_failed": True}}}]
)
@pytest.mark.parametrize(
    ("scores", "used", "score"), [([0], 0, 0), ([0, 6, 6], 1, 6), ([6, 0, 6, 0], 1, 6), ([4, 6], 2, 6)]
)
def test_a_free_upload_stays_free_after_a_failed_run(upload, failure, scores, used, score):
    earlier = [{"submission_time": at(minute), "score": each, "results": None} for minute, each in enumerate(scores)]
    after = upload(attempts=3).submit("", FIRST, earlier=[*earlier, {"submission_time": at(9), "score": 0, **failure}])
    assert f"used: {used} of 3" in seen(after)
    assert after["score"] == score


def uploads(key, half, blank, partners):
    rows = re.findall(r"(?m)^(\w+): (.+)", key)
    return {
        "nested": {"hw/deep/mine.txt": key, "hw/.DS_Store": b"\0\1", "hw/photo.png": b"\x89PNG\0"},
        "zip": {"hw.zip": zipped({"hw/inner.zip": zipped({"answers.txt": key}), "__MACOSX/._hw": "\0"})},
        "misnamed zip": {"answers.txt": zipped({"answers.txt": key})},
        "with the template": {"done.txt": key, "answers.txt": blank, "scan.pdf": PDF},
        "with working": {"answers.txt": key, "notes.txt": "1a: 5\n", "work.py": "b = 3\n"},
        "two versions": {"answers.txt": half, "answers (1).txt": key},
        "with a partner's": {"answers.txt": key, "theirs.txt": partners},
        "UTF-16": {"answers.txt": key.replace("\n", "\r\n").encode("utf-16")},
        "CSV": {"answers.csv": "".join(f'"{name}","{answer}"\n' for name, answer in rows)},
        "JSON": {"answers.json": json.dumps(dict(rows))},
    }


@pytest.mark.parametrize("case", uploads("", "", "", ""))
def test_the_answers_are_found_as_grade_finds_them(course, site, case):
    blank = (course.handout(FIRST) / "answers.txt").read_text(encoding="utf-8")
    files = uploads(course.key(FIRST), course.first_problem_only(FIRST), blank, course.key(SECOND))[case]
    results = site.submit(files, FIRST)
    assert results["score"] == 10
    assert parts(results) == parts_of_mark(course.grade(site.root / "submission", dry_run=True)["marks"][0])


@pytest.mark.parametrize(
    ("content", "reason"),
    [(bytes(range(256)), "binary data"), (b"PK\x03\x04cut", "damaged"), (b"1" * 1_000_001, "too large")],
    ids=["binary", "broken zip", "huge"],
)
def test_an_unusable_file_is_explained(site, content, reason):
    results = site.submit({"answers.txt": content}, FIRST)
    assert results["score"] == 0
    assert reason in seen(results)


def test_an_empty_file_shows_the_students_own_problems_and_template(course, site):
    results = site.submit("", SECOND)
    _, problems, template = results["tests"]
    assert visible(results) == results["tests"]
    assert "<table" in problems["output"]
    assert "Is a &lt; b &amp; &lt;b&gt;why&lt;/b&gt;?" in problems["output"]
    assert "model answer" not in json.dumps(results)
    shown = html.unescape(re.search("(?s)<pre>(.*)</pre>", template["output"])[1])
    assert shown == (course.handout(SECOND) / "answers.txt").read_text(encoding="utf-8")


def test_a_manual_part_shows_what_was_typed(course, site):
    results = site.submit(with_answer(course.key(FIRST), "3a", "It is smaller."), FIRST)
    assert parts(results)["3.why"] == ("manual", 0, 2)
    assert "It is smaller." in results["tests"][-1]["output"]


def test_a_students_text_stays_text(course, site):
    text = "<i>&é</i>"
    answers = with_answer(with_answer(without_header(course.key(FIRST)), "1a", text), "3a", text)
    files = {"<i>.txt": f"variant: <i>x\n{answers}\n<i>: 1\n", "<i>.pdf": PDF}
    results = site.submit(files, FIRST, "<i>@example.edu")
    assert "&lt;i&gt;&amp;é&lt;/i&gt;" in seen(results)
    assert not any("<i>" in test["output"] + test["name"] for test in results["tests"])


def test_there_are_results_whatever_fails(course, upload):
    site = upload(attempts=3)
    first = site.submit(course.key(FIRST), FIRST, minute=1)
    site.submit(course.key(FIRST), FIRST, earlier=[{"submission_time": at(1), "score": "10.0", "results": first}])

    no_python, _ = site.run(PATH=str(site.root / "results"))
    variants = (site.root / "source" / "variants").rename(site.root / "away")
    no_variant, printed = site.run()
    variants.rename(site.root / "source" / "variants")
    (site.root / "submission_metadata.json").write_text("{", encoding="utf-8")
    no_metadata, _ = site.run()

    assert "FileNotFoundError" in printed
    for failed in (no_python, no_variant, no_metadata):
        assert failed["score"] == 0
        assert "the autograder failed" in seen(failed)
        earlier = [
            {"submission_time": at(1), "score": "10.0", "results": None},
            {"submission_time": at(2), "score": "0.0", "results": failed},
        ]
        after = site.submit("", FIRST, earlier=earlier)
        assert after["score"] == 10
        assert "used: 1 of 3" in seen(after)
