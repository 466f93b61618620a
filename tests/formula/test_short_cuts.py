"""Each short cut that is there for speed gives what the long way gives."""

import operator
import re
import subprocess
import sys
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from autograder.core.answers.decoding import decode
from autograder.core.errors import InputError
from autograder.core.formula import polynomial
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable, characters, read_formula, tokens, working
from autograder.core.formula.tree import tree_of
from autograder.core.kinds import KINDS
from autograder.core.kinds.numeric import number
from autograder.core.problem import tolerance
from autograder.core.problem.model import Step

NUMBERS = [Fraction(0), Fraction(3), Fraction(-2), Fraction(-7, 4), Fraction(6, 35), Fraction(10**30, 3), 0.3, -2.5e7]


@pytest.mark.parametrize(
    ("name", "compute"),
    [("add", operator.add), ("sub", operator.sub), ("mul", operator.mul), ("div", operator.truediv)],
)
def test_arithmetic_is_pythons_own(name, compute):
    for left, right in product(NUMBERS, filter(None, NUMBERS)):
        if wanted := compute(left, right):  # floats that cancel become an exact zero
            value = evaluate([name, tree_of(left), tree_of(right)])
            assert (value, type(value)) == (wanted, type(wanted))
            assert evaluate([f".{name}", tree_of([left, left]), tree_of(right)]) == (wanted, wanted)


def test_whole_powers_are_pythons_own():
    for base, power in product(NUMBERS[1:6], range(-3, 4)):
        assert evaluate(["pow", tree_of(base), power]) == base**power


def test_a_rule_accepts_the_same_numbers_in_integers_as_in_fractions(monkeypatch):
    rules = [tolerance.RELATIVE, tolerance.ABSOLUTE]
    rules += [{**rule, "share": "0.05", "most": "0.004"} for rule in rules]
    keys = [Fraction(97, 10000), Fraction(1, 30), Fraction(-3, 20), Fraction(5, 4), 0.0707106781186547]
    cases = [
        (round(Fraction(key), 4) + Fraction(error, 10000), key, rule)
        for key, rule, error in product(keys, rules, range(-55, 56))
    ]
    quick = [tolerance.within(*case) for case in cases]
    monkeypatch.setattr(tolerance, "_plainly", lambda *_: None)
    assert quick == [tolerance.within(*case) for case in cases]
    assert 0.1 < sum(quick) / len(quick) < 0.9


def outcome(text, step):
    kind = KINDS[step.kind]
    try:
        reading = kind.read(text, step)
    except Unreadable as reason:
        return str(reason)
    return reading, kind.compare(reading, step.key_values[0], step)


@pytest.mark.parametrize(
    ("kind", "key", "operands"),
    [
        ("number", "2", "1 2 0.5 (3) sqrt(4) √4 2² −1"),
        ("expression", "2*x1 + x2", "2*x1 x2 0*x1 1 -0.5*x2 the1 x3"),
        ("line", "2*x1 + x2 = 1", "2*x1 x2 0*x1 1 -0.5*x2 the1 x3"),
    ],
)
def test_plain_maths_is_read_as_it_is_among_words(monkeypatch, kind, key, operands):
    dice, signs = Random(0), [" + ", " + ", " - ", "*", "/", "^", " ", " = ", "+-", "**"]
    texts = [
        "".join(dice.choice(each) for each in [operands.split(), signs] * dice.randint(1, 2) + [operands.split()])
        for _ in range(300)
    ]
    tree = read_formula(key, variables=("x1", "x2"))
    step = Step("part", kind, tree, [tree], tree, spec={"rules": 2, "units": ["bit"], "bound": "upper"})
    quick = [outcome(text, step) for text in texts]
    for module, name in ((working, "_ONLY_MATHS"), (working, "_ONLY_ALGEBRA"), (number, "_ONLY_ARITHMETIC")):
        monkeypatch.setattr(module, name, re.compile("(?!)"))
    monkeypatch.setattr(polynomial._Expansion, "linear_term", lambda *_: None)
    polynomial._expanded.cache_clear()
    assert quick == [outcome(text, step) for text in texts]
    assert any(isinstance(each, tuple) for each in quick)


def test_usual_signs_are_read_as_they_are_after_folding(monkeypatch):
    texts = [f"1{first}{second}2" for first, second in product([*characters._USUAL, *"²⁻ˣᐟ₂½`\0 "], repeat=2)]
    quick = list(map(characters.plain_characters, texts))
    monkeypatch.setattr(characters, "_usual_sign", lambda _: "")
    assert quick == list(map(characters.plain_characters, texts))
    assert characters.plain_characters("√2 − 3⁻¹×θ") == "√2 - 3^(-1)*theta"


@pytest.mark.parametrize("variables", [(), ("x", "x1", "Ab", "or", "np", "ln")])
def test_a_word_that_stands_alone_is_read_as_any_word_is(monkeypatch, variables):
    def cut(text):
        try:
            found = tokens.tokens_of(text, variables, None, False)
        except Unreadable as reason:
            return str(reason)
        return [(token.kind, token.text, token.value, token.spaced) for token in found]

    texts = list(map("".join, product(["x", "x1", "ab", "or", "np", "ln", "sqrt", "(1)", ".", " ", "2"], repeat=3)))
    quick = list(map(cut, texts))
    without_words = re.compile(rf"(\s*(?:{tokens._SIGN}|{tokens.POINT_NUMERAL}))|.+")
    monkeypatch.setattr(tokens, "_pieces", lambda *_: without_words)
    assert quick == list(map(cut, texts))
    assert any(isinstance(each, list) and each[0][0] == ("name" if variables else "function") for each in quick)


@pytest.mark.parametrize(
    "start", [b"%PDF", b"\xef\xbb\xbf%PDF", b"{\\rtf", b"BZh", b"RIFF    WEBPVP", b" " * 257 + b"ustar"]
)
def test_a_format_that_looks_like_text_is_still_refused(start):
    with pytest.raises(InputError, match="not plain text"):
        decode(start + b" 1a: 2", "a.txt")


def test_every_kind_is_listed_before_it_is_loaded():
    script = (
        "import sys; from autograder.core.kinds import KINDS;"
        "assert 'autograder.core.kinds.tree' not in sys.modules and 'tree' in list(KINDS) and 'other' not in KINDS;"
        "assert KINDS.get('line') is KINDS['line'] and len(dict(KINDS.items())) == len(KINDS) > 25"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_utf8_is_read_without_loading_a_library():
    script = (
        "import sys; from autograder.core.answers.decoding import decode;"
        r"assert decode('\ufeff1a: \u221a2\r\n'.encode(), 'a.txt') == '1a: \u221a2\n';"
        "assert not {'chardet', 'filetype'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
