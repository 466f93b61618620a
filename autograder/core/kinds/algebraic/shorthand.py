"""Rewrite what students write in a derivation as plain arithmetic: sums, bars, factorials and a part's own names."""

import math
import re
from collections.abc import Sequence

from autograder.core.formula.reader.readings import normalised
from autograder.core.patterns import lazy_pattern

_SUM = lazy_pattern(
    r"(?:[Σ∑]|sum(?![a-z]))(?:limits)?"
    r"(?: ?_(?:\( ?i ?(?:= ?1 ?)?\)|i(?: ?= ?1)?)| ?i(?![A-Za-z]))?(?: ?\^(?:\([A-Za-z]\)|[A-Za-z]))? ?"
)
_OF_EXAMPLE = lazy_pattern(r"(?<=[A-Za-z])(?:_i(?![a-z]{2})|_\(i\)|\^\(\(?i\)?\)(?:\)(?<=\(\(i\)\)))?|\[i\])")
_RUN_ON_INDEX = lazy_pattern(r"(?<![A-Za-z])([x-z])i(?:([x-z])i)?(?![A-Za-z])")
_BAR = lazy_pattern(
    r"(?:bar|overline) ?[{(]? ?([A-Za-z])(?![A-Za-z])(?:(?<=[{(].)[})])?|(?<![A-Za-z])([A-Za-z])[_ -]?bar\b"
    r"|([A-Za-z])[\u0304\u0305]|(ȳ)"
)
_FACTORIAL = lazy_pattern(r"(?<![0-9.])([0-9]{1,2}) ?!(?!=)")
_BINOMIAL = lazy_pattern(
    r"(?:\bC|choose|binom|comb)\(([0-9]{1,3}), ?([0-9]{1,3})\)|\[\(([0-9]{1,3})\); \(([0-9]{1,3})\)\]"
    r"|(?<![0-9.])([0-9]{1,3}) ?(?:C|choose) ?([0-9]{1,3})(?![0-9.])"
)
_CONSTANT = lazy_pattern(r"[-+] ?(?:a )?(?:c|const(?:ant)?s?)\.?$", re.IGNORECASE)
_PIECE = lazy_pattern(r"[A-Za-z]+|\S")


def without_constant(text: str) -> str:
    """Drop a last term such as "+ const", and work out the factorials and binomials that such a constant holds."""
    text = _BINOMIAL.sub(lambda found: f"({math.comb(*map(int, filter(None, found.groups())))})", text)
    return _CONSTANT.sub("", _FACTORIAL.sub(lambda found: f"({math.factorial(int(found[1]))})", text)).strip()


def written_out(text: str, shorthands: Sequence[Sequence[str]], variables: Sequence[str]) -> str:
    """Replace each phrase with its meaning, in order. The text is normalised.

    >>> written_out("sum_(i=1)^n x_i / n + bar{x}", [["sum x", "S"], ["mean x", "S/n"]], ["S", "n"])
    'S / n + (S/n)'
    """
    text = _BAR.sub(lambda found: f"mean({next(filter(None, found.groups())).replace('ȳ', 'y')})", text)
    text = _OF_EXAMPLE.sub("", _SUM.sub(" sum ", text))
    text = _RUN_ON_INDEX.sub(lambda found: " ".join(filter(None, found.groups())), text)
    text = re.sub(r"\^\(([0-9])\)(?![0-9])", r"^\1", text)
    for phrase, meaning in (map(normalised, pair) for pair in shorthands):
        if phrase not in variables:
            text = _replaced(text, phrase, meaning if meaning.isalnum() else f"({meaning})")
    return " ".join(text.split())


def _replaced(text: str, phrase: str, meaning: str) -> str:
    first, *others = map(re.escape, _PIECE.findall(phrase))
    rest = r"[ *]*".join(others)
    pattern = rf"{first} *(?:\( *{rest} *\)|{rest}(?![\w^]))" if rest else rf"{first}(?=ln|log|[^a-z0-9_]|$)"
    # A name may touch the factor before it, as in "nlambda". But the p of "exp" is no name.
    start = r"(?:(?<![A-Za-z])|(?<=ln)|(?<=log))" if len(first) == 1 else ""
    return re.sub(start + pattern, lambda _: meaning, text)
