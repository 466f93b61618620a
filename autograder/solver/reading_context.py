"""Derive what the reader needs to know of each part, since it sees neither the statement nor the key.

That is its units, whether it is a bound, and what "unchanged" stands for. What the author declares stands. A prompt
gives only the units that it names: instructors reword prompts, so nothing may hang on how one is phrased.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from autograder.core.copying import replace
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.reader import Unreadable, read_formula
from autograder.core.formula.reader.phrases import NUMBER_WORDS
from autograder.core.formula.reader.units import PERCENT, SCALING, unit_named, units_among, without_rivals
from autograder.core.formula.text import INLINE_MATHS
from autograder.core.formula.tree import ENTRYWISE, WRAPPERS, Tree, names_in, tree_of
from autograder.core.formula.values import Undefined, Value, number_text, numbers_in, shape_of, single
from autograder.core.kinds import kind_of
from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.model import Step
from autograder.solver.work import Work

_MATHS = re.compile(rf"(?<!\\){INLINE_MATHS}")
_WORDS_IN_MATHS = re.compile(r"\\(?:text|mathrm)\s*\{([^{}]*)\}")
_UNIT = r"°[CF]?|[^\W\d_]+"
_UNIT_PLACES = re.compile(
    rf"(?:[0-9] ?|\b(?:in|per|of|many|square|cubic) |(?<=[^\W\d_]) \(|(?<=[^\W\d_]{{2}})/)(?=({_UNIT})(?!-))|([$€£¥₹])",
    re.I,
)
_COUNTED = re.compile(
    rf"(?:[0-9]|\b(?:{'|'.join(NUMBER_WORDS)}|many|number of)) (?=([a-z]{{3,}})(?: ([a-z]{{3,}}))?)", re.I
)
_PLURAL = re.compile(r"\w{2,}[^sui]s|people|children|men|women|mice")
_VERBS = {"does", "gives", "has", "was", "goes", "means", "equals", "shows", "times", "less", "always", "predicts"}
_OWN_CHANGE = re.compile("same|change|ditto|update", re.IGNORECASE)
_LOG_UNITS = {"2": "bit", "e": "nat", "10": "hartley"}
_units_among = lru_cache(maxsize=1024)(units_among)


def with_reading_context(steps: Sequence[Step], statement: Sequence[Block], work: Work) -> list[Step]:
    """Add the derived settings to the spec of each part that is asked."""
    context = _Context(steps, statement, work)
    return [
        replace(step, spec=context.of(step) | step.spec) if step.label and step.rules >= 2 else step for step in steps
    ]


class _Context:
    def __init__(self, steps: Sequence[Step], statement: Sequence[Block], work: Work) -> None:
        self._work = work
        self._steps = {step.id: step for step in steps}
        self._values = {name: single(values[0]) for name, values in work.valid.items()}
        self._tables = [block for block in statement if isinstance(block, Table)]
        headings = (cell for table in self._tables for cell in (*table.header, table.caption))
        self._text = " . ".join([*(block for block in statement if isinstance(block, str)), *headings, *work.stated])
        cells = " . ".join(cell for table in self._tables for row in table.rows for cell in row)
        self._measures = _measures(f"{self._text} . {cells}")
        self._nouns = _nouns(self._text)
        self._numerals = set(re.findall(r"[0-9]+(?:\.[0-9]+)?", f"{self._text} {cells}"))

    def of(self, step: Step) -> dict[str, Any]:
        key = self._values[step.id]
        if kind_of(step).by_hand:
            return {}
        found = self._repeats(step)
        if isinstance(key, frozenset) and not step.spec.get("options"):
            found["rows"] = self._rows(step)
        elif list(numbers_in(key)) and not step.spec.get("options"):
            found["units"] = self._units(step)
            id_words = re.findall("[a-z]+", step.id.lower())
            if not isinstance(key, tuple) and "bound" in id_words:
                found["bound"] = "lower" if "lower" in id_words else "upper"
        return {name: value for name, value in found.items() if value}

    def _units(self, step: Step) -> list[str]:
        """The prompt's units of measure or else the statement's, and the things that the statement counts."""
        named = _units_among(tuple(step.prompt.split()))
        own = [unit for unit in named if unit != PERCENT]
        implied = [_LOG_UNITS[base]] if (base := step.spec.get("log_base")) else []
        usual = self._measures or implied
        others = [
            unit for unit in without_rivals(usual) if len(without_rivals([unit, *own])) > len(without_rivals(own))
        ]
        # An author who asks for a percentage may still have written the key as a share.
        in_percent = PERCENT in named and any(not -1 <= each <= 1 for each in numbers_in(self._values[step.id]))
        return sorted({*without_rivals(own), *others, *self._nouns, *[PERCENT] * in_percent})

    def _repeats(self, step: Step) -> dict[str, Any]:
        """Find what "unchanged" means: the box before this one in its run, or else the value that it updates."""
        if any(_OWN_CHANGE.search(str(option)) for option in step.spec.get("options", ())):
            return {}
        before = self._work.askable[: self._work.askable.index(step.id)]
        run = [name for name in before if _stem(name) == _stem(step.id) and self._is_like(name, step)]
        is_update = bool(re.search(r"(?<![0-9])1$", step.id) or step.spec.get("update"))
        old = _updated(step.formula, is_update)
        if not run and isinstance(old, list) and old[0] == "ref" and self._is_like(old[1], step):
            run = [old[1]]
        if run:
            return {"previous": run[-1] in self._steps and self._steps[run[-1]].label}
        if old is None or names_in(old, "ref") or names_in(old, "var"):
            return {}
        start = evaluate(old)
        # worksheet.json will hold it, so it must be a value that the sheet prints.
        numerals = {each for number in numbers_in(start) for each in number_text(number).lstrip("-").split("/")}
        is_printed = numerals and numerals <= {"0", *self._numerals}
        return (
            {"start": plain(tree_of(start))}
            if is_printed and shape_of(start) == shape_of(self._values[step.id])
            else {}
        )

    def _is_like(self, name: str, step: Step) -> bool:
        other = self._work.steps[name]
        is_same_kind = (other.kind, other.spec.get("options")) == (step.kind, step.spec.get("options"))
        # The length of a feature map is part of its answer.
        return is_same_kind and (
            not kind_of(step).by_value or shape_of(self._values[name]) == shape_of(self._values[step.id])
        )

    def _rows(self, step: Step) -> list[list[float]]:
        """The numbers in each row of the table whose rows a set names, which a student may give in their place."""
        for table in self._tables:
            numbered = [row[0].strip("$") for row in table.rows] == [str(at + 1) for at in range(len(table.rows))]
            if numbered and self._values[step.id] <= set(range(1, len(table.rows) + 1)):
                return [list(_numbers_in_cells(row[1:])) for row in table.rows]
        return []


def _numbers_in_cells(cells: Sequence[str]) -> Iterator[float]:
    for cell in cells:
        with suppress(Unreadable, Undefined):
            value: Value = (
                int(text) if re.fullmatch("[-+]?[0-9]{1,9}", text := cell.strip("$")) else evaluate(read_formula(cell))
            )
            yield from map(float, numbers_in(value))


@lru_cache(maxsize=256)
def _prose(markdown: str) -> str:
    """The words of some Markdown. Maths becomes a 0, followed by any words in it, so that "$72$ kg" has a unit."""
    markdown = re.sub(r"\^\{?\\circ\}?\$? ?(?:\\\w+\{)?([CF])\}?\$?", r"$ °\1", markdown)

    def words(maths: re.Match[str]) -> str:
        return " ".join(["0", *_WORDS_IN_MATHS.findall(maths[0]), *re.findall(r"\\([$%])", maths[0])])

    return " ".join(_MATHS.sub(words, markdown.replace("$$", "$")).replace("\\", "").replace("~", " ").split())


def _measures(markdown: str) -> list[str]:
    words = map("".join, _UNIT_PLACES.findall(_prose(markdown)))
    units = [unit for word in words if (unit := unit_named(word))]
    return units + ["degree"] * any(unit.startswith("°") for unit in units)


def _nouns(markdown: str) -> set[str]:
    """The things that the text counts, with any adjective: "12 spam emails" gives both words."""
    found = set()
    for pair in _COUNTED.findall(_prose(markdown).lower()):
        last = next((at for at, word in enumerate(pair) if _PLURAL.fullmatch(word) and word not in _VERBS), -1)
        found.update(pair[: last + 1])
    changing = {"and", "the", "more", "fewer", "less", "plus", "minus", "times", "squared", "negative", "not", "half"}
    return {word for word in found - changing - NUMBER_WORDS.keys() if not unit_named(word) and not SCALING.match(word)}


@lru_cache(maxsize=4096)
def _stem(name: str) -> str:
    """What the ids of one run share: `w` for `w.2`, `w3` and `w`."""
    return re.sub(r"[._-]?[0-9]+$", "", name)


def _updated(tree: Tree, is_update: bool) -> Tree | None:
    """The old value in a formula that adds to it. Unless the part `is_update`, one branch must leave it as it is."""
    tree = _unwrapped(tree)
    name = tree[0].removeprefix(ENTRYWISE) if isinstance(tree, list) else ""
    if name == "when":
        branches = [_unwrapped(branch) for branch in tree[2:]]
        olds = [_updated(branch, True) for branch in branches]
        return next((old for old in olds if old is not None and (is_update or old in branches)), None)
    if name not in ("add", "sub") or not is_update:
        return None
    old = _unwrapped(tree[1])
    return old if not isinstance(old, list) or old[0] in ("ref", "given", "vec", "num", "neg") else None


def _unwrapped(tree: Tree) -> Tree:
    while isinstance(tree, list) and tree[0] in (*WRAPPERS, "any_of"):
        tree = tree[1 if tree[0] == "any_of" else -1]
    return tree
