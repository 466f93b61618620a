"""Moving a course between databases, joining one, and folders that were copied."""

import secrets
import shutil
from contextlib import closing

import pytest
from sqlalchemy import make_url

from autograder.course import schema
from autograder.course.course import open_course
from autograder.course.people import links, staff
from autograder.release.records import location
from autograder.release.records import schema as release_schema
from autograder.release.records.database import StorageError
from tests.course.sharing.machines import Machine
from tests.course.term import FIRST, SECOND


def all_rows(root):
    with open_course(root) as course:
        own = [table for table in schema.metadata.sorted_tables if table not in (schema.courses, schema.files)]
        rows = {table.name: sorted(map(repr, course.database.find(table))) for table in own}
        for name, issued in course.assignments.items():
            database = issued.records.store.database
            for table in release_schema.metadata.sorted_tables:
                rows[name, table.name] = sorted(map(repr, database.find(table)))
        return rows


def test_a_course_moves_to_postgres_and_back_with_every_row(term, postgres, tmp_path):
    term.write(
        "course.toml", (term.root / "course.toml").read_text().replace("Sample Course", title := secrets.token_hex())
    )
    term.build()
    term.hand_in("hw1", FIRST, 3)
    term.editor("hw2").excuse([SECOND])
    links.tokens(term.course, term.course.people.enrolled)
    staff.invite(term.course, "assistant")
    assert not term.course.mirror and not term.course.database.find(schema.files)
    grades, before = term.grades(), all_rows(term.root)  # the first stores the scores
    assert "records.sqlite" in term.run("course", "database", term.root).stdout
    assert "course database" in term.run("course", "build", term.root, "--database", postgres, succeeds=False).stderr

    said = term.run("course", "database", term.root, postgres).stdout
    assert "course join" in said and make_url(postgres).password not in said
    assert all_rows(term.root) == before
    with pytest.raises(StorageError, match="has moved"):  # a service that was left running takes no more work
        term.hand_in("hw1", SECOND)

    term.run("course", "join", tmp_path / "b", postgres, "--course", title.upper())
    with closing(Machine(tmp_path / "b")) as b:
        assert b.grades() == grades
        b.hand_in("hw1", SECOND)
        b.enrol(2)
        b.build()
        grades, later = b.grades(), all_rows(b.root)
        term.run("course", "database", term.root, "built-in")
        assert all_rows(term.root) == later != before and term.grades() == grades
        assert "has moved" in b.run("course", "build", b.root, succeeds=False).stderr
        assert (
            "no course" in b.run("course", "join", tmp_path / "c", postgres, "--course", title, succeeds=False).stderr
        )

        term.run("course", "database", term.root, postgres)
        assert b.grades() == grades and b.files()["roster.csv"] == (term.root / "roster.csv").read_bytes()


def test_a_move_that_fails_changes_nothing(term, postgres):
    term.build()
    missing = make_url(postgres).set(database="no_such_database").render_as_string()
    for url, words in ((missing, "could not be used"), ("nonsense", "not a database URL"), ("course", "not a data")):
        assert words in term.run("course", "database", term.root, url, succeeds=False).stderr
    assert term.hand_in("hw1", FIRST)["attempt"] == 1


def test_a_move_never_overwrites_a_copy_that_has_gone_its_own_way(term, postgres, tmp_path):
    term.build()
    shutil.copytree(term.root, tmp_path / "copy")
    term.hand_in("hw1", FIRST)
    term.run("course", "database", term.root, postgres)
    before = all_rows(term.root)
    assert "other records" in term.run("course", "database", tmp_path / "copy", postgres, succeeds=False).stderr
    assert all_rows(term.root) == before


def test_a_first_build_takes_the_password_from_its_url(term, postgres, monkeypatch):
    monkeypatch.delenv("AUTOGRADER_DATABASE_PASSWORD")
    term.run("course", "build", term.root, "--no-pdf", "--database", postgres)
    assert make_url(postgres).password not in (term.root / "private/database.json").read_text()
    assert not list(term.root.rglob("*.sqlite"))


def test_join_says_what_is_wrong(a, postgres, term, tmp_path):
    def refusal(*words):
        return a.run("course", "join", *words, succeeds=False).stderr

    assert "Only a course on PostgreSQL" in refusal(tmp_path / "new", "built-in")
    assert "already has files" in refusal(term.root, postgres)
    term.run("course", "build", term.root, "--no-pdf", "--database", postgres)
    code = a.course.database.key[:8]
    assert f"{code}  Sample Course" in refusal(tmp_path / "new", postgres)
    assert "more than one" in refusal(tmp_path / "new", postgres, "--course", "Sample Course")
    assert "another course" in refusal(term.root, postgres, "--course", code)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("takes_its_place", [False, True])
def test_a_copied_folder_cannot_change_the_running_course(a, b, postgres, tmp_path, takes_its_place):
    before, copy = a.files(), b.root if takes_its_place else tmp_path / "next-term"
    shutil.copytree(b.root.rename(tmp_path / "old"), copy)
    (copy / "roster.csv").write_text("name,email\nSample Student 99,student99@example.edu\n")
    release = copy / "releases/hw1"
    for words in (
        ("course", "build", copy),
        ("course", "database", copy, "built-in"),
        ("serve", copy, "--port", "0"),
        ("reissue", release, FIRST),
        ("excuse", release, FIRST, "--why", "None"),
    ):
        said = a.run(*words, succeeds=False).stderr
        assert "course copy" in said and "course join" in said
    a.run("course", "copy", copy, tmp_path / "spring", "--weeks-later", "1")
    assert "2099-02-10" in (tmp_path / "spring/hw1.toml").read_text()
    assert "roster.csv.conflict" in a.run("course", "join", copy, postgres).stderr
    a.run("course", "build", copy, "--no-pdf")
    assert a.files() == before and len(a.course.people.enrolled) == 3


def test_a_copy_of_a_course_on_sqlite_has_records_of_its_own(term, tmp_path):
    term.build()
    shutil.copytree(term.root, tmp_path / "copy")
    with closing(Machine(tmp_path / "copy")) as copy:
        copy.hand_in("hw1", FIRST)
    assert term.course.assignments["hw1"].records.attempts(FIRST) == []


def test_a_release_leaves_its_course_only_with_its_records(term, tmp_path):
    term.build()
    term.hand_in("hw1", FIRST, 3)
    inside = term.root / "releases/hw1"
    term.run("excuse", inside, SECOND, "--why", "Illness")
    shutil.copytree(inside, tmp_path / "bare")
    assert "not in a course's folder" in term.run("attempts", tmp_path / "bare", FIRST, succeeds=False).stderr

    term.run("database", inside, "built-in")
    shutil.copytree(inside, tmp_path / "whole")
    assert "6 / 10" in term.run("attempts", tmp_path / "whole", FIRST).stdout
    term.build()  # it moves the records in again
    assert location.remembered(term.course.assignments["hw1"].records.release.folders) == location.COURSE
    term.hand_in("hw1", FIRST, 4)
    assert "8 / 10" in term.run("attempts", inside, FIRST).stdout
    assert "6 / 10" in term.run("attempts", tmp_path / "whole", FIRST).stdout
