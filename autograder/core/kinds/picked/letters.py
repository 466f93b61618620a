"""What the answers made of a list's letters share. Each earns partial credit only above a blind answer's."""

import re
from fractions import Fraction

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Kind, Match, Syntax
from autograder.core.kinds.picked.options import options_of, without_nouns
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

LETTERS_BESIDE = 6  # how many fit in a box beside the prompt
_LABEL = lazy_pattern(r"^\s*(?:answers?|order|match(?:es|ing)?)\s*[:=]", re.IGNORECASE)
_FILLER = lazy_pattern(r"\b(?:and|then|lines?|to|is|with)\b|\\(?:to|rightarrow|mapsto)\b", re.IGNORECASE)
_PIECE = lazy_pattern(r"[A-Za-z]+|[0-9]{1,3}|[^\s,;:.=<>()\[\]{}'\"`‘’“”$&*→⇒↦−–—，、-]")


def partly(share: Fraction, said: str, step: Step) -> Match:
    """A match that is not quite right, with the question's own `advice` added to its note."""
    return Match(max(share, Fraction(0)), f"{said} {step.spec.get('advice', '')}".strip())


def letters_in(text: str, step: Step, count: int, hint: str) -> dict[int, str]:
    """The letter in each place, counting from 1, from "B, A", "BA" or "1-B, 2-A"."""
    check_length(text)
    pieces = _PIECE.findall(_FILLER.sub(" ", without_nouns(_LABEL.sub("", fold(text)), step)))
    words = [piece.upper() for piece in pieces if not piece.isdecimal()]
    letters = list("".join(words))
    # A word such as "idk" is not three letters, unless there are just enough for a whole answer.
    if not letters or not set(letters) <= set(options_of(step)) or len(letters) not in (len(words), count):
        raise Unreadable(f"{quoted(text.strip())} is not a list of the letters. Write {hint}.")
    if len(words) == len(pieces):
        return dict(enumerate(letters, 1))
    numbers = [int(piece) for piece in pieces if piece.isdecimal()]
    paired = all(a.isdecimal() != b.isdecimal() for a, b in zip(pieces[::2], pieces[1::2], strict=False))
    if not paired or not len(letters) == len(words) == len(numbers) == len(set(numbers) & set(range(1, count + 1))):
        raise Unreadable(f"Give each of the numbers 1 to {count} one letter, as in 1-A, 2-B.")
    return dict(sorted(zip(numbers, letters, strict=True)))


class LetteredKind(Kind):
    """Letters in a sequence."""

    guessable = True
    rounded = False
    syntax = Syntax.BLOCK

    def slip(self, value: Value, step: Step) -> Value:
        return (*value[1:], value[0])
