"""Issue a family that is only a function which writes its steps."""

from autograder.solver.dice import Dice
from autograder.solver.family import Family, Fields, Lesson
from autograder.solver.issue import Recipe
from autograder.solver.settings import Settings


def issued(solve):
    family = Family("Own", Fields, Fields, Lesson, None, lambda data, conventions, work: solve(work))
    return Recipe("own", family, Fields(), Lesson(), Fields(), Settings()).issue(Dice(0))
