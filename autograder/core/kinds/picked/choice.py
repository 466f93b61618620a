"""One of a list of options."""

from collections.abc import Sequence

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, WRONG, Box, Control, Kind, Match, Reading, Syntax
from autograder.core.kinds.picked.options import box_for, called, names_a_rival, option_text, options_of
from autograder.core.kinds.remarks import Remark
from autograder.core.problem.model import Step


class ChoiceKind(Kind):
    guessable = True
    rounded = may_be_approximate = False
    syntax = Syntax.WORD
    quiz = "radio"

    def hint(self, step: Step) -> str:
        return listing(options_of(step), "or")

    def parse(self, text: str, step: Step) -> Reading:
        check_length(text)
        option = text if text in step.spec.get("options", ()) else called(text, step)
        if option is None:
            raise Unreadable(f"{quoted(text.strip())} is not one of the options. Give just one of {self.hint(step)}.")
        return Reading(option, option)

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        return names_a_rival(remark, [reading.value], step) or super().offers_another(remark, reading, step)

    def is_remark(self, remark: Remark, step: Step) -> bool:
        return remark.is_set_off or len(remark.words.split()) > 1

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        return RIGHT if reading.value == option_text(target, step) else WRONG

    def write(self, value: Value, step: Step) -> str:
        return option_text(value, step)

    def slip(self, value: Value, step: Step) -> Value:
        right = [evaluate(key) for key in step.key]
        return next((option for option in step.spec["options"] if option not in right), value)

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        options = step.spec.get("options", ())
        is_offered = options and all(key in options for key in keys if isinstance(key, str))
        return "" if is_offered else "is a choice. Give it options=[...] that hold its answer."

    def box(self, step: Step) -> Box:
        return box_for(step)

    def control(self, step: Step) -> Control:
        return Control("radio" if options_of(step) else "text")
