"""Turn the HTML in a trial run's results into text for a terminal."""

from html.parser import HTMLParser


class _Text(HTMLParser):
    """Lines of text, with a table as a list of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str | list[list[str]]] = [""]
        self._depth = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        last = self.pieces[-1]
        self._depth += tag == "ul"
        if tag == "table":
            self.pieces.append([])
        elif isinstance(last, list):
            if tag == "tr":
                last.append([])
            elif tag in ("th", "td"):
                last[-1].append("")
        elif tag in ("p", "pre", "li", "blockquote", "h3", "h4"):
            self.pieces.append("  " * self._depth + "- " if tag == "li" else "")

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag == "ul"
        if tag == "table":
            self.pieces.append("")

    def handle_data(self, data: str) -> None:
        last = self.pieces[-1]
        if isinstance(last, list):
            last[-1][-1] += data
        else:
            self.pieces[-1] = last + data


def as_text(html: str) -> list[str | list[list[str]]]:
    """A test's output for a terminal: paragraphs, and tables as rows of cells."""
    parser = _Text()
    parser.feed(html)
    parser.close()
    return [piece for piece in parser.pieces if piece]
