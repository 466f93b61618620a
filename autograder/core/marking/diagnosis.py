"""Name the mistake behind a wrong answer, where the student's other answers agree with it."""

from collections.abc import Sequence

from autograder.core.marking.evidence import Evidence
from autograder.core.marking.judge import Judge, Verdict
from autograder.core.marking.slips import significant_digits


def diagnoses(judge: Judge, verdicts: Sequence[Verdict], evidence: Evidence) -> dict[str, str]:
    """Return the id of a named mistake for each part that has one, in the order of the parts."""
    found: dict[str, str] = {}
    for verdict in () if evidence.is_empty else verdicts:
        habits = tuple(dict.fromkeys(found.values()))
        if verdict.outcome == "mistake" or (verdict.outcome == "wrong" and habits):
            others = [each for each in verdicts if each is not verdict]
            if mistake := _likeliest(judge, verdict, others, habits, evidence):
                found[verdict.step.id] = mistake
    return found


def _is_telling(verdict: Verdict, evidence: Evidence) -> bool:
    """Whether an answer has too many digits to equal a mistake's value by chance."""
    value = verdict.reading.value
    return significant_digits(value) > (1 if isinstance(value, tuple) else 2) and not evidence.is_idle(verdict)


def _likeliest(
    judge: Judge, verdict: Verdict, others: list[Verdict], habits: tuple[str, ...], evidence: Evidence
) -> str:
    """Choose among the mistakes that give an answer, alone or on top of those that the student has already made."""
    possible, telling = judge.possible_mistakes(verdict.step), _is_telling(verdict, evidence)
    fitting = [each for each in possible if judge.fits(verdict, (each,), from_key=telling)]
    if not fitting and telling:
        fitting = [each for each in possible if habits and judge.fits(verdict, (each, *habits))]
    if telling and len(fitting) == 1:
        return fitting[0]
    working = {name for name in verdict.step.inputs if not judge.steps[name].label}
    support = {}
    for mistake in fitting:
        votes = {each.step.id: vote for each in others if (vote := _vote(judge, each, mistake))}
        # Parts that share unasked working, such as the weights and the bias of one visit, know best. They alone can
        # speak to a box that was left unchanged.
        close = [vote for name, vote in votes.items() if working & set(judge.steps[name].inputs)]
        if telling or sum(close if close or evidence.restates(verdict) else votes.values()) >= 0:
            support[mistake] = sum(close), sum(votes.values())
    return max(support, key=support.__getitem__, default="")


def _vote(judge: Judge, other: Verdict, mistake: str) -> int:
    """Return 1 where another answer shows the mistake, -1 where it avoids it, and 0 where it cannot tell."""
    if mistake not in judge.possible_mistakes(other.step):
        return 0
    fits = judge.fits(other, (mistake,))
    return fits - 1 if other.outcome in ("right", "follows") else int(fits)
