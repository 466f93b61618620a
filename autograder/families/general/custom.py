"""An instructor's own problem: a statement, variables, and parts whose answers are formulas."""

from __future__ import annotations

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of
from autograder.core.formula.tex import variable_tex
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.families.general.custom_data import Conventions, Data, Part
from autograder.families.general.part_answers import MathsAnswers, WordAnswers
from autograder.families.general.placeholders import PLACEHOLDER, filled, filled_plainly
from autograder.families.general.scope import Scope, formula_text, is_name, name_of
from autograder.solver.family import Family, Lesson
from autograder.solver.work import Work


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    scope = data.scope(conventions)
    if PLACEHOLDER.search(data.statement):
        work.say("")  # an instructor's wording replaces the first block, and must not take the numbers with it
    work.say(filled(data.statement, scope, "data.statement"))
    for table in data.tables or ():
        header, *rows = (
            tuple(filled(cell, scope, "data.tables") for cell in row) for row in (table.header, *table.rows)
        )
        work.say(Table(header, tuple(rows)))
    if conventions.log_base:
        work.state(f"$\\log$ is to base ${conventions.log_base}$.")
    for part in data.parts:
        _ask(part, scope, work)


def _ask(part: Part, scope: Scope, work: Work) -> None:
    place = f"data.parts ({part.id})"
    prompt, why = filled(part.prompt, scope, f"{place}: prompt"), filled(part.why or "", scope, f"{place}: why")
    weight = 1 if part.weight is None else part.weight
    if part.kind == "manual":
        model = filled(" ".join(formula_text("" if part.answer is None else part.answer).split()), scope, place)
        work.manual(part.id, prompt, why=f"{model} {why}".strip(), weight=weight)
        return

    reader = WordAnswers(part, scope, place) if part.options else MathsAnswers(part, scope, place)
    answers = [reader.key(), *(reader.answer(each, "also") for each in part.also or ())]
    mistakes = {
        Mistake(each.id, filled_plainly(each.feedback, scope, place)): reader.mistake(each.answer, f"mistake {each.id}")
        for each in part.mistakes or ()
    }
    if isinstance(reader, WordAnswers):
        why = f"{reader.comparisons(work)} {why}".strip()
    spec = reader.spec | ({"tolerance": part.tolerance.frozen()} if part.tolerance else {})
    has_symbol = is_name(name_of(part.id)) and reader.kind in ("number", "count", "vector", "matrix")
    reference = work.step(
        part.id,
        any_of(*answers) if part.also else answers[0],
        symbol=(variable_tex(name_of(part.id)) if has_symbol else "") if part.symbol is None else part.symbol,
        prompt=prompt,
        why=why,
        mistakes=mistakes,
        kind=reader.kind,
        weight=weight,
        **spec,
    )
    scope.add_part(part.id, reference, work.value(reference))


def fit(data: Data, options: Lesson, work: Work) -> None:
    if options.difficulty != "medium":
        raise InputError("draw.difficulty: a custom problem is as hard as its variables make it. Change their ranges.")


FAMILY = Family("Exercise", Data, Conventions, Lesson, None, solve, fit=fit)
