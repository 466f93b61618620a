"""Write a release's quiz file."""

from pathlib import Path
from typing import Literal

from autograder.core.errors import StaffError
from autograder.exports.quizzes import canvas, moodle
from autograder.exports.quizzes.pools import Pool, pools_of
from autograder.files.paths import write_atomically
from autograder.release.destinations import check_destination
from autograder.release.manifest import Release
from autograder.release.records import open_records

Site = Literal["moodle", "canvas"]
_SUFFIXES = (".xml", ".zip")
_TEACHING = "Sections, and any text between the problems: give students the handout as well."
# What each cannot carry, whatever the problems.
LIMITS = {"moodle": (*moodle.LIMITS, _TEACHING), "canvas": (*canvas.LIMITS, _TEACHING)}


def quiz_warnings(root: Path) -> list[str]:
    """What to know before a quiz of this release is published."""
    if not Release.open(root).in_class:
        return []
    return [
        "This is an exam or in-class work, and the quiz shows its questions to any student who opens it. "
        "Publish the quiz only after the whole class has sat the paper."
    ]


def write_quiz(site: Site, root: Path, out: Path, most: int) -> list[Pool]:
    """Write a quiz of at most `most` variants of each problem, with every regrade in force.

    Every problem has a pool, but one that is worth nothing is not in the file.
    """
    release = Release.open(root)
    check_destination(release.folders, out, "keys", _SUFFIXES)
    if out.exists() and out.resolve().is_relative_to(root.resolve()) and out.suffix.lower() not in _SUFFIXES:
        raise StaffError(f"{out} is one of the release's own files. Give -o the name of a new file.")
    codes = list(dict.fromkeys([*release.spares, *(seat.variant for seat in release.seats)]))
    if not codes:
        raise StaffError(f"{root} has no variants. Build it with a roster first.")
    with open_records(release) as records:
        sheets = map(records.sheet, codes)
        pools = pools_of(sheets, most, canvas.fit) if site == "canvas" else pools_of(sheets, most)
        sheet, attempts = records.sheet(codes[0]), records.policy().attempts
    carried = [pool for pool in pools if pool.points]
    if not carried:
        reasons = "; ".join(f"{label}: {why}" for pool in pools for label, _, why in pool.changes())
        raise StaffError(
            f"No part of {root} fits a {site.title()} quiz ({reasons}). "
            "Ask for numbers or choices, or use `autograder export gradescope`."
        )
    if site == "moodle":
        write_atomically(out, moodle.moodle_xml(release.title, carried))
    else:
        write_atomically(out, canvas.canvas_zip(sheet, carried, most, attempts or 1))
    return pools
