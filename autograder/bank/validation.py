"""Turn a file's faults into messages that name the place and the fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from autograder.core.errors import AuthorError, InputError
from autograder.files.tables import DataCell

Model = TypeVar("Model", bound=BaseModel)
_MOST_FAULTS = 5


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = get_close_matches(word.lower(), choices, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "Remove it."


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` in front of any input error."""
    try:
        yield
    except InputError as error:
        raise AuthorError(str(error) if str(error).startswith(place) else f"{place}: {error}") from None


def validated(model: type[Model], table: Any, name: str = "") -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        faults = list(dict.fromkeys(_describe(model, name, fault) for fault in error.errors()))
        more = [f"... and {len(faults) - _MOST_FAULTS} more."] if len(faults) > _MOST_FAULTS else []
        raise AuthorError("\n  ".join(faults[:_MOST_FAULTS] + more)) from None


def _describe(model: type[BaseModel], name: str, fault: Any) -> str:
    place = name
    for step in fault["loc"]:
        # People count entries from 1.
        place += f" (entry {step + 1})" if isinstance(step, int) else f".{step}" if place else str(step)
    if isinstance(fault["input"], DataCell):
        place = fault["input"].place
    if fault["type"] == "extra_forbidden":
        advice = (
            suggestion(str(fault["loc"][-1]), model.model_fields) if len(fault["loc"]) == 1 else "Check its spelling."
        )
        return f"{place}: there is no such setting. {advice}"
    if fault["type"] == "missing":
        return f"{place} is missing. Add it."
    message = str(fault["msg"]).removeprefix("Value error, ").replace("Input should", "it should")
    if fault["type"] != "value_error" and isinstance(fault["input"], (str, int, float)):
        message += f", not {fault['input']!r}"
    return f"{place}: {message.rstrip('.')}." if place else f"{message.rstrip('.')}."
