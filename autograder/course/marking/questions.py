"""One question across the class: its answers, its rubric, and the marks that are in force."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from autograder.course import schema
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.answers import Answer, class_answers, short_key
from autograder.course.marking.likeness import setting, wording
from autograder.course.marking.rubric import Choice, Rubric, Verdict
from autograder.release.records.history import Change, History, awards_in

Group = Sequence[Answer]  # like answers that have the same mark, or none


class Whose(NamedTuple):
    """The answer that a mark belongs to."""

    student: str
    variant: str
    typed: str

    @classmethod
    def of(cls, answer: Answer) -> "Whose":
        return cls(answer.student, answer.variant, answer.typed)


class Mark(NamedTuple):
    verdict: Verdict
    choice: Choice | None  # None for points that were given outright, which no rubric changes
    origin: Change  # in which a person gave it; a change to the rubric leaves this as it is


@dataclass(frozen=True)
class Question:
    """A part as it was at one moment. `stored` has the answers that no longer count too."""

    assignment: IssuedAssignment
    part: str
    stored: Sequence[Answer]
    history: History

    @property
    def key(self) -> str:
        return short_key(self.part)

    @property
    def label(self) -> str:
        return self.stored[0].label

    @property
    def where(self) -> dict[str, str]:
        """The columns that its rows have in common."""
        return {"release": self.assignment.key, "question": self.key}

    def now(self) -> "Question":
        """The same answers, with the marks and the rubric read again."""
        return replace(self, history=self.assignment.records.history())

    @cached_property
    def by_key(self) -> dict[str, Answer]:
        return {answer.key: answer for answer in self.stored}

    @cached_property
    def answers(self) -> list[Answer]:
        """Those that count, in an order that has nothing to do with whose they are."""
        return sorted((answer for answer in self.stored if answer.counts), key=lambda answer: answer.key)

    @cached_property
    def versions(self) -> Sequence[Any]:
        return self.assignment.course.database.find(schema.rubric_items, **self.where)

    @cached_property
    def rubric(self) -> Rubric:
        made, undone = len(self.history.changes), self.history.undone
        return Rubric.of(row for row in self.versions if (row.change or 0) <= made and row.change not in undone)

    def rubric_at(self, stamp: str) -> Rubric:
        """The rubric as an earlier page showed it."""
        return Rubric.of(row for row in self.versions if str(row.number) in stamp.split("."))

    @cached_property
    def marks(self) -> dict[Whose, Mark]:
        """The latest mark for each answer. The log is the truth; the course's rows only say how each was made."""
        rows = self.assignment.course.database.find(schema.rubric_marks, **self.where)
        made, changes, marks = {row.change: row.details for row in rows}, self.history.changes, {}
        for change in changes:
            if change.edit.action != "override" or change.number in self.history.undone:
                continue
            for student, parts in change.edit.details.items():
                for index, award in enumerate(awards_in(parts.get(self.part, ()))):
                    mark = Mark(Verdict(award.share, award.comment), None, change)
                    if change.number in made:
                        items, adjustment, comment, origin = made[change.number][student][index]
                        choice = Choice(tuple(items), Fraction(adjustment), comment)
                        mark = Mark(mark.verdict, choice, changes[origin - 1] if origin else change)
                    marks[Whose(student, award.variant, award.typed)] = mark
        return marks

    def mark_of(self, answer: Answer) -> Mark | None:
        return self.marks.get(Whose.of(answer))

    def stamp_of(self, answer: Answer) -> str:
        """Changes whenever a person marks the answer, or that is undone."""
        mark = self.mark_of(answer)
        return str(mark.origin.number if mark else 0)

    def is_outdated(self, mark: Mark | None) -> bool:
        """Whether the rubric would now give something else, as it can after an undo."""
        return bool(mark and mark.choice and self.rubric.verdict(mark.choice) != mark.verdict)

    @cached_property
    def outdated(self) -> list[Answer]:
        return [answer for answer in self.answers if self.is_outdated(self.mark_of(answer))]

    @cached_property
    def waiting(self) -> set[str]:
        """The keys of the answers with no mark, or an outdated one."""
        return {each.key for each in self.answers if not self.mark_of(each)} | {each.key for each in self.outdated}

    def uses(self, item: int) -> int:
        marks = filter(None, map(self.mark_of, self.answers))
        return sum(item in mark.choice.items for mark in marks if mark.choice)

    @cached_property
    def groups(self) -> list[Group]:
        def state(answer: Answer) -> object:
            mark = self.mark_of(answer)
            return wording(answer), mark and (mark.verdict, mark.choice)

        groups: list[Group] = []
        for alike in _grouped_by(state, self.answers):
            groups += _grouped_by(lambda each: setting(self.assignment, each), alike) if alike[1:] else [alike]
        return sorted(groups, key=lambda group: group[0].key)

    def group_of(self, answer: Answer) -> Group:
        return next((group for group in self.groups if any(each.key == answer.key for each in group)), [answer])


def questions_of(assignment: IssuedAssignment) -> dict[str, Question]:
    """The parts that have had answers for a person to mark, by key, in the sheet's order."""
    parts = _grouped_by(lambda answer: answer.part, class_answers(assignment))
    history = assignment.records.history()
    questions = [Question(assignment, answers[0].part, answers, history) for answers in parts]
    questions.sort(key=lambda each: (int(each.part.partition(".")[0]), len(each.label), each.label))
    return {question.key: question for question in questions}


def _grouped_by(sign: Callable[[Answer], object], answers: Iterable[Answer]) -> list[Group]:
    groups = defaultdict(list)
    for answer in answers:
        groups[sign(answer)].append(answer)
    return list(groups.values())
