"""The manifest of an exam that was made with no roster, and the checks on using its versions again."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction

from autograder.bank import Assignment
from autograder.bank.archive import as_issued
from autograder.core.errors import StaffError
from autograder.core.problem.model import Sheet
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders
from autograder.render.points import points_text

USUAL_VERSIONS = 4


@dataclass
class ExamFolder:
    digest: str
    versions: int
    written: dict[str, str] = field(default_factory=dict)  # each page's hash, to tell if somebody has edited it

    @staticmethod
    def reopen(assignment: Assignment, folders: Folders) -> "ExamFolder":
        """Read the manifest, and check that the assignment is the one that its versions were drawn from."""
        try:
            manifest = ExamFolder(**json.loads(folders.exam.read_bytes()))
        except (ValueError, TypeError) as error:
            raise StaffError(
                f"{folders.exam} is damaged. Restore it from a copy, or give --out a new folder."
            ) from error
        if not as_issued(assignment, manifest.digest, folders.private):
            raise StaffError(
                f"The assignment, or a file that it uses, has changed since {folders.root} was made, and a key is "
                "never replaced, since its exam may be in print. Give --out a new folder, or undo the change: "
                f"{folders.private / 'assignment.toml'} is the assignment as it was."
            )
        return manifest

    def save(self, folders: Folders) -> None:
        write_atomically(folders.exam, json.dumps(asdict(self), indent=1).encode("ascii"))


def check_unchanged(folders: Folders, sheets: Sequence[Sheet], versions: int | None, total: Fraction | None) -> None:
    """Refuse another number of versions, or another total, than those that were drawn."""
    if versions not in (None, len(sheets)):
        raise StaffError(
            f"{folders.root} was made with --versions {len(sheets)}. Give --out a new folder for another number."
        )
    if total not in (None, sheets[0].points):
        raise StaffError(
            f"{folders.root} was made with a total of {points_text(sheets[0].points)} points. "
            "Give --out a new folder for another total."
        )
