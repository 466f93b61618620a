"""The fields by which a student attaches files to their sheet, and the response that serves one."""

from collections.abc import Mapping

from fastapi import HTTPException, Response
from starlette.datastructures import FormData, UploadFile

from autograder.core.errors import StudentError
from autograder.core.kinds import kind_of
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.attachment_lines import MEDIA, Attachment, with_attachments
from autograder.course.marking.attachments import MOST_FILES, MOST_MEGABYTES, check_count, content_of, stored_sizes
from autograder.course.marking.uploads import Upload, read_upload
from autograder.release.manifest import Seat

LIMITS = {"files": MOST_FILES, "megabytes": MOST_MEGABYTES}


def chosen_files(sent: FormData, field: str = "") -> list[UploadFile]:
    """The files chosen in one field for attachments, or in all. A browser sends a nameless one for none."""
    named = (file for name, file in sent.multi_items() if (name == field if field else name.startswith("attach-")))
    return [file for file in named if isinstance(file, UploadFile) and file.filename]


def with_files(
    assignment: IssuedAssignment, seat: Seat, sent: FormData, answers: Mapping[str, str]
) -> tuple[dict[str, str], list[Upload]]:
    """The answers with a line for each file that is kept or newly chosen, and those new files."""
    if (megabytes := sum(file.size or 0 for file in chosen_files(sent)) / 10**6) > MOST_MEGABYTES:
        raise StudentError(
            f"Your files come to {megabytes:.1f} MB, and the limit is {MOST_MEGABYTES} MB. Choose smaller ones."
        )
    whole, uploads = dict(answers), []
    for name, step in assignment.sheet(seat.variant).parts():
        if not kind_of(step).by_hand:
            continue
        kept, chosen = sent.getlist(f"keep-{step.label}"), chosen_files(sent, f"attach-{step.label}")
        check_count(step.label, [*kept, *chosen])
        if kept and not stored_sizes(assignment, seat).keys() >= set(kept):
            raise StudentError(f"A file for {step.label} was never stored. Untick it, and attach it again.")
        new = [read_upload(file.file.read(), f"{(file.filename or '')[-60:]} (for {step.label})") for file in chosen]
        files = [*(Attachment(*str(each).split(".")) for each in kept), *(each.attachment for each in new)]
        whole[name] = with_attachments(answers.get(name, ""), dict.fromkeys(files))
        uploads += new
    return whole, uploads


def attachment_response(assignment: IssuedAssignment, name: str, seat: Seat | None = None) -> Response:
    """A stored file, under the type that its content was found to have."""
    digest, _, ending = name.partition(".")
    is_name = ending in MEDIA and digest.isalnum()
    content = content_of(assignment, Attachment(digest, ending), seat) if is_name else None
    if content is None:
        raise HTTPException(404, "No such file was attached.")
    headers = {
        "Content-Disposition": f'inline; filename="attachment.{ending}"',
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return Response(content, media_type=MEDIA[ending], headers=headers)
