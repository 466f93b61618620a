"""Read a decision tree that is typed as an indented outline, as Weka prints one, or as a rule to a line.

Each line carries on the path of the line that it is indented under: an attribute, its value, and so on to a class.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from autograder.core.formula.algorithms.id3 import Decision, Rows
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import quoted
from autograder.core.formula.text import listing
from autograder.core.patterns import lazy_pattern

# Indentation, with any bullets and drawn branches. A lone + or - may be a word of the table's.
_MARGIN = lazy_pattern(r"(?:[\s|│┃├└┣┗─━╰•◦▪·\\`]|[-+*>](?= +[^\s:=>-])|[-+]?--+>?|-+>|=>|[0-9]{1,2}[.)](?= +\w))*")
_JOINT = lazy_pattern(r"[\s:?,;=]*(?:(?:-+>|=>|>|--+|-(?= +\S))[\s:]*)?")
_FILLER = lazy_pattern(r"(?:if|elif|else if|and|then|is|root|split on|test|check|predict|return|leaf|class|label)\b")
_END = lazy_pattern(r"[\s:?.,;]*(?:[(\[](?:leaf|root|pure|[0-9][^()\[\]]{0,30})[)\]][\s:?.,;]*)?$")

Path = tuple[str, ...]  # attributes and their values by turns


@dataclass
class _Node:
    word: str = ""
    is_leaf: bool = False
    branches: dict[str, "_Node"] = field(default_factory=dict)


def read_outline(text: str, table: Rows, target: str, folded: Callable[[str], str]) -> Decision:
    """Read an outline. `target` heads the classes, and `folded` gives the spelling in which words are compared."""
    outline = _Outline(table, target, folded)
    above: list[tuple[float, Path]] = []
    for line in folded(text).expandtabs(4).splitlines():
        margin = len(_MARGIN.match(line)[0])  # type: ignore[index]
        if not line[margin:].strip() or (not above and re.fullmatch(r"tree\W*", line)):
            continue
        # The first line has lost its own indentation, where it follows the part's label.
        while len(above) > 1 and above[-1][0] >= margin:
            above.pop()
        start = above[-1][1] if above else ()
        path = outline.add(line[margin:].strip(), start)
        is_heading = len(path) == len(start) + 1 and len(path) % 2  # an attribute, whose values may be flush with it
        above.append((margin - 0.5 * is_heading, path))
    return outline.decision(outline.root, "The tree")


class _Outline:
    def __init__(self, table: Rows, target: str, folded: Callable[[str], str]) -> None:
        self._table, self._folded = table, folded
        self._target = re.compile(rf"{re.escape(folded(target))}(?= ?[=:])")  # as in "then Play = yes"
        self.root = _Node()

    def add(self, line: str, path: Path) -> Path:
        """Put a line in the tree, and return the path that the lines under it carry on."""
        rest = line
        while not _END.match(rest):
            rest = rest[_JOINT.match(rest).end() :] if rest is not line else rest  # type: ignore[union-attr]
            wants_value = len(path) % 2 == 1
            leaf = None if wants_value else self._word(self._table.classes, rest)
            value = self._word(self._table.values[path[-1]], rest) if wants_value else None
            attribute = self._word(self._table.values, rest)
            if leaf and _END.match(leaf[1]):
                self._place(path, leaf[0], is_leaf=True)
                return path[:-1]
            if value and not (attribute and len(attribute[1]) < len(value[1])):
                path, rest = (*path, value[0]), value[1]
                self._node(path)
            elif attribute and attribute[0] in path[::2]:  # "Sky = rain" under "Sky" names the same node again
                path, rest = path[: 2 * path[::2].index(attribute[0]) + 1], attribute[1]
            elif attribute and not wants_value:
                self._place(path, attribute[0], is_leaf=False)
                path, rest = (*path, attribute[0]), attribute[1]
            elif filler := _FILLER.match(rest) or (not wants_value and self._target.match(rest)):
                rest = rest[filler.end() :]
            else:
                raise self._unexpected(path, rest)
        return path

    def _unexpected(self, path: Path, rest: str) -> Unreadable:
        if len(path) % 2:
            needed = f"A value of {path[-1]} ({listing(list(self._table.values[path[-1]]), 'or')})"
        else:
            needed = f"A class ({listing(sorted(self._table.classes), 'or')}) or an attribute"
        return Unreadable(f"{needed} is needed at {quoted(rest)}. Indent each branch under its attribute.")

    def _word(self, words: Iterable[str], text: str) -> tuple[str, str] | None:
        """The longest of the words that the text starts with, and the text after it."""
        found = []
        for word in words:
            spelt = r"\s*".join(map(re.escape, self._folded(word).split()))
            if match := re.match(rf"""(["']?){spelt}\1(?:(?<!\w)|(?!\w))""", text):
                found.append((match.end(), word))
        return (max(found)[1], text[max(found)[0] :]) if found else None

    def _node(self, path: Path) -> _Node:
        node = self.root
        for value in path[1::2]:
            node = node.branches.setdefault(value, _Node())
        return node

    def _place(self, path: Path, word: str, *, is_leaf: bool) -> None:
        node = self._node(path)
        if node.word and (node.word, node.is_leaf) != (word, is_leaf):
            place = f"The branch {path[-2]} = {path[-1]}" if path else "The top of the tree"
            raise Unreadable(f"{place} has both {node.word} and {word}. Check the indentation.")
        node.word, node.is_leaf = word, is_leaf

    def decision(self, node: _Node, place: str) -> Decision:
        if not node.is_leaf and not node.branches:
            raise Unreadable(f"{place} does not end in a class. Check the indentation.")
        values = [] if node.is_leaf else [each for each in self._table.values[node.word] if each in node.branches]
        branches = {each: self.decision(node.branches[each], f"The branch {node.word} = {each}") for each in values}
        return Decision(node.word, branches)
