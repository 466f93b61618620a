import re
import shlex
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "instructors.md"


def test_the_guide_works_as_written(run, monkeypatch):
    """Each `sh` block is run, and each `toml` block is saved under the name in its opening comment."""
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", GUIDE.read_text(encoding="utf-8")):
        if language == "toml":
            Path(block.split()[1]).write_text(block, encoding="utf-8")
            continue
        for line in block.splitlines():
            command, _, redirected = line.partition(" > ")
            program, *words = shlex.split(command)
            if program == "cd":
                monkeypatch.chdir(*words)
                continue
            assert program == "autograder"
            printed = run(*words).stdout
            if redirected:
                Path(redirected).write_text(printed, encoding="utf-8")
    assert ",marked,15,15," in Path("release/grades.csv").read_text(encoding="utf-8")
