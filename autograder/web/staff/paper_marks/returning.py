"""Return the marks of in-class work, and see a script as its student will."""

from fastapi import HTTPException, Response

from autograder.course.console import rules
from autograder.course.console.hand_ins import hand_ins
from autograder.course.issued import IssuedAssignment
from autograder.release.results.returned import marked_script
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.web.staff.access import Number, Visit, Visiting, assignment_path, for_instructors, for_staff


@for_instructors.get("/assignments/{name}/return")
def return_page(visit: Visiting, name: str) -> Response:
    assignment = _in_class(visit, name)
    expected = [each for each in hand_ins(assignment) if each.score.status != "excused"]
    marked, stack = [each for each in expected if each.score.points is not None], kept_stack(assignment.records)
    return visit.page(
        "paper_marks/return.html",
        assignment=assignment,
        policy=assignment.records.policy(),
        expected=len(expected),
        marked=len(marked),
        unfinished=sum(each.score.is_unfinished for each in marked),
        waiting=sum(not each.handed_in for each in stack.in_use),
        unplaced=len(stack.waiting),
        example=next((each.person for each in marked if each.score.attempts), None),
    )


@for_instructors.post("/assignments/{name}/return")
def return_marks(visit: Visiting, name: str) -> Response:
    assignment = _in_class(visit, name)
    back = f"{assignment_path(assignment)}/return"
    if visit.text("do") == "hide":
        rules.change_rules(assignment, {"show_marks": "never"}, visit.who, "Hide the marks again")
        return visit.done(back, "The marks and the scripts are hidden again.")
    changed: dict[str, str | None] = {
        "show_marks": "now",
        "show_solutions": "now" if visit.text("solutions") else "never",
    }
    changed |= {} if assignment.has_opened else {"opens": None}
    rules.change_rules(assignment, changed, visit.who, "Return the marks")
    return visit.done(back, "The marks are returned.")


@for_staff.get("/assignments/{name}/students/{number}/script")
def script_page(visit: Visiting, name: str, number: Number) -> Response:
    assignment, person = visit.assignment(name), visit.person(number)
    seat = assignment.seat_of(person)
    work = seat and assignment.work(seat)
    if not (work and (attempt := work.grade.attempt)):
        raise HTTPException(404, f"{person.name} has no script that counts.")
    records, sheet = assignment.records, assignment.sheet(attempt.variant, work.history)
    pages = pages_of(records, work.seat.student.id, attempt)
    script = marked_script(records.release.folders, sheet, attempt.result, pages, work.grade.typed)
    return visit.page("paper_marks/script.html", assignment=assignment, person=person, work=work, script=script)


def _in_class(visit: Visit, name: str) -> IssuedAssignment:
    assignment = visit.assignment(name)
    if not assignment.records.release.in_class:
        raise HTTPException(404, "This is not in-class work. Its dates and rules say when marks are shown.")
    return assignment
