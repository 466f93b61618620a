"""Single-choice, multiple-choice and matching questions, with a reason for each option."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from autograder.authoring import AuthorError, Circle, Diagram, Dice, Family, Fields, Figure, Id, Lesson, Line, Mistake
from autograder.authoring import Node, NotNegative, Plot, Point, Points, Polyline, Region, Roles, Table, Template, Text
from autograder.authoring import Topic, Word, Work, check_distinct, plots, scoring, tex


NEW_LINE = "\\\n"  # in inline Markdown
# Options that speak of other options: by where they are, as "None of the above", or by letter, as "Both A and B".
_HOW_MANY = (
    r"(?:(?:exactly|only|not|more than|at least) )?(?:none|no|all|both|neither|any|either|each|some|one|two|three)"
)
_OPTIONS = r"(?:options?|answers?|choices?|statements?|alternatives?|responses?)"
_BY_PLACE = re.compile(
    rf"{_HOW_MANY} (?:(?:of|the|these|other|two|three|four|{_OPTIONS}) )*"
    rf"(?:above|below|preceding|previous|foregoing|listed|others|of (?:these|those|them)|{_OPTIONS})\b"
    r"(?! (?:the|with|that|which)\b)"
    r"|(?:none|all|both|neither|other|something else)(?: (?:is|are) \w+)?$"
    r"|(?:only |both )?the (?:first|last) (?:two|three)(?: only)?$",
    re.IGNORECASE,
)
_JOINING = r"both|and|or|nor|neither|either|only|but|not|all|none|of|except|just|same|as|options?|answers?|choices?"
_BY_LETTER = re.compile(
    rf"(?:(?:{_JOINING}|is|are|correct|true|right|false|above|[a-z]) )+$"
    rf"|(?:both|neither|either|{_OPTIONS}) (?:(?:[a-z]|and|nor|or) ){{3,}}",
    re.IGNORECASE,
)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\$", text)  # a $ is kept, since letters in maths are not options


def _speaks_of_place(text: str) -> bool:
    return bool(_BY_PLACE.match(" ".join(_words(text))))


def _places_named(text: str, count: int) -> set[int]:
    """The places in a list of `count` options that this text names by letter."""
    words = _words(text)
    found = _BY_LETTER.match(" ".join(words) + " ") if len(words) > 1 else None
    places = {ascii_uppercase.find(word.upper()) for word in (found[0].split() if found else ()) if len(word) == 1}
    return places if places <= set(range(count)) else set()


def _order(dice: Dice, texts: list[str], pins: list[bool | None]) -> list[int]:
    """Shuffle the places in a list, so that each entry still means what it did. `pins` are the author's own choices."""
    kept = {place for place, pin in enumerate(pins) if pin}
    walls = []  # nothing crosses one, or "the above" would be other options
    for place, text in enumerate(texts):
        if pins[place] is not False:
            if named := _places_named(text, len(texts)):
                kept |= {place, *named}
            elif _speaks_of_place(text):
                walls.append(place)
    order = list(range(len(texts)))
    for start, end in pairwise([-1, *walls, len(texts)]):
        free = [place for place in range(start + 1, end) if place not in kept]
        for place, source in zip(free, dice.shuffled(free), strict=True):
            order[place] = source
    return order


class Option(Fields):
    text: Text
    right: bool | None = None
    why: Text  # in the solution
    feedback: Text | None = None  # plain text, for a student who picks it; else the question's `hint`
    id: Id | None = None  # names it as a mistake; by default, its place in the list as written
    pin: bool | None = None  # keeps it in its place; by default, if it speaks of other options


class Pair(Fields):
    item: Text
    match: Text
    why: Text


class WrittenLabel(Fields):
    at: Point
    text: Text


class WrittenPlot(Fields):
    """A plot as a file has it, with a list for each type of mark."""

    model_config = ConfigDict(allow_inf_nan=False)

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    x_label: str = r"$\feature_1$"
    y_label: str = r"$\feature_2$"
    equal_scale: bool = True
    title: str = ""
    x_ticks: tuple[tuple[float, str], ...] = ()
    y_ticks: tuple[tuple[float, str], ...] = ()
    grid: bool = True
    regions: tuple[Region, ...] = ()
    lines: tuple[Line, ...] = ()
    paths: tuple[Polyline, ...] = ()
    circles: tuple[Circle, ...] = ()
    points: tuple[Points, ...] = ()
    labels: tuple[WrittenLabel, ...] = ()

    @model_validator(mode="after")
    def _shows_its_marks(self) -> WrittenPlot:
        (left, right), (bottom, top) = self.x_range, self.y_range
        if left >= right or bottom >= top:
            raise ValueError("a range goes from its lower end to its higher one, as in [0, 5]")
        if any(line.a == line.b == 0 for line in self.lines):
            raise ValueError("a line has a = b = 0. Give at least one of them another value")
        if any(len(set(path.through)) < 2 for path in self.paths):
            raise ValueError("a path goes through at least two different points")
        for points in self.points:
            if points.labels and len(points.labels) != len(points.at):
                raise ValueError(f"{len(points.at)} points have {len(points.labels)} labels. Give one for each")
            for across, up in points.at:
                if not (left <= across <= right and bottom <= up <= top):
                    raise ValueError(f"the point ({across:g}, {up:g}) is outside the plot. Widen its ranges")
        return self

    @property
    def plot(self) -> Plot:
        labels = (plots.text(each.at, each.text) for each in self.labels)
        marks = *self.regions, *self.lines, *self.paths, *self.circles, *self.points, *labels
        return Plot(marks=marks, **{name: value for name, value in self if name in Plot.__annotations__})


class WrittenFigure(Fields):
    model_config = ConfigDict(allow_inf_nan=False)

    alt: Text  # all that the figure shows, for a student who cannot see it
    plots: tuple[WrittenPlot, ...] = ()
    trees: tuple[Node, ...] = ()
    diagrams: tuple[Diagram, ...] = ()

    @property
    def panels(self) -> tuple[Plot | Node | Diagram, ...]:
        return *(each.plot for each in self.plots), *self.trees, *self.diagrams

    @model_validator(mode="after")
    def _shows_something(self) -> WrittenFigure:
        if not self.panels or not all(diagram.vertices for diagram in self.diagrams):
            raise ValueError("there is nothing to draw. Add plots, trees, or diagrams with vertices")
        return self


class WrittenTable(Fields):
    header: tuple[Word, ...] = Field(min_length=1)
    rows: tuple[tuple[Word, ...], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_rectangular(self) -> WrittenTable:
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.header):
                raise ValueError(f"row {number} has {len(row)} cells, and the header has {len(self.header)}")
        return self


class Question(Fields):
    id: Id
    kind: Literal["single", "multiple", "matching"] | None = None
    prompt: Text
    figure: WrittenFigure | None = None
    table: WrittenTable | None = None
    hint: Text | None = None  # plain text, for any wrong answer
    weight: NotNegative | None = None
    shuffle: bool | None = None
    units: list[Text] | None = None  # what the options are, as in "cases A and C"
    options: list[Option] | None = Field(default=None, min_length=2, max_length=len(ascii_uppercase))
    pairs: list[Pair] | None = Field(default=None, min_length=2, max_length=len(ascii_uppercase))
    # The lettered list, with any spare.
    matches: list[Text] | None = Field(default=None, max_length=len(ascii_uppercase))

    @property
    def form(self) -> str:
        return self.kind or ("matching" if self.pairs else "single")

    @property
    def is_illustrated(self) -> bool:
        return bool(self.figure or self.table)

    @property
    def lettered(self) -> list[str]:
        if self.options:
            return [option.text for option in self.options]
        # Sorted, since the order of the pairs is the answer.
        return self.matches or sorted({pair.match for pair in self.pairs or ()})

    @model_validator(mode="after")
    def _has_one_answer(self) -> Question:
        if self.form == "matching":
            self._check_pairs()
        else:
            self._check_options()
        check_distinct("the option", self.lettered)
        return self

    def _check_pairs(self) -> None:
        if not self.pairs or self.options:
            raise ValueError("a matching question has pairs, and no options")
        check_distinct("the item", (pair.item for pair in self.pairs))
        if len({pair.match for pair in self.pairs}) < 2:
            raise ValueError("every item has the same match. Give at least two different ones")
        for pair in self.pairs:
            if pair.match not in self.lettered:
                raise ValueError(f"{pair.match!r} is not in matches. Add it there, spelt the same")

    def _check_options(self) -> None:
        if not self.options or self.pairs or self.matches:
            raise ValueError("a single-choice or multiple-choice question has options, and no pairs or matches")
        right = sum(bool(option.right) for option in self.options)
        if not right:
            raise ValueError("no option is right. Add right = true to one")
        if right > 1 and self.form == "single":
            raise ValueError(f'{right} options are right. Keep one, or set kind = "multiple"')
        if right == len(self.options):
            raise ValueError("every option is right, so ticking them all would pay. Add a wrong one")
        check_distinct("the option id", (option.id or "" for option in self.named_options()))

    def named_options(self) -> list[Option]:
        listed = enumerate(self.options or (), 1)
        return [option.model_copy(update={"id": option.id or str(number)}) for number, option in listed]

    def shuffled(self, dice: Dice) -> Question:
        if self.shuffle is False:
            return self
        if self.pairs:
            pairs, texts = dice.shuffled(self.pairs), self.matches or sorted(self.lettered, key=_speaks_of_place)
            matches = [texts[place] for place in _order(dice, texts, [None] * len(texts))]
            return self.model_copy(update={"pairs": pairs, "matches": matches})
        options = self.named_options()
        order = _order(dice, self.lettered, [option.pin for option in options])
        return self.model_copy(update={"options": [options[place] for place in order]})


class Options(Lesson):
    questions: int | None = Field(default=None, ge=1)
    take: list[Id] | None = Field(default=None, min_length=1)


class Data(Template):
    shuffle: bool = True
    questions: list[Question] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Data:
        check_distinct("the question", (question.id for question in self.questions))
        return self

    @property
    def random(self) -> bool:
        return self.shuffle

    def drawn(self, dice: Dice, options: Options, conventions: Fields) -> Data:
        questions = [question.shuffled(dice) for question in self._chosen(dice, options)]
        return self.model_copy(update={"shuffle": False, "questions": questions})

    def _chosen(self, dice: Dice, options: Options) -> list[Question]:
        if options.take:
            pool = {question.id: question for question in self.questions}
            for name in options.take:
                if name not in pool:
                    raise AuthorError(f"draw.take: there is no question {name!r}. They are: {', '.join(pool)}.")
            return [pool[name] for name in dict.fromkeys(options.take)]
        count, size = options.questions or len(self.questions), len(self.questions)
        if count > size:
            raise AuthorError(f"draw.questions: there are only {size} to draw from. Ask for that many or fewer.")
        if count == size:
            return self.questions
        # Every sheet has as many single-choice questions, which are the quick ones.
        singles = [question for question in self.questions if question.form == "single"]
        others = [question for question in self.questions if question.form != "single"]
        quick = options.sized(min(count, len(singles)), round(count * len(singles) / size), max(0, count - len(others)))
        chosen = dice.sample(singles, quick) + dice.sample(others, count - quick)
        # Figures and tables are printed above the first question, so their own questions come next.
        return sorted(chosen, key=lambda question: not question.is_illustrated)


def rearrange(data: Data, dice: Dice) -> Data:
    """The same questions with their options shuffled. Those of one form and weight also change places."""
    questions = [question.shuffled(dice) for question in data.questions]
    sorts = [each.id if each.shuffle is False else (each.form, each.weight, each.is_illustrated) for each in questions]
    mixed = {
        sort: iter(dice.shuffled(each for each, own in zip(questions, sorts, strict=True) if own == sort))
        for sort in dict.fromkeys(sorts)
    }
    return data.model_copy(update={"questions": [next(mixed[sort]) for sort in sorts]})


def solve(data: Data, conventions: Fields, work: Work) -> None:
    work.say("Answer the following questions.")
    forms = {question.form for question in data.questions}
    partly_right = {"multiple": "selection", "matching": "matching"}
    work.state(*(scoring(kind) for form, kind in partly_right.items() if form in forms))
    printed: Counter[str] = Counter()
    for question in data.questions:
        step = _matching(question) if question.form == "matching" else _choosing(question)
        if names := _print_illustrations(question, printed, work):
            step["prompt"] = f"See {' and '.join(names)}. {step['prompt']}"
        work.step(
            question.id,
            weight=1 if question.weight is None else question.weight,
            options=list(ascii_uppercase[: len(question.lettered)]),
            choices=question.lettered,
            hint=question.hint,
            **step,
        )


def _print_illustrations(question: Question, printed: Counter[str], work: Work) -> list[str]:
    """Add the question's figure and table to the statement, and return their names, such as "Figure 2"."""
    names = []
    if question.figure and work.asks(question.id):
        printed["figures"] += 1
        names.append(f"Figure {printed['figures']}")
        work.say(Figure(question.figure.panels, question.figure.alt, names[-1]))
    if question.table and work.asks(question.id):
        printed["tables"] += 1
        names.append(f"Table {printed['tables']}")
        work.say(Table(question.table.header, question.table.rows, caption=names[-1]))
    return names


def _choosing(question: Question) -> dict[str, Any]:
    options = dict(zip(ascii_uppercase, question.named_options(), strict=False))
    right = [letter for letter, option in options.items() if option.right]
    wrong = {
        Mistake(f"{question.id}.{option.id}", option.feedback or question.hint or "That option is not correct."): letter
        for letter, option in options.items()
        if not option.right
    }
    why = NEW_LINE.join(
        f"**{letter} is {'correct' if option.right else 'incorrect'}.** {option.why}"
        for letter, option in options.items()
    )
    step: dict[str, Any] = {"prompt": question.prompt, "why": why, "tex": tex.text(", ".join(right))}
    step |= {"units": question.units} if question.units else {}
    if question.form == "single":
        return step | {"formula": right[0], "kind": "choice", "mistakes": wrong}
    extras = {mistake: frozenset([*right, letter]) for mistake, letter in wrong.items()}
    return step | {"formula": frozenset(right), "kind": "selection", "mistakes": extras, "advice": question.hint or ""}


def _matching(question: Question) -> dict[str, Any]:
    pairs = dict(enumerate(question.pairs or (), 1))
    key = {number: ascii_uppercase[question.lettered.index(pair.match)] for number, pair in pairs.items()}
    return {
        "formula": list(key.values()),
        "kind": "matching",
        "prompt": NEW_LINE.join([question.prompt, *(f"**{number}.** {pair.item}" for number, pair in pairs.items())]),
        "why": NEW_LINE.join(f"**{number} goes with {key[number]}.** {pair.why}" for number, pair in pairs.items()),
        "tex": tex.text(", ".join(key.values())),
        "variables": list(map(str, pairs)),
        "advice": question.hint or "",
    }


ROLES = Roles(query=("shuffle",), pool="questions", pool_keys=("id", "prompt"))
TOPIC = Topic(
    "The whole course",
    "A mixed quiz",
    "Single-choice, multiple-choice and matching questions, with a reason for each option.",
    order=1920,
)
FAMILY = Family("Concepts", Data, Fields, Options, None, solve, roles=ROLES, topic=TOPIC, rearrange=rearrange)
