from functools import cache

import pytest

from autograder.exports.gradescope.bundle import Settings, write_bundle
from tests.exports.gradescope.site import Site
from tests.release.homework import ASSIGNMENT, Homework

ESSAY = """\
family = "custom"
[data]
statement = "Is $a < b$ & <b>why</b>?"
[[data.parts]]
id = "why"
kind = "manual"
prompt = "Explain."
answer = "The model answer."
"""
ROSTER = """\
name,email,sid
Sample Student 01,student01@example.edu,0071
Sample Student 02,student02@example.edu,
Sample Student 03,student03@example.edu,
Sample Student 04,,0074
"""


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """Ten points that the grader marks, and two that a person does. Tests must not change it."""
    course = Homework(tmp_path_factory.mktemp("gradescope"))
    course.write("essay.toml", ESSAY)
    course.write("assignment.toml", ASSIGNMENT + '[[problems]]\nuse = "essay.toml"\npoints = 2\n')
    course.write("roster.csv", ROSTER)
    course.build()
    return course


@pytest.fixture(scope="session")
def upload(course, tmp_path_factory):
    @cache
    def upload(release=course.release, **settings):
        folder = tmp_path_factory.mktemp("site")
        write_bundle(release, folder / "autograder.zip", Settings(**settings))
        return Site(folder / "autograder.zip", folder / "auto grader")

    return upload


@pytest.fixture
def site(upload):
    return upload()
