"""One student's work on one assignment, and what an instructor can change for them."""

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.core.marking.key import sheet_key
from autograder.course import typed
from autograder.course.console import students
from autograder.course.console.hand_ins import hand_ins
from autograder.course.console.log import entry_of
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.course.people.students import Person
from autograder.release.changes.hand_marks import HandMark
from autograder.release.manifest import Seat
from autograder.release.records.history import TOTAL
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.workers import Progress
from autograder.render.board import board_of
from autograder.render.views import show_sheet, verdict
from autograder.web.staff.access import Number, Visit, Visiting, assignment_path, for_instructors, for_staff
from autograder.web.staff.assignments.hand_ins import give_extension, listed
from autograder.web.staff.listing import found_people, paged

_LONGEST_COMMENT = 2000
_PDF = "worksheet.pdf"


@for_staff.get("/assignments/{name}/students/{number}")
def work_page(visit: Visiting, name: str, number: Number) -> Response:
    return _page(visit, visit.assignment(name), visit.person(number))


@for_instructors.get("/assignments/{name}/students/{number}/sheet.pdf")
def sheet_pdf(visit: Visiting, name: str, number: Number) -> Response:
    assignment = visit.assignment(name)
    seat = assignment.seat_of(visit.person(number))
    if not (content := seat and assignment.handout(seat, _PDF)):
        raise HTTPException(404, "This student's sheet has no PDF.")
    return Response(content, media_type="application/pdf")


@for_instructors.post("/assignments/{name}/students/{number}")
def change_for_student(visit: Visiting, name: str, number: Number) -> Response:
    assignment, person = visit.assignment(name), visit.person(number)
    try:
        return _change(visit, assignment, person)
    except InputError as error:
        return _page(visit, assignment, person, error)


def _change(visit: Visit, assignment: IssuedAssignment, person: Person) -> Response:
    seat, action, why = students.seat_for(assignment, person), visit.text("do"), typed.reason(visit.text("why"))
    back = visit.with_query(f"{assignment_path(assignment)}/students/{person.number}")
    if action == "extend":
        return give_extension(visit, assignment, [seat.student.id], person.name, back)
    if action == "excuse":
        assignment.editor(visit.who, why).excuse([seat.student.id])
        return visit.done(back, f"{person.name} is excused.")
    if action == "unexcuse":
        assignment.editor(visit.who, why).unexcuse([seat.student.id])
        return visit.done(back, f"{person.name} is no longer excused.")
    if action == "override":
        return visit.done(back, _override(visit, assignment, seat, why))
    if action != "reissue":
        raise StaffError("Choose what to change.")
    variant, who = visit.text("variant"), visit.who

    def work(progress: Progress) -> Finished:
        return Finished(f"{person.name} has a new sheet.", students.reissue(assignment, person, variant, who, why))

    return visit.start(f"Drawing a new sheet for {person.name}", back, work)


def _override(visit: Visit, assignment: IssuedAssignment, seat: Seat, why: str) -> str:
    changes, attempt = (typed.whole_number(visit.text(name), name, 0, 10**8) or 0 for name in ("changes", "attempt"))
    part, comment = visit.text("part"), visit.text("comment")
    if len(comment) > _LONGEST_COMMENT:
        raise StaffError(f"The comment is too long. Keep it to {_LONGEST_COMMENT:,} characters.")
    if part != TOTAL and part not in dict(assignment.sheet(assignment.grade(seat).variant).parts()):
        raise StaffError("The sheet that counts has no such part, so nothing was saved.")
    mark = HandMark(seat.student.id, part, visit.text("points"), comment, place="The mark was not saved: ")
    seen = students.Seen(changes, attempt, visit.text("variant"))
    is_new = students.override(assignment, seat, mark, seen, visit.who, why)
    if is_new and part != TOTAL and seat.student.id in assignment.records.history().totals:
        return "The mark is saved, but the score stays as it is, since the total was set by hand."
    return "The mark is saved." if is_new else "That mark was on record already."


def _page(visit: Visit, assignment: IssuedAssignment, person: Person, trouble: InputError | None = None) -> Response:
    seat = assignment.seat_of(person)
    if seat is None:
        raise HTTPException(404, f"{person.name} has no sheet for this assignment.")
    work, student, query = assignment.work(seat), seat.student.id, visit.request.query_params
    history, grade = work.history, work.grade
    attempts = assignment.records.attempts(student)
    by_number = {str(each.number): each for each in attempts}
    attempt = by_number.get(query.get("attempt", ""), grade.attempt or (work.attempts[-1] if work.attempts else None))
    if query.get("attempt") == "sheet":
        attempt = None
    sheet = assignment.sheet(attempt.variant, history) if attempt else work.sheet
    answers = attempt.matched.answers if attempt else {}
    result = attempt.result if attempt else None if grade.attempt else grade.result
    blanks = [
        {"id": name, "label": step.label, "typed": "", "error": "", "read_as": ""} for name, step in sheet.parts()
    ]
    solved = show_sheet(sheet, solution=True)
    before, after = _neighbours(visit, assignment, person)
    return visit.page(
        "assignments/student_work.html",
        trouble=trouble,
        assignment=assignment,
        person=person,
        work=work,
        attempt=attempt,
        attempts=attempts,
        receipt=assignment.receipt_of(work, attempt) if attempt else {"answers": blanks, "notes": []},
        asked=show_sheet(sheet, solution=False),
        solved={part.label: part for problem in solved.problems for part in problem.parts},
        steps=dict(sheet.parts()),
        key=sheet_key(sheet),
        results={part.id: part for part in result.parts} if result else {},
        boards={name: board_of(step, answers.get(name, ""), with_key=True) for name, step in sheet.parts()},
        paper=pages_of(assignment.records, student, attempt),
        verdict=verdict,
        why_due=students.why_due(history, student, with_reason=visit.member.is_instructor),
        entries=[entry_of(assignment, history, each) for each in students.changes_for(history, student)],
        unusable=assignment.records.store.refused_files([student]),
        has_pdf=visit.member.is_instructor and bool(assignment.handout(seat, _PDF)),
        before=before,
        after=after,
        view=paged(visit, ()),
    )


def _neighbours(visit: Visit, assignment: IssuedAssignment, person: Person) -> tuple[Person | None, Person | None]:
    """The students on either side, in the list that the address's filters give. This one may have left that list."""
    order = found_people(visit, {person, *(each.person for each in listed(visit, hand_ins(assignment)))})
    if person not in order:
        return None, None
    padded, place = [None, *order, None], order.index(person)
    return padded[place], padded[place + 2]
