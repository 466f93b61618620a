import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from autograder import InputError
from autograder.course.schema import COURSES
from autograder.release.records import database, location, schema
from tests.release.homework import FIRST, SECOND, THIRD, snapshot
from tests.release.records.course import ONE_PART, RIGHT, SLIP, Course

# Runs a command, and waits to be killed just after a chosen call.
PAUSING = """
import sys, time
from autograder.cli import main
from autograder.release.results import feedback_pages
from autograder.release.records import database, store

database.BATCH = 1
owner, name, calls = sys.argv[1:4]
owner, calls = {"store": store.Store, "pages": feedback_pages}[owner], int(calls)
real = getattr(owner, name)

def pausing(*arguments):
    global calls
    real(*arguments)
    calls -= 1
    if not calls:
        print("paused", flush=True)
        time.sleep(600)

setattr(owner, name, pausing)
main(sys.argv[4:])
"""


def kill_after(place, *command):
    with subprocess.Popen([sys.executable, "-c", PAUSING, *place.split(), *command], stdout=subprocess.PIPE) as process:
        said = process.stdout.readline()
        process.kill()
    assert said.strip() == b"paused"


def recorded(course):
    with course.records() as records:
        return [grade.score for grade in records.grades()]


def class_files(course):
    for student, answers in ((FIRST, RIGHT), (SECOND, SLIP), (THIRD, ONE_PART)):
        course.write(f"in/{student}.txt", f"student: {student}\n{answers}")
    return course.folder / "in"


def rows(course):
    with course.records() as records:
        held = records.store.database
        return {table.name: list(held.rows(held.select(table))) for table in schema.metadata.sorted_tables}


def test_grading_twice_adds_nothing_and_every_mark_is_kept(course):
    course.grade(class_files(course), course.write(f"{FIRST}.pdf", "%PDF-1.4\n"))
    before = rows(course), snapshot(course.release)
    course.grade(course.folder / "in", course.folder / f"{FIRST}.pdf", replace=True)
    assert (rows(course), snapshot(course.release)) == before
    course.change("regrade", "1c", "--full-marks")
    course.change("undo", 1)
    marks = [row for row in rows(course)["autograder_marks"] if row.student == THIRD]
    assert [row.after_change for row in marks] == [0, 1, 2] and marks[0].result == marks[2].result != marks[1].result


def test_a_killed_grade_is_finished_by_running_it_again(course):
    kill_after("store add_attempts 2", "grade", course.release, class_files(course))
    assert recorded(course) == [6, None, None]
    course.grade(course.folder / "in")
    assert course.scores() == ["6", "4", "2"] and len(rows(course)["autograder_attempts"]) == 3


def test_a_killed_regrade_is_all_or_nothing(course):
    course.grade(class_files(course))
    regrade = ("regrade", course.release, "1", "--full-marks", "--apply", "--why", "A test")
    kill_after("store add_marks 3", *regrade)
    assert recorded(course) == [6, 4, 2] and course.json("log") == []
    kill_after("pages _write_page 1", *regrade)
    assert recorded(course) == [6, 6, 6] and "<b>2 / 10</b>" in course.page(THIRD)
    course.run("grade", course.folder / "in" / f"{FIRST}.txt", "--json")
    assert "<b>6 / 10</b>" in course.page(THIRD)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot limit the size of a process's files")
@pytest.mark.parametrize("room", [0, 6_000, 100_000])
@pytest.mark.parametrize("has_records", [False, True])
def test_a_full_disk_loses_nothing(local, room, has_records):
    import resource

    if has_records:
        local.hand_in(FIRST, RIGHT)
    before = recorded(local)
    big = local.write("big.txt", f"student: {SECOND}\n{SLIP}" + f"# {'working ' * 20}\n" * 2000)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "autograder", "grade", local.release, big],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1 and done.stderr.startswith(b"Error: ") and b"Traceback" not in done.stderr
    assert not room or b"disk has room" in done.stderr
    assert recorded(local) == before
    local.grade(big)
    assert recorded(local) == [before[0], 4, None]


def test_a_copied_release_has_its_own_records(local, tmp_path):
    local.hand_in(FIRST, RIGHT)
    copy = Course(tmp_path / "a copy? 100% é")
    shutil.copytree(local.release, copy.release)
    copy.hand_in(SECOND, SLIP)
    assert (recorded(local), recorded(copy)) == ([6, None, None], [6, 4, None])


def test_records_move_to_another_database_and_back(local, database_url, tmp_path):
    url = database_url or f"sqlite:///{tmp_path / 'elsewhere.sqlite'}"
    local.hand_in(FIRST, SLIP)
    local.change("regrade", "1a", "--accept", "1")
    with pytest.raises(InputError, match="autograder database"), local.records(url):
        pass
    before = rows(local)
    local.run("database", url)
    assert rows(local) == before
    local.hand_in(SECOND, SLIP)
    local.run("database", "built-in")
    local.hand_in(THIRD, ONE_PART)
    assert recorded(local) == [6, 6, 2]


def test_a_password_is_neither_stored_nor_shown(local):
    with local.records() as records:
        location.remember(records.release.folders, "postgresql://ta:hunter2@db.example.edu/ml?password=hunter2")
    assert local.run("database").stdout.endswith(" postgresql+psycopg://ta@db.example.edu/ml\n")
    assert not any(b"hunter2" in data for data in snapshot(local.release).values())


def test_lost_or_newer_records_are_never_taken_for_empty_ones(local):
    local.hand_in(FIRST, RIGHT)
    file = local.release / "private" / "records.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("update autograder_version set version_num = '9999'")
    assert "newer version" in local.run("feedback", succeeds=False).stderr
    file.write_bytes(b"not a database" * 100)
    assert "restore" in local.run("feedback", succeeds=False).stderr
    file.write_bytes(b"")
    assert "missing or damaged" in local.run("feedback", succeeds=False).stderr
    file.unlink()
    assert "missing or damaged" in local.run("feedback", succeeds=False).stderr
    assert local.scores()[0] == "6"


@pytest.mark.parametrize("tables", [schema.RECORDS, COURSES], ids=["records", "courses"])
def test_the_migrations_make_the_tables_that_a_new_database_gets(tables):
    engine = sqlalchemy.create_engine("sqlite://")
    with engine.begin() as connection:
        database.migrate(connection, tables)
        context = MigrationContext.configure(connection, opts={"version_table": tables.version.name})
        assert context.get_current_revision() == tables.revision
        assert compare_metadata(context, tables.owners.metadata) == []
    engine.dispose()


def test_grade_json_makes_no_pages_and_loads_neither_alembic_nor_templates(local):
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "grade", local.release, class_files(local)]
    log = subprocess.run([*command, "--json"], capture_output=True, check=True).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sqlalchemy" in imported and not imported & {"alembic", "jinja2", "sympy", "pydantic"}
    assert not (local.release / "feedback").exists()
    local.run("feedback", SECOND)
    assert [page.stem for page in (local.release / "feedback").iterdir()] == [SECOND]
