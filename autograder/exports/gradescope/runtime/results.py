"""Write the entries of results.json, which Gradescope calls tests. All text is escaped here, whoever wrote it."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from autograder.core.answers.format_check import NOT_MARKED, PartFormat
from autograder.core.marking.result import PartResult
from autograder.core.problem.html_table import html_table
from autograder.exports.gradescope.runtime.attempts import FAILED

Test: TypeAlias = dict[str, Any]

DECIMALS = 4
_LONGEST = 2000
# The html module would load its table of entities.
_ESCAPES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord('"'): "&quot;", ord("'"): "&#39;"}
_ESCAPES |= dict.fromkeys((*range(9), *range(11, 32), 127), "?")
_WHEN = {
    "after_due_date": "Marks are shown after the due date.",
    "after_published": "Marks are shown when the course staff publish them.",
    "hidden": "Marks are not shown here.",
}
_VERDICTS = {
    "correct": "Correct.",
    "follow_through": "Follows from your earlier answer.",
    "incorrect": "Incorrect.",
    "unreadable": "Could not be read.",
    "blank": "No answer.",
    "manual": "To be marked by hand, so your total may rise.",
}


def escape(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8").translate(_ESCAPES)


def paragraphs(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """An HTML table of HTML cells. They are padded with spaces, since the sanitiser may drop every attribute."""
    padded = ([f"&nbsp;{cell}&nbsp;&nbsp;" for cell in row] for row in (header if any(header) else (), *rows))
    return html_table(next(padded), padded, attributes=' border="1"')


def notice(name: str, html: str, *, passed: bool, visibility: str = "visible") -> Test:
    """A test that carries no points."""
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "output": html, "output_format": "html", "visibility": visibility}


def failure() -> dict[str, Any]:
    said = (
        "The autograder stopped before it had marked this submission. That is not your mistake, and it cost no "
        "attempt. Gradescope has kept your file. Please tell the course staff."
    )
    tests = [notice("Not marked: the autograder failed", paragraphs([said]), passed=False)]
    return {"score": 0, "tests": tests, "extra_data": {FAILED: True}}


def readings(parts: Sequence[PartFormat], visibility: str) -> str:
    """How each answer was read. `parts` come from a sheet without keys, so no verdict can show."""
    rows = []
    for part in parts:
        read = {"readable": _typed(part.read_as or ""), "blank": "No answer.", "manual": escape(part.advice)}
        unreadable = f"<b>Could not be read.</b> {escape(part.advice)}"
        rows.append([escape(part.label), _typed(part.typed), read.get(part.status, unreadable)])
    caveat = [f"{NOT_MARKED} {_WHEN[visibility]}"] if visibility in _WHEN else []
    return paragraphs(caveat) + table(["Part", "You typed", "Read as"], rows)


def part_tests(parts: Iterable[PartResult], prompts: Mapping[str, str], visibility: str) -> list[Test]:
    """An entry for each part. Points are rounded as a running total, so that ninths still add up to a whole."""
    tests, so_far = [], Fraction(0)
    for part in parts:
        most = round(so_far + part.max_score, DECIMALS) - round(so_far, DECIMALS)
        so_far += part.max_score
        score = most if part.score == part.max_score else min(most, round(part.score, DECIMALS))
        tests.append({**_part_test(part, prompts, visibility), "score": float(score), "max_score": float(most)})
    return tests


def _part_test(part: PartResult, prompts: Mapping[str, str], visibility: str) -> Test:
    verdict = "Partly correct." if part.status == "incorrect" and part.score else _VERDICTS[part.status]
    html = ""
    if part.typed:
        read_as = f", read as {_typed(part.read_as)}" if part.read_as and part.read_as != part.typed else ""
        html = f"<p>You typed {_typed(part.typed)}{read_as}</p>"
    html += f"<p><b>{verdict}</b> {escape(part.feedback)}</p>"
    name = f"{part.label}. {prompts.get(part.id, '')}".strip()
    test = notice(name, html, passed=part.score >= part.max_score, visibility=visibility)
    return {**test, "tags": [part.id, part.status]}


def worksheet_tests(problems: str, template: str) -> list[Test]:
    how = paragraphs(["Copy this into a plain text file called answers.txt, fill it in, and submit that."])
    return [
        notice("Your problems", problems, passed=True),
        notice("Your answer template", f"{how}<pre>{escape(template)}</pre>", passed=True),
    ]


def _typed(text: str) -> str:
    shown = escape(text[:_LONGEST]) + "…" * (len(text) > _LONGEST)
    return f"<pre>{shown}</pre>" if "\n" in text else f"<code>{shown}</code>" if text else ""
