"""Add, remove and reorder a draft's problems, and write a question that is marked by hand."""

import hashlib
import json
from collections.abc import Mapping

from autograder.bank.source import Source
from autograder.core.errors import StaffError
from autograder.course.drafts import typed
from autograder.course.drafts.store import Draft, Table
from autograder.course.typed import number
from autograder.release.records.book import Outdated

MOST_PROBLEMS = 40
USUAL_POINTS, MOST_POINTS = 10, 1000
WRITTEN_FIELDS = ("title", "points", "statement", "prompt", "answer")


def key_of(problem: Table) -> str:
    """What a form knows a problem by, so that it never changes one that it did not show."""
    return hashlib.sha256(json.dumps(problem, sort_keys=True, default=str).encode()).hexdigest()[:16]


def find(draft: Draft, number: int, key: str) -> Table:
    """The problem that a form showed at this number, wherever it is now."""
    for problem in (*draft.problems[number - 1 : number], *draft.problems):
        if key_of(problem) == key:
            return problem
    raise Outdated(f"Nothing was saved, since problem {number} was changed or removed in another tab.")


def add(draft: Draft, problem: Table) -> None:
    if len(draft.problems) >= MOST_PROBLEMS:
        raise StaffError(f"A draft can have {MOST_PROBLEMS} problems. Remove one first.")
    draft.problems.append(problem)


def from_bank(source: Source) -> Table:
    named = {"family": source.recipe.name} if source.recipe.own_family else {"use": source.place}
    return {**named, "points": USUAL_POINTS}


def set_points(problem: Table, text: str, label: str = "Points") -> None:
    problem["points"] = number(text, label, MOST_POINTS)


def set_title(problem: Table, text: str) -> None:
    if text == problem.get("title", ""):
        return
    problem.pop("title", None)
    if title := typed.line(text, "Title"):
        problem["title"] = title


def place_of(draft: Draft, problem: Table) -> int:
    """Its index, also where another problem is just the same."""
    return next(index for index, each in enumerate(draft.problems) if each is problem)


def move(draft: Draft, problem: Table, step: int) -> None:
    order, index = list(range(len(draft.problems))), place_of(draft, problem)
    order.insert(max(0, index + step), order.pop(index))
    _arrange(draft, order)


def remove(draft: Draft, problem: Table) -> None:
    _arrange(draft, [index for index, each in enumerate(draft.problems) if each is not problem])


def _arrange(draft: Draft, order: list[int]) -> None:
    """Keep the problems at these indexes, in this order. One that uses another's data goes on using it."""
    numbers = {old + 1: new for new, old in enumerate(order, 1)}
    for old, new in numbers.items():
        problem = draft.problems[old - 1]
        if isinstance(lender := problem.get("data_from"), int):
            if numbers.get(lender, new) >= new:
                raise StaffError(f"Problem {old} uses the data of problem {lender}, which has to stay before it.")
            problem["data_from"] = numbers[lender]
    draft.problems[:] = [draft.problems[index] for index in order]


def written_fields(problem: Table) -> dict[str, str] | None:
    """The fields of a written question. None for any other problem, also a `custom` one with more to it."""
    match problem:
        case {"family": "custom", "data": {"parts": [{"kind": "manual"} as part], **rest}} if "use" not in problem:
            if rest.keys() <= {"statement"} and part.keys() <= {"id", "kind", "prompt", "answer"}:
                return {name: str((problem | rest | part).get(name, "")).strip() for name in WRITTEN_FIELDS}
    return None


def write_question(problem: Table, fields: Mapping[str, str]) -> None:
    """Make a new, empty problem a written question, or change one. An author's text that is not edited stays."""
    before = written_fields(problem) or {}

    def text(name: str, label: str) -> str:
        return fields[name] if fields[name] == before.get(name) else typed.markdown(fields[name], label)

    statement, prompt, answer = (
        text("statement", "Background"),
        text("prompt", "Question"),
        text("answer", "Model answer"),
    )
    if not prompt:
        raise StaffError("Question: write what students are to answer.")
    part = {"id": "answer", "kind": "manual", "prompt": prompt} | ({"answer": answer} if answer else {})
    problem.update(family="custom", data={"statement": statement, "parts": [part]})
    set_title(problem, fields["title"] or "Written question")
    set_points(problem, fields["points"])
