"""Write a problem's text as HTML for another site's page: no style sheet, maths left as TeX, and figures as files."""

import base64
import hashlib
import html
import re
from collections.abc import Callable, Iterable
from typing import Any

from markdown_it.renderer import RendererHTML

from autograder.core.kinds import kind_of
from autograder.core.problem.blocks import Block, BlockWriter, Image, Table
from autograder.core.problem.figure import Figure, Panel
from autograder.core.problem.html_table import html_table
from autograder.core.problem.model import Problem
from autograder.exports.quizzes.elements import NOT_XML
from autograder.render.figures import draw
from autograder.render.figures.shapes import TYPE_SIZE, short
from autograder.render.figures.svg import svg
from autograder.render.figures.words import alternative
from autograder.render.images import html_image
from autograder.render.text.markdown import PARSER, block_tokens, inline_tokens, rewrite_maths

_DELIMITER = re.compile(r"\\|\$")
_ESCAPE_IN_WORDS = re.compile(r"\\text(backslash|asciitilde|asciicircum)(?:\{\})?|\\[{}$&#_%]")
_AS_MATHS = {"backslash": r"\backslash ", "asciitilde": r"{\sim}", "asciicircum": r"\hat{\ }"}
_SIDES = {"l": "left", "c": "center", "r": "right"}
_TABLE_STYLE = ' style="border-collapse:collapse;border-top:2px solid;border-bottom:2px solid;margin:1em 0"'
_PIXELS_PER_POINT = 1.6
_BORDER = 6  # points; an image clips a label that is wider than was estimated


def text(words: str) -> str:
    """HTML that shows `words` as they are. MathJax finds no delimiter that is split between elements."""
    return _DELIMITER.sub(r"<span>\g<0></span>", html.escape(words, quote=False)).replace("@@", "@&#64;")


def portable(tex: str) -> str:
    r"""TeX that MathJax reads as LaTeX does. It would print an escape inside `\text` with its backslash."""

    def maths(part: str) -> str:
        return re.sub(r"(?<!\\)%", r"\\%", re.sub(r"\\allowbreak(?![a-zA-Z])", " ", part))

    def words(command: str, contents: str) -> str:
        opening = "\\" + {"mbox": "text"}.get(command, command) + "{"
        if not re.search(r"(?<!\\)\$", contents):
            contents = _ESCAPE_IN_WORDS.sub(lambda found: "}" + _AS_MATHS.get(found[1], found[0]) + opening, contents)
        return opening + contents + "}"

    return rewrite_maths(tex, maths, words).replace("@@", "@{}@").replace("\n", " ")


def standalone_svg(panel: Panel, size: float) -> tuple[bytes, int]:
    """A file that needs no page around it, and its width in pixels. It has its own white ground, for dark themes."""
    drawing = draw(panel, size)
    box = drawing.box
    left, top = short(box.left - _BORDER), short(-box.top - _BORDER)
    width, height = drawing.width + 2 * _BORDER, box.top - box.bottom + 2 * _BORDER
    pixels = round(width * _PIXELS_PER_POINT)
    source = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {short(width)} {short(height)}" '
        f'width="{pixels}" height="{round(height * _PIXELS_PER_POINT)}" font-size="{TYPE_SIZE:g}" '
        'font-family="Times New Roman, Times, serif">'
        f'<rect x="{left}" y="{top}" width="{short(width)}" height="{short(height)}" fill="#fff"/>'
        f"{svg(drawing).partition('>')[2]}"
    )
    return NOT_XML.sub("", source).encode("utf-8"), pixels


class Page(BlockWriter[str]):
    """Writes HTML, and gathers in `files` the figures that it refers to."""

    def __init__(self, maths: Callable[[str, bool], str], folder: str) -> None:
        """Start a page. `maths` writes portable TeX, displayed or not. `folder` is the site's name for its files."""
        self._maths, self._folder = maths, folder
        self.files: dict[str, bytes] = {}
        self._writer = RendererHTML()
        rules: dict[str, Any] = self._writer.rules
        rules["text"] = lambda tokens, index, *_: text(tokens[index].content)
        rules["math_inline"] = lambda tokens, index, *_: self.formula(tokens[index].content)
        rules["math_block"] = lambda tokens, index, *_: maths(portable(tokens[index].content), True)

    def formula(self, tex: str) -> str:
        return self._maths(portable(tex), False)

    def inline(self, markdown: str) -> str:
        return str(self._writer.renderInline(inline_tokens(markdown), PARSER.options, {}))

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n".join(self.write(blocks))

    def statement(self, problem: Problem) -> str:
        kinds = [kind_of(part) for part in problem.parts]
        scoring = {each for kind in kinds for each in (kind.scoring, kind.former_scoring)}  # a site has its own rules
        conventions = " ".join(self.inline(each) for each in problem.stated if each not in scoring)
        return self.blocks(problem.statement) + (f"<p><b>Conventions.</b> {conventions}</p>" if conventions else "")

    def text(self, markdown: str) -> str:
        return str(self._writer.render(block_tokens(markdown), PARSER.options, {}))

    def table(self, table: Table) -> str:
        def styled(tag: str, column: int) -> str:
            style = f"padding:2px 12px;text-align:{_SIDES[table.side(column)]}"
            return f' scope="col" style="{style};border-bottom:1px solid"' if tag == "th" else f' style="{style}"'

        header, *rows = (list(map(self.inline, row)) for row in (table.header, *table.rows))
        caption = self.inline(table.caption)
        return html_table(header, rows, caption=caption, attributes=_TABLE_STYLE, cell_attributes=styled)

    def figure(self, figure: Figure) -> str:
        images: list[str] = []
        for panel in figure.panels:
            source, width = standalone_svg(panel, 160 if len(figure.panels) < 3 else 120)
            name = f"figure-{hashlib.sha256(source).hexdigest()[:16]}.svg"
            self.files[name] = source
            alt = "" if images else html.escape(alternative(figure)).replace("@@", "@&#64;")
            images.append(
                f'<img src="{self._folder}/{name}" alt="{alt}" width="{width}" '
                'style="max-width:100%;vertical-align:middle">'
            )
        caption = f"<br>{self.inline(figure.caption)}" if figure.caption else ""
        return f"<p>{' '.join(images)}{caption}</p>"

    def image(self, image: Image) -> list[str]:
        data = base64.b64decode(image.data)
        name = f"image-{hashlib.sha256(data).hexdigest()[:16]}.{image.format}"
        self.files[name] = data
        element = str(html_image(image, f"{self._folder}/{name}")).removesuffix(">")
        source, _, rest = element.partition(" alt=")
        caption = f"<br>{self.inline(image.caption)}" if image.caption else ""
        return [f'<p>{source} alt={rest.replace("@@", "@&#64;")} style="max-width:100%;height:auto">{caption}</p>']

    def lettered(self, options: Iterable[tuple[str, str]]) -> str:
        return "".join(f"<div><b>{text(letter)}.</b> {self.inline(words)}</div>" for letter, words in options)
