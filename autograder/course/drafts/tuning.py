"""What can be set about a problem from the bank: its parts, its difficulty and its conventions."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from autograder.core.errors import InputError, StaffError
from autograder.course.course import Course
from autograder.course.drafts.store import Draft, Table
from autograder.course.drafts.trial import load_alone
from autograder.course.typed import whole
from autograder.solver.dice import Dice
from autograder.solver.issue import Recipe
from autograder.solver.work import Work, matches

_SAMPLES = 5
_MOST_LISTED = 8  # of parts that differ only in a number


@dataclass(frozen=True)
class Menu:
    """A setting with a few values."""

    table: str  # "draw" or "conventions"
    name: str
    values: Mapping[str, Any]  # by how a form sends each
    chosen: str

    @property
    def field(self) -> str:
        return f"{self.table}.{self.name}"


@dataclass(frozen=True)
class PartChoice:
    pattern: str  # an id, or a glob for parts whose ids depend on the data
    prompt: str  # of the first, in one variant
    count: int
    asked: int


@dataclass(frozen=True)
class Tuning:
    menus: Sequence[Menu] = ()
    parts: Sequence[PartChoice] = ()
    questions: int | None = None  # how many are drawn from a pool
    pool: int = 0
    dropped: Sequence[str] = ()  # settings of the problem that had to be left out to draw it


def tuning_of(course: Course, draft: Draft, problem: Table) -> Tuning:
    """The problem's settings. Where they are at fault, those that it has without them, so that it can be mended."""
    for dropped in ((), ("ask",), ("ask", "parts"), ("ask", "parts", "draw", "conventions")):
        try:
            kept = {name: value for name, value in problem.items() if name not in dropped}
            group = load_alone(course, draft, kept).groups[-1]
            recipe = group.sources[-1].recipe
            menus = list(_menus(recipe, problem))
            if pool := getattr(recipe.data, "questions", None):
                taken = getattr(recipe.options, "take", None) or pool
                count = len(taken) if taken is not pool else getattr(recipe.options, "questions", None) or len(pool)
                return Tuning(menus, (), count, len(pool), dropped) if recipe.random else Tuning(menus)
            # The first is the variant that `try_problem` shows.
            dice = [Dice("seed", seed + 1) for seed in range(_SAMPLES if group.random else 1)]
            works = [group.settled(each)[-1].recipe.candidate(each).work for each in dice]
            return Tuning(menus, _in_sheet_order(_parts(works), works[0]), dropped=dropped)
        except InputError:
            continue
    return Tuning()


def _menus(recipe: Recipe, problem: Table) -> Iterator[Menu]:
    settings = [("conventions", recipe.conventions, name) for name in type(recipe.conventions).model_fields]
    if recipe.data is None and "data_from" not in problem:
        settings.insert(0, ("draw", recipe.options, "difficulty"))
    for table, model, name in settings:
        values = {str(value): value for value in _values(type(model).model_fields[name].annotation)}
        own = problem.get(table)
        chosen = own[name] if isinstance(own, dict) and name in own else getattr(model, name)
        if len(values) > 1:
            yield Menu(table, name, values, str(chosen))


def _values(annotation: Any) -> list[Any]:
    if annotation is bool:
        return [True, False]
    if annotation is type(None):
        return [None]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for each in get_args(annotation) for value in _values(each)]


def _parts(works: Sequence[Work]) -> Iterator[PartChoice]:
    """Offer a part by its id only where every sample has the same ones, since a pattern must match on every sheet."""
    first = works[0]
    for stem in dict.fromkeys(name.partition(".")[0] for name in first.askable):
        found = [[name for name in work.askable if name.startswith(f"{stem}.")] for work in works]
        is_steady = all(each == found[0] for each in found) and len(found[0]) <= _MOST_LISTED
        is_numbered = all(name.partition(".")[2].isdecimal() for name in found[0])
        usual = list(filter(first.asks, found[0]))
        # Where every sample asks the same few of them, those are offered one by one, so that they can be kept.
        is_kept = 0 < len(usual) < len(found[0]) and all(
            list(filter(work.asks, names)) == usual for work, names in zip(works, found, strict=True)
        )
        dotted = found[0] if is_steady and (is_numbered or is_kept or len(works) == 1) else [f"{stem}.*"]
        for pattern in dict.fromkeys((*(usual if is_kept else ()), *dotted, stem)):
            if all(any(matches(pattern, name) for name in work.askable) for work in works):
                names = [name for name in first.askable if matches(pattern, name)]
                asked = 0 if is_kept and "*" in pattern else sum(map(first.asks, names))
                yield PartChoice(pattern, first.steps[names[0]].prompt, len(names), asked)


def _in_sheet_order(parts: Iterable[PartChoice], work: Work) -> list[PartChoice]:
    return sorted(parts, key=lambda part: [matches(part.pattern, name) for name in work.askable].index(True))


def tune(problem: Table, tuning: Tuning, fields: Mapping[str, str], ticked: Collection[str]) -> None:
    """Write in the settings that differ from those shown. Only values that the family offers are taken."""
    for name in {"ask", "parts"}.intersection(tuning.dropped):  # the form showed the parts without these
        problem.pop(name, None)
    for menu in tuning.menus:
        if (chosen := fields.get(menu.field, menu.chosen)) != menu.chosen:
            if chosen not in menu.values:
                raise StaffError(f"{menu.name}: choose one of {', '.join(menu.values)}.")
            table = problem.setdefault(menu.table, {})
            table.pop(menu.name, None)
            if menu.values[chosen] is not None:
                table[menu.name] = menu.values[chosen]
    count = fields.get("questions", "")
    if tuning.pool and (count != str(tuning.questions) or "draw" in tuning.dropped):
        draw = problem.setdefault("draw", {})
        draw.pop("take", None)
        draw["questions"] = whole(count, "The number of questions", 1, tuning.pool)
    asked = [part.pattern for part in tuning.parts if part.pattern in ticked]
    if fields.get("usual_parts"):
        problem.pop("ask", None)
    elif asked != [part.pattern for part in tuning.parts if part.asked]:
        if not asked:
            raise StaffError("Tick at least one part to ask.")
        problem["ask"] = asked
