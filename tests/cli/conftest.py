import re
import shlex
from pathlib import Path

import pytest

from tests.commands import run_command
from tests.places import manual


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    return run_command


@pytest.fixture
def follow(run, monkeypatch):
    """Do what a page says, and return what each command printed.

    A `toml` block is saved under the name in its first line, and a `csv` block under the name that follows `csv`.
    """

    def follow(page):
        printed = []
        text = manual(page)
        for language, block in re.findall(r"(?ms)^```(sh|toml|csv \S+)\n(.*?)^```", text):
            if language != "sh":
                Path((block if language == "toml" else language).split()[1]).write_text(block, encoding="utf-8")
                continue
            for program, *words in (shlex.split(line, comments=True) for line in block.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*words)
                elif program == "mkdir":
                    Path(*words).mkdir()
                elif program == "autograder" and ">" in words:
                    Path(words[-1]).write_text(run(*words[:-2]).stdout, encoding="utf-8")
                elif program == "autograder":
                    printed.append(run(*words).stdout)
                else:
                    assert program in ("make", "."), "only setting up is left to CI"
        return printed

    return follow
