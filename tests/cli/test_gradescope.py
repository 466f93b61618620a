import json
import re
import shlex
from pathlib import Path

from tests.places import DOCS

GUIDE = DOCS / "gradescope.md"
STUDENT = ("--as", "student01@example.edu")


def follow_the_guide(run, monkeypatch):
    printed = []
    for line in "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", GUIDE.read_text(encoding="utf-8"))).splitlines():
        command, _, redirected = line.partition(" > ")
        program, *words = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        printed.append(run(*words).stdout)
        if redirected:
            Path(redirected).write_text(printed[-1], encoding="utf-8")
    return printed


def test_the_guide_and_its_options_work(run, monkeypatch):
    *_, exported, _, marked, empty = follow_the_guide(run, monkeypatch)
    assert "15 autograder points" in exported
    assert "not yet marked" in marked
    assert marked.endswith("Score: 15\n")
    assert "Problem 2." in empty
    assert "student: student02@example.edu" in empty

    run("export", "gradescope", "release", "-o", "once.zip", "--attempts", 1, "--show-marks", "now")
    trial = ("try-gradescope", "once.zip", "answers.txt", *STUDENT, "--history", "history.json", "--json")
    first, second = (json.loads(run(*trial).stdout) for _ in range(2))
    assert (first["score"], first["visibility"]) == (15, "visible")
    assert (second["score"], second["tests"][0]["name"]) == (15, "Not marked: no attempts are left")

    assert "is not a bundle" in run("try-gradescope", "answers.txt", succeeds=False).stderr
    assert "does not exist" in run("try-gradescope", "once.zip", "answer.txt", succeeds=False).stderr
    assert "not a history" in run("try-gradescope", "once.zip", "--history", "roster.csv", succeeds=False).stderr
