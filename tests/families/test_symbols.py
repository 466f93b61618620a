"""Every shipped problem, in a course's own symbols."""

import html
import re
import unicodedata
from dataclasses import replace

import pytest

from autograder.core.formula.tex import GLYPHS
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.model import Sheet
from autograder.practice.hints import hint
from autograder.render.pages import Addressee, Renderer
from autograder.solver.symbols import ROLES
from tests.families.variants import NAMES, source

# No shipped problem uses these.
SPARE = "zeta iota nu upsilon chi psi omega Gamma Theta Lambda Xi Upsilon Psi Omega ell U V W Y Z".split()  # noqa: SIM905
ALWAYS_ROLES = {"x", "y", "w", "theta", "eta"}
RENDERER = Renderer()
CASES = [(name, None) for name in NAMES if "custom" not in name]
CASES += [(name, ["*", "draw.*"]) for name in ("logistic", "svm-solve", "knn-regress", "tree-regions")]


def with_symbols(name, symbols, ask):
    """The problem with these symbols and parts, and with every question of any pool."""
    recipe = source(name).recipe
    settings = recipe.settings.model_copy(update={"symbols": symbols, "ask": ask or recipe.settings.ask})
    options = recipe.options.model_copy(update={"questions": None})
    return replace(source(name), recipe=replace(recipe, settings=settings, options=options))


def letters_shown(problem):
    """The letters in the maths of the solution and the hints, as the browser gets them."""
    hints = [hint(problem, part) for part in problem.parts]
    cells = [text for step in problem.steps if step.cell for text in (step.cell.table, step.cell.column)]
    more = [*(each.why for each in hints), *(f"$${each.formula}$$" for each in hints if each.formula), *cells]
    sheet = Sheet("Symbols", "V", (replace(problem, statement=(*problem.statement, *more)),))
    page = "".join(RENDERER.html(sheet, Addressee(), solution=solution) for solution in (False, True))
    assert not re.search(r"<m[a-z]+[^>]*>\\[a-z]", page), "a macro was left"
    letters = set(map(html.unescape, re.findall(r"<mi\b[^>]*>([^<]*)<", page))) - {"ℝ"}
    return {unicodedata.normalize("NFKC", each) for each in letters}  # bold is a letter of its own in Unicode


@pytest.mark.parametrize(("name", "ask"), CASES)
def test_no_usual_symbol_survives_and_the_key_still_earns_full_marks(name, ask):
    declared = source(name).recipe.family.symbols
    chosen = dict(zip({**ROLES, **declared}, SPARE, strict=False))
    problem = with_symbols(name, chosen, ask).issue(1)
    written = ROLES if problem.roles.pool else declared
    usual = ALWAYS_ROLES | {symbol.partition("_")[0] for symbol in written.values()}
    glyphs = {unicodedata.normalize("NFKC", GLYPHS.get(each, each)) for each in usual}
    assert not letters_shown(problem) & glyphs

    specs = [step.spec for step in problem.steps]
    words = [*problem.feedback.values(), *(spec.get(key, "") for spec in specs for key in ("advice", "rescale"))]
    words += [each for spec in specs for each in spec.get("variables", ())]
    assert not re.findall(rf"\\|\b(?:{'|'.join(usual | glyphs)})(?:[0-9]|(?<=\w\w)s)?\b(?!-)", " ".join(words))

    assert not [warning for warning in problem.warnings if warning.startswith("symbols")]
    marks = mark_problem(problem, key_answers(problem)).parts
    assert {part.status for part in marks} <= {"correct", "manual"}
