"""The parts whose scanned answers are to be confirmed, the sheets of those that have been, and the setting."""

from fastapi import HTTPException, Response

from autograder.core.formula.text import counted
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.release.scans.answers.written import ClassAnswers, Written, progress_of
from autograder.release.scans.pictures import answer_area, crop_area
from autograder.release.scans.reading.recogniser import reads_handwriting
from autograder.release.use_cases.sorting import Sorter
from autograder.release.workers import Progress
from autograder.render.views import ShownPart, show_part
from autograder.web.staff.access import Visit, Visiting, assignment_path, for_instructors, for_staff
from autograder.web.staff.listing import paged

PATH = "/assignments/{name}/paper/confirm"
_A_SHEET = 60


def confirm_path(assignment: IssuedAssignment) -> str:
    return f"{assignment_path(assignment)}/paper/confirm"


def answers_in(visit: Visit, name: str) -> tuple[IssuedAssignment, ClassAnswers]:
    assignment = visit.assignment(name)
    if not assignment.records.release.on_paper:
        raise HTTPException(404, "This assignment is not answered on paper.")
    return assignment, ClassAnswers(assignment.records)


@for_staff.get(PATH)
def overview(visit: Visiting, name: str) -> Response:
    assignment, answers = answers_in(visit, name)
    parts, variants = progress_of(answers.every()), set()
    asked: dict[str, tuple[str, ShownPart]] = {}
    for each in parts.values():  # one sheet usually has every part
        if each.example.field.label not in asked and (variant := each.example.script.copy.variant) not in variants:
            variants.add(variant)
            sheet = assignment.records.release.folders.sheet(variant)
            asked |= {
                step.label: (problem.title, show_part(step)) for problem in sheet.problems for step in problem.parts
            }
    scripts = answers.scripts
    return visit.page(
        "confirm/overview.html",
        assignment=assignment,
        here=confirm_path(assignment),
        parts=parts,
        asked=asked,
        scripts=len(scripts),
        marked=sum(bool(script.handed_in) for script in scripts),
        held=sum(bool(script.holds) for script in answers.stack.scripts.values()) + len(answers.stack.waiting),
        accepts_unseen=answers.stack.accepts_unseen,
        reads_handwriting=reads_handwriting(),
    )


@for_staff.get(f"{PATH}/review")
def review(visit: Visiting, name: str, part: str = "", script: str = "", unseen: str = "") -> Response:
    assignment, answers = answers_in(visit, name)
    found: list[Written]
    if script:
        if script not in answers.stack.scripts:
            raise HTTPException(404, "There is no such script.")
        found = answers.of_script(answers.stack.scripts[script])
    else:
        found = answers.of_part(part) if part else sorted(answers.every(), key=lambda each: each.place.turn)
    if unseen:
        found = [each for each in found if each.last and each.last.how == "unseen"]
    shown = paged(visit, found, _A_SHEET)
    tiles = [(each, crop_area(each.field, each.scan), answer_area(each.field)) for each in shown.rows]
    values = {"listing": shown, "tiles": tiles, "part": part, "script": script, "unseen": unseen}
    return visit.page("confirm/review.html", assignment=assignment, here=confirm_path(assignment), **values)


@for_instructors.post(f"{PATH}/unseen")
def set_unseen(visit: Visiting, name: str) -> Response:
    assignment, _ = answers_in(visit, name)
    is_on, who = visit.text("accept") == "on", visit.who

    def work(progress: Progress) -> Finished:
        Sorter(assignment.records, who).accept_unseen(is_on)
        if not is_on:
            return Finished("A person now confirms every answer. Any that were accepted unseen wait again.")
        count = sum(each.unseen for each in progress_of(ClassAnswers(assignment.records).every()).values())
        return Finished(f"Sure right answers are now accepted unseen: {counted(count, 'answer')} so far.")

    return visit.start("Checking the readings", confirm_path(assignment), work)
