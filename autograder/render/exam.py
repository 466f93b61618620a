"""What an exam's pages show beyond a worksheet's: room to work in, and the key and rubric across versions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.core.kinds import kind_of
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.render.points import points_text
from autograder.solver.working import worked_steps

_LINES_A_STEP, _MOST_LINES = 2, 20


@dataclass(frozen=True)
class Cell:
    """One version's entry in a row. It is empty where the row does not apply to that version."""

    value: str = ""  # TeX
    about: str = ""  # inline Markdown: what was asked, where the versions differ, or what a person should look for
    earns: str = ""  # the points that a wrong value still gets


@dataclass(frozen=True)
class WrongRow:
    mistake: str
    carried: bool  # the mistake was made in an earlier part
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class KeyRow:
    label: str
    points: str
    prompt: str  # empty where the versions differ
    cells: tuple[Cell, ...]
    wrong: tuple[WrongRow, ...]


@dataclass(frozen=True)
class KeyProblem:
    number: int
    title: str
    points: str
    follow_through: str  # as a percentage
    rows: tuple[KeyRow, ...]
    mistakes: tuple[tuple[str, str], ...]  # each one's name, and what to tell the student


def working_lines(problem: Problem) -> int:
    """The least room for working, in lines of type."""
    worked = [kind for kind in map(kind_of, problem.steps) if not kind.guessable and not kind.by_hand]
    return min(_MOST_LINES, _LINES_A_STEP * len(worked))


def side_by_side(sheets: Sequence[Sheet]) -> tuple[KeyProblem, ...]:
    return tuple(_key_problem(problems) for problems in zip(*(sheet.problems for sheet in sheets), strict=True))


def _key_problem(problems: Sequence[Problem]) -> KeyProblem:
    asked = [{each.step.label: each for each in worked_steps(problem) if each.step.label} for problem in problems]
    wrong = [dict(_wrong_cells(problem)) for problem in problems]
    rows = []
    for label in max(asked, key=len):
        steps = [version[label].step for version in asked if label in version]
        is_common = len({step.prompt for step in steps}) == 1
        cells = tuple(
            Cell(version[label].answer, _about(version[label].step, is_common)) if label in version else Cell()
            for version in asked
        )
        points = " / ".join(dict.fromkeys(points_text(step.points) for step in steps))
        rows.append(KeyRow(label, points, steps[0].prompt if is_common else "", cells, _wrong_rows(label, wrong)))
    shown = {each.mistake for row in rows for each in row.wrong}
    advice = {_name(mistake): text for problem in problems for mistake, text in problem.feedback.items()}
    first = problems[0]
    return KeyProblem(
        first.number,
        first.title,
        points_text(first.points),
        points_text(100 * first.follow_through),
        tuple(rows),
        tuple((name, text) for name, text in advice.items() if name in shown),
    )


def _about(step: Step, is_common: bool) -> str:
    if kind_of(step).by_hand:
        return " ".join(filter(None, ["" if is_common else step.prompt, step.why or "Mark by judgement."]))
    if is_common or _is_lettered(step):
        return ""
    return f"${step.symbol}$" if step.symbol else step.prompt


def _is_lettered(step: Step) -> bool:
    """Whether it is multiple choice or its like, where a marker needs only the right letters."""
    kind = kind_of(step)
    return "choices" in step.spec or (kind.guessable and kind.control(step).widget != "radio")


def _name(mistake: str) -> str:
    return mistake.replace("-", " ")


_Place = tuple[str, str, bool]  # a part's label, a mistake, and whether it was carried from an earlier part


def _wrong_cells(problem: Problem) -> Iterator[tuple[_Place, Cell]]:
    """What a student writes who makes one mistake throughout, and what the grader would give for it."""
    for mistake in problem.feedback:
        answers = mistaken_answers(problem, mistake)
        for step, result in zip(problem.parts, mark_problem(problem, answers).parts, strict=True):
            if result.status in ("incorrect", "follow_through") and not _is_lettered(step):
                earns = points_text(result.score) if result.score else ""
                place = step.label, _name(mistake), result.status == "follow_through"
                yield place, Cell(kind_of(step).tex(answers[step.id], step), earns=earns)


def _wrong_rows(label: str, wrong: Sequence[dict[_Place, Cell]]) -> tuple[WrongRow, ...]:
    places = dict.fromkeys(place for version in wrong for place in version if place[0] == label)
    return tuple(
        WrongRow(place[1], place[2], tuple(version.get(place, Cell()) for version in wrong))
        for place in sorted(places, key=lambda place: place[2])
    )
