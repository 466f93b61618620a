"""Write a student's handout, key and solution from their frozen variant."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.core.answers.format_check import FORMAT_FILE, describe_parts
from autograder.core.problem.model import Sheet
from autograder.release.build.answer_forms import blank_answers
from autograder.release.exams.pages import exam_paper
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.style import Style, addressee_of, renderer_for
from autograder.release.workers import Progress
from autograder.render.exam import room_under, working_lines
from autograder.render.pages import Addressee
from autograder.render.pdf import typeset

_HANDOUT = ("worksheet.tex", "worksheet.html", "answers.txt", FORMAT_FILE)
_SOLUTION = ("solution.tex", "solution.html", "key.txt")


def worksheet(style: Style, suffix: str, sheet: Sheet, addressee: Addressee) -> str:
    """What a student is given, as LaTeX or HTML: a worksheet, or an exam's version."""
    renderer = renderer_for(style)
    if style.exam:
        is_common = style.versions == (sheet.variant,)
        return exam_paper(renderer, suffix, replace(sheet, variant="") if is_common else sheet, style.exam, addressee)
    if style.room and suffix == ".tex":
        lines = {label: style.room * each for label, each in working_lines([sheet]).items()}
        return renderer.named(
            "worksheet.tex", sheet, student=addressee, room=lambda group: room_under(group.parts, lines)
        )
    return renderer.named("worksheet" + suffix, sheet, student=addressee)


def has_documents(folders: Folders, seat: Seat) -> bool:
    return all(path.exists() for path in _paths(folders, seat))


def write_documents(source: Folders, target: Folders, style: Style, seat: Seat) -> list[str]:
    """Write one student's pages. Returns what the instructor should know about them."""
    sheet, addressee, renderer = source.sheet(seat.variant), addressee_of(seat), renderer_for(style.for_seat(seat))
    texts = {
        "worksheet.tex": worksheet(style.for_seat(seat), ".tex", sheet, addressee),
        "worksheet.html": worksheet(style.for_seat(seat), ".html", sheet, addressee),
        "answers.txt": blank_answers(sheet, seat.student.id),
        FORMAT_FILE: describe_parts(sheet),
        "solution.tex": renderer.latex(sheet, addressee, solution=True),
        "solution.html": renderer.html(sheet, addressee, solution=True),
        "key.txt": seat.key(sheet),
    }
    for path in _paths(target, seat):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(texts[path.name].encode("utf-8"))
    return list(renderer.warnings(sheet, addressee))


def typeset_missing(
    release: Release, folders: Folders, stage: Folders, seats: Sequence[Seat], progress: Progress
) -> int:
    """Make in `stage` each PDF that `folders` lacks, from the LaTeX as issued. Returns how many."""
    documents = []
    for seat in seats:
        for issued, staged in zip(_paths(folders, seat), _paths(stage, seat), strict=True):
            if issued.suffix == ".tex" and not issued.with_suffix(".pdf").exists():
                if issued.exists():
                    staged.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(issued, staged)
                documents.append((f"The {issued.stem} of {seat.student.id}", staged))
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress("Typesetting", done, len(documents))

    if documents:
        advance(0)
        typeset(documents, advance)
        stamp_worksheets(release, stage, seats, kept_in=stage)
    return len(documents)


def stamp_worksheets(release: Release, stage: Folders, seats: Sequence[Seat], kept_in: Folders) -> None:
    """Put codes on the worksheets that were just typeset in `stage`, if they are to be scanned."""
    if not release.on_paper:
        return
    from autograder.release.paper.stamping import stamp  # slow to import

    for seat in seats:
        if (path := stage.handout(seat) / "worksheet.pdf").exists():
            frozen = stage if stage.variant(seat.variant).exists() else release.folders
            sheet = frozen.outline(seat.variant)
            copy, stamped = stamp(path.read_bytes(), sheet, release.folders, student=seat.student.id)
            copy.save(kept_in)
            path.write_bytes(stamped)


def _paths(folders: Folders, seat: Seat) -> list[Path]:
    return [folders.handout(seat) / name for name in _HANDOUT] + [folders.solution(seat) / name for name in _SOLUTION]
