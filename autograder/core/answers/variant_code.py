"""Compare a variant's code as a student may have typed it."""

import unicodedata

from autograder.core.answers.part_names import fold


def code_key(variant: str) -> str:
    """The code without case, width, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(variant))))
