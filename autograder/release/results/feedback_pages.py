"""Each student's feedback page, which ends with a digest of its marks."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders, Release
from autograder.release.records.standing import Standing
from autograder.release.workers import Workers

if TYPE_CHECKING:
    from autograder.release.build.documents import Style


def _seal(standing: Standing) -> bytes:
    shown = (standing.seat.student.name, standing.variant, standing.result, standing.score, standing.remarks)
    return f"<!-- marks {hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]} -->\n".encode()


def is_current(page: Path, standing: Standing) -> bool:
    return page.exists() and page.read_bytes().endswith(_seal(standing))


def write_pages(release: Release, standings: list[Standing], workers: Workers | None) -> None:
    if standings:
        from autograder.release.build.documents import Style  # slow to import, and `grade --json` has no need of it

        job = partial(_write_page, release.folders, Style.of(release))
        list((workers or Workers()).map("Writing feedback", job, standings))


def _write_page(folders: Folders, style: Style, standing: Standing) -> None:
    write_atomically(folders.feedback(standing.seat), _page(folders, style, standing).encode() + _seal(standing))


def _page(folders: Folders, style: Style, standing: Standing) -> str:
    """The feedback page of a student who has a result."""
    from autograder.release.build.documents import addressee_of, renderer_for

    assert standing.result is not None
    result = replace(standing.result, notes=(*standing.remarks, *standing.result.notes))
    sheet = folders.sheet(standing.variant)
    # Dropping a part moves points, and the page's headings take theirs from the sheet.
    points = {part.id: part.max_score for part in result.parts}
    problems = (
        replace(each, steps=tuple(replace(s, points=points.get(f"{each.number}.{s.id}", s.points)) for s in each.steps))
        for each in sheet.problems
    )
    sheet = replace(sheet, problems=tuple(problems))
    return renderer_for(style).feedback(sheet, addressee_of(standing.seat), result, standing.score)
