"""Large print for one student."""

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import autograder
from autograder import StaffError
from autograder.cli import main
from tests.programs import require
from tests.release.homework import FIRST, SECOND, THIRD, Homework, snapshot

ASSIGNMENT = 'title = "Homework 1"\ndue = 2999-01-10 17:00:00\ntimezone = "UTC"\n[[problems]]\nuse = "least-squares"\n'
LARGE = "html { font-size: 150%"


@pytest.fixture
def homework(tmp_path):
    homework = Homework(tmp_path)
    homework.write("assignment.toml", ASSIGNMENT)
    return homework


def in_large_print(homework):
    pages = {student: homework.handout(student) / "worksheet.html" for student in (FIRST, SECOND, THIRD)}
    found = [student for student, page in pages.items() if LARGE in page.read_text(encoding="utf-8")]
    assert found == [each["student"] for each in autograder.students(homework.release) if each["large_print"]]
    return found


def test_only_that_students_pages_change_and_they_can_change_back(homework):
    homework.build()
    before, key = snapshot(homework.release), homework.key(SECOND)
    done = CliRunner().invoke(main, ["large-print", str(homework.release), SECOND])
    assert done.exit_code == 0 and "1 student now has large print." in done.output
    changed = {path for path, content in snapshot(homework.release).items() if before.get(path, content) != content}
    folder = homework.handout(SECOND).name
    pages = (f"handouts/{folder}/worksheet", f"private/solutions/{folder}/solution")
    assert changed == {"private/release.json", *(page + ending for page in pages for ending in (".tex", ".html"))}
    assert in_large_print(homework) == [SECOND] and homework.key(SECOND) == key
    autograder.large_print(homework.release, SECOND, on=False)
    assert all(snapshot(homework.release)[path] == before[path] for path in changed)


def test_it_outlasts_a_rebuild_a_reissue_and_a_new_due_date(homework):
    homework.build(large_print=FIRST)
    assert in_large_print(homework) == [FIRST]
    (homework.handout(FIRST) / "worksheet.html").unlink()
    homework.build(large_print=[THIRD])
    assert in_large_print(homework) == [FIRST, THIRD]
    autograder.reissue(homework.release, FIRST, pdf=False)
    autograder.change_settings(homework.release, {"due": "2999-02-20 17:00"}, why="a holiday")
    assert in_large_print(homework) == [FIRST, THIRD]
    autograder.large_print(homework.release, SECOND)
    assert "2999-02-20" in (homework.handout(SECOND) / "worksheet.html").read_text(encoding="utf-8")


def test_the_feedback_page_follows(homework):
    homework.build()
    homework.grade(homework.write("one.txt", homework.key(FIRST)), homework.write("two.txt", homework.key(SECOND)))
    autograder.large_print(homework.release, FIRST)
    assert CliRunner().invoke(main, ["feedback", str(homework.release)]).exit_code == 0
    pages = sorted((homework.release / "feedback").glob("*.html"))
    assert [LARGE in page.read_text(encoding="utf-8") for page in pages] == [True, False]


def test_the_print_file_has_the_larger_type(tmp_path):
    require("pdflatex")
    homework = Homework(tmp_path, size=1)
    homework.write("assignment.toml", ASSIGNMENT)
    homework.build(pdf=True)

    def usual_size():
        assert CliRunner().invoke(main, ["print", str(homework.release)]).exit_code == 0
        sizes = []
        page = PdfReader(homework.release / "print.pdf").pages[0]
        page.extract_text(visitor_text=lambda text, cm, tm, font, size: sizes.extend([size] * len(text)))
        return max(set(sizes), key=sizes.count)

    ordinary = usual_size()
    autograder.large_print(homework.release, FIRST)
    assert ordinary < 13 and usual_size() > 16


def test_an_unknown_student_is_refused_before_anything_is_written(homework):
    with pytest.raises(StaffError, match="no student 'nobody'"):
        homework.build(large_print="nobody")
    assert not homework.release.exists()
    homework.build()
    with pytest.raises(StaffError, match="no student 'nobody'"):
        autograder.large_print(homework.release, [FIRST, "nobody"])
    assert in_large_print(homework) == []
