"""TeX maths as MathML that browsers draw without a script."""

import html
import re
import unicodedata
from functools import lru_cache
from operator import add
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from autograder.render.text.glyphs import unicode_maths
from autograder.render.text.markdown import rewrite_maths, unescape_words
from autograder.render.text.plain import plain_maths

# Only these attributes are written out, so `\href` and `\style` can add no link and load nothing.
_ATTRIBUTE = re.compile(
    "accent(under)?|columnalign|(column|row)lines|displaystyle|fence|form|largeop|linethickness|[lr]space|mathvariant"
    "|(max|min)size|movablelimits|scriptlevel|stretchy|symmetric|width|height|depth|notation"
)
_ALPHABETS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "double-struck": "DOUBLE-STRUCK", "script": "SCRIPT"}
_STAND_IN = re.compile(r"WORDS(\d+)W")
# A number that is no part of a name or a length, and no script without braces.
_NUMBER = re.compile(r"(?<![\w.^\\])([0-9]+(?:\.[0-9]+)?)(?![\w.])")
_BLANK = "7373"  # begins the numeral that stands in for one
_BOLD_DIGITS = str.maketrans("0123456789", "𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗")
_BLANKED = re.compile(rf"(?<=<mn>)(?:{_BLANK}|{_BLANK.translate(_BOLD_DIGITS)})(\d{{4}})(?=</mn>)")
_RESPELT = [
    (re.compile(r"\\(begin|end)\{(aligned|split|align)\}"), r"\\\1{align*}"),
    (re.compile(r"\\(begin|end)\{(gathered|gather\*?)\}"), r"\\\1{matrix}"),
    (re.compile(r"\\(begin|end)\{equation\*?\}|\\allowbreak(?![a-zA-Z])"), " "),
    (re.compile(r"(?<!\\)%"), r"\\%"),
    (re.compile(r"\\[lr]Vert(?![a-zA-Z])"), r"\\|"),
]
_FUNCTION = re.compile(r"log|ln|exp|sin|cos|tan|tanh|sign|sgn|max|min|det|arg|argmax|argmin")
_BEFORE_A_SIGN = frozenset("([{⟨,;=<>≤≥≈≠×·⋅+−⇒:←→∈")
_SCRIPTS = {"msub": 1, "msup": 1, "msubsup": 2}  # how many children follow the base
_OPENING, _CLOSING = frozenset("([{⟨⌊⌈"), frozenset(")]}⟩⌋⌉")
_THIN_SPACE = '<mspace width="0.17em"></mspace>'
_unescaped = lru_cache(maxsize=4096)(html.unescape)


def _text(element: Element) -> str:
    return _unescaped(element.text or "")


def _styled(letter: str, alphabet: str) -> str:
    """Find a letter in one of Unicode's mathematical alphabets, since browsers ignore `mathvariant`."""
    name = re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _is_function(element: Element) -> bool:
    base = element[0] if element.tag in ("msub", "msup") and len(element) else element
    return base.tag == "mi" and bool(_FUNCTION.fullmatch(_text(base)))


def _group(children: list[Element]) -> Element:
    row = Element("mrow")
    row.extend(children)
    return row


def _is_stretchy(element: Element, brackets: frozenset[str]) -> bool:
    return element.tag == "mo" and _text(element) in brackets and element.get("stretchy") != "false"


def _is_opening_bar(element: Element) -> bool:
    return _text(element) in ("|", "‖") and element.get("form") == "prefix"


def _paired(children: list[Element]) -> list[Element]:
    """Each pair of stretchy brackets as one group, so that the two match and a script belongs to the whole."""
    done: list[Element] = []
    opened: list[int] = []
    for child in children:
        has_script = child.tag in _SCRIPTS and len(child) == _SCRIPTS[child.tag] + 1
        base = child[0] if has_script else child
        if _is_stretchy(child, _OPENING):
            opened.append(len(done))
        elif _is_stretchy(base, _CLOSING) and (opened or has_script):
            start = opened.pop() if opened else len(done)
            if not has_script and start == 0 and child is children[-1]:
                return [*done, child]
            # Where the line may break between the brackets, the empty <mi> stands in for what they hold.
            group = _group([*(done[start:] or [Element("mi")]), base])
            del done[start:]
            if has_script:
                child[0] = group
            done.append(child if has_script else group)
            continue
        done.append(child)
    return done


def _row(children: list[Element], words: list[str], *, continues: bool = False) -> str:
    """Siblings, with the spacing that TeX gives to signs and function names and a browser does not."""
    written = []
    previous: Element | None = None
    for child in _paired(children):
        if child.tag == "mo" and _text(child) in ("−", "+", "±"):
            if previous is None:
                child.set("form", "infix" if continues else "prefix")
            elif previous.tag == "mo" and (_text(previous) in _BEFORE_A_SIGN or _is_opening_bar(previous)):
                child.set("form", "prefix")
        neighbours = () if previous is None or "mo" in (child.tag, previous.tag) else (previous, child)
        if any(map(_is_function, neighbours)):
            written.append(_THIN_SPACE)
        written.append(_write(child, words))
        previous = previous if child.tag == "mspace" or _text(child).isspace() else child
    return "".join(written)


def _write(element: Element, words: list[str]) -> str:
    tag, text = element.tag, _text(element)
    attributes = {name: value for name, value in element.attrib.items() if _ATTRIBUTE.fullmatch(name)}
    if tag == "mtext":
        text = _STAND_IN.sub(lambda found: words[int(found[1])], text).replace(" ", "\u00a0")
    elif alphabet := _ALPHABETS.get(attributes.get("mathvariant", "")):
        text = "".join(_styled(letter, alphabet) for letter in text)
        del attributes["mathvariant"]
    if text == ":" and tag != "mtext":
        tag, attributes = "mo", {"lspace": "0.2em", "rspace": "0.3em"}
    elif text in ("|", "‖", "/", "∂", "∇") and tag in ("mo", "mi"):
        tag = "mo"
        attributes = {
            "stretchy": "true" if "form" in attributes else "false",
            **attributes,
            "lspace": "0",
            "rspace": "0",
        }
    if tag in _SCRIPTS and len(element) > _SCRIPTS[tag] + 1:  # latex2mathml leaves a matrix and its brackets loose
        element[: -_SCRIPTS[tag]] = [_group(element[: -_SCRIPTS[tag]])]
    if tag in ("mrow", "mstyle", "mtd", "msqrt"):
        inside = _row(list(element), words)
    else:
        inside = "".join(_write(child, words) for child in element)
    written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{html.escape(text)}{inside}</{tag}>"


@lru_cache(maxsize=8192)
def mathml(tex: str, attributes: str = "", *, continues: bool = False) -> str:
    """Convert TeX to one <math> element. With `continues`, a leading sign joins it to the element before.

    A class's formulas differ mostly in their numbers, so each is converted once with blanks, and then filled in.
    """
    pieces = _NUMBER.split(tex)
    numbers = pieces[1::2]
    if not numbers or not (blanked := _with_blanks(tuple(pieces[::2]), continues)):
        return f"<math{attributes}>{_converted(tex, continues)}</math>"
    bold = [number.translate(_BOLD_DIGITS) for number in numbers] if "{b[" in blanked else ()
    return f"<math{attributes}>{blanked.format(n=numbers, b=bold)}</math>"


@lru_cache(maxsize=8192)
def _with_blanks(between: tuple[str, ...], continues: bool) -> str:
    """A format string for the maths with any numbers `between` these pieces; none if one would not stand whole."""
    if _BLANK in unicodedata.normalize("NFKC", "".join(between)):
        return ""
    stand_ins = [f"{_BLANK}{index:04}" for index in range(len(between) - 1)]
    converted = _converted("".join(map(add, between, [*stand_ins, ""])), continues)
    if sorted(map(int, _BLANKED.findall(converted))) != list(range(len(stand_ins))):
        return ""
    escaped = converted.replace("{", "{{").replace("}", "}}")
    return _BLANKED.sub(lambda found: f"{{{'n' if found[1].isascii() else 'b'}[{int(found[1])}]}}", escaped)


def _converted(tex: str, continues: bool) -> str:
    words: list[str] = []

    def respell(part: str) -> str:
        for pattern, replacement in _RESPELT:
            part = pattern.sub(replacement, part)
        return unicode_maths(part, keep_others=True)

    def stand_in(command: str, contents: str) -> str:
        words.append(unescape_words(contents))
        return f"\\{command}{{WORDS{len(words) - 1}W}}"

    try:
        root = convert_to_element(rewrite_maths(tex, respell, stand_in))
        return _row([child for row in root for child in row], words, continues=continues)
    except Exception:  # latex2mathml's errors share no base class
        return f"<mtext>{html.escape(plain_maths(tex))}</mtext>"


@lru_cache(maxsize=8192)
def breakable(tex: str, *, large: bool = False) -> str:
    r"""A <math> element for each stretch between `\allowbreak`s, since a browser never breaks inside one."""
    chunks = [chunk for chunk in re.split(r"\\allowbreak(?![a-zA-Z])", tex) if chunk.strip()]
    written = []
    for index, chunk in enumerate(chunks):
        ends_open = index > 0 and re.search(r"([-+=,(]|\\cdot|\\times|\\approx|\\[ ,;])\s*$", chunks[index - 1])
        # The empty group keeps the space around an operator that ends a chunk.
        closed = chunk + "{}" * (index < len(chunks) - 1)
        written.append(mathml(closed, ' displaystyle="true"' * large, continues=index > 0 and not ends_open))
    return "<wbr>".join(written)
