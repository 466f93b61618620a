"""A letter for each numbered item. The step's `variables` are the items' numbers."""

import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Box, Control, Match, Reading
from autograder.core.kinds.picked.letters import LETTERS_BESIDE, LetteredKind, letters_in, partly
from autograder.core.kinds.picked.options import box_for
from autograder.core.problem.model import Step


class MatchingKind(LetteredKind):
    scoring = "Matching questions earn partial credit, but giving every item the same letter earns none."
    former_scoring = "In matching, part marks start above what one letter, repeated, would get."
    quiz = "grid"

    def hint(self, step: Step) -> str:
        return f"a letter for each of {listing(list(step.spec['variables']))}, in that order, separated by commas"

    def parse(self, text: str, step: Step) -> Reading:
        count = len(step.spec["variables"])
        places = letters_in(text, step, count, self.hint(step))
        if len(places) != count and not re.search("[0-9]", fold(text)):
            raise Unreadable(f"There are {count} items. Give a letter for each, or number those you give: 1-A, 3-B.")
        value = tuple(places.get(number, "") for number in range(1, count + 1))
        return Reading(value, ", ".join(f"{number}-{letter}" for number, letter in places.items()))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        hits = sum(typed == key for typed, key in zip(reading.value, target, strict=True))
        if hits == len(target):
            return RIGHT
        free = max(Counter(target).values())  # what one letter, repeated, can get
        share = Fraction(hits - free, len(target) - free or 1)
        return partly(share, "Partly right." if share > 0 else "", step)

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(value)

    def box(self, step: Step) -> Box:
        return Box("wide", below=True) if len(step.spec["variables"]) > LETTERS_BESIDE else box_for(step)

    def control(self, step: Step) -> Control:
        return Control("grid", tuple(step.spec["variables"]))

    def from_cells(self, cells: Mapping[int, str]) -> str:
        return ", ".join(f"{number}-{letter}" for number, letter in cells.items())
