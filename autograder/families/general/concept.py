"""Single-choice, multiple-choice and matching questions, with a reason for each option."""

from __future__ import annotations

from typing import Any

from autograder.core.formula.text import tex_text
from autograder.core.problem.model import Mistake
from autograder.families.general.fields import LETTERS, NEW_LINE
from autograder.families.general.questions import Data, Options, Question
from autograder.solver.family import Family, Fields
from autograder.solver.work import Work

_PART_MARKS = {
    "multiple": "Where several may apply, you earn the share of the right options that you pick, less the share of "
    "the wrong ones.",
    "matching": "In matching, part marks start above what one letter, repeated, would get.",
}


def solve(data: Data, conventions: Fields, work: Work) -> None:
    work.say("Answer each question with letters from its list.")
    forms = {question.form for question in data.questions}
    work.state(*(rule for form, rule in _PART_MARKS.items() if form in forms))
    for question in data.questions:
        step = _matching(question) if question.form == "matching" else _choosing(question)
        work.step(
            question.id,
            weight=1 if question.weight is None else question.weight,
            options=list(LETTERS[: len(question.lettered)]),
            choices=question.lettered,
            **step,
        )


def _choosing(question: Question) -> dict[str, Any]:
    options = dict(zip(LETTERS, question.named_options(), strict=False))
    right = [letter for letter, option in options.items() if option.right]
    wrong = {
        Mistake(f"{question.id}.{option.id}", option.feedback or question.hint or "That option does not hold."): letter
        for letter, option in options.items()
        if not option.right
    }
    why = NEW_LINE.join(
        f"**{letter} is {'right' if option.right else 'wrong'}.** {option.why}" for letter, option in options.items()
    )
    step = {"prompt": question.prompt, "why": why, "tex": tex_text(", ".join(right))}
    if question.form == "single":
        return step | {"formula": right[0], "kind": "choice", "mistakes": wrong}
    extras = {mistake: frozenset([*right, letter]) for mistake, letter in wrong.items()}
    return step | {"formula": frozenset(right), "kind": "selection", "mistakes": extras, "advice": question.hint or ""}


def _matching(question: Question) -> dict[str, Any]:
    pairs = dict(enumerate(question.pairs or (), 1))
    key = {number: LETTERS[question.lettered.index(pair.match)] for number, pair in pairs.items()}
    return {
        "formula": list(key.values()),
        "kind": "matching",
        "prompt": NEW_LINE.join([question.prompt, *(f"**{number}.** {pair.item}" for number, pair in pairs.items())]),
        "why": NEW_LINE.join(f"**{number} goes with {key[number]}.** {pair.why}" for number, pair in pairs.items()),
        "tex": tex_text(", ".join(key.values())),
        "variables": list(map(str, pairs)),
        "advice": question.hint or "",
    }


FAMILY = Family("Concepts", Data, Fields, Options, None, solve)
