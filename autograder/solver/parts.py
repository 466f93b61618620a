"""Choose which steps are asked, and give them labels, points and marking rules."""

from fractions import Fraction
from string import ascii_lowercase

from autograder.core.copying import replace
from autograder.core.errors import AuthorError
from autograder.core.formula.values import decimal_places, numbers_in
from autograder.core.problem.model import Hint, Step, upstream
from autograder.solver.settings import Settings
from autograder.solver.work import Work, as_hint, matches

_IDS_LISTED = 40


def letters(index: int) -> str:
    """a to z, then aa, ab and so on."""
    return (letters(index // 26 - 1) if index >= 26 else "") + ascii_lowercase[index % 26]


def chosen_steps(work: Work, settings: Settings, number: int, log_base: str | None, rules: int) -> list[Step]:
    """The asked steps, and those that they rest on."""
    for where, patterns in (("ask", settings.ask or ()), ("parts", settings.parts)):
        for pattern in patterns:
            if not any(matches(pattern, name) for name in work.askable):
                ids = ", ".join(work.askable[:_IDS_LISTED]) + (", ..." if len(work.askable) > _IDS_LISTED else "")
                raise AuthorError(f"{where}: no part matches {pattern!r}. The parts are: {ids}.")

    asked = [_as_set(work, work.steps[name], settings, log_base, rules) for name in work.askable if work.asks(name)]
    weights = sum(step.points for step in asked)
    if not weights:
        raise AuthorError("No asked part has any weight. Ask a part, or give one a weight above 0.")
    scale = Fraction(1) if settings.points is None else settings.points / weights
    parts = {
        step.id: replace(step, label=f"{number}{letters(index)}", points=step.points * scale)
        for index, step in enumerate(asked)
    }
    steps = [*asked, *upstream(work.steps, (work.steps[name] for name in parts))]
    # An aside may be there only to fill a column of the solution's table.
    rows = {(step.cell.table, step.cell.row) for step in steps if step.cell}
    asides = (step for name, step in work.steps.items() if step.cell and name not in work.askable)
    shown = [step for step in asides if step.cell and (step.cell.table, step.cell.row) in rows]
    needed = {step.id for step in (*steps, *shown, *upstream(work.steps, shown))}
    return [
        parts.get(name) or replace(step, points=Fraction(0))
        for name, step in work.steps.items()
        if name in parts or name in needed
    ]


def _as_set(work: Work, step: Step, settings: Settings, log_base: str | None, rules: int) -> Step:
    """Apply the settings. The most specific wins: the part's, then the family's for that step, then the problem's."""
    spec = dict(step.spec)
    tolerance = spec.pop("tolerance", None) or settings.tolerance.frozen()
    finished = spec.pop("finished", settings.finished)
    prompt, weight, hint = step.prompt, step.points, step.hint
    for pattern in sorted(settings.parts, key=lambda pattern: pattern == step.id):
        if matches(pattern, step.id):
            own = settings.parts[pattern]
            prompt = prompt if own.prompt is None else own.prompt
            weight = weight if own.weight is None else own.weight
            tolerance = tolerance if own.tolerance is None else own.tolerance.frozen()
            finished = finished if own.finished is None else own.finished
            hint = Hint() if own.hint is True else as_hint(own.hint or hint)
    notation = {
        "rules": rules if rules > 1 else None,
        "log_base": log_base,
        "decimal": settings.decimal,
        "finished": finished,
        "cancels": _cancels(work, step),
    }
    spec = {name: value for name, value in notation.items() if value} | spec
    return replace(step, prompt=prompt, points=weight, tolerance=tolerance, spec=spec, hint=hint)


def _cancels(work: Work, step: Step) -> bool:
    """Whether a zero in the key comes from values that a student has to round."""
    if 0 not in numbers_in(work.valid[step.id][0]):
        return False
    places = (decimal_places(number) for name in step.inputs for number in numbers_in(work.valid[name][0]))
    return any(each is None or each > 3 for each in places)
