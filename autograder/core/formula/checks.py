"""Find faults in the cases of a formula that the key does not take, which only a student's answers would reach."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Tree, walk
from autograder.core.formula.values import Mismatch, Undefined, Value


def check_choices(formula: Tree, options: Mapping[str, Sequence[str]]) -> None:
    """Raise `Mismatch` at a misspelt or missing option, whose case would never be taken. `options` is by step id."""
    for name, *parts in walk(formula) if options else ():
        if name not in (".eq", ".ne", "pick"):
            continue
        for choice, other in (parts[:2], parts[1::-1]):
            if isinstance(choice, list) and choice[0] == "ref" and (offered := options.get(choice[1])):
                words = other[1:] if name == "pick" else [other] if isinstance(other, str) else []
                if not set(words) <= set(offered) or (name == "pick" and set(words) != set(offered)):
                    raise Mismatch(
                        f"it has {'cases' if name == 'pick' else 'a case'} for {listing(list(map(repr, words)))}, "
                        f"and the options of {choice[1]!r} are {listing(list(map(repr, offered)))}"
                    )


def type_errors(formula: Tree, steps: Mapping[str, Value]) -> Iterator[Mismatch]:
    """Yield the type errors of a formula and of each of its cases, given the values of earlier steps."""
    cases = (node[3 if node[0] == "pick" else 2 :] for node in walk(formula) if node[0] in (".when", "pick"))
    for tree in chain([formula], *cases):
        try:
            evaluate(tree, steps)
        except Undefined as reason:
            if isinstance(reason, Mismatch):
                yield reason
