"""A decision tree, marked node by node against the rows that reach each node.

The step's `spec` has `table` (the column names and then the rows, with the class last) and `criterion`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction

from autograder.core.formula.algorithms.id3 import Decision, Rows, decision_of, in_quotes
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import quoted
from autograder.core.formula.text import counted, listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Box, Control, Handwritten, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.outline import read_outline
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

WRONG_SPLIT = "{where}, {word} is not the best attribute to split on."
WRONG_LEAF = "{where}, your leaf does not predict the majority class of its rows."
TOO_SOON = "{where}, your tree stops too soon: the rows have mixed classes and can still be split."
TOO_LATE = "{where}, your tree splits on {word} where it should have a leaf."
IDLE_SPLIT = "{where}, splitting on {word} does not divide the rows."
NO_BRANCH = "{where}, your split on {word} has no branch for {value}."
EMPTY_BRANCH = "{where}, there are no rows, so the branch should end in a leaf with its parent's majority class."

LONGEST = 20_000
DEEPEST = 40
FORM = "Attribute(value: class, value: Attribute(...))"

_LOOKALIKES = str.maketrans(
    dict.fromkeys("−‐‑‒–—", "-")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u200b\ufeff", "")
    | {"≤": "<=", "≥": ">=", "…": "...", "→": "->", "⇒": "=>", "（": "(", "）": ")", "，": ",", "：": ":", "；": ";"}
)
_OPENS = lazy_pattern(r"\s*[?:]?\s*[(\[{]")
_CLOSES = lazy_pattern(r"[\s,;]*[)\]}]")
_LEADS_TO = lazy_pattern(r"\s*(?::|-+>|=>|=)")
_EQUALS = lazy_pattern(r"\s*==?")
_ENDS_LEAF = lazy_pattern(r"(?=[^\S\n]*(?:[,;)\]}\n]|\.?$))")
_BETWEEN = lazy_pattern(r"[\s,;]*")
_BEFORE = lazy_pattern(r"[\s`]*(?:tree\s*[=:](?!\s*[(\[{]))?")


def _rows(step: Step) -> Rows:
    return Rows.of(step.spec["table"], step.spec["criterion"])


def _collapses_to(word: str, rows: Rows, known: dict[tuple[int, ...], bool]) -> bool:
    """Whether some tie-break grows a subtree whose leaves are all `word`. Many orders of splits reach the same rows."""
    identity = tuple(map(id, rows.rows))
    if identity not in known:
        splits = [rows.split(name).values() for name in rows.best()]
        agreeing = (all(_collapses_to(word, each, known) for each in split if each.rows) for split in splits)
        known[identity] = word in rows.majority and (not splits or any(agreeing))
    return known[identity]


def _where(path: tuple[str, ...]) -> str:
    return f"On the branch {', then '.join(path)}" if path else "At the root"


def _faults(
    node: Decision, rows: Rows, target: Decision | None, is_chosen: bool = False, path: tuple[str, ...] = ()
) -> Iterator[str]:
    """A fault, or nothing, for each node that the tree has or lacks. `path` has the student's tests above `node`.

    Where the target itself breaks the rules (it follows a wrong root, or is a named mistake), the tree must
    break them in the same way. Everywhere else, whatever the rules allow is right, unless the node
    `is_chosen`: the student has picked it from a tie in an earlier part, and the target has their pick.
    """
    best = rows.best()

    def choice(each: Decision) -> tuple[str, bool]:
        return each.word, bool(each.branches)

    def said(fault: str, value: str = "") -> str:
        return fault.format(where=_where(path), word=node.word, value=value)

    allowed = {(name, True) for name in best} or {(name, False) for name in rows.majority}
    leaves = (each.word for each in (node, target) if best and each and not each.branches)
    collapsed = {(word, False) for word in leaves if _collapses_to(word, rows, {})}
    if target and (is_chosen or choice(target) not in allowed | collapsed):
        allowed, collapsed = {choice(target)}, set()
    if choice(node) in collapsed:
        yield from [""] * rows.grown().size  # it earns what the subtree would
    elif choice(node) in allowed:
        yield ""
    elif not node.branches:
        yield from [said(TOO_SOON if best else WRONG_LEAF)] * rows.grown().size
    elif node.word in rows.merits():
        yield said(WRONG_SPLIT)
    else:
        # What hangs below earns nothing, or padding a tree would raise its mark.
        yield from [said(IDLE_SPLIT if best else TOO_LATE)] * rows.grown().size
        return
    if not node.branches:
        return
    targets = target.branches if target and choice(target) == choice(node) else {}
    for value, branch in rows.split(node.word).items():
        child, below = node.branches.get(value), (*path, f"{node.word} = {value}")
        if child and branch.rows:
            yield from _faults(child, branch, targets.get(value), path=below)
        elif branch.rows:
            yield from [said(NO_BRANCH, value)] * branch.grown().size
        elif child and (child.branches or child.word not in rows.majority):
            yield EMPTY_BRANCH.format(where=_where(below))


class TreeKind(Kind):
    rounded = False
    syntax = Syntax.BLOCK
    quiz = NoField("a quiz cannot check a tree")
    public_spec = (*Kind.public_spec, "table", "criterion")

    def hint(self, step: Step) -> str:
        return f"a tree, as {FORM}" + " or as an indented outline" * (step.rules >= 2)

    def parse(self, text: str, step: Step) -> Reading:
        reader = _Reader(text, _rows(step))
        try:
            tree = str(reader.tree())
        except Unreadable:
            if step.rules < 2 or "\n" not in text.strip() or reader.has_opened:
                raise
            tree = str(read_outline(text, _rows(step), step.spec["table"][0][-1], _folded))
        return Reading(tree, tree)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        faults = list(
            _faults(decision_of(reading.value), _rows(step), decision_of(target), bool(step.spec.get("chosen")))
        )
        if not any(faults):
            return RIGHT
        right = faults.count("")
        tally = f" {counted(right, 'node')} {'is' if right == 1 else 'are'} right." if right else ""
        return Match(Fraction(right, len(faults)), next(filter(None, faults)) + tally)

    def slip(self, value: Value, step: Step) -> Value:
        def changed(node: Decision) -> Decision:
            for first, branch in node.branches.items():
                return Decision(node.word, {**node.branches, first: changed(branch)})
            return Decision(next(name for name in _rows(step).classes if name != node.word))

        return str(changed(decision_of(value)))  # another class at its first leaf

    def handwritten(self, step: Step) -> Handwritten:
        return Handwritten(by_hand=True)

    def box(self, step: Step) -> Box:
        return Box("large", 5, below=True, by_pen="Draw the tree in the box.")

    def control(self, step: Step) -> Control:
        return Control("lines")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_LOOKALIKES).casefold()


class _Reader:
    """Reads a typed tree. The table's own words guide the reading, so they may hold any symbol."""

    def __init__(self, text: str, table: Rows) -> None:
        if len(text) > LONGEST:
            raise Unreadable(f"It is too long. A tree may have {LONGEST} characters.")
        self._text, self._table = _folded(text).strip(), table
        self._at = 0
        self.has_opened = False  # whether a branch in brackets was read, so that the text is no outline

    def tree(self) -> Decision:
        self._take(_BEFORE)
        tree = self._node(0)
        if self._text[self._at :].strip(" \n.;`"):
            raise Unreadable(f"The tree ends before {self._here()}. Check that its brackets pair up.")
        return tree

    def _node(self, depth: int) -> Decision:
        if depth > DEEPEST:
            raise Unreadable(f"It is too deep. A tree may have {DEEPEST} levels.")
        start = self._at
        leaf = self._word(self._table.classes, _ENDS_LEAF)
        after_leaf, self._at = self._at, start
        attribute = self._word(self._table.values, _OPENS)
        if attribute is not None and self._at > after_leaf:
            return Decision(attribute, self._branches(attribute, depth))
        if leaf is None:
            classes = listing(sorted(self._table.classes), "or")
            raise Unreadable(
                f"A class ({classes}), or an attribute and a bracket, is needed at {self._here()}. Write {FORM}."
            )
        self._at = after_leaf
        return Decision(leaf)

    def _branches(self, attribute: str, depth: int) -> dict[str, Decision]:
        values = list(self._table.values[attribute])
        found: dict[str, Decision] = {}
        while not (found and self._take(_CLOSES)):
            self._take(_BETWEEN)
            if self._at == len(self._text):
                raise Unreadable(f"The bracket after {attribute} is never closed. Check that the brackets pair up.")
            value = self._word(values, _LEADS_TO)
            if value is None and self._word([attribute], _EQUALS):
                value = self._word(values, _LEADS_TO)
            if value is None:
                choices = listing(values, "or")
                raise Unreadable(f"A value of {attribute} ({choices}) and a colon are needed at {self._here()}.")
            if value in found:
                raise Unreadable(f"A node on {attribute} has two branches for {value}. Check where its bracket closes.")
            self.has_opened = True
            found[value] = self._node(depth + 1)
        return {value: found[value] for value in values if value in found}

    def _word(self, words: Iterable[str], then: re.Pattern[str]) -> str | None:
        """Take the longest of the words that stands here with `then` after it. Spacing only settles a tie."""
        found = []
        for word in words:
            for spelling in map(_folded, (word, in_quotes(word), f"'{word}'")):
                end = self._end_of(spelling)
                if end is not None and (after := then.match(self._text, end)):
                    found.append((after.end(), self._text[self._at : end].strip() == spelling, word))
        if not found:
            return None
        self._at, _, word = max(found)
        return word

    def _end_of(self, spelling: str) -> int | None:
        at = self._at
        for letter in "".join(spelling.split()):
            while self._text[at : at + 1].isspace():
                at += 1
            if not self._text.startswith(letter, at):
                return None
            at += 1
        return at

    def _take(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found is not None

    def _here(self) -> str:
        rest = self._text[self._at :].strip()
        return quoted(rest) if rest else "the end"
