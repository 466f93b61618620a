"""Markdown and TeX maths as readable Unicode."""

import re
import unicodedata
from functools import lru_cache

from markdown_it.token import Token

from autograder.render.text.markdown import block_tokens, inline_tokens, rewrite_maths, unescape_words
from autograder.render.text.symbols import BLACKBOARD, ORDINARY, SPACED, SUBSCRIPTS, SUPERSCRIPTS

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_SILENT = re.compile(r"\\([bB]igg?[lrm]?|allowbreak|(display|text|script)style|(no)?limits|hline|middle|[!/]|rm|bf)")
_FONT = re.compile(r"\\(math[a-z]+|boldsymbol|bm|boxed|underline|underbrace|overbrace|ensuremath)")
_SIMPLE = re.compile(r"−?√?[\w.\u0300-\u036f]+|\([^()]*\)|‖[^‖]*‖|\|[^|]*\||[\U000f0000-\U000fffff]")
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303"}
_ACCENTS |= {"vec": "\u20d7", "dot": "\u0307"}
_FIXED = {r"\,": " ", r"\;": " ", r"\:": " ", "\\ ": " ", "~": " ", r"\quad": " ", r"\qquad": " ", "&": " "}
_FIXED |= {"\\\\": "; ", r"\|": "‖", r"\vert": "|", r"\lvert": "|", r"\rvert": "|", r"\mid": " | ", r"\cdot": "·"}
_FIXED |= {r"\prime": "′", r"\colon": ": ", r"\lt": " < ", r"\gt": " > ", r"\lbrace": "{", r"\rbrace": "}"}
_FIXED |= {",": ", ", ":": ": ", "=": " = ", "<": " < ", ">": " > ", "$": ""}
_BRACKETS = {"pmatrix": "()", "bmatrix": "[]", "vmatrix": "||", "cases": "{}"}
_FIRST_WORD = 0xF0000  # private-use characters stand in for `\text{...}` while the maths around it is read
_AFTER_NAME = "\x00"  # a space, unless a bracket follows: "log₂ 3", but "log₂(3)"


class _Reader:
    def __init__(self, tex: str) -> None:
        self.tokens = _TOKEN.findall(tex)[::-1]
        self.in_matrix = False

    def group(self) -> str:
        text = ""
        while self.tokens and (token := self.tokens.pop()) != "}":
            if token in "+-":
                sign = token.replace("-", "−")
                text += sign if text.rstrip()[-1:] in "([{,;=<>≈≤≥×·⟨+−⇒:" else f" {sign} "
            elif token in "^_":
                named = text.endswith(_AFTER_NAME)
                text = text.removesuffix(_AFTER_NAME) + (script := self.script(token))
                spaced = named or (script.startswith(token) and self.letter_follows())
                text += _AFTER_NAME * spaced
            else:
                piece = self.item(token)
                fraction = token.endswith("frac")
                if fraction and (text[-1:].isalnum() or text.endswith(_AFTER_NAME) or self.factor_follows()):
                    piece = f"({piece})"
                text += " " + piece if piece.endswith(_AFTER_NAME) and re.search(r"[\w)]$", text) else piece
        return text

    def letter_follows(self) -> bool:
        following = self.tokens[-1] if self.tokens else ""
        return following.isalnum() or following[1:] in ORDINARY or bool(_FONT.fullmatch(following))

    def factor_follows(self) -> bool:
        following = next((token for token in reversed(self.tokens) if token != r"\,"), "")
        is_letter = following.isalnum() or bool(_FONT.fullmatch(following))
        return is_letter or following in ("(", "^", r"\log", r"\ln", r"\sum", r"\sqrt", r"\lVert", r"\|")

    def argument(self) -> str:
        return self.item(self.tokens.pop()).strip() if self.tokens else ""

    def script(self, mark: str) -> str:
        text = self.argument().replace(_AFTER_NAME, "").replace("-", "−")
        tight = text.replace(" ", "").replace("⊤", "T")
        small = SUPERSCRIPTS if mark == "^" else SUBSCRIPTS
        if all(letter in small for letter in tight):
            return "".join(small[letter] for letter in tight)
        if text in ("*", "∗", "′", "∘"):
            return text.replace("∘", "°")
        return mark + _bracketed(text)

    def item(self, token: str) -> str:
        name = token[1:] if token.startswith("\\") else ""
        if token == "{":
            return self.group()
        if token == "&" and self.in_matrix:
            return ", "
        if token in _FIXED:
            return _FIXED[token]
        if not name:
            return token
        if name in SPACED:
            return f" {SPACED[name]} "
        if name in ORDINARY:
            return ORDINARY[name]
        if name in ("frac", "dfrac", "tfrac"):
            return f"{_bracketed(self.argument())}/{_bracketed(self.argument(), below=True)}"
        if name == "binom":
            return f"C({self.argument()}, {self.argument()})"
        if name == "sqrt":
            return self.root()
        if name in _ACCENTS:
            return unicodedata.normalize("NFC", self.argument() + _ACCENTS[name])
        if name in ("begin", "end"):
            return self.environment(opening=name == "begin")
        if name in ("left", "right"):
            return self.argument().replace(".", "")
        if name in ("phantom", "hphantom", "vphantom", "hspace", "color"):
            self.argument()
            return ""
        if name == "operatorname":
            if self.tokens[-1:] == ["*"]:
                self.tokens.pop()
            return self.argument() + _AFTER_NAME
        if _FONT.fullmatch(token):
            text = self.argument()
            return BLACKBOARD.get(text, text) if name == "mathbb" else text
        return "" if _SILENT.fullmatch(token) else name + _AFTER_NAME * name.isalpha()

    def root(self) -> str:
        degree = ""
        if self.tokens[-1:] == ["["]:
            while self.tokens and (token := self.tokens.pop()) != "]":
                degree += SUPERSCRIPTS.get(token, token.strip("["))
        return f"{degree}√{_bracketed(self.argument())}"

    def environment(self, *, opening: bool) -> str:
        name = self.argument()
        self.in_matrix = opening and name.endswith(("matrix", "array"))
        if opening and name == "array":
            self.argument()
        return _BRACKETS[name][not opening] if name in _BRACKETS else ""


def _bracketed(text: str, *, below: bool = False) -> str:
    product = below and re.match(r"[\d.]+[^\d.]", text)
    return text if _SIMPLE.fullmatch(text) and not product else f"({text})"


@lru_cache(maxsize=8192)
def plain_maths(tex: str) -> str:
    words: dict[int, str] = {}

    def stand_in(_command: str, contents: str) -> str:
        words[_FIRST_WORD + len(words)] = unescape_words(contents)
        return chr(_FIRST_WORD + len(words) - 1)

    reader = _Reader(rewrite_maths(tex, str, stand_in))
    text = reader.group()
    while reader.tokens:  # after a stray closing brace
        text += reader.group()
    text = re.sub(_AFTER_NAME + r"(?=[(\[])", "", text).replace(_AFTER_NAME, " ")
    text = text.translate(words)
    return re.sub(r" (?=[,;:)\]])|(?<=[(\[]) ", "", " ".join(text.split()))


@lru_cache(maxsize=8192)
def runs(markdown: str) -> tuple[tuple[str, bool], ...]:
    """Each stretch of inline Markdown as Unicode, and whether it is maths."""
    return tuple(map(_run, inline_tokens(markdown)))


def _run(token: Token) -> tuple[str, bool]:
    if token.type.startswith("math"):
        return plain_maths(token.content), True
    return " " if token.type.endswith("break") else token.content, False


@lru_cache(maxsize=8192)
def plain_text(markdown: str) -> str:
    """Inline Markdown and its maths as one line of readable Unicode."""
    return " ".join("".join(text for text, _ in runs(markdown)).split())


def plain_paragraphs(markdown: str) -> list[str]:
    """Each paragraph, list item and displayed formula."""
    paragraphs: list[str] = []
    bullet = ""
    for token in block_tokens(markdown):
        if token.type == "list_item_open":
            bullet = "  " * (token.level // 2) + (f"{token.info}. " if token.info else "• ")
        elif token.type == "inline":
            paragraphs.append(bullet + "".join(_run(child)[0] for child in token.children or []))
            bullet = ""
        elif token.type == "math_block":
            paragraphs.append("    " + plain_maths(token.content))
        elif token.content:
            paragraphs.append(token.content.rstrip("\n"))
    return paragraphs


@lru_cache(maxsize=8192)
def text_width(markdown: str) -> float:
    """Roughly how wide inline Markdown is when typeset, in ems."""
    return sum(map(_letter_width, plain_text(markdown)))


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW@%":
        return 1
    if letter in " iljtf.,:;'!|()[]":
        return 0.33
    if letter in SUBSCRIPTS.values() or letter in SUPERSCRIPTS.values():
        return 0.45
    return 0.78 if letter.isupper() or letter in "mw=+−<>≤≥≈×&#" else 0.53
