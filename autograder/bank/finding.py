"""Find a problem file or a family by the name that an instructor gives."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.bank.catalogue import family_names, shipped_family
from autograder.bank.plugins import own_family, own_names
from autograder.bank.validation import suggestion
from autograder.core.errors import AuthorError
from autograder.resources import shipped
from autograder.solver.family import Family

BANK = shipped("problem_bank")
# The folders that may hold a `families` folder of the course's own. None is for the bank's entries, which use no such.
Folders = Sequence[Path] | None


def bank_files(bank: Path = BANK) -> dict[str, Path]:
    return {file.stem: file for file in sorted(bank.glob("*.toml"), key=lambda file: file.stem)}


def file_of(name: str | Path, folder: Path | None, bank: Path = BANK) -> Path:
    """Find a problem file. One in `folder` wins over the bank's; with no folder, only the bank is searched."""
    if folder is not None:
        for path in (folder / name, folder / str(name).replace("\\", "/")):
            if path.is_file():
                return path
    files = bank_files(bank)
    if str(name) in files:
        return files[str(name)]
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise AuthorError(f"{name}: there is no such problem file. Check the path, or run `autograder list`.")
    raise AuthorError(f"There is no problem file or bank entry named {str(name)!r}. {suggestion(str(name), files)}")


def family_of(table: dict[str, Any], folders: Folders = None) -> Family[Any, Any, Any]:
    """The family that a problem names. The course's own wins over a shipped one."""
    name = table.get("family")
    if not isinstance(name, str):
        raise AuthorError('family is missing. Add a line such as family = "split-table" above any [table].')
    family = (None if folders is None else own_family(name, folders)) or shipped_family(name)
    if family is None:
        known = sorted({*family_names(), *own_names(folders or ())})
        raise AuthorError(f"family: there is no family named {name!r}. {suggestion(name, known)}")
    return family
