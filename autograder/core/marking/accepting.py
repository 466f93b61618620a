"""Judge an answer by what a regrade accepts, as well as by the key."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import replaced
from autograder.core.formula.values import Undefined
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Match, Reading
from autograder.core.marking.judge import Judge, Verdict, best_match
from autograder.core.problem.model import Step, upstream


class AcceptingJudge(Judge):
    """A judge that also takes what regrades accept, and whatever follows from that, as right."""

    def _explain(self, step: Step, reading: Reading, closest: Match) -> Verdict:
        best = super()._explain(step, reading, closest)
        if best.outcome == "right" or not step.accepted:
            return best
        for verdict in self._other_verdicts(step, reading, closest):
            if verdict.outcome == "right":
                return replace(verdict, step=step)
            if verdict.outcome == "follows" and best.outcome != "follows":
                best = replace(verdict, step=step)
        return best

    def _other_verdicts(self, step: Step, reading: Reading, closest: Match) -> Iterator[Verdict]:
        wider = [replace(step, tolerance=each["tolerance"]) for each in step.accepted if "tolerance" in each]
        for loose in wider:
            yield self._against(loose, reading, closest)
        for loose in (step, *wider):
            for accepted in step.accepted:
                yield from self._under(accepted, loose, reading, closest)

    def _under(self, accepted: dict[str, Any], step: Step, reading: Reading, closest: Match) -> Iterator[Verdict]:
        if "answer" in accepted:
            value = kind_of(step).read(accepted["answer"], step).value
            if reading.value == value or (kind_of(step).by_value and best_match(reading, [value], step).right):
                yield Verdict("right", step, reading)
        elif "formula" in accepted:
            keys = [replaced(accepted["formula"], "key", key) for key in step.key]
            # Arithmetic cannot be done on several valid values at once.
            carried = replaced(accepted["formula"], "key", step.formula) if len(keys) == 1 else keys[0]
            yield self._against(replace(step, key=keys, formula=carried, mistakes={}), reading, closest)
        elif mistake := accepted.get("mistake"):
            slips = tuple(each.label for each in upstream(self.steps, [step]) if each.id in self._wrong)
            if self._match(step, reading, [self._right, {}], mistake).right:
                yield Verdict("right", step, reading)
            elif slips and self._match(step, reading, [{**self._right, **self._wrong}], mistake).right:
                yield Verdict("follows", step, reading, closest, follows_from=slips)

    def _against(self, step: Step, reading: Reading, closest: Match) -> Verdict:
        try:
            if best_match(reading, map(evaluate, step.key), step).right:
                return Verdict("right", step, reading)
        except Undefined:
            return Verdict("wrong", step, reading)
        return super()._explain(step, reading, closest)
