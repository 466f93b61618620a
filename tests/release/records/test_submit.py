import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from autograder import InputError
from tests.release.homework import FIRST, SECOND
from tests.release.records.course import DUE, RIGHT, SLIP, submit

SUBMITTER = """
import sys
from datetime import datetime
from pathlib import Path
from autograder import InputError
from autograder.release.records import open_records
from autograder.release.manifest import Release
from autograder.release.use_cases.handing_in import Offer

root, student, at, mine = sys.argv[1:]
with open_records(Release.open(Path(root))) as records:
    print("ready", flush=True)
    input()
    for number in range(4):
        try:
            raw, seat = f"1c: {mine}{number}".encode(), records.release.find(student)
            print(Offer(records, seat, raw, "form", datetime.fromisoformat(at)).hand_in().number)
        except InputError as error:
            assert "no attempts left" in str(error), error
"""


def test_a_receipt_is_for_what_was_stored(course):
    course.change("settings", "--attempts", "2")
    raw = b"\xef\xbb\xbf" + SLIP.encode()
    with course.records() as records:
        receipt = submit(records, FIRST, raw, "nul\0 and \udcff.txt", DUE)
        assert (receipt.number, records.grade(FIRST).attempts_left, receipt.result.score) == (1, 1, 4)
        assert submit(records, FIRST, raw, "again", DUE + timedelta(days=1)) == receipt
        submit(records, FIRST, RIGHT.encode(), "form", DUE)
        with pytest.raises(InputError, match="no attempts left"):
            submit(records, FIRST, raw, "form", DUE)
        assert [each.result.score for each in records.attempts(FIRST)] == [4, 6]
        assert (records.grade(FIRST).score, records.grade(SECOND).status) == (6, "missing")
    assert course.run("attempts", FIRST, "--show", 1).stdout_bytes == raw
    course.run("feedback")
    assert course.scores()[0] == "6" and "<b>6 / 10</b>" in course.page(FIRST)


def test_an_unusable_file_costs_no_attempt(course):
    course.change("settings", "--attempts", "1")
    untouched = (course.handout(FIRST) / "answers.txt").read_bytes()
    with course.records() as records:
        for raw in (b"", b"%PDF-1.4\n", untouched, b"1a: see my notes", course.key(SECOND).encode()):
            with pytest.raises(InputError, match="did not use an attempt"):
                submit(records, FIRST, raw, "upload", DUE)
        assert len(records.grade(FIRST).review) == 5
        assert submit(records, FIRST, RIGHT.encode(), "upload", DUE).number == 1


def test_the_due_date_closes_it_unless_late_work_is_taken(course):
    late = DUE + timedelta(hours=1)
    with course.records() as records:
        with pytest.raises(InputError, match="2026-03-06 17:00 EST, and has closed"):
            submit(records, FIRST, RIGHT.encode(), "form", late)
        course.change("extend", FIRST, "--until", "2026-03-06 18:00")
        submit(records, FIRST, RIGHT.encode(), "form", late)
        assert records.grade(FIRST).days_late == 0
        course.change("settings", "--late-penalty", "0.5", "--late-days", "1")
        submit(records, SECOND, RIGHT.encode(), "form", late)
        assert records.grade(SECOND).days_late == 1
        with pytest.raises(InputError, match="has closed"):
            submit(records, SECOND, SLIP.encode(), "form", late + timedelta(days=1))
        assert records.grade(SECOND).score == 3


def test_simultaneous_processes_keep_one_limit(course):
    course.change("settings", "--attempts", "5")
    command = [sys.executable, "-c", SUBMITTER, course.release, FIRST, DUE.isoformat()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([*command, mine], **pipes) for mine in "123"]
    assert [process.stdout.readline().strip() for process in processes] == [b"ready"] * 3
    with ThreadPoolExecutor(3) as pool:
        said = list(pool.map(lambda process: process.communicate(b"\n")[0], processes))
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert sorted(map(int, b" ".join(said).split())) == [1, 2, 3, 4, 5]
    assert len(course.json("attempts", FIRST)) == 5


def test_threads_can_share_the_records(course):
    with course.records() as records, ThreadPoolExecutor(20) as pool:
        receipts = pool.map(lambda number: submit(records, FIRST, b"1c: %d" % number, "form", DUE), range(20))
        assert sorted(receipt.number for receipt in receipts) == list(range(1, 21))
