"""Track the parser's place in the tokens, and word the error when the next one does not belong."""

from operator import attrgetter

from autograder.core.formula.reader.limits import Unreadable, quoted
from autograder.core.formula.reader.tokens import Token

_kind = attrgetter("kind")


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0
        self.next = tokens[0]
        self.open_brackets = 0

    def ahead(self, offset: int) -> Token:
        """Look at a token near the present one. The end token stands in for anything beyond either end."""
        index = self.at + offset
        return self.tokens[index if 0 <= index < len(self.tokens) else -1]

    def kinds_ahead(self, *kinds: str) -> bool:
        return self.next.kind == kinds[0] and tuple(map(_kind, self.tokens[self.at : self.at + len(kinds)])) == kinds

    def has(self, kind: str) -> bool:
        return kind in map(_kind, self.tokens)

    def take(self) -> Token:
        """Move past the present token, which is not the end."""
        taken = self.next
        self.at += 1
        self.next = self.tokens[self.at]
        return taken

    def accept(self, kind: str) -> bool:
        if self.next.kind != kind:
            return False
        self.take()
        return True

    def expect(self, kind: str) -> None:
        """Move past a token of this kind, or check for the end."""
        if self.next.kind == kind:
            if kind != "end":
                self.take()
            return
        if kind in ")]}>|" and self.next.kind in ("end", ")", "]", "}"):
            raise Unreadable(f"A closing {kind} is missing. Check that the brackets pair up.")
        raise self.unexpected()

    def has_own_comma(self, offset: int = 0) -> bool:
        """Whether a comma comes before the present brackets close, outside any inner ones."""
        depth = 0
        for token in self.tokens[self.at + offset :]:
            depth += (token.kind in "([{") - (token.kind in ")]}")
            if depth < 0 or (depth == 0 and token.kind == ","):
                return depth == 0
        return False

    def unexpected(self) -> Unreadable:
        token, last = self.next, self.ahead(-1)
        if token.kind == "end":
            return Unreadable(f"Something is missing after {quoted(last.text)}." if self.at else "There is no answer.")
        if token.kind in ("and", "or"):
            return Unreadable("It gives more than one answer. Give just one.")
        if token.kind in ")]}" and not self.open_brackets:
            return Unreadable(f"A {token.text} closes nothing. Check that the brackets pair up.")
        place = f"after {quoted(last.text)}" if self.at else "at the start"
        return Unreadable(f"{quoted(token.text)} does not belong {place}. Write plain maths, as in (1 + 2)/3.")
