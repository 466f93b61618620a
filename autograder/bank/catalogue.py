"""Find a shipped family by its name."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.solver.family import Family


@dataclass(frozen=True)
class _Shipped(Family[Any, Any, Any]):
    name: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process finds it by name, since a family may hold lambdas.
        return shipped_family, (self.name,)


@cache
def _modules() -> dict[str, str]:
    """Each shipped family's module. They are found by their text, so that using one does not import the rest."""
    return {
        file.stem.replace("_", "-"): f"autograder.families.{file.parent.name}.{file.stem}"
        for file in sorted((Path(__file__).parents[1] / "families").glob("*/*.py"))
        if b"\nFAMILY = " in file.read_bytes()
    }


def family_names() -> list[str]:
    """The names of the families that ship with the package."""
    return sorted(_modules())


def shipped_family(name: str) -> Family[Any, Any, Any] | None:
    return _Shipped(**vars(import_module(_modules()[name]).FAMILY), name=name) if name in _modules() else None
