"""The exercises, a module each. The module `trees/split_table.py` holds the `FAMILY` named `split-table`."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.solver.family import Family


@cache
def _modules() -> dict[str, str]:
    """Found by their text, so that using one family does not import the rest."""
    return {
        file.stem.replace("_", "-"): f"{__name__}.{file.parent.name}.{file.stem}"
        for file in sorted(Path(__file__).parent.glob("*/*.py"))
        if b"\nFAMILY = " in file.read_bytes()
    }


def family_names() -> list[str]:
    return sorted(_modules())


def find_family(name: str) -> Family[Any, Any, Any] | None:
    return import_module(_modules()[name]).FAMILY if name in _modules() else None
