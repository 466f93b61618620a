import csv
import re
import shlex
from pathlib import Path

from tests.places import DOCS

GUIDE = DOCS / "records.md"


def test_the_guide_works_as_written(run, monkeypatch):
    for block in re.findall(r"(?ms)^```sh\n(.*?)^```", GUIDE.read_text(encoding="utf-8")):
        for program, *words in map(shlex.split, block.splitlines()):
            if program == "cd":
                monkeypatch.chdir(*words)
            else:
                run(*words)
    with Path("moodle.csv").open(encoding="utf-8-sig", newline="") as file:
        scores = {row[0]: row[2] for row in csv.reader(file)}
    assert scores["student07@example.edu"] == "30" and "student08@example.edu" not in scores
