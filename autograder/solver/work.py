"""Collect the statement and steps of a problem as its family defines them."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.core.copying import replace
from autograder.core.errors import AuthorError
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.sharing import hoisted
from autograder.core.formula.tree import Expr, Like, Tree, constant, tree_of
from autograder.core.formula.values import Mismatch, Undefined, Value, alternatives, single
from autograder.core.kinds import BY_HAND, default_kind
from autograder.core.problem.blocks import Block
from autograder.core.problem.model import Cell, Hint, Mistake, Step

NO_MISTAKES: Mapping[Mistake, Like] = {}
_UNKEYED = Step("", "", 0, [], 0)


@lru_cache(maxsize=1024)
def _glob(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns) or "(?!)")


def matches(pattern: str, part: str) -> bool:
    """Whether a part's id matches a pattern. Only `*` is special, since ids hold the words of a data table."""
    return _glob(pattern).fullmatch(part) is not None


def as_hint(hint: Hint | str | None) -> Hint | None:
    return Hint(hint, formula="") if isinstance(hint, str) else hint


class Work:
    """A problem's statement and steps, as its family writes them. Only a draw that is kept is solved exactly."""

    def __init__(self, ask: Sequence[str]) -> None:
        self.ask = ask
        self.steps: dict[str, Step] = {}  # `points` holds a weight, and there are no keys yet
        self.askable: list[str] = []
        self.valid: dict[str, list[Value]] = {}
        self.mistakes: dict[str, Mistake] = {}
        self.statement: list[Block] = []
        self.stated: list[str] = []
        self.explanation: list[Block] = []
        self.warnings: list[str] = []
        self.cautions: list[str] = []
        self.flaws: list[str] = []
        self.has_lookup = False  # set where the statement tabulates the logarithms or exponentials needed
        self._first: dict[str, Value] = {}

    def step(
        self,
        name: str,
        formula: Like,
        *,
        symbol: str = "",
        prompt: str = "",
        why: str = "",
        mistakes: Mapping[Mistake, Like] = NO_MISTAKES,
        kind: str = "",
        weight: Fraction | int = 1,
        hint: Hint | str | None = None,
        cell: Cell | None = None,
        **spec: Any,
    ) -> Expr:
        """Define a step that can be asked, and return a reference to it. The kind defaults to its value's.

        A `hint` that is text is shown alone, since only the author knows whether the formula tells the result.
        """
        reference = self.aside(name, formula, symbol=symbol, prompt=prompt, why=why, mistakes=mistakes)
        step = self.steps[name]
        shown: dict[str, Any] = {"hint": as_hint(hint), "cell": cell}
        self.steps[name] = replace(step, kind=kind or step.kind, points=Fraction(weight), spec=spec, **shown)
        self.askable.append(name)
        return reference

    def aside(
        self,
        name: str,
        formula: Like,
        *,
        symbol: str = "",
        prompt: str = "",
        why: str = "",
        mistakes: Mapping[Mistake, Like] = NO_MISTAKES,
        cell: Cell | None = None,
        places: int | None = None,
    ) -> Expr:
        """Define a step that is never asked. The solution shows it if it has a symbol, to `places` decimals or 3."""
        if name in self.steps:
            raise AuthorError(
                f"Two parts have the id {name!r}. Rename one of the columns, values or parts behind them."
            )
        tree = hoisted(constant(formula).tree, self._hidden)
        wrong = {mistake.id: hoisted(constant(each).tree, self._hidden) for mistake, each in mistakes.items()}
        spec = {} if places is None else {"places": places}
        try:
            self._define(name, tree, symbol=symbol, prompt=prompt, why=why, mistakes=wrong, cell=cell, spec=spec)
        except Undefined as reason:
            fault = "has a type error" if isinstance(reason, Mismatch) else "has no value for this data"
            raise AuthorError(f"The part {name!r} {fault}: {reason}.") from None
        self.mistakes.update({mistake.id: mistake for mistake in mistakes})
        return Expr(["ref", name])

    def _define(self, name: str, tree: Tree, **fields: Any) -> None:
        self.valid[name] = alternatives(evaluate(tree, self._first))
        first = self.valid[name][0]
        self._first[name] = single(first)
        self.steps[name] = replace(_UNKEYED, id=name, kind=default_kind(first), formula=tree, **fields)

    def _hidden(self, tree: Tree) -> Tree:
        """Make a subtree a step that is never asked or shown, and return a reference to it."""
        name = f"~{len(self.steps)}"
        try:
            self._define(name, tree)
        except Undefined:
            return tree  # a mistake, or a branch not taken, may have no value
        return ["ref", name]

    def manual(
        self,
        name: str,
        prompt: str,
        *,
        why: str = "",
        weight: Fraction | int = 1,
        hint: str = "",
        on_plot: bool = False,
    ) -> None:
        """Define a part that a person marks. `why` is the model answer. One sketched `on_plot` gets no box on paper."""
        spec: dict[str, Any] = {"on_plot": True} if on_plot else {}
        self.step(name, 0, prompt=prompt, why=why, kind=BY_HAND, weight=weight, hint=hint or None, **spec)

    def values(self, formula: Like) -> list[Value]:
        """Every valid value of a formula, where earlier steps have the key's values."""
        return alternatives(evaluate(tree_of(formula), self._first))

    def value(self, formula: Like) -> Value:
        return self.values(formula)[0]

    def asks(self, name: str, *, exactly: bool = False) -> bool:
        """Whether the part is asked. With `exactly`, it must be asked by its own id, and not through a `*`."""
        return name in self.ask if exactly else _glob(*self.ask).fullmatch(name) is not None

    def asked(self) -> list[str]:
        """List the ids of the parts defined so far that are asked, in order."""
        return list(filter(self.asks, self.askable))

    def has_mistake(self, part: str, mistake: Mistake) -> bool:
        """Whether the step is defined, and lists this mistake."""
        return part in self.steps and mistake.id in self.steps[part].mistakes

    def say(self, *blocks: Block) -> None:
        """Add to the statement. Its first block only sets the scene, since an instructor's wording replaces it."""
        self.statement.extend(blocks)

    def state(self, *conventions: str) -> None:
        self.stated.extend(conventions)

    def explain(self, *blocks: Block, under: str | Sequence[str] = ()) -> None:
        """Add to the end of the solution, or to the working of the steps with the ids in `under`.

        A whole solution shows such blocks once, with the first of those steps. Practice shows them with each.
        """
        if not under:
            self.explanation.extend(blocks)
        for name in [under] if isinstance(under, str) else under:
            if name not in self.steps:
                raise AuthorError(f"explain: there is no step {name!r} yet. Define the step first.")
            self.steps[name] = replace(self.steps[name], blocks=(*self.steps[name].blocks, *blocks))

    def warn(self, message: str) -> None:
        """Tell the author of fixed data. Random data is redrawn."""
        self.warnings.append(message)

    def caution(self, message: str) -> None:
        """Warn the author of a fault in what is asked, which no other data would mend. Nothing is redrawn."""
        self.cautions.append(message)

    def prefer(self, holds: bool, wanted: str) -> None:
        """Redraw random data unless this holds. Fixed data is left alone."""
        if not holds:
            self.flaws.append(wanted)
