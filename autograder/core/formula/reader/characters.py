"""Turn the characters of word processors, phones and other keyboards into the ASCII that means the same."""

import re
import unicodedata
from functools import lru_cache

from autograder.core.formula.reader.limits import Unreadable
from autograder.core.patterns import lazy_pattern

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau"
GREEK = dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", [*_GREEK.split(), "upsilon", "phi", "chi", "psi", "omega"], strict=True))

_SAME = {
    "-": "−‐‑‒–—―⁃﹘﹣˗➖ー",
    "+": "➕",
    "*": "×·⋅∙•∗✕✖⨯⨉・⋆",
    "/": "÷⁄∕⧸➗",
    "^": "ˆ",
    "=": "≈≃≅≒≐≡≔∼",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    "=>": "→⇒⟹⟶⇔⟺∴",
    "<": "⟨〈〈‹",
    ">": "⟩〉〉›",
    "[": "【〔",
    "]": "】〕",
    "'": "‘’′´`ʼ",
    '"': "“”„«»",
    "|": "∣│",
    "||": "‖∥",
    "{}": "∅Ø⌀",
    ".": "。٫",
    ",": "、،",
    "%": "٪",
    "^T": "⊤",
    " and ": "∧",
    " or ": "∨",
}
_SIGNS = {letter: plain for plain, letters in _SAME.items() for letter in letters}
_SIGNS |= GREEK | {"Θ": "theta"}

_EXPONENT = "[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣ]+(?:ᐟ[⁰¹²³⁴⁵⁶⁷⁸⁹]+)?"
_RAISED = lazy_pattern(_EXPONENT)
_LOWERED = lazy_pattern("[₀-₉ₑᵢⱼ]+")
_BUILT_FRACTION = lazy_pattern("([⁰¹²³⁴⁵⁶⁷⁸⁹]+)[⁄/]([₀-₉]+)")
_VULGAR = "[¼-¾⅐-⅞↉]"
_FRACTION = lazy_pattern(rf"(?:(?<![\w.,^])(\d+)( ?))?({_VULGAR}|\x00\d+⁄\d+\x00)")
_RAISED_POINT = lazy_pattern(r"[^0-9]*(?<![.^/])[01][·⋅∙][0-9]{2,}[^0-9]*")
_SOFT_HYPHEN = lazy_pattern("\xad(?![a-z]{2})")
_OTHER = r"[^\x01-_a-\x7f]"  # of ASCII, only the null and the backtick
_NOT_PLAIN = lazy_pattern(_OTHER)
_RAISED_OR_NOT_PLAIN = lazy_pattern(f"({_EXPONENT}|{_OTHER})")
# Folding changes none of these signs, and they are all that most answers have besides exponents.
_USUAL = frozenset(("−", "×", "÷", "√", "≈", "≤", "≥", *GREEK))


def fold(text: str) -> str:
    """Full-width and styled forms as plain ones, without invisible characters."""
    for letter in set(_NOT_PLAIN.findall(text)):
        if unicodedata.category(letter) == "Cf" or letter == "\ufe0f":
            text = text.replace(letter, "")
    return unicodedata.normalize("NFKC", text)


def plain_characters(text: str) -> str:
    """ASCII wherever a character has a mathematical meaning, apart from the root signs."""
    if text.isascii():
        return text
    pieces = _RAISED_OR_NOT_PLAIN.split(text)
    pieces[1::2] = usual = list(map(_usual_sign, pieces[1::2]))
    if all(usual):
        return "".join(pieces)
    return _NOT_PLAIN.sub(_plain_letter, _folded_maths(text))


@lru_cache(maxsize=1024)
def _usual_sign(found: str) -> str:
    """The plain form of an exponent or a usual sign, which needs no folding. It is empty for any other character."""
    if _RAISED.match(found):
        return _NOT_PLAIN.sub(_plain_letter, _exponent(found))
    return _SIGNS.get(found, found) if found in _USUAL else ""


def _plain_letter(found: re.Match[str]) -> str:
    return str(int(found[0])) if found[0].isdecimal() else _SIGNS.get(found[0], found[0])


def _folded_maths(text: str) -> str:
    """Fold text without changing any number in it."""
    if _RAISED_POINT.fullmatch(text):
        raise Unreadable("A raised dot could be a decimal point or a times sign. Write 0.25, or use * to multiply.")
    if _SOFT_HYPHEN.search(text):  # some PDF readers copy a minus sign as one
        raise Unreadable("It has an invisible hyphen, which may be a minus sign. Type the answer again.")
    # Raised, lowered and fractional digits go first: folding would turn 4² into 42 and 1½ into 11/2.
    text = _BUILT_FRACTION.sub(lambda found: f"\0{fold(found[1])}⁄{fold(found[2])}\0", text)
    text = _LOWERED.sub(_subscript, _RAISED.sub(lambda found: _exponent(found[0]), _FRACTION.sub(_fraction, text)))
    text = text.replace("ᵀ", "^T").replace("\u2062", "*").replace("´", "'")
    for letter in _NOT_PLAIN.findall(text):
        if _hides_a_digit(letter):
            raise Unreadable(f"The character '{letter}' is not an ordinary digit. Type numbers with 0 to 9.")
    return fold(text)


@lru_cache(maxsize=1024)
def _hides_a_digit(letter: str) -> bool:
    return not letter.isdecimal() and any(map(str.isdecimal, fold(letter)))


def _exponent(raised: str) -> str:
    return f"^({fold(raised).replace('ᐟ', '/')})"


def _fraction(found: re.Match[str]) -> str:
    whole, space, part = found[1], found[2], fold(found[3].strip("\0")).replace("⁄", "/")
    if whole is None:
        return f"({part})"
    return f"{whole} {part}" if space else f"({whole}+{part})"


def _subscript(found: re.Match[str]) -> str:
    touches_next = found.string[found.end() : found.end() + 1].isalnum()
    return "_" + fold(found[0]) + (" " if touches_next else "")
