"""Write grades.csv and the feedback pages from the records."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction

from autograder.core.formula.values import exact_sum
from autograder.files.safe_csv import write_csv
from autograder.release.manifest import Release, Seat
from autograder.release.records import Grade, Records, open_records
from autograder.release.records.typed import problem_of
from autograder.release.results.feedback_pages import has_feedback, is_current, known_variant, write_pages
from autograder.release.workers import Workers
from autograder.render.points import points_text

_PAGES_AT_ONCE = 400


def write_grades(
    records: Records, workers: Workers | None = None, *, pages_for: Container[str] = (), afresh: bool = False
) -> list[Seat]:
    """Write grades.csv and the pages of the students in `pages_for`, and bring any other page up to date.

    Each page ends with a digest of its marks, so one that a crash left behind is mended by the next command.
    Returns the students who are missing.
    """
    release, missing = records.release, []
    stale: list[Grade] = []

    def rows() -> Iterator[list[str]]:
        yield grade_headings(release)
        for grade in records.grades():
            seat, page = grade.seat, release.folders.feedback(grade.seat)
            if grade.status == "missing":
                missing.append(seat)
            if not has_feedback(grade):
                page.unlink(missing_ok=True)
            elif seat.student.id in pages_for or page.exists():
                has_script = release.on_paper and _write_script(records, grade, afresh)
                if not has_script and (afresh or not is_current(page, grade)):
                    stale.append(grade)
            if len(stale) == _PAGES_AT_ONCE:
                write_pages(release, stale, workers)
                stale.clear()
            yield grade_row(release, grade)

    write_csv(release.folders.grades, rows())
    write_pages(release, stale, workers)
    return missing


def _write_script(records: Records, grade: Grade, afresh: bool) -> bool:
    from autograder.release.results.script_files import write_script  # slow to import, and only paper needs it

    return write_script(records, grade, afresh=afresh)


def grade_headings(release: Release) -> list[str]:
    problems = [f"problem {number}" for number in range(1, len(release.points) + 1)]
    who = ["student", "name", "email", "sid", "section", "variant"]
    return [*who, "status", "score", "max_score", *problems, "submitted_at", "file", "notes"]


def grade_row(release: Release, grade: Grade) -> list[str]:
    """A student's row of grades.csv. Where there is no score or mark its cell is left empty, since that is not zero."""
    student, attempt = grade.seat.student, grade.attempt
    variant = known_variant(release, grade) if release.on_paper else grade.seat.variant  # a script may be on any sheet
    details = [student.id, student.name, student.email, student.sid, student.section, variant]
    problems = [""] * len(release.points)
    if grade.problems and grade.status not in ("excused", "dropped"):
        problems = ["" if each.points is None else points_text(each.points) for each in grade.problems]
    elif grade.result and grade.score is not None:
        scores: list[list[Fraction]] = [[] for _ in problems]
        for part in grade.result.parts:
            scores[problem_of(part.id) - 1].append(part.score)
        problems = [points_text(exact_sum(each)) for each in scores]
    total = ["" if grade.score is None else points_text(grade.score), points_text(grade.max_score)]
    origin = [grade.submitted_at.isoformat() if grade.submitted_at else "", attempt.source if attempt else ""]
    return [*details, grade.status, *total, *problems, *origin, joined_notes((*grade.review, *grade.remarks))]


def joined_notes(notes: Sequence[str]) -> str:
    """Join notes into one text, where some are sentences and some are phrases."""
    return "".join(note + (" " if note.endswith(".") else "; ") for note in notes).removesuffix("; ").rstrip()


def refresh_grades(release: Release) -> None:
    """Rewrite grades.csv, if it exists, after students are added or reissued."""
    if release.folders.grades.exists():
        with open_records(release) as records:
            write_grades(records)
