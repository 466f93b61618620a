import pytest

from autograder.core.errors import InputError
from autograder.release.roster import Roster, Student, read_roster

GRADESCOPE = """First Name,Last Name,SID,Email,Role,Section
Sämple,One,0071,One@Example.edu,Student,A
Sample,Two,0072,two@example.edu,Student,B
Sample,Assistant,,ta@example.edu,TA,
"""
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"One, Sämple",41,0071,s1,A,EX
"Two, Sample",42,0072,s2,B,
"Student, Test",99,,0f3a,A,
"""
ROWS = "Sämple One,one@example.edu\nSample Two,two@example.edu\n"
HALVES = ROWS.replace(" ", ",")


@pytest.fixture
def read(tmp_path):
    def read_texts(*texts):
        paths = [tmp_path / f"roster{number}.csv" for number, _ in enumerate(texts)]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return read_roster(paths)

    return read_texts


@pytest.mark.parametrize(
    "text",
    [
        GRADESCOPE,
        ROWS,
        "name,email\n" + ROWS + ROWS,
        "Who,Where to write\n" + ROWS,
        "Students\n\nFULL_NAME\tE-mail Address \n" + ROWS.replace(",", "\t") + "\t\nTotal: 2\n",
        "Course:,ML\nEmail:,teacher@example.edu\n\nName,Email (university)\n" + ROWS,
        "Name,Sample Teacher\nName,Email\n" + ROWS,
        "First name,Surname,Email address\n" + HALVES,
        "Vorname;Name;E-Mail-Adresse\n" + HALVES.replace(",", ";"),
        "Prénom,Nom,Adresse de courriel\n" + HALVES,
        HALVES,
        "Sämple One <one@example.edu>\nSample Two <two@example.edu>\n",
        "name,email\n" + ROWS.replace(",", ",mailto:"),
        "name,email,status\n" + ROWS.replace("\n", ",Enrolled\n") + "Sample Three,three@example.edu,Dropped\n",
        "name,email,roles\n" + ROWS.replace("\n", ",Student\n") + "Sample Three,-,Non-editing teacher\n",
        "name,email\n" + ROWS + "Test Student,\n",
    ],
)
def test_class_lists_give_the_same_students(read, text):
    assert [(student.id, student.name) for student in read(text).students] == [
        ("one@example.edu", "Sämple One"),
        ("two@example.edu", "Sample Two"),
    ]


def test_canvas(read):
    roster = read(CANVAS)
    assert roster.students == (
        Student("0071", "Sämple One", "", "0071", "s1", "41", "A"),
        Student("0072", "Sample Two", "", "0072", "s2", "42", "B"),
    )
    assert roster.notes == ("Left out, as not students: Test Student (test student).",)


@pytest.mark.parametrize(
    ("text", "handle"),
    [
        ("Name,ID\nSample One,007\n", "007"),
        ("Name,Student number\nSample One,71.0\n", "71"),
        ("Name,Username\nSample One,s1\n", "s1"),
        ("LastName,FirstName,ID,SIS Login ID,Section\nOne,Sample,41,s1,A\n", "s1"),
        ('Student,ID,Section\n"One, Sample",41,A\n', "41"),
        ("Name\nSample One\n", "Sample One"),
        ("One@example.edu\n", "one@example.edu"),
        ("Name,Email\nTest Student,real@example.edu\n", "real@example.edu"),
        ("Name,Email,Role\nSample One,one@example.edu,Visitor\n", "one@example.edu"),
        ("Name,SID\nCount Sample,71\n", "71"),
    ],
)
def test_the_handle(read, text, handle):
    assert [student.id for student in read(text).students] == [handle]


def test_an_unquoted_comma_in_a_list_of_names_loses_nothing(read):
    assert [student.name for student in read("Name\nOne, Sample\nOne, Other\n").students] == [
        "One, Sample",
        "One, Other",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no students"),
        ("name,email\n", "no students"),
        ("name,email,role\nSample,ta@example.edu,Instructor\n", "no students. Left out"),
        ("name,email\n" + ROWS + "Other,ONE@example.edu\n", "line 4: Other has the same email.*line 2"),
        ("name,sid\nA,1\nB,1\n", "line 3: B has the same student id"),
        ("name\nSample One\nsample one\n", "line 3: .*also stands for"),
        ("name,email\nSample,one.example.edu\n", "line 2: .*not one email address"),
        ("name,sid\nSample,1.23457E+11\n", "line 2: a spreadsheet has rounded"),
        ("name,sid\nOne, Sample,71\n", "line 2 has more cells"),
        ("Outlook,Play\nSunny,No\n", "no column is headed"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=f"roster0.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    "files", [(GRADESCOPE, CANVAS), (CANVAS, GRADESCOPE), (CANVAS.replace("007", "7"), GRADESCOPE)]
)
def test_two_rosters_are_joined_by_id(read, files):
    assert read(*files).students == (
        Student("one@example.edu", "Sämple One", "one@example.edu", "0071", "s1", "41", "A"),
        Student("two@example.edu", "Sample Two", "two@example.edu", "0072", "s2", "42", "B"),
    )


def test_a_join_by_name_is_noted(read):
    roster = read(CANVAS, "name,email\n" + ROWS)
    assert roster.students[0].identifiers == ("one@example.edu", "0071", "s1", "41")
    assert "joined by name" in roster.notes[0]


def test_namesakes_in_two_sections_stay_apart(read):
    assert len(read("name,email\n" + ROWS, "name,email\nSample Two,other@example.edu\n").students) == 3


def test_a_join_never_guesses(read):
    with pytest.raises(InputError, match="not clear whether"):
        read(CANVAS, "name,email\n" + ROWS + "Sample Two,other@example.edu\n")
    with pytest.raises(InputError, match="shares an id with"):
        read(GRADESCOPE, "name,sid,email\nSomeone Else,0071,else@example.edu\n")


def test_staff_named_in_one_file_are_left_out_of_both(read):
    assert len(read("name,email\nSample Assistant,ta@example.edu\n", GRADESCOPE).students) == 2


@pytest.mark.parametrize(
    "text",
    [" ONE@example.EDU ", "0071", "71", "S1", "41", "sample one", "One, Sämple", "onesample", "Me <one@example.edu>"],
)
def test_find(read, text):
    assert read(GRADESCOPE, CANVAS).find(text).id == "one@example.edu"


def test_find_never_guesses():
    roster = Roster([Student("a@x.edu", "Sample", "a@x.edu", "7"), Student("b@x.edu", "Sample", "b@x.edu", lms_id="7")])
    assert [roster.find(text) for text in ("Sample", "7", "", "0", "a@y.edu", "a@x.edu b@x.edu")] == [None] * 6
