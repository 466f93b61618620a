"""Find a problem file or a family by the name that an instructor gives."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.bank.catalogue import find_family, known_names
from autograder.bank.validation import suggestion
from autograder.core.errors import AuthorError
from autograder.resources import shipped
from autograder.solver.family import Family


def bank_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(shipped("problem_bank").glob("*.toml"), key=lambda file: file.stem)}


def file_of(name: str | Path, folder: Path | None) -> Path:
    """A file beside `folder` wins over a bank entry of the same name. With no folder, only the bank is searched."""
    if folder is not None:
        for path in (folder / name, folder / str(name).replace("\\", "/")):
            if path.is_file():
                return path
    bank = bank_files()
    if str(name) in bank:
        return bank[str(name)]
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise AuthorError(f"{name}: there is no such problem file. Check the path, or run `autograder list`.")
    raise AuthorError(f"There is no problem file or bank entry named {str(name)!r}. {suggestion(str(name), bank)}")


def family_of(table: dict[str, Any], folders: Sequence[Path] = ()) -> Family[Any, Any, Any]:
    """`folders` are those that may hold a `families` folder of the course's own."""
    name = table.get("family")
    if not isinstance(name, str):
        raise AuthorError('family is missing. Add a line such as family = "split-table" above any [table].')
    family = find_family(name, folders)
    if family is None:
        raise AuthorError(f"family: there is no family named {name!r}. {suggestion(name, known_names(folders))}")
    return family
