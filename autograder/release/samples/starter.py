"""The files that an instructor starts from."""

from pathlib import Path

from autograder.core.errors import StaffError
from autograder.resources import shipped

ASSIGNMENT = """\
title = "Homework 1"
course = "Introduction to Machine Learning"
due = "Friday, 5 pm"                # printed on the sheet as written

[[problems]]
use = "split-table"                 # a name from `autograder list`, or a problem file beside this one
points = 9                          # shared among its parts, of which it has nine

[[problems]]
use = "gradient-step"               # see one with `autograder solve gradient-step`
points = 6
conventions = { loss = "half-mse" } # your lectures' convention; the sheet states it
"""


def sample_roster(size: int) -> str:
    rows = (f"Sample Student {number:02},student{number:02}@example.edu\n" for number in range(1, size + 1))
    return "name,email\n" + "".join(rows)


def write_starter(folder: Path, *, templates: bool = False) -> dict[Path, bool]:
    """Write whichever starter files the folder lacks. Returns each path, and whether it was written."""
    if folder.exists() and not folder.is_dir():
        raise StaffError(f"{folder} is a file. Give a folder, which need not exist yet.")
    files = {folder / "assignment.toml": ASSIGNMENT.encode("utf-8"), folder / "roster.csv": sample_roster(3).encode()}
    if templates:
        files |= {folder / "templates" / path.name: path.read_bytes() for path in _replaceable_templates()}
    written = {path: not path.exists() for path in files}
    for path, content in files.items():
        if written[path]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return written


def _replaceable_templates() -> list[Path]:
    """The templates that an instructor may replace. The report and the service's pages are not among them."""
    pages = (path for path in shipped("templates").iterdir() if path.suffix in (".tex", ".html", ".css"))
    return sorted(path for path in pages if path.stem != "report")
