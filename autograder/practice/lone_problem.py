"""One problem outside any release: mark answers to it, and write it as a page."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from autograder.core.answers.answer_file import parse_answers
from autograder.core.answers.part_names import Names
from autograder.core.answers.writing import write_answers
from autograder.core.errors import StaffError, StudentError
from autograder.core.marking.key import sheet_key
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.result import Result
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.files.paths import write_atomically


def as_sheet(problem: Problem, seed: int | None) -> Sheet:
    """A sheet with only this problem. Its variant is named by the seed, which fixed data lacks."""
    return Sheet(problem.title, "fixed" if seed is None else str(seed), (problem,))


def check_file(problem: Problem, seed: int | None, data: bytes, name: str) -> Result:
    typed = parse_answers(data, name)
    matched = typed.match(as_sheet(problem, seed))
    notes = list(matched.notes)
    if seed is not None and (claimed := typed.variant) and claimed.isdecimal() and claimed != str(seed):
        notes.insert(0, f"The file is for variant {claimed}, but was marked against {seed}. Add --seed {claimed}.")
    return mark_problem(problem, _bare(matched.answers), _bare(matched.refused), notes)


def check_answers(problem: Problem, answers: Mapping[str, object]) -> Result:
    """Mark answers that are keyed by each part's id or label."""
    return mark_problem(problem, {part_named(problem, name).id: text for name, text in as_typed(answers).items()})


def as_typed(answers: Mapping[str, object]) -> dict[str, str]:
    """Answers as text, from a program that may give a number, or None for a blank."""
    return {name: "" if answer is None else str(answer) for name, answer in answers.items()}


def part_named(problem: Problem, name: str) -> Step:
    if step := Names(as_sheet(problem, None)).step(name):
        return step
    ids = ", ".join(part.id for part in problem.parts)
    raise StudentError(f"This problem has no part {name!r}. Its parts are {ids}.")


def write_page(sheet: Sheet, path: Path, *, solution: bool) -> list[str]:
    """Write the form that the suffix names, where .txt is the answer file. Returns warnings about the page."""
    from autograder.release.build.answer_forms import blank_answers
    from autograder.render.pages import Addressee, Renderer

    renderer, nobody, suffix = Renderer(), Addressee(), path.suffix.lower()
    if suffix == ".txt":
        answers = write_answers(sheet, None, sheet_key(sheet)) if solution else blank_answers(sheet, None)
        data = f"variant: {sheet.variant}\n\n{answers}".encode()
    elif suffix == ".html":
        data = renderer.html(sheet, nobody, solution=solution).encode("utf-8")
    else:
        data = renderer.latex(sheet, nobody, solution=solution).encode("utf-8")
    write_atomically(path, _typeset(data, path) if suffix == ".pdf" else data)
    return list(renderer.warnings(sheet, nobody)) if suffix in (".tex", ".pdf") else []


def _typeset(source: bytes, destination: Path) -> bytes:
    from autograder.render.pdf import find_engine, typeset

    if find_engine() is None:
        raise StaffError(
            f"{destination} needs a TeX engine, and none was found. Install TeX Live or MiKTeX, "
            "or ask for .html, which prints well, or .tex, which compiles on Overleaf."
        )
    with tempfile.TemporaryDirectory() as scratch:
        tex = Path(scratch) / "sheet.tex"
        tex.write_bytes(source)
        typeset([(str(destination), tex)])
        return tex.with_suffix(".pdf").read_bytes()


def _bare(by_assignment_id: Mapping[str, str]) -> dict[str, str]:
    return {name.partition(".")[2]: text for name, text in by_assignment_id.items()}
