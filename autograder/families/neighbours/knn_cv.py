"""Choose k by cross-validation, with given folds or leaving one point out."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

from autograder.core.errors import InputError
from autograder.core.formula.build import any_of, argmax, argmin, mean, named, set_of, total
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Expr, Like, call
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.families.neighbours import search
from autograder.families.neighbours.cv_data import Data, Options, draw
from autograder.families.neighbours.drawings import class_scatter, decision_regions
from autograder.families.neighbours.folds import Trial, doubtful, missed, trials
from autograder.families.neighbours.voting import Voting, state_vote, tie_advice
from autograder.families.points import point_numbers, points_table
from autograder.solver.family import Family
from autograder.solver.work import Work

NOT_HELD_OUT = Mistake("not-held-out", "A point may not vote on itself, nor may the rest of its fold.", occasional=True)
ACCURACY = Mistake("accuracy", "That is the share classified correctly. The error counts the others.", occasional=True)
COUNT = Mistake("count", "That is a count. The error is a share of the fold's points.", occasional=True)
NOT_AVERAGED = Mistake("not-averaged", "You added the folds' errors. Take their mean.", occasional=True)
POOLED = Mistake("pooled", "The folds differ in size, yet each counts equally: average their errors.", occasional=True)
HIGHEST = Mistake("highest-error", "That k has the highest error. Cross-validation looks for the lowest.")

# Every subset of the doubtful points is a valid answer, and each is stored.
MOST_DOUBTFUL = 10
# A Manhattan boundary is found box by box, on a grid through every point.
MOST_DRAWN_BY_BOXES = 30


def ask(data: Data, conventions: Voting) -> list[str]:
    errors = ["error.*"] if data.folds else [f"error.{k}" for k in data.k]
    return ["missed.*", *errors, *["best"] * (len(data.k) > 1)]


def solve(data: Data, conventions: Voting, work: Work) -> None:
    _introduce(data, conventions, work)
    held_out = trials(data.x, data.y, data.held_out, data.k, conventions)
    kept_in = trials(
        data.x, data.y, data.held_out, data.k, Voting(distance=conventions.distance, distance_ties="first"), False
    )
    # Where a point's own vote always saves it, that mistake cannot be told from a sheet of zeros.
    leaks = {k: missed(kept_in, k) for k in data.k} if any(missed(kept_in, k) for k in data.k) else {}

    errors = {}
    for k in data.k:
        wrong, unsure = missed(held_out, k), doubtful(held_out, k)
        own = _missed_step(k, wrong, unsure, leaks.get(k), conventions, work)
        errors[str(k)] = _error_steps(k, own, wrong - unsure, unsure, data, work)

    ranges = {k: work.valid[f"error.{k}"] for k in errors}
    could_win = [k for k in errors if min(ranges[k]) <= min(map(max, ranges.values()))]
    by_tie_break = [k for k in could_win if k not in work.values(argmin(errors))]
    work.step(
        "best",
        any_of(argmin(errors), *by_tie_break),
        symbol="k^*",
        prompt="The $k$ that cross-validation chooses",
        why="The lowest error on held-out points is the best guess at the lowest error on new ones.",
        mistakes={HIGHEST: argmax(errors)} if len(errors) > 1 else {},
        options=list(errors),
    )
    work.explain(_table_of_trials(held_out, data))
    if _has_boundary(data, conventions):
        work.explain(decision_regions(data.x, data.y, conventions.distance))


def _has_boundary(data: Data, conventions: Voting) -> bool:
    return data.features == 2 and (conventions.distance == "euclidean" or len(data.x) <= MOST_DRAWN_BY_BOXES)


def _missed_step(
    k: int, wrong: frozenset[int], unsure: frozenset[int], leak: frozenset[int] | None, voting: Voting, work: Work
) -> Expr:
    if unsure:
        tie = f"ties decide whether {point_numbers(sorted(unsure))}"
        if len(unsure) > MOST_DOUBTFUL:
            raise InputError(f"data: with k = {k}, {tie} are missed, which is too many. {tie_advice(voting)}")
        work.warn(f"With k = {k}, {tie} will be missed, so several errors are right. {tie_advice(voting)}")
    subsets = (chosen for size in range(len(unsure) + 1) for chosen in combinations(sorted(unsure), size))
    valid = [set_of(sorted(wrong.symmetric_difference(chosen))) for chosen in subsets]
    return work.step(
        f"missed.{k}",
        any_of(named(r"\{i : \hat{y}^{(i)} \neq y^{(i)}\}", valid[0]), *valid[1:]),
        symbol=f"M_{{{k}}}",
        prompt=f"$M_{{{k}}}$, the points misclassified when held out, with $k = {k}$, by their numbers $i$ (or none)",
        why="Each point is classified from the other folds alone. The table at the end has every vote.",
        mistakes={} if leak is None else {NOT_HELD_OUT: leak},
        weight=4,
    )


def _error_steps(k: int, own: Expr, sure: frozenset[int], unsure: frozenset[int], data: Data, work: Work) -> Expr:
    """Each error follows from the student's own set. Where ties matter, any that they allow is right too."""
    folds, errors, shares = data.held_out, [], []
    sums = {Fraction(0)}
    for number, fold in enumerate(folds, 1):
        count = call("overlap", own, frozenset(fold))
        least, spare = len(sure & set(fold)), len(unsure & set(fold))
        allowed = [Fraction(least + more, len(fold)) for more in range(spare + 1)]
        sums = {so_far + share for so_far in sums for share in allowed}
        shares.append(count / len(fold) if len(fold) > 1 else count)
        in_symbols = rf"\frac{{|M_{{{k}}} \cap F_{{{number}}}|}}{{|F_{{{number}}}|}}"
        errors.append(
            work.step(
                f"error.{k}.{number}",
                any_of(named(in_symbols, shares[-1]), *(allowed if spare else ())),
                # Leaving one out, these are only ones and zeros, which the mean shows well enough.
                symbol=f"E_{{{k},{number}}}" if data.folds else "",
                prompt=f"The error on {'fold' if data.folds else 'point'} {number} with $k = {k}$",
                why="The share of the fold that is misclassified." if number == 1 else "",
                mistakes={ACCURACY: 1 - shares[-1], **({COUNT: count} if len(fold) > 1 else {})},
            )
        )
    mistakes: dict[Mistake, Like] = {ACCURACY: 1 - mean(shares), NOT_AVERAGED: total(errors)}
    if len(set(map(len, folds))) > 1:
        mistakes[POOLED] = total(len(fold) * error for fold, error in zip(folds, errors, strict=True)) / len(data.x)
    average = mean(errors) if data.folds else named(rf"\frac{{|M_{{{k}}}|}}{{n}}", mean(errors))
    return work.step(
        f"error.{k}",
        any_of(average, *(each / len(folds) for each in sorted(sums) if unsure)),
        symbol=f"E_{{{k}}}",
        prompt=f"$E_{{{k}}}$, the cross-validation error with $k = {k}$",
        why="Every fold counts equally.",
        mistakes=mistakes,
    )


def _table_of_trials(held_out: Sequence[Trial], data: Data) -> Table:
    def verdict(trial: Trial, k: int) -> str:
        classes = trial.classes[k]
        return listing(list(map(literal, classes)), "or") + " **(missed)**" * (trial.label not in classes)

    rows = tuple(
        (
            str(trial.row),
            str(trial.fold),
            literal(trial.label),
            ", ".join(map(str, trial.neighbours)),
            *(verdict(trial, k) for k in data.k),
        )
        for trial in held_out
    )
    header = ("$i$", "fold", "class", "nearest first", *(f"vote, $k = {k}$" for k in data.k))
    return Table(header, rows, "ccll" + "l" * len(data.k))


def _introduce(data: Data, conventions: Voting, work: Work) -> None:
    columns = {"class": list(map(literal, data.y))}
    if data.folds:
        fold_of = {row: number for number, fold in enumerate(data.folds, 1) for row in fold}
        columns["fold"] = [str(fold_of[row]) for row in sorted(fold_of)]
    held = f"each of the {len(data.folds)} folds" if data.folds else "each point, as a fold of its own,"
    sketch = (
        " On the plot, sketch the decision boundary of $k = 1$ trained on all the points; the sketch is not marked."
    )
    work.say(
        "Judge a nearest-neighbour classifier by cross-validation on the data below.",
        f"Hold out {held} in turn, and classify it from the other points. Use {search.counts_tex(data.k)}."
        + sketch * _has_boundary(data, conventions),
        points_table(data.x, columns),
    )
    if data.features == 2:
        work.say(class_scatter(data.x, data.y))
    search.state_search(conventions, data.features, work)
    state_vote(conventions, data.y, work)
    work.state("A fold's error is the share of it that is misclassified. The cross-validation error is their mean.")


FAMILY = Family("Choosing k by cross-validation", Data, Voting, Options, draw, solve, ask)
