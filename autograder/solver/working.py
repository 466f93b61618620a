"""The worked solution of each step: the formula, the numbers put in, and the result."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from autograder.core.copying import replace
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.notation import unbroken
from autograder.core.formula.tex import BREAK, Printer, is_rounded, value_tex
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Tree, walk
from autograder.core.formula.values import Gap, Number, Value, decimal_places, map_numbers, numbers_in, shape_of, single
from autograder.core.formula.width import width
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Problem, Step
from autograder.core.problem.tolerance import places_needed
from autograder.solver.fitting import NARROW, WIDE, fitted_result, fitted_stages

_WIDEST_CLOSED_FORM = 12  # in ems
_MOST_RIVALS = 5
_TALLEST_COLUMN = 8
_MOST_DECIMALS_BESIDE = 9
_SURDS = {"num", "vec", "add", "sub", "neg", "mul", "div", "sqrt"}
_WORD = re.compile(r"\\text\{[^{}]*\}")
# What is left of a number, a vector or a matrix of numbers without its digits.
_PUNCTUATION = re.compile(r"\\(begin|end)\{bmatrix\}|\\Big[lr]|\\[\\ ]|-?[\d.]+|[\[\],& ]")


@dataclass(frozen=True)
class Line:
    """One stage of the working."""

    relation: str
    tex: str
    narrow: str  # the same for a phone or large print, where it may be shorter or left out
    in_symbols: bool = False


@dataclass(frozen=True)
class Worked:
    step: Step
    write_lines: Callable[[], list[Line]]
    answer: str  # TeX; empty for a part that a person marks, which has no lines either
    symbol: str = ""  # what stands before the first line, if anything does
    why: str = ""  # the step's reason, and for a choice of the best, the values compared
    operation: str = ""  # the outermost one, in the case that applies

    @cached_property
    def lines(self) -> list[Line]:
        """The stages, and last the result. They are written when first needed, which in a table is seldom."""
        return self.write_lines()


def worked_steps(problem: Problem) -> list[Worked]:
    """Every step that is asked or has something to show. Any other only carries a value between steps."""
    values: dict[str, Value] = {}
    surds: dict[str, Tree] = {}
    printer = Printer("symbols", {step.id: step.symbol for step in problem.steps}, values)
    shown = []
    finer = {step.id: step.spec["places"] for step in problem.steps if "places" in step.spec}
    for step in problem.steps:
        if kind_of(step).by_hand:
            shown.append(Worked(step, list, "", why=step.why))
            continue
        key = evaluate(step.key[0])
        if step.label or step.symbol or step.cell or step.blocks:
            # Roots that cancel are put in as roots, so that an exact result follows from exact working.
            closed_forms = {} if _is_rounded(key) else surds
            places = max([printer.places, *(finer[name] for name in finer if name in step.inputs)])
            shown.append(_worked(step, key, replace(printer, closed_forms=closed_forms, places=places)))
        values[step.id] = single(key)
        if _is_rounded(key) and _surd(step):
            surds[step.id] = step.exact
    return shown


def _worked(step: Step, key: Value, printer: Printer) -> Worked:
    formula, kind = _case_taken(step.formula, printer), kind_of(step)
    operation = formula[0] if isinstance(formula, list) else "num"
    forms = _forms(step)
    equates = kind.relation(first=True, approximate=False) == "="
    is_wordy = _WORD.fullmatch(step.symbol) and (isinstance(key, str) or not equates)
    symbol = "" if step.label and (is_wordy or isinstance(key, Gap)) else step.symbol
    compared = _comparison(step, formula, printer) if operation in ("argmax", "argmin") else ""
    lines = partial(_lines, step, key, forms, operation, printer)
    return Worked(step, lines, f" {BREAK}".join(forms), symbol, f"{step.why} {compared}".strip(), operation)


def _lines(step: Step, key: Value, forms: list[str], operation: str, printer: Printer) -> list[Line]:
    kind = kind_of(step)
    is_reasoned = isinstance(key, (str, Gap)) or "tex" in step.spec  # it follows from its reason, not from arithmetic
    stages, upright = ([], False) if is_reasoned else _stages(step, printer)
    was_rounded = any(approximate for _, approximate in stages)
    if not is_reasoned and not was_rounded and (exact := _exact_stage(step, key, stages)):
        stages.append((Line("", exact, exact), False))

    # A vector that was stood upright to fit is equated with a column, and not with a row.
    last = stages[-1][0] if stages else Line("", "", "")
    wide, narrow = (
        _result(tuple(forms), room, upright or _is_short_column(stage, key))
        for room, stage in ((WIDE, last.tex), (NARROW, last.narrow))
    )
    is_whole = operation in (".ceil", ".floor")  # rounding on the way does not make a whole number approximate
    is_approximate = (was_rounded and not is_whole) or (_is_rounded(key) and not _asks_for_exact(step))

    seen = {step.symbol, unbroken(forms[0])}
    lines: list[Line] = []
    for line, approximate in stages:
        if line.tex and unbroken(line.tex) not in seen:
            relation = kind.relation(first=not lines, approximate=approximate)
            lines.append(replace(line, relation=relation, narrow="" if unbroken(line.narrow) in seen else line.narrow))
            seen |= {unbroken(line.tex), unbroken(line.narrow)}
    lines.append(Line(kind.relation(first=not lines, approximate=is_approximate), wide, narrow))
    return lines


def _is_short_column(stage: str, key: Value) -> bool:
    shape = shape_of(key) or ()
    return stage.startswith(r"\begin{bmatrix}") and len(shape) == 1 and shape[0] <= _TALLEST_COLUMN


@lru_cache(maxsize=4096)
def _result(forms: tuple[str, ...], room: float, upright: bool) -> str:
    return f" {BREAK}".join(fitted_result(form, room, upright=upright) for form in forms)


def _case_taken(formula: Tree, printer: Printer) -> Tree:
    """A formula without what only says how it is shown, and with each outer condition decided."""
    match formula:
        case ["as" | "given", _, inner] | ["worked" | "any_of", inner, *_]:
            return _case_taken(inner, printer)
        case ["when" | ".when", condition, then, otherwise] if not printer.rank(condition):
            return _case_taken(then if printer.evaluated(condition) else otherwise, printer)
    return formula


def _stages(step: Step, printer: Printer) -> tuple[list[tuple[Line, bool]], bool]:
    """The formula in symbols and in numbers, with whether each is rounded; and whether its vectors are columns."""
    trials = [replace(printer, mode="symbols"), replace(printer, mode="numbers"), replace(printer, mode="worked")]
    in_full = [trial.tex(step.formula) for trial in trials]
    upright = any(trial.has_matrix_product for trial in trials)
    stages = []
    for trial, tex in zip(trials, in_full, strict=True):
        if not trial.incomplete and _PUNCTUATION.sub("", unbroken(tex)):
            wide, narrow = fitted_stages(replace(trial, upright=upright), step.formula, tex)
            stages.append((Line("", wide, narrow, trial.mode == "symbols" and tex != in_full[1]), trial.rounded))
    return stages, upright


def _is_rounded(value: Value) -> bool:
    return any(map(is_rounded, numbers_in(value)))


def _surd(step: Step) -> str:
    """The step's exact value as TeX, if that is short and has nothing harder than a square root."""
    names = {node[0] for node in walk(step.exact)}
    printer = Printer()
    tex = printer.tex(step.exact) if "sqrt" in names and names <= _SURDS else ""
    return "" if printer.rounded or width(tex) > _WIDEST_CLOSED_FORM else tex


def _exact_stage(step: Step, key: Value, stages: list[tuple[Line, bool]]) -> str:
    """What comes before a decimal result: a root, or the fraction that working in fractions leads to."""
    if _is_rounded(key):
        return _surd(step)
    in_fractions = stages and stages[-1][0].tex.count(r"\frac") > 1
    if in_fractions and isinstance(key, Fraction) and key.denominator < 100 and (decimal_places(key) or 0) > 2:
        return Printer().tex(
            ["neg", ["div", -key.numerator, key.denominator]] if key < 0 else ["div", key.numerator, key.denominator]
        )
    return ""


def _asks_for_exact(step: Step) -> bool:
    return bool(step.tolerance.get("exact")) and not kind_of(step).guessable and len(step.key) == 1


def _places(step: Step, value: Value) -> int:
    """The decimals of a result. A small entry gets more by itself, so that it keeps three significant digits."""
    if not step.tolerance or step.tolerance.get("rule") or step.tolerance.get("exact"):
        return int(step.spec.get("places", 3))
    inexact = (number for number in numbers_in(value) if is_rounded(number) or decimal_places(number) is None)
    return max((places_needed(number, step.tolerance) for number in inexact), default=3)


def _forms(step: Step) -> list[str]:
    """The answer's forms and the signs between them: a fraction and its decimal, or several valid values."""
    if "tex" in step.spec:  # its values do not print well as they are
        return [str(step.spec["tex"])]
    keys = [evaluate(key) for key in step.key[:4]]
    first, *others = dict.fromkeys(value_tex(key, _places(step, key)) for key in keys)
    if others:
        others = [f"{{{other}}}" if other.startswith("-") else other for other in others]  # a sign, not a subtraction
        return [first, *(piece for other in others for piece in (r"\text{ or }", other))]
    first = Printer().tex(step.exact) if _asks_for_exact(step) else first
    decimal = _in_decimals(keys[0], _places(step, keys[0]))
    return [first, r"\approx", decimal] if decimal and decimal != first else [first]


def _in_decimals(value: Value, places: int) -> str:
    """A number or a small array, with a decimal for each fraction. Nothing, for any other value."""

    def rounded(number: Number) -> Number:
        return float(number) if isinstance(number, Fraction) and decimal_places(number) is None else number

    is_small = shape_of(value) is not None and 0 < len(list(numbers_in(value))) <= _MOST_DECIMALS_BESIDE
    return value_tex(map_numbers(rounded, value), places) if is_small else ""


def _comparison(step: Step, formula: Tree, printer: Printer) -> str:
    """Say in a sentence which score is the best, and what it beats."""
    name, options, scores = formula
    if step.why and not all(isinstance(score, list) and score[0] == "ref" for score in scores[1:]):
        return ""  # its scores are not earlier steps, so its reason introduces them
    values, winners = printer.evaluated(scores), printer.evaluated(formula).values
    best = values[options[1:].index(winners[0])]
    rivals = [value for option, value in zip(options[1:], values, strict=True) if option not in winners]
    places = next((n for n in range(3, 9) if all(value_tex(v, n) != value_tex(best, n) for v in rivals)), 3)

    def described(wanted: bool) -> Iterator[str]:
        for option, score, value in zip(options[1:], scores[1:], values, strict=True):
            if (option in winners) == wanted:
                shown = value_tex(value, places)
                if isinstance(score, list) and score[0] == "ref" and (symbol := printer.symbols.get(score[1])):
                    relation = r"\approx" if is_rounded(value) else "="
                    if r"\frac" in shown:  # nobody can compare 16/605 with 2/275 at a glance
                        shown += rf" \approx {value_tex(float(value), places)}"
                    yield f"${symbol} {relation} {shown}$"
                else:
                    is_numeral = re.fullmatch(r"[-+]?[\d.]+", str(option))
                    yield f"${shown}$ for {'option ' * bool(is_numeral)}{literal(str(option))}"

    extreme = "largest" if name == "argmax" else "smallest"
    against = f", against {listing(list(described(False)))}" if 0 < len(rivals) <= _MOST_RIVALS else ""
    verb = "value is" if len(winners) == 1 else "values tie:"
    return f"The {extreme} {verb} {listing(list(described(True)))}{against}."
