"""Which answers say the same thing to the same question, and so can be marked at once."""

import re
import threading
from functools import lru_cache

from cachetools import LRUCache, cached

from autograder.core.kinds import kind_of
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.answers import Answer, asked, short_key
from autograder.course.marking.attachment_lines import attachments_in

# Only the punctuation of sentences goes. That of maths stays: -1, 0.5, x < y, n!, f' and (a + b)c.
_PUNCTUATION = re.compile(r"[.,;:](?!\d)|[\"“”?。，]|(?<=[^\W\d]{3})!(?!=)|(?<=[^\W\d]{2})-(?=[^\W\d]{2})")
_APOSTROPHE = re.compile(r"(?<=[^\W\d]{2})['’](?=[^\W\d])")
_MOST_KEPT = 50_000  # answers; a page goes through them all in turn, so a cache that holds fewer would never help


@lru_cache(maxsize=_MOST_KEPT)
def folded(text: str) -> tuple[str, ...]:
    """The words and signs of an answer, whatever its case, spacing and punctuation."""
    return tuple(re.findall(r"\w+|\S", _PUNCTUATION.sub(" ", _APOSTROPHE.sub("", text.casefold()))))


def wording(answer: Answer) -> object:
    """What like answers have in common. One with files, on paper, or with a fault for its text, is like no other."""
    if answer.refused or answer.needs_paper or attachments_in(answer.typed):
        return answer.key
    return answer.is_blank, folded(answer.typed), answer.out_of


def setting(assignment: IssuedAssignment, answer: Answer) -> object:
    """What else they must share. This reads the student's sheet, so ask it only where the wording is shared."""
    if answer.is_blank:
        return None
    question, is_prose = _question(assignment, answer.variant, answer.part)
    return question, None if is_prose else tuple(answer.typed.split())  # what could not be read may turn on a comma


@cached(LRUCache(_MOST_KEPT), lambda assignment, *rest: (assignment.key, *rest), threading.Lock())
def _question(assignment: IssuedAssignment, variant: str, part: str) -> tuple[str, bool]:
    problem, step = asked(assignment.sheet(variant), part)
    parts = [(each.prompt, each.why, each.key) for each in problem.parts]
    return short_key(repr((problem.alone.statement, parts))), kind_of(step).by_hand
