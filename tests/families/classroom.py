"""Hands issued sheets to the oracles' students, and finds the marks that a careful human marker would not give.

Each `unfair_*` function yields a case for every sheet that it marks: None where the mark is fair, or else the fault.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from random import Random
from statistics import fmean, pstdev

from autograder.bank import list_bank
from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.figure import Figure
from autograder.core.problem.model import Problem
from tests.families.oracles.student import SLIPS, Student, idle_sheets
from tests.families.variants import oracle_of, variant

CALCULATIONS = [entry.name for entry in list_bank() if hasattr(oracle_of(entry.family), "work")]
DRAWN = [entry.name for entry in list_bank() if entry.random and entry.name in CALCULATIONS]
MOST_WITHOUT_WORK = {"constant": 0.2, "givens": 0.2, "previous": 0.2, "neighbour": 0.3}
FEWEST_SHEETS = 3


def printed(problem):
    """What a student sees of a sheet besides its data: the boxes, their options, and any figures to choose from."""
    panels = [panel for block in problem.statement if isinstance(block, Figure) for panel in block.panels]
    read = _shaded_line if problem.family == "logistic" else getattr(oracle_of(problem.family), "read_figure", None)
    return {
        "parts": [part.id for part in problem.parts],
        "options": {part.id: part.spec["options"] for part in problem.parts if "options" in part.spec},
        "sizes": {part.id: int(part.id.split(".")[1]) for part in problem.parts if part.id.startswith("neighbours.")},
        "figures": list(map(read, panels)) if read else [],
    }


def _shaded_line(panel):
    """A panel's letter, its line, and a point in its shade."""
    shade, line = panel.marks
    return panel.title.strip("*"), [line.a, line.b, line.c], list(map(fmean, zip(*shade.corners, strict=True)))


@dataclass
class Desk:
    """One issued problem, and the seed of the student who sits it."""

    problem: Problem
    seed: int

    def __post_init__(self):
        solved = json.loads(json.dumps(solution_json(self.problem, 0)))
        self.data, self.conventions, self.sheet = solved["data"], solved["conventions"], printed(self.problem)
        self.careful = self.student()

    def student(self, seed=None, **faults):
        work = oracle_of(self.problem.family).work
        return Student(self.sheet, self.seed if seed is None else seed, **faults).sit(work, self.data, self.conventions)

    def marks(self, student):
        """The marks of the boxes that the student filled in."""
        return [part for part in mark_problem(self.problem, student.answers).parts if part.id in student.answers]

    def fault(self, what, student, marks):
        got = {part.id: (part.typed, part.status, float(part.score / part.max_score), part.mistake) for part in marks}
        return f"seed {self.seed}, {student.slips or student.misconception or 'careful'}: {what}. {got}"


@cache
def desk_of(name, seed):
    """Fixed data is sat by as many students as drawn data is, since their habits differ."""
    return Desk(variant(name, seed), seed)


def _charged(marks):
    return {part.id for part in marks if part.score < part.max_score}


def unfair_to_the_careful(desk):
    marks = desk.marks(desk.careful)
    lost = set(desk.sheet["parts"]) - {part.id for part in marks if part.status == "correct"}
    yield desk.fault(f"{sorted(lost)} should be correct", desk.careful, marks) if lost else None


def _possible_slips(desk):
    slips = [(part, slip) for part in desk.sheet["parts"] for slip in SLIPS]
    return [each for each in slips if desk.student(slips=[each]).slipped]


def unfair_to_one_slip(desk):
    for slip in _possible_slips(desk):
        student = desk.student(slips=[slip])
        marks = desk.marks(student)
        fair = _charged(marks) == student.slipped
        yield None if fair else desk.fault(f"charged for {sorted(_charged(marks))}", student, marks)


def unfair_to_two_slips(desk, most=6):
    pairs = [(one, other) for one, other in combinations(_possible_slips(desk), 2) if one[0] != other[0]]
    for slips in Random(desk.seed).sample(pairs, min(most, len(pairs))):
        student = desk.student(slips=slips)
        marks = desk.marks(student)
        extra = _charged(marks) - student.slipped  # the second slip may happen to undo the first
        yield desk.fault(f"also charged for {sorted(extra)}", student, marks) if extra else None


def unfair_to_a_misconception(desk):
    for misconception in desk.problem.feedback:
        student = desk.student(misconception=misconception)
        # A misconception may change nothing, or leave only zeros, which is a sheet without work.
        if not student.differs_from(desk.careful) or not re.search(r"[^\[\]0, ]", "".join(student.answers.values())):
            continue
        marks = desk.marks(student)
        named = {part.mistake for part in marks} - {None}
        charged = [part for part in marks if part.score < part.max_score]
        if len(charged) != 1:
            yield desk.fault(f"charged {len(charged)} times", student, marks)
        elif not charged[0].mistake or not all(_explains(each, student, desk) for each in named):
            yield desk.fault("not named rightly", student, marks)
        else:
            yield None


def _explains(misconception, student, desk):
    """Whether someone with this misconception, and some habits, would fill in the whole sheet as the student did."""
    others = (desk.student(desk.seed + habits, misconception=misconception) for habits in range(8))
    return any(not student.differs_from(other) for other in others)


def idle_shares(name, count, until_clear=False):
    """For each sort of sheet without work, the mean share of the points that its best way earns.

    With `until_clear`, a way is tried on no more variants once its mean is clearly under the bound.
    """
    shares = defaultdict(lambda: defaultdict(list))

    def is_open(sort, found):
        if not until_clear or len(found) < FEWEST_SHEETS:
            return True
        return fmean(found) + max(pstdev(found), 0.1) / len(found) ** 0.5 > MOST_WITHOUT_WORK[sort]

    for seed in range(count):
        own, earned = desk_of(name, seed), {}
        for sort, ways in idle_sheets(own.careful, own.data, desk_of(name, seed + 1).careful).items():
            for way, answers in ways.items():
                if is_open(sort, shares[sort][way]):
                    if (sheet := tuple(answers.items())) not in earned:
                        earned[sheet] = float(mark_problem(own.problem, answers).score / own.problem.points)
                    shares[sort][way].append(earned[sheet])
        if not any(is_open(sort, found) for sort, ways in shares.items() for found in ways.values()):
            break
    return {sort: max(map(fmean, ways.values())) for sort, ways in shares.items()}
