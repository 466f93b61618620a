"""The assignments that ship in the bank."""

from functools import cache

import pytest
from pypdf import PdfReader

from autograder.bank import load_assignment
from autograder.bank.assignment import ready_assignments
from autograder.bank.catalogue import family_names
from autograder.core.marking.key import sheet_key
from autograder.core.marking.marker import mark_sheet
from autograder.release.build.handouts import write_handout
from autograder.render.pdf import typeset
from autograder.render.views import has_tidy_points
from tests.programs import require

READY = list(ready_assignments())
HANDOUTS = [name for name in READY if name.startswith("week-")]
HOMEWORKS = [name for name in READY if name.startswith("homework-")]
TOTALS = dict.fromkeys(HOMEWORKS, 20) | {"midterm": 100, "final": 100}

loaded = cache(load_assignment)


@pytest.mark.parametrize("name", READY)
def test_each_is_drawn_afresh_and_its_key_earns_the_stated_total(name):
    assignment = loaded(name)
    assert all(source.random for source in assignment.sources)
    sheet = assignment.issue("secret", "student", "V", set())
    assert mark_sheet(sheet, sheet_key(sheet)).score == sheet.points
    assert [warning for problem in sheet.problems for warning in problem.warnings] == []
    for source, problem in zip(assignment.sources, sheet.problems, strict=True):  # what a late joiner's build checks
        assert [(part.id, part.points) for part in source.parts_now(problem)] == [
            (part.id, part.points) for part in problem.parts
        ]
    if name in TOTALS:
        assert sheet.points == TOTALS[name]
        assert all(map(has_tidy_points, sheet.problems))


def test_every_weekly_handout_typesets_in_three_to_five_pages(tmp_path):
    require("pdflatex")
    for name in HANDOUTS:
        assert write_handout(loaded(name), tmp_path / name, pdf=False).warnings == []
    typeset([(path.parent.name, path) for path in sorted(tmp_path.glob("*/*.tex"))])
    pages = {name: len(PdfReader(tmp_path / name / "handout.pdf").pages) for name in HANDOUTS}
    assert {name: count for name, count in pages.items() if not 3 <= count <= 5} == {}
    assert all((tmp_path / name / "solution.pdf").exists() for name in HANDOUTS)


def test_the_term_has_fourteen_weeks_and_uses_every_family_but_custom():
    weeks = [f"{week:02}" for week in range(1, 15)]
    assert [name[-2:] for name in HANDOUTS] == [name[-2:] for name in HOMEWORKS] == weeks
    assert TOTALS.keys() <= set(READY)
    used = {source.recipe.name for name in HANDOUTS + HOMEWORKS for source in loaded(name).sources}
    assert used == set(family_names()) - {"custom"}
