"""What every kind of answer provides, and the plain data in which it describes itself to pages, forms and quizzes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any, Final, Literal, NamedTuple

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.reader.limits import MAX_LENGTH, Unreadable
from autograder.core.formula.reader.working import HEDGED
from autograder.core.formula.tex import BREAK, value_tex
from autograder.core.formula.text import tex_text
from autograder.core.formula.tree import Tree
from autograder.core.formula.values import Value
from autograder.core.kinds import remarks
from autograder.core.kinds.remarks import Remark
from autograder.core.kinds.repeating import repeated_start
from autograder.core.problem.model import Step


@dataclass(slots=True, unsafe_hash=True)  # one is made for every answer, and a frozen one takes twice as long
class Reading:
    value: Final[Value]
    shown: Final[str]  # how the answer was read, in plain text
    closed_form: Final[bool] = True  # False where a decimal was typed, which an exact irrational key cannot equal


class Match(NamedTuple):
    share: Fraction  # 1 is right, 0 is wrong, and anything between is partly right
    note: str = ""  # plain text for the student that never gives the answer
    too_coarse: bool = False  # the target, rounded to too few digits
    one_off: bool = False  # right but for one piece, which only the kind can tell. It is evidence of honest work.

    @property
    def right(self) -> bool:
        return self is RIGHT or (self is not WRONG and self.share == 1)


RIGHT = Match(Fraction(1))
WRONG = Match(Fraction(0))


class Syntax(Enum):
    """How an answer may run over several lines of an answer file."""

    WORD = auto()  # only inside brackets
    VALUE = auto()  # also where a line breaks at an operator, as do the next four
    NUMBER = auto()  # more arithmetic right under it leaves the answer in doubt
    EQUATION = auto()  # `2y = 4` under an empty label is the answer, and not another label
    ROWS = auto()  # a row of numbers under it belongs to it
    MEMBERS = auto()  # as ROWS, and `#3` is a member, not a comment
    BLOCK = auto()  # any lines, up to a blank one or the next label
    PROSE = auto()  # everything up to the next label, with any `#`


class Box(NamedTuple):
    """The space for an answer on paper. Its size must tell nothing that the hint does not."""

    size: Literal["small", "wide", "large"]
    rows: int = 1  # of handwriting
    below: bool = False  # under the prompt and across the page, rather than beside it
    by_pen: str = ""  # what only an exam says, since its answers are not typed
    note: str = ""  # what every sheet on paper says, as an order: "Give one number." It is never about typing.


NUMERALS = "0123456789.-/"


class Handwritten(NamedTuple):
    """How a sheet that is scanned takes an answer that has no bubbles. It must tell nothing that the hint does not."""

    rows: int = 1
    columns: int = 1  # each entry has a box of its own
    pattern: str = "{}"  # the typed answer, with braces for each box's text, row by row
    alphabet: str = ""  # the characters that a recogniser looks for; empty for any
    by_hand: bool = False  # it is prose or a drawing, which a person marks from the page
    width: int = 26  # of one entry's box, in millimetres, where there is room
    brackets: str = ""  # printed round the entries: "[]" round them all, or "()" round each row
    between: str = ""  # TeX, printed between the entries of a row
    note: str = ""  # how to write it with a pen, as an order. It replaces the `Box`'s.


class Control(NamedTuple):
    """How a web form takes an answer. A grid has a row of the options for each of its `items`."""

    widget: Literal["text", "lines", "radio", "ticks", "grid"]
    items: tuple[str, ...] = ()

    @property
    def is_typed(self) -> bool:
        return self.widget in ("text", "lines")


class NoField(NamedTuple):
    """Why a Moodle or Canvas quiz cannot ask for this kind, as a clause."""

    reason: str


QuizField = Literal["numbers", "radio", "ticks", "grid"]
SEVERAL_ANSWERS = NoField("it has several right answers, and a quiz marks each box alone")


class Kind(ABC):
    """One kind of answer. Only `hint` and `parse` have no default."""

    by_hand = False  # a person marks it, so its key means nothing
    by_value = False  # it is right when near the key, a number or formula that a regrade may replace with another
    rounded = True  # it may hold rounded numbers, so the sheet states its tolerance
    may_be_approximate = True  # false where the working is rounded but the answer is picked
    guessable = False  # so few answers are possible that a right one shows no work
    shows_evidence = False  # a wrong answer's note, such as a counterexample, is kept beside a named mistake
    scoring = ""  # how it earns partial credit, for a problem to state. A quiz has its own rules, and leaves it out.
    former_scoring = ""  # the same, as it is frozen in the problems of releases up to 0.2
    syntax = Syntax.VALUE
    quiz: QuizField | NoField = NoField("a quiz has no field for it")
    # The settings that a student may see. Others tell of the key: `cancels` says that it is zero.
    public_spec: tuple[str, ...] = (
        *("options", "aliases", "variables", "log_base", "decimal", "finished"),
        *("rules", "units", "bound", "counts", "from_zero", "pair", "previous", "start"),
        *("shorthands", "up_to_constant"),
    )

    @abstractmethod
    def hint(self, step: Step) -> str:
        """How to write the answer, in a few plain words that reveal nothing: "a vector [a, b]"."""

    @abstractmethod
    def parse(self, text: str, step: Step) -> Reading:
        """Read the whole text, using only `public_spec` and `outline`, or raise `Unreadable`."""

    def read(self, text: str, step: Step) -> Reading:
        """Read an answer as `parse` does, but with any remark after it, or as "unchanged"."""
        try:
            return self.parse(text, step)
        except Unreadable:
            if step.rules < 2 or len(text) > MAX_LENGTH:
                raise
            if start := repeated_start(text, step):
                return self.parse(start, step)
            for remark in remarks.splits(text):
                if reading := self._before(remark, step):
                    return reading
            raise

    def _before(self, remark: Remark, step: Step) -> Reading | None:
        """Read the answer before a remark. A remark that is another answer makes it a hedge."""
        try:
            reading = self.parse(remark.answer, step)
        except Unreadable:
            return None
        if remarks.is_doubtful(remark.words) or self.offers_another(remark, reading, step):
            raise Unreadable(HEDGED)
        return reading if self.is_remark(remark, step) else None

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        """Whether a remark is itself an answer, and not the one that was read. "score = 3" is of something else."""
        label = re.match(r"([a-z ]{3,}?) ?(?:[=:]| is )", remark.words.lower())
        if label and not {*label[1].split()} & {"answer", "ans", "result", "really", *step.id.lower().split(".")}:
            return False
        try:
            other = self.parse(remark.words, step)
        except Unreadable:
            return False
        if other.value == reading.value or not self.by_value:
            return bool(other.value != reading.value)
        plainly = replace(step, tolerance={})  # a student's own check does not know the tolerance
        return not (
            self.compare(reading, other.value, plainly).right or self.compare(other, reading.value, plainly).right
        )

    def is_remark(self, remark: Remark, step: Step) -> bool:
        """Whether words after an answer can be dropped without changing what it says."""
        return (
            remark.is_set_off
            and remarks.is_prose(remark.words, step)
            and not remarks.changes_the_number(remark.words, step)
        )

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        """Compare with one valid value: the key's, a followed-through one or a mistake's."""
        return RIGHT if reading.value == target else WRONG

    def write(self, value: Value, step: Step) -> str:
        """What a careful student would type for the value. It reads back as right."""
        return str(value)

    def exact(self, step: Step) -> str:
        """The key as it would be typed with no rounding."""
        return plain(step.exact) if self.by_value else self.write(evaluate(step.key[0]), step)

    def to_json(self, value: Value, step: Step) -> Any:
        """The value as a number, a list or a string."""
        return self.write(value, step)

    def slip(self, value: Value, step: Step) -> Value:
        """What a simulated student gets by one careless error. By default the first number is a little off."""
        if isinstance(value, tuple):
            return (self.slip(value[0], step), *value[1:])
        if isinstance(value, (Fraction, float)):
            return value + (Fraction(1, 10) if value != int(value) and -2 < value < 2 else 1)
        return value

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        """What makes an author's step impossible to answer, if anything. It completes "The part ..."."""
        return ""

    def outline(self, step: Step) -> Tree:
        """A stand-in for the key that a student may see. It keeps only what the hint says anyway."""
        return 0

    def box(self, step: Step) -> Box:
        return Box("wide")

    def handwritten(self, step: Step) -> Handwritten:
        return Handwritten(by_hand=self.by_hand)

    def control(self, step: Step) -> Control:
        return Control("text")

    def from_cells(self, cells: Mapping[int, str]) -> str:
        """The answer that a grid's filled rows make, as it would be typed. Rows count from 1."""
        return ", ".join(cells.values())

    def tex(self, typed: str, step: Step) -> str:
        """A readable answer as TeX."""
        if self.by_value:
            return value_tex(self.read(typed, step).value, places=6)
        return rf"\ {BREAK}".join(map(tex_text, typed.split()))

    def relation(self, *, first: bool, approximate: bool) -> str:
        """The TeX sign before a line of the worked solution."""
        return r"\approx" if approximate and self.may_be_approximate else "="
