"""A simulated class, marked by the real grader but never rendered."""

import random
import re
from dataclasses import dataclass
from datetime import datetime, timezone
from fractions import Fraction

from autograder.bank import load_assignment
from autograder.core.answers.answer_file import Matched
from autograder.core.formula.values import decimal_text
from autograder.core.marking.key import key_answers
from autograder.core.marking.simulate import careful_answers, mistaken_answers, slipped_answers
from autograder.release.manifest import Seat
from autograder.release.records.attempts import Attempt
from autograder.release.records.grade import Grade
from autograder.release.report.lookalikes import Lookalikes
from autograder.release.report.tally import Tally
from autograder.release.roster import Student

PROBLEMS = ("split-table", "perceptron-trace", "gradient-step", "svm-alphas")
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


def issue(folder, size, problems=PROBLEMS, secret="secret"):
    path = folder / "assignment.toml"
    entries = "".join(f'[[problems]]\nuse = "{name}"\npoints = 10\n' for name in problems)
    path.write_text(f'title = "Homework 3"\n{entries}', encoding="utf-8")
    assignment, taken = load_assignment(path), set()
    return [assignment.issue(secret, str(number), f"V{number:03}", taken) for number in range(size)]


def seat(number, variant, replaced=()):
    return Seat(Student(f"s{number}", f"Sample Student {number:03}"), variant, f"s{number}", replaced)


def by_label(problem, answers):
    return {part.label: answers[part.id] for part in problem.parts if part.id in answers}


def key(sheet):
    return {label: text for each in sheet.problems for label, text in by_label(each, key_answers(each)).items()}


def grade(seat, sheet, typed, file=None):
    answers = {name: typed[step.label] for name, step in sheet.parts() if step.label in typed}
    at = datetime(2026, 1, 1, tzinfo=timezone.utc)
    attempt = Attempt("answers.txt", file or seat.student.id, sheet.variant, at, at, Matched(answers), "")
    attempt = attempt.marked(sheet, {})
    return Grade(seat, "marked", sheet.variant, attempt.result, attempt.result.score, sheet.points, at, attempt)


def survey(sheets, grades, spares=()):
    """The tally, and the sheets that it lists."""
    by_code = {sheet.variant: sheet for sheet in sheets}
    by_id = {each.seat.student.id: each for each in grades}
    tally = Tally(grades, by_code.__getitem__, Lookalikes([each.seat for each in grades], spares, by_code.__getitem__))
    return tally, tally.lookalikes.find(by_id.__getitem__, tally.fixed)


def rounded(text, places):
    def shorter(found):
        return decimal_text(Fraction(found[0]), places) if len(found[0].partition(".")[2]) > places else found[0]

    return NUMBER.sub(shorter, text)


def slipped(problem, dice):
    return slipped_answers(problem, dice.choice(problem.parts).id)


def mistaken(problem, dice):
    names = list(problem.feedback)
    return mistaken_answers(problem, dice.choice(names[:1] * 4 + names)) if names else slipped(problem, dice)


def honest(problem, skill, dice, sheets):
    if dice.random() < skill:
        return careful_answers(problem)
    right = key_answers(problem)

    def numbers(draw):
        return {name: NUMBER.sub(lambda _: draw(), text) for name, text in right.items()}

    def plausible():
        """Each guess is some variant's key, which is as lucky as guessing gets."""
        others = (dice.choice(sheets).problems[problem.number - 1] for _ in problem.parts)
        keys = (by_label(other, key_answers(other)) for other in others)
        return {part.id: each.get(part.label, "") for part, each in zip(problem.parts, keys, strict=True)}

    ways = [
        *[lambda: slipped(problem, dice), lambda: mistaken(problem, dice)] * 4,
        lambda: numbers(lambda: "0"),
        lambda: numbers(lambda: "1"),
        lambda: numbers(lambda: dice.choice(["0", "1", "2", "3", "0.5"])),
        plausible,
        lambda: {name: rounded(text, 1) for name, text in right.items()},
        lambda: dict(list(right.items())[: dice.randrange(len(right))]),
        dict,
    ]
    return dice.choice(ways)()


@dataclass
class Class:
    typed: list  # by student, then label
    copied: dict  # each copier's source, and the problems


def simulate(sheets, seed, copiers=10, amounts=(4, 2, 1)):
    """Copiers take each of `amounts` of the problems in turn. Every other source slipped in each problem."""
    dice, typed = random.Random(seed), []
    for sheet in sheets:
        skill = dice.betavariate(2.5, 1.2)
        work = (by_label(problem, honest(problem, skill, dice, sheets)) for problem in sheet.problems)
        typed.append({label: text for each in work for label, text in each.items()})
    chosen, copied = dice.sample(range(len(sheets)), 2 * copiers), {}
    for turn, (copier, source) in enumerate(zip(chosen[:copiers], chosen[copiers:], strict=True)):
        problems = sheets[source].problems
        for problem in problems:
            typed[source] |= by_label(problem, slipped(problem, dice) if turn % 2 else careful_answers(problem))
        taken = dice.sample(problems, amounts[turn % len(amounts)])
        places = dice.choice((2, 3))
        for part in (part for problem in taken for part in problem.parts if part.label in typed[source]):
            typed[copier][part.label] = rounded(typed[source][part.label], places)
        copied[copier] = source, sorted(problem.number for problem in taken)
    return Class(typed, copied)


def marked(sheets, typed):
    return [grade(seat(n, sheet.variant), sheet, typed[n]) for n, sheet in enumerate(sheets)]
