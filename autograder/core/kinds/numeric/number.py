"""One number, or any threshold inside a gap between data points."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, islice
from typing import Any

from autograder.core.formula.arithmetic import FAST, FLOAT_NOISE
from autograder.core.formula.reader import Unreadable, phrases
from autograder.core.formula.reader.readings import normalised, readings
from autograder.core.formula.reader.units import without_units
from autograder.core.formula.reader.working import members
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Gap, Number, Value, decimal_text, round_half_up, single
from autograder.core.kinds.base import NUMERALS, RIGHT, WRONG, Box, Handwritten, Kind, Match, Reading, Syntax
from autograder.core.kinds.numeric.near_misses import near_miss
from autograder.core.kinds.numeric.shared import (
    closed_form_of,
    has_decimals,
    is_finished,
    is_number,
    json_number,
    match_number,
    maths_in,
    notation_of,
    plain_reading,
    reading_of,
    valued,
    write_number,
)
from autograder.core.kinds.remarks import Remark
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import is_coarse_rounding

_FIGURES = r"[-+*/^(). 0-9−×÷√²³]*"
_ONLY_ARITHMETIC = lazy_pattern(rf"{_FIGURES}(?:sqrt\({_FIGURES})*")  # so it has no unit or phrase to look for
_GROUPED_BY_SPACES = lazy_pattern(r"[-+]?[1-9][0-9]{0,2}(?: [0-9]{3})+(?:[.,][0-9]+)?")
_THRESHOLD_TEST = lazy_pattern(r"[A-Za-z]\w* ?(?:<=?|>=?) ?(?=[^<>]*$)")
_TWO_ENDS = lazy_pattern(r"(?<![\w.])[0-9.]+.*(?:[,;<>≤≥…]|\.\.|\\[lg][et]|\b(?:to|and)\b).*[0-9]")
_ONE_NUMERAL = lazy_pattern(r"[-+]?[0-9]+(?:[.,][0-9]+)+")
_LONGEST_BARE = 40  # characters, of a bare decimal or fraction
_LONGEST_INTERVAL = 120  # characters; the search slows on more
_NOT_ONE = "It is a list or an interval, but this part needs one number. Give just one, such as 0.25."
_NOT_AN_INTERVAL = "This part needs one number, not an interval. Give any one value from inside your interval."
NUMBER_WORDS = dict(islice(phrases.NUMBER_WORDS.items(), 13))  # under the first rules, up to twelve
_SO_IN_WHOLE_NUMBERS = lazy_pattern(r"(?:so|hence|thus|i\.e\.)[^0-9]{1,30}([0-9]{1,12})[a-z ]{0,30}")  # 6.1 (so 6)
_RESTATED = lazy_pattern(r"([^ =]+) \(([^=]+)\)")


class NumberKind(Kind):
    by_value = True
    syntax = Syntax.NUMBER
    quiz = "numbers"
    words = NUMBER_WORDS
    counts = False  # "3 out of 10" is 3

    def hint(self, step: Step) -> str:
        if _asks_for_threshold(step):
            return f"one {'decimal or fraction' if step.spec.get('finished') else 'number'}, not an interval"
        return "a decimal or a fraction" if step.spec.get("finished") else "a number"

    def parse(self, text: str, step: Step) -> Reading:
        if len(text) <= _LONGEST_BARE and (bare := plain_reading(text)):
            return bare
        try:
            *working, last = members(self._in_figures(text, step))
            tree, value = self._number(last, step)
        except Unreadable:
            if _asks_for_threshold(step) and _is_interval(text):
                raise Unreadable(_NOT_AN_INTERVAL) from None
            raise
        if working and step.tolerance.get("exact") and has_decimals(tree):
            tree, value = self._before_rounding(working[-1], value, step) or (tree, value)
        return reading_of(tree, value, step)

    def _in_figures(self, text: str, step: Step) -> str:
        if step.rules < 2:
            return normalised(text)
        text = normalised(text) if _ONLY_ARITHMETIC.fullmatch(text) else self._without_words(text, step)
        both = _RESTATED.fullmatch(text) if " (" in text else None
        return self._restated(*both.groups(), step=step) or text if both else text

    def _without_words(self, text: str, step: Step) -> str:
        text = maths_in(text, step)
        if side := step.spec.get("bound"):
            text = phrases.without_bound(text, side)
        text = phrases.in_figures(text, counts=self.counts or step.spec.get("counts", False))
        return without_units(text, step.spec.get("units", ()))

    def _restated(self, *texts: str, step: Step) -> str | None:
        """The more exact form of a number that is given twice, as in "1/3 (33.3%)" or "0.247 (0.94 - 0.693)"."""
        try:
            forms = [(*self._number(text, step), text) for text in texts]
        except Unreadable:
            return None
        (tree, exact, text), (_, short, short_text) = sorted(forms, key=lambda form: _plainness(form[2]))
        if not _plainness(short_text):
            return None
        if exact != short and not (short * 10 % 1 and is_coarse_rounding(short, exact)):
            is_a_pair = _plainness(texts[0]) and _plainness(texts[1])
        elif _plainness(text) == _plainness(short_text) or not (is_finished(tree) or len(short_text.strip("-0.")) > 1):
            is_a_pair = True  # 3 (2 + 1) could as well be a product
        else:
            return text
        if is_a_pair:
            raise Unreadable("A number in brackets follows another. Give one number, or put * between them.")
        return None

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        whole = _SO_IN_WHOLE_NUMBERS.fullmatch(remark.words) if step.spec.get("bound") else None
        return abs(int(whole[1]) - reading.value) >= 1 if whole else super().offers_another(remark, reading, step)

    def _number(self, text: str, step: Step) -> tuple[Tree, Number]:
        text = self.words.get(text.lower(), text)
        if _GROUPED_BY_SPACES.fullmatch(text):
            text = text.replace(" ", "")
        if text[:1].isalpha() and (test := _THRESHOLD_TEST.match(text)) and _asks_for_threshold(step):
            text = text[test.end() :]
        if _is_bracketed_list(text):
            raise Unreadable(_NOT_ONE)
        refusal = None
        for found in valued(readings(text, notation_of(step))):
            if isinstance(found, Unreadable):
                refusal = found
            elif is_number(found[1]):
                return found
            elif text[:1].isalpha() and found[0][0] == "vec" and len(found[1]) == 1 and is_number(found[1][0]):
                return found[0][1], found[1][0]  # array([0.25])
        if "log" in text.lower() and not step.spec.get("log_base") and (either := self._in_any_base(text, step)):
            return either
        raise refusal or Unreadable(_NOT_ONE)

    def _in_any_base(self, text: str, step: Step) -> tuple[Tree, Number] | None:
        """Read logarithms whose base makes no difference, as in log(8)/log(2)."""
        try:
            found = [self._number(text, replace(step, spec={**step.spec, "log_base": base})) for base in ("e", "10")]
        except Unreadable:
            return None
        return found[0] if math.isclose(found[0][1], found[1][1], rel_tol=FLOAT_NOISE) else None

    def _before_rounding(self, text: str, rounded: Number, step: Step) -> tuple[Tree, Number] | None:
        """The exact side of "sqrt(2) = 1.414"."""
        try:
            tree, value = self._number(text, step)
        except Unreadable:
            return None
        return (tree, value) if value != rounded and is_coarse_rounding(rounded, value) else None

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if reading.value is target:
            return RIGHT
        if isinstance(target, Gap):
            inside = FAST.compare(target.low, reading.value) <= 0 and FAST.compare(reading.value, target.high) < 0
            return RIGHT if inside else WRONG
        match = match_number(reading.value, target, step)
        return near_miss(reading.value, target, step) if match is WRONG else match

    def write(self, value: Value, step: Step) -> str:
        if not isinstance(value, Gap):
            return closed_form_of(value, step) or write_number(value, step)
        text = write_number(value.midpoint, step)
        if value.low <= Fraction(text) < value.high:
            return text
        inside = (places for places in range(3, 60) if value.low <= round_half_up(value.midpoint, places) < value.high)
        return decimal_text(value.midpoint, next(inside, 60))

    def to_json(self, value: Value, step: Step) -> Any:
        return json_number(single(value))

    def outline(self, step: Step) -> Tree:
        return ["gap", 0, 1] if _asks_for_threshold(step) else 0

    def handwritten(self, step: Step) -> Handwritten:
        return Handwritten(alphabet=NUMERALS)

    def box(self, step: Step) -> Box:
        has_rule = _asks_for_threshold(step) or step.spec.get("finished")
        return Box("small", note=f"Give {self.hint(step)}." if has_rule else "")


def _plainness(text: str) -> int:
    """2 for a plain decimal or whole number, 1 for a percentage, and 0 for anything else."""
    found = re.fullmatch(r"-?[0-9]*\.?[0-9]+(%)?", text)
    return 0 if not found else 1 if found[1] else 2


def _is_bracketed_list(text: str) -> bool:
    """Whether brackets go round the whole text and hold a comma of their own. (3,9) is a pair, and never 3.9."""
    if "," not in text:
        return False
    text = text.lstrip("+- ")
    outer = len(text) - len(text.lstrip("([{< "))
    if not outer:
        return False
    depths = list(accumulate((letter in "([{<") - (letter in ")]}>") for letter in text))
    enclosing = min(depths[outer - 1 : len(text.rstrip(")]}>' "))], default=0)
    return enclosing > 0 and any(letter == "," and at == enclosing for letter, at in zip(text, depths, strict=True))


def _is_interval(text: str) -> bool:
    return len(text) <= _LONGEST_INTERVAL and not _ONE_NUMERAL.fullmatch(text) and bool(_TWO_ENDS.search(text))


def _asks_for_threshold(step: Step) -> bool:
    return any(isinstance(key, list) and key[0] == "gap" for key in step.key)
