"""What an exam's pages show beyond a worksheet's: room to work in, and the key and rubric across versions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import effort
from autograder.core.kinds import kind_of
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Problem, Sheet, Step, upstream
from autograder.render.drawn import is_drawn
from autograder.render.points import points_text
from autograder.render.views import ShownPart
from autograder.solver.working import Worked, worked_steps

_CALCULATIONS_A_LINE, _MOST_LINES = 4, 10
_MOST_IN_ONE_PLACE = 14
_IN_A_TABLE = 0.5  # the table itself holds some of the working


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
    prompt: str  # as much of it as the versions have in common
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


def working_lines(sheets: Sequence[Sheet]) -> dict[str, float]:
    """The room for working under each part, in lines of type, by label. It is the most that any version needs."""
    lines: dict[str, float] = {}
    for problem in (problem for sheet in sheets for problem in sheet.problems):
        steps, done = {step.id: step for step in problem.steps}, set[str]()
        for part in problem.parts:
            new = [step for step in (*upstream(steps, [part], done), part) if step.id not in done]
            done.update(step.id for step in new)
            lines[part.label] = max(lines.get(part.label, 0), _lines_for(part, new))
    return lines


def room_under(parts: Sequence[Step | ShownPart], lines: Mapping[str, float]) -> int:
    """The lines for working under a table or a lone part, from `working_lines`."""
    return min(_MOST_IN_ONE_PLACE, round(sum(lines[part.label] for part in parts)))


def _lines_for(part: Step, steps: Sequence[Step]) -> float:
    """Room for the steps that lead to a part: a line for each, and more for their tables and arithmetic."""
    arithmetic = sum(effort(step.formula) for step in steps)
    is_a_pick = kind_of(part).guessable and "values" not in part.spec
    if kind_of(part).by_hand or (is_a_pick and not arithmetic and len(steps) == 1 and not part.blocks):
        return 0
    shown = sum(bool(step.label or step.symbol) for step in steps)
    if is_drawn(part) and shown == 1:
        return 0  # the plot is its room
    # A pick among earlier results has a table that only gathers them.
    blocks = [block for step in steps if not (step is part and is_a_pick and step.inputs) for block in step.blocks]
    rows = sum(len(block.rows) for block in blocks if isinstance(block, Table))
    lines = shown + rows + arithmetic / _CALCULATIONS_A_LINE
    return min(_MOST_LINES, lines * _IN_A_TABLE if part.cell else lines + 1)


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
            Cell(_answer(version[label]), _about(version[label].step, is_common)) if label in version else Cell()
            for version in asked
        )
        points = " / ".join(dict.fromkeys(points_text(step.points) for step in steps))
        rows.append(KeyRow(label, points, _asked(steps), cells, _wrong_rows(label, wrong)))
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


def _answer(worked: Worked) -> str:
    """The answer as TeX. A value that is picked from a list has its letter."""
    step, kind = worked.step, kind_of(worked.step)
    return kind.tex(kind.write(evaluate(step.key[0]), step), step) if "values" in step.spec else worked.answer


def _asked(steps: Sequence[Step]) -> str:
    """What the versions of a part ask, briefly."""
    first = steps[0]
    if first.cell and first.symbol and all(step.symbol == first.symbol for step in steps):
        return f"${first.symbol}$"
    if all(step.prompt == first.prompt for step in steps):
        return first.prompt
    if _is_lettered(first):
        return "*Shuffled question*"
    # Only plain words are safe to cut after, since maths and emphasis come in pairs.
    places = zip(*(step.prompt.split() for step in steps), strict=False)
    common = [words[0] for words in takewhile(lambda words: len(set(words)) == 1 and words[0].isalpha(), places)]
    return " ".join([*common, "…"]) if len(common) > 1 else ""


def _about(step: Step, is_common: bool) -> str:
    if kind_of(step).by_hand:
        return " ".join(filter(None, ["" if is_common else step.prompt, step.why or "Mark by judgement."]))
    if is_common or _is_lettered(step):
        return ""
    return f"${step.symbol}$" if step.symbol else step.prompt


def _is_lettered(step: Step) -> bool:
    """Whether it is multiple choice or its like, where a marker needs only the right letters."""
    kind = kind_of(step)
    if "values" in step.spec:
        return False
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
