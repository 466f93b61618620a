"""Check the roles that a [symbols] table names."""

from collections.abc import Iterable, Mapping
from typing import Any

from autograder.bank.catalogue import family_names
from autograder.bank.finding import family_of
from autograder.bank.validation import suggestion
from autograder.core.errors import AuthorError
from autograder.solver.family import Family
from autograder.solver.symbols import INDEX, ROLES

# What people may call a role, where no spelling check would find it.
_OTHER_NAMES = {
    **dict.fromkeys(("learning_rate", "step_size", "step", "eta"), "rate"),
    **dict.fromkeys(("parameters", "coefficients", "theta", "w"), "weights"),
    **dict.fromkeys(("intercept", "offset", "b"), "bias"),
    **dict.fromkeys(("cost", "objective"), "loss"),
    "target": "label",
    "alpha": "multiplier",
}


def roles_of(families: Iterable[Family[Any, Any, Any]]) -> set[str]:
    return {INDEX, *ROLES, *(role for family in families for role in family.symbols)}


def check_roles(symbols: Mapping[str, str], families: Iterable[Family[Any, Any, Any]]) -> None:
    """Refuse only a role that no family has, since a course may keep one table for every assignment."""
    known = roles_of(families)
    if symbols.keys() - known:
        known |= roles_of(family_of({"family": name}) for name in family_names())
        for role in sorted(symbols.keys() - known):
            advice = suggestion(_OTHER_NAMES.get(role, role), sorted(known))
            raise AuthorError(f"symbols.{role}: there is no such role. {advice}")
