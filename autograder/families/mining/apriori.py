"""Find the frequent itemsets of some baskets by Apriori, and score association rules."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Table
from autograder.authoring import Text, Topic, Work, any_of, as_list, ascending, given, has, intersection, is_subset
from autograder.authoring import item, listing, literal, named, ratio, set_of, size_of, spelling, subsets, such_that
from autograder.authoring import tex, total, union, without

MORE_THAN = Mistake(
    "more-than", "An itemset whose count equals the minimum is frequent too. The rule is at least.", occasional=True
)
NOT_COUNTED = Mistake(
    "not-counted", "Those are the candidates. Count each in the baskets, and keep the frequent ones.", occasional=True
)
NOT_PRUNED = Mistake(
    "not-pruned",
    "You joined but did not prune. Drop a candidate if any of its subsets with one item fewer is not frequent.",
    occasional=True,
)
ALL_ITEMS = Mistake(
    "all-items", "You built candidates from every item. Build them only from the frequent itemsets.", occasional=True
)
REVERSED = Mistake("reversed", "You divided by the count of the rule's right side. Confidence is given its left side.")
SUPPORT = Mistake(
    "support", "You divided by all the baskets. Confidence looks only at those with the rule's left side."
)
BY_COUNT = Mistake(
    "by-count", "You divided by a count. Divide by the fraction of the baskets that have the right side."
)
BY_LEFT = Mistake("by-left-side", "Lift compares the confidence with how common the right side is, not the left side.")

MOST_ITEMS, MOST_CANDIDATES, MOST_SUBSETS = 30, 120, 5000
STORIES = {
    ("egg", "ham", "jam", "oil", "rice", "tea"): "A grocer wants to know which goods are bought together.",
    ("cap", "map", "mug", "pen", "pin", "toy"): "A gift shop wants to know which souvenirs are bought together.",
    ("fig", "kiwi", "lime", "nut", "pear", "plum"): "A fruit stall wants to know what is bought together.",
    ("glue", "nail", "rope", "saw", "tape", "wire"): "A hardware shop wants to know which goods are bought together.",
}
Item = int | str
Itemset = frozenset[Item]
Items = Annotated[list[Text], BeforeValidator(as_list), Field(max_length=30)]


class Data(Fields):
    baskets: list[Items] = Field(min_length=1, max_length=100)
    min_count: int = Field(ge=1, strict=True)
    rules: list[dict[Literal["if", "then"], Items]] = Field([], max_length=10)

    @model_validator(mode="after")
    def _rules_fit(self) -> Self:
        if not 0 < len(self.items) <= MOST_ITEMS:
            raise ValueError(f"the baskets hold {len(self.items)} different items, and need from 1 to {MOST_ITEMS}")
        for number, rule in enumerate(self.rules, 1):
            if not rule.get("if") or not rule.get("then"):
                raise ValueError(f"rule {number} needs some items under both `if` and `then`")
            if {*map(spelling.folded, rule["if"])} & {*map(spelling.folded, rule["then"])}:
                raise ValueError(f"rule {number} has an item on both sides. Take it off one")
            for side in rule.values():
                if unknown := [word for word in side if spelling.folded(word) not in self._spellings]:
                    raise ValueError(f"rule {number} has the item {unknown[0]!r}, which is in no basket")
            if not any(self.itemset(rule["if"]) <= self.itemset(basket) for basket in self.baskets):
                raise ValueError(f"no basket has all the `if` items of rule {number}, so it has no confidence")
            if not any(self.itemset(rule["then"]) <= self.itemset(basket) for basket in self.baskets):
                raise ValueError(f"no basket has all the `then` items of rule {number}, so it has no lift")
        return self

    @cached_property
    def _spellings(self) -> dict[str, Item]:
        """Each item as it was first spelt. Where all are whole numbers, they are numbers."""
        words = spelling.one_spelling(word for basket in self.baskets for word in basket)
        are_numbers = all(re.fullmatch("0|[1-9][0-9]{0,5}", word) for word in words)
        return {spelling.folded(word): int(word) if are_numbers else word for word in words}

    @property
    def items(self) -> list[Any]:
        return sorted(self._spellings.values())

    def itemset(self, words: Sequence[str]) -> Itemset:
        return frozenset(self._spellings[spelling.folded(word)] for word in words)


class Options(Lesson):
    baskets: int | None = Field(None, ge=6, le=12)
    goal: Literal["prune", "misleading-rule"] = "prune"


class Level(NamedTuple):
    """The itemsets of one size, in order."""

    joined: list[Itemset]
    candidates: list[Itemset]
    frequent: list[Itemset]


def count(itemset: Itemset, baskets: Sequence[Itemset]) -> int:
    return sum(itemset <= basket for basket in baskets)


def levels(baskets: Sequence[Itemset], least: int) -> Iterator[Level]:
    """Run Apriori on plain sets, to screen a draw and to write the solution. The last level has nothing frequent."""
    joined = candidates = [frozenset([each]) for each in sorted(frozenset().union(*baskets))]
    for size in range(1, MOST_ITEMS + 2):
        frequent = [each for each in candidates if count(each, baskets) >= least]
        if len(candidates) > MOST_CANDIDATES or math.comb(len(frozenset().union(*frequent)), size + 1) > MOST_SUBSETS:
            raise AuthorError(f"data: there are too many itemsets of size {size} to list by hand. Raise min_count.")
        yield Level(joined, candidates, frequent)
        if not frequent:
            return
        joined = [a | b for a, b in combinations(frequent, 2) if sorted(a)[:-1] == sorted(b)[:-1]]
        candidates = [each for each in joined if all(each - {one} in frequent for one in each)]


def _is_instructive(baskets: Sequence[Itemset], least: int, items: int) -> bool:
    """Whether every step has something to decide: each size loses an itemset, and a triple is pruned."""
    found = list(levels(baskets, least))
    if len(found) < 3:
        return False
    singles, pairs, triples = found[:3]
    return (
        len(singles.candidates) == items == len(singles.frequent) + 1
        and 1 <= len(triples.frequent) < len(triples.candidates) < len(triples.joined)
        and any(count(each, baskets) == least for each in pairs.frequent)
    )


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Deal baskets of the frequent items, and add one rare item to too few of them."""
    size, least = options.baskets or options.sized(6, 8, 10), options.sized(2, 2, 3)
    names = dice.choice([*STORIES])
    rare, *common = dice.sample(names, options.sized(5, 5, 6))
    kinds = [frozenset(each) for length in (2, 3) for each in combinations(common, length)]
    for _ in range(40):
        baskets: list[Itemset] = [dice.choice(kinds) for _ in range(size)]
        baskets[: least - 1] = [basket | {rare} for basket in baskets[: least - 1]]
        if _is_instructive(baskets, least, len(common) + 1) and (rules := _fit_rules(baskets, least, options)):
            left, right = dice.choice(rules)
            rule = {"if": sorted(left), "then": sorted(right)}
            return Data.model_validate(
                {"baskets": dice.shuffled(list(map(sorted, baskets))), "min_count": least, "rules": [rule]}
            )
    raise Redraw("baskets in which a candidate is pruned, and a rule that suits the goal")


def _fit_rules(baskets: Sequence[Itemset], least: int, options: Options) -> list[tuple[Itemset, Itemset]]:
    """The rules from frequent itemsets whose counts all differ. A misleading one is confident, with a lift below 1."""
    found = []
    for whole in (each for level in [*levels(baskets, least)][1:] for each in level.frequent):
        for right in (frozenset([each]) for each in sorted(whole)):
            both, left, then = (count(each, baskets) for each in (whole, whole - right, right))
            misleads = 5 * both >= 3 * left and both * len(baskets) < left * then
            is_plain = both < left != then and max(left, then) < len(baskets) and both * len(baskets) != left * then
            if is_plain and (misleads or options.goal != "misleading-rule"):
                found.append((whole - right, right))
    return found


def ask(data: Data, conventions: Fields) -> list[str]:
    last = len([*levels([*map(data.itemset, data.baskets)], data.min_count)])
    sets = [*(f"frequent.{size}" for size in range(1, max(last, 2))), *["candidates.3"] * (last >= 3)]
    return [*sets, *["confidence.*", "lift.*"] * bool(data.rules)]


def _braced(itemset: Collection[Item]) -> str:
    return f"${tex.value(frozenset(itemset))}$"


def solve(data: Data, conventions: Fields, work: Work) -> None:
    baskets = list(map(data.itemset, data.baskets))
    story = next((said for names, said in STORIES.items() if set(data.items) <= set(names)), "")
    rows = [(str(at), ", ".join(literal(str(each)) for each in sorted(one))) for at, one in enumerate(baskets, 1)]
    work.say(
        f"{story} Run the Apriori algorithm on the baskets below.".strip(),
        Table(("Basket", "Items"), tuple(rows), "cl"),
    )
    often = f"{data.min_count} basket{'s' * (data.min_count > 1)}"
    work.state(f"An itemset is frequent if at least {often} contain{'s' * (data.min_count == 1)} all of its items.")

    def counted(itemset: Like) -> Expr:
        return total(is_subset(itemset, given(basket)) for basket in baskets)

    frequent: Expr | None = None
    for size, level in enumerate(levels(baskets, data.min_count), 1):
        candidates = _candidates(frequent, size, level, data, work)
        frequent = work.step(
            f"frequent.{size}",
            such_that(candidates, lambda each: counted(each) >= data.min_count),
            kind="set-of-sets",
            members=data.items,
            size=size,
            symbol=f"L_{{{size}}}",
            prompt=f"List $L_{{{size}}}$, the frequent itemsets of size {size}.",
            why=f"Count each candidate in the baskets, and keep those with a count of at least {data.min_count}."
            if level.candidates
            else "There is no candidate, so Apriori stops.",
            mistakes={
                MORE_THAN: such_that(candidates, lambda each: counted(each) > data.min_count),
                NOT_COUNTED: candidates,
            },
            hint="For each candidate, count the baskets that hold all of its items. A basket may hold others too.",
        )
        if level.candidates:
            work.explain(_counts_table(level, baskets), under=f"frequent.{size}")
    for number, rule in enumerate(data.rules, 1):
        _score_rule(number, data.itemset(rule["if"]), data.itemset(rule["then"]), baskets, work)


def _candidates(frequent: Expr | None, size: int, level: Level, data: Data, work: Work) -> Expr:
    """Ask for the itemsets whose subsets are all in the student's own list of frequent ones."""
    every_item = given(frozenset(data.items))
    mistakes: dict[Mistake, Like] = {}
    if frequent is None:
        formula, why = subsets(every_item, 1), "Every item is a candidate by itself."
    else:
        known, possible = frequent, subsets(union(frequent), size)
        formula = such_that(possible, lambda each: is_subset(subsets(each, size - 1), known))
        why = "Every pair of frequent items is a candidate." if size == 2 else _pruning(level, size)

        def is_joined(itemset: Expr) -> Expr:
            last, other = (without(itemset, set_of([item(ascending(itemset), size - back)])) for back in (1, 2))
            return has(known, last) & has(known, other)

        if size == 2:
            mistakes[ALL_ITEMS] = subsets(every_item, 2)
        else:  # courses join two itemsets that differ in their last item, or in any one item
            overlapping = such_that(possible, lambda each: size_of(intersection(subsets(each, size - 1), known)) >= 2)
            mistakes[NOT_PRUNED] = any_of(such_that(possible, is_joined), overlapping, possible)
    return work.step(
        f"candidates.{size}",
        formula,
        kind="set-of-sets",
        members=data.items,
        size=size,
        symbol=f"C_{{{size}}}",
        prompt=f"List $C_{{{size}}}$, the candidates of size {size} that Apriori counts"
        + (", after joining and pruning." if size > 2 else "."),
        why=why,
        mistakes=mistakes,
        hint="An itemset is a candidate only if every subset of it with one item fewer is frequent. Do not count yet.",
    )


def _pruning(level: Level, size: int) -> str:
    before = f"$L_{{{size - 1}}}$"
    if not level.joined:
        return f"No two itemsets of {before} differ only in their last item, so there is nothing to join."
    joined = listing([*map(_braced, level.joined)])
    said = f"Join the itemsets of {before} that differ only in their last item, to get {joined}."
    if pruned := [each for each in level.joined if each not in level.candidates]:
        each_has = "it has" if len(pruned) == 1 else "each has"
        return f"{said} Prune {listing([*map(_braced, pruned)])}, since {each_has} a subset that is not in {before}."
    return f"{said} All their subsets are frequent, so none is pruned."


def _counts_table(level: Level, baskets: Sequence[Itemset]) -> Table:
    rows = (
        (
            _braced(each),
            ", ".join(str(at) for at, basket in enumerate(baskets, 1) if each <= basket) or "none",
            str(count(each, baskets)),
            "yes" if each in level.frequent else "no",
        )
        for each in level.candidates
    )
    return Table(("Candidate", "In baskets", "Count", "Frequent"), tuple(rows), "llcc")


def _score_rule(number: int, left: Itemset, right: Itemset, baskets: Sequence[Itemset], work: Work) -> None:
    rule = rf"${tex.value(left)} \Rightarrow {tex.value(right)}$"
    both, ifs, thens, size = (count(each, baskets) for each in (left | right, left, right, frozenset()))
    together = given(both, r"\text{count of both sides}")
    on_left, on_right = given(ifs, r"\text{count of the left side}"), given(thens, r"\text{count of the right side}")
    everything = given(size, r"\text{baskets}")
    work.step(
        f"support.{number}",
        ratio(together, everything),
        symbol=r"\text{support}",
        prompt=f"Compute the support of the rule {rule}, as a fraction of the baskets.",
        why=f"Both sides of the rule are in {both} of the {size} baskets.",
        hint=Hint("Look for the baskets that hold every item of the rule."),
    )
    confidence = work.step(
        f"confidence.{number}",
        ratio(together, on_left),
        symbol=r"\text{confidence}",
        prompt=f"Compute the confidence of the rule {rule}.",
        why=f"{_braced(left)} is in {ifs} of the baskets, and {_braced(right)} is also in {both} of those.",
        mistakes={REVERSED: together / on_right, SUPPORT: together / everything},
        hint=Hint("Among the baskets that hold the left side, find the share that also hold the right side."),
    )
    lift = Fraction(both * size, ifs * thens)
    effect = "no more or less" if lift == 1 else "more" if lift > 1 else "less"
    work.step(
        f"lift.{number}",
        confidence / named(r"\text{support of the right side}", ratio(on_right, everything)),
        symbol=r"\text{lift}",
        prompt=f"Compute the lift of the rule {rule}.",
        why=f"{_braced(right)} is in {thens} of all {size} baskets. Comparing the confidence with that share shows "
        f"that the left side makes the right side {effect} likely.",
        mistakes={BY_COUNT: confidence / on_right, BY_LEFT: confidence * everything / on_left},
        hint=Hint("Compare the confidence with the share of all the baskets that hold the right side."),
    )


FAMILY = Family(
    "Frequent itemsets and association rules",
    Data,
    Fields,
    Options,
    draw,
    solve,
    ask,
    topic=Topic("Data mining", "Apriori", "Find the frequent itemsets, and score an association rule.", order=1710),
)
