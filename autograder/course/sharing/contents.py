"""Which of a course's files are shared between machines, and where a stored path may lead."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.bank.used_files import files_used, is_file
from autograder.course.course_file import CourseFile, path_of
from autograder.release.records.location import COURSE_FILE, RELEASES

SECRET = "private/secret.txt"  # of the course, and within each release
MANIFEST = "private/release.json"
DRAFTS = "drafts"
# A student's pages come and go. Solutions' PDFs are left out: they are large, and nothing serves them.
PAGES = re.compile(
    r"handouts/[^/]+/(worksheet\.(tex|html|json|pdf)|answers\.txt)"
    r"|private/solutions/[^/]+/(solution\.(tex|html)|key\.txt)"
)
_FROZEN = re.compile(
    r"private/(release\.json|exam\.json|secret\.txt|assignment\.toml|bank\.zip"
    r"|(variants|copies)/[^/]+\.json|images/[^/]+\.(png|jpeg)|templates/.+)"
)
# Not hidden, not . or .., and with nothing that another system takes for a drive or a separator.
_PART = re.compile(r"[^.\\:\x00-\x1f\ud800-\udfff][^\\:\x00-\x1f\ud800-\udfff]*")
_LONGEST_PATH = 500


def may_share(release: str, path: str) -> bool:
    """Whether a path is one to share: within a release, or with no `release` within the course."""
    parts = path.split("/")
    if len(path) > _LONGEST_PATH or not all(map(_PART.fullmatch, parts)):
        return False
    if release:
        is_known = PAGES.fullmatch(path) or _FROZEN.fullmatch(path)
        return bool(is_known and "/" not in release and _PART.fullmatch(release))
    return path == SECRET or parts[0].casefold().rstrip(". ") not in ("private", RELEASES)


def is_inside(root: Path, path: Path) -> bool:
    """Whether the path stays in the folder, wherever its links lead."""
    return path.resolve().is_relative_to(root.resolve())


def release_files(folder: Path) -> Iterator[str]:
    for part in ("private", "handouts"):
        for inner, _, names in os.walk(folder / part):
            within = Path(inner).relative_to(folder).as_posix()
            yield from (path for name in names if may_share(folder.name, path := f"{within}/{name}"))


def course_files(root: Path, file: CourseFile) -> set[str]:
    """The course's own files: its settings, rosters, assignments and drafts, and what those use."""
    used = {root / each for each in (COURSE_FILE, SECRET, *file.roster)}
    drafts = [path for path in (root / DRAFTS).rglob("*") if path.suffix in (".toml", ".json")]
    assignments = [path_of(root, entry) for entry in file.entries.values()]
    used |= files_used((*assignments, *drafts), root)
    for folder in {root, *(path.parent for path in used if path.suffix == ".toml")}:
        used |= {*folder.glob("families/*.py"), *folder.glob("templates/**/*")}
    paths = {Path(os.path.relpath(path, root)).as_posix() for path in used if is_file(path)}
    return {path for path in paths if may_share("", path) and is_inside(root, root / path)}
