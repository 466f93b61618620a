"""Store the photos and PDFs of a student's answers together with their attempt, and find them again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from autograder.core.errors import StudentError
from autograder.course import schema
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.attachment_lines import Attachment
from autograder.course.marking.uploads import Upload
from autograder.release.manifest import Seat

MOST_FILES = 4  # for one part
MOST_MEGABYTES = 9  # of new files in one hand-in
_MOST_STORED = 100_000_000  # bytes, for one student and assignment: attempts may have no limit


def stored_sizes(assignment: IssuedAssignment, seat: Seat) -> dict[str, int]:
    """The size of each file that the student has attached in this assignment, by its name."""
    database = assignment.course.database
    query = database.select(schema.attachments, "name", "size")
    return dict(database.rows(query.filter_by(release=assignment.key, student=seat.student.id)))


def content_of(assignment: IssuedAssignment, file: Attachment, seat: Seat | None = None) -> bytes | None:
    """A stored file. With a `seat`, it is found only if that student attached it."""
    whose = {"student": seat.student.id} if seat else {}
    row = assignment.course.database.first(schema.attachments, release=assignment.key, name=file.name, **whose)
    return bytes(row.content) if row else None


def check_count(label: str, files: Sequence[object]) -> None:
    if len(files) > MOST_FILES:
        raise StudentError(f"{label} can have at most {MOST_FILES} files. Untick some, or put them in one PDF.")


def hand_in_with(
    assignment: IssuedAssignment, seat: Seat, uploads: Iterable[Upload], hand_in: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """Run `hand_in`, whose answers name the uploads, and store those in the same transaction if it is accepted."""
    contents: Mapping[str, bytes] = {each.attachment.name: each.content for each in uploads}
    if not contents:
        return hand_in()
    database = assignment.course.database
    with database.writing():
        stored = stored_sizes(assignment, seat)
        new = {name: content for name, content in contents.items() if name not in stored}
        if sum(stored.values()) + sum(map(len, new.values())) > _MOST_STORED:
            raise StudentError(
                f"Your attachments for this assignment would come to over {_MOST_STORED // 10**6} MB, counting "
                "earlier attempts. Attach smaller files, or ask your instructor."
            )
        try:
            receipt = hand_in()
        except StudentError as error:
            refusal = error  # it is raised after the commit, since the records keep refused work
        else:
            whose = {"release": assignment.key, "student": seat.student.id}
            rows = [{**whose, "name": name, "size": len(content), "content": content} for name, content in new.items()]
            database.insert(schema.attachments, rows)
            return receipt
    raise refusal
