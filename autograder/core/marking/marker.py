"""Mark a problem or a sheet: the one grader that every front end calls."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from autograder.core.copying import replace
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.text import listing
from autograder.core.kinds import kind_of
from autograder.core.kinds.repeating import spelt_out
from autograder.core.marking.accepting import AcceptingJudge
from autograder.core.marking.credit import credits, for_a_person
from autograder.core.marking.first_rules import first_credits
from autograder.core.marking.judge import Judge, Verdict
from autograder.core.marking.on_paper import scan_named
from autograder.core.marking.result import HAND_MARK, PartResult, Result, Status
from autograder.core.problem.model import CURRENT_RULES, Problem, Sheet, Step, upstream

NONE: Mapping[str, str] = {}
# By part id: the share of its points that a person gave, and their comment.
Awards = Mapping[str, tuple[Fraction, str]]
NO_AWARDS: Awards = {}


def mark_sheet(
    sheet: Sheet,
    answers: Mapping[str, str],
    refused: Mapping[str, str] = NONE,
    notes: Sequence[str] = (),
    awards: Awards = NO_AWARDS,
) -> Result:
    """Mark a sheet's answers, by ids such as `2.gain.Outlook`. `refused` says why any could not be taken."""
    parts = (part for problem in sheet.problems for part in _mark_best(problem, answers, refused, awards))
    return Result(tuple(parts), tuple(notes))


def mark_problem(
    problem: Problem,
    answers: Mapping[str, str],
    refused: Mapping[str, str] = NONE,
    notes: Sequence[str] = (),
    *,
    trusting: bool = False,
) -> Result:
    """Mark one problem's answers, by its own ids, such as `gain.Outlook`.

    A `trusting` marker pays all follow-through, even where the answers could be from another sheet.
    """
    return Result(tuple(_mark(problem, "", answers, refused, trusting)), tuple(notes))


def _mark_best(
    problem: Problem, answers: Mapping[str, str], refused: Mapping[str, str], awards: Awards
) -> list[PartResult]:
    """The best of the ways to mark a problem, or the first of equals."""
    ways = []
    for way in (problem, *problem.alternatives):
        parts = _mark(way, f"{problem.number}.", answers, refused)
        ways.append([_corrected(part, step, awards) for part, step in zip(parts, way.parts, strict=True)])
    if len(ways) == 1:
        return ways[0]
    order = [part.id for part in ways[0]]
    best = max(ways, key=lambda parts: sum(part.score for part in parts))
    return sorted(best, key=lambda part: order.index(part.id))


def _corrected(part: PartResult, step: Step, awards: Awards) -> PartResult:
    if step.waived == "dropped":
        status = "blank" if part.status in ("manual", "unreadable") else part.status
        advice = part.feedback if part.mistake else ""
        return replace(part, status=status, feedback=f"This part was dropped, and does not count. {advice}".strip())
    if part.id in awards:
        share, comment = awards[part.id]
        status = "correct" if share == 1 else "incorrect"
        feedback = f"{HAND_MARK} {comment}".strip()
        return replace(part, status=status, score=share * part.max_score, mistake=None, feedback=feedback)
    if step.waived:
        feedback = "Everyone gets full marks for this part."
        return replace(part, status="correct", score=part.max_score, mistake=None, feedback=feedback)
    return part


def _mark(
    problem: Problem, prefix: str, answers: Mapping[str, str], refused: Mapping[str, str], trusting: bool = False
) -> list[PartResult]:
    judge = AcceptingJudge(problem)
    results: dict[str, PartResult] = {}
    verdicts: list[Verdict] = []
    meant = spelt_out(problem, answers, prefix)
    for step in problem.parts:
        name = prefix + step.id
        typed = answers.get(name, "").strip()
        outcome = ("unreadable", refused[name]) if name in refused else _judge(judge, step, meant[name])
        status, feedback = ("correct", "") if isinstance(outcome, Verdict) else outcome
        read_as = None
        if isinstance(outcome, Verdict):
            verdicts.append(outcome)
            read_as = outcome.reading.shown
        score = step.points if status == "correct" else Fraction(0)
        results[step.id] = PartResult(name, step.label, status, score, step.points, typed, read_as, None, feedback)  # type: ignore[arg-type]

    if any(verdict.outcome != "right" for verdict in verdicts):
        rules = credits if problem.rules >= CURRENT_RULES else first_credits
        for name, (status, share, feedback, mistake) in rules(problem, judge, verdicts, trusting).items():
            part = results[name]
            results[name] = replace(
                part, status=status, score=share * part.max_score, feedback=feedback, mistake=mistake
            )
        results |= _resting_on_paper(problem, judge, results)
    return list(results.values())


def _resting_on_paper(problem: Problem, judge: Judge, results: Mapping[str, PartResult]) -> dict[str, PartResult]:
    """Leave to a person each wrong answer that may follow from one that is only on paper, which we cannot carry on."""
    pictured = {each.id for each in problem.parts if scan_named(results[each.id].typed) and not kind_of(each).by_hand}
    left = {}
    for step in problem.parts if pictured else ():
        earlier = {*(each.id for each in upstream(judge.steps, [step])), *step.spec.get("chosen", ())} & pictured
        if earlier and results[step.id].status == "incorrect":
            labels = listing([each.label for each in problem.parts if each.id in earlier])
            said = f"A person marks this part, since it may follow from the answer to {labels}."
            part = replace(results[step.id], score=Fraction(0), read_as=None, mistake=None)
            left[step.id] = replace(part, status="manual", feedback=said)
    return left


def _judge(judge: Judge, step: Step, typed: str) -> Verdict | tuple[Status, str]:
    if kind_of(step).by_hand or scan_named(typed):
        return "manual", "A person marks this part."
    if not typed:
        return "blank", ""
    try:
        return judge.judge(step, kind_of(step).read(typed, step))
    except Unreadable as reason:
        return "unreadable", str(reason)
    except Exception as fault:
        return "manual", for_a_person(fault).feedback
