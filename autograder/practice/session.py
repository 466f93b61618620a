"""The terminal's loop: a topic, a problem a step at a time, and another."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.core.answers.reading import how_read
from autograder.core.marking.result import PartResult, Result
from autograder.practice.attempt import all_right, mark_practice
from autograder.practice.hints import hint
from autograder.practice.library import Library, NoSuchProblem, Variant, fresh_seed
from autograder.practice.progress import read_solved, record_solved
from autograder.practice.screen import Screen
from autograder.practice.topics import TO_MASTER
from autograder.render.views import show_problem

# Each starts with a colon, since a bare word may be an answer.
_COMMANDS = {
    ":hint": "the formula, and why",
    ":working": "this step, worked",
    ":solution": "the whole worked solution",
    ":problem": "the problem again",
    ":check": "all your answers so far",
    ":back": "the step before",
    ":another": "a new problem like this",
    ":topics": "choose another topic",
    ":quit": "stop",
}


class _Leave(Exception):
    """The student has left a problem by a command."""


def _command(typed: str) -> str | None:
    """The command that was typed, which may be cut short as in :h, or None for an answer."""
    if typed == "?":
        return ":hint"
    if not typed.startswith(":"):
        return None
    return next((name for name in _COMMANDS if len(typed) > 1 and name.startswith(typed.lower())), ":help")


@dataclass
class Session:
    library: Library
    screen: Screen
    progress: Path
    ask: Callable[[str], str]  # shows a prompt and returns a line, or raises EOFError

    def run(self, name: str | None, seed: int | None) -> None:
        read_solved(self.progress)  # so that a damaged record is reported before any work is done
        while name := name or self._choose():
            variant = self.library.variant(name, fresh_seed() if seed is None else seed)
            try:
                _Attempt(self, variant).run()
            except _Leave as leaving:
                if str(leaving) == ":quit":
                    return
                name = variant.topic.after(variant.entry).name if str(leaving) == ":another" else None
            seed = None

    def _choose(self) -> str | None:
        topics = self.library.topics
        self.screen.topics(topics, read_solved(self.progress))
        numbered = {str(number): topic.entries[0].name for number, topic in enumerate(topics, 1)}
        while True:
            typed = self.ask(f"Topic (1 to {len(topics)}, a bank name, or :quit) > ").strip()
            if _command(typed) == ":quit" or typed in ("q", "quit"):
                return None
            try:
                return self.library.entry(numbered.get(typed, typed)).name
            except NoSuchProblem:
                self.screen.say("Type a number from the list, or a name from `autograder list`.")


class _Attempt:
    def __init__(self, session: Session, variant: Variant) -> None:
        self._variant, self._screen, self._ask, self._record = variant, session.screen, session.ask, session.progress
        self._parts = show_problem(variant.problem, solution=False).parts
        self._answers: dict[str, str] = {}
        self._helped = False

    def run(self) -> None:
        """Ask the parts until the student leaves, which raises `_Leave`."""
        self._screen.statement(self._variant)
        self._screen.say("Type an answer, or press Enter to move on. ? gives a hint; :help lists the rest.", "dim")
        at, step = 0, 1
        while True:
            while at < len(self._parts):
                # Going forward passes over what is right already.
                step = 1 if step == 1 and self._marked(at).status == "correct" else self._step(at)
                at = max(0, at + step)
            self._summary()
            at, step = self._afterwards()

    def _result(self) -> Result:
        return mark_practice(self._variant.problem, self._answers)

    def _marked(self, at: int) -> PartResult:
        return self._result().parts[at]

    def _step(self, at: int) -> int:
        """Ask one part until it is right or left. Returns how many parts to move on by."""
        part, step = self._parts[at], self._variant.problem.parts[at]
        self._screen.question(part)
        while typed := self._ask("   > ").strip():
            command = _command(typed)
            if command == ":back":
                return -1
            if command == ":hint":
                self._screen.hint(hint(self._variant.problem, step))
            elif command == ":working":
                self._helped = True
                self._screen.solution(self._variant, only=part.id)
            elif command:
                self._obey(command)
                self._screen.question(part)
            else:
                if (meant := f":{typed.lower()}") in (*_COMMANDS, ":help") and how_read(step, typed)["error"]:
                    self._screen.say(f"A command starts with a colon: type {meant}", "dim")
                    continue
                self._answers[part.id] = typed
                self._screen.verdict(marked := self._marked(at))
                if marked.status in ("correct", "follow_through", "manual"):
                    break
                self._screen.say("Try again, ? for a hint, or Enter to carry on.", "dim")
        return 1

    def _obey(self, command: str) -> None:
        if command in (":another", ":topics", ":quit"):
            raise _Leave(command)
        if command == ":solution":
            self._helped = True
            self._screen.solution(self._variant)
        elif command == ":problem":
            self._screen.statement(self._variant)
        elif command == ":check":
            for part in self._result().parts:
                self._screen.verdict(part, labelled=True)
        else:
            self._screen.say("\n".join(f"{name:10} {purpose}" for name, purpose in _COMMANDS.items()))

    def _summary(self) -> None:
        result = self._result()
        self._screen.say()
        if not all_right(result):
            self._obey(":check")
            right = sum(part.status == "correct" for part in result.parts)
            self._screen.say(f"{right} of {len(result.parts)} correct.", "bold")
            return
        self._screen.say("All correct. Well done.", "bold green")
        if self._helped:
            self._screen.say("You saw the working for this one. Do another on your own to make it count.")
        elif (left := TO_MASTER - record_solved(self._record, self._variant)) > 0:
            self._screen.say(f"{left} more like this and the topic is mastered.", "green")
        else:
            self._screen.say("You have mastered this topic.", "green")

    def _afterwards(self) -> tuple[int, int]:
        """The part to go back to, and the direction of travel."""
        done = all_right(self._result())
        offer = "Enter for another" if done else "Enter to retry, :another"
        while typed := self._ask(f"\n{offer}, :solution, :topics or :quit > ").strip():
            command = _command(typed if typed.startswith(":") else f":{typed}") or ":help"
            if command == ":back":
                return len(self._parts) - 1, -1
            self._obey(command)
        if done:
            raise _Leave(":another")
        return 0, 1
