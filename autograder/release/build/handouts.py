"""A handout on disk: one common teaching sheet and its solution. Nothing of it is marked, so nothing is frozen."""

import hashlib
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from autograder.bank import Assignment
from autograder.core.errors import StaffError
from autograder.core.kinds import kind_of
from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.figure import Diagram, Figure, Node, Panel, Points
from autograder.core.problem.model import Problem
from autograder.files.paths import write_atomically
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.pdf import find_engine, typeset

_LINES_A_PART = {"none": 0, "some": 1.5, "ample": 5}
_COMMENTS = {".tex": "% {}\n", ".html": "<!-- {} -->\n"}
_NO_TEX = (
    "No TeX engine was found, so no PDFs were made. Print the HTML pages, or install TeX Live or MiKTeX and run the "
    "same command again."
)


@dataclass(frozen=True)
class Written:
    handout: Path  # the PDF, or else the HTML page
    solution: Path
    warnings: list[str]


def write_handout(assignment: Assignment, folder: Path, seed: int = 0, *, pdf: bool = True) -> Written:
    """Write handout.tex, .html and .pdf, and the same for the solution, in place of those of an earlier run."""
    _check_folder(folder)
    sheet = assignment.common_sheet(seed)
    sheet = replace(sheet, problems=tuple(map(_unmarked, sheet.problems)))
    solved = replace(sheet, problems=tuple(map(_solved_in_place, sheet.problems)))
    renderer = Renderer(assignment.templates, Layout(assignment.paper, assignment.large_print))
    lines = _LINES_A_PART[assignment.room]
    pages = {
        folder / f"{name}{suffix}": renderer.named(f"handout{suffix}", shown, shown is solved, lines=lines)
        for name, shown in (("handout", sheet), ("solution", solved))
        for suffix in _COMMENTS
    }
    for path in pages:
        if path.exists() and not _is_as_written(path):
            raise StaffError(
                f"{path} has been edited, or is not a handout's, and would be replaced. "
                "Move or delete it, or give --out another folder."
            )
    for path, text in pages.items():
        data = text.encode("utf-8") + _stamp(text.encode("utf-8"), path)
        if path.suffix == ".tex" and path.exists() and path.read_bytes() != data:
            path.with_suffix(".pdf").unlink(missing_ok=True)  # it would contradict the new pages
        write_atomically(path, data)

    warnings = [f"Problem {problem.number}: {text}" for problem in sheet.problems for text in problem.warnings]
    warnings += renderer.warnings(sheet, Addressee())
    if has_tex := pdf and find_engine() is not None:
        typeset([(f"The {path.stem}", path) for path in pages if path.suffix == ".tex"])
    elif pdf:
        warnings.append(_NO_TEX)
    suffix = ".pdf" if has_tex else ".html"
    return Written(folder / f"handout{suffix}", folder / f"solution{suffix}", warnings)


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise StaffError(f"{folder} is a file. Give --out the name of a folder.")
    for place in (folder.resolve(), *folder.resolve().parents):
        if (place / "private" / "variants").is_dir():
            raise StaffError(f"{place} is a release or an exam, and its files must stay. Give --out another folder.")


def _unmarked(problem: Problem) -> Problem:
    """The problem without its points, or the sentences on how they are earned."""
    scoring = {kind_of(part).scoring for part in problem.parts}
    steps = tuple(replace(step, points=Fraction(0)) for step in problem.steps)
    return replace(problem, steps=steps, stated=tuple(each for each in problem.stated if each not in scoring))


def _solved_in_place(problem: Problem) -> Problem:
    """Put the solution's figure where the statement has the same plots to draw on. A table still gives the data."""
    statement, moved = list(problem.statement), []
    sketches = (block for part in problem.parts if kind_of(part).by_hand for block in part.blocks)
    candidates = [*problem.explanation, *sketches]
    if problem.data_from or any(isinstance(block, Table) for block in statement):
        for index, block in enumerate(statement):
            if solved := next((each for each in candidates if each not in moved and _is_drawn_on(each, block)), None):
                statement[index] = solved
                moved.append(solved)

    def left(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        return tuple(block for block in blocks if block not in moved)

    steps = tuple(replace(step, blocks=left(step.blocks)) for step in problem.steps)
    return replace(problem, statement=tuple(statement), explanation=left(problem.explanation), steps=steps)


def _is_drawn_on(solved: Block, blank: Block) -> bool:
    """Whether each panel has the axes and the points of the blank figure's, or is a tree where that has one."""
    if not isinstance(solved, Figure) or not isinstance(blank, Figure) or len(solved.panels) != len(blank.panels):
        return False
    return all(_landmarks(old) <= _landmarks(new) for old, new in zip(blank.panels, solved.panels, strict=True))


def _landmarks(panel: Panel) -> set[object]:
    if isinstance(panel, Node):
        return {"a tree"}
    if isinstance(panel, Diagram):
        return {*((each.name, each.text, each.note) for each in panel.vertices), *panel.edges}
    points = (at for mark in panel.marks if isinstance(mark, Points) for at in mark.at)
    return {(panel.x_label, panel.y_label), *points}


def _stamp(page: bytes, path: Path) -> bytes:
    """A last line by which a later run can tell that nobody has edited the page."""
    return _COMMENTS[path.suffix].format(f"autograder handout {hashlib.sha256(page).hexdigest()[:16]}").encode()


def _is_as_written(path: Path) -> bool:
    data = path.read_bytes().replace(b"\r\n", b"\n")
    page = data[: -len(_stamp(b"", path))]
    return data == page + _stamp(page, path)
