"""A simulated class on paper: the shipped homework, answered in real digits, and a record of what was written."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from PIL import Image

from autograder.bank import load_assignment
from autograder.core.marking.simulate import careful_answers, slipped_answers
from autograder.core.problem.model import Sheet, Step
from autograder.release.build import building, seating
from autograder.release.manifest import Release
from autograder.release.paper.copies import ID_BOX, Copy, Field, Spot, open_copy
from autograder.release.roster import read_roster
from autograder.release.samples.filling import chosen_bubbles, entries_of, fill_in
from autograder.release.samples.pen import FAINT_PENCIL, STRIKES, Hand, Pen
from autograder.release.samples.starter import sample_roster
from autograder.release.scans.reading.files import ScanFile, picture_of

_ROOT = Path(__file__).parents[1]
sys.path.append(str(_ROOT))
from tests.release.paper.digits import real_hand  # noqa: E402

# How often a part is answered in each way, apart from the slips that are carried through a problem.
_IN_BOXES = {"plain": 66, "near miss": 12, "blank": 6, "struck": 6, "mended": 4, "faint": 3, "overruled": 3}
_IN_BUBBLES = {
    "plain": 66,
    "near miss": 10,
    "blank": 6,
    "struck": 5,
    "mended": 4,
    "faint": 3,
    "ticked": 3,
    "crossed": 3,
}
_BY_HAND = {"plain": 70, "blank": 30}
_MISTAKEN_FOR = dict(zip("0123456789", ("68", "7", "73", "58", "9", "36", "05", "129", "35", "47"), strict=True))


class Written(NamedTuple):
    way: str
    answer: str  # what the student means, as it would be typed; empty if nothing stands


class Page(NamedTuple):
    copy: Copy
    number: int
    picture: Image.Image
    written: dict[str, Written]  # by label


def print_class(folder: Path, homework: int, students: int, seed: str) -> Release:
    folder.mkdir(parents=True)
    text = (_ROOT / f"problem_bank/assignments/homework-{homework:02}.toml").read_text(encoding="utf-8")
    (folder / "assignment.toml").write_text(f'answers = "paper"\n{text}', encoding="utf-8")
    (folder / "roster.csv").write_text(sample_roster(students), encoding="utf-8")
    assignment, roster = load_assignment(folder / "assignment.toml"), read_roster([folder / "roster.csv"])
    with patch.object(building, "new_secret", lambda: seed), patch.object(seating, "secrets", random.Random(seed)):
        building.build_release(assignment, roster, folder / "release", spares=0)
    return Release.open(folder / "release")


def written_pages(release: Release, dice: random.Random, hand: Hand = real_hand) -> Iterator[Page]:
    """Every student's pages, filled in and still clean."""
    folders = release.folders
    copies = [open_copy(folders, path.stem) for path in (folders.private / "copies").iterdir()]
    for copy in sorted((each for each in copies if each.student), key=lambda each: each.student):
        sheet, pdf = folders.sheet(copy.variant), folders.handout(release.find(copy.student)) / "worksheet.pdf"
        steps, answers = {step.label: step for _, step in sheet.parts()}, _worked(sheet, dice)
        for number in range(1, copy.pages + 1):
            picture, written = picture_of(ScanFile(pdf, pdf.name), number), {}
            for field in copy.fields_on(number):
                pen, label = Pen(picture, picture.width / copy.size[0], dice, hand), field.label
                is_id = label == ID_BOX
                written[label] = (
                    Written("blank", "") if is_id else _answer(pen, field, steps[label], answers.get(label))
                )
            yield Page(copy, number, picture, written)


def _worked(sheet: Sheet, dice: random.Random) -> dict[str, str]:
    """The answers by label. One problem in four has a slip, which is carried through."""
    answers = {}
    for problem in sheet.problems:
        slip = dice.choice(problem.parts).id
        worked = slipped_answers(problem, slip) if dice.random() < 0.25 else careful_answers(problem)
        answers |= {part.label: worked[part.id] for part in problem.parts if part.id in worked}
    return answers


def _answer(pen: Pen, field: Field, step: Step, answer: str | None) -> Written:
    dice, shares = pen.dice, {"boxes": _IN_BOXES, "by-hand": _BY_HAND}.get(field.way, _IN_BUBBLES)
    (way,) = dice.choices(list(shares), list(shares.values()))
    if field.way == "by-hand" and way == "plain":
        pen.draw(field.bounds, [(dice.uniform(0.3, 0.45), 0.5), (dice.uniform(0.55, 0.7), 0.8)])
        return Written(way, "a drawing")
    if way == "blank" or not answer:
        return Written("blank", "")
    other = _near_miss(answer, dice) if field.way == "boxes" else _another_choice(field.spots, answer, dice)
    if way == "overruled":
        return Written(way, _overruled(pen, field, answer, other))
    if way == "faint":
        pen.shade = FAINT_PENCIL
    answer = other if way == "near miss" else answer
    manner = dice.choice(STRIKES) if way == "struck" else way if way in ("ticked", "crossed") else None
    fill_in(pen, field, step, answer, manner, other if way == "mended" else "")
    if field.way != "boxes":
        answer = ", ".join(bubble.option for bubble in chosen_bubbles(field, step, answer))
    return Written(way, "" if way == "struck" else answer)


def _near_miss(answer: str, dice: random.Random) -> str:
    """The answer with one digit that looks like the right one, or a sign, a point or a stroke too many or too few."""
    digits = [at for at, character in enumerate(answer) if character in _MISTAKEN_FOR]
    if not digits:
        return answer
    at, first = dice.choice(digits), digits[0]
    changed = answer[:at] + dice.choice(_MISTAKEN_FOR[answer[at]]) + answer[at + 1 :]
    signed = answer.replace("-", "", 1) if "-" in answer else f"{answer[:first]}-{answer[first:]}"
    pointed = answer.replace(".", "", 1) if "." in answer else f"{answer[:first]}.{answer[first:]}"
    return dice.choice([changed, changed, changed, signed, pointed, f"{answer[:first]}1{answer[first:]}"])


def _another_choice(bubbles: Sequence[Spot], answer: str, dice: random.Random) -> str:
    return dice.choice([each.option for each in bubbles if each.option != answer])


def _overruled(pen: Pen, field: Field, answer: str, other: str) -> str:
    """The answer stands in its boxes, but a minus outside the first, or another answer below it, makes it wrong."""
    fill_in(pen, field, None, answer)
    box = field.spots[0]
    if pen.dice.random() < 0.5:
        pen.draw(Spot(box.left - 2.8, box.top + 5, 2.2, 0), [(0, 0), (1, 0)], 0.1)
    else:
        pen.write(entries_of(field, other)[0], box._replace(top=box.top + box.height - 2, height=7))
    return f"{answer} or {other}"
