"""Define the error for unreadable text, and the limits that keep reading quick whatever is typed."""

from autograder.core.formula.tree import LEAVES, Tree

MAX_LENGTH = 2000  # characters
MAX_NESTING = 30  # brackets, powers and functions inside one another
MAX_CHAIN = 120  # operations in a row, each applied to the result of the last
MAX_DIGITS = 100  # in one number
MAX_EXPONENT = 300  # of a number such as 1e-5

TOO_DEEP = f"It is nested more than {MAX_NESTING} deep. Work some of it out first."


class Unreadable(ValueError):
    """Text that has no single clear meaning. The message is plain text that tells a student how to write it."""


def quoted(text: str) -> str:
    """A short, printable piece of what was typed, for a message."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in text[:30])
    return f"'{shown}...'" if len(text) > 30 else f"'{shown}'"


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"It is longer than {MAX_LENGTH} characters. Give the final answer only.")


def check_chain(tree: Tree) -> None:
    """Refuse a tree too tall for the recursive functions that will walk it."""
    waiting = [(tree, 0)]
    while waiting:
        node, height = waiting.pop()
        if isinstance(node, list) and node[0] not in LEAVES:
            height += len(node) - 2 if node[0] in ("add", "mul") else 1
            if height > MAX_CHAIN:
                raise Unreadable(f"It has more than {MAX_CHAIN} operations in a row. Work some of it out first.")
            for branch in node:
                if type(branch) is list:
                    waiting.append((branch, height))
