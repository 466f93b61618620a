"""An order of lettered lines, right wherever each comes after those that it needs.

The key is one such order, with a row for each letter: the letter itself, and then those that it needs.
"""

from collections import Counter
from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Box, Handwritten, Match, NoField, Reading
from autograder.core.kinds.picked.letters import LETTERS_BESIDE, LetteredKind, letters_in, partly
from autograder.core.kinds.picked.options import options_of
from autograder.core.problem.model import Step


class OrderKind(LetteredKind):
    quiz = NoField("a quiz cannot check an order")

    def hint(self, step: Step) -> str:
        return f"all {len(options_of(step))} letters, first to last, separated by commas"

    def parse(self, text: str, step: Step) -> Reading:
        order = tuple(letters_in(text, step, len(options_of(step)), self.hint(step)).values())
        if repeated := [letter for letter, times in Counter(order).items() if times > 1]:
            raise Unreadable(f"It has {listing(repeated)} more than once. Give each letter once.")
        missing = [letter for letter in options_of(step) if letter not in order]
        return Reading(order, ", ".join(order) + (f" (without {listing(missing)})" if missing else ""))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        before: dict[str, set[str]] = {}
        for letter, *needs in target:
            before[letter] = {*needs, *(earlier for need in needs for earlier in before[need])}
        place = {letter: index for index, letter in enumerate(reading.value)}
        pairs = [(first, then) for then in place for first in before[then] if first in place]
        kept = sum(place[first] < place[then] for first, then in pairs)
        if kept == len(pairs) and len(place) == len(before):
            return RIGHT
        # A shuffle keeps as many pairs as it breaks.
        share = Fraction(2 * kept - len(pairs), sum(map(len, before.values())) or 1) * len(place) / len(before)
        faults = ["Some lines are missing."] * (len(place) < len(before))
        faults += ["A line comes before another line that it uses."] * (kept < len(pairs))
        return partly(share, " ".join(faults), step)

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(row[0] for row in value)

    def handwritten(self, step: Step) -> Handwritten:
        letters, note = options_of(step), "Write one letter in each box, from first to last."
        return Handwritten(1, len(letters), ", ".join(["{}"] * len(letters)), "".join(letters), width=10, note=note)

    def box(self, step: Step) -> Box:
        return Box("wide", below=len(options_of(step)) > LETTERS_BESIDE, note="Write the letters from first to last.")
