"""The arithmetic of a total, against brute force."""

import random
from fractions import Fraction

import pytest

from autograder.course.course_file import CourseFile
from autograder.course.gradebook.totals import Mark, letter_for, total_of
from tests.course.gradebook import oracle

LETTERS = {"F": Fraction(0), "A": Fraction(93), "B+": Fraction(175, 2), "A-": Fraction(90), "C": Fraction(50)}


def test_totals_are_the_best_that_any_choice_of_drops_gives():
    for seed in range(600):
        dice, groups, marks = random.Random(seed), [], {}
        for number in range(dice.randint(1, 4)):
            names = [f"a{number}-{n}" for n in range(dice.randint(0, 6))]
            rules = {"weight": dice.choice([0, 5, 12.5, 40]) if number else 30, "drop_lowest": dice.randint(0, 4)}
            groups.append(
                {"name": f"g{number}", "by": dice.choice(["percent", "points"]), "assignments": names} | rules
            )
            for name in (name for name in names if dice.random() < 0.8):
                most = dice.choice([0, 1, 5, 10, 10, 100])
                marks[name] = Mark(Fraction(dice.choice([0, 12, dice.randint(0, 13)]) * most, 12), Fraction(most))
        found = total_of(CourseFile(title="T", groups=groups, letters=LETTERS), marks)

        weighted = []
        for group, ours in zip(groups, found.groups, strict=True):
            own = {name: marks[name] for name in group["assignments"] if name in marks and marks[name].out_of}
            percent = oracle.group_percent(own.values(), group["drop_lowest"], group["by"])
            weighted.append((Fraction(group["weight"]), percent))
            assert ours.percent == percent, seed
            assert len(ours.dropped) == max(0, min(group["drop_lowest"], len(own) - 1)), seed
            if own:
                assert oracle.mean([own[name] for name in own.keys() - ours.dropped], group["by"]) == percent, seed
        total = oracle.total(weighted)
        assert found.percent == total, seed
        assert found.letter == ("" if total is None else oracle.letter(total, LETTERS)), seed
        assert sum(each.share for each in found.groups) == (total is not None), seed


def test_by_points_the_lowest_percentage_is_not_always_the_one_to_drop():
    group = {"name": "g", "weight": 1, "drop_lowest": 1, "by": "points", "assignments": ["small", "large", "other"]}
    marks = {"small": (0, 2), "large": (50, 100), "other": (20, 20)}
    total = total_of(CourseFile(title="T", groups=[group]), {k: Mark(*map(Fraction, v)) for k, v in marks.items()})
    assert (total.groups[0].dropped, total.percent) == ({"large"}, Fraction(2000, 22))


@pytest.mark.parametrize(
    ("total", "letter"),
    [("90", "A-"), ("89.995", "A-"), ("89.9949", "B+"), ("87.5", "B+"), ("87.49", "C"), ("0", "F"), ("104", "A")],
)
def test_a_letter_goes_by_the_total_as_it_is_shown(total, letter):
    assert letter_for(Fraction(total), LETTERS) == letter


def test_a_total_below_every_cut_off_has_no_letter():
    assert letter_for(Fraction(49), {"Pass": Fraction(50)}) == ""
