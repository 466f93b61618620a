"""A feature map: a list of expressions, right wherever it has the same inner product as the key."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations_with_replacement, islice, product

from autograder.core.formula.arithmetic import FAST
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.polynomial import expand
from autograder.core.formula.reader.readings import normalised, readings
from autograder.core.formula.reader.working import members
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Symbolic, Tree, names_in, replaced, tree_of, walk
from autograder.core.formula.values import Number, Undefined, Value, decimal_places, number_text
from autograder.core.kinds.algebraic.shared import first_reading, sample_points, variables_of
from autograder.core.kinds.base import RIGHT, WRONG, Box, Kind, Match, NoField, Reading
from autograder.core.kinds.numeric.shared import has_decimals, match_all, match_number, notation_of
from autograder.core.problem.model import Step

Monomial = tuple[int, ...]
# For a monomial in x and one in z, the pairs of coefficients whose products add up to their coefficient.
Products = dict[tuple[Monomial, Monomial], list[tuple[Number, Number]]]

MOST_PRODUCTS = 50_000
ROUNDING = 0.003  # the share by which rounded coefficients may move an inner product
_NOISE = 1e-9


class FeatureMapKind(Kind):
    shows_evidence = True
    quiz = NoField("a quiz cannot check a feature map")

    def hint(self, step: Step) -> str:
        return f"a list [a, b, ...] of expressions in {listing(list(variables_of(step)))}"

    def parse(self, text: str, step: Step) -> Reading:
        names = variables_of(step)
        spellings = (*names, "x") if len(names) == 1 else names
        text = members(normalised(text), spellings)[-1].replace("{", "[").replace("}", "]")
        # Commas separate the features where there are any, so that the spaces in "2 x1 x2" multiply.
        trees = readings(text, notation_of(step, spellings), (True, False))
        return first_reading(trees, lambda tree: _features(tree, names[0]), f"This part needs {self.hint(step)}.")

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        typed, key = list(map(tree_of, reading.value)), list(map(tree_of, target))
        names = variables_of(step)
        try:
            match = _match_products(_products(typed, names), _products(key, names), step)
        except Undefined:
            noise = _NOISE if reading.closed_form or step.tolerance.get("exact") else ROUNDING
            found = _counterexample(typed, key, names, noise)
            return Match(Fraction(0), found) if found else RIGHT
        if match.right:
            return match
        found = _counterexample(typed, key, names, ROUNDING) or _counterexample(typed, key, names, _NOISE)
        return Match(Fraction(0), f"{match.note} {found}".strip(), match.too_coarse)

    def write(self, value: Value, step: Step) -> str:
        is_key = step.key and [each for each in value if isinstance(each, Symbolic)] == [
            each for each in evaluate(step.key[0]) if isinstance(each, Symbolic)
        ]
        return plain(step.exact if is_key and len(value) == len(step.exact) - 1 else tree_of(value))

    def box(self, step: Step) -> Box:
        return Box("wide", 2, below=True)  # one size for all, since how many features it takes is part of the answer


def _features(tree: Tree, first_variable: str) -> Reading | None:
    entries = [replaced(entry, "x", ["var", first_variable]) for entry in _entries(tree)]
    if any(node[0] in ("vec", "set", "equation") for entry in entries for node in walk(entry)):
        return None
    value = tuple(Symbolic(each) if names_in(each, "var") else evaluate(each) for each in entries)
    return Reading(value, plain(["vec", *entries]), not has_decimals(tree))


def _entries(tree: Tree) -> list[Tree]:
    """The features in a row or a column, or a lone feature."""
    if not isinstance(tree, list) or tree[0] != "vec":
        return [tree]
    return [entry for branch in tree[1:] for entry in _entries(branch)]


def _products(entries: Sequence[Tree], names: Sequence[str]) -> Products:
    polynomials = [expand(entry, names) for entry in entries]
    if sum(len(each) ** 2 for each in polynomials) > MOST_PRODUCTS:
        raise Undefined("it is too large to expand")
    products: Products = defaultdict(list)
    for polynomial in polynomials:
        for (left, a), (right, b) in combinations_with_replacement(sorted(polynomial.items()), 2):
            products[left, right].append((a, b))
    return products


def _match_products(typed: Products, key: Products, step: Step) -> Match:
    matches = []
    for monomials in {*typed, *key}:
        pairs, wanted = typed[monomials], sum((a * b for a, b in key[monomials]), Fraction(0))
        if len(pairs) == 1 and monomials[0] == monomials[1]:
            # A monomial that is in one feature only is marked as its coefficient would be on its own.
            size = max(pairs[0][0], -pairs[0][0])
            match = match_number(size, FAST.sqrt(wanted), step)
            matches.append(WRONG if match.too_coarse and size == int(size) else match)  # 1 is no attempt at √2
            continue
        exact = [(Fraction(a), Fraction(b)) for a, b in pairs]
        allowed = sum((abs(a * b) for a, b in exact), Fraction(0)) * Fraction(_NOISE)
        if not step.tolerance.get("exact") and len(pairs) > 1:
            allowed += sum(abs(a) * _play(b) + abs(b) * _play(a) for a, b in exact)
        matches.append(RIGHT if abs(sum(a * b for a, b in exact) - Fraction(wanted)) <= allowed else WRONG)
    return match_all(matches)


def _play(coefficient: Fraction) -> Fraction:
    """How far a coefficient may be from the number that it was rounded from."""
    places = decimal_places(coefficient)
    if places is None or not 0 < places < 16:
        return Fraction(0)
    return Fraction(5, 1000) if places == 2 else max(Fraction(2, 1000), abs(coefficient) / 1000)


def _points(names: tuple[str, ...]) -> Iterator[tuple[Fraction, ...]]:
    """Points that are easy to check by hand, and then scattered ones."""
    easy = islice(product(map(Fraction, (1, 2, 0, -1)), repeat=len(names)), 16)
    return chain(easy, (tuple(round(each, 2) for each in point.values()) for point in sample_points(names)[:24]))


def _counterexample(typed: Sequence[Tree], key: Sequence[Tree], names: tuple[str, ...], noise: float) -> str:
    seen = []
    for point in _points(names):
        place = f"({', '.join(map(number_text, point))})"
        values = dict(zip(names, point, strict=True))
        try:
            ours, theirs = ([float(evaluate(each, variables=values)) for each in trees] for trees in (key, typed))
        except (Undefined, OverflowError) as reason:
            return f"At x = {place} your map has no value: {reason}."
        seen.append((place, ours, theirs))
        for other, our_other, their_other in seen:
            terms = [a * b for a, b in zip(ours, our_other, strict=True)]
            got = sum(a * b for a, b in zip(theirs, their_other, strict=True))
            if not abs(got - sum(terms)) <= noise * sum(map(abs, terms)) + _NOISE:
                digits = 6 if noise > _NOISE else 10
                return (
                    f"Try x = {other} and z = {place}: the inner product of your features is "
                    f"{round(got, 9):.{digits}g}, but the kernel is {round(sum(terms), 9):.{digits}g}."
                )
    return ""
