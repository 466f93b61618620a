"""Issue a problem: draw until a candidate is fit, solve it exactly, and freeze it."""

import math
import threading
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from autograder.core.copying import replace
from autograder.core.errors import AuthorError
from autograder.core.formula.checks import check_choices
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import literal
from autograder.core.formula.tree import tree_of
from autograder.core.formula.values import Undefined, Value, alternatives, numbers_in, single
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Reading
from autograder.core.kinds.numeric.shared import LARGEST, has_floats
from autograder.core.problem.model import CURRENT_RULES, Problem, Step
from autograder.solver.data_table import name_columns
from autograder.solver.dice import Dice
from autograder.solver.distractors import with_choices
from autograder.solver.family import Family, Fields, Lesson, Redraw, Template
from autograder.solver.notation import in_notation
from autograder.solver.parts import chosen_steps
from autograder.solver.points import with_round_points
from autograder.solver.precision import with_rounding_rules
from autograder.solver.reading_context import with_reading_context
from autograder.solver.screening import can_be_typed, defects, needs_calculator
from autograder.solver.settings import Settings
from autograder.solver.symbols import check_distinct_symbols
from autograder.solver.work import Work

# Counts, not times, so that a seed gives the same variant on every machine.
MOST_DRAWS = 5000
MOST_MISSES = 500
MOST_SOLVED = 400
MOST_SCREENED = 40
_SOLVING_EXACTLY = threading.RLock()  # sympy's working precision is shared by all threads


@dataclass(frozen=True)
class Candidate:
    data: Fields
    work: Work
    steps: list[Step]


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a problem but the dice."""

    name: str
    family: Family[Any, Any, Any]
    conventions: Fields
    options: Lesson
    data: Fields | None
    settings: Settings
    own_family: bool = False
    rules: int = CURRENT_RULES

    def __post_init__(self) -> None:
        check_distinct_symbols(self.family.symbols, self.symbols)

    @property
    def symbols(self) -> dict[str, str]:
        """The symbols chosen, by role. A convention such as `rate_symbol` also chooses one, but [symbols] wins."""
        changed = self.conventions.model_dump(exclude_defaults=True)
        older = {role: changed[f"{role}_symbol"] for role in self.family.symbols if f"{role}_symbol" in changed}
        return older | self.settings.symbols

    @property
    def random(self) -> bool:
        return self.data is None or (isinstance(self.data, Template) and self.data.random)

    def issue(self, dice: Dice, number: int = 1) -> Problem:
        return self.freeze(self.candidate(dice, number), number)

    def candidate(self, dice: Dice, number: int = 1) -> Candidate:
        """The fixed data, or else the first fit draw; failing that, the one with fewest defects."""
        if self.data is not None and not self.random:
            return self._work_out(self.data, number)
        unmet: Counter[str] = Counter()
        flaws: Counter[str] = Counter()
        screened: list[Candidate] = []
        solved = 0
        for _ in range(MOST_DRAWS):
            try:
                candidate = self._work_out(self._draw(dice), number)
            except Redraw as wanted:
                unmet.update(wanted.args)
                if unmet.total() == MOST_MISSES:
                    break
                continue
            solved += 1
            if found := self._flaws(candidate):
                flaws.update(found)
            elif any(defects(candidate.work, candidate.steps)):
                screened.append(candidate)
            else:
                return candidate
            if len(screened) == MOST_SCREENED or solved == MOST_SOLVED:
                break
        if not screened:
            sought = (flaws or unmet or Counter(["these settings"])).most_common(1)[0][0].rstrip(".")
            table = "draw" if self.data is None else "data"
            raise AuthorError(f"{table}: no variant was found with {sought}. Loosen the [{table}] settings.")
        return _with_fewest_defects(screened)

    def parts_for(self, data: Fields, number: int) -> list[Step]:
        """The parts that would be asked about this data, without their keys."""
        return [step for step in self._with_points(tuple(self._work_out(data, number).steps)) if step.label]

    def _with_points(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        total = sum((step.points for step in steps), Fraction(0))
        return with_round_points(steps, total) if self.settings.round_points else steps

    def _draw(self, dice: Dice) -> Fields:
        draw = self.data.drawn if isinstance(self.data, Template) else self.family.draw
        if draw is None:
            raise AuthorError(f"[data] is missing, and the family {self.name!r} draws none of its own. Add it.")
        return draw(dice, self.options, self.conventions)

    def _flaws(self, candidate: Candidate) -> list[str]:
        work = candidate.work
        if self.family.fit:
            self.family.fit(candidate.data, self.options, work)
        if not self.options.calculator:
            work.prefer(
                not any(needs_calculator(work, step) for step in candidate.steps), "answers that need no calculator"
            )
        return work.flaws or [f"data free of this fault: {warning}" for warning in work.warnings]

    def _work_out(self, data: Fields, number: int) -> Candidate:
        work = Work(self.settings.ask or self.family.ask(data, self.conventions))
        self.family.solve(data, self.conventions, work)
        name_columns(work, data, self.family.roles)
        log_base = getattr(self.conventions, "log_base", None)
        return Candidate(data, work, chosen_steps(work, self.settings, number, log_base and str(log_base), self.rules))

    def freeze(self, candidate: Candidate, number: int = 1) -> Problem:
        work, settings = candidate.work, self.settings
        statement = list(work.statement)
        if settings.statement is not None:
            statement[:1] = [settings.statement]
        if settings.credit:
            statement.append(f"*{literal(settings.credit)}*")
        _check_choices(candidate.steps, work)
        unkeyed = with_reading_context(with_rounding_rules(candidate.steps, work), statement, work)
        with _SOLVING_EXACTLY:
            steps = _with_exact_keys(unkeyed, work)
        data = candidate.data.model_dump(mode="json", exclude_none=True)
        steps = self._with_points(with_choices(steps, settings, data))
        problem = Problem(
            family=self.name,
            title=settings.title or self.family.title,
            statement=tuple(statement),
            steps=steps,
            number=number,
            data=data,
            conventions=self.conventions.model_dump(mode="json", exclude_none=True),
            stated=tuple(work.stated),
            explanation=tuple(work.explanation),
            feedback={name: work.mistakes[name].feedback for step in steps for name in step.mistakes},
            warnings=(*work.warnings, *work.cautions),
            repeated_mistake=settings.repeated_mistake,
            follow_through=settings.follow_through,
            own_family=self.own_family,
            roles=self.family.roles,
            unset_conventions=tuple(name for name, value in self.conventions if value is None),
        )
        reworded = [text for part in settings.parts.values() for text in (part.prompt, part.hint)]
        return in_notation(problem, self.symbols, self.family.symbols, [settings.statement, *reworded])


def _with_fewest_defects(candidates: list[Candidate]) -> Candidate:
    """The first of the best, among candidates that each have a defect. Counting stops once it cannot matter."""
    best, fewest = candidates[0], None
    for candidate in candidates:
        count = len(list(islice(defects(candidate.work, candidate.steps), fewest)))
        if fewest is None or count < fewest:
            best, fewest = candidate, count
        if fewest == 1:
            break
    return best


def _check_choices(steps: list[Step], work: Work) -> None:
    options = {step.id: step.spec["options"] for step in steps if "options" in step.spec}
    for step in steps:
        if options.keys().isdisjoint(work.steps[step.id].inputs):
            continue
        try:
            for formula in (step.formula, *step.mistakes.values()):
                check_choices(formula, options)
        except Undefined as reason:
            raise AuthorError(f"The part {step.id!r} cannot be worked out: {reason}.") from None


def _with_exact_keys(steps: list[Step], work: Work) -> tuple[Step, ...]:
    # Imported here, since listing and validating problems should not wait for sympy.
    from autograder.solver.exact import EXACT, bounded, closed_form, key_tree, tidy

    solved: dict[str, Value] = {}
    keyed = []
    for step in steps:
        if "domain" in step.spec:
            solved[step.id] = alternatives(evaluate(step.formula, solved, maths=EXACT))[0]
            keyed.append(_with_key_as_written(step, work.valid[step.id]))
            continue
        values = [tidy(bounded(value)) for value in alternatives(evaluate(step.formula, solved, maths=EXACT))]
        solved[step.id] = single(values[0])
        key = [key_tree(value) for value in dict.fromkeys(values)]
        keyed.append(replace(step, key=key, exact=closed_form(values[0])))
        value = evaluate(key[0])
        is_cut_short = step.tolerance.get("exact") and has_floats(keyed[-1].exact)
        if (
            is_cut_short
            or any(not -LARGEST <= number <= LARGEST for number in numbers_in(value))
            or (step.label and not can_be_typed(keyed[-1], value))
        ):
            raise AuthorError(
                f"The answer to the part {step.id!r} is too large, too small or too long to type. "
                "Use milder data, fewer steps or a looser tolerance."
            )
        _check_agreement(step, value, work.valid[step.id][0])
    return tuple(keyed)


def _with_key_as_written(step: Step, values: list[Value]) -> Step:
    """Keep an expression in its author's form. Expanding a sigmoid or a logarithm only makes it harder to read."""
    first, *others = values
    distinct = (each for each in others if not kind_of(step).compare(Reading(each, ""), first, step).right)
    return replace(step, key=list(map(tree_of, (first, *distinct))), exact=tree_of(first))


def _check_agreement(step: Step, exact: Value, fast: Value) -> None:
    """Refuse a key that the fast arithmetic cannot reach, since follow-through uses that arithmetic."""
    pairs = zip(numbers_in(exact), numbers_in(fast), strict=False)
    differs = isinstance(exact, (str, frozenset)) and exact != fast
    if differs or not all(math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-9) for a, b in pairs):
        raise AuthorError(f"The part {step.id!r} is too sensitive to rounding to be marked. Use simpler data.")
