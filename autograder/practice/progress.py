"""Which problems were solved in the terminal, kept in the user's data folder."""

import json
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from autograder.core.errors import StudentError
from autograder.files.paths import write_atomically
from autograder.practice.library import Variant


def usual_file() -> Path:
    return user_data_path("autograder", appauthor=False) / "practice.json"


def read_solved(path: Path) -> dict[str, list[str]]:
    """By topic, the variants that were all right before any working was shown."""
    try:
        solved = json.loads(path.read_text(encoding="utf-8-sig"))["solved"]
        return {topic: list(variants) for topic, variants in solved.items()}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise StudentError(f"{path}: this record of your progress is damaged. Delete it to start afresh.") from None


def record_solved(path: Path, variant: Variant) -> int:
    """Record a solved variant, and return how many of its topic are now solved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        solved = read_solved(path)
        mine = solved[variant.topic.id] = list(dict.fromkeys([*solved.get(variant.topic.id, ()), variant.id]))
        write_atomically(path, json.dumps({"solved": solved}, indent=1).encode("utf-8"))
    return len(mine)
