"""Bring a course's releases into line with its file and its roster."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.bank import Assignment, load_assignment
from autograder.bank.assignment import ready_assignments
from autograder.core.errors import InputError, StaffError
from autograder.core.formula.values import exact_sum
from autograder.core.rules.policy import SETTINGS
from autograder.course import schema
from autograder.course.course import Course
from autograder.course.course_file import Accommodation, name_of, path_of
from autograder.course.issued import IssuedAssignment
from autograder.course.people import links
from autograder.course.people.students import Enrolment, Person, enrol, plan_enrolment
from autograder.files.text import read_toml
from autograder.release.build.building import Built, build_release
from autograder.release.build.seating import recognised
from autograder.release.manifest import Folders, Release
from autograder.release.records import location
from autograder.release.records.database import StorageError
from autograder.release.records.history import Allowance
from autograder.release.results.gradebook import write_grades
from autograder.release.roster import Roster, read_roster
from autograder.release.staging import locked
from autograder.release.use_cases.enlarging import set_large_print
from autograder.release.workers import Progress, all_cores, no_progress
from autograder.render.points import points_text


@dataclass(frozen=True)
class BuiltCourse:
    enrolment: Enrolment
    built: dict[str, Built]  # by name
    faults: dict[str, str]  # why each other assignment could not be built
    warnings: tuple[str, ...]
    cautions: tuple[str, ...]  # those of the warnings that a new accommodation gave rise to

    def raise_faults(self) -> None:
        if self.faults:
            raise StaffError("\n".join(f"{name} was not built. {fault}" for name, fault in self.faults.items()))


def build_course(
    course: Course,
    who: str,
    *,
    only: Collection[str] | None = None,
    pdf: bool | None = True,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> BuiltCourse:
    """Follow the roster, and issue whatever is missing. A fault in one assignment does not hold up the others.

    With `pdf` as None, a course that was built without PDFs stays without them.
    """
    built, faults, cautions = {}, {}, list[str]()
    with course.changing():
        course.check_file()
        enrolment = plan_enrolment(course.people, read_roster(course.roster_files))
        if enrolment.summary:
            enrol(course.database, enrolment)
            links.tokens(course, enrolment.joined)
            course.log(who, f"Load the roster: {enrolment.summary}")
            course.announce()
        accommodations = accommodations_of(course)
        warnings = dict.fromkeys((*course.conflicts(), *enrolment.notes, *_weight_warnings(course)))
        for name in course.file.entries:
            if only is not None and name not in only:
                continue
            try:
                built[name] = _issue(course, name, who, accommodations, pdf, jobs, _named(name, progress))
                cautions += _accommodate(course.assignments[name], who, accommodations)
                refresh_grades(course.assignments[name])
            except StorageError:
                raise
            except InputError as error:
                faults[name] = str(error)
        said = {name: (*each.warnings, *_late_day_warnings(course.assignments[name])) for name, each in built.items()}
    for warning in dict.fromkeys(warning for each in said.values() for warning in each if warning not in warnings):
        names = [name for name, each in said.items() if warning in each]
        warnings[warning if len(names) == len(said) > 1 else f"{', '.join(names)}: {warning}"] = None
    return BuiltCourse(enrolment, built, faults, (*warnings, *cautions), tuple(cautions))


def build_as_before(
    course: Course, who: str, progress: Progress = no_progress, only: Collection[str] | None = None
) -> BuiltCourse:
    """Build for the staff site, which has no options to give: on every core, and with PDFs where there were PDFs."""
    return build_course(course, who, only=only, pdf=None, jobs=all_cores(), progress=progress)


def refresh_grades(assignment: IssuedAssignment) -> None:
    """Put free late days back in the release's grades.csv. A build or a reissue writes it without them."""
    if assignment.course.file.free_late_days and assignment.records.release.folders.grades.exists():
        write_grades(assignment.records_with_free_days())


def load_entry(course: Course, entry: str) -> Assignment:
    """Read an assignment that is named as course.toml names one, with the course's defaults.

    One that is issued keeps the defaults that it had then, so that changing them is no change to it.
    """
    defaults, issued = course.file.assignment_defaults, Folders(course.release_folder(name_of(entry)))
    if issued.manifest.exists():
        table = read_toml(issued.private / "assignment.toml")
        defaults = {setting: table[setting] for setting in ("course", *SETTINGS) if setting in table}
    path = path_of(course.root, entry)
    name = entry if entry in ready_assignments() and not path.is_file() else path
    return load_assignment(name, defaults=defaults)


def accommodations_of(course: Course) -> dict[Person, Accommodation]:
    found: dict[Person, Accommodation] = {}
    for each in course.file.accommodations:
        try:
            person = course.people.find(each.student)
        except StaffError as error:
            raise StaffError(f"course.toml: accommodations: {error}") from None
        if found.setdefault(person, each) is not each:
            raise StaffError(f"course.toml: accommodations: {person.name} is listed twice. Join the two entries.")
    return found


def _issue(
    course: Course,
    name: str,
    who: str,
    accommodations: dict[Person, Accommodation],
    pdf: bool | None,
    jobs: int,
    progress: Progress,
) -> Built:
    folders, is_new = Folders(course.release_folder(name)), name not in course.assignments
    if not is_new and location.remembered(folders) != location.COURSE:
        with locked(folders.root):
            location.move(folders, location.COURSE)
    assignment = load_entry(course, course.file.entries[name])
    roster = Roster(person.student for person in course.people.enrolled)
    enlarged = (person.student for person, each in accommodations.items() if each.large_print and not person.dropped)
    large_print = [each.email or each.sid or each.login or each.id for each in enlarged]
    built = build_release(
        assignment,
        roster,
        folders.root,
        drop_absent=True,
        large_print=large_print,
        pdf=_wants_pdfs(course, name, assignment) if pdf is None else pdf,
        jobs=jobs,
        progress=progress,
    )
    if course.mirror:
        course.announce()  # no seat is recorded before every machine can have its sheet
    _seat(course, built.release)
    if is_new:
        course.log(who, f"Issue {built.release.title}")
    course.announce()
    issued = course.assignments[name]
    if built.added:
        issued.fingerprints()  # they are stored now, and not while a student waits
    return replace(built, warnings=(*built.warnings, *_end_large_print(issued, accommodations)))


def _wants_pdfs(course: Course, name: str, assignment: Assignment) -> bool:
    """An issued assignment goes on as it began. A new one follows the typed ones, unless it is to be scanned."""

    def has_pdfs(issued: IssuedAssignment) -> bool:
        return any((issued.records.release.folders.root / "handouts").glob("*/worksheet.pdf"))

    if name in course.assignments:
        return has_pdfs(course.assignments[name])
    typed = [each for each in course.assignments.values() if not each.records.release.on_paper]
    return assignment.answers == "paper" or bool(assignment.versions) or not typed or any(map(has_pdfs, typed))


def _accommodate(issued: IssuedAssignment, who: str, accommodations: dict[Person, Accommodation]) -> list[str]:
    """Give the extra days and attempts. Returns warnings."""
    given = (
        (issued.student_id(person), Allowance(each.days, each.attempts)) for person, each in accommodations.items()
    )
    editor = issued.editor(who, "Standing accommodation")
    outcome = editor.accommodate({student: each for student, each in given if student})
    return [f"{issued.title}: {each}" for each in outcome.change.edit.warnings] if outcome else []


def _end_large_print(issued: IssuedAssignment, accommodations: dict[Person, Accommodation]) -> tuple[str, ...]:
    """Only `large_print = false` ends it, since a release may have given it to a student before the course did."""
    ended = (
        issued.seat_of(person)
        for person, each in accommodations.items()
        if "large_print" in each.model_fields_set and not each.large_print
    )
    students, release = [seat.student.id for seat in ended if seat and seat.large_print], issued.records.release
    if not students or release.large_print:
        return ()
    return set_large_print(release.folders.root, students, on=False).warnings


def _seat(course: Course, release: Release) -> None:
    """Record which of a release's seats is whose. A seat that is on record stays."""
    database, key = course.database, location.key_of(release.folders)
    with database.writing():
        held = {row.person: row.student for row in database.find(schema.seats, release=key)}
        taken = set(held.values())
        unseated = Roster(each.student for each in course.people.by_number.values() if each.number not in held)
        found, _ = recognised(unseated, [seat for seat in release.seats if seat.student.id not in taken], strict=False)
        pairs = ((course.people.by_id[student.id].number, seat.student.id) for seat, student in found.items())
        database.insert(schema.seats, [{"release": key, "person": number, "student": each} for number, each in pairs])


def _named(name: str, progress: Progress) -> Progress:
    return lambda task, done, total: progress(f"{name}: {task}", done, total)


def _weight_warnings(course: Course) -> Iterator[str]:
    if (total := exact_sum([group.weight for group in course.file.groups])) != 100:
        yield f"The groups' weights add up to {points_text(total)}, so each is scaled to make 100."


def _late_day_warnings(assignment: IssuedAssignment) -> Iterator[str]:
    policy = assignment.records.policy()
    if assignment.course.file.free_late_days and policy.due and not policy.takes_late_work:
        yield "No late work is taken, so free late days cannot be used. To allow them, set late_penalty."
