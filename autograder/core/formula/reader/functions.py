"""The functions that can be typed, and the tree that each stands for."""

from collections.abc import Callable

from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.reader.limits import Unreadable
from autograder.core.formula.tree import Tree, names_in

E: Tree = ["const", "e"]
CONSTANTS = ("e", "pi")
# What Python, numpy, sympy and R print around a value.
WRAPPERS = ("float", "float16", "float32", "float64", "int32", "int64", "decimal", "integer")
LISTS = ("array", "asarray", "tensor", "matrix", "vector", "list", "tuple", "c")

_OF_ONE: dict[str, Callable[[Tree], Tree]] = {
    "cbrt": lambda value: ["pow", value, ["div", 1, 3]],
    "ln": lambda value: ["log", value, E],
    "sigmoid": lambda value: ["div", 1, ["add", 1, ["exp", ["neg", value]]]],
    **dict.fromkeys(WRAPPERS, lambda value: value),
}
_OPERATIONS = {name: each.arguments for name, each in OPERATIONS.items() if each.typed_by == "anyone"}
_OF_TWO = {"dot": "dot", "pow": "pow", "fraction": "div", "log": "log", "round": "round"}
_OF_MANY = ("min", "max", "sum", "mean", "set", *LISTS)
_SYNONYMS = {"sgn": "sign", "fabs": "abs", "power": "pow", "rational": "fraction", "frozenset": "set"}

FUNCTIONS = {name: name for name in (*_OPERATIONS, *_OF_ONE, *_OF_TWO, *_OF_MANY)} | _SYNONYMS
# These are natural names for a part too. With a bracket straight after, they are the function.
ALSO_NAMES = ("sum", "mean", "min", "max", "floor", "round", "norm")
PYTHON_LOG = "math.log"  # natural, whatever the problem's base
# These may be written without brackets, as in "ln 2".
PREFIXES = ("sqrt", "cbrt", "ln", "log", "exp", "tanh")


def is_vector(tree: Tree) -> bool:
    return isinstance(tree, list) and tree[0] == "vec"


def apply(name: str, arguments: list[Tree]) -> Tree:
    if name == PYTHON_LOG:
        name = "ln" if len(arguments) == 1 else "log"
    if name in _OF_MANY:
        alone = arguments[0] if len(arguments) == 1 else None
        if isinstance(alone, list) and alone[0] in ("vec", "set"):
            arguments = alone[1:]
        elif name in ("min", "max") and alone is not None and names_in(alone, "var"):
            return [f"{name}_of", alone]
        elif name in ("sum", "mean") and alone is not None and names_in(alone, "var"):
            return [name, alone]
        if name in ("min", "max") and len(arguments) < 2:
            raise Unreadable(f"Write {name} as {name}(a, b).")
        if not arguments and name != "set":
            raise Unreadable(f"{name}() is empty. Put the values between its brackets.")
        if name in ("sum", "mean"):
            return [name, ["vec", *arguments]]
        return ["vec" if name in LISTS else name, *arguments]
    if len(arguments) == _OPERATIONS.get(name):
        return [name, *arguments]
    if name in _OF_TWO and len(arguments) == 2:
        return [_OF_TWO[name], *arguments]
    if name in _OF_ONE and len(arguments) == 1:
        return _OF_ONE[name](arguments[0])
    raise Unreadable(f"Write {name} as {name}({'a, b' if name in _OF_TWO and name not in ('log', 'round') else 'a'}).")


def course_log(value: Tree, base: str | None) -> Tree:
    if base is None:
        raise Unreadable("The base of log is not clear here. Write log2(...), ln(...) or log10(...).")
    return ["log", value, E if base == "e" else int(base)]
