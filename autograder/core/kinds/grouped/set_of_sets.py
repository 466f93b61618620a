"""A set of sets, such as the frequent itemsets. Neither the sets nor their members have an order.

The step's `members` lists the words or whole numbers that may appear, and its `size` says how many each set has.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from math import ceil
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.tex import value_tex
from autograder.core.formula.tree import in_order
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Box, Control, Handwritten, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.grouped.shared import NOTHING, groups_in, members_called, tidied
from autograder.core.problem.model import Step

_NAME = re.compile(r"[^\W\d][^{}\[\](),;:=\n]{0,40}(?:=|:(?! *[0-9]+ *(?:[,;\n]|$)))\s*")  # L2 =
_COUNT = re.compile(r" *: *[0-9]+(?= *(?:[,;}\n]|$))|(?<=\}) *\([0-9]+\)")  # {A, B}: 4
_CHARACTERS_A_ROW, _MOST_ROWS = 50, 3


class SetOfSetsKind(Kind):
    rounded = may_be_approximate = False
    syntax = Syntax.BLOCK
    quiz = NoField("a quiz cannot check a list of sets")
    public_spec = (*Kind.public_spec, "members", "size")

    def hint(self, step: Step) -> str:
        size = step.spec.get("size", 2)
        first, second = (", ".join(letters[: min(size, 3)]) for letters in ("abc", "abcdef"[min(size, 3) :]))
        more = ", ..." * (size > 3)
        return f"sets in braces, {{{first}{more}}}, {{{second}{more}}}, ...; or none"

    def parse(self, text: str, step: Step) -> Reading:
        text = tidied(text)
        text = _COUNT.sub("", text[name.end() :] if (name := _NAME.match(text)) else text)
        try:
            sets = self._sets(text, step)
        except Unreadable:
            if not NOTHING.fullmatch(text.strip("$")):
                raise
            sets = []
        value = frozenset(frozenset(each) for each in sets if each)
        return Reading(value, self.write(value, step))

    def _sets(self, text: str, step: Step) -> list[list[Value]]:
        groups = groups_in(list(members_called(tuple(step.spec.get("members", ()))).tokens(text)))
        first, size = groups.found[0], step.spec.get("size")
        if not first and not groups.is_bracketed:
            raise Unreadable(f"This part needs {self.hint(step)}.")
        if groups.is_flat and size == 1:
            return [[member] for member in first]
        if groups.is_flat and not groups.is_bracketed and len(first) not in (1, size):
            raise Unreadable("It is not clear which belong together. Give each set its own braces: {1, 2}, {1, 3}.")
        return groups.found

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        missed, extras = target - reading.value, reading.value - target
        if not missed and not extras:
            return RIGHT
        share = Fraction(max(0, len(target) - len(missed) - len(extras)), len(target) or 1)
        if (size := step.spec.get("size")) and any(len(each) != size for each in extras):
            return Match(share, f"Each set here has {size} member{'s' * (size > 1)}.")
        faults = ["a set is missing"] * bool(missed) + ["a set does not belong"] * bool(extras)
        return Match(share, f"Partly right: {' and '.join(faults)}." if share else "")

    def write(self, value: Value, step: Step) -> str:
        return ", ".join("{" + ", ".join(map(str, in_order(each))) + "}" for each in in_order(value)) or "{}"

    def to_json(self, value: Value, step: Step) -> Any:
        return [[each if isinstance(each, str) else int(each) for each in in_order(one)] for one in in_order(value)]

    def slip(self, value: Value, step: Step) -> Value:
        if value:
            return value - {in_order(value)[0]}
        members = step.spec.get("members", range(1, 10))[: step.spec.get("size", 1)]
        return frozenset([frozenset(each if isinstance(each, str) else Fraction(each) for each in members)])

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        if not all(isinstance(key, frozenset) and all(isinstance(each, frozenset) for each in key) for key in keys):
            return "needs a set of sets as its answer"
        known = step.spec.get("members")
        members = (member for key in keys for each in key for member in each)
        if not all(each in known if known else not isinstance(each, str) and not each % 1 for each in members):
            return "needs `members`, a list of every word or whole number that its sets may hold"
        return ""

    def handwritten(self, step: Step) -> Handwritten:
        return Handwritten(note="Put each set in braces, or write “none”.")

    def box(self, step: Step) -> Box:
        """Room for a list as long as the members allow, so that its size says nothing of the key."""
        members = step.spec.get("members", range(6))
        length = sum(len(str(each)) + 4 for each in members) * min(step.spec.get("size", 2), 2) ** 2
        rows = min(ceil(length / _CHARACTERS_A_ROW), _MOST_ROWS)
        return Box("wide", rows, below=True)

    def control(self, step: Step) -> Control:
        return Control("lines")

    def tex(self, typed: str, step: Step) -> str:
        value = self.read(typed, step).value
        return value_tex(value) if value else r"\text{none}"
