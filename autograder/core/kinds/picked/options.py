"""Find which of a part's options a student named, however they spelt it."""

import re
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import lru_cache

from autograder.core.formula.plain import plain_number
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.phrases import NUMBER_WORDS, without_neighbours
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.reader.units import same_noun
from autograder.core.formula.reader.working import bare, members
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Box
from autograder.core.kinds.remarks import Remark
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

_QUOTES = ('""', "''", "``", "“”", "‘’", "„“", "«»", "()", "[]", "{}", "$$", "**")
_DASHES = str.maketrans(dict.fromkeys("−‐‑‒–—", "-") | dict.fromkeys("‘’", "'"))
_NUMERAL = lazy_pattern(r"[-+]? ?(?:[0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})")
_BEFORE = lazy_pattern(r"(?:the )?(?:class|label|option|choice|attribute|feature|split on|predict(?:ion)?):? ", re.I)
_AFTER = lazy_pattern(r" (?:class|label|attribute|feature)$", re.I)
_NOUNS = (
    "fig figure plot panel graph picture diagram image option choice answer letter item line step statement reason "
    "class label category cluster group model tree kernel classifier point row number attribute feature leaf"
)
_VERBS = lazy_pattern(
    r"(?:(?:it|this|the (?:query|point|new point|answer|prediction|root)|[qx]|i|we|is|it's|should|would|be|as|to|in|on"
    r"|belongs?|predict(?:s|ed)?|classif(?:y|ied)|choose|pick|select|split|use|an?|the)\b ){1,6}",
    re.IGNORECASE,
)
_LONGEST_NAME = 200  # characters, in an option with words around it
_GLOSSED = lazy_pattern(r"([^()]+)\(([^()]+)\)")
_YES, _NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")
_POSITIVE, _NEGATIVE = ("+", "positive", "pos", "plus", "+ve"), ("-", "negative", "neg", "minus", "-ve")


def options_of(step: Step) -> list[str]:
    return [str(option) for option in step.spec.get("options", ())]


def box_for(step: Step) -> Box:
    """A box with room for any one of the options."""
    return Box("small" if all(len(option) <= 16 for option in options_of(step)) else "wide")


def _tidy(text: str) -> str:
    return " ".join(fold(text).translate(_DASHES).split())


def _loose(text: str) -> str:
    """A spelling that ignores case, the joins between words, and how a number is written."""
    text = _tidy(text).casefold()
    if _NUMERAL.fullmatch(text):
        return str(Fraction(text.replace(" ", "")))
    return re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])|(?<=[^\W\d_])_(?=\d)|(?<!\d) | (?!\d)", "", text)


_SPELLINGS: tuple[Callable[[str], str], ...] = (str.strip, _tidy, lambda text: _tidy(text).casefold(), _loose)


class Options:
    """A part's options by their spellings. The closest spelling wins, so `a` and `A` can both be options."""

    def __init__(self, options: tuple[str, ...], aliases: tuple[tuple[str, str], ...]) -> None:
        self.tables: list[dict[str, str | None]] = [{} for _ in _SPELLINGS]
        for spelling, table in zip(_SPELLINGS, self.tables, strict=True):
            for option in dict.fromkeys(options):
                table[spelling(option)] = None if spelling(option) in table else option
        given = {_loose(alias): option for alias, option in aliases}
        self.aliases = _natural_aliases({_loose(option): option for option in options}) | given

    def spelled(self, text: str) -> str | None:
        """The one option that the text names, inside any quotes and stops."""
        for candidate in _peeled(text):
            for spelling, table in zip(_SPELLINGS, self.tables, strict=True):
                if (typed := spelling(candidate)) in table:
                    return table[typed]
            if typed in self.aliases:
                return self.aliases[typed]
        return None

    def named(self, text: str) -> str | None:
        """The one option that the text names, also after a label or filler words."""
        if (option := self.spelled(text)) is not None:
            return option
        try:
            *earlier, last = members(normalised(text))
        except Unreadable:
            return None
        if gloss := _GLOSSED.fullmatch(last):  # +1 (positive)
            option = self.spelled(gloss[1])
            if option is not None and option == self.spelled(gloss[2]):
                return option
        short = bare(_AFTER.sub("", last[found.end() :] if (found := _BEFORE.match(last)) else last))
        option = self.spelled(last) or self.spelled(short)
        # "Windy = Outlook" names two, though y in "y = x" is a label.
        rivals = {self.tables[-1].get(_loose(side)) for side in earlier if len(side) > 1}
        return option if rivals <= {None, option} else None


def called(text: str, step: Step) -> str | None:
    """The one option that the text names as a person would: "Figure C", "squares", "3-NN"."""
    known = spellings_of(step)
    if (option := known.named(text)) is not None or step.rules < 2 or len(text) > _LONGEST_NAME:
        return option
    try:
        *earlier, last = members(without_neighbours(normalised(text)))
    except Unreadable:
        return None
    verbs = _VERBS.match(last)
    for words in (last, *([last[verbs.end() :]] if verbs else [])):
        for name in (words, without_nouns(words, step)):
            if (
                option := known.spelled(NUMBER_WORDS.get(name.lower(), name)) or in_other_number(name, step)
            ) is not None:
                before = [*earlier, *last[: len(last) - len(words)].split()]
                rivals = {known.spelled(word) for word in before if len(word) > 1 or word in options_of(step)}
                return option if rivals <= {None, option} else None
    return None


def in_other_number(word: str, step: Step) -> str | None:
    """The one option of which a word is the plural or the singular."""
    found = [option for option in options_of(step) if same_noun(word.strip(" .\"'"), option)]
    return found[0] if len(found) == 1 and step.rules >= 2 else None


def without_nouns(text: str, step: Step) -> str:
    """Drop the words that say what the options are, as in "Figures A and C"."""
    nouns = [noun for noun in (*_NOUNS.split(), *step.spec.get("units", ())) if not in_other_number(noun, step)]

    def dropped(found: re.Match[str]) -> str:
        return "" if any(same_noun(found[1], noun) for noun in nouns) else found[0]

    return re.sub(r"\b([A-Za-z]{2,30})[.:]? ?(?:#|(?<= )|(?=[0-9(]))(?=\S)", dropped, text) if step.rules >= 2 else text


def names_a_rival(remark: Remark, chosen: Collection[str], step: Step) -> bool:
    """Whether a remark names an option that was not chosen, other than to count it or rule it out."""
    for option in set(options_of(step)) - set(chosen):
        is_figure = _NUMERAL.fullmatch(option)
        flags = re.IGNORECASE if len(option) > 1 else re.UNICODE  # the letter A is not the word "a"
        for found in re.finditer(rf"(?<![\w.+/-]){re.escape(option)}(?:e?s)?(?![\w/]|\.[0-9])", remark.words, flags):
            before, after = remark.words[: found.start()], remark.words[found.end() :]
            is_ruled_out = re.search(
                r"\b(?:not|no|than|beats|over|against|unlike)\b[^,;]*$", before[-40:], re.IGNORECASE
            )
            is_ruled_out = is_ruled_out or re.match(r" (?:is|are|does|do) ?(?:too|not|n't|wrong)\b", after)
            is_counted = re.search("[0-9] ?$", before[-2:]) or re.match(r" ?[:=(]? ?(?:has |gets )?[0-9]", after)
            is_a_value = is_figure and not re.search(r"(?:\bk ?=|class|label|and|with) ?$", before[-8:], re.IGNORECASE)
            is_a_word = option.lower() == "no" and re.match(" [a-z]", after)  # "no point is misclassified"
            if not (is_a_word or (remark.is_set_off and (is_ruled_out or is_counted or is_a_value))):
                return True
    return False


_options = lru_cache(maxsize=256)(Options)


def spellings_of(step: Step) -> Options:
    aliases = tuple((str(alias), str(option)) for alias, option in step.spec.get("aliases", {}).items())
    return _options(tuple(options_of(step)), aliases)


def _natural_aliases(options: dict[str, str]) -> dict[str, str]:
    """Other words for two classes. `options` is by loose spelling."""
    if set(options) == {"1", "0"}:
        return dict.fromkeys(_POSITIVE, options["1"]) | dict.fromkeys(_NEGATIVE, options["0"])
    for yes, no in ((_YES, _NO), ((*_POSITIVE, "1"), (*_NEGATIVE, "-1"))):
        ayes, noes = ([options[word] for word in words if word in options] for words in (yes, no))
        if len(options) == 2 and ayes and noes:
            return dict.fromkeys(yes, ayes[0]) | dict.fromkeys(no, noes[0])
    return {}


def _peeled(text: str) -> Iterator[str]:
    """The text, and then with each layer of quotes and stops taken off. An option may look like a layer."""
    text = text.strip()
    for _ in range(5):
        yield text
        if len(text) > 2 and text[0] + text[-1] in _QUOTES and text.strip(text[0]):  # $$$ is not $ in maths
            text = text[1:-1].strip()
        elif len(text) > 1 and (text[-1] in ".,;!。" or (text[-1] == ")" and "(" not in text)):
            text = text[:-1].strip()
        else:
            return


def option_text(value: Value, step: Step) -> str:
    """The option that a value stands for. A formula may give a class as a number."""
    if isinstance(value, str):
        return value
    text = plain_number(value)
    return spellings_of(step).spelled(text) or text
