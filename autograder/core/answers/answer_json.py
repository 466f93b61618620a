"""An answer file in JSON, as names and the text of their answers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from autograder.core.errors import StudentError
from autograder.core.patterns import lazy_pattern

MAX_DEPTH = 20
_SHAPE = 'Write it as {"student": "...", "variant": "...", "answers": {"1a": "0.971"}}.'
_START = lazy_pattern(r"""(?:\s|//.*\n|#.*\n)*(?:\[\s*)?\{\s*(?:["“'}#/]|$)""")
# JSON as people write it by hand or print it from Python. Proper strings match first, and are kept.
_PIECE = lazy_pattern(
    r"""(?P<kept>"(?:\\.|[^"\\])*"?)|'(?P<single>[^'\n]*)'|“(?P<curly>[^“”\n]*)”|(?P<none>\bNone\b)"""
    r"|(?://|#).*|,(?=\s*[}\]])"
)


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def read_json_entries(text: str, name: str) -> list[tuple[str, str]]:
    """Names with their answers, in order and with repeats. Numbers keep the digits that were typed."""
    try:
        # An object becomes a tuple of pairs, where a dict would hide a repeated name.
        document = json.loads(
            _PIECE.sub(_mended, text),
            object_pairs_hook=tuple,
            parse_float=str,
            parse_int=str,
            parse_constant=str,
            strict=False,
        )
        if _depth(document) > MAX_DEPTH:
            raise RecursionError
    except json.JSONDecodeError as error:
        raise StudentError(f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). {_SHAPE}") from None
    except RecursionError:
        raise StudentError(f"{name} is nested more than {MAX_DEPTH} levels deep. {_SHAPE}") from None
    if isinstance(document, tuple) and {"cells", "nbformat"} <= dict(document).keys():
        raise StudentError(f"{name} is a Jupyter notebook. Copy the answers into answers.txt, and use that.")
    if isinstance(document, list) and len(document) == 1 and _record(document[0]) is None:
        document = document[0]
    return [(_whole(key), _whole(answer)) for key, answer in _entries(document, "", name)]


def _mended(piece: re.Match[str]) -> str:
    quoted = piece["single"] if piece["single"] is not None else piece["curly"]
    if quoted is not None:
        return json.dumps(quoted)
    return piece["kept"] or ("null" if piece["none"] else "")


def _entries(group: Any, prefix: str, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(group, list):
        records = [_record(item) for item in group]
        group = tuple(records) if all(records) else None
    if not isinstance(group, tuple):
        raise StudentError(f"{name} does not pair each label with its answer. {_SHAPE}")
    for key, value in group:
        if not prefix and key.casefold() in ("answers", "parts") and isinstance(value, tuple | list):
            yield from _entries(value, "", name)
        elif not prefix and key.isdigit() and isinstance(value, tuple):
            yield from _entries(value, f"{key}.", name)
        else:
            yield prefix + key, _as_typed(value)


def _record(item: Any) -> tuple[str, Any] | None:
    """The name and answer of an object such as {"label": "1a", "answer": 2}."""
    fields = {key.casefold(): value for key, value in item} if isinstance(item, tuple) else {}
    key = fields.get("label") or fields.get("id") or fields.get("part")
    if not isinstance(key, str) or not fields.keys() & {"answer", "value"}:
        return None
    return key, fields.get("answer", fields.get("value"))


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_as_typed(item) for item in value)}]"
    if isinstance(value, tuple):
        return "{" + ", ".join(f"{key}: {_as_typed(item)}" for key, item in value) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()


def _depth(value: Any) -> int:
    if isinstance(value, tuple):
        value = [item for _, item in value]
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _whole(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can spell but which could not be stored or printed."""
    return text.encode("utf-8", "replace").decode("utf-8")
