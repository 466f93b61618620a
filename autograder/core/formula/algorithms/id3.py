"""Growing and using a decision tree over categories. As a value, a tree is its one-line text."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.values import AnyOf, Value

TIE = 1e-12  # scores this close differ by floating-point noise alone
_TOKEN = re.compile(r'"(?:[^"]|"")*"|[(),:]|[^(),:"\s][^(),:"]*')


@dataclass(frozen=True)
class Decision:
    """An attribute with a branch for each value, or a class with none."""

    word: str
    branches: Mapping[str, Decision] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return 1 + sum(branch.size for branch in self.branches.values())

    def __str__(self) -> str:
        inside = ", ".join(f"{_written(value)}: {branch}" for value, branch in self.branches.items())
        return _written(self.word) + (f"({inside})" if inside else "")


def in_quotes(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def _written(word: str) -> str:
    return in_quotes(word) if re.search(r'[(),:"]', word) else word


def decision_of(text: str) -> Decision:
    """Read a tree back from its `str`. What students type is read by the answer kind."""
    tokens = _TOKEN.findall(text)[::-1]

    def word() -> str:
        token: str = tokens.pop()
        return token[1:-1].replace('""', '"') if token.startswith('"') else token

    def node() -> Decision:
        name, branches = word(), {}
        if tokens and tokens[-1] == "(":
            while tokens.pop() != ")":
                value, _colon = word(), tokens.pop()
                branches[value] = node()
        return Decision(name, branches)

    return node()


def impurity(counts: Iterable[int], criterion: str) -> float:
    """Gini impurity, the misclassification rate, or else entropy in bits."""
    listed = [count for count in counts if count]
    rows = sum(listed)
    if criterion == "gini":
        return 1 - math.fsum((count / rows) ** 2 for count in listed)
    if criterion == "misclassification":
        return 1 - max(listed) / rows if listed else 0.0
    return math.fsum(count / rows * math.log2(rows / count) for count in listed)


def merit(branches: Sequence[Counter[str]], criterion: str) -> float:
    """How good a split is, from each branch's classes. Higher is better, so a weighted impurity is negated."""
    sizes = [branch.total() for branch in branches]
    after = math.fsum(branch.total() * impurity(branch.values(), criterion) for branch in branches) / sum(sizes)
    if criterion in ("gini", "misclassification"):
        return -after
    classes: dict[str, int] = {}
    for branch in branches:
        for name, count in branch.items():
            classes[name] = classes.get(name, 0) + count
    gain = max(0.0, impurity(classes.values(), criterion) - after)
    return gain / impurity(sizes, criterion) if criterion == "gain-ratio" else gain


@dataclass(frozen=True)
class Rows:
    """The rows that reach a node. Each ends with its class."""

    rows: Sequence[Sequence[str]]
    values: Mapping[str, Sequence[str]]  # of each attribute, in the whole table
    criterion: str

    @classmethod
    def of(cls, table: Sequence[Sequence[str]], criterion: str) -> Rows:
        """Make the root's rows from a table whose first row names its columns."""
        names, *rows = table
        values = {name: list(dict.fromkeys(row[index] for row in rows)) for index, name in enumerate(names[:-1])}
        return cls(rows, values, criterion)

    @property
    def classes(self) -> Counter[str]:
        return Counter(row[-1] for row in self.rows)

    @property
    def majority(self) -> list[str]:
        classes = self.classes
        return [name for name, count in classes.items() if count == max(classes.values())]

    def split(self, attribute: str) -> dict[str, Rows]:
        """Split the rows, with a branch for every value, even one that none of these rows has."""
        index = list(self.values).index(attribute)
        return {
            value: replace(self, rows=[row for row in self.rows if row[index] == value])
            for value in self.values[attribute]
        }

    def merits(self) -> dict[str, float]:
        """Score the attributes that divide these rows; none where the rows share a class."""
        if len(self.classes) < 2:
            return {}
        merits = {}
        for index, (name, values) in enumerate(self.values.items()):
            labels = ([row[-1] for row in self.rows if row[index] == value] for value in values)
            if len(branches := [Counter(each) for each in labels if each]) > 1:
                merits[name] = merit(branches, self.criterion)
        return merits

    def best(self) -> list[str]:
        merits = self.merits()
        return [name for name, each in merits.items() if each >= max(merits.values()) - TIE]

    def grown(self, root: str = "", choose: Callable[[Rows], list[str]] = best) -> Decision:
        """The tree in which every tie goes to the first attribute or class."""
        attribute = root or next(iter(choose(self)), "")
        if not attribute:
            return Decision(self.majority[0])
        branches = {
            value: branch.grown(choose=choose) if branch.rows else Decision(self.majority[0])
            for value, branch in self.split(attribute).items()
        }
        return Decision(attribute, branches)


def id3(maths: Arithmetic, table: Value, criterion: str, root: str) -> str:
    return str(Rows.of(table, criterion).grown(root))


def classify(maths: Arithmetic, tree: str, table: Value, query: Value) -> Value:
    """Predict the query's class. Where the tree has no branch for it, the rows that came that far vote."""
    node, rows = decision_of(tree), Rows.of(table, "")
    asked = dict(zip(rows.values, query, strict=True))
    while node.branches:
        value = asked[node.word]
        if value not in node.branches:
            return AnyOf(tuple(rows.majority))
        branch = rows.split(node.word)[value]
        node, rows = node.branches[value], branch if branch.rows else rows
    return node.word
