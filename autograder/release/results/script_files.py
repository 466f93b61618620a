"""The feedback page of a student who answered on paper: their marked script, in one file with its pictures."""

import base64
from functools import cache

import jinja2

from autograder.files.paths import write_atomically
from autograder.release.records import Grade, Records
from autograder.release.records.scans import Scan
from autograder.release.results.feedback_pages import is_current, seal
from autograder.release.results.returned import marked_script
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.scans.pictures import page_picture
from autograder.render.points import points_text
from autograder.render.templating import html_environment
from autograder.resources import shipped


def write_script(records: Records, grade: Grade, *, afresh: bool) -> bool:
    """Bring the student's feedback page up to date. Gives False, and writes nothing, if their work has no pages."""
    folders, pages = records.release.folders, pages_of(records, grade.seat.student.id, grade.attempt)
    if not (pages and grade.result):
        return False
    path, numbers = folders.feedback(grade.seat), [each.number for each in pages.scans]

    def picture(scan: Scan) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(page_picture(records, scan)).decode('ascii')}"

    if afresh or not is_current(path, grade, numbers):
        sheet = records.sheet(grade.variant)
        script = marked_script(folders, sheet, grade.result, pages, grade.typed)
        page = _template().render(sheet=sheet, grade=grade, script=script, picture=picture)
        write_atomically(path, page.encode("utf-8", "replace") + seal(grade, numbers))
    return True


@cache
def _template() -> jinja2.Template:
    environment = html_environment(jinja2.FileSystemLoader(shipped("templates") / "web"))
    environment.globals["points"] = points_text
    return environment.get_template("script_file.html")
