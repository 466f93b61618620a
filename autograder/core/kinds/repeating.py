"""Recognise an answer that repeats another: "unchanged", "same", a ditto mark.

A step's `previous` is the label of the box before it in its run. The first box has the `start` value, as text.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.kinds.remarks import is_doubtful
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Problem, Step

_REPEAT = lazy_pattern(
    r"\(?(?:(?:correct(?:ly classified)?|no mistake|ok)[ ,;:>-]{1,4}(?:so )?)?(?:(?:the )?[^\W\d]\w{0,9}(?: ?=)? )??"
    r"(?:(?:is |are |stays? |remains? )?(?:unchanged|(?:the )?same)(?: (?:as|from) (?:the )?"
    r"(?:before|above|prev(?:ious)?(?: \w+)?|last(?: \w+)?|(?:part )?\(?(?P<label>[0-9]{0,3}[a-z]{1,2})\)?))?"
    r"|no (?:change|update)s?|n/c|not (?:changed|updated)|(?:does|do|did) ?(?:not|n't) change|as (?:before|above)"
    r"""|ditto|idem|-{0,2} ?(?:["“”„〃]{1,2}|''|’’) ?-{0,2})\)?\.?"""
    r"(?: ?\((?P<remark>[^()]{1,80})\)|, (?:correct(?:ly classified)?|no (?:mistake|update|change)))?\.?"
)
_DENIES = lazy_pattern(r"(?:not|never|maybe|probably|perhaps|almost|nearly|about) (?!changed|updated)")


def _repeat_in(text: str, step: Step) -> re.Match[str] | None:
    if step.rules < 2 or len(text) > 150 or text[:1] in "[0123456789":
        return None
    text = " ".join(fold(text).lower().split())
    found = _REPEAT.fullmatch(text)
    remark = (found and found["remark"]) or ""
    gives_a_value = re.fullmatch(r"[^a-z]+", remark)
    return None if _DENIES.match(text) or is_doubtful(remark) or gives_a_value else found


def repeated_label(text: str, step: Step) -> str | None:
    """The label of the earlier box that the text stands for, if it stands for one."""
    previous = str(step.spec.get("previous", ""))
    found = _repeat_in(text, step) if previous else None
    return previous if found and found["label"] in (None, previous, previous.lstrip("0123456789")) else None


def no_value_in(label: str) -> str:
    return f"It repeats your answer to {label}, which has no value. Write the value."


def spelt_out(problem: Problem, answers: Mapping[str, str], prefix: str = "") -> dict[str, str]:
    """The text to read for each part, by its id with the `prefix`. A repeat of a blank stays as it was typed."""
    by_label: dict[str, str] = {}
    for step in problem.parts:
        typed = answers.get(prefix + step.id, "").strip()
        with suppress(Unreadable):
            typed = by_label.get(repeated_label(typed, step) or "") or repeated_start(typed, step) or typed
        by_label[step.label] = typed
    return {prefix + step.id: by_label[step.label] for step in problem.parts}


def repeated_start(text: str, step: Step) -> str | None:
    """The starting value, where the text repeats it. Raises `Unreadable` for a repeat that has no value here."""
    if not (found := _repeat_in(text, step)):
        return None
    if repeated_label(text, step):
        raise Unreadable(no_value_in(step.spec["previous"]))
    if "start" not in step.spec or found["label"]:
        raise Unreadable("It is not clear what this is the same as. Write the value itself.")
    return str(step.spec["start"])
