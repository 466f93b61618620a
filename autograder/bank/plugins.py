"""Families that do not ship with the package: a file in a course's `families` folder, or an entry point."""

import hashlib
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.core.errors import AuthorError, InputError
from autograder.core.kinds import KINDS, kind_of
from autograder.core.problem.model import Cell, Hint, Roles
from autograder.files.text import read_text
from autograder.solver.family import Family, Fields, Lesson, Redraw, Topic
from autograder.solver.work import Work

GROUP = "autograder.families"


@dataclass(frozen=True)
class Plugin(Family[Any, Any, Any]):
    """Someone else's family. Its faults are reported as input errors that name its file and line."""

    file: str = ""
    entry_point: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process loads it afresh. A recipe holds its family before its data, whose class is then known.
        return (from_entry_point, (self.entry_point,)) if self.entry_point else (from_file, (Path(self.file),))


def _course_files(folders: Sequence[Path]) -> dict[str, Path]:
    """The files in each folder's `families`, by family name. The first folder wins."""
    files = (file for folder in reversed(folders) for file in sorted((folder / "families").glob("*.py")))
    return {file.stem.replace("_", "-"): file for file in files if not file.name.startswith(("_", "."))}


@cache
def _entry_points() -> Any:
    # Imported here, since it is slow and the bank's entries never need it.
    from importlib.metadata import entry_points

    return entry_points(group=GROUP)


def own_names(folders: Sequence[Path]) -> list[str]:
    return sorted({*_course_files(folders), *_entry_points().names})


def own_family(name: str, folders: Sequence[Path]) -> Plugin | None:
    """Load a course's family: one in a `families` folder inside one of `folders`, else an installed one."""
    file = _course_files(folders).get(name)
    return from_file(file) if file else from_entry_point(name)


def from_entry_point(name: str) -> Plugin | None:
    """Load an installed family. Its entry point names a module that has a `FAMILY`, or the family itself."""
    points = {point.value: point for point in _entry_points().select(name=name)}
    if not points:
        return None
    if len(points) > 1:
        raise AuthorError(f"{' and '.join(points)} are both installed as the family {name!r}. Uninstall one.")
    (point,) = points.values()
    with _blaming(f"the installed family {name!r} ({point.value})"):
        loaded = point.load()
    file = getattr(sys.modules[point.module], "__file__", None) or point.value
    return _checked(getattr(loaded, "FAMILY", loaded), file, name)


def from_file(path: Path) -> Plugin:
    return _run(str(path.resolve()), read_text(path))


@cache
def _run(file: str, code: str) -> Plugin:
    """Load a family from its text, so that no cache hides an edit and the course folder gains no files."""
    module = ModuleType("_course_family_" + hashlib.sha256(ascii((file, code)).encode()).hexdigest()[:16])
    module.__file__ = file
    sys.modules[module.__name__] = module
    with _blaming(file):
        exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    return _checked(getattr(module, "FAMILY", None), file)


def _checked(family: Any, file: str, entry_point: str = "") -> Plugin:
    if not isinstance(family, Family):
        raise AuthorError(f"{file}: it defines no family. End it with FAMILY = Family(...), from autograder.authoring.")
    for name, base in (("data", Fields), ("conventions", Fields), ("options", Lesson)):
        model = getattr(family, name)
        if not (isinstance(model, type) and issubclass(model, base)):
            raise AuthorError(f"{file}: the family's {name} must be {base.__name__}, or a class derived from it.")
    if not (isinstance(family.topic, Topic) and isinstance(family.topic.order, int | float)):
        raise AuthorError(f"{file}: the family's topic must be a Topic, and its order a number.")
    if not isinstance(family.roles, Roles):
        raise AuthorError(f"{file}: the family's roles must be a Roles.")

    def draw(*arguments: Any) -> Any:
        data = family.draw and family.draw(*arguments)
        if not isinstance(data, family.data):
            raise AuthorError(f"{file}: draw must return a {family.data.__name__}, not {type(data).__name__}.")
        return data

    def solve(data: Any, conventions: Any, work: Work) -> None:
        family.solve(data, conventions, work)
        _check_steps(work, file)

    functions = {"draw": family.draw and draw, "solve": solve, "ask": family.ask, "fit": family.fit}
    guarded: dict[str, Any] = {name: _blaming(file)(each) for name, each in functions.items() if each}
    return Plugin(**vars(family) | guarded, file=file, entry_point=entry_point)


def _check_cell(cell: object, place: str) -> None:
    if not isinstance(cell, Cell) or not _are_texts((cell.table, cell.corner, cell.row, cell.column, cell.instruction)):
        raise AuthorError(f"{place} should be a Cell of four strings, and its instruction a string.")
    if not isinstance(cell.given, tuple) or not all(_are_texts(pair) and len(pair) == 2 for pair in cell.given):
        raise AuthorError(f'{place} should have `given` as a tuple of pairs of strings: (("Label", "+1"),).')


def _are_texts(texts: object) -> bool:
    return isinstance(texts, tuple) and all(isinstance(text, str) for text in texts)


def _check_steps(work: Work, file: str) -> None:
    """Refuse what would otherwise fail only once students' answers came in."""
    filled: dict[tuple[str, str, str], str] = {}
    for step in map(work.steps.__getitem__, work.askable):
        if not isinstance(step.hint, Hint | None):
            raise AuthorError(f"{file}: the hint of the part {step.id!r} should be text or a Hint.")
        if cell := step.cell:
            _check_cell(cell, f"{file}: the cell of the part {step.id!r}")
            if (other := filled.setdefault((cell.table, cell.row, cell.column), step.id)) != step.id:
                raise AuthorError(f"{file}: the parts {other!r} and {step.id!r} have the same cell. Move one.")
        if step.kind not in KINDS:
            raise AuthorError(f"{file}: the part {step.id!r} has the unknown kind {step.kind!r}. Check its spelling.")
        if fault := kind_of(step).fault(step, work.valid[step.id]):
            raise AuthorError(f"{file}: the part {step.id!r} {fault}")


def faults_of(family: Family[Any, Any, Any]) -> AbstractContextManager[None]:
    """Report a fault in a course's family by file and line. One in a shipped family keeps its traceback."""
    return _blaming(family.file) if isinstance(family, Plugin) else nullcontext()


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    try:
        yield
    except (InputError, Redraw):
        raise
    except (Exception, SystemExit) as fault:
        lines = [frame.lineno for frame in traceback.extract_tb(fault.__traceback__) if frame.filename == file]
        said = " ".join(str(fault).split())
        if isinstance(fault, SyntaxError) and fault.filename == file:
            lines, said = [fault.lineno], fault.msg
        place = f"{file}, line {lines[-1]}" if lines else file
        raise AuthorError(f"{place}: {type(fault).__name__}: {said.rstrip('.')}. Fix the family's code.") from fault
