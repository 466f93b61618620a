"""Save a mark or a change to a rubric, unless what the marker was shown has changed since."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.course import schema
from autograder.course.marking.answers import Answer, answers_of
from autograder.course.marking.questions import Question, Whose
from autograder.course.marking.rubric import MOST_ITEMS, START, Choice, Item, Verdict
from autograder.release.records.history import Edit
from autograder.render.points import points_text


class Seen(NamedTuple):
    """The stamps of what a marker's page showed."""

    rubric: str
    marks: Mapping[str, str]  # by the key of each answer


class Conflict(StaffError):
    """Nothing was saved, since the page was out of date."""


class _Given(NamedTuple):
    verdict: Verdict
    choice: Choice | None
    origin: int = 0  # the change in which a person gave it, if not this one


def save_mark(question: Question, answers: Sequence[Answer], given: Choice | Verdict, seen: Seen, who: str) -> Verdict:
    """Give these answers one mark, by the rubric or outright, as one logged override."""
    with _writing(question, seen) as fresh:
        students = list({answer.student for answer in answers})
        current = {each.key: each for _, its in answers_of(question.assignment, students) for each in its}
        new = _Given(fresh.rubric.verdict(given), given) if isinstance(given, Choice) else _Given(given, None)
        if new.choice and not new.choice.items:  # bare points must not move when the rubric's start does
            new = _Given(new.verdict, None)
        changed = {}
        for answer in answers:
            now, mark = current.get(answer.key), fresh.mark_of(answer)
            if not now or not now.counts:
                raise Conflict("Your mark was not saved, because an answer on this page no longer counts.")
            if mark and (mark.verdict, mark.choice) == (new.verdict, new.choice):
                continue  # as after a double click
            if fresh.stamp_of(answer) != seen.marks.get(answer.key):
                raise Conflict("Your mark was not saved, because the mark changed after you opened this page.")
            changed[Whose.of(answer)] = new
        if changed:
            points = points_text(new.verdict.share * answers[0].out_of)
            whose = answers[0].student if len(answers) == 1 else counted(len(changed), "like answer")
            _record(fresh, changed, f"Give {points} for {question.label} of {whose}", who, "Marked by hand")
    return new.verdict


def revise_rubric(
    question: Question, edits: Mapping[int, Item | None], added: Item | None, seen: Seen, who: str
) -> tuple[int | None, int]:
    """Change, delete and add items, and bring every mark made with the rubric into line, as one logged override.

    Gives the id of the added item, and how many marks changed. Undoing that override restores the items too.
    """
    course = question.assignment.course
    with _writing(question, seen) as fresh:
        new_id = 1 + max((row.details["id"] for row in fresh.versions), default=START) if added else None
        rubric = fresh.rubric.edited(edits)
        if added and len(rubric.items) >= MOST_ITEMS:
            raise StaffError(f"A rubric can have at most {MOST_ITEMS} items. Delete one, or use the comment.")
        if added and added.text in (item.text for item in rubric.items.values()):
            raise StaffError(f"The rubric already has “{added.text}”. Tick that item, or word this one differently.")
        changed = {
            whose: _Given(verdict, mark.choice, mark.origin.number)
            for whose, mark in fresh.marks.items()
            if mark.choice and (verdict := rubric.verdict(mark.choice)) != mark.verdict
        }
        words = "; ".join(_in_words(fresh, number, item) for number, item in edits.items())
        what = f"Change the rubric of {fresh.label}: {words}" if edits else f"Apply the rubric of {fresh.label} again"
        change = _record(fresh, changed, what, who, f"{counted(len(changed), 'mark')} used it") if changed else None
        if edits and not change:
            course.log(who, f"{question.assignment.title}: {what}")
        # A new item is in no mark yet, so it outlasts an undo.
        versions = [(*edit, change) for edit in edits.items()] + ([(new_id, added, None)] if added else [])
        for item_id, item, holds_while in versions:
            details = {"id": item_id, "item": item and [item.text, str(item.share)]}
            row = {"number": course.database.next_number(schema.rubric_items), "change": holds_while}
            course.database.insert(schema.rubric_items, [{**fresh.where, **row, "details": details}])
    return new_id, len(changed)


@contextmanager
def _writing(question: Question, seen: Seen) -> Iterator[Question]:
    """One transaction, in which no mark, rubric or attempt can change. It gives the question as it then is."""
    assignment = question.assignment
    with assignment.course.database.writing(), assignment.records.writing():
        fresh = question.now()
        if fresh.rubric.stamp != seen.rubric:
            raise Conflict("Nothing was saved, because the rubric changed after you opened this page.")
        yield fresh


def _record(question: Question, marks: Mapping[Whose, _Given], what: str, who: str, why: str) -> int:
    """Log the marks as an override, and keep how the rubric made them. Gives the change's number.

    `Editor.override` marks only the attempt that counts now, and a rubric must reach earlier ones too.
    """
    details: dict[str, dict[str, list[str]]] = defaultdict(lambda: {question.part: []})
    choices: dict[str, list[Any]] = defaultdict(list)
    for whose, (verdict, choice, origin) in marks.items():
        details[whose.student][question.part] += [str(verdict.share), verdict.feedback, whose.variant, whose.typed]
        if choice:
            choices[whose.student].append([choice.items, str(choice.adjustment), choice.comment, origin])
    number = question.assignment.records.change(Edit("override", what, dict(details)), who, why).change.number
    if choices:
        row = {**question.where, "change": number, "details": choices}
        question.assignment.course.database.insert(schema.rubric_marks, [row])
    return number


def _in_words(question: Question, number: int, item: Item | None) -> str:
    if item is None:
        return f"delete “{question.rubric.items[number].text}”"
    if number == START:
        return f"start from {'full marks' if item.share else '0'}"
    points = points_text(abs(item.share) * max(answer.out_of for answer in question.stored))
    return f"“{item.text}” {'deducts' if item.share < 0 else 'adds'} {points}"
