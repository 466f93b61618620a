"""All the options that apply. Ticking every one of them earns nothing."""

from fractions import Fraction

from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Box, Match, Reading, Syntax
from autograder.core.kinds.picked.letters import LETTERS_BESIDE, partly
from autograder.core.kinds.picked.options import box_for, option_text, options_of
from autograder.core.kinds.picked.sets import SetKind
from autograder.core.problem.model import Step


class SelectionKind(SetKind):
    guessable = True
    scoring = "In “select all that apply” questions, each correct option earns credit and each wrong one loses some."
    former_scoring = (
        "Where several may apply, you earn the share of the right options that you pick, less the share of "
        "the wrong ones."
    )
    syntax = Syntax.VALUE

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        right = {option_text(member, step) for member in target}
        if reading.value == right:
            return RIGHT
        wrong = set(options_of(step)) - right
        found = Fraction(len(reading.value & right), len(right) or 1)
        share = found - Fraction(len(reading.value & wrong), len(wrong) or 1)
        return partly(share, "Partly right." if share > 0 else "", step)

    def box(self, step: Step) -> Box:
        return Box("wide", below=True) if len(options_of(step)) > LETTERS_BESIDE else box_for(step)
