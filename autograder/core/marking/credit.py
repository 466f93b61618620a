"""Decide what each answer that is not right earns, and what the student is told. These are the current rules."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import listing
from autograder.core.kinds import kind_of
from autograder.core.marking.diagnosis import diagnoses
from autograder.core.marking.evidence import Evidence
from autograder.core.marking.judge import Judge, Verdict, best_match
from autograder.core.marking.result import Status
from autograder.core.problem.model import Problem


class Credit(NamedTuple):
    status: Status
    share: Fraction  # of the part's points
    feedback: str
    mistake: str | None = None


def credits(problem: Problem, judge: Judge, verdicts: Sequence[Verdict], trusting: bool) -> dict[str, Credit]:
    """Credit each faulty answer, by part id. A misconception is charged in the first part that shows it."""
    try:
        return _weighed(problem, judge, verdicts, trusting)
    except Exception as fault:
        return {each.step.id: for_a_person(fault) for each in verdicts if each.outcome != "right"}


def for_a_person(fault: Exception) -> Credit:
    """Leave an answer to a person, since a fault of ours must cost neither its mark nor the rest of the batch."""
    said = f"The grader failed on this answer ({type(fault).__name__}), so a person will mark it."
    return Credit("manual", Fraction(0), said)


def _weighed(problem: Problem, judge: Judge, verdicts: Sequence[Verdict], trusting: bool) -> dict[str, Credit]:
    evidence = Evidence(judge, verdicts)
    named = diagnoses(judge, verdicts, evidence)
    charged: dict[str, str] = {}  # the label of the part that paid for each mistake
    found = {}
    for verdict in verdicts:
        step, mistake = verdict.step, named.get(verdict.step.id)
        if verdict.outcome == "right":
            # A regrade that forgives a mistake here must not move the charge to a later part.
            if step.accepted and not best_match(verdict.reading, map(evaluate, step.key), step).right:
                forgiven = (each for each in judge.possible_mistakes(step) if judge.fits(verdict, (each,)))
                charged = dict.fromkeys(forgiven, step.label) | charged
            continue
        carries = verdict.outcome == "follows" or mistake in charged
        paid = carries and (trusting or evidence.pays(verdict, set(named)))
        if mistake and paid:
            said = f"This repeats the mistake in {charged[mistake]}. {problem.feedback[mistake]}"
            status: Status = "follow_through" if problem.repeated_mistake else "incorrect"
            credit = Credit(status, max(problem.repeated_mistake, verdict.match.share), said, mistake)
        elif not paid and not mistake and evidence.is_lucky(verdict, set(named)):
            credit = Credit("incorrect", Fraction(0), verdict.match.note * verdict.match.too_coarse)
        else:
            credit = credit_for(verdict, problem, paid, mistake)
        # A pick from a list may be a guess, so alone it excuses no later answer.
        if mistake and (not kind_of(step).guessable or evidence.shows_work(set(named))):
            charged.setdefault(mistake, step.label)
        found[step.id] = credit
    return found


def credit_for(verdict: Verdict, problem: Problem, paid: bool, mistake: str | None) -> Credit:
    """Credit one answer, once it is known whether follow-through is `paid` and which `mistake` is to be named."""
    earlier, match = listing(list(verdict.follows_from)), verdict.match
    if verdict.outcome == "follows" and paid:
        said = f"Right method: this follows from what you gave for {earlier}."
        return Credit("follow_through", max(problem.follow_through, match.share), said)
    if mistake:
        note = match.note if kind_of(verdict.step).shows_evidence else ""
        return Credit("incorrect", match.share, f"{problem.feedback[mistake]} {note}".strip(), mistake)
    if verdict.outcome == "follows":
        said = (
            f"This is consistent with what you gave for {earlier}, but too little of the earlier work is correct "
            "for it to earn credit. Work those parts again first."
        )
        return Credit("incorrect", match.share, said)
    return Credit("incorrect", match.share, match.note or ("Partly right." if match.share else ""))
