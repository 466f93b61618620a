"""Draw and freeze a class's variants, so that no two students share data."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from autograder.bank import Assignment, fingerprint
from autograder.release.manifest import Folders, Release, damaged
from autograder.release.workers import Workers


def draw_variants(
    assignment: Assignment, release: Release, wanted: Mapping[str, str], stage: Folders, workers: Workers
) -> list[str]:
    """Freeze new variants in `stage`. `wanted` has each one's code and whom it is for. Returns warnings for the author.

    Workers draw with no regard to each other. The few draws that repeat an earlier one are made again here.
    """
    if not wanted:
        return []
    draw = partial(_draw, assignment, _secret(release.folders), stage)
    issued = workers.map("Reading variants", partial(_fingerprints, release.folders), release.variants)
    taken = {each for fingerprints in issued for each in fingerprints}
    warnings: dict[str, None] = {}
    repeats: Counter[int] = Counter()
    orders = list(wanted.items())
    for order, (used, said) in zip(orders, workers.map("Drawing variants", draw, orders), strict=True):
        if not taken.isdisjoint(used.values()):
            used, said = draw(order, set(taken))
            repeats.update(number for number, each in used.items() if each in taken)
        taken.update(used.values())
        warnings.update(dict.fromkeys(said))
    return [*warnings] + [
        f"Problem {number} has too few variants: {count} of the new sheets repeat another's data. Widen its `draw`."
        for number, count in sorted(repeats.items())
    ]


def _draw(
    assignment: Assignment, secret: str, stage: Folders, order: tuple[str, str], taken: set[str] | None = None
) -> tuple[dict[int, str], list[str]]:
    """Freeze one variant. Returns the fingerprint of each random problem, by its number, and the warnings."""
    code, holder = order
    sheet = assignment.issue(secret, holder, code, taken or set())
    stage.freeze(sheet)
    random = (problem for problem, source in zip(sheet.problems, assignment.sources, strict=True) if source.random)
    warnings = [f"Problem {problem.number}: {text}" for problem in sheet.problems for text in problem.warnings]
    return {problem.number: fingerprint(problem) for problem in random}, warnings


def _fingerprints(folders: Folders, code: str) -> list[str]:
    return [fingerprint(problem) for problem in folders.sheet(code).problems]


def _secret(folders: Folders) -> str:
    with suppress(FileNotFoundError, UnicodeError):
        if secret := folders.secret.read_text(encoding="ascii").strip():
            return secret
    raise damaged(folders.secret)
