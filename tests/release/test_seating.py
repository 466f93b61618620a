import pytest

from autograder import InputError
from autograder.release.build.seating import seat_students
from autograder.release.roster import Student


def student(name, email="", sid="", lms_id=""):
    return Student(id=email or sid, name=name, email=email, sid=sid, login="", lms_id=lms_id, section="")


ONE = student("Sample One", "one@example.edu", "001")
TWO = student("Sample Two", "two@example.edu", "002")
SEATS = seat_students([ONE, TWO], []).added


def test_a_student_with_a_new_email_keeps_their_seat_and_id():
    seating = seat_students([student("One, Sample", "new@example.edu", "001"), TWO], SEATS)
    assert not seating.added
    seat = seating.kept[0]
    assert (seat.variant, seat.student.id, seat.student.email) == (SEATS[0].variant, ONE.id, "new@example.edu")


def test_another_export_of_the_class_adds_its_identifiers():
    seating = seat_students([student("Sample One", sid="001", lms_id="41"), student("Sample Two", sid="002")], SEATS)
    assert not seating.added
    assert (seating.kept[0].student.email, seating.kept[0].student.lms_id) == (ONE.email, "41")


@pytest.mark.parametrize(
    "row", [student("Someone Else", "else@example.edu", "001"), student("Sample One", "one@example.edu", "002")]
)
def test_an_identifier_that_moves_to_another_student_is_refused(row):
    with pytest.raises(InputError, match="each identifier belongs to one student"):
        seat_students([row], SEATS)


def test_the_same_class_under_other_identifiers_is_not_issued_twice():
    with pytest.raises(InputError, match="second worksheet"):
        seat_students([student("One, Sample", sid="41"), student("Two, Sample", sid="42")], SEATS)


def test_a_newcomer_with_a_leavers_name_is_added_with_a_warning():
    seating = seat_students([student("Sample One", "other@example.edu"), TWO], SEATS)
    assert len(seating.added) == 1
    assert "two worksheets" in seating.notes[-1]


def test_ids_never_share_a_folder_or_become_paths():
    ids = ["a/b", "a\\b", "a_b", "A_B", "../a", "例子", "样本", "CON"]
    folders = [seat.folder for seat in seat_students([student("", sid=each) for each in ids], []).added]
    assert len({folder.casefold() for folder in folders}) == len(ids)
    assert not any(set(folder) & set("/\\") or folder.startswith(".") for folder in folders)
