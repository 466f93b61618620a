import json

STUDENT = ("--as", "student01@example.edu")


def test_the_guide_and_its_options_work(run, follow):
    *_, exported, marked, empty = follow("gradescope.md")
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
