"""Fit a table to the page, as booktabs LaTeX or as HTML."""

import re
from dataclasses import replace

from markupsafe import Markup

from autograder.core.formula.text import literal
from autograder.core.problem.blocks import Table
from autograder.core.problem.html_table import html_table
from autograder.render.text import html, latex
from autograder.render.text.plain import plain_text, text_width

LONG = 24  # a table with more rows may break across pages
_LETTERS_AN_EM = 16  # of the line's width: a wrapped table with fewer is about a quarter of a page
_GAP = 1.1  # between columns, in ems
_BOLD = 1.15  # how much wider the header's type is
_WORD = re.compile(r"(?:\\.|\$[^$]*\$|\S)+")  # maths is kept whole
_RAGGED = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


def _grid(table: Table) -> tuple[list[tuple[str, ...]], str]:
    """The header and rows, all of one length, and each column's alignment."""
    rows = [table.header, *table.rows]
    count = max(1, *map(len, rows))
    align = "".join(map(table.side, range(count)))
    return [(*row, *[""] * (count - len(row))) for row in rows], align


def longest_word(cell: str) -> float:
    """How narrow a cell can be made by wrapping it, in ems."""
    if "$" in cell.replace(r"\$", ""):
        return max(map(text_width, _WORD.findall(cell)))
    return max((text_width(literal(word[:33])) for word in plain_text(cell).split()), default=0)


def _column_widths(table: Table, *, wrapped: bool = False) -> list[float]:
    measure = longest_word if wrapped else text_width
    columns = zip(*_grid(table)[0], strict=True)
    return [max(1, _BOLD * measure(head), *map(measure, set(cells))) for head, *cells in columns]


def table_width(table: Table) -> float:
    """Estimate a table's width, in ems."""
    return sum(width + _GAP for width in _column_widths(table))


def _wrapped_columns(table: Table, align: str, room: float) -> str | None:
    """Paragraph columns that fill `room` ems, unless the words are too long for that."""
    least, most = _column_widths(table, wrapped=True), _column_widths(table)
    spare = room - sum(least) - _GAP * len(least)
    if spare < 0:
        return None
    share = spare / (sum(most) - sum(least))
    return "".join(
        rf">{{{_RAGGED[side]}\arraybackslash}}p{{{low + share * (high - low):.1f}em}}"
        for side, low, high in zip(align, least, most, strict=True)
    )


def latex_table(table: Table, room: float) -> latex.TeX:
    """Write a table as LaTeX, for a line that is `room` ems wide."""
    (header, *rows), align = _grid(table)
    columns = _wrapped_columns(table, align, room) if table_width(table) > room else align
    heads = " & ".join(rf"\textbf{{{latex.inline(cell)}}}" for cell in header)
    head = "\\toprule\n" + (f"{heads} \\\\\n\\midrule\n" if any(header) else "")
    lines = [" & ".join(map(latex.inline, row)) for row in rows]
    gap = "\\addlinespace[.3em]\n" * (columns not in (None, align) or any(map(latex.is_tall, lines)))
    caption = f"\\captiontext{{{latex.inline(table.caption)}}}\n" if table.caption else ""
    # Long headings do not make a table tall, and longtable can leave its head above a problem that moves to a new page.
    is_wordy = sum(len(cell) for row in rows for cell in row) > _LETTERS_AN_EM * room
    is_tall = len(rows) > LONG or (is_wordy and table_width(replace(table, header=())) > room)
    if columns and is_tall:
        # Killed rows fix the columns' widths beforehand, which longtable otherwise learns on a second pass.
        sizing = "".join(f"{line} \\kill\n" for line in lines) if columns == align else ""
        body = gap.join(f"{line} \\\\\n" for line in lines)
        return latex.TeX(
            f"\\begin{{longtable}}{{{columns}}}\n{sizing}{head}\\endhead\n\\bottomrule\n\\endfoot\n"
            f"{body}\\end{{longtable}}\n{caption}"
        )
    columns = columns or align
    pieces = (gap.join(f"{line} \\\\\n" for line in lines[at : at + LONG]) for at in range(0, len(lines) or 1, LONG))
    tabulars = (f"\\begin{{tabular}}{{{columns}}}\n{head}{body}\\bottomrule\n\\end{{tabular}}" for body in pieces)
    return latex.TeX("".join(f"\\centred{{{tabular}}}\n" for tabular in tabulars) + caption)


def page_table(table: Table, room: float) -> Markup:
    """Write a table as HTML for our own style sheets, for a line that is `room` ems wide."""

    def attributes(tag: str, column: int) -> str:
        return ' scope="col"' * (tag == "th") + f' class="{table.side(column)}"' * (table.side(column) != "c")

    header, *rows = (list(map(html.inline, row)) for row in _grid(table)[0])
    written = html_table(header, rows, caption=html.inline(table.caption), cell_attributes=attributes, after_row="\n")
    kind = "table long" if len(rows) > LONG else "table"
    # A screen scrolls a table that is too wide even when wrapped; paper has to shrink it.
    shrink = room / sum(1.2 * width + 1.4 for width in _column_widths(table, wrapped=True))
    style = f' style="--shrink:{shrink:.2f}"' if shrink < 1 else ""
    return Markup(f'<div class="{kind}"{style}>{written}</div>')
