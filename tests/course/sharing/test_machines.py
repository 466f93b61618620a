"""Two folders on one PostgreSQL database, as two machines."""

import io
import shutil
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader
from sqlalchemy import text

from autograder import api
from autograder.core.errors import StaffError
from autograder.course import course as course_module
from autograder.course import schema
from autograder.course.building import build_course
from autograder.course.console.students import reissue
from autograder.course.drafts.publishing import Plan, publish, withdraw
from autograder.course.drafts.store import add_draft, drafts_of, read_draft
from autograder.course.sharing.stored import digest_of
from autograder.render.pdf import find_engine
from tests.course.sharing.machines import DRAWN, LATE, kill, paused
from tests.course.term import FIRST, SECOND, in_days

USING_FILES = """\
title = "Sample hw2"
[[problems]]
use = "problems/table.toml"
points = 5
before = "![A plot](pictures/plot.png)"
"""


def test_a_machine_that_joins_has_what_the_course_uses_and_nothing_else(a, join):
    a.list("hw1", "hw2")
    a.write("hw2.toml", USING_FILES)
    a.write("problems/table.toml", 'family = "split-table"\n[data]\ncsv = "table.csv"\n')
    a.write("problems/table.csv", "Sky,Wind,Play\nsun,low,yes\nsun,high,yes\nrain,low,no\nrain,high,no\nsun,low,no\n")
    a.write("families/_notes.py", "# ours\n")
    (a.root / "pictures").mkdir()
    Image.new("RGB", (9, 9)).save(a.root / "pictures/plot.png")
    strays = ["notes.txt", "problems/unused.csv", "releases/hw1/print.pdf", "releases/hw1/private/links.csv"]
    for stray in strays:
        a.write(stray, "not for sharing")
    a.build()
    b = join("b")
    assert b.files() == {path: content for path, content in a.files().items() if path not in strays}
    assert all((b.root / each).stat().st_mode & 0o077 == 0 for each in ("private", "releases/hw2/private"))

    b.enrol(4)
    built = b.build().built
    assert [(len(each.added), each.restored) for each in built.values()] == [(1, 0), (1, 0)]
    assert a.variants("hw2") == b.variants("hw2") and LATE in a.variants("hw2")


def test_a_late_joiner_is_shared_without_reading_anyone_elses_pages(a, b, monkeypatch):
    others, read, real = list(a.variants().values())[1:], [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(str(path)) or real(path))
    before = a.course.mirror.stored.version()
    a.enrol(4)
    a.build()
    assert b.variants() == a.variants() and LATE in b.variants()
    assert not [path for path in read if any(word in path for word in (*others, FIRST, SECOND))]
    sent = {each.path for each in a.course.mirror.stored.after(before) if LATE not in each.path}
    assert sent == {"roster.csv", "private/release.json", f"private/variants/{a.variants()[LATE]}.json"}


def test_a_pull_writes_a_manifest_only_after_its_variants(a, b, monkeypatch):
    a.enrol(4)
    a.build()
    written, real = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda path, target: written.append(target.name) or real(path, target))
    b.course.refresh()
    assert written.index(f"{a.variants()[LATE]}.json") < written.index("release.json") < written.index("answers.txt")


def test_commands_for_one_release_reach_the_other_machine(a, b):
    old = a.variants()
    b.run("reissue", b.release(), FIRST, "--no-pdf")
    key = a.run("key", a.release(), FIRST).stdout  # before anything else has made this machine catch up
    assert b.variants()[FIRST] in key and a.variants() == b.variants() != old
    a.run("large-print", a.release(), SECOND)
    assert b.seat("hw1", SECOND).large_print
    b.run("extend", b.release(), FIRST, "--until", "2099-03-09 12:00", "--why", "Illness")
    assert b"2099-03-09" in a.handout(FIRST, "worksheet.html") and b"2099-03-09" not in a.handout(
        SECOND, "worksheet.html"
    )
    api.change_settings(a.release(), {"due": "2099-04-05 10:00"}, why="Holiday")
    assert b"2099-04-05" in b.handout(SECOND, "worksheet.html")
    variant = api.reissue(a.release(), SECOND, pdf=False)["variant"]
    assert variant in api.key(b.release(), SECOND)
    assert "cannot move alone" in b.run("database", b.release(), "built-in", succeeds=False).stderr


@pytest.mark.skipif(not find_engine(), reason="needs TeX")
def test_a_due_date_moved_on_one_machine_is_in_the_pdf_that_the_other_serves(a, b):
    a.enrol(1)
    build_course(a.course, "a test")
    assert build_course(b.course, "a test").built["hw1"].pdfs == 0
    b.editor("hw1").settings({"due": "2099-05-06 10:00"})
    assert "2099-05-06" in PdfReader(io.BytesIO(a.handout(FIRST, "worksheet.pdf"))).pages[0].extract_text()
    assert not list(a.release().rglob(f"{FIRST}/solution.pdf")), "it would show the old date"


@pytest.mark.parametrize("commits", [True, False])
def test_changes_inside_a_transaction_are_shared_when_it_ends(a, b, commits):
    with suppress(KeyError), a.course.database.writing():
        for name in ("first", "second"):
            with a.course.changing():
                a.write(f"drafts/{name}.toml", 'title = "Quiz"\n')
        a.editor("hw1").extend([SECOND], "2099-03-10 12:00", 0, 0)
        if not commits:
            raise KeyError
    assert a.files() == b.files() and "drafts/second.toml" in b.files()
    assert (b"2099-03-10" in b.handout(SECOND, "worksheet.html")) == commits
    b.build()  # the lock is free again


def test_an_editor_made_before_a_reissue_elsewhere_reprints_the_new_sheet(a, b):
    editor = a.editor("hw1")
    b.run("reissue", b.release(), FIRST, "--no-pdf")
    editor.extend([FIRST], "2099-03-09 12:00", 0, 0)
    page = b.handout(FIRST, "worksheet.html").decode()
    assert b.variants()[FIRST] in page and "2099-03-09" in page


def test_deleted_drafts_and_withdrawn_releases_are_followed(a, b):
    with a.course.changing():
        draft = a.write("drafts/quiz.toml", 'title = "Quiz"\n')
    assert "drafts/quiz.toml" in b.files()
    old = b.course.assignments["hw1"].key
    b.write("releases/hw1/grades.csv", "derived")
    with a.course.changing():
        draft.unlink()
        shutil.rmtree(a.release())
    assert b.course.assignments == {} and not b.release().exists() and "drafts/quiz.toml" not in b.files()
    b.build()
    assert a.course.assignments["hw1"].key == b.course.assignments["hw1"].key != old


def test_a_release_that_is_replaced_while_a_machine_is_away_leaves_nothing_of_the_old_one(a, b):
    with a.course.changing():
        shutil.rmtree(a.release())
        a.build()
    assert {path: content for path, content in b.files().items() if "set-aside" not in path} == a.files()


def test_files_that_one_machine_loses_come_back_and_are_not_deleted_elsewhere(a, b):
    before = a.files()
    shutil.rmtree(b.release())
    b.build()
    assert a.files() == b.files() == before


def test_of_two_edits_to_one_file_neither_is_lost_and_the_build_says_so(a, b):
    mine = (b.root / "course.toml").read_text().replace("Sample Course", "Title from B")
    b.write("course.toml", mine)
    a.course.edit_file(lambda file: file.update(title="Title from A"), "a test", "Rename")
    said = b.run("course", "build", b.root, "--no-pdf").stderr
    (copy,) = b.root.glob("course.toml.conflict-*")
    assert copy.read_text() == mine and copy.name in " ".join(said.split())
    assert a.course.file.title == b.course.file.title == "Title from A"
    copy.replace(b.root / "course.toml")
    assert "conflict" not in b.run("course", "build", b.root, "--no-pdf").stderr
    assert a.course.file.title == "Title from B" and not list(a.root.glob("*conflict*"))


def test_a_fault_in_course_toml_stays_on_its_machine(a, b):
    a.write("course.toml", "title = ")
    with a.course.changing():
        a.write("drafts/quiz.toml", 'title = "Quiz"\n')
    assert "drafts/quiz.toml" in b.files() and b.course.file_fault == ""


def test_a_stored_path_cannot_leave_the_folder(a, b, tmp_path):
    before, content = b.files(), b"planted"
    places = [("", "../out"), ("", str(tmp_path / "out")), ("", "x/../../out"), ("", "..\\out"), ("", "C:out")]
    places += [("", "private/database.json"), ("..", "private/secret.txt"), ("../..", "private/bank.zip")]
    places += [("hw1", "private/templates/../../../../../out"), ("hw1", "private/database.json")]

    def plant(places):
        with a.course.database.writing():
            version = a.course.database.first(schema.courses).version + 1
            row = {"version": version, "size": 7, "modified": 0, "digest": digest_of(content)}
            rows = [{**row, "release": name, "path": path, "content": zlib.compress(content)} for name, path in places]
            a.course.database.insert(schema.files, rows)
            a.course.database.update(schema.courses, version=version)

    plant(places)
    assert b.files() == before
    (b.root / "link").symlink_to(tmp_path)
    plant([("", "link/out")])
    with pytest.raises(StaffError, match="leads out of the course's folder"):
        b.files()
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b"}


def test_two_builds_at_once_give_each_student_one_sheet(a, b):
    for machine in (a, b):
        machine.list("hw1", "hw2")
        machine.write("hw2.toml", DRAWN.replace("hw1", "hw2"))
        machine.enrol(4)
    together = threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda machine: (together.wait(), machine.build())[1], (a, b)))
    assert sorted(len(each.built["hw2"].added) for each in done) == [0, 4]
    assert a.files() == b.files() and len(a.variants()) == 4 and a.variants("hw2") == b.variants("hw2")


def test_a_kill_in_the_middle_of_a_push_holds_up_no_hand_in_and_the_next_build_mends_it(a, b, monkeypatch):
    before = a.variants()
    a.enrol(4)
    storing = ("autograder.course.sharing.stored:StoredFiles", "put", "release.json")
    process = paused(*storing, "course", "build", a.root, "--no-pdf")
    try:
        monkeypatch.setattr(course_module, "_WAIT_SECONDS", 1)
        with pytest.raises(StaffError, match="Another change"):
            b.build()
        assert b.course.assignments["hw1"].hand_in(b.seat("hw1", FIRST), {"1a": "1"}, "The form", in_days(0))["attempt"]
        b.course.log("a test", "Staff can work too")
    finally:
        kill(process)
    assert LATE in (a.release() / "private/release.json").read_text()
    assert a.variants() == b.variants() == before
    b.build()
    a.build()
    assert a.variants() == b.variants() == before | {LATE: b.variants()[LATE]}
    assert b.files().items() <= a.files().items()


def test_a_reissue_that_is_killed_before_it_is_shared_is_served_nowhere(a, b):
    before, answers, files = a.variants(), a.handout(FIRST, "answers.txt"), a.files()
    publishing = ("autograder.release.use_cases.reissuing", "publish", "")
    kill(paused(*publishing, "reissue", a.release(), FIRST, "--no-pdf"))
    assert before[FIRST].encode() not in (a.release() / "handouts" / FIRST / "answers.txt").read_bytes()
    a.close()
    a._course = None  # as if its service were started again
    assert a.variants() == b.variants() == before and a.handout(FIRST, "answers.txt") == answers
    assert before[FIRST] in a.run("key", a.release(), FIRST).stdout
    a.build()
    assert files.items() <= a.files().items() and a.variants() == b.variants() == before


def test_a_first_build_that_is_killed_before_it_is_shared_gives_way_to_another_machines(a, b):
    a.list("hw1", "hw2")
    a.write("hw2.toml", DRAWN.replace("hw1", "hw2"))
    kill(paused("autograder.release.build.building", "publish", "hw2", "course", "build", a.root, "--no-pdf"))
    assert (a.release("hw2") / "private/release.json").exists() and "hw2" not in a.course.assignments
    b.build()
    assert a.variants("hw2") == b.variants("hw2")


def test_a_change_whose_lock_was_lost_is_not_shared(a, b):
    ours = "select pg_terminate_backend(pid, 5000) from pg_locks where locktype = 'advisory' and objid = :low"
    with pytest.raises(StaffError, match="could not be used"), a.course.changing():
        a.write("drafts/quiz.toml", 'title = "Quiz"\n')
        with b.course.database.transaction() as connection:
            assert connection.execute(text(ours), {"low": int(a.course.database.key[7:15], 16)}).all() == [(True,)]
    assert "drafts/quiz.toml" not in b.files()


def test_the_staff_sites_changes_can_each_be_made_on_either_machine(a, b):
    name = add_draft(a.course, DRAWN.replace("hw1", "quiz"), "quiz")
    plan = Plan(name, read_draft(b.course, name).version, "Homework", 0, "2098-01-01 09:00", "UTC")
    publish(b.course, plan, "a test")
    before = a.variants("sample-quiz")
    assert len(before) == 3 and drafts_of(a.course) == []
    reissue(a.course.assignments["sample-quiz"], a.course.people.find(FIRST), before[FIRST], "a test", "Seen")
    assert b.variants("sample-quiz") == a.variants("sample-quiz") != before
    withdraw(a.course, "sample-quiz", "a test")
    assert [draft.title for draft in drafts_of(b.course)] == ["Sample quiz"]
    assert list(b.course.assignments) == ["hw1"] and not b.release("sample-quiz").exists()
