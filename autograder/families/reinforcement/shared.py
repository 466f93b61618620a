"""What value iteration and Q-learning share: the discounted return of one move, and the mistakes made in it."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator

from autograder.authoring import Exact, Expr, Like, Mistake, given, number_text, spelling

NO_DISCOUNT = Mistake(
    "no-discount", "The discount is missing. Multiply the value of the next state by it.", occasional=True
)
REWARD_DISCOUNTED = Mistake(
    "reward-discounted",
    "You discounted the reward as well. It arrives now, so only the value of the next state is discounted.",
    occasional=True,
)


def _from_zero_to_one(number: Fraction) -> Fraction:
    if not 0 <= number <= 1:
        raise ValueError(f"write a number from 0 to 1, not {number_text(number)}")
    return number


Share = Annotated[Exact, AfterValidator(_from_zero_to_one)]


def one_step_return(reward: Fraction, discount: Fraction, later: Like, slip: Mistake | None = None) -> Expr:
    """A reward plus the discounted value of what follows it."""
    if slip is NO_DISCOUNT:
        return given(reward) + later
    if slip is REWARD_DISCOUNTED:
        return given(discount) * (given(reward) + later)
    return given(reward) + given(discount) * later


def check_one_spelling(what: str, names: Iterable[str]) -> None:
    """Refuse two spellings of a name, which would otherwise make a second state or action without a word."""
    first: dict[str, str] = {}
    for name in names:
        if first.setdefault(spelling.folded(name), name) != name:
            raise ValueError(f"{what} is written both as {first[spelling.folded(name)]!r} and as {name!r}. Use one")
