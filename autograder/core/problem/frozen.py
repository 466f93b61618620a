"""Problems and sheets as versioned JSON.

A sheet is stored in three layers, so that a reader can stop after those that it needs:

    OUTLINE    the parts, with their prompts, points and keys: enough to list and compare answers
    WORKING    each step's formula and named mistakes: with the outline, enough to mark
    PAGES      the statements, reasons, hints, tables and figures
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from autograder.core.copying import replace
from autograder.core.errors import StaffError
from autograder.core.formula.values import fraction
from autograder.core.problem.migration import from_format_1
from autograder.core.problem.model import Cell, Hint, Problem, Roles, Sheet, Step

FORMAT = 3
OUTLINE, WORKING, PAGES = 1, 2, 3
# The layer of each field of a problem or a step that is not in the outline.
_LAYER_OF = {
    **dict.fromkeys(("formula", "mistakes"), WORKING),
    **dict.fromkeys(("statement", "whole_statement", "explanation", "stated", "roles"), PAGES),
    **dict.fromkeys(("why", "hint", "cell", "blocks"), PAGES),
}
_OPENING = f'{{"format":{FORMAT},"layers":['
_BLANK_STEP = Step("", "", None, [None], None)
_Json = dict[str, Any]
_Codec = tuple[Callable[[Any], Any], Callable[[Any], Any]]


def _blocks_to_json(blocks: Any) -> Any:
    from autograder.core.problem.blocks import block_to_json

    return block_to_json(blocks)


def _blocks_from_json(stored: Any) -> Any:
    """Read blocks, or any lists within lists. Marking meets none, and so does not wait for their module to load."""
    if not isinstance(stored, (list, dict)) or not stored:
        return () if stored == [] else stored
    from autograder.core.problem.blocks import block_from_json

    return block_from_json(stored)


def _record(kind: type) -> _Codec:
    return (
        lambda record: {
            name: each if type(each) is str else _blocks_to_json(each) for name, each in vars(record).items()
        },
        lambda stored: kind(**{name: _blocks_from_json(value) for name, value in stored.items()}),
    )


# How to write and read each field of a step or a problem that is not JSON as it stands.
_CODECS: dict[str, _Codec] = {
    **dict.fromkeys(("statement", "whole_statement", "explanation", "blocks"), (_blocks_to_json, _blocks_from_json)),
    **dict.fromkeys(("stated", "warnings", "unset_conventions"), (list, tuple)),
    **dict.fromkeys(("points", "follow_through", "repeated_mistake"), (str, fraction)),
    "hint": _record(Hint),
    "cell": _record(Cell),
    "roles": _record(Roles),
    "steps": (
        lambda steps: [*map(_step_to_json, steps)],
        lambda steps: tuple([replace(_BLANK_STEP, **_read(step)) for step in steps]),
    ),
    "alternatives": (lambda each: [*map(problem_to_json, each)], lambda each: tuple(map(problem_from_json, each))),
}


def _written(fields: _Json) -> _Json:
    return {name: _CODECS[name][0](value) if name in _CODECS else value for name, value in fields.items()}


def _read(stored: _Json) -> _Json:
    fields = dict(stored)
    for name in fields.keys() & _CODECS.keys():
        fields[name] = _CODECS[name][1](fields[name])
    return fields


def _step_to_json(step: Step) -> _Json:
    fields = vars(step)
    return _written({name: fields[name] for name, usual in vars(_BLANK_STEP).items() if fields[name] != usual})


def problem_to_json(problem: Problem) -> _Json:
    return _written({name: getattr(problem, name) for name in Problem.__dataclass_fields__})


def problem_from_json(stored: _Json) -> Problem:
    return Problem(**_read({"statement": [], **stored}))


def sheet_to_json(sheet: Sheet, depth: int = PAGES) -> _Json:
    split = [_split(problem_to_json(problem)) for problem in sheet.problems]
    outline, working, pages = ({"problems": [each[index] for each in split]} for index in range(PAGES))
    heading = {name: value for name, value in vars(sheet).items() if name not in ("problems", "passages")}
    pages["passages"] = _blocks_to_json(sheet.passages)
    return {"format": FORMAT, "layers": [heading | outline, working, pages][:depth]}


def _split(stored: _Json) -> list[_Json]:
    """Share out the fields of a problem or a step among the layers."""
    layers: list[_Json] = [stored, {}, {}]
    for name, layer in _LAYER_OF.items():
        if name in stored:
            layers[layer - 1][name] = stored.pop(name)
    if "steps" in stored:
        for share, steps in zip(layers, zip(*map(_split, stored["steps"]), strict=True), strict=True):
            share["steps"] = list(steps)
    return layers


def _joined(first: _Json, *later: _Json) -> _Json:
    """Put the layers of a sheet, a problem or a step together again."""
    joined = dict(first)
    for layer in later:
        joined.update(layer)
    for name in ("problems", "steps"):
        if later and name in first:
            joined[name] = [_joined(*each) for each in zip(*(layer[name] for layer in (first, *later)), strict=True)]
    return joined


def sheet_from_json(stored: _Json) -> Sheet:
    if (version := stored["format"]) > FORMAT:
        raise StaffError("This sheet was issued by a newer version of autograder. Upgrade to open it.")
    if version > 2:
        return _from_layers(stored["layers"])
    sheet = _from_layers([{name: value for name, value in stored.items() if name != "format"}])
    return replace(sheet, problems=tuple(map(from_format_1, sheet.problems))) if version == 1 else sheet


def _from_layers(layers: Sequence[_Json]) -> Sheet:
    fields = _joined(*layers)
    problems, passages = fields.pop("problems"), fields.pop("passages", [])
    return Sheet(**fields, problems=tuple(map(problem_from_json, problems)), passages=_blocks_from_json(passages))


def sheet_text(sheet: Sheet) -> str:
    return json.dumps(sheet_to_json(sheet), separators=(",", ":"), check_circular=False)


def read_sheet(text: str, depth: int = PAGES) -> Sheet:
    """Read a sheet's text down to a layer. What lies below may be left empty."""
    if not (text.startswith(_OPENING) and text.endswith("]}")):  # an older format, or a file that was cut short
        return sheet_from_json(json.loads(text))
    layers, at = [], len(_OPENING)
    for _ in range(depth):
        layer, end = json.JSONDecoder().raw_decode(text, at)
        layers.append(layer)
        at = end + len(",")
    return _from_layers(layers)
