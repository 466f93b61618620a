import csv
import re
from pathlib import Path

import autograder
from autograder.release.build import building
from autograder.release.records import records_at
from autograder.release.scans.sorting.stack import Stack
from tests.programs import require


def suggested_files(done):
    return [Path(name) for name in re.findall(r"(?m)^  (\S+)  ", done.stdout.partition("Open these")[2])]


def test_each_simulated_student_is_marked_as_their_story_says(run, monkeypatch):
    monkeypatch.setattr(building, "new_secret", lambda: "fixed")
    done = run("demo", env={"PATH": ""})
    assert "No TeX engine" in done.stderr and "scan.pdf" in done.stderr
    assert [path.suffix for path in suggested_files(done) if path.is_file()] == [
        ".toml",
        *[".html"] * 3,
        ".csv",
        ".html",
    ]

    marks = autograder.grade("demo/release", "demo/submissions")["marks"]
    right, rounded, mistaken, slipped, hedged, unfinished = ([p["status"] for p in mark["parts"]] for mark in marks)
    assert set(right) == set(rounded) == {"correct"}
    assert "incorrect" in mistaken and len({part["id"][0] for part in marks[2]["parts"] if part["mistake"]}) == 2
    assert "incorrect" in slipped and "follow_through" in slipped
    assert hedged.count("unreadable") == 1
    assert unfinished[-1] == "blank" and marks[5]["score"] == 26
    with Path("demo/release/grades.csv").open(encoding="utf-8-sig") as file:
        assert [row["status"] for row in csv.DictReader(file)][-2:] == ["missing", "missing"]


def test_the_demo_on_paper_marks_two_scripts_and_leaves_each_kind_of_doubt_waiting(run, monkeypatch):
    require("pdflatex")
    monkeypatch.setattr(building, "new_secret", lambda: "fixed")
    done = run("demo", "--paper")
    assert [path.suffix for path in suggested_files(done) if path.is_file()] == [".pdf", ".pdf", ".html"]
    with records_at(Path("demo/releases/quiz")) as records:
        stack, (slipped, right, *rest) = Stack(records), records.grades()
    holds = {script.copy.student[:9]: script.holds for script in stack.scripts.values() if script.holds}
    assert holds == {"student04": ["repeated"], "student05": ["doubtful-name"], "student06": ["blank"]}
    assert [scan.fault for scan in stack.waiting] == ["no-codes"]
    assert (right.score, {each.score for each in rest}) == (10, {None})
    assert {"incorrect", "follow_through"} <= {part.status for part in slipped.result.parts}


def test_a_second_demo_takes_a_new_folder_and_has_pdfs(run):
    require("pdflatex")
    Path("demo").mkdir()
    Path("demo/mine.txt").write_text("mine", encoding="utf-8")
    files = suggested_files(run("demo"))
    assert [path.parts[0] for path in files if path.suffix == ".pdf" and path.is_file()] == ["demo-2", "demo-2"]
    assert [path.name for path in Path("demo").iterdir()] == ["mine.txt"]
