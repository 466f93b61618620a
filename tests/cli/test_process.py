"""What only a real process shows: its imports, its encoding, its pipes and its terminal."""

import os
import subprocess
import sys

import pytest

from tests.release.homework import FIRST, Homework, built_homework

AUTOGRADER = [sys.executable, "-m", "autograder"]
HEAVY = {"sympy", "numpy", "pydantic", "jinja2", "rich", "openpyxl", "markdown_it", "pypdf"}


@pytest.fixture
def homework(tmp_path):
    return built_homework(tmp_path, f"name,email\nZoë 例子,{FIRST}\n")


def imported_by(*words):
    done = subprocess.run([sys.executable, "-X", "importtime", *map(str, words)], capture_output=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}


def test_quick_commands_import_nothing_heavy(homework):
    answers = homework.handout(FIRST) / "answers.txt"
    for words in (
        ["--help"],
        ["key", homework.release, FIRST],
        ["students", homework.release, "--json"],
        ["check-format", answers, "--json"],
    ):
        imported = imported_by("-m", "autograder", *words)
        assert "click" in imported and not imported & HEAVY, words


def test_the_grader_imports_without_the_rest():
    assert not imported_by("-c", "import autograder.core.marking.marker") & {*HEAVY, "click"}


def test_output_is_utf8_under_an_ascii_locale(homework):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

    def run(*words):
        return subprocess.run(
            [*AUTOGRADER, *words], env=ascii_only, cwd=homework.folder, capture_output=True, check=True
        )

    run("build", "assignment.toml", "--roster", "roster.csv", "--out", "other", "--no-pdf")
    assert "Zoë 例子" in run("students", "other").stdout.decode("utf-8")
    (homework.folder / "in.txt").write_bytes(run("key", "other", FIRST).stdout)
    assert b" 10" in run("grade", "other", "in.txt").stdout
    assert not run("solve", "svm-alphas").stdout.isascii()


@pytest.mark.parametrize("words", [["grade", "release", "in.txt", "--json"], ["solve", "gradient-step"], ["list"]])
def test_a_closed_pipe_is_quiet_and_loses_no_mark(homework, words):
    homework.write("in.txt", homework.key(FIRST))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*AUTOGRADER, *words], cwd=homework.folder, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
    if "grade" in words:
        assert homework.gradebook()[FIRST]["score"] == "10"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_progress_is_shown_on_a_terminal_only(tmp_path):
    Homework(tmp_path)
    build = [*AUTOGRADER, "build", "assignment.toml", "--roster", "roster.csv", "--no-pdf", "--out"]
    assert subprocess.run([*build, "piped"], cwd=tmp_path, capture_output=True, check=True).stderr == b""

    screen, terminal = os.openpty()
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([*build, "shown"], cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b"".join(iter(lambda: read_or_end(screen), b""))
        assert b"Drawing variants" in shown and b"Drawing" not in process.stdout.read()
    os.close(screen)


def read_or_end(screen):
    try:
        return os.read(screen, 4096)
    except OSError:  # how Linux says that the other end has closed
        return b""


def test_piped_practice_answers_are_utf8_whatever_the_locale(tmp_path):
    settings = {**os.environ, "PYTHONIOENCODING": "cp1252", "XDG_DATA_HOME": str(tmp_path)}
    command = [*AUTOGRADER, "practice", "split-table", "--seed", "1"]
    done = subprocess.run(command, input="−0.5\n".encode(), env=settings, capture_output=True, check=True)
    assert "> −0.5" in done.stdout.decode("utf-8")
