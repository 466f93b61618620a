"""A question's reusable rubric items, and the mark that a choice of them gives.

Amounts are shares of the part's points, as marks by hand are, since dropping another part changes those points.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.core.errors import StaffError
from autograder.render.points import points_text

START = 0  # the id under which the share that every mark starts from is kept
MOST_ITEMS, _LONGEST_ITEM, _LONGEST_COMMENT = 40, 300, 4000
_POINTS = re.compile(r"[+-]?([0-9]{1,6}(\.[0-9]{0,6})?|\.[0-9]{1,6})")


class Item(NamedTuple):
    text: str  # the student sees it
    share: Fraction  # below 0 for a deduction


class Choice(NamedTuple):
    """What a marker picked and typed."""

    items: tuple[int, ...] = ()
    adjustment: Fraction = Fraction(0)
    comment: str = ""


class Verdict(NamedTuple):
    share: Fraction
    feedback: str


@dataclass(frozen=True)
class Rubric:
    items: Mapping[int, Item]  # by id, oldest first
    start: Fraction  # 0 or 1
    stamp: str  # the numbers of the versions that it is made of

    @classmethod
    def of(cls, versions: Iterable[Any]) -> "Rubric":
        """The rubric that these rows of `rubric_items` leave."""
        latest = dict(sorted({row.details["id"]: row for row in versions}.items()))
        edits = {item: row.details["item"] for item, row in latest.items()}
        stamp = ".".join(str(row.number) for row in latest.values())
        return cls({}, Fraction(0), stamp).edited({n: it and Item(it[0], Fraction(it[1])) for n, it in edits.items()})

    def edited(self, edits: Mapping[int, Item | None]) -> "Rubric":
        """The rubric with these items put in. None deletes one."""
        items = {number: item for number, item in {**self.items, **edits}.items() if item}
        return Rubric(items, items.pop(START, Item("", self.start)).share, self.stamp)

    def verdict(self, choice: Choice) -> Verdict:
        """The mark, kept within the part's range, and the feedback. An item that was deleted counts for nothing."""
        chosen = [item for number, item in self.items.items() if number in choice.items]
        share = self.start + sum(item.share for item in chosen) + choice.adjustment
        sentences = [item.text if item.text[-1] in ".!?…" else f"{item.text}." for item in chosen]
        return Verdict(min(max(share, Fraction(0)), Fraction(1)), " ".join([*sentences, choice.comment]).strip())


def signed_points(share: Fraction, out_of: Fraction) -> str:
    """A share as a marker would type it: `+1`, `-0.5`, `0`."""
    return f"{'+' * (share > 0)}{'-' * (share < 0)}{points_text(abs(share) * out_of)}"


def read_share(text: str, out_of: Fraction, what: str, known: Iterable[Fraction] = ()) -> Fraction:
    """Read signed points. Text that only rounds all of the part, or a `known` share, stands for that exactly."""
    plain, most = re.sub("[−–]", "-", text).replace(",", ".").replace(" ", ""), points_text(out_of)
    if _POINTS.fullmatch(plain):
        points = Fraction(plain)
        for share in (Fraction(0), *known, Fraction(1), Fraction(-1)):
            if points == Fraction(signed_points(share, out_of)):
                return share
        if abs(points) <= out_of:
            return points / out_of
    raise StaffError(f"{what} should be a number from -{most} to {most}" + (f", not “{text[:20]}”." if text else "."))


def read_item(text: str, points: str, out_of: Fraction, was: Item | None = None) -> Item:
    text = " ".join(text.split())
    if not 0 < len(text) <= _LONGEST_ITEM:
        raise StaffError(f"A rubric item needs a text of at most {_LONGEST_ITEM} characters, which the student sees.")
    return Item(text, read_share(points, out_of, f"The points for “{text[:40]}”", [was.share] if was else []))


def read_comment(text: str) -> str:
    if len(text) > _LONGEST_COMMENT:
        raise StaffError(f"The comment has {len(text):,} characters. Shorten it to {_LONGEST_COMMENT:,}.")
    return text
