"""Issue an assignment to a class."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from autograder.bank import Assignment
from autograder.bank.archive import archive_bank, as_issued
from autograder.core.errors import AuthorError, StaffError
from autograder.core.problem.model import Sheet
from autograder.core.rules.policy import read_policy
from autograder.files.text import parse_toml
from autograder.release.build.documents import has_documents, typeset_missing, write_documents
from autograder.release.build.drawing import draw_variants
from autograder.release.build.due_dates import due_for_new_sheets, reprint_due_dates, reprint_pages
from autograder.release.build.exam_mode import ExamRequest, begin_exam, check_request, dealt, stage_key
from autograder.release.build.seating import Seating, new_codes, seat_students
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.policy import issued_settings
from autograder.release.records import location, open_records
from autograder.release.results.gradebook import refresh_grades
from autograder.release.roster import Roster
from autograder.release.staging import is_unused, publish, staged
from autograder.release.style import Style
from autograder.release.workers import Progress, Workers, no_progress
from autograder.render.pdf import find_engine

NO_TEX = (
    "No TeX engine was found, so no PDFs were made. Each worksheet.html prints well, and each worksheet.tex "
    "compiles on Overleaf. To add PDFs, install TeX Live or MiKTeX and run the same build again."
)
NO_TEX_FOR_PAPER = (
    "No TeX engine was found, so no PDFs were made, and only a PDF can be scanned. Install TeX Live or MiKTeX, and "
    "run the same command again."
)
_UNNAMED_VARIANTS = 3  # a release on paper has these for its spare copies, so that no spare repeats a student's data
_ROOM_IN_CLASS = {"none": 0, "some": 0.7, "ample": 1.4}


@dataclass(frozen=True)
class Built:
    release: Release
    added: tuple[Seat, ...]
    restored: int  # how many students had lost a file, which was written again
    pdfs: int  # how many were made
    warnings: tuple[str, ...]


def build_release(
    assignment: Assignment,
    roster: Roster,
    root: Path,
    *,
    spares: int | None = None,
    drop_absent: bool = False,
    large_print: Sequence[str] = (),
    exam: ExamRequest | None = None,
    pdf: bool = True,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Built:
    """Make a release, or add to one whatever it lacks. No issued file is changed, but to mend its due date.

    `large_print` names students who are to have it from now on, and any pages that they have are made again.
    With `exam`, or where the assignment has `versions`, students share a few versions in place of a variant each.
    """
    folders = Folders(root)
    if spares is not None and spares < 0:
        raise StaffError(f"The number of spares should be 0 or more, not {spares}.")
    exam = exam or (ExamRequest.of(assignment) if assignment.versions else None)
    if not folders.manifest.exists() and not is_unused(root) and not (exam and folders.exam.exists()):
        raise StaffError(f"{root} already exists and is not a release. Give --out a new or empty folder.")
    has_tex = pdf and find_engine() is not None
    with staged(root) as stage, Workers(jobs, progress) as workers:
        before = Release.open(root) if folders.manifest.exists() else _begin(assignment, stage)
        seating = seat_students(roster, before.seats, before.spares, drop_absent=drop_absent)
        warnings = [*roster.notes, *seating.notes]
        if spares and (exam or before.exam):
            raise StaffError(
                "An exam's late students share its versions, so leave out --spares. `print` adds spare copies."
            )
        if exam and before.seats:
            check_request(before, exam)
        elif exam:
            before, said = begin_exam(assignment, before, exam, folders, has_tex, progress)
            warnings += said
        assignment = replace(_as_issued(assignment, before), due=due_for_new_sheets(before, assignment.due))
        if before.exam:
            seating = replace(seating, added=dealt(seating.added, before))
            stage_key(assignment, before, stage, has_tex)
        seating = _with_large_print(seating, large_print)
        enlarged = [
            new for old, new in zip(before.seats, seating.kept, strict=True) if new.large_print != old.large_print
        ]
        new_spares = _new_spares(before, seating.added, spares)
        frozen = set(before.variants)
        fresh = [seat for seat in seating.added if seat.variant not in frozen]
        on_frozen = [seat for seat in seating.added if seat.variant in frozen]
        wanted = {seat.variant: seat.student.id for seat in fresh}
        wanted |= {code: f"spare\n{number}" for number, code in enumerate(new_spares)}
        unnamed = before.unnamed
        if before.on_paper and not unnamed:
            unnamed = tuple(islice(new_codes([*before.variants, *wanted]), _UNNAMED_VARIANTS))
            wanted |= {code: f"unnamed\n{number}" for number, code in enumerate(unnamed)}
        warnings += _unapplied_changes(assignment, before)
        if wanted and before.seats:
            warnings += _changed_families(assignment, folders.sheet(before.seats[0].variant))
        warnings += draw_variants(assignment, before, wanted, stage, workers)

        # A first build reads the instructor's own templates, so that an error names a file that they can edit.
        style = Style.of(before, None if before.seats else assignment.templates)
        lacking = [seat for seat in seating.kept if not seat.dropped and not has_documents(folders, seat)]
        for source, seats in ((stage, fresh), (before.folders, on_frozen + lacking)):
            for said in workers.map("Writing pages", partial(write_documents, source, stage, style), seats):
                warnings += said
        seated = seating.kept + seating.added
        enrolled = [seat for seat in seated if not seat.dropped]
        if location.shared_course_around(folders):  # solutions' PDFs stay on the machine that made them
            enrolled = [seat for seat in enrolled if not (folders.handout(seat) / "worksheet.pdf").exists()]
        pdfs = typeset_missing(before, folders, stage, enrolled, progress) if has_tex else 0

        points = before.points or tuple(each.points for each in stage.sheet(seating.added[0].variant).problems)
        release = replace(before, folders=folders, points=points, seats=seated, spares=before.spares + new_spares)
        release = replace(release, unnamed=unnamed)
        if release.exam and exam and exam.named is not None:
            release = replace(release, exam=replace(release.exam, named=exam.named))
        if release != before:
            replace(release, folders=stage).save()
        publish(stage, folders)
        if release != before:
            refresh_grades(release)
        with open_records(release) as records:
            warnings += () if release.in_class else records.due_warnings()  # nothing that staff collect is late
            warnings += reprint_due_dates(records, release.enrolled, workers)
            warnings += reprint_pages(records, enlarged, workers)
    if pdf and not has_tex:
        warnings.append(NO_TEX_FOR_PAPER if release.on_paper else NO_TEX)
    return Built(release, seating.added, len(lacking), pdfs, tuple(dict.fromkeys(warnings)))


def new_secret() -> str:
    return secrets.token_hex(32)


def _with_large_print(seating: Seating, students: Sequence[str]) -> Seating:
    roster, named = Roster([seat.student for seat in (*seating.kept, *seating.added)]), set()
    for identifier in students:
        if (student := roster.find(identifier)) is None:
            raise StaffError(
                f"Large print: the class has no student {identifier!r}, or more than one. Give an email, id or login."
            )
        named.add(student)
    kept, added = (
        tuple(replace(seat, large_print=True) if seat.student in named else seat for seat in seats)
        for seats in (seating.kept, seating.added)
    )
    return replace(seating, kept=kept, added=added)


def _new_spares(release: Release, added: tuple[Seat, ...], count: int | None) -> tuple[str, ...]:
    if count is None or count == len(release.spares):
        return ()
    if release.spares:
        raise StaffError(
            f"The number of spares in {release.folders.root} is {len(release.spares)}, and cannot change: it decides "
            "which spare a late student is shown. Leave out --spares."
        )
    return tuple(islice(new_codes([*release.variants, *(seat.variant for seat in added)]), count))


def _begin(assignment: Assignment, stage: Folders) -> Release:
    stage.secret.write_text(new_secret() + "\n", encoding="ascii")
    (stage.private / "assignment.toml").write_bytes(assignment.text.encode("utf-8"))
    archive_bank(stage.private)
    if assignment.templates:
        shutil.copytree(assignment.templates, stage.templates)
    issued = assignment.title, assignment.digest, assignment.paper, assignment.large_print
    on_paper, room = assignment.answers == "paper", _ROOM_IN_CLASS[assignment.room] if assignment.in_class else 0
    return Release(stage, *issued, (), (), on_paper=on_paper, in_class=assignment.in_class, room=room)


def _as_issued(assignment: Assignment, release: Release) -> Assignment:
    folders = release.folders
    issued = as_issued(assignment, release.digest, folders.private)
    if issued is None:
        raise StaffError(
            f"The assignment, or a file that it uses, has changed since {folders.root} was issued, and issued work "
            "is never overwritten. To issue the new version, give --out a new folder. To add students to this one, "
            f"undo the change: {folders.private / 'assignment.toml'} is the assignment as issued."
        )
    return issued


def _changed_families(assignment: Assignment, issued: Sheet) -> Iterator[str]:
    """Warn where new sheets cannot match the class's, since a family's code is not kept with a release."""
    for source, problem in zip(assignment.sources, issued.problems, strict=True):
        place = f"Problem {problem.number}: the family {problem.family!r}"
        if source.recipe.own_family != problem.own_family:
            was, fix = ("the course's own", "Restore") if problem.own_family else ("the shipped one", "Rename")
            raise StaffError(f"{place} was {was} when the class's sheets were issued. {fix} the course's family.")
        try:
            now = {part.id: part.points for part in source.parts_now(problem)}
        except AuthorError as fault:
            yield f"{place} cannot solve the class's data again, so check that new sheets match theirs. {fault}"
            continue
        then = {part.id: part.points for part in problem.parts}
        if changed := [name for name in then | now if then.get(name) != now.get(name)]:
            yield (
                f"{place} has changed since the class's sheets were issued, so new sheets differ from theirs in "
                f"these parts or their points: {', '.join(changed)}."
            )


def _unapplied_changes(assignment: Assignment, release: Release) -> Iterator[str]:
    """Warn of changes that do not affect marking, and so are not refused."""
    if not release.seats:
        return
    issued = release.folders.sheet(release.seats[0].variant)
    for name in ("course", "due", "instructions"):
        if getattr(assignment, name) != getattr(issued, name):
            yield f"`{name}` has changed. Only variants that are drawn now get the new text."
    if assignment.passages != issued.passages:
        yield "The text between the problems has changed. Only variants that are drawn now get the new text."
    if read_policy(parse_toml(assignment.text, "the assignment")) != read_policy(issued_settings(release.folders)):
        yield "The due date, attempts or late rules have changed. To change the release's, use `autograder settings`."
    same_layout = (assignment.paper, assignment.large_print) == (release.paper, release.large_print)
    if release.exam and not assignment.versions:  # the `exam` command set its layout, and put it on paper
        same_layout = True
    elif (assignment.answers == "paper", assignment.in_class) != (release.on_paper, release.in_class):
        yield "`answers` or `in_class` has changed, but a release keeps its own. Build into a new --out to change it."
    if not same_layout or _files_in(assignment.templates) != _files_in(release.folders.templates):
        yield "The layout or templates have changed, but a release keeps its own. Build into a new --out to see them."


def _files_in(folder: Path | None) -> dict[Path, bytes]:
    if folder is None:
        return {}
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}
