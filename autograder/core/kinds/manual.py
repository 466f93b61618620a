"""An answer in the student's own words, which a person marks."""

from autograder.core.kinds.base import Box, Control, Kind, NoField, Reading, Syntax
from autograder.core.problem.model import Step


class ManualKind(Kind):
    by_hand = True
    rounded = False
    syntax = Syntax.PROSE
    quiz = NoField("a person marks it")

    def hint(self, step: Step) -> str:
        return ""

    def parse(self, text: str, step: Step) -> Reading:
        return Reading(text, text)

    def box(self, step: Step) -> Box:
        return Box("large", 5, below=True)

    def control(self, step: Step) -> Control:
        return Control("lines")
