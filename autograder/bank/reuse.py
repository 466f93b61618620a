"""Set a problem on a dataset that its family did not draw: a sample of the instructor's rows, or another problem's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import create_model

from autograder.bank.validation import validated
from autograder.core.errors import AuthorError
from autograder.solver.data_table import HEADINGS
from autograder.solver.dice import Dice
from autograder.solver.family import Family, Fields, Lesson, Redraw, Template
from autograder.solver.issue import MOST_SCREENED, MOST_SOLVED, Candidate, Recipe
from autograder.solver.screening import defects

Given = dict[str, Any]  # [data], or some of it, as in a problem file
MOST_SAMPLES = 2000
MOST_HOPELESS = 3  # tries on fixed data that the family calls unfit, and then cannot solve
MOST_REPEATS = 200  # of data already tried, which says that there is little else
# Settings of [draw] that shape a dataset, and so have no say in one that is given.
SIZES = ("points", "rows", "features", "attributes", "classes")
_ROWS_CHECKED_AT_ONCE = 100
_UNFIT = 1000  # faults: more than any number of small ones


def row_fields(family: Family[Any, Any, Any]) -> tuple[str, ...]:
    """The fields that hold the family's dataset, with an entry for each row. There are none if it has no dataset."""
    roles, fields = family.roles, family.data.model_fields
    if issubclass(family.data, Template):
        return ()
    if roles.rows in fields and roles.columns in fields:
        return (roles.rows,)
    return tuple(name for name in (roles.features, roles.labels) if name in fields and roles.features in fields)


@cache
def _partial(model: type[Fields]) -> type[Fields]:
    """The same fields, each optional and checked alone."""
    fields: dict[str, Any] = {name: (each.rebuild_annotation(), None) for name, each in model.model_fields.items()}
    return create_model(model.__name__, __base__=Fields, **fields)


def checked(model: type[Fields], table: Given) -> Given:
    """Part of a [data] table, with each value checked and written in its usual way."""
    return validated(_partial(model), table, "data").model_dump(mode="json", exclude_unset=True)


@dataclass(frozen=True)
class Fitted:
    candidate: Candidate
    faults: int  # how many things could be better


@dataclass(frozen=True, kw_only=True)
class Reusing(Recipe):
    """A recipe that is handed its dataset. The family's `Reuse` supplies whatever else `given` leaves out."""

    given: Given = field(default_factory=dict)  # the instructor's [data]
    data_from: int | None = None  # the problem whose dataset it has
    sample: int | None = None  # or else how many of the rows in `given` each student gets

    def candidate(self, dice: Dice, number: int = 1) -> Candidate:
        if self.data is not None:
            return super().candidate(dice, number)
        if self.sample is None:
            raise AuthorError(f"it has the data of problem {self.data_from}, so the two must be drawn together.")
        unmet: Counter[str] = Counter()
        if found := self.best_of((self._sampled(dice) for _ in range(MOST_SAMPLES)), dice, number, unmet):
            return found.candidate
        raise AuthorError(
            f"draw.sample: no sample of {self.sample} rows was fit to hand out. {commonest(unmet)} "
            "Change the size of the sample, the rows or the settings."
        )

    def _sampled(self, dice: Dice) -> Given:
        """Some of the rows, in their own order, so that two students with the same rows have the same problem."""
        count = len(self.given[row_fields(self.family)[0]])
        rows = sorted(dice.sample(range(count), self.sample or 0))
        return {name: [self.given[name][row] for row in rows] for name in _by_row(self.family, self.given)}

    def best_of(
        self, datasets: Iterable[Given], dice: Dice, number: int, unmet: Counter[str], *, strict: bool = True
    ) -> Fitted | None:
        """The problem on the first dataset with no fault, or else on the best. `unmet` counts why others were unfit.

        Unless `strict`, as when the dataset is fixed, anything that can be solved will do.
        """
        best: Fitted | None = None
        seen: set[str] = set()
        solved = screened = repeats = hopeless = 0
        for dataset in datasets:
            faults = 0
            try:
                data = self._completed({**self.given, **dataset}, dice)
                if (written := data.model_dump_json()) in seen:
                    if (repeats := repeats + 1) == MOST_REPEATS:
                        break
                    continue
                seen.add(written)
                faults = self._screened(data, strict)
                if best and faults >= best.faults:
                    screened += 1
                else:
                    solved += 1
                    found = self._solved(data, number, faults, strict)
                    screened += 1
                    best = found if best is None or found.faults < best.faults else best
            except Redraw as wanted:
                unmet.update(f"It needs {each}" for each in wanted.args or ["other data"])
            except AuthorError as fault:
                unmet[str(fault)] += 1
                if faults >= _UNFIT and (hopeless := hopeless + 1) == MOST_HOPELESS:
                    break
            if (best and not best.faults) or screened == MOST_SCREENED or solved == MOST_SOLVED:
                break
        return best

    def _completed(self, table: Given, dice: Dice) -> Fields:
        model: type[Fields] = self.family.data
        complete = self.family.reuse.complete
        if complete and not self._is_whole(table):
            known = validated(_partial(model), table, "data")
            table = complete(dice, model.model_construct(**dict(known)), self.options, self.conventions) | table
        return validated(model, table, "data")

    def _is_whole(self, table: Given) -> bool:
        """Whether the instructor's [data] needs nothing more, so that what it leaves out has its usual meaning."""
        required = (name for name, each in self.family.data.model_fields.items() if each.is_required())
        is_steered = self.options.model_fields_set - Lesson.model_fields.keys()
        return bool(self.given) and not is_steered and all(name in table for name in required)

    def _screened(self, data: Fields, strict: bool) -> int:
        """Count what could be better, before the work of solving."""
        try:
            screen = self.family.reuse.screen
            own = screen(data, self.options, self.conventions) if screen else ()
            return len([*(_dull(self.family, data) if strict else ()), *own])
        except Redraw:
            if strict:
                raise
            return _UNFIT

    def _solved(self, data: Fields, number: int, faults: int, strict: bool) -> Fitted:
        candidate = self._work_out(data, number)
        work = candidate.work
        if strict and work.warnings:
            raise AuthorError(work.warnings[0])
        flaws = self._flaws(candidate)
        if strict and flaws:
            raise Redraw(*flaws)
        return Fitted(candidate, faults + _UNFIT * len(flaws) + len(list(defects(work, candidate.steps))))


def _dull(family: Family[Any, Any, Any], data: Fields) -> Iterator[str]:
    """What any family would wish of its rows. They must not all have one label."""
    roles = family.roles
    if roles.rows in row_fields(family):
        if any(len(set(column)) == 1 for column in zip(*getattr(data, roles.rows), strict=True)):
            yield "two values in every column"
        return
    x = [row if isinstance(row, list) else [row] for row in getattr(data, roles.features)]
    tally = Counter(getattr(data, roles.labels, ()))
    if len(tally) == 1:
        raise Redraw("rows that do not all have the same label")
    if 4 * max(tally.values(), default=0) > 3 * len(x):
        yield "classes of similar sizes"
    if 1 in tally.values() and 3 * len(tally) <= len(x):
        yield "two rows or more of each class"
    if len(set(map(tuple, x))) < len(x):
        yield "distinct points"
    if any(len(set(column)) == 1 for column in zip(*x, strict=True)):
        yield "features that vary"


def commonest(unmet: Counter[str]) -> str:
    """The sentence that says why most candidates were unfit."""
    reason = unmet.most_common(1)[0][0].split("\n")[0].rstrip(".")
    return f"The usual fault: {reason[0].lower() + reason[1:] if reason.startswith('It ') else reason}."


def _by_row(family: Family[Any, Any, Any], table: Mapping[str, Any]) -> list[str]:
    return [name for name in (*row_fields(family), *family.reuse.by_row) if isinstance(table.get(name), list)]


def rows_to_sample(family: Family[Any, Any, Any], table: Given | None, sample: Any) -> Given:
    """Check every row that a sample may draw, so that a bad one is an error and is never just passed over."""
    if not row_fields(family):
        raise AuthorError("draw.sample: this family has no table of data to take rows from. Remove it.")
    first = row_fields(family)[0]
    if not table or not isinstance(table.get(first), list):
        raise AuthorError('draw.sample: there are no rows to sample. Name a file under [data], as in csv = "rows.csv".')
    count, names = len(table[first]), _by_row(family, table)
    fewest = 2 if row_fields(family) == (family.roles.features,) else 3  # two labelled rows leave nothing to learn
    if type(sample) is not int or sample < fewest:
        raise AuthorError(f"draw.sample: give a whole number of rows, {fewest} or more, not {sample!r}.")
    if sample > count:
        raise AuthorError(f"draw.sample: {sample} is more than the {count} rows of the data. Lower it, or add rows.")
    for name in names:
        if len(table[name]) != count:
            raise AuthorError(f"data: {name} has {len(table[name])} entries but needs {count}: one for each row.")
    pool = checked(family.data, {name: value for name, value in table.items() if name not in names})
    for start in range(0, count, _ROWS_CHECKED_AT_ONCE):
        some = checked(family.data, {name: table[name][start : start + _ROWS_CHECKED_AT_ONCE] for name in names})
        for name in names:
            pool.setdefault(name, []).extend(some[name])
    if not isinstance(pool[first][0], list):  # a row is one number, such as a score
        return pool
    width = len(pool.get(family.roles.columns) or pool[first][0])
    for number, row in enumerate(pool[first], 1):
        if len(row) != width or "" in row:
            raise AuthorError(f"data.{first}: row {number} needs {width} values. Fill it in, or remove it.")
    return pool


def dataset_fields(family: Family[Any, Any, Any]) -> tuple[str, ...]:
    """The fields that go with a dataset from one problem to another."""
    roles = family.roles
    described = (roles.columns, "target") if roles.rows in row_fields(family) else (HEADINGS,)
    return (*row_fields(family), *described)
