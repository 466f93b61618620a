"""What students and scripts are called while scans are sorted, and whom a written id may stand for."""

from collections import Counter, defaultdict
from difflib import get_close_matches
from functools import cached_property

from autograder.release.manifest import Release, is_version
from autograder.release.paper.copies import Copy, Outline, is_printed, printed_codes
from autograder.release.scans.sorting.stack import Script, Stack

_MOST_SUGGESTED = 3
_LIKENESS = 0.7


class Names:
    def __init__(self, release: Release, stack: Stack) -> None:
        self._release, self._stack = release, stack

    def student(self, student: str) -> str:
        seat = self._release.seat_by_id.get(student)
        return (seat and seat.student.name) or student

    def script(self, script: Script) -> str:
        """Its student's name, or else what is printed on it."""
        if script.student:
            return self.student(script.student)
        printed, number = self.printed(script.copy), script.key.partition("-")[2]
        return printed[0].upper() + printed[1:] + (f", other print {number}" if number else "")

    def printed(self, copy: Copy) -> str:
        """What tells a copy from the others, to a person who holds it."""
        if copy.student:
            return f"sheet printed for {self.student(copy.student)}"
        kind = "version" if is_version(copy.variant) else "variant"
        return f"copy {copy.serial} of {kind} {copy.variant}" if copy.serial else f"unnamed sheet {copy.variant}"

    def is_known(self, key: str) -> bool:
        """Whether a script has this key, or had it, or a copy was printed with it."""
        if key in self._stack.scripts or any(each.details.get("script") == key for each in self._stack.decisions):
            return True
        return is_printed(self._release.folders, key)

    def script_at(self, key: str) -> Script:
        """The script with this key, which may have no pages."""
        return self._stack.scripts.get(key) or Script(key, Outline(self._release.folders, key.partition("-")[0]))

    @cached_property
    def students(self) -> dict[str, str]:
        """Every student's id, with the line by which a person chooses them."""
        lines = {}
        for seat in self._release.seats:
            own = seat.student
            ids = ", ".join(dict.fromkeys(filter(None, (own.sid, own.login, own.id))))
            lines[own.id] = f"{own.name} ({ids}{'; dropped' * seat.dropped})".strip()
        return lines

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The key of every script and of every printed copy, with the line by which a person chooses it."""
        keys = {
            *printed_codes(self._release.folders),
            *(key for key, each in self._stack.scripts.items() if each.pages),
        }
        lines = {
            each.key: f"{self.students[each.student]}, variant {each.copy.variant}"
            if each.student
            else self.script(each)
            for each in map(self.script_at, keys)
        }
        uses = Counter(lines.values())
        distinct = {key: f"{line}, sheet {key}" if uses[line] > 1 else line for key, line in lines.items()}
        return dict(sorted(distinct.items(), key=lambda each: each[1]))

    @cached_property
    def owners(self) -> Counter[str]:
        """How many scripts in use each student has."""
        return Counter(script.student for script in self._stack.in_use)

    def suggestions(self, script: Script, written: str) -> dict[str, str]:
        """The students whose the script may be, each with the reason. Only a person chooses among them."""
        found: dict[str, str] = {}
        written = _plain(written)
        known = self._by_identifier
        close = [written] if written in known else get_close_matches(written, known, _MOST_SUGGESTED, _LIKENESS)
        for identifier in close:
            why = "Matches what was read" if identifier == written else "Close to what was read"
            found |= {student: why for student in known[identifier] if student not in found}
        found.setdefault(script.named, "Chosen before this page was replaced")
        found.setdefault(script.copy.student, "The name printed on it")
        return {student: why for student, why in found.items() if student and student != script.student}

    @cached_property
    def _by_identifier(self) -> dict[str, list[str]]:
        known = defaultdict(list)
        for own in (seat.student for seat in self._release.enrolled):
            for each in {*map(_plain, (own.sid, own.login, own.id.partition("@")[0], own.id, own.name))} - {""}:
                known[each].append(own.id)
        return dict(known)


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
