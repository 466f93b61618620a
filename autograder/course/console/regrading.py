"""What can be regraded in an assignment, and what students most often got wrong."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.core.problem.model import Step
from autograder.course.console.hand_ins import grades_of, hand_ins
from autograder.course.issued import IssuedAssignment

_SHEETS_READ = 40
_COMMONEST = 6


@dataclass
class Question:
    """A problem, as far as a sample of the class's sheets shows it."""

    number: int
    title: str
    parts: dict[str, dict[str, Step]] = field(default_factory=dict)  # by label and then id, since sheets may differ
    mistakes: dict[str, str] = field(default_factory=dict)  # the feedback of each, by id
    conventions: dict[str, object] = field(default_factory=dict)


class WrongAnswer(NamedTuple):
    students: int
    mistake: str  # its id, if it is a named one
    text: str  # that mistake's feedback, or else the answer


def questions_of(assignment: IssuedAssignment) -> list[Question]:
    records, found = assignment.records, dict[int, Question]()
    history = records.history()
    for variant in list(records.release.variants)[:_SHEETS_READ]:
        for problem in assignment.sheet(variant, history).problems:
            question = found.setdefault(problem.number, Question(problem.number, problem.title))
            question.mistakes.update(problem.feedback)
            question.conventions.update(problem.conventions)
            for step in problem.parts:
                question.parts.setdefault(step.label, {}).setdefault(step.id, step)
    return list(found.values())


def commonest_wrong(assignment: IssuedAssignment, label: str) -> list[WrongAnswer]:
    """The named mistakes and other wrong answers to a part, in the attempts that count. No sheet is read."""
    counts: Counter[tuple[str, str]] = Counter()
    feedback: dict[str, str] = {}
    for grade in grades_of(assignment, [each for each in hand_ins(assignment) if each.score.attempts]):
        for part in grade.result.parts if grade.result else ():
            if part.label != label or part.status not in ("incorrect", "unreadable") or part.has_hand_mark:
                continue
            text = feedback.setdefault(part.mistake, part.feedback) if part.mistake else part.typed.strip()
            counts[part.mistake or "", text] += 1
    return [WrongAnswer(count, *answer) for answer, count in counts.most_common(_COMMONEST)]
