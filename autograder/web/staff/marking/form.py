"""The marking page's form: what it holds, whether it is new or was just sent."""

from dataclasses import dataclass, field
from fractions import Fraction

from autograder.core.errors import StaffError
from autograder.course.marking.questions import Group, Question
from autograder.course.marking.rubric import (
    START,
    Choice,
    Item,
    Rubric,
    read_comment,
    read_item,
    read_share,
    signed_points,
)
from autograder.course.marking.saving import Seen
from autograder.web.staff.access import Visit


@dataclass
class MarkingForm:
    """Everything is as typed, so that a page can show it again."""

    seen: Seen  # its `marks` name the answers on the page
    included: set[str]  # the keys of those that are to get the mark
    ticked: set[int] = field(default_factory=set)
    adjustment: str = ""
    comment: str = ""
    new_item: tuple[str, str] = ("", "")  # its text and points
    edited: dict[int, tuple[str, str]] = field(default_factory=dict)  # only the items that the marker changed
    deleted: set[int] = field(default_factory=set)
    start: str = ""  # "0" or "1", if the marker changed it

    @classmethod
    def for_group(cls, question: Question, group: Group) -> "MarkingForm":
        """The form with the mark that these answers have now."""
        stamps, rubric = {answer.key: question.stamp_of(answer) for answer in group}, question.rubric
        form = cls(Seen(rubric.stamp, stamps), set(stamps))
        if mark := question.mark_of(group[0]):
            choice = mark.choice or Choice((), mark.verdict.share - rubric.start, mark.verdict.feedback)
            form.ticked, form.comment = set(choice.items), choice.comment
            if choice.adjustment or not choice.items:
                form.adjustment = signed_points(choice.adjustment, group[0].out_of)
        return form

    @classmethod
    def sent(cls, visit: Visit, question: Question) -> "MarkingForm":
        def item(name: object) -> tuple[str, str]:
            return visit.text(f"text-{name}"), visit.text(f"points-{name}")

        shown = question.rubric_at(visit.text("rubric"))
        stamps = dict(each.partition(" ")[::2] for each in visit.texts("seen"))
        seen = Seen(visit.text("rubric"), {key: stamp for key, stamp in stamps.items() if key in question.by_key})
        ticked, deleted = ({n for n in shown.items if str(n) in visit.texts(name)} for name in ("item", "delete"))
        edited = {
            number: item(number)
            for number, was in shown.items.items()
            if f"text-{number}" in visit.form and item(number) != (was.text, visit.text(f"was-{number}"))
        }
        start = visit.text("start") if visit.text("start") in {"0", "1"} - {str(shown.start)} else ""
        typed = visit.text("adjustment"), visit.text("comment"), item("new")
        return cls(seen, seen.marks.keys() & visit.texts("mark"), ticked, *typed, edited, deleted, start)

    @property
    def changes_items(self) -> bool:
        return bool(self.edited or self.deleted or self.start)

    @property
    def changes_rubric(self) -> bool:
        return self.changes_items or any(self.new_item)

    def choice(self, out_of: Fraction) -> Choice:
        # Otherwise one Enter too many would mark an answer that nobody has read.
        if not (self.ticked or self.adjustment):
            raise StaffError(
                "Nothing is chosen yet. Tick a rubric item or type an adjustment, or give full or no marks."
            )
        adjustment = read_share(self.adjustment or "0", out_of, "The adjustment")
        return Choice(tuple(sorted(self.ticked)), adjustment, read_comment(self.comment))

    def revision(self, rubric: Rubric, out_of: Fraction) -> tuple[dict[int, Item | None], Item | None]:
        """The edits to the rubric that the page showed, and the item to add."""
        edits: dict[int, Item | None] = dict.fromkeys(sorted(self.deleted))
        for number in sorted(self.edited.keys() - self.deleted):
            edits[number] = read_item(*self.edited[number], out_of, rubric.items[number])
        added = read_item(*self.new_item, out_of) if any(self.new_item) else None
        if self.start:
            edits[START] = Item("", Fraction(self.start))
        return edits, added
