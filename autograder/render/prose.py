"""Run a statement's sentences together. A family says its scene, its task and its conventions separately."""

from collections.abc import Sequence
from functools import lru_cache

from autograder.core.problem.blocks import Block
from autograder.render.text.markdown import block_tokens
from autograder.render.text.plain import plain_text

_LONGEST_PARAGRAPH = 600  # characters, or about six lines


@lru_cache(maxsize=4096)
def _is_sentences(text: str) -> bool:
    """Whether it is one plain paragraph that ends a sentence, and so leads into no table or formula."""
    tokens = block_tokens(text)
    is_one_paragraph = [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    return is_one_paragraph and "$$" not in text and text.endswith((".", "?"))


def _can_join(first: str, second: str) -> bool:
    if not _is_sentences(first) or not _is_sentences(second):
        return False
    # A lone * or $ in each could pair up, and change how both read.
    whole = plain_text(f"{first} {second}")
    return whole == f"{plain_text(first)} {plain_text(second)}" and len(whole) <= _LONGEST_PARAGRAPH


def run_together(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Join the short paragraphs that open a statement."""
    match blocks:
        case [str(first), str(second), *rest] if _can_join(first, second):
            return run_together([f"{first} {second}", *rest])
    return tuple(blocks)


def with_conventions(statement: Sequence[Block], conventions: Sequence[str]) -> tuple[Block, ...]:
    """A statement with its conventions: before its data if all its words are there, and otherwise at the end."""
    if not conventions:
        return tuple(statement)
    said = " ".join(conventions)
    match statement:
        case [str(opening), *data] if _is_sentences(opening) and not any(isinstance(each, str) for each in data):
            return run_together([opening, said, *data])
    return (*statement, said)
