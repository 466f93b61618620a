"""The pages about one release, followed as they are written."""

import csv
import re
from pathlib import Path

from pypdf import PdfReader

from tests.programs import require


def test_handing_out_works_as_written(follow):
    require("pdflatex")
    follow("handing-out.md")
    fronts = [page.extract_text() for page in PdfReader("release/print.pdf").pages[::2]]
    assert re.findall(r"student(\d\d)@", "".join(fronts)) == ["01", "02", "03"]
    assert Path("release/mail-merge.csv").read_text(encoding="utf-8").count("worksheet.pdf") == 3
    folder = Path("release/handouts/student01@example.edu")
    variant = re.search(r"variant: (\w+)", (folder / "answers.txt").read_text(encoding="utf-8"))[1]
    assert variant in PdfReader(folder / "worksheet.pdf").pages[0].extract_text()


def test_exams_work_as_written(follow):
    require("pdflatex")
    follow("exams.md")
    for layout in ("letter", "a4-large"):
        lengths = {len(PdfReader(f"midterm/handouts/version-{letter}-{layout}.pdf").pages) for letter in "ABCD"}
        assert len(lengths) == 1
    assert Path("quiz/handouts/sheet-letter.pdf").is_file()


def test_the_instructors_guide_works_as_written(follow):
    follow("instructors.md")
    assert ",marked,15,15," in Path("release/grades.csv").read_text(encoding="utf-8")


def test_the_page_on_records_works_as_written(follow):
    follow("records.md")
    with Path("moodle.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = {row[0]: row[2] for row in csv.reader(file)}
    assert scores["student07@example.edu"] == "30" and "student08@example.edu" not in scores
