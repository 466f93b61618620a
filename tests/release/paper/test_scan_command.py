"""`scan` says what happened and what to run next, and those commands lead to the scans, on any database."""

import json
import shlex
import tracemalloc

from PIL import Image

from autograder.course.course import open_course
from autograder.release.records import location, records_at
from autograder.release.records.scans import Confirmation, Reading, Scan, ScanStore
from autograder.release.scans.sorting.stack import Stack
from tests.commands import run_command
from tests.release.paper.quiz import FIRST, SECOND, written
from tests.release.records.conftest import database_url  # noqa: F401


def test_a_folder_is_scanned_and_the_printed_command_takes_the_scans_into_a_course(records, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (photos := tmp_path / "photos" / "monday").mkdir(parents=True)
    assert "has no PDF" in run_command("scan", "quiz", "photos", succeeds=False).stderr
    written(records.release, FIRST)[0].save(photos / "a.JPG")
    Image.new("L", (85, 110), 250).save(photos / "b.png")
    for name in ("notes.txt", "._a.jpg"):
        (photos / name).write_text("no scan")
    done = run_command("scan", "quiz", "photos")
    assert "notes.txt" in done.stderr
    said = " ".join(done.stdout.split())
    for words in (
        "Read 2 pages from 2 files. 1 placed, in 1 script 1 kept, but not placed",
        "Missing pages (1 script). Not every page has been scanned. Sample Student 01",
        "No pages (2 students)",
        "autograder serve quiz-course",
        "/teach/assignments/quiz/paper",
    ):
        assert words in said
    run_command("override", "quiz", SECOND, "total", 4, "--why", "Marked on paper")
    assert "No pages (1 student)" in run_command("scan", "quiz", "photos").stdout
    lines = [json.loads(line) for line in run_command("scan", "quiz", "photos", "--json").stdout.splitlines()]
    assert [(each["status"], each["student"], each["sheet_page"]) for each in lines] == [
        ("repeated", FIRST, 1),
        ("unknown", None, None),
    ]

    adopt = next(line for line in done.stdout.splitlines() if "adopt" in line).strip().split("  ")[0]
    run_command(*shlex.split(adopt)[1:], "--name", "course", succeeds=False)
    assert not (tmp_path / "quiz-course").exists()
    run_command(*shlex.split(adopt)[1:])
    with open_course(tmp_path / "quiz-course") as course:
        assert (len(course.people.enrolled), len(Stack(course.assignments["quiz"].records).scans)) == (3, 2)
    assert "adopt" not in run_command("scan", "quiz-course/releases/quiz", photos / "b.png").stdout


def test_records_move_with_their_scans_and_never_hold_many_pictures_at_once(records, database_url, tmp_path):  # noqa: F811
    store, size, count = ScanStore(records.store.database), 60_000, 100
    with records.writing():
        for page in range(count):
            scan = Scan(f"{page:064}", "a.pdf", page, fault="no-codes")
            store.add_scan(scan, {"1a": Reading("written", "14")}, bytes([page]) * size)
        store.add_decision("a test", "aside", {"scans": [2]})
        store.add_confirmations([Confirmation(1, "1a", "typed", "14", "a test", 1)])
    url = database_url or f"sqlite:///{tmp_path / 'elsewhere.sqlite'}"
    location.database_at(records.release.folders, url).close()  # the driver is imported before memory is measured
    tracemalloc.start()
    location.move(records.release.folders, url)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size * count / 2
    with records_at(records.release.folders.root, url) as moved:
        there = ScanStore(moved.store.database)
        assert (there.scans(), there.decisions()) == (store.scans(), store.decisions())
        assert (there.readings([7]), there.confirmations()) == (store.readings([7]), store.confirmations())
        assert all(there.image(page + 1) == bytes([page]) * size for page in range(count))
