"""The same hand-ins through files, the service and the Gradescope bundle. Each score was worked out on paper."""

import re
import shutil
from datetime import timedelta
from urllib.parse import urlsplit

import pytest

import autograder
from autograder.exports.gradescope.bundle import write_bundle
from autograder.web import graded
from tests.exports.gradescope.site import Site, seen
from tests.release.homework import FIRST, SECOND
from tests.release.records.conftest import built, local  # noqa: F401
from tests.release.records.course import DUE, ONE_PART, RIGHT, SLIP
from tests.web.servers import serving_release

UNREADABLE, BLANK = "1a: ((?\n", "1a:\n"
FOREIGN = f"variant: ZZZZZZ\n{RIGHT}"


def on_record(release):
    """The first student's score, and their attempts left."""
    return autograder.grades(release)[0]["score"] or 0, autograder.student_view(release, FIRST)["attempts_left"]


def by_files(release, folder, hand_ins, monkeypatch):
    for number, (text, at) in enumerate(hand_ins):
        download = folder / str(number)
        (download / "submission_1").mkdir(parents=True)
        (download / "submission_1" / "answers.txt").write_text(text)
        listed = f"submission_1:\n  :submitters:\n  - :email: {FIRST}\n  :created_at: {at.isoformat()}\n"
        (download / "submission_metadata.yml").write_text(listed)
        autograder.grade(release, download)
        yield on_record(release)


def by_service(release, folder, hand_ins, monkeypatch):
    home = urlsplit(autograder.links(release, "http://localhost")["students"][FIRST]).path
    with serving_release(release) as (client, _):
        for text, at in hand_ins:
            monkeypatch.setattr(graded, "now", lambda at=at: at)
            assert client.post(home, files={"file": ("answers.txt", text)}).status_code in (200, 409, 422)
            yield on_record(release)


def by_gradescope(release, folder, hand_ins, monkeypatch):
    write_bundle(release, folder / "bundle.zip")
    site, earlier = Site(folder / "bundle.zip", folder / "site"), []
    for text, at in hand_ins:
        results = site.submit(text, FIRST, earlier=earlier, created_at=at.isoformat())
        earlier = [{"submission_time": at.isoformat(), "score": results["score"], "results": results}]
        used = re.search(r"Attempts used: (\d+) of (\d+)", seen(results))
        yield results["score"], used and int(used[2]) - int(used[1])


WAYS = {"files": by_files, "service": by_service, "gradescope": by_gradescope}


@pytest.fixture
def outcomes(local, tmp_path, monkeypatch):  # noqa: F811
    def outcomes(way, settings, hand_ins, extension=None):
        """The score and the attempts left after each hand-in, which is a text and its hours after the due date."""
        release = shutil.copytree(local.release, tmp_path / way / "release")
        autograder.change_settings(release, settings, why="A test")
        if extension:
            autograder.extend(release, FIRST, **extension, why="A test")
        timed = [(text, DUE + timedelta(hours=hours)) for text, hours in hand_ins]
        return list(WAYS[way](release, tmp_path / way, timed, monkeypatch))

    return outcomes


ALIKE = {
    "the last within the limit": (
        {"attempts": 2},
        [(RIGHT, -3), (SLIP, -2), (ONE_PART, -1)],
        [(6, 1), (4, 0), (4, 0)],
    ),
    "the best within the limit": (
        {"attempts": 3, "counts": "best"},
        [(ONE_PART, -4), (SLIP, -3), (ONE_PART, -2), (RIGHT, -1)],
        [(2, 2), (4, 1), (4, 0), (4, 0)],
    ),
    "blank and unreadable files are free": (
        {"attempts": 2},
        [(BLANK, -5), (SLIP, -4), (UNREADABLE, -3), (BLANK, -2), (RIGHT, -1)],
        [(0, 2), (4, 1), (4, 1), (4, 1), (6, 0)],
    ),
    "a file that names a classmate is free, and replaces nothing": (
        {"attempts": 2},
        [(f"student: {SECOND}\n{RIGHT}", -4), (SLIP, -3), (f"student: Sample Student 02\n{RIGHT}", -2), (RIGHT, -1)],
        [(0, 2), (4, 1), (4, 1), (6, 0)],
    ),
    "the last pays for each day until it is too late": (
        {"late_penalty": "25%", "late_days": 2},
        [(ONE_PART, 0), (RIGHT, 24), (SLIP, 25), (RIGHT, 49)],
        [(2, None), (4.5, None), (2, None), (2, None)],
    ),
    "the best is chosen after the penalty": (
        {"late_penalty": "25%", "counts": "best"},
        [(SLIP, 0), (RIGHT, 25)],
        [(4, None), (4, None)],
    ),
    "work that is too late uses no attempt": (
        {"attempts": 2, "late_days": 0},
        [(SLIP, 0), (RIGHT, 1)],
        [(4, 1), (4, 1)],
    ),
    "an extension": (
        {"attempts": 1, "late_penalty": "50%"},
        [(SLIP, 24), (RIGHT, 25), (ONE_PART, 26)],
        [(4, 1), (3, 0), (3, 0)],
        {"days": 1, "attempts": 1},
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("case", ALIKE)
def test_every_way_in_gives_the_same_outcome(outcomes, case, way):
    settings, hand_ins, expected, *extension = ALIKE[case]
    assert outcomes(way, settings, hand_ins, *extension) == expected


@pytest.mark.parametrize(
    ("hand_ins", "expected"),
    [
        pytest.param([(RIGHT, -2), (RIGHT, -1)], [(6, 1), (6, 2), (6, 1)], id="only the service has free retries"),
        pytest.param([(SLIP, 0), (RIGHT, 1)], [(6, 1), (4, 2), (6, 1)], id="only the service closes at the due date"),
        pytest.param([(FOREIGN, 0)], [(0, 3), (0, 3), (6, 2)], id="only Gradescope marks a variant that nobody has"),
    ],
)
def test_the_documented_differences(outcomes, hand_ins, expected):
    assert [outcomes(way, {"attempts": 3}, hand_ins)[-1] for way in WAYS] == expected


@pytest.mark.parametrize("way", WAYS)
def test_a_classmates_sheet_counts_for_neither_student(outcomes, local, tmp_path, way):  # noqa: F811
    variant = autograder.students(local.release)[1]["variant"]
    theirs = [f"student: {SECOND}\nvariant: {variant}\n{RIGHT}", f"variant: {variant}\n{RIGHT}"]
    assert outcomes(way, {"attempts": 2}, [(SLIP, -3), (theirs[0], -2), (theirs[1], -1)]) == [(4, 1)] * 3
    assert autograder.grades(tmp_path / way / "release")[1]["status"] == "missing"


def test_only_files_are_kept_for_an_extension_that_comes_later(outcomes, tmp_path):
    scores = []
    for way in ("files", "service"):
        outcomes(way, {"late_days": 0}, [(SLIP, 0), (RIGHT, 1)])
        autograder.extend(tmp_path / way / "release", FIRST, days=1, why="A test")
        scores.append(on_record(tmp_path / way / "release")[0])
    assert scores == [6, 4]
