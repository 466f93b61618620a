"""Find a family by its name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.bank.plugins import course_files, from_entry_point, from_file, installed_names
from autograder.core.errors import AuthorError
from autograder.solver.family import Family


@dataclass(frozen=True)
class _Shipped(Family[Any, Any, Any]):
    name: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process finds it by name, since a family may hold lambdas.
        return find_family, (self.name,)


@cache
def _modules() -> dict[str, str]:
    """Found by their text, so that using one family does not import the rest."""
    return {
        file.stem.replace("_", "-"): f"autograder.families.{file.parent.name}.{file.stem}"
        for file in sorted((Path(__file__).parents[1] / "families").glob("*/*.py"))
        if b"\nFAMILY = " in file.read_bytes()
    }


def family_names() -> list[str]:
    """Those that ship with the package."""
    return sorted(_modules())


def known_names(folders: Sequence[Path] = ()) -> list[str]:
    return sorted({*_modules(), *course_files(folders), *installed_names()})


def find_family(name: str, folders: Sequence[Path] = ()) -> Family[Any, Any, Any] | None:
    """A shipped family, else one in a `families` folder inside one of `folders`, else an installed one."""
    file = course_files(folders).get(name)
    if name not in _modules():
        return from_file(file) if file else from_entry_point(name)
    if file:
        raise AuthorError(f"{file}: a family named {name!r} ships with autograder. Give the file another name.")
    return _Shipped(**vars(import_module(_modules()[name]).FAMILY), name=name)
