r"""Write a problem in a course's own symbols.

A symbol's role is known in two ways. A family declares which letter it writes for each role, so its γ may be the
margin and another family's the step size. Text from a file names the role with a macro, such as `\rate`.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from autograder.core.copying import replace
from autograder.core.formula.tex import GLYPHS
from autograder.core.formula.tree import Tree, names_in
from autograder.core.kinds.algebraic.shared import variables_of
from autograder.core.problem.blocks import block_from_json, block_to_json
from autograder.core.problem.model import Problem, Step
from autograder.solver.symbols import INDEX, VECTORS, Symbol, symbols_in_force

# As the Markdown reader finds maths: no space just inside single dollars, so that "$5 and $6" is money.
_IN_MARKDOWN = re.compile(
    r"(?P<maths>\$\$(?:\\.|[^\\$])+\$\$|\$(?!\s)(?:\\[a-zA-Z]+ (?=\$)|\\.|[^\\$])+?(?:(?<!\s)|(?<=allowbreak ))\$)"
    r"|`[^`]*`|\\(?P<macro>[a-z]+)|\\.",
    re.DOTALL,
)
_IN_PLAIN_TEXT = re.compile(r"\\(?P<macro>[a-z]+)|(?<![\w'’-])(?P<name>[A-Za-z]+[0-9]?)(?![\w'’-])")
_GROUP = r"\{(?:\\.|[^\\{}]|\{(?:\\.|[^\\{}])*\})*\}"
_LETTER = r"(?:\\[A-Za-z]+|[A-Za-z])"
_IN_TEX = re.compile(
    rf"(?:\\begin\{{array\}}|\\(?:text[a-z]*|mbox|math(?:rm|bb|cal|sf|tt)|operatorname\*?|begin|end|label))\s*{_GROUP}"
    r"|\\[^A-Za-z]|\[[0-9.]+(?:em|ex|pt)\]"
    rf"|(?:\\(?P<style>mathbf|boldsymbol|hat|bar|tilde)(?:\{{(?P<styled>{_LETTER})\}}| ?(?P<spaced>{_LETTER}))"
    rf"|(?P<letter>{_LETTER}))",
    re.DOTALL,
)
_SCRIPTS = re.compile(rf"(?:_(?P<below>{_GROUP}|{_LETTER}|[0-9]))?(?:\^\{{\((?P<number>[^(){{}}]*)\)\}})?")
_VARIABLE = re.compile(r"([A-Za-z]+)([0-9]*)")
_BOLD = ("mathbf", "boldsymbol")


class Notation:
    """Rewrites text from the symbols `written` in a family to those `chosen` by a course. Both are by role."""

    def __init__(self, chosen: Mapping[str, str], written: Mapping[str, str] | None = None) -> None:
        self._chosen, written = chosen, written or {}
        self._symbols = symbols_in_force(written, chosen)
        self._roles = {Symbol.read(symbol): role for role, symbol in written.items()}
        # Where the family's bias is entry 0 of its weights, its bold letter is the two together.
        own = {role: symbol for symbol, role in self._roles.items()}
        self._holds_bias = "weights" in own and own.get("bias") == Symbol(own["weights"].letter, "0")
        # Regression calls its parameters θ, unless the course has a letter for weights.
        self._regression = symbols_in_force({"weights": "theta", "bias": "theta_0", **written}, chosen)
        self._macros = {role.replace("_", ""): role for role in self._symbols}
        self._macros |= {"weight": "weights", "feature": "features", "parameter": "weights", "parameters": "weights"}
        self._used: dict[str, Symbol] = {}
        self._other_letters: set[str] = set()

    def markdown(self, text: str) -> str:
        def rewritten(found: re.Match[str]) -> str:
            return self.tex(found[0]) if found["maths"] else self._in_words(found["macro"]) or found[0]

        return _IN_MARKDOWN.sub(rewritten, text)

    def plain(self, text: str) -> str:
        """Rewrite plain text, in which a family's symbol is a word of its own, such as `w`, `x2` or `alpha`."""

        def rewritten(found: re.Match[str]) -> str:
            if found["macro"]:
                return self._in_words(found["macro"]) or found[0]
            symbol = self._renamed(found["name"])
            return found[0] if symbol is None or symbol.typed == found[0] else symbol.plain

        return _IN_PLAIN_TEXT.sub(rewritten, text)

    def variable(self, name: str) -> str:
        """The name by which a variable of the family's is typed."""
        return symbol.typed if (symbol := self._renamed(name)) else name

    @property
    def pair_names(self) -> list[str]:
        """The typed names of the bias and the weights, where the family's one letter for both has become two."""
        weights, bias = self._symbols["weights"], self._symbols["bias"]
        return [bias.typed, weights.typed] if self._holds_bias and bias != Symbol(weights.letter, "0") else []

    def tex(self, tex: str) -> str:
        done, at = "", 0
        while found := _IN_TEX.search(tex, at):
            done += tex[at : found.start()]
            new, at = self._rewritten(found, done) or (found[0], found.end())
            if new != tex[found.start() : at]:
                new = _fitted(new, done, tex[at:])
            done += new
        return done + tex[at:]

    def warnings(self) -> Iterator[str]:
        """Say where a chosen symbol has a second meaning in what has been rewritten."""
        for (first, symbol), (second, other) in combinations(self._used.items(), 2):
            if symbol.could_be(other) and {first, second} & self._chosen.keys():
                yield f"symbols: {first} and {second} are both {symbol.plain} in this problem. Change one of them."
        for role, symbol in self._used.items():
            if self._roles and role in self._chosen and str(symbol) in self._other_letters:
                yield f"symbols: {role} is {symbol.plain}, which this problem also uses for something else."

    def _in_words(self, macro: str | None) -> str:
        return self._meaning(macro).plain if macro in self._macros else ""

    def _meaning(self, macro: str) -> Symbol:
        return (self._regression if macro.startswith("parameter") else self._symbols)[self._macros[macro]]

    def _renamed(self, name: str) -> Symbol | None:
        if not (found := _VARIABLE.fullmatch(name)):
            return None
        if role := self._roles.get(Symbol(found[1], found[2])):
            return self._symbols[role]
        if role := self._roles.get(Symbol(found[1])):
            return Symbol(self._symbols[role].letter, self._symbols[role].subscript + found[2])
        return None

    def _rewritten(self, found: re.Match[str], before: str) -> tuple[str, int] | None:
        """A symbol with its scripts in the course's notation, and where they end. None for any other piece of TeX."""
        name = (found["letter"] or found["styled"] or found["spaced"] or "").removeprefix("\\")
        scripts = _SCRIPTS.match(found.string, found.end())
        assert scripts
        below, number = (scripts["below"] or "").removeprefix("{").removesuffix("}"), scripts["number"]
        is_bold, is_macro = found["style"] in _BOLD, name in self._macros and len(name) > 1
        if is_macro:
            role, symbol = self._macros[name], self._meaning(name)
            is_bold = is_bold or (name in (*VECTORS, "parameters") and not below)
        elif role := self._roles.get(Symbol(name, below), ""):
            symbol, below = self._symbols[role], ""
        elif role := self._roles.get(Symbol(name), ""):
            symbol = self._symbols[role]
        else:
            if len(name) == 1 or name in GLYPHS:
                self._other_letters.add(name)
            return None
        self._used[role] = symbol

        lowered = [symbol.subscript, self.tex(below)]
        raised = "" if number is None else f"^{{({self.tex(number)})}}"
        if number and role in ("features", "label") and self._chosen.get(INDEX) == "subscript":
            lowered, raised = [symbol.subscript, self.tex(number), self.tex(below)], ""
        letter = symbol.bold if is_bold else symbol.tex
        if found["style"] and found["style"] not in _BOLD:
            letter = rf"\{found['style']}{{{letter}}}"
        new = letter + _subscript(lowered) + raised

        bias = self._regression["bias"]
        is_whole = is_bold and role == "weights" and (name == "parameters" or (self._holds_bias and not is_macro))
        if is_whole and bias != Symbol(symbol.letter, "0"):
            first = bias.tex + _subscript([bias.subscript]) + raised
            new = self._pair(first, new, before, found.string[scripts.end() :])
        old = found.string[found.start() : scripts.end()]
        return (old if _bare(new) == _bare(old) else new), scripts.end()

    def _pair(self, bias: str, weights: str, before: str, after: str) -> str:
        """The two as one vector: a function's arguments, a column after the design matrix, or else a tuple."""
        if before.endswith("(") and after.startswith(")"):
            return f"{bias}, {weights}"
        if before.rstrip().endswith(self._symbols["design_matrix"].tex):
            return rf"\begin{{bmatrix}} {bias} \\ {weights} \end{{bmatrix}}"
        return f"({bias}, {weights})"


class _UsualNotation(Notation):
    """With no symbol chosen there is nothing to warn of, so each text is rewritten once for a whole class."""

    def __init__(self, written: Mapping[str, str]) -> None:
        super().__init__({}, written)
        for method in ("markdown", "plain", "tex", "variable"):
            setattr(self, method, lru_cache(maxsize=512)(getattr(self, method)))

    def warnings(self) -> Iterator[str]:
        yield from ()


@lru_cache(maxsize=32)
def _usual_notation(*written: tuple[str, str]) -> Notation:
    return _UsualNotation(dict(written))


def _subscript(pieces: list[str]) -> str:
    return f"_{{{','.join(filter(None, pieces))}}}" if any(pieces) else ""


def _bare(tex: str) -> str:
    return re.sub(r"[{} ]", "", tex)


def _fitted(new: str, before: str, after: str) -> str:
    """Keep a replacement from running into its neighbours, or from leaving half of itself out of a script."""
    if before.endswith(("^", "_")) or (after.startswith("_") and "_" in new):
        return f"{{{new}}}"
    command = r"\\[A-Za-z]+$"
    joins_before = new[0].isalpha() and re.search(command, before[-30:])
    joins_after = after[:1].isalpha() and re.search(command, new)
    return " " * bool(joins_before) + new + " " * bool(joins_after)


def in_notation(
    problem: Problem, chosen: Mapping[str, str], written: Mapping[str, str], instructors: Collection[object]
) -> Problem:
    """The problem in the `chosen` symbols. In the `instructors` own texts, only the macros are replaced."""
    notation = Notation(chosen, written) if chosen else _usual_notation(*written.items())
    macros_only = Notation(chosen) if chosen else _usual_notation()

    def markdown(text: str) -> str:
        return (macros_only if text in instructors else notation).markdown(text)

    # A choice whose options are its variables is a choice among them.
    choices = [
        step.spec["options"] for step in problem.steps if step.spec.get("options", ()) == step.spec.get("variables")
    ]
    options = {name: notation.variable(name) for names in choices for name in names}
    trees = _Trees(notation, options)
    rewritten = replace(
        problem,
        statement=_each_text(problem.statement, markdown),
        stated=_each_text(problem.stated, markdown),
        explanation=_each_text(problem.explanation, markdown),
        steps=tuple(_step(step, notation, markdown, trees) for step in problem.steps),
        symbols=dict(chosen),
        feedback={name: notation.plain(text) for name, text in problem.feedback.items()},
    )
    return replace(rewritten, warnings=(*problem.warnings, *notation.warnings()))


class _Trees:
    """Rewrites one problem's formulas. A piece that several share, as a step and its mistakes do, is done once."""

    def __init__(self, notation: Notation, options: Mapping[str, str]) -> None:
        self._notation, self.options = notation, options
        self._done: dict[int, Tree] = {}  # by `id`, which holds for as long as the problem does

    def rewritten(self, formula: Tree) -> Tree:
        if type(formula) is not list:
            return self.options.get(formula, formula) if type(formula) is str else formula
        if formula[0] in ("ref", "num"):
            return formula
        if (found := self._done.get(id(formula))) is None:
            found = self._done[id(formula)] = self._node(formula)
        return found

    def _node(self, formula: Tree) -> Tree:
        operation, tree, notation = formula[0], self.rewritten, self._notation
        if operation == "var":
            return ["var", notation.variable(formula[1])]
        if operation in ("as", "given"):
            return [operation, notation.tex(formula[1]), tree(formula[2])]
        if operation == "at" and formula[2][0] == "vec":
            return ["at", tree(formula[1]), ["vec", *map(notation.variable, formula[2][1:])], tree(formula[3])]
        return [operation, *map(tree, formula[1:])]


def _step(step: Step, notation: Notation, markdown: Callable[[str], str], trees: _Trees) -> Step:
    tree, options = trees.rewritten, trees.options
    # The settings of a kind of answer that hold text.
    writers: dict[str, Callable[[str], str]] = {
        "tex": notation.tex,
        "choices": markdown,
        "advice": notation.plain,
        "rescale": notation.plain,
        "variables": notation.variable,
        "shorthands": notation.plain,
        "options": lambda option: options.get(option, option),
    }
    hint = step.hint and replace(
        step.hint, why=markdown(step.hint.why), formula=step.hint.formula and notation.tex(step.hint.formula)
    )
    spec = {name: _each_text(each, writers[name]) if name in writers else each for name, each in step.spec.items()}
    if "plot" in spec:  # its JSON leaves out the axes' labels where they are the usual ones
        spec["plot"] = block_to_json(_each_text(block_from_json(spec["plot"]), markdown))
    renamed = tuple(map(notation.variable, variables_of(step)))
    if renamed != variables_of(step) and names_in(step.exact, "var"):
        spec["variables"] = list(renamed)  # even where the family left them to the default
    if notation.pair_names and spec.get("from_zero"):
        spec["pair"] = notation.pair_names
    return replace(
        step,
        formula=tree(step.formula),
        key=list(map(tree, step.key)),
        exact=tree(step.exact),
        mistakes={name: tree(formula) for name, formula in step.mistakes.items()},
        symbol=notation.tex(step.symbol),
        prompt=markdown(step.prompt),
        why=markdown(step.why),
        blocks=_each_text(step.blocks, markdown),
        hint=hint,
        cell=_each_text(step.cell, markdown),
        spec=spec,
    )


def _each_text(thing: Any, rewritten: Callable[[str], str]) -> Any:
    """Rewrite every string in a block, a cell or a list."""
    if isinstance(thing, str):
        return rewritten(thing)
    if isinstance(thing, (tuple, list)):
        return type(thing)([_each_text(each, rewritten) for each in thing])
    if names := getattr(thing, "__dataclass_fields__", None):
        return type(thing)(*[_each_text(getattr(thing, name), rewritten) for name in names])
    return thing
