import html
import json
import re
import subprocess
import zipfile

import pytest

import autograder
from autograder.core.answers.writing import write_answers
from autograder.core.errors import InputError
from autograder.core.marking.simulate import careful_answers, mistaken_answers, slipped_answers
from autograder.exports.gradescope.bundle import write_bundle
from autograder.release.manifest import Release
from tests.exports.gradescope.site import parts, parts_of_mark, seen
from tests.release.homework import FIRST, Homework

# Tags that any sanitiser for prose allows.
PLAIN_TAGS = {"p", "b", "i", "em", "strong", "code", "pre", "h3", "h4", "ul", "ol", "li", "blockquote", "br"}
PLAIN_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
STUDENTS = {
    "careful": careful_answers,
    "slipped": lambda problem: slipped_answers(problem, problem.parts[0].id),
    "mistaken": lambda problem: mistaken_answers(problem, next(iter(problem.feedback), "")),
}


@pytest.fixture(scope="module")
def every_family(tmp_path_factory):
    course = Homework(tmp_path_factory.mktemp("families"), size=1)
    names = {
        entry["family"]: entry["name"]
        for entry in sorted(autograder.list_problems(), key=lambda each: each["name"] == each["family"])
    }
    course.write(
        "assignment.toml", 'title = "All"\n' + "".join(f'[[problems]]\nuse = "{name}"\n' for name in names.values())
    )
    course.build()
    return course


@pytest.mark.parametrize("student", STUDENTS)
def test_every_family_gets_the_marks_that_grade_gives(every_family, upload, student):
    release = Release.open(every_family.release)
    sheet = release.folders.sheet(release.seats[0].variant)
    answers = {
        f"{each.number}.{part}": text for each in sheet.problems for part, text in STUDENTS[student](each).items()
    }
    site = upload(every_family.release)
    results = site.submit(write_answers(sheet, FIRST, answers), FIRST)
    (mark,) = every_family.grade(site.root / "submission", dry_run=True)["marks"]
    assert parts(results) == parts_of_mark(mark)
    assert results["score"] == mark["score"] > 0
    assert (mark["score"] == mark["max_score"]) == (student == "careful")
    assert "could not tell" not in seen(results)
    assert seen(results).count("Could not be read") == sum(part["status"] == "unreadable" for part in mark["parts"])


def test_every_familys_problems_survive_a_sanitiser(every_family, upload):
    problems = upload(every_family.release).submit("", FIRST)["tests"][1]["output"]
    assert set(re.findall(r"<(\w+)", problems)) <= PLAIN_TAGS
    assert "<b>Figure.</b>" in problems
    assert not re.findall(r"\\[a-zA-Z]+|[_^]\{|\$[^$<]*[_^=][^$<]*\$", html.unescape(problems))


def test_the_zip_is_laid_out_for_gradescope_and_lacks_the_secret(course, tmp_path):
    write_bundle(course.release, tmp_path / "one.zip")
    write_bundle(course.release, tmp_path / "two.zip")
    assert (tmp_path / "one.zip").read_bytes() == (tmp_path / "two.zip").read_bytes()
    secret = max(Release.open(course.release).folders.secret.read_bytes().split(), key=len)
    with zipfile.ZipFile(tmp_path / "one.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 == 0o100755
            assert archive.read(script).startswith(b"#!")
            assert b"\r" not in archive.read(script)
        assert not any(secret in archive.read(name) for name in archive.namelist())


def test_a_usual_run_loads_little(course, site):
    site.submit(course.key(FIRST), FIRST)
    script = (
        "import sys, json; opened = [];"
        "sys.addaudithook(lambda event, args: event == 'open' and opened.append(args[0]));"
        "from autograder.exports.gradescope.runtime.main import run; run('..');"
        "print(json.dumps([[*sys.modules], opened]))"
    )
    printed = subprocess.check_output(
        [site.root / "bin" / "python3", "-E", "-S", "-c", script], cwd=site.root / "source"
    )
    modules, opened = json.loads(printed)
    assert not {"dateutil", "csv", "traceback"} & set(modules)
    assert sum("variants" in str(path) for path in opened) == 1


def test_students_with_no_email_are_named(course, tmp_path):
    (warning,) = write_bundle(course.release, tmp_path / "autograder.zip").warnings
    assert "0074 (Sample Student 04)" in warning
    assert "Student 01" not in warning


def test_keys_are_never_written_among_the_handouts(course):
    with pytest.raises(InputError, match="students see"):
        write_bundle(course.release, course.release / "handouts" / "autograder.zip")
