"""Put a person's own words into Markdown or maths so that they stay words."""

import re

_MARKUP = re.compile(r"([!-/:-@\[-`{-~])")
TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{special: "\\" + special for special in "{}$&#_%"},
}


def literal(words: str) -> str:
    """Markdown that shows `words` as they are."""
    return _MARKUP.sub(r"\\\1", " ".join(words.split()))


def tex_text(words: str) -> str:
    """Maths that shows `words` as they are."""
    return r"\text{" + "".join(TEX_ESCAPES.get(letter, letter) for letter in " ".join(words.split())) + "}"


def listing(words: list[str], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
