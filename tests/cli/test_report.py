import re
import shlex
from pathlib import Path

from tests.places import DOCS

GUIDE = DOCS / "report.md"


def test_the_report_from_an_empty_class_to_a_marked_one(run, browser):
    run("init", ".")
    run("build", "assignment.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf")
    page = Path("release/private/report.html")
    run("report", "release")
    assert "No answers have been marked yet" in page.read_text(encoding="utf-8")
    assert "goes to students" in run("report", "release", "-o", "release/handouts/r.html", succeeds=False).stderr
    assert "ends in .html" in run("report", "release", "-o", "release/grades.csv", succeeds=False).stderr

    answers = run("key", "release", "student01@example.edu").stdout
    Path("one.txt").write_text(re.sub(r"(?m)^1a:.*", "1a: <script>x</script>", answers), encoding="utf-8")
    run("grade", "release", "one.txt")
    for line in re.findall(r"(?m)^autograder (.*)", GUIDE.read_text(encoding="utf-8")):
        run(*shlex.split(line))
    tab = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    tab.set_content(page.read_text(encoding="utf-8"))
    assert tab.locator("script, img, link").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert "<script>x</script>" in tab.inner_text("#unexplained")
    assert "14 / 15" in tab.inner_text("#scores")


def test_the_report_never_overwrites_a_solution(run):
    run("init", ".")
    run("build", "assignment.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf")
    solution = Path("release/private/solutions/student01@example.edu/solution.html")
    before = solution.read_bytes()
    assert "own files" in run("report", "release", "-o", solution, succeeds=False).stderr
    assert solution.read_bytes() == before
