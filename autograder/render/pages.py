"""Worksheets, solutions and feedback pages, from templates that an instructor can override."""

import json
import re
import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import jinja2

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.values import exact_sum
from autograder.core.marking.result import Result
from autograder.core.problem.model import Sheet
from autograder.render import paper, templating
from autograder.render.blocks import html_blocks, latex_blocks
from autograder.render.board import board_of
from autograder.render.points import points_text, with_unit
from autograder.render.text import latex
from autograder.render.text.glyphs import escape, missing_glyphs
from autograder.render.views import ShownSheet, show_prompts, show_sheet, verdict
from autograder.resources import shipped

_OWN_PAGES = [page + suffix for page in ("worksheet", "solution") for suffix in (".tex", ".html")]
_BEYOND_ASCII = re.compile(r".?[^\x00-\x7f]+")  # with the letter that an accent may belong to


@dataclass(frozen=True)
class Addressee:
    """Whose sheet it is. Without a name the sheet has a line to write one on."""

    name: str = ""
    id: str = ""


@dataclass(frozen=True)
class Layout:
    paper: Literal["letter", "a4"] = "letter"
    large_print: bool = False
    scanned: bool = False  # answers are written on the sheet, in boxes whose places are recorded
    in_class: bool = False  # staff hand the sheets out, so a student may be given somebody else's


class _Loader(jinja2.FileSystemLoader):
    """Finds each file in the first folder that has it, and explains one that is absent or not UTF-8."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        try:
            return super().get_source(environment, template)
        except jinja2.TemplateNotFound:
            raise jinja2.TemplateNotFound(template, f"there is no template called {template}") from None
        except UnicodeDecodeError as error:
            path, line = Path(self.searchpath[0], template), error.object.count(b"\n", 0, error.start) + 1
            raise StaffError(f"{path}, line {line}: this is not UTF-8. Save the template as UTF-8.") from None


def _as_latex(value: object) -> str:
    return value if isinstance(value, latex.TeX) else escape(str(value))


def _fields(thing: object) -> object:
    return vars(thing) if is_dataclass(thing) else str(thing)


def _css(text: str) -> str:
    """Escape text for the inside of a CSS string."""
    return "".join(letter if letter.isalnum() else f"\\{ord(letter):06x} " for letter in text)


@cache
def _compiled(language: str, layout: Layout) -> templating.Compiled:
    """One for each layout, since Jinja applies a filter to a constant as it compiles."""
    return templating.Compiled()


class Renderer:
    def __init__(self, templates: Path | None = None, layout: Layout = Layout(), *, exam: bool = False) -> None:
        """Set up the templates. A file in `templates` replaces the shipped one of its name. An `exam` has versions."""
        if templates is not None and not templates.is_dir():
            raise StaffError(f"{templates}: there is no such folder of templates. Create it, or correct its name.")
        self._overrides = templates
        self._layout = layout
        self._last_shown: dict[object, tuple[Sheet, ShownSheet]] = {}  # LaTeX and HTML share the costly working
        self._loader = _Loader([folder for folder in (templates, shipped("templates")) if folder], "utf-8-sig")
        # Jinja's usual delimiters are all ordinary LaTeX.
        self._latex = templating.environment(
            self._loader,
            keep_trailing_newline=True,
            block_start_string="((*",
            block_end_string="*))",
            variable_start_string="(((",
            variable_end_string=")))",
            comment_start_string="((=",
            comment_end_string="=))",
            finalize=_as_latex,
            bytecode_cache=_compiled("latex", layout),
        )
        self._html = templating.html_environment(
            self._loader, keep_trailing_newline=True, bytecode_cache=_compiled("html", layout)
        )
        for each in (self._latex, self._html):
            each.globals["exam"] = exam
        room = 29 if layout.large_print else 43  # the line's width in ems
        for each in (self._latex, self._html):
            for fitting in (paper.grids, paper.choice_columns, paper.options_fit_beside):
                each.filters[fitting.__name__] = partial(fitting, room=room)
        self._latex.filters["grids"] = partial(paper.grids, room=room, scanned=layout.scanned)
        self._latex.filters["entries_across"] = paper.entries_across
        self._latex.filters.update(inline=latex.inline, markdown=latex.paragraphs, maths=latex.maths, safe=latex.TeX)
        self._latex.filters.update(blocks=partial(latex_blocks, room=room), points=with_unit)
        self._html.filters.update(blocks=partial(html_blocks, room=room), css=_css, points=with_unit)

    def latex(self, sheet: Sheet, addressee: Addressee, *, solution: bool = False) -> str:
        """A LaTeX file that compiles alone, in one pass."""
        return self._page(self._latex, "solution.tex" if solution else "worksheet.tex", sheet, addressee, solution)

    def html(self, sheet: Sheet, addressee: Addressee, *, solution: bool = False) -> str:
        """A page that needs no other file, no network and no script."""
        return self._page(self._html, "solution.html" if solution else "worksheet.html", sheet, addressee, solution)

    def named(
        self, name: str, sheet: Sheet, solution: bool = False, /, student: Addressee = Addressee(), **more: Any
    ) -> str:
        """The template of this name, by default for nobody. Only a `solution` sees any key but that in `more`."""
        environment = self._latex if name.endswith(".tex") else self._html
        return self._page(environment, name, sheet, student, solution, **more)

    def feedback(
        self,
        sheet: Sheet,
        addressee: Addressee,
        result: Result,
        total: Fraction | str | None = None,
        unmarked: int | None = None,
    ) -> str:
        """A student's marks as a page. It never holds the key.

        `total` is the mark that counts, or a word in its place, and `unmarked` how many parts could still raise it.
        By default both come from `result`. The shipped page needs only the sheet's outline.
        """
        total = result.score if total is None else total
        if unmarked is None:
            unmarked = sum(part.status == "manual" and not part.score for part in result.parts)
        results, steps = {}, dict(sheet.parts())
        earned: dict[str, list[Fraction]] = defaultdict(list)
        for part in result.parts:
            board = board_of(steps[part.id], part.typed) if part.read_as and part.id in steps else None
            sign, words = verdict(part.status, part.score)
            points = {"score": points_text(part.score), "max_score": points_text(part.max_score)}
            results[part.id] = {**vars(part), **points, "sign": sign, "verdict": words, "board": board}
            earned[part.id.partition(".")[0]].append(part.score)
        scores = {each.number: points_text(exact_sum(earned[str(each.number)])) for each in sheet.problems}
        summary = {
            "score": total if isinstance(total, str) else points_text(total),
            "has_score": not isinstance(total, str),
            "max_score": points_text(result.max_score),
            "notes": result.notes,
            "parts": results,
            "problems": scores,
            "unmarked": unmarked,
        }
        shown = show_sheet(sheet, solution=False) if self._overrides else show_prompts(sheet)
        return self._filled(self._html, "feedback.html", sheet=shown, student=addressee, solution=False, result=summary)

    def warnings(self, sheet: Sheet, addressee: Addressee) -> list[str]:
        """What the PDF cannot show, because pdflatex lacks the glyphs."""
        found = []
        if lacking := missing_glyphs(addressee.name):
            instead = f"the id {addressee.id} and a line for the name" if addressee.id else "a box for each"
            found.append(
                f"pdflatex has no glyph for {' '.join(lacking)} in the name {addressee.name}, so the PDF shows "
                f"{instead}. The HTML page shows the name in full."
            )
        texts: dict[str, object] = {
            f"the id {addressee.id}": addressee.id,
            "the sheet's heading": (sheet.title, sheet.course, sheet.due, sheet.variant, sheet.instructions),
            "the text between the problems": sheet.passages,
        }
        for problem in sheet.problems:
            steps = [(step.prompt, step.symbol, step.why, step.blocks, step.spec, step.cell) for step in problem.steps]
            blocks = (problem.title, problem.statement, problem.stated, problem.explanation)
            texts[f"problem {problem.number}"] = (blocks, steps)
        for place, text in texts.items():
            if lacking := missing_glyphs(
                " ".join(_BEYOND_ASCII.findall(json.dumps(text, ensure_ascii=False, default=_fields)))
            ):
                found.append(
                    f"pdflatex has no glyph for {' '.join(lacking[:12])} in {place}, so the PDF shows a box for each. "
                    "Hand out the HTML page, which shows them, or reword the text."
                )
        for name in _OWN_PAGES if self._overrides and sheet.passages else ():
            if "problem.before" not in self._loader.get_source(self._html, name)[0]:
                found.append(f"Your {name} leaves out the text between the problems. See how the shipped one has it.")
        return found

    def _page(
        self, environment: jinja2.Environment, name: str, sheet: Sheet, student: Addressee, solution: bool, **more: Any
    ) -> str:
        is_latex = environment is self._latex
        if is_latex and student.id and missing_glyphs(student.name):
            student = Addressee(id=student.id)
        scanned = self._layout.scanned and is_latex and not solution  # only a PDF has codes
        last_sheet, shown = self._last_shown.get((solution, scanned), (None, None))
        if last_sheet != sheet:
            shown = show_sheet(sheet, solution=solution, scanned=scanned)
            self._last_shown[solution, scanned] = sheet, shown
        return self._filled(environment, name, sheet=shown, student=student, solution=solution, **more)

    def _filled(self, environment: jinja2.Environment, name: str, /, **variables: Any) -> str:
        try:
            return environment.get_template(name).render(layout=self._layout, **variables)
        except InputError:
            raise
        except Exception as error:
            folders = tuple(self._loader.searchpath)
            frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(folders)]
            if not frames or self._overrides is None:
                raise
            cause = error.message if isinstance(error, jinja2.TemplateError) else error
            raise StaffError(
                f"{frames[-1].filename}, line {frames[-1].lineno}: {str(cause).rstrip('.')}. "
                "Correct the template, or remove it to use the shipped one."
            ) from error
