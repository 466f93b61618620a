"""A Canvas quiz as a QTI 1.2 zip: a group for each part, from which Canvas draws one question.

Groups draw independently, so every question repeats its problem's statement.
"""

import hashlib
import html
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from urllib.parse import quote
from xml.etree.ElementTree import Element

from autograder.core.formula.values import number_text, round_half_up
from autograder.core.problem.blocks import Table
from autograder.core.problem.html_table import html_table
from autograder.core.problem.model import Problem, Sheet, upstream
from autograder.exports.quizzes.elements import add, xml_bytes
from autograder.exports.quizzes.fields import Choice, Field, NotCarried, Number, Part
from autograder.exports.quizzes.markup import Page, text
from autograder.exports.quizzes.pools import Pool, Variant
from autograder.exports.quizzes.qti import PLACES, add_item, manifest
from autograder.exports.zips import zipped
from autograder.render.text.plain import plain_maths

LIMITS = (
    "One variant for a whole problem: each question is drawn alone, with its own data. --variants 1 avoids this.",
    "Follow-through, named mistakes and worked solutions.",
    "Fractions and expressions: students type decimals, and each question says so.",
    "A student's own variant: Canvas draws at random, and the marks stay in Canvas.",
    "The due date and late penalty: set them in the quiz.",
)
_IMAGES = "%24IMS-CC-FILEBASE%24/images"
_LONGEST = 16_384  # Canvas replaces a longer question with a notice
_ROOM_TO_GROW = 600  # its import rewrites the addresses of images


class _CompactPage(Page):
    """A page with little markup: maths is Unicode wherever it fits on a line, and a table's cells have no styles."""

    def formula(self, tex: str) -> str:
        return super().formula(tex) if r"\begin" in tex else text(plain_maths(tex))

    def table(self, table: Table) -> str:
        header, *rows = (list(map(self.inline, row)) for row in (table.header, *table.rows))
        return html_table(header, rows, caption=self.inline(table.caption), attributes=' border="1" cellpadding="4"')


def fit(problem: Problem, part: Part) -> Part:
    """A part as Canvas can ask it. Raises `NotCarried`."""
    for field in part.fields:
        if isinstance(field, Number) and not field.right[0].fits(PLACES):
            raise NotCarried("it needs more than the four decimals that Canvas keeps")
        if isinstance(field, Choice) and sum(option.right for option in field.options) > 1:
            raise NotCarried("two options are right, and Canvas takes one")
    changes = [part.change]
    if len(part.fields) > 1:
        asked = "one entry" if part.legend is None else "one item"
        changes.append(f"a student is asked for {asked}, for all of the part's points")
    if _is_too_long(problem, part, Page(_equation, _IMAGES)):
        if _is_too_long(problem, part, _CompactPage(_equation, _IMAGES)):
            raise NotCarried(f"with its statement it is too long for Canvas's limit of {_LONGEST:,} characters")
        changes.append("its maths is written as plain text, to fit Canvas's limit on a question's length")
        part = replace(part, compact=True)
    return replace(part, change="; ".join(filter(None, changes)))


def _is_too_long(problem: Problem, part: Part, page: Page) -> bool:
    field = max(part.fields, key=lambda each: len(each.name))
    return len(_question(problem, part, field, page).encode()) > _LONGEST - _ROOM_TO_GROW


def canvas_zip(sheet: Sheet, pools: Sequence[Pool], most: int, attempts: int) -> bytes:
    """The quiz as a zip to import. `sheet` is any of the release's, for its title and instructions."""
    codes = [variant.code for pool in pools for variant in pool.variants]
    # Canvas overwrites a quiz that it has imported under the same identifier.
    name = "quiz_" + hashlib.sha256(ascii((sheet.title, codes)).encode()).hexdigest()[:24]
    page, compact = Page(_equation, _IMAGES), _CompactPage(_equation, _IMAGES)
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    section = add(add(root, "assessment", ident=name, title=sheet.title), "section", ident="root_section")
    exact = given = Fraction(0)
    for pool in pools:
        for first, items in _groups(pool, most):
            # Rounding the running total keeps the quiz's total exact, where thirds would not add up.
            exact += first.step.points
            points = round_half_up(exact, 2) - given
            given += points
            ident, title = f"{name}_{first.step.label}", f"{first.step.label}. {pool.problem.title}"
            group = add(section, "section", ident=ident, title=title)
            selection = add(group, "selection_ordering/selection")
            add(selection, "selection_number", "1")
            add(selection, "selection_extension/points_per_item", number_text(points))
            for number, (variant, part, field) in enumerate(items, 1):
                attributes = {"ident": f"{ident}_{number}", "title": f"{title} ({variant.code})"}
                question = _question(variant.problem, part, field, compact if part.compact else page)
                add_item(add(group, "item", **attributes), question, field, points, page)

    meta = Element("quiz", identifier=name, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(meta, "title", sheet.title)
    add(meta, "description", page.blocks([sheet.instructions]))
    add(meta, "quiz_type", "assignment")
    add(meta, "points_possible", number_text(given))
    add(meta, "shuffle_answers", "false")
    add(meta, "show_correct_answers", "false")
    add(meta, "allowed_attempts", str(attempts))
    images = {f"images/{file}": data for file, data in (page.files | compact.files).items()}
    documents = {"imsmanifest.xml": manifest(name, images), f"{name}/{name}.xml": root}
    documents[f"{name}/assessment_meta.xml"] = meta
    return zipped([*((path, xml_bytes(document)) for path, document in documents.items()), *images.items()])


def _groups(pool: Pool, most: int) -> Iterator[tuple[Part, list[tuple[Variant, Part, Field]]]]:
    """A group for each part of the first variant, with the like part of the others."""
    homes = {_content(pool.variants[0], part): part.step.label for part in pool.variants[0].asked}
    for first in pool.variants[0].asked:
        label, rounds = first.step.label, []
        for turn, variant in enumerate(pool.variants):
            for part in variant.asked:
                alike = (part.step.label, part.step.points) == (label, first.step.points)
                # A question that variants ask in different places stays in one group, or it could be drawn twice.
                if alike and (part is first or homes.setdefault(_content(variant, part), label) == label):
                    fields = _worth_asking(part)
                    for index in range(len(fields)):
                        rounds.append((index, (variant, part, fields[(turn + index) % len(fields)])))
        yield first, [item for _, item in sorted(rounds, key=lambda each: each[0])[:most]]


def _content(variant: Variant, part: Part) -> str:
    # A pool's question stays the same whichever other questions' figures are in the statement.
    return repr((variant.problem.roles.pool or variant.problem.statement, part.step.id))


def _worth_asking(part: Part) -> list[Field]:
    """The fields that may be drawn. An entry that is zero shows no work, so it is passed over."""
    fields = [field for field in part.fields if not isinstance(field, Number) or field.right[0].centre]
    return fields or list(part.fields)


def _question(problem: Problem, part: Part, field: Field, page: Page) -> str:
    step, written = part.step, [page.statement(problem)]
    # A prompt may use a symbol that only an earlier part defines.
    if earlier := [each for each in upstream({each.id: each for each in problem.steps}, [step]) if each.label]:
        listed = "".join(f"<li>{page.inline(each.prompt)}</li>" for each in earlier)
        written.append(f"<p>Steps on the way, which are not marked here:</p><ul>{listed}</ul>")
    written.append(f"<p><b>Question.</b> {page.inline(step.prompt)}</p>")
    if part.legend is not None:
        written.append(page.lettered(part.legend))
    if field.name:
        counting = ", counting from 1" if part.legend is None else ""
        written.append(f"<p><b>Answer for {text(field.name)} only</b>{counting}.</p>")
    if part.hint:
        written.append(f"<p><small>{text(part.hint)}</small></p>")
    return "\n".join(written)


def _equation(tex: str, displayed: bool) -> str:
    """Maths as Canvas's own editor writes it, which needs no feature to be switched on."""
    address = quote(quote(tex, safe=""), safe="")  # Canvas decodes it once, and then puts it in another address
    image = (
        f'<img class="equation_image" src="/equation_images/{address}?scale=1" '
        f'alt="{html.escape(plain_maths(tex))}" data-equation-content="{html.escape(tex)}">'
    )
    return f'<span style="display:block;text-align:center;margin:1em 0">{image}</span>' if displayed else image
