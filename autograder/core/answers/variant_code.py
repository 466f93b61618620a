"""A variant's code as a student may have typed it. The Gradescope bundle carries this file."""

import unicodedata

from autograder.core.answers.part_names import fold


def code_key(variant: str) -> str:
    """Without case, width, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(variant))))
