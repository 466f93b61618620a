"""The page on which one answer, or a group of like ones, is marked."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.text import counted
from autograder.course.marking import markers
from autograder.course.marking.answers import Answer, asked
from autograder.course.marking.questions import Question
from autograder.course.marking.rubric import START, Item, Verdict, read_comment, signed_points
from autograder.course.marking.saving import Conflict, Seen, revise_rubric, save_mark
from autograder.release.scans.attempt_pages import pages_of
from autograder.render.board import board_of
from autograder.render.points import points_text
from autograder.render.views import show_problem
from autograder.web.staff.access import Visit, Visiting, for_staff
from autograder.web.staff.marking.form import MarkingForm
from autograder.web.staff.marking.lists import go_on, marking_path, names_in, question_at

_PATH = "/assignments/{name}/marking/{key}/answers/{answer_key}"
_OUTRIGHT = {"full": Fraction(1), "zero": Fraction(0)}


@for_staff.get(_PATH)
def show(visit: Visiting, name: str, key: str, answer_key: str, alone: str = "") -> Response:
    question = question_at(visit, name, key)
    answer = _answer(question, answer_key)
    form = MarkingForm.for_group(question, [answer] if alone else question.group_of(answer))
    return _page(visit, question, answer, form)


@for_staff.post(_PATH)
def act(visit: Visiting, name: str, key: str, answer_key: str) -> Response:
    question = question_at(visit, name, key)
    answer, form, action = _answer(question, answer_key), MarkingForm.sent(visit, question), visit.text("do")
    if action == "skip":
        return go_on(visit, question, question.group_of(answer)[0].key)
    if action in ("hide", "show"):
        markers.set_anonymous(visit.course, visit.member, action == "hide")
        return _page(visit, question, answer, form)
    try:
        if not answer.counts:
            raise Conflict("Nothing was saved, because this answer no longer counts.")
        if action == "rubric" or form.changes_rubric:
            return _revise(visit, question, answer, form)
        return _save(visit, question, answer, form, _OUTRIGHT.get(action))
    except Conflict as conflict:
        return _conflict_page(visit, question_at(visit, name, key), answer, form, conflict)
    except InputError as error:
        return _page(visit, question, answer, form, trouble=error)


def _answer(question: Question, key: str) -> Answer:
    if key not in question.by_key:
        raise HTTPException(404, "This question has no such answer to mark.")
    return question.by_key[key]


def _save(visit: Visit, question: Question, answer: Answer, form: MarkingForm, outright: Fraction | None) -> Response:
    given = form.choice(answer.out_of) if outright is None else Verdict(outright, read_comment(form.comment))
    answers = [question.by_key[key] for key in sorted(form.included)]
    if not answers:
        if len(form.seen.marks) == 1:
            raise StaffError("Your mark was not saved. Tick the box above Save to give it, or skip this answer.")
        raise StaffError("No answer is ticked to get this mark. Tick one, or skip this page.")
    verdict = save_mark(question, answers, given, form.seen, visit.who)
    said = f"Saved {points_text(verdict.share * answer.out_of)} / {points_text(answer.out_of)}"
    said += f" for {len(answers)} answers." if answers[1:] else " for the previous answer."
    # Those that were left out of a group come next.
    left_out = min(form.seen.marks.keys() & question.waiting - form.included, default="")
    return go_on(visit, question.now(), left_out[:-1] or answer.key, said)


def _revise(visit: Visit, question: Question, answer: Answer, form: MarkingForm) -> Response:
    """Change the rubric, and show the page again with the mark still to save."""
    if not form.changes_rubric:
        raise StaffError("The rubric is as it was. To add an item, type its text and its points.")
    shown = question.rubric_at(form.seen.rubric)
    edits, added = form.revision(shown, answer.out_of)
    said = ["The item is added and ticked."] if added else []
    if added and added.share < 0 and not shown.stamp and not form.start:
        edits[START] = Item("", Fraction(1))
        said.append("Since it deducts, marks start from full.")
    new_id, changed = revise_rubric(question, edits, added, form.seen, visit.who)
    if form.changes_items:
        said.append(f"The rubric is saved, which changed {counted(changed, 'mark')}.")
    question = question.now()
    seen, ticked = Seen(question.rubric.stamp, form.seen.marks), form.ticked | ({new_id} if new_id else set())
    again = MarkingForm(seen, form.included, ticked, form.adjustment, form.comment)
    return _page(visit, question, answer, again, said=" ".join(said))


def _conflict_page(visit: Visit, question: Question, answer: Answer, form: MarkingForm, error: Conflict) -> Response:
    """Show what has changed beside what was typed. Whatever changed must be ticked again before it is marked."""
    shown = [question.by_key[key] for key in form.seen.marks if key in question.by_key]
    gone, kept = [each for each in shown if not each.counts], [each for each in shown if each.counts]
    remarked = [each for each in kept if question.stamp_of(each) != form.seen.marks[each.key]]
    included = form.included - {each.key for each in (*gone, *remarked)}
    kept = kept or [each for each in question.answers if each.student == answer.student][:1] or shown
    earlier = question.rubric_at(form.seen.rubric)
    seen = Seen(question.rubric.stamp, {each.key: question.stamp_of(each) for each in kept})
    changes = {"gone": gone, "remarked": remarked, "earlier": earlier if earlier.stamp != seen.rubric else None}
    form = replace(form, seen=seen, included=included)
    return _page(visit, question, kept[0] if kept else answer, form, 409, trouble=error, changes=changes)


def _page(
    visit: Visit, question: Question, answer: Answer, form: MarkingForm, status: int = 200, **values: Any
) -> Response:
    assignment = question.assignment
    problem, step = asked(assignment.sheet(answer.variant, question.history), question.part)
    posed, solved = (show_problem(problem.alone, solution=each) for each in (False, True))
    part, model = (next(each for each in view.parts if each.id == step.id) for view in (posed, solved))
    attempt = assignment.records.attempts(answer.student)[answer.attempt - 1]
    held = markers.held_by_others(visit.course, visit.member)
    return visit.page(
        "marking/answer.html",
        status,
        assignment=assignment,
        question=question,
        answer=answer,
        group=[question.by_key[key] for key in form.seen.marks] or [answer],
        draft=form,
        names=names_in(visit, question),
        problem=posed,
        part=part,
        model=model.working_alone(),
        board=board_of(step, answer.typed, with_key=True),
        results={result.label: result for result in attempt.result.parts},
        paper=pages_of(assignment.records, answer.student, attempt),
        others=sorted({held[key] for key in form.seen.marks if key in held}),
        trail=markers.trail(question, visit.member, answer),
        here=marking_path(assignment, question.key),
        signed=lambda share: signed_points(share, answer.out_of),
        **values,
    )
