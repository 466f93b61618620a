"""Read `submission_metadata.yml`, which says who made each submission in Gradescope's download, and how it fared."""

import json
import math
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from autograder.core.answers.decoding import decode
from autograder.core.errors import StaffError
from autograder.core.rules.reported import LEDGER, EarlierUpload, Reported
from autograder.release.intake.times import read_time

METADATA = "submission_metadata.yml"
_MAX_DEPTH = 100
_SAME_UPLOAD = timedelta(seconds=1)  # the download and the autograder may be given a time to different precision


class Listed(NamedTuple):
    """One submission in the list."""

    folder: str
    submitters: list[tuple[str, str, str]]  # each one's email, student id and name
    time: datetime | None
    reported: Reported | None
    recovered: list[tuple[datetime, bytes]]  # earlier attempts that our bundle handed on, each as an answer file


def read_metadata(data: bytes, zone: tzinfo | None = None) -> Iterator[Listed]:
    for folder, details in _load(data).items():
        if not (fields := _mapping(details)):
            continue
        people = map(_mapping, _sequence(fields.get("submitters")))
        submitters = [(_text(each, "email"), _text(each, "sid"), _text(each, "name")) for each in people]
        time, score = _upload(fields, zone)
        # A student may make an old submission the active one, and what came after it then has no bearing.
        history = (_upload(_mapping(each), zone) for each in _sequence(fields.get("history")))
        earlier = tuple(each for each in history if not (each.at and time) or each.at < time)
        reported = Reported(score, earlier) if earlier or score is not None else None
        yield Listed(str(folder), submitters, time, reported, list(_recovered(fields, earlier)))


def _upload(fields: dict[str, Any], zone: tzinfo | None) -> EarlierUpload:
    try:
        score = float(_text(fields, "score") or _text(_mapping(fields.get("results")), "score"))
    except ValueError:
        score = math.nan
    return EarlierUpload(read_time(_text(fields, "created_at"), zone), score if math.isfinite(score) else None)


def _recovered(fields: dict[str, Any], earlier: tuple[EarlierUpload, ...]) -> Iterator[tuple[datetime, bytes]]:
    """The earlier attempts in the bundle's ledger. Gradescope does not promise to pass it back."""
    ledger = _mapping(_mapping(_mapping(fields.get("results")).get("extra_data")).get(LEDGER))
    times = [each.at for each in earlier if each.at]
    for attempt in map(_mapping, _sequence(ledger.get("kept"))):
        made, answers = read_time(_text(attempt, "time")), attempt.get("answers")
        at = made and min(times, key=lambda time: abs(time - made), default=None)
        if at and made and abs(at - made) < _SAME_UPLOAD and _mapping(answers):
            yield at, json.dumps({"variant": _text(attempt, "variant"), "answers": answers}, indent=1).encode("ascii")


def _load(data: bytes) -> dict[Any, Any]:
    import yaml  # only Gradescope's downloads need it

    # The base loader builds nothing but strings, lists and dicts, so an id keeps its leading zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    text = decode(data, METADATA)
    document = None
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # the C loader would overflow its stack on deep nesting
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                break
        else:
            document = yaml.load(text, loader)
    except yaml.YAMLError:
        pass
    if not isinstance(document, dict):
        raise StaffError(
            "Gradescope's list of submitters is damaged, so each file was placed by its own student: line, "
            "and has no time. Export the submissions again."
        )
    return document


def _mapping(value: Any) -> dict[str, Any]:
    """A mapping's entries without the colon that Ruby puts before a key. Anything else has none."""
    return {str(key).lstrip(":"): each for key, each in value.items()} if isinstance(value, dict) else {}


def _sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) and value not in ("null", "~") else ""
