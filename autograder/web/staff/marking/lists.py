"""What waits to be marked by hand: in the course, in one assignment, and for one question."""

from fastapi import HTTPException, Response

from autograder.core.formula.text import counted
from autograder.course.console.backlog import backlog_of
from autograder.course.issued import IssuedAssignment
from autograder.course.marking import markers
from autograder.course.marking.answers import Answer, asked
from autograder.course.marking.attachment_lines import without_attachments
from autograder.course.marking.questions import Group, Question, questions_of
from autograder.course.marking.saving import Seen, revise_rubric
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_staff
from autograder.web.staff.listing import matches, paged


def marking_path(assignment: IssuedAssignment, *keys: str) -> str:
    """The address of an assignment's questions, or with its key, of one question."""
    return "/".join([assignment_path(assignment), "marking", *keys])


def question_at(visit: Visit, name: str, key: str) -> Question:
    if question := questions_of(visit.assignment(name)).get(key):
        return question
    raise HTTPException(404, "This question has no answers to mark by hand.")


def names_in(visit: Visit, question: Question) -> dict[str, str] | None:
    """Each student's name by their id, or None for a marker who hides names."""
    if markers.is_anonymous(visit.course, visit.member):
        return None
    seats = question.assignment.records.release.seats
    return {seat.student.id: seat.student.name or seat.student.id for seat in seats}


def go_on(visit: Visit, question: Question, after: str = "", said: str = "") -> Response:
    """Send the marker to the next answer that waits, or else to the question's list."""
    path = marking_path(question.assignment, question.key)
    if answer := markers.take_next(question, visit.member, after):
        return visit.done(f"{path}/answers/{answer.key}", said)
    if question.now().waiting:
        return visit.done(path, said, ["What still waits is with another marker, or is what you just skipped."])
    return visit.done(path, f"{said} Every answer to {question.label} is marked.".strip())


def _current(assignment: IssuedAssignment) -> list[Question]:
    return [question for question in questions_of(assignment).values() if question.answers]


@for_staff.get("/marking")
def course_list(visit: Visiting) -> Response:
    rows = [(each, questions) for each in visit.course.assignments.values() if (questions := _current(each))]
    rows.sort(key=lambda row: not any(question.waiting for question in row[1]))
    backlogs = [(each, backlog) for each in visit.course.assignments.values() if (backlog := backlog_of(each)).waits]
    return visit.page("marking/course.html", rows=rows, backlogs=backlogs)


@for_staff.get("/assignments/{name}/marking")
def assignment_list(visit: Visiting, name: str) -> Response:
    assignment = visit.assignment(name)
    rows = [
        (each, *asked(assignment.sheet(each.answers[0].variant, each.history), each.part))
        for each in _current(assignment)
    ]
    values = {"anonymous": markers.is_anonymous(visit.course, visit.member), "here": marking_path(assignment)}
    return visit.page(
        "marking/assignment.html", assignment=assignment, rows=rows, backlog=backlog_of(assignment), **values
    )


@for_staff.post("/assignments/{name}/marking")
def hide_names(visit: Visiting, name: str) -> Response:
    path, hidden = marking_path(visit.assignment(name)), visit.text("names") == "hide"
    markers.set_anonymous(visit.course, visit.member, hidden)
    return visit.done(path, "")  # the page says which


@for_staff.get("/assignments/{name}/marking/{key}")
def answer_list(visit: Visiting, name: str, key: str, q: str = "", show: str = "") -> Response:
    question = question_at(visit, name, key)
    names = names_in(visit, question)

    def is_found(answer: Answer) -> bool:
        mark, who = question.mark_of(answer), [names[answer.student], answer.student] if names else []
        return matches(q, without_attachments(answer.typed), mark.verdict.feedback if mark else "", *who)

    def is_shown(group: Group) -> bool:
        mark = question.mark_of(group[0])
        views = {"", "waiting" if group[0].key in question.waiting else "marked"}
        views |= set(map(str, mark.choice.items)) if mark and mark.choice else set()
        return show in views or (show == "mine" and mark is not None and mark.origin.who == visit.who)

    groups = [found for group in filter(is_shown, question.groups) if (found := list(filter(is_found, group)))]
    groups.sort(key=lambda group: -int(question.stamp_of(group[0])))
    values = {"question": question, "names": names, "here": marking_path(question.assignment, key)}
    values["following"] = next((each for each in _current(question.assignment) if each.waiting), None)
    return visit.page("marking/question.html", assignment=question.assignment, groups=paged(visit, groups), **values)


@for_staff.post("/assignments/{name}/marking/{key}/next")
def start(visit: Visiting, name: str, key: str) -> Response:
    return go_on(visit, question_at(visit, name, key))


@for_staff.post("/assignments/{name}/marking/{key}/apply")
def apply_rubric(visit: Visiting, name: str, key: str) -> Response:
    question = question_at(visit, name, key)
    _, changed = revise_rubric(question, {}, None, Seen(visit.text("rubric"), {}), visit.who)
    return visit.done(marking_path(question.assignment, key), f"The rubric changed {counted(changed, 'mark')}.")
