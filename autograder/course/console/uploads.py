"""Grade answer files that staff upload."""

from collections.abc import Sequence

from autograder.core.formula.text import counted
from autograder.course.gradebook.scores import class_free_days
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.release.intake.walking import Upload
from autograder.release.use_cases.grading import Mark, grade_release
from autograder.release.workers import Progress

_MOST_LISTED = 5


def grade_uploads(assignment: IssuedAssignment, files: Sequence[Upload], who: str, progress: Progress) -> Finished:
    """Mark and record the files. One that is on record already is not recorded again."""
    course, marked, passed_over = assignment.course, [], []

    def note(mark: Mark) -> None:
        marked.append(mark.seat)
        if not mark.counts:
            passed_over.append(mark.seat)

    with course.changing():
        root, free_days = assignment.records.release.folders.root, class_free_days(assignment)
        unusable = grade_release(root, files, note, feedback=False, progress=progress, free_days=free_days).unusable
        students = counted(len(marked), "student")
        course.log(who, f"Upload {counted(len(files), 'file')} to {assignment.title}, with the work of {students}")
    warnings = [f"{source} could not be used. {reason}" for source, reason in unusable[:_MOST_LISTED]]
    if len(unusable) > _MOST_LISTED:
        warnings = [f"{len(unusable)} files could not be used. They are kept, with the reason for each."]
    if passed_over:
        warnings.append(f"For {counted(len(passed_over), 'student')}, the uploaded work is not the work that counts.")
    return Finished(f"Marked the work of {students}." if marked else "", warnings)
