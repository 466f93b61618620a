"""Match students to Moodle's users, and write the grade file that its gradebook imports."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.exports.gradebooks.shared import Exported, class_grades, scaled_score
from autograder.files.safe_csv import write_csv
from autograder.release.destinations import check_destination
from autograder.release.records import Records
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import without_zeros

MoodleKey = Literal["email", "sid", "login"]
MOODLE_COLUMNS = {"email": "Email address", "sid": "ID number", "login": "Username"}


def write_moodle(
    records: Records,
    out: Path,
    *,
    key: MoodleKey = "email",
    participants: Roster | None = None,
    out_of: Fraction | None = None,
    missing_as_zero: bool = False,
) -> Exported:
    """Write Moodle's grade file. One unknown user aborts its import, so a student it could not find is left out."""
    check_destination(records.release.folders, out, "the class's marks")
    scores, title = class_grades(records, missing_as_zero), records.release.title
    most = out_of or max(each.max_score for each in scores)
    exported = Exported(title, most)
    matches = match_moodle([each.seat.student for each in scores], key, participants, "Choose another with --match.")
    rows = [[MOODLE_COLUMNS[key], "Name", title, f"{title} feedback"]]
    for each in scores:
        student = each.seat.student
        if each.seat.dropped:
            exported.dropped.append(student.id)
        elif student.id not in matches.handles:
            exported.unmatched.append(student.id)
        elif each.status == "pending":
            exported.pending.append(student.id)
        elif each.score is None:
            (exported.excused if each.status == "excused" else exported.missing).append(student.id)
        elif each.score > each.max_score:
            exported.above_maximum.append(student.id)
        else:
            rows.append(
                [matches.handles[student.id], student.name, scaled_score(each, most), " ".join(each.explanation)]
            )
            exported.add(each)
    if exported.unmatched and len(exported.unmatched) == len(records.release.enrolled):
        raise StaffError(f"No student could be matched by {MOODLE_COLUMNS[key]}. Choose another with --match.")
    exported.strangers = [each.id for each in matches.strangers]
    write_csv(out, rows)
    return exported


class MoodleMatches(NamedTuple):
    handles: dict[str, str]  # what Moodle knows each student by, by our id; only for those whom it will find
    strangers: list[Student]  # participants who are none of the students


def match_moodle(
    students: Iterable[Student], key: MoodleKey, participants: Roster | None, advice: str
) -> MoodleMatches:
    same = without_zeros if key == "sid" else fold
    theirs = {same(getattr(each, key)): each for each in participants.students} if participants else {}
    if participants and not any(theirs):
        raise StaffError(f"The participants have no {MOODLE_COLUMNS[key]} column. {advice}")
    handles = {}
    for student in (each for each in students if getattr(each, key)):
        if known := theirs.pop(same(getattr(student, key)), None) if participants else student:
            handles[student.id] = getattr(known, key)
    return MoodleMatches(handles, list(theirs.values()))
