"""What a family declares so that it works on a dataset that it did not draw."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from autograder.solver.dice import Dice


@dataclass(frozen=True)
class Reuse:
    """How a family takes another problem's dataset (`data_from`), or some of the instructor's rows (`sample`).

    A family whose data is only a dataset needs none of this.
    """

    # Stands in for the statement's first block, with `{data}` for "the data of Problem 1".
    opening: str = ""
    # (dice, data, options, conventions) gives the rest of [data], such as a query. In `data`, whatever is not yet
    # known is None. What the instructor gave wins. It may raise `Redraw`.
    complete: Callable[[Dice, Any, Any, Any], dict[str, Any]] | None = None
    # (data, options, conventions) yields each wish that the data does not meet, and raises `Redraw` if it is unfit.
    screen: Callable[[Any, Any, Any], Iterable[str]] | None = None
    drawn_on: bool = False  # students draw on the statement's plot, so it is printed again
    by_row: tuple[str, ...] = ()  # other fields with an entry for each row, which a sample keeps in step
