"""The roles that a course may choose symbols for, and the symbols that it may choose."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any

from pydantic import BeforeValidator

from autograder.core.errors import AuthorError
from autograder.core.formula.tex import GLYPHS

# The roles that any text may name, with their usual symbols. A family may declare others.
ROLES = {
    "weights": "w",
    "bias": "b",
    "rate": "eta",
    "loss": "J",
    "margin": "gamma",
    "radius": "R",
    "multiplier": "alpha",
    "slack": "xi",
    "penalty": "C",
    "kernel": "K",
    "feature_map": "Phi",
    "features": "x",
    "label": "y",
    "examples": "n",
    "design_matrix": "X",
    "discount": "gamma",
}
VECTORS = ("weights", "features")  # their entries are numbered, so their symbols have no subscript
INDEX = "index"  # set beside the roles: where the number of an example goes
_INDEX_STYLES = {
    "superscript": ("superscript", "x^(i)", "x^{(i)}"),
    "subscript": ("subscript", "x_i", "x_{i}"),
}
_GLYPH_NAMES = {glyph: name for name, glyph in GLYPHS.items()}
_WRITTEN = re.compile(r"(?:\\(?=[A-Za-z]{2}))?([A-Za-z]+) ?(?:_?([0-9])|_\{([0-9])\})?")


@dataclass(frozen=True)
class Symbol:
    letter: str  # a Latin letter, or the name of a Greek one
    subscript: str = ""

    @staticmethod
    def read(written: Any) -> "Symbol":
        r"""Read a symbol as people write it. Raises `ValueError`.

        >>> [str(Symbol.read(each)) for each in ("w", "η", r"\eta", "θ₀", "theta0")]
        ['w', 'eta', 'eta', 'theta_0', 'theta_0']
        """
        letters = (_GLYPH_NAMES.get(each) or unicodedata.normalize("NFKC", each) for each in str(written))
        text = "".join(_GLYPH_NAMES.get(each, each) for each in letters).strip(" $")
        found = _WRITTEN.fullmatch(text) if isinstance(written, str) else None
        if not found or (len(found[1]) > 1 and found[1] not in GLYPHS):
            raise ValueError(
                f"{written!r} is not a symbol. Write one Latin or Greek letter, with a digit as its subscript if you "
                'like: "w", "eta", "η" or "theta_0". Vectors are set in bold for you'
            )
        return Symbol(found[1], found[2] or found[3] or "")

    def __str__(self) -> str:
        return f"{self.letter}_{self.subscript}" if self.subscript else self.letter

    @property
    def tex(self) -> str:
        """The letter alone."""
        return "\\" * (len(self.letter) > 1) + self.letter

    @property
    def bold(self) -> str:
        return rf"\boldsymbol{{{self.tex}}}" if len(self.letter) > 1 else rf"\mathbf{{{self.tex}}}"

    @property
    def typed(self) -> str:
        """Its name in a typed formula."""
        return self.letter + self.subscript

    @property
    def plain(self) -> str:
        return GLYPHS.get(self.letter, self.letter) + self.subscript

    def could_be(self, other: "Symbol") -> bool:
        """Whether a reader could take one for the other. Entries count from 1, so w_0 is no entry of w."""
        subscripts = {self.subscript, other.subscript}
        return self.letter == other.letter and (len(subscripts) == 1 or ("" in subscripts and "0" not in subscripts))


def _in_one_spelling(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    spelt = {}
    for role, written in table.items():
        try:
            spelt[role] = _index_style(written) if role == INDEX else _symbol_for(role, written)
        except ValueError as reason:
            raise ValueError(f"{role} = {reason}") from None
    return spelt


def _index_style(written: Any) -> str:
    for style, spellings in _INDEX_STYLES.items():
        if written in spellings:
            return style
    raise ValueError(f'{written!r} is not a way to number examples. Write "superscript" or "subscript"')


def _symbol_for(role: str, written: Any) -> str:
    symbol = Symbol.read(written)
    if symbol.subscript and role in VECTORS:
        raise ValueError(f"{written!r} has a subscript, but that place is needed for the entries. Give a letter alone")
    return str(symbol)


# A [symbols] table. Each symbol has one spelling here, so that "η" for "eta" does not change an assignment's digest.
Symbols = Annotated[dict[str, str], BeforeValidator(_in_one_spelling)]


def symbols_in_force(written: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, Symbol]:
    """Each role's symbol: the one `chosen` by the course, else the one `written` in the family, else the usual one."""
    symbols = {role: Symbol.read(each) for role, each in {**ROLES, **written, **chosen}.items() if role != INDEX}
    if "weights" in chosen and "bias" not in chosen:
        letter = symbols["weights"].letter
        symbols["bias"] = Symbol("b") if letter == "w" else Symbol(letter, "0")
    return symbols


def check_declared(written: Mapping[str, str]) -> None:
    """Refuse a family's `symbols` unless each is a role with a symbol of its own. Raises `ValueError`."""
    for role, symbol in written.items():
        if role == INDEX or not re.fullmatch("[a-z][a-z_]*[a-z]", role):
            raise ValueError(f"{role!r} cannot name a role. Use words in lower case, such as step_size")
        _symbol_for(role, symbol)
    if len(set(map(Symbol.read, written.values()))) < len(written):
        raise ValueError("two roles in symbols have the same symbol, so the text cannot tell them apart")


def check_distinct_symbols(written: Mapping[str, str], chosen: Mapping[str, str]) -> None:
    """Refuse one symbol for two of a family's roles."""
    symbols = symbols_in_force(written, chosen)
    for first, second in combinations(written, 2):
        if symbols[first].could_be(symbols[second]):
            raise AuthorError(
                f"symbols: {first} and {second} would both be {symbols[first].plain} in this problem. "
                "Give one of them another symbol."
            )
