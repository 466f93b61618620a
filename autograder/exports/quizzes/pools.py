"""Choose each problem's variants for a quiz, and account for what the quiz leaves out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from autograder.core.problem.model import Problem, Sheet, Step
from autograder.exports.quizzes.fields import NotCarried, Part, part_of

# What a format makes of a part. It may raise `NotCarried`.
Fit = Callable[[Problem, Part], Part]
_FEWEST_TRIED = 6


@dataclass(frozen=True)
class Variant:
    code: str
    problem: Problem
    parts: list[Part]  # all of them: one that is left out has no fields

    @property
    def asked(self) -> list[Part]:
        return [part for part in self.parts if part.fields]

    @property
    def points(self) -> Fraction:
        return sum((part.step.points for part in self.asked), Fraction(0))


@dataclass(frozen=True)
class Pool:
    """One problem's variants. They are all worth the same, so the draw does not change a student's maximum."""

    variants: tuple[Variant, ...]
    passed_over: tuple[Variant, ...]  # those that lose more of their parts

    @property
    def problem(self) -> Problem:
        return self.variants[0].problem

    @property
    def points(self) -> Fraction:
        return self.variants[0].points

    def changes(self) -> list[tuple[str, bool, str]]:
        """For each part that differs from the sheet in any variant: its label, whether it is left out, and why."""
        parts = (part for variant in self.variants for part in variant.parts if part.change)
        found = dict.fromkeys((part.step.label, not part.fields, part.change) for part in parts)
        return sorted(found, key=lambda change: (len(change[0]), change[0]))

    def reasons_to_pass_over(self) -> list[str]:
        usual = {why for _, _, why in self.changes()}
        lost = (part.change for variant in self.passed_over for part in variant.parts if not part.fields)
        return [why for why in dict.fromkeys(lost) if why not in usual]


def _carried(problem: Problem, step: Step, fit: Fit) -> Part:
    try:
        return fit(problem, part_of(problem, step))
    except NotCarried as reason:
        return Part(step, change=str(reason))


def pools_of(sheets: Iterable[Sheet], most: int, fit: Fit = lambda problem, part: part) -> list[Pool]:
    """Gather up to `most` different variants of each problem, reading no more sheets than that takes."""
    found: dict[int, dict[str, Variant]] = {}
    for count, sheet in enumerate(sheets, 1):
        wanting = False
        for problem in (each.alone for each in sheet.problems):  # a quiz draws each problem by itself
            seen = found.setdefault(problem.number, {})
            if _is_enough(seen.values(), most):
                continue
            if (content := repr((problem.statement, problem.steps))) not in seen:
                parts = [_carried(problem, step, fit) for step in problem.parts]
                seen[content] = Variant(sheet.variant, problem, parts)
            wanting |= not _is_enough(seen.values(), most)
        if not wanting or count >= 3 * most + 10:
            break
    pools = []
    for seen in found.values():
        best = _best(seen.values())
        pools.append(Pool(tuple(best[:most]), tuple(each for each in seen.values() if each.points < best[0].points)))
    return pools


def _is_enough(variants: Collection[Variant], most: int) -> bool:
    """Whether to stop looking. Where the best lose a part, a few more are tried, since their data may be why."""
    best = _best(variants)
    return len(best) >= most and (best[0].points == best[0].problem.points or len(variants) >= _FEWEST_TRIED)


def _best(variants: Collection[Variant]) -> list[Variant]:
    most = max((variant.points for variant in variants), default=0)
    return [variant for variant in variants if variant.points == most]
