"""Whether the solution of one problem gives away some of another's. Data is compared, not names or families."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from autograder.core.problem.model import Problem

# What is asked about the data. With these changed, most of the working stays the same.
_QUESTIONS = ("query", "question", "shuffle")
_LONGEST_NUMBER = 30


def ingredients(problem: Problem) -> frozenset[bytes]:
    """Two problems overlap if they have one of these in common."""
    texts = (json.dumps(each, sort_keys=True) for each in _ingredients(problem.family, _plain(problem.data)))
    return frozenset(hashlib.sha256(text.encode("ascii")).digest()[:12] for text in texts)


def _ingredients(family: str, data: Mapping[str, Any]) -> Iterator[object]:
    yield family, {name: value for name, value in data.items() if name not in _QUESTIONS}
    # The order of rows and columns, and the columns' names, change no answer.
    if "rows" in data:
        yield "table", sorted(sorted(map(str, row)) for row in data["rows"])
    if "x" in data and "y" in data:
        points = (point if isinstance(point, list) else [point] for point in data["x"])
        yield "examples", sorted(map(str, zip(points, data["y"], strict=False)))
    for question in data.get("questions", ()):
        yield "question", question.get("prompt")
    for line in data.get("lines", ()):
        yield "line of a proof", line.get("text")


def _plain(value: Any) -> Any:
    """With one spelling for 0.5 and "1/2", and for "Sunny" and "sunny"."""
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    text = " ".join(str(value).casefold().split())
    try:
        return str(Fraction(text)) if len(text) <= _LONGEST_NUMBER and "e" not in text else text
    except (ValueError, ZeroDivisionError):
        return text
