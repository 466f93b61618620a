"""Moodle XML: a category for each problem, holding a cloze question for each variant."""

import base64
import html
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from autograder.core.problem.html_table import html_table
from autograder.exports.quizzes.cloze import gap, outside_gaps, weights
from autograder.exports.quizzes.elements import add, xml_bytes
from autograder.exports.quizzes.fields import Number, Part
from autograder.exports.quizzes.markup import Page, text
from autograder.exports.quizzes.pools import Pool, Variant
from autograder.render.solution import Working, flat_lines
from autograder.render.views import show_problem

LIMITS = (
    "Follow-through: each gap is marked alone, so one slip costs every part that rests on it.",
    "Fractions and expressions: students type decimals, and each question says so.",
    "A student's own variant: Moodle draws one at random, and the marks stay in Moodle.",
    "The assignment's instructions, due date, attempts and late penalty: set them in the quiz.",
)
# A slash would start a subcategory, and Moodle strips from a name whatever looks like a tag.
_IN_NAMES = str.maketrans("/<>", "∕＜＞")
_LONGEST_NAME = 200


def moodle_xml(title: str, pools: Sequence[Pool]) -> bytes:
    quiz = Element("quiz")
    for pool in pools:
        name = _name(f"Problem {pool.problem.number}. {pool.problem.title}")
        category = add(quiz, "question", type="category")
        add(category, "category/text", f"$course$/top/{_name(title) or 'Assignment'}/{name}")
        for variant in pool.variants:
            question = add(quiz, "question", type="cloze")
            add(question, "name/text", f"{name} ({variant.code})")
            for tag, write in (("questiontext", _question), ("generalfeedback", _solution)):
                page, holder = Page(_maths, "@@PLUGINFILE@@"), add(question, tag, format="html")
                add(holder, "text", write(variant, page))
                for file, data in page.files.items():
                    add(holder, "file", base64.b64encode(data).decode("ascii"), name=file, path="/", encoding="base64")
    return xml_bytes(quiz)


def _name(words: str) -> str:
    return " ".join(words.translate(_IN_NAMES).split())[:_LONGEST_NAME]


def _maths(tex: str, displayed: bool) -> str:
    return (r"\[{}\]" if displayed else r"\({}\)").format(html.escape(tex, quote=False))


def _question(variant: Variant, page: Page) -> str:
    parts = variant.asked
    shares = iter(weights([part.step.points / len(part.fields) for part in parts for _ in part.fields]))
    written = [outside_gaps(f"<h4>{text(variant.problem.title)}</h4>\n{page.statement(variant.problem)}")]
    said = ""
    for part in parts:
        step = part.step
        heading = f"<b>{text(step.label)}</b>&ensp;{page.inline(step.prompt)}"
        heading += page.lettered(part.legend or ())
        is_typed = isinstance(part.fields[0], Number)
        if part.hint and not (is_typed and part.hint == said):
            heading += f"<div><small>{text(part.hint)}</small></div>"
        said = part.hint if is_typed else said
        gaps = [gap(field, next(shares), page) for field in part.fields]
        written.append(
            f'<div style="margin-top:1em">{outside_gaps(heading)}</div>\n'
            f'<div style="margin:.3em 0 0 2em">{_laid_out(part, gaps)}</div>'
        )
    return "\n".join(written)


def _laid_out(part: Part, gaps: list[str]) -> str:
    if part.columns:
        rows = (gaps[start : start + part.columns] for start in range(0, len(gaps), part.columns))
        return html_table([], rows, cell_attributes=lambda tag, column: ' style="padding:2px"')
    if part.legend is not None:
        return "&emsp;".join(f"{number}.&nbsp;{each}" for number, each in enumerate(gaps, 1))
    return f"[ {' , '.join(gaps)} ]" if part.fields[0].name else gaps[0]


def _solution(variant: Variant, page: Page) -> str:
    shown = show_problem(variant.problem, solution=True)
    written = ["<h4>Worked solution</h4>"]
    for part in (part for part in shown.parts if part.working):
        written.append(f'<div style="margin-top:1em"><b>{text(part.label)}</b>&ensp;{page.inline(part.prompt)}</div>')
        lines = [line for step in part.working for line in _working(step, page)]
        written += [f'<div style="margin:.3em 0 0 2em;overflow-x:auto">{line}</div>' for line in lines]
    return "\n".join([*written, page.blocks(shown.closing)])


def _working(step: Working, page: Page) -> Iterator[str]:
    if step.text:
        yield page.inline(step.text)
    if step.blocks:
        yield page.blocks(step.blocks)
    for index, line in enumerate(flat_lines(step)):
        yield "&emsp;" * bool(index) + page.formula(rf"\displaystyle {'{}' if index else step.symbol} {line}")
    if step.answer:
        yield f"<b>Answer:</b> {page.formula(step.answer.tex)}"
