"""A product of conditional probabilities of a part's options, such as P(A) P(B | A).

Two products are the same if they are equal for every distribution. Since P(X | Y) is P(X, Y) / P(Y), that is when each
marginal has the same power in both.
"""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.tex import BREAK
from autograder.core.formula.text import listing, tex_text
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, WRONG, Box, Kind, Match, NoField, Reading
from autograder.core.kinds.picked.options import options_of, spellings_of
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

_FACTOR = lazy_pattern(r"[\s*×·⋅∙•.,x]*(?:P|Pr|Prob)\s*[(\[{]([^()\[\]{}]*)[)\]}]", re.IGNORECASE)
_GIVEN = lazy_pattern(r"[|∣│]|\\(?:mid|vert)\b|\bgiven\b")
_AND = lazy_pattern(r"[,;&∧∩]|\band\b")
_TEX_NOISE = lazy_pattern(r"\\(?:left|right|cdot|times|quad)\b|\\[,;! ]|\\(?=Pr)|\$")
_Factor = tuple[tuple[str, ...], tuple[str, ...]]  # the variables before the bar, and those after it


class FactorisationKind(Kind):
    rounded = may_be_approximate = False
    quiz = NoField("a quiz cannot check a product of probabilities")

    def hint(self, step: Step) -> str:
        return "a product of probabilities, written like P(X) P(Y | X, Z)"

    def parse(self, text: str, step: Step) -> Reading:
        check_length(text)
        written = _written(_factors(text, step))
        return Reading(written, written)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        typed = _factors(reading.value, step)
        powers = _powers(typed)
        if powers == _powers(_factors(target, step)):
            return RIGHT
        if powers == {frozenset(options_of(step)): 1}:
            return Match(Fraction(0), "This is true of every distribution. Use the independences to simplify it.")
        if Counter(name for names, _ in typed for name in names) != Counter(options_of(step)):
            return Match(Fraction(0), "Each variable should be to the left of the bar in exactly one factor.")
        return WRONG

    def slip(self, value: Value, step: Step) -> Value:
        factors = _factors(value, step)
        return _written(factors[:-1] or factors * 2)

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        try:
            fits = all(isinstance(key, str) and _factors(key, step) for key in keys)
        except Unreadable:
            fits = False
        return "" if fits else 'is a factorisation. Give it text such as "P(A) P(B | A)", and its variables as options.'

    def box(self, step: Step) -> Box:
        return Box("wide", below=True)

    def tex(self, typed: str, step: Step) -> str:
        def listed(names: Sequence[str]) -> str:
            return ", ".join(name if len(name) == 1 else tex_text(name) for name in names)

        factors = (
            r" \mid ".join(map(listed, filter(None, each))) for each in _factors(self.read(typed, step).value, step)
        )
        return rf"\,{BREAK}".join(f"P({each})" for each in factors)


def _written(factors: Sequence[_Factor]) -> str:
    return " ".join(f"P({' | '.join(', '.join(side) for side in factor if side)})" for factor in factors)


def _powers(factors: Sequence[_Factor]) -> dict[frozenset[str], int]:
    powers = Counter(frozenset(names + conditions) for names, conditions in factors)
    powers.subtract(frozenset(conditions) for _, conditions in factors)
    return {marginal: power for marginal, power in powers.items() if marginal and power}


def _factors(text: str, step: Step) -> list[_Factor]:
    """Read the product after the last equals sign."""
    tidied = _TEX_NOISE.sub(" ", re.sub(r"\\(?:text|mathrm|mathbb)\{([^{}]*)\}", r"\1", fold(text)))
    rest = re.split(r"=(?![^()]*\))", tidied)[-1].strip().rstrip(".")
    factors: list[_Factor] = []
    while rest or not factors:
        if not (found := _FACTOR.match(rest)) or len(sides := _GIVEN.split(found[1])) > 2:
            raise Unreadable(
                f"{quoted(text.strip())} is not a product of probabilities. Write it like P(X) P(Y | X, Z)."
            )
        factors.append((_variables(sides[0], step), _variables(sides[1], step) if len(sides) == 2 else ()))
        rest = rest[found.end() :]
    return factors


def _variables(text: str, step: Step) -> tuple[str, ...]:
    """Read names that have commas or spaces between them, or single letters that have nothing."""
    known, names = spellings_of(step), list[str]()
    for piece in map(str.strip, _AND.split(text)):
        for words in ([piece], piece.split(), list(piece)):
            if (found := [name for name in map(known.spelled, words) if name]) and len(found) == len(words):
                names += found
                break
        else:
            fault = f"{quoted(piece)} is not one of the variables" if piece else "A variable is missing"
            raise Unreadable(f"{fault}. Use {listing(options_of(step))}, with no values.")
    return tuple(dict.fromkeys(names))
