import re
import shlex
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.programs import require

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def follow(run, monkeypatch):
    def follow(page):
        require("pdflatex")
        for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8")):
            if language == "toml":
                Path(block.split()[1]).write_text(block, encoding="utf-8")
                continue
            for program, *words in map(shlex.split, block.splitlines()):
                (monkeypatch.chdir if program == "cd" else run)(*words)

    return follow


def test_handing_out_works_as_written(follow):
    follow("handing-out.md")
    fronts = [page.extract_text() for page in PdfReader("release/print.pdf").pages[::2]]
    assert re.findall(r"student(\d\d)@", "".join(fronts)) == ["01", "02", "03"]
    assert Path("release/mail-merge.csv").read_text(encoding="utf-8").count("worksheet.pdf") == 3
    folder = Path("release/handouts/student01@example.edu")
    variant = re.search(r"variant: (\w+)", (folder / "answers.txt").read_text(encoding="utf-8"))[1]
    assert variant in PdfReader(folder / "worksheet.pdf").pages[0].extract_text()


def test_exams_work_as_written(follow):
    follow("exams.md")
    for layout in ("letter", "a4-large"):
        lengths = {len(PdfReader(f"midterm/handouts/version-{letter}-{layout}.pdf").pages) for letter in "ABCD"}
        assert len(lengths) == 1
    assert Path("recitation/handouts/sheet-letter.pdf").is_file()
