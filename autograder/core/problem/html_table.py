"""Write a table as HTML, for pages, quizzes and Gradescope alike. Each gives its own attributes."""

from collections.abc import Callable, Iterable, Sequence


def html_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    caption: str = "",
    attributes: str = "",
    cell_attributes: Callable[[str, int], str] = lambda tag, column: "",
    after_row: str = "",
) -> str:
    """A <table> of cells that are already HTML. A header whose cells are all empty is left out.

    >>> html_table(["x"], [["1"]], attributes=' border="1"')
    '<table border="1"><thead><tr><th>x</th></tr></thead><tbody><tr><td>1</td></tr></tbody></table>'
    """

    def row(cells: Sequence[str], tag: str) -> str:
        written = (f"<{tag}{cell_attributes(tag, column)}>{cell}</{tag}>" for column, cell in enumerate(cells))
        return f"<tr>{''.join(written)}</tr>{after_row}"

    title = f"<caption>{caption}</caption>" if caption else ""
    head = f"<thead>{row(header, 'th')}</thead>" if any(header) else ""
    return f"<table{attributes}>{title}{head}<tbody>{''.join(row(cells, 'td') for cells in rows)}</tbody></table>"
