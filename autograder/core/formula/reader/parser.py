"""Build a tree from tokens, refusing whatever people would read in two ways."""

from autograder.core.formula.reader.cursor import Cursor
from autograder.core.formula.reader.functions import PREFIXES, E, apply, course_log, is_vector
from autograder.core.formula.reader.limits import MAX_NESTING, TOO_DEEP, Unreadable
from autograder.core.formula.reader.tokens import Token
from autograder.core.formula.tree import Tree

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "==": "eq", "!=": "ne"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ENDS_PRODUCT = frozenset(("+", "-", ")", ",", "=", "end"))
_ENDS_FACTOR = frozenset((*_ENDS_PRODUCT, "*", "/"))
_STARTS_OPERAND = ("number", "name", "function", "(", "[", "{")
_STARTS_ENTRY = (*_STARTS_OPERAND, "+", "-")


class Parser(Cursor):
    """Parses by recursive descent. With `lists`, spaces separate entries as in MATLAB, and [5] is not just 5."""

    def __init__(self, tokens: list[Token], log_base: str | None, lists: bool = False, linear: bool = False) -> None:
        super().__init__(tokens)
        self.log_base = log_base
        self.lists = lists
        self.linear = linear  # the text is a line, so 1/2x can only be half of x
        self.conditions = False
        self.depth = 0
        self.spaces_separate = False
        self.inside_bars = False

    def whole_formula(self) -> Tree:
        if self.has("="):
            left = self.sum()
            self.expect("=")
            tree = ["equation", left, self.sum()]
        else:
            rows = self.rows("end", self.lists and not self.has_own_comma())
            tree = rows[0][0] if len(rows) == 1 and len(rows[0]) == 1 else _table(rows)
        self.expect("end")
        return tree

    def whole_condition(self) -> Tree:
        self.conditions = True
        tree = self.either()
        self.expect("end")
        return tree

    def either(self) -> Tree:
        options = [self.both()]
        while self.accept("or"):
            options.append(self.both())
        return ["or", *options] if len(options) > 1 else options[0]

    def both(self) -> Tree:
        """Comparisons joined by "and". 0 < x < 1 is two of them."""
        found: list[Tree] = []
        while not found or self.accept("and"):
            left = self.sum()
            if self.next.kind not in _COMPARISONS:
                found.append(left)
            while self.next.kind in _COMPARISONS:
                found.append([_COMPARISONS[self.take().kind], left, left := self.sum()])
        return ["and", *found] if len(found) > 1 else found[0]

    def sum(self) -> Tree:
        tree, adding = self.product(), False
        while self.next.kind in ("+", "-"):
            if self.spaces_separate and self.next.spaced and not self.ahead(1).spaced:
                break
            if self.take().kind == "-":
                tree, adding = ["sub", tree, self.product()], False
            else:
                tree, adding = [*tree, self.product()] if adding else ["add", tree, self.product()], True
        return tree

    def product(self) -> Tree:
        tree, multiplying = self.signed(), False
        slash: Token | None = None
        while (kind := self.next.kind) not in _ENDS_PRODUCT:
            if kind == "/":
                slash = self.take()
                tree, multiplying = ["div", tree, self.signed()], False
            elif (written := kind in ("*", "@")) or self.touches_factor(slash):
                tree = self.multiplied(self.take().text if written else "", tree, self.signed(), multiplying)
                slash, multiplying = None, tree[0] == "mul"
            else:
                break
        return tree

    def multiplied(self, sign: str, left: Tree, right: Tree, again: bool) -> Tree:
        """Join two factors. With `again`, the left one is a product that is still being read."""
        if sign and is_vector(left) and is_vector(right):
            return ["dot", left, right]
        return [*left, right] if again else ["mul", left, right]

    def touches_factor(self, slash: Token | None) -> bool:
        """Whether a factor follows with no sign before it. `slash` is the division just read, if any."""
        last, token = self.ahead(-1), self.next
        if token.kind not in _STARTS_OPERAND and (token.kind != "|" or self.inside_bars):
            return False
        if self.spaces_separate and token.spaced:
            return False
        if token.kind == "number" and (last.kind not in (")", "|") or token.text.startswith(".")):
            raise Unreadable(
                f"There is no sign between {last.text} and {token.text}. Put one in, or a comma in a list."
            )
        if last.kind == "number" and token.kind == "(" and self.kinds_ahead("(", "number", ")"):
            alone = self.at == 1 and self.ahead(3).kind == "end"
            if last.text.endswith(".") or (token.spaced and alone):
                raise Unreadable("A number in brackets follows another. Give one number, or put * between them.")
        if slash and (slash.spaced or not token.spaced) and not self.cannot_divide():
            raise Unreadable("It is not clear what is under the / sign. Use brackets: (1/2)*a or 1/(2*a).")
        return True

    def cannot_divide(self) -> bool:
        """Whether the next factor is one that nobody divides by: a vector, or a line's variable."""
        if self.next.kind == "name":
            return self.linear and self.next.value[0] == "var"
        return self.next.kind in ("(", "[") and self.has_own_comma(1)

    def signed(self) -> Tree:
        if self.depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        token = self.next
        if token.kind == "number" and self.tokens[self.at + 1].kind in _ENDS_FACTOR:  # most factors are one number
            return self.take().value
        self.depth += 1
        if token.kind not in ("-", "+"):
            tree = self.atom()
            if self.next.kind in ("%", "'", "^"):
                tree = self.power(tree)
        elif self.take().kind == "-":
            tree = ["neg", self.signed()]
        else:
            if self.next.kind == "-" and self.at == 1:
                raise Unreadable("It has both signs. Give one answer, with + or with -.")
            tree = self.signed()
        self.depth -= 1
        return tree

    def power(self, tree: Tree) -> Tree:
        """Apply the signs that follow an atom."""
        while self.next.kind in ("%", "'"):
            tree = ["div", tree, 100] if self.take().kind == "%" else self.transposed(tree)
        if self.next.kind != "^":
            return tree
        sign, exponent = self.take(), self.signed()
        if tree == E and self.ahead(-1).kind != ")" and self.next.kind in ("name", "(") and not self.next.spaced:
            raise Unreadable("It is not clear where the exponent ends. Use brackets: e^(2*a) or (e^2)*a.")
        return self.raised(sign, tree, exponent)

    def raised(self, sign: Token, base: Tree, exponent: Tree) -> Tree:
        return ["pow", base, exponent]

    def transposed(self, tree: Tree) -> Tree:
        return transposed(tree)

    def atom(self) -> Tree:
        token = self.next
        if token.kind == "number":
            return (self.tokens[self.at + 1].kind == "number" and self.mixed_number()) or self.take().value
        if token.kind == "name":
            return list(self.take().value)
        if token.kind == "function":
            return self.function()
        if token.kind == "|":
            return self.bars()
        if token.kind in _CLOSERS and not (token.kind == "<" and self.conditions):
            return self.brackets()
        raise self.unexpected()

    def mixed_number(self) -> Tree | None:
        if self.spaces_separate or not self.kinds_ahead("number", "number", "/", "number"):
            return None
        whole, top, _, bottom = self.tokens[self.at : self.at + 4]
        if not (whole.text + top.text + bottom.text).isdecimal() or top.value >= bottom.value:
            return None
        if self.ahead(-1).kind in ("^", "/") or self.ahead(4).kind in ("^", "/"):
            return None
        for _ in range(4):
            self.take()
        return ["add", whole.value, ["div", top.value, bottom.value]]

    def bars(self) -> Tree:
        count = 2 if self.kinds_ahead("|", "|") else 1
        for _ in range(count):
            self.take()
        outside = self.inside_bars, self.spaces_separate
        self.inside_bars, self.spaces_separate = True, False
        inner = self.sum()
        if count == 2 and not self.kinds_ahead("|", "|"):
            raise Unreadable("The bars do not pair up. Write abs(...) or norm(...).")
        for _ in range(count):
            self.expect("|")
        self.inside_bars, self.spaces_separate = outside
        return ["norm" if count == 2 or is_vector(inner) else "abs", inner]

    def brackets(self) -> Tree:
        opener = self.take().kind
        if opener == "{" and self.accept("}"):
            return ["set"]
        may_list = self.lists and (opener != "(" or self.open_brackets == 0)
        rows = self.enclosed(_CLOSERS[opener], may_list and not self.has_own_comma())
        only = rows[0][0] if len(rows) == 1 and len(rows[0]) == 1 else None
        if only is not None and (opener == "(" or (opener != "<" and not self.lists)):
            return only
        return ["set", *(entry for row in rows for entry in row)] if opener == "{" else _table(rows)

    def enclosed(self, closer: str, spaces_separate: bool) -> list[list[Tree]]:
        outside, self.inside_bars = self.inside_bars, False
        self.open_brackets += 1
        rows = self.rows(closer, spaces_separate)
        self.expect(closer)
        self.open_brackets -= 1
        self.inside_bars = outside
        return rows

    def rows(self, closer: str, spaces_separate: bool) -> list[list[Tree]]:
        outside, self.spaces_separate = self.spaces_separate, spaces_separate
        rows: list[list[Tree]] = [[]]
        while True:
            rows[-1].append(self.either() if self.conditions else self.sum())
            separator = self.take().kind if self.next.kind in (",", ";") else None
            is_separated = separator or (spaces_separate and self.next.spaced and self.next.kind in _STARTS_ENTRY)
            if not is_separated or self.next.kind == closer:
                self.spaces_separate = outside
                return rows
            if separator == ";":
                rows.append([])

    def function(self) -> Tree:
        name = self.take().value
        base = self.written_base() if name == "log" else None
        if self.next.kind in ("(", "[", "{"):
            opener = self.take().kind
            rows = [] if self.accept(_CLOSERS[opener]) else self.enclosed(_CLOSERS[opener], False)
            arguments = [entry for row in rows for entry in row]
        elif name in PREFIXES:
            arguments = [self.bare_argument(name)]
        else:
            raise self.unexpected()
        if name == "log" and len(arguments) == 1:
            return course_log(arguments[0], self.log_base) if base is None else ["log", arguments[0], base]
        if base is not None:
            raise Unreadable("A logarithm has too many numbers in its brackets. Write it as log2(8).")
        return apply(name, arguments)

    def written_base(self) -> Tree | None:
        if self.accept("_"):
            if self.next.kind not in ("number", "name", "("):
                raise self.unexpected()
            return self.brackets() if self.next.kind == "(" else self.take().value
        follows = self.ahead(1).kind in _STARTS_OPERAND
        return self.take().value if self.next.kind in ("number", "name") and not self.next.spaced and follows else None

    def bare_argument(self, name: str) -> Tree:
        """The 2 of "ln 2" or "√2". A root sign takes one number, so √3/2 is half of √3."""
        if self.next.kind not in ("number", "name", "function", "|"):
            raise Unreadable(f"{name} needs brackets around what it applies to, as in {name}(2).")
        argument = self.signed()
        if name not in ("sqrt", "cbrt") and (
            self.kinds_ahead("/", "number") or self.kinds_ahead("/", "name") or self.next.kind in ("name", "(")
        ):
            raise Unreadable(f"It is not clear what {name} applies to. Use brackets, as in log2(9/14).")
        return argument


def _table(rows: list[list[Tree]]) -> Tree:
    """A vector from one row or one column, and otherwise a matrix."""
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        entries = [entry for row in rows for entry in row]
    else:
        entries = [["vec", *row] for row in rows]
    if len({len(entry) for entry in entries if is_vector(entry)}) > 1:
        raise Unreadable("Its rows have different lengths. Write a matrix as [[1, 2], [3, 4]].")
    return ["vec", *entries]


def transposed(tree: Tree) -> Tree:
    if not is_vector(tree):
        raise Unreadable("Only a vector or matrix in brackets can be transposed, as in [1, 2]^T.")
    if not all(map(is_vector, tree[1:])):
        return tree
    return ["vec", *(["vec", *column] for column in zip(*(row[1:] for row in tree[1:]), strict=False))]
