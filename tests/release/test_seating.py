import pytest

from autograder import InputError
from autograder.release.build import seating
from autograder.release.roster import Roster, Student


def seat_students(students, seats, dropped=(), **options):
    return seating.seat_students(Roster(students, dropped=dropped), seats, **options)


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


def test_a_former_email_finds_its_student_until_someone_else_has_it():
    first = seat_students([student("Sample One", sid="001")], []).added
    seats = seat_students([ONE], first).kept
    seats = seat_students([student("Other Name", "new@example.edu", "001")], seats).kept
    assert not seat_students([student("Sample One", "one@example.edu")], seats).added

    later = seat_students([student("Someone Else", "one@example.edu", "003")], seats)
    roster = Roster(seat.student for seat in later.kept + later.added)
    assert [roster.find(text).sid for text in ("one@example.edu", "new@example.edu")] == ["003", "001"]


def test_ids_that_only_number_the_rows_give_nobody_anothers_seat():
    seats = seat_students([student("Sample One", "one@example.edu", "1")], []).added
    with pytest.raises(InputError, match="only number the rows"):
        seat_students([student("Late Joiner", "late@example.edu", "1")], seats)


def test_a_dropped_row_that_matches_by_name_alone_drops_nobody_and_says_so():
    seating = seat_students([TWO], SEATS, dropped=[Student("Sample One", "Sample One")])
    assert not any(seat.dropped for seat in seating.kept)
    assert "marked as dropped, but shares no email" in seating.notes[-1]


def test_another_export_of_the_class_adds_its_identifiers():
    seating = seat_students([student("Sample One", sid="001", lms_id="41"), student("Sample Two", sid="002")], SEATS)
    assert not seating.added
    assert (seating.kept[0].student.email, seating.kept[0].student.lms_id) == (ONE.email, "41")


@pytest.mark.parametrize(
    "row", [student("Someone Else", "one@example.edu", "003"), student("Sample One", "one@example.edu", "002")]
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
