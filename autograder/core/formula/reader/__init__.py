"""The reader of typed maths. It takes the whole text or refuses it, and never runs it as code.

Text passes through `characters` (Unicode), `latex`, `tokens` and `parser`. For a student's answer, `working` first
sets aside labels, working and units.
"""

from autograder.core.formula.reader.formulas import read_condition, read_formula
from autograder.core.formula.reader.limits import Unreadable

__all__ = ["Unreadable", "read_condition", "read_formula"]
