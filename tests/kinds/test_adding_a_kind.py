"""A kind is one class and one registry line, so nothing outside core/kinds may know one by name."""

import ast
import re
from pathlib import Path

import pytest
from starlette.datastructures import ImmutableMultiDict

import autograder
from autograder.core.answers.answer_file import parse_answers
from autograder.core.answers.format_check import describe_parts, read_answers, without_keys
from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import KINDS
from autograder.core.kinds.base import Box, Control, Kind, NoField, Reading, Syntax
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem, mark_sheet
from autograder.core.marking.simulate import slipped_answers
from autograder.exports.quizzes.pools import pools_of
from autograder.release.build.answer_forms import blank_answers
from autograder.render.pages import Addressee, Renderer
from autograder.resources import shipped
from autograder.web.form import answers_in, build_form
from autograder.web.pages import templates
from tests.render.samples import sheet_of, step


class Signs(Kind):
    """A plus or a minus for each of the step's points."""

    rounded = False
    syntax = Syntax.BLOCK
    quiz = NoField("a quiz cannot check signs")
    public_spec = ("points", "options")

    def hint(self, step):
        return f"{len(step.spec['points'])} signs"

    def parse(self, text, step):
        signs = "".join(text.split())
        if set(signs) - set("+-") or len(signs) != len(step.spec["points"]):
            raise Unreadable(f"Write {self.hint(step)}.")
        return Reading(signs, " ".join(signs))

    def slip(self, value, step):
        return value[::-1]

    def box(self, step):
        return Box("large", 7, below=True, note="Give a sign for each point.")

    def control(self, step):
        return Control("grid", tuple(step.spec["points"]))

    def from_cells(self, cells):
        return "".join(cells.values())


@pytest.fixture
def sheet(monkeypatch):
    monkeypatch.setitem(KINDS, "signs", Signs())
    spec = {"points": ["p", "q", "r"], "options": ["+", "-"], "private": "SECRET"}
    return sheet_of(steps=(step("sides", "signs", "++-", prompt="Each point's side", spec=spec),))


def test_a_new_kind_is_marked(sheet):
    (problem,) = sheet.problems
    attempts = key_answers(problem), {"sides": "+ + -"}, slipped_answers(problem, "sides"), {"sides": "++"}
    statuses = [mark_problem(problem, answers).parts[0].status for answers in attempts]
    assert statuses == ["correct", "correct", "incorrect", "unreadable"]


def test_a_new_kind_runs_over_lines_of_an_answer_file_and_is_checked_without_its_key(sheet):
    blank = blank_answers(sheet, "ada")
    assert "(3 signs)" in blank
    typed = parse_answers(blank.replace("1a: ", "1a:\n  +\n  +\n  -").encode(), "answers.txt")
    assert mark_sheet(sheet, typed.match(sheet).answers).score == 1
    assert read_answers(without_keys(sheet), typed).parts[0].read_as == "+ + -"
    assert "SECRET" not in describe_parts(sheet) and "++-" not in describe_parts(sheet)


def test_a_new_kind_has_its_box_and_note_on_the_worksheet_and_no_hint_about_typing(sheet, monkeypatch):
    assert Renderer().latex(sheet, Addressee()).count(r"\enspace\emptybox") == 3  # one for each of the grid's items
    monkeypatch.setattr(Signs, "control", Kind.control)
    html, latex = Renderer().html(sheet, Addressee()), Renderer().latex(sheet, Addressee())
    assert "large-box below" in html and "--rows: 7" in html and r"\emptybox{\largebox}{13.3em}" in latex
    for page in (html, latex):
        assert "Give a sign for each point." in page and "3 signs" not in page and "decimal places" not in page


def test_a_new_kind_goes_through_the_web_form(sheet):
    (problem,) = sheet.problems
    page = templates().from_string('{% import "form.html" as f %}{{ f.fields(form) }}')
    drawn = page.render(form=build_form(problem, {"sides": "++-"}))
    ticked = re.findall(r'type="radio" name="([^"]+)" value="(.)" checked', drawn)
    assert drawn.count('type="radio"') == 6
    assert answers_in(ImmutableMultiDict(ticked), problem) == {"sides": "++-"}


def test_a_quiz_gives_a_new_kinds_own_reason_to_leave_it_out(sheet):
    assert pools_of([sheet], 1)[0].changes() == [("1a", True, "a quiz cannot check signs")]


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [("feature-map", (1, 2), (1, 2, 3)), ("order", (("A",), ("B", "A")), (("A",), ("B",)))],
)
def test_the_students_description_of_a_part_does_not_depend_on_its_key(kind, one, other):
    assert len({describe_parts(sheet_of(steps=(step("x", kind, key),))) for key in (one, other)}) == 1


def naming_a_kind(source):
    """The lines that compare a kind with a name, look one up by name, or list several names."""

    def names(node):
        return {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)} & set(KINDS)

    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.Subscript | ast.Match | ast.keyword):
            if names(node) and re.search(r"\bkind\b|KINDS", ast.unparse(node).split("\n")[0]):
                yield node.lineno
        elif isinstance(node, ast.Tuple | ast.Set | ast.List | ast.Dict):
            members = node.keys if isinstance(node, ast.Dict) else node.elts
            if len(members) > 1 and all(isinstance(each, ast.Constant) and each.value in KINDS for each in members):
                yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        'step.kind == "tree"',
        'kind not in ("line", "x")',
        'KINDS["set"]',
        'SMALL = {"number", "count"}',
        'f(kind="set")',
    ],
)
def test_the_scan_finds_a_named_kind(source):
    assert list(naming_a_kind(source))


def test_no_module_outside_the_kinds_and_the_families_names_a_kind():
    root = Path(autograder.__file__).parent
    allowed = [root / "families", root / "authoring/scope.py", root / "core/kinds"]  # the scope is `custom`'s
    allowed.append(root / "core/formula/reader")  # a token has a kind too
    modules = [path for path in root.rglob("*.py") if not any(map(path.is_relative_to, allowed))]
    assert len(modules) > 100
    assert not [f"{path}:{line}" for path in modules for line in naming_a_kind(path.read_text(encoding="utf-8"))]


def searching_prose(source):
    """The lines that run a regular expression or a substring test over a part's words."""
    words = r"\.(?:prompt|why|stated)\b"
    searches = rf'\.(?:search|match|fullmatch|findall)\(.*{words}|{words}\.(?:starts|ends)with|" in [\w.]+{words}'
    return [number for number, line in enumerate(source.splitlines(), 1) if re.search(searches, line)]


def test_no_module_searches_the_words_of_a_prompt():
    assert searching_prose('_ROWS.search(step.prompt)\nshow(step.prompt)\n"numbers" in step.prompt') == [1, 3]
    modules = Path(autograder.__file__).parent.rglob("*.py")
    assert not [f"{path}:{line}" for path in modules for line in searching_prose(path.read_text(encoding="utf-8"))]


def using_a_prompt(source):
    """The lines that do anything with a prompt but split it into words, such as hand it to a helper that searches."""
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)]
    split = [node.value for node in nodes if node.attr == "split"]
    return sorted(node.lineno for node in nodes if node.attr == "prompt" and node not in split)


def test_what_decides_how_an_answer_is_read_only_looks_up_a_prompts_words():
    assert using_a_prompt("words = _prose(step.prompt)\nstep.prompt.split()\nf'{text} {step.prompt}'") == [1, 3]
    root = Path(autograder.__file__).parent
    modules = [*root.glob("core/**/*.py"), *root.glob("solver/*.py")]
    found = {path.name for path in modules if using_a_prompt(path.read_text(encoding="utf-8"))}
    # The first puts an instructor's prompt in the place of the family's. The others write it in the course's symbols.
    assert found == {"parts.py", "issue.py", "notation.py"}


def test_no_template_asks_for_a_parts_kind():
    files = [path for path in shipped("templates").rglob("*") if path.suffix in (".html", ".tex", ".js")]
    assert len(files) > 10
    assert not [path for path in files if re.search(r"\w\.kind\b(?!\()", path.read_text(encoding="utf-8"))]
