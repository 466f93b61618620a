"""A person with a calculator, and the sheets of one who does no work. Neither knows anything of the product.

Each calculating family's oracle has `work(data, conventions, student)`, which follows the textbook method. It passes
each result through `student.write` and carries on from what was written, so one method serves the careful student,
the one who slips and the one who holds a misconception.
"""

import re
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import partial
from random import Random

SLIPS = ("digit", "sign", "row")  # a miscopied digit, a lost or extra minus, and the wrong row or option
NOISE = 1e-13  # what is left of a difference that should be 0
CONSTANTS = (0, 1, -1, 2, 0.5, 0.333, 7)


class Stuck(Exception):
    """The student's own answers leave no way on, so the remaining boxes stay blank."""


def numbers(value):
    """A problem file's numbers as plain floats, in lists of the same shape."""
    return each_entry(lambda number: float(Fraction(str(number))), value)


def each_entry(change, value):
    return [each_entry(change, each) for each in value] if isinstance(value, list) else change(value)


def entries(value):
    return [entry for each in value for entry in entries(each)] if isinstance(value, list) else [value]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def mean(values):
    return sum(values) / len(values)


def combination(weights, rows):
    return [dot(weights, column) for column in zip(*rows, strict=True)]


def eliminate(matrix, sides):
    """Solve square linear equations by Gauss-Jordan elimination."""
    rows = [[*row, side] for row, side in zip(matrix, sides, strict=True)]
    for at in range(len(rows)):
        rows[at:] = sorted(rows[at:], key=lambda row: -abs(row[at]))
        if abs(rows[at][at]) < 1e-9:
            raise Stuck
        pivot = [entry / rows[at][at] for entry in rows[at]]
        rows = [[a - row[at] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[at] = pivot
    return [row[-1] for row in rows]


def rounded(number, noise=NOISE):
    """Round as the sheet asks: to three decimal places, keeping at least three significant digits."""
    if abs(number) <= noise:
        return 0.0
    exact = Decimal(f"{number:.11g}")
    places = max(3, 2 - exact.adjusted())
    return float(exact.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places))


def as_text(value):
    if isinstance(value, list):
        return f"[{', '.join(map(as_text, value))}]"
    if isinstance(value, set):
        return ", ".join(map(str, sorted(value))) or "none"
    return value if isinstance(value, str) else f"{value + 0.0:.12g}"


def linear_text(names, ending=""):
    """A writer of coefficients as a sum. The last coefficient is the constant."""

    def text(coefficients):
        terms = (as_text(each) + name for each, name in zip(coefficients, [*(f"*{n}" for n in names), ""], strict=True))
        return " + ".join(terms).replace("+ -", "- ") + ending

    return text


def line_text(features):
    return linear_text([f"x{number}" for number in range(1, features + 1)], " = 0")


def is_numeric(value):
    return all(isinstance(entry, (int, float)) for entry in entries(value))


class Student:
    """Fills in one sheet. `sheet` has the `parts` asked, their `options`, and the `figures` to choose from."""

    def __init__(self, sheet, seed=0, slips=(), misconception=None):
        self.sheet, self.seed, self.slips, self.misconception = sheet, seed, dict(slips), misconception
        self.answers = {}  # as typed
        self.boxes = {}  # each box's value, the other values that it could take, and how it is written
        self.slipped = set()
        self.considered = set()  # the misconceptions that the method had a place for

    def believes(self, misconception):
        self.considered.add(misconception)
        return misconception == self.misconception

    def pick(self, habit, options):
        """Choose among equally good ways. A student keeps to the same choice, with or without a slip."""
        return Random(f"{self.seed} {habit}").choice(list(options))

    def best(self, habit, scores, by=max):
        """The option with the best score. A tie is broken by whim."""
        top = by(scores.values())
        return self.pick(habit, [option for option, score in scores.items() if abs(score - top) < 1e-9])

    def jot(self, value):
        """Keep a value that has no box. Some students round it on paper, and others leave it in the calculator."""
        return each_entry(rounded, value) if is_numeric(value) and self.pick("rounds", (True, False)) else value

    def write(self, part, value, others=(), text=as_text, as_good=lambda value: False, noise=NOISE):
        """Write an answer, and return it as written. `others` are what a wrong row or option would give."""
        if part not in self.sheet["parts"]:
            return self.jot(value)

        def tidy(each):
            return each_entry(partial(rounded, noise=noise), each) if is_numeric(each) else each

        value, others = tidy(value), list(map(tidy, others))
        self.boxes[part] = value, others, text
        wrong = [each for each in _slips(self.slips.get(part), value, others) if not as_good(each)]
        if wrong:
            value = self.pick(f"slip {part}", wrong)
            self.slipped.add(part)
        self.answers[part] = text(value)
        return value

    def write_rows(self, part, rows, count, same_size=False):
        """Write a set of row numbers. A slip swaps one row for another or, if the size is open, misses or adds one."""
        outside = set(range(1, count + 1)) - rows
        others = [rows - {old} | {new} for old in sorted(rows) for new in sorted(outside)]
        return self.write(part, rows, others + ([] if same_size else [rows ^ {row} for row in range(1, count + 1)]))

    def differs_from(self, other):
        """Whether a box that both filled in differs by more than a rounding."""
        both = self.boxes.keys() & other.boxes.keys()
        return any(_differs(self.boxes[part][0], other.boxes[part][0]) for part in both)

    def sit(self, work, data, conventions):
        with suppress(Stuck, ArithmeticError):
            work(data, conventions, self)
        return self


def _slips(slip, value, others):
    """Every way to make one kind of slip in a value."""
    if slip == "row":
        return [each for each in others if _differs(each, value)]
    if slip is None or not is_numeric(value):
        return []
    if isinstance(value, list):
        return [[*value[:at], new, *value[at + 1 :]] for at, old in enumerate(value) for new in _slips(slip, old, ())]
    return [each for each in ([-value] if slip == "sign" else _miscopied(value)) if _differs(each, value)]


def _differs(one, other):
    """Whether two values differ by more than a rounding."""
    if not is_numeric(one) or _shape(one) != _shape(other):
        return one != other
    return any(abs(a - b) > max(0.006, 0.006 * abs(b)) for a, b in zip(entries(one), entries(other), strict=True))


def _miscopied(number):
    """The number with one of its first two digits one out, or with the two changed over."""
    text = as_text(number)
    first = re.search("[1-9]|0$", text).start()
    places = [at for at in range(first, len(text.split("e")[0])) if text[at].isdigit()][:2]
    found = [
        f"{text[:at]}{digit}{text[at + 1 :]}"
        for at in places
        for digit in (int(text[at]) - 1, int(text[at]) + 1)
        if 0 <= digit <= 9
    ]
    if len(places) == 2:
        a, b = places
        found.append(text[:a] + text[b] + text[a + 1 : b] + text[a] + text[b + 1 :])
    return list(map(float, found))


def idle_sheets(student, data, neighbour):
    """Sheets without work, by sort and then by the way of it. The students are careful ones, and lend only the layout.

    An idler leaves no box empty: where there is nothing to copy, they take the first or the last option listed.
    """
    boxes = student.boxes
    copied = dict(zip(student.sheet["parts"], map(neighbour.answers.get, neighbour.sheet["parts"]), strict=False))

    def filled(choose, end=0):
        answers = {}
        for part, (value, _, text) in boxes.items():
            options = student.sheet["options"].get(part)
            if is_numeric(value):
                chosen = choose(part, value, text)
                answers[part] = chosen if isinstance(chosen, str) else text(chosen)
            elif isinstance(value, set):
                answers[part] = as_text(set(range(1, student.sheet["sizes"].get(part, 1 - 2 * end) + 1)))
            elif options:
                answers[part] = options[end]
        return answers

    def constant(number):
        return lambda part, value, text: each_entry(lambda _: number, value)

    def given(fields):
        pieces = [piece for name in fields for piece in _pieces(data[name])]
        return lambda part, value, text: next((each for each in pieces if _shape(each) == _shape(value)), "")

    first = {}
    fields = sorted(data)
    return {
        "constant": {(each, end): filled(constant(each), end) for each in CONSTANTS for end in (0, -1)},
        "givens": {name: filled(given(fields[at:] + fields[:at])) for at, name in enumerate(fields)},
        "previous": {
            "": filled(lambda part, value, text: first.setdefault((_shape(value), text), copied.get(part) or ""))
        },
        "neighbour": {"": {part: answer or "" for part, answer in copied.items()}},
    }


def _shape(value):
    return (len(value), *_shape(value[0])) if isinstance(value, list) else ()


def _pieces(field):
    """What can be copied from a field of the data: all of it, its first row, and its first number."""
    try:
        found = [numbers(field)]
    except ValueError:
        return []
    while isinstance(found[-1], list):
        found.append(found[-1][0])
    return found
