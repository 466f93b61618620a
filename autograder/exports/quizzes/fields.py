"""Turn a problem's parts into the fields that any quiz has: a number, one choice, or tick boxes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import replaced
from autograder.core.formula.values import Gap, Undefined, Value, decimal_places, numbers_in
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import SEVERAL_ANSWERS, NoField
from autograder.core.kinds.picked.options import option_text, options_of
from autograder.core.marking.carry import Carry
from autograder.core.problem.model import Problem, Step, mistakes_reaching
from autograder.core.problem.tolerance import Tolerance, describe, for_small_values
from autograder.exports.quizzes.bands import Band, bands_of, without_repeats
from autograder.render.views import show_part

NONE_OF_THESE = "None of these"


class NotCarried(Exception):
    """A part has no honest form in a quiz. The message is a clause that says why."""


@dataclass(frozen=True)
class Number:
    right: tuple[Band, ...]
    mistakes: tuple[tuple[Band, str], ...] = ()  # each with its feedback
    name: str = ""  # which entry of the part it is


@dataclass(frozen=True)
class Option:
    text: str  # inline Markdown
    right: bool
    feedback: str = ""


@dataclass(frozen=True)
class Choice:
    options: tuple[Option, ...]
    name: str = ""  # which item of a grid it is


@dataclass(frozen=True)
class Ticks:
    """Tick boxes. The last is always `NONE_OF_THESE`: a quiz needs a right box, and one added only then would tell."""

    options: tuple[Option, ...]
    penalised: bool  # whether wrong ticks cost marks, so that a guess earns nothing
    name: str = ""


Field: TypeAlias = Number | Choice | Ticks


@dataclass(frozen=True)
class Part:
    step: Step
    fields: tuple[Field, ...] = ()
    columns: int = 0  # of a matrix
    hint: str = ""
    change: str = ""  # for the instructor: how it differs from the sheet, or why it has no fields
    legend: tuple[tuple[str, str], ...] | None = None  # in a grid, what each letter stands for
    compact: bool = False  # whether its question must be written with little markup, to fit a site's limit


@dataclass(frozen=True)
class _Values:
    keys: list[Value]  # each is right
    carried: list[Value]  # right too: what the earlier steps lead to on a calculator, rounded or not
    mistakes: list[tuple[Value, str]]


# A mistake that leads through ties to more values than this would be blamed for almost any wrong answer.
_MOST_VALUES = 8


def part_of(problem: Problem, step: Step) -> Part:
    """A part as a quiz's fields. Raises `NotCarried`."""
    if step.waived or not step.points:
        raise NotCarried("a regrade waived it" if step.waived else "it is worth no points")
    field = kind_of(step).quiz
    if isinstance(field, NoField):
        raise NotCarried(field.reason)
    values = _values(problem, step)
    is_one_field = field == "radio" or (field == "numbers" and not isinstance(values.keys[0], tuple))
    if len(values.keys) > 1 and not is_one_field:
        raise NotCarried(SEVERAL_ANSWERS.reason)
    return _MAKERS[field](problem, step, values)


def _values(problem: Problem, step: Step) -> _Values:
    keys: list[Value] = []
    carried: list[Value] = []
    for way in (problem, *problem.alternatives):
        steps = {each.id: each for each in way.steps}
        keys += _accepted(steps, steps[step.id])
        for rounding in (False, True) if step.inputs else ():
            carried += Carry(steps, {}, rounding).values(steps[step.id])
    steps = {each.id: each for each in problem.steps}
    mistakes: list[tuple[Value, str]] = []
    for name in mistakes_reaching(steps, step):
        reached = Carry(steps, {}, mistakes=[name]).values(step)
        if len(reached) > _MOST_VALUES:
            break  # a later mistake's value may be among these, and the grader would name this one
        mistakes += [(value, problem.feedback[name]) for value in reached]
    return _Values(list(dict.fromkeys(keys)), carried, mistakes)


def _accepted(steps: dict[str, Step], step: Step) -> Iterator[Value]:
    """The keys, and what regrades accept besides."""
    yield from map(evaluate, step.key)
    for accepted in step.accepted:
        if "answer" in accepted:
            yield kind_of(step).read(accepted["answer"], step).value
        elif "mistake" in accepted:
            yield from Carry(steps, {}, mistakes=[accepted["mistake"]]).values(step)
        elif "formula" in accepted:
            for key in step.key:
                with suppress(Undefined):
                    yield evaluate(replaced(accepted["formula"], "key", key))


def _entries(value: Value) -> list[Value]:
    return [value] if isinstance(value, Gap) else list(numbers_in(value))


def _numbers(problem: Problem, step: Step, values: _Values) -> Part:
    key = values.keys[0]
    kind = kind_of(step)
    tolerance: Tolerance = step.tolerance if kind.rounded else {"exact": True}
    change = ""
    if tolerance.get("exact") and any(decimal_places(each) is None for one in values.keys for each in numbers_in(one)):
        tolerance, change = {}, "three decimals are accepted, since an exact value cannot be typed"
    tolerances = [tolerance, *(each["tolerance"] for each in step.accepted if "tolerance" in each)]

    def bands(value: Value, index: int) -> list[Band]:
        entries, cancels = _entries(value), step.spec.get("cancels", False)
        if len(entries) != len(_entries(key)):
            return []
        rules = tolerances if kind.rounded else tolerances[:1]
        found = [band for rule in rules for band in bands_of(entries[index], rule, cancels=cancels)]
        return [band for band in found if band.margin or decimal_places(band.centre) is not None]

    columns = len(key[0]) if isinstance(key, tuple) and isinstance(key[0], tuple) else 0
    fields = []
    for index in range(len(_entries(key))):
        right = without_repeats(band for value in (*values.keys, *values.carried) for band in bands(value, index))
        if not right:
            raise NotCarried("its tolerance allows no decimal that can be typed")
        mistakes: list[tuple[Band, str]] = []
        for value, feedback in values.mistakes:
            taken = [*right, *(band for band, _ in mistakes)]
            wrong = bands(value, index)
            if wrong and not any(band.holds(Band(wrong[0].centre)) for band in taken):
                mistakes += [(band, feedback) for band in wrong if not any(each.holds(band) for each in taken)]
        name = f"row {index // columns + 1}, column {index % columns + 1}" if columns else f"entry {index + 1}"
        fields.append(Number(tuple(right), tuple(mistakes), name if isinstance(key, tuple) else ""))
    hint = _how_to_round(tolerance, step.rules) if kind.rounded else f"Type {kind.hint(step)}."
    return Part(step, tuple(fields), columns, hint, change)


def _how_to_round(tolerance: Tolerance, rules: int) -> str:
    if tolerance.get("exact"):
        return "Type exact values as decimals, not as fractions."
    if describe(tolerance) == describe({}):
        return f"Type decimals, not fractions. Round to three places ({for_small_values(rules)})."
    return f"Type decimals, not fractions. {describe(tolerance)}"


def _texts(step: Step) -> dict[str, str]:
    """Each option as it is shown. A lettered one keeps its letter, which the solution refers to."""
    return {value: f"**{name}.** {text}" if text else name for value, name, text in show_part(step).offered}


def _choice(problem: Problem, step: Step, values: _Values) -> Part:
    if len(options_of(step)) < 2:
        raise NotCarried("it has only one option")
    write = kind_of(step).write
    right = {write(value, step) for value in (*values.keys, *values.carried)}
    feedback = {write(value, step): said for value, said in reversed(values.mistakes)}
    options = (
        Option(text, option in right, "" if option in right else feedback.get(option, ""))
        for option, text in _texts(step).items()
    )
    return Part(step, (Choice(tuple(options)),))


def _grid(problem: Problem, step: Step, values: _Values) -> Part:
    shown = show_part(step)
    fields = (
        Choice(tuple(Option(option.name, option.value == key) for option in shown.offered), f"item {item}")
        for item, key in zip(shown.control.items, values.keys[0], strict=True)
    )
    return Part(step, tuple(fields), legend=tuple((each.value, each.text) for each in shown.offered if each.text))


def _ticks(problem: Problem, step: Step, values: _Values) -> Part:
    key = values.keys[0]
    if options_of(step):
        right = {option_text(member, step) for member in key}
        options = [Option(text, option in right) for option, text in _texts(step).items()]
    else:
        # A box for every data point hides a set of their numbers. No other set has a list to hide in.
        rows = [Fraction(row + 1) for row in range(len(problem.data.get(problem.roles.features, ())))]
        if not rows or not key <= set(rows):
            raise NotCarried("tick boxes for its members would give them away")
        options = [Option(str(row), row in key) for row in rows]
    ticks = Ticks((*options, Option(NONE_OF_THESE, not key)), penalised=kind_of(step).guessable)
    return Part(step, (ticks,), hint="Tick all that apply.")


_MAKERS = {"numbers": _numbers, "radio": _choice, "grid": _grid, "ticks": _ticks}
