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
        "Machine Learning, spring\nName;Email\n" + ROWS.replace(",", ";"),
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
        ("Students\nName\nSample One\n", "Sample One"),
        ("Students\nSample One\n", "Sample One"),
        ("Name\nSample One; Jr\n", "Sample One; Jr"),
        ("One@example.edu\n", "one@example.edu"),
        ("Name,Email\nTest Student,real@example.edu\n", "real@example.edu"),
        ("Name,Email,Role\nSample One,one@example.edu,Visitor\n", "one@example.edu"),
        ("Name,SID\nCount Sample,71\n", "71"),
    ],
)
def test_the_handle(read, text, handle):
    assert [student.id for student in read(text).students] == [handle]


@pytest.mark.parametrize("surname", ["Means", "Mean", "Null", "NULL", "None", "Nan", "Total", "Count", "Test", "Last"])
@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Last Name,First Name,Student ID\nOne,Sample,701\n{},Sample,702\n", "Sample "),
        ("First Name,Last Name\nSample,One\nSample,{}\n", "Sample "),
        ("Surname,Given name\n{},Sample\nOne,Sample\n", "Sample "),
        ('Student,ID,Section\n"One, Sample",41,A\n"{}, Sample",42,A\n', "Sample "),
    ],
)
def test_a_surname_is_only_a_surname(read, text, given, surname):
    assert {student.name for student in read(text.format(surname)).students} == {"Sample One", given + surname}


@pytest.mark.parametrize("surname", ["Means", "Null", "Total"])
@pytest.mark.parametrize("text", ["Surname,ID\nOne,701\n{},702\n", "Name\nOne\n{}\n"])
def test_a_surname_alone_is_a_student(read, text, surname):
    assert [student.name for student in read(text.format(surname)).students] == ["One", surname]


@pytest.mark.parametrize("footer", ["Total,2,", "Total,,7", "Total: 2", "Count,2 students", "Mean,,3.5", "Total"])
def test_a_sum_under_the_list_is_no_student(read, footer):
    roster = read(f"Name,SID,Credits\nSample One,701,3\nSample Two,702,4\n{footer}\n")
    assert [student.id for student in roster.students] == ["701", "702"]


def test_a_databases_null_is_no_name(read):
    assert read("First,Last,SID,Email\nNULL,NULL,701,NULL\n").students == (Student("701", sid="701"),)


@pytest.mark.parametrize("test_student", ['"Student, Test"', "Test Student", '"de prueba, Estudiante"'])
@pytest.mark.parametrize("guests", [1, 5])
def test_a_test_student_and_guests_among_email_logins(read, test_student, guests):
    roster = read(
        'Student,ID,SIS User ID,SIS Login ID,Section\n"One, Sample",41,701,One@example.edu,A\n'
        '"Two, Sample",42,702,two@example.edu,A\n'
        + "".join(f'"Guest, Number{number}",5{number},,guest{number},A\n' for number in range(guests))
        + f"{test_student},99,,{'0a1b' * 10},A\n"
    )
    assert [(student.id, student.email) for student in roster.students] == [
        ("one@example.edu", "one@example.edu"),
        ("two@example.edu", "two@example.edu"),
        *((f"guest{number}", "") for number in range(guests)),
    ]


@pytest.mark.parametrize(
    ("status", "dropped"),
    [
        *(
            (each, True)
            for each in ("Dropped", "WITHDRAWN", "Drop/Delete", "Dropped (3 Feb)", "Not enrolled", "inactive")
        ),
        *((each, False) for each in ("Enrolled", "Active", "Waitlisted", "Re-enrolled", "Not dropped", "")),
    ],
)
def test_a_status_says_who_has_dropped(read, status, dropped):
    roster = read(f"name,email,status\nSample One,one@example.edu,Enrolled\nSample Two,two@example.edu,{status}\n")
    assert (len(roster.students), len(roster.dropped)) == (2 - dropped, dropped)


def test_an_unknown_status_is_enrolled_with_a_note(read):
    roster = read("name,email,status\nSample One,one@example.edu,W\n")
    assert len(roster.students) == 1 and 'status is "W" are taken as enrolled' in roster.notes[0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_who_changes_section_has_not_dropped(read, order):
    rows = ["Sample One,one@example.edu,A,Dropped\n", "Sample One,one@example.edu,B,Enrolled\n"][::order]
    roster = read("name,email,section,status\n" + "".join(rows))
    assert ([student.section for student in roster.students], roster.dropped) == (["B"], ())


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
