"""Train a naive Bayes classifier by counting, on a table or on documents, and classify a query."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, NotNegative
from autograder.authoring import Redraw, Reuse, Table, Text, Topic, Word, Work, argmax, check_distinct, given, listing
from autograder.authoring import literal, maths, named, product_of, ratio, spelling, tex
from autograder.families.probability.shared import NO_PRIOR, SMALLEST_DRAWN, SUBJECT, by_class, check_classes
from autograder.families.probability.shared import most_probable, posterior_steps, predict_step, prior_steps

NO_SMOOTHING = Mistake("no-smoothing", "That is the raw share. Smooth the counts, as the conventions say.", True)
BARE_DENOMINATOR = Mistake(
    "bare-denominator", "You smoothed the count but not the total, so the estimates would sum to more than 1.", True
)
ONE_VALUE = Mistake(
    "one-value", "The total grows once for every possible value or word, not just for the one that you count.", True
)
WHOLE_TOTAL = Mistake("whole-total", "You divided by the total of all classes. Count only within this class.", True)
REVERSED = Mistake("reversed", "That is the probability of the class given the value. Condition on the class.", True)
BY_DOCUMENTS = Mistake("by-documents", "You divided by the class's documents. Count all of its words instead.", True)
WORD_ONCE = Mistake("word-once", "A word that is repeated in the query gives a factor each time that it occurs.")

PRIORS = by_class("Priors", "$P(c)$", "Estimate the prior probability of each class.")
JOINTS = by_class("Joints", r"$P(c, \mathbf{q})$", "Compute the joint probability of each class and the query.")
MOST_ROWS, MOST_COLUMNS, MOST_QUERY_WORDS = 2000, 30, 40
MOST_LIKELIHOODS = 12  # that are asked by default, or that a solution works one by one
SMALL_VOCABULARY = 20  # every word of one has a part, and not only the query's
_WORD = re.compile(r"[^\s.,;:!?\"“”()\[\]*=#]+")


def _as_text(words: Any) -> Any:
    return " ".join(map(str, words)) if isinstance(words, list) else words


@dataclass(frozen=True)
class Factor:
    """An attribute's value in the query, or a word, with the counts that its likelihoods are estimated from."""

    name: str  # the attribute, or the word
    event: str  # TeX
    counts: Counter[str]  # by class, as are `totals`
    totals: Counter[str]
    values: int  # how many values the attribute has, or how many words the vocabulary has
    power: int = 1  # how often the query has it

    def estimate(self, label: str, smoothing: Fraction) -> Fraction:
        return (self.counts[label] + smoothing) / (self.totals[label] + smoothing * self.values)


class Data(Fields):
    story: str | None = None  # Markdown
    columns: list[Text] | None = Field(None, min_length=2, max_length=MOST_COLUMNS)
    rows: list[list[Text]] | None = Field(None, min_length=1, max_length=MOST_ROWS)
    target: Word | None = None
    documents: list[Annotated[Text, BeforeValidator(_as_text)]] | None = Field(None, max_length=MOST_ROWS)
    y: list[Text] | None = None
    query: dict[str, Text] | list[Text] | Text
    smoothing: NotNegative = Fraction(0)

    @cached_property
    def table(self) -> dict[str, list[str]]:
        """Each column by its name, with the class last."""
        names = self.columns or []
        target = names[-1] if self.target is None else _spelt(self.target, names, "a column")
        table = dict(zip(names, map(spelling.one_spelling, zip(*self.rows or (), strict=True)), strict=True))
        return {**{name: cells for name, cells in table.items() if name != target}, target: table[target]}

    @cached_property
    def labels(self) -> list[str]:
        return spelling.one_spelling(self.y or ()) if self.documents else list(self.table.values())[-1]

    @cached_property
    def values(self) -> dict[str, str]:
        """The query's value of each attribute that it gives."""
        attributes = list(self.table)[:-1]
        if isinstance(self.query, dict):
            check_distinct("the query's attribute", map(spelling.folded, self.query))
            known = {_spelt(name, attributes, "an attribute"): value for name, value in self.query.items()}
        elif len(listed := self.query if isinstance(self.query, list) else [self.query]) == len(attributes):
            known = dict(zip(attributes, listed, strict=True))
        else:
            raise ValueError(f"query needs a value for each of {listing(attributes)}, in that order")
        return {a: _spelt(known[a], self.table[a], f"a value of {a} in the table") for a in attributes if a in known}

    @cached_property
    def words(self) -> list[list[str]]:
        """The words of each document and last of the query, each spelt as it first was."""
        first: dict[str, str] = {}
        texts = (*(self.documents or ()), _as_text(self.query))
        return [[first.setdefault(spelling.folded(word), word) for word in _WORD.findall(text)] for text in texts]

    @cached_property
    def factors(self) -> list[Factor]:
        if not self.documents:
            return [
                Factor(
                    name,
                    f"{tex.text(name)} = {tex.text(value)}",
                    Counter(label for label, cell in zip(self.labels, self.table[name], strict=True) if cell == value),
                    Counter(self.labels),
                    len(set(self.table[name])),
                )
                for name, value in self.values.items()
            ]
        *documents, query = self.words
        counts: dict[str, Counter[str]] = {}
        totals: Counter[str] = Counter()
        for label, document in zip(self.labels, documents, strict=True):
            totals[label] += len(document)
            for word in document:
                counts.setdefault(word, Counter())[label] += 1
        used = dict.fromkeys([*query, *(counts if len(counts) <= SMALL_VOCABULARY else ())])
        return [Factor(w, tex.text(w), counts[w], totals, len(counts), query.count(w)) for w in used if w in counts]

    def joints(self, smoothing: Fraction) -> dict[str, Fraction]:
        return {
            label: Fraction(count, len(self.labels))
            * math.prod(each.estimate(label, smoothing) ** each.power for each in self.factors)
            for label, count in Counter(self.labels).items()
        }

    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        if self.documents and self.y and not (self.columns or self.rows or self.target):
            self._check_documents(self.documents, self.y)
        elif self.columns and self.rows and not (self.documents or self.y):
            check_distinct("the column", map(spelling.folded, self.columns))
            for number, row in enumerate(self.rows, 1):
                if len(row) != len(self.columns):
                    raise ValueError(f"row {number} has {len(row)} values but there are {len(self.columns)} columns")
        else:
            raise ValueError("give either a table (columns and rows, or csv), or documents and their classes y")
        check_classes(self.labels)
        if not any(each.power for each in self.factors):
            raise ValueError("query has no word or attribute that is in the training data")
        return self

    def _check_documents(self, documents: list[str], y: list[str]) -> None:
        if len(y) != len(documents):
            raise ValueError(f"y has {len(y)} entries but needs {len(documents)}: one for each document")
        if isinstance(self.query, dict):
            raise ValueError("with documents, query is a text")
        if [] in self.words[:-1]:
            raise ValueError(f"document {self.words.index([]) + 1} has no words")
        if len(self.words[-1]) > MOST_QUERY_WORDS:
            raise ValueError(f"query has {len(self.words[-1])} words. Use at most {MOST_QUERY_WORDS}")


def _spelt(word: str, known: list[str], what: str) -> str:
    choices = {spelling.folded(each): each for each in known}
    if spelling.folded(word) not in choices:
        raise ValueError(f"{word!r} is not {what}. Choose from: {', '.join(list(choices.values())[:30])}")
    return choices[spelling.folded(word)]


class Options(Lesson):
    form: Literal["table", "documents"] = "table"
    smoothing: NotNegative | None = None
    goal: Literal["zero-count", "prior-decides"] | None = None

    @property
    def added(self) -> Fraction:
        """The smoothing, which only an easy table goes without."""
        is_plain = self.difficulty == "easy" and self.form == "table" and self.goal != "zero-count"
        return Fraction(not is_plain) if self.smoothing is None else self.smoothing


# A story, its class column, its two classes, and each attribute's values from the first class's to the second's.
TABLES = (
    (
        "An animal shelter wants to predict whether a dog will be adopted within a month.",
        "Outcome",
        "adopted waiting",
        {"Age": "puppy adult senior", "Size": "small large", "Trained": "yes no", "Coat": "short long"},
    ),
    (
        "A ferry company wants to predict whether a crossing will sail.",
        "Crossing",
        "sails cancelled",
        {"Wind": "calm fresh gale", "Fog": "no yes", "Tide": "high low", "Season": "summer winter"},
    ),
    (
        "A forager wants to tell two look-alike mushrooms apart.",
        "Species",
        "fieldcap woodcap",
        {"Cap": "white tan brown", "Ring": "yes no", "Smell": "mild sharp", "Stem": "thick thin"},
    ),
    (
        "A gym wants to predict whether a member will renew.",
        "Member",
        "renews leaves",
        {"Visits": "daily weekly rare", "Plan": "yearly monthly", "Home": "near far", "Classes": "yes no"},
    ),
    (
        "A help desk wants to send each new ticket to the right team.",
        "Team",
        "billing repairs",
        {"Channel": "mail chat phone", "Urgent": "no yes", "Photo": "no yes", "Customer": "new old"},
    ),
)
# A story, its two classes, and words from the first class's to the second's.
TOPICS = (
    ("A mail filter must tell spam from wanted mail.", "spam wanted", "prize free offer today lunch notes"),
    ("A cinema sorts short reviews by their mood.", "positive negative", "great fun plot long slow dull"),
    ("A news site files headlines by section.", "sport politics", "goal team win race vote law"),
    ("A library shelves books by the words in their titles.", "cookery gardening", "oven soup fresh herbs soil seeds"),
)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    if options.goal == "zero-count" and not options.added:
        raise AuthorError('draw: goal = "zero-count" shows what smoothing is for. Set smoothing above 0.')
    drawn = _draw_table(dice, options) if options.form == "table" else _draw_documents(dice, options)
    data = Data.model_validate({**drawn, "smoothing": options.added})
    if any(screen(data, options, conventions)):
        raise Redraw
    return data


def _leaning(dice: Dice, values: list[str], side: int, tries: int) -> str:
    """A value, more often from the start of the list for class 0, and from its end for class 1."""
    places = [dice.integer(0, len(values) - 1) for _ in range(tries)]
    return values[max(places) if side else min(places)]


def _draw_table(dice: Dice, options: Options) -> dict[str, Any]:
    story, target, classes, described = dice.choice(TABLES)
    first, *others = described
    names = dice.shuffled([first, *dice.sample(others, options.sized(1, 2, 3))])
    values, count = [described[name].split() for name in names], options.sized(9, 11, 13)
    smaller = dice.integer(count // 3, count // 2)
    sides = dice.shuffled([(side := dice.integer(0, 1))] * smaller + [1 - side] * (count - smaller))
    labels = classes.split()
    rows = [[*(_leaning(dice, each, side, dice.integer(1, 2)) for each in values), labels[side]] for side in sides]
    if any(len({row[at] for row in rows}) < len(each) for at, each in enumerate(values)):
        raise Redraw
    query = {name: dice.choice(each) for name, each in zip(names, values, strict=True)}
    return {"story": story, "columns": [*names, target], "rows": rows, "query": query}


def _draw_documents(dice: Dice, options: Options) -> dict[str, Any]:
    story, classes, words = dice.choice(TOPICS)
    vocabulary = [words.split()[at] for at in sorted(dice.sample(range(6), options.sized(4, 5, 5)))]
    count = options.sized(4, 5, 6)
    smaller = (count - 1) // 2
    sides = dice.shuffled([(side := dice.integer(0, 1))] * smaller + [1 - side] * (count - smaller))
    documents = [[_leaning(dice, vocabulary, side, 2) for _ in range(dice.integer(2, 4))] for side in sides]
    if len({word for document in documents for word in document}) < len(vocabulary):
        raise Redraw
    commonest = Counter(word for document in documents for word in document).most_common(4)
    query = dice.sample([word for word, _ in commonest], 2)
    if options.difficulty != "easy" and options.goal != "zero-count":  # with a count of 0, the joint would be tiny
        query = dice.shuffled([*query, query[0]])
    return {"story": story, "documents": documents, "y": [classes.split()[side] for side in sides], "query": query}


def screen(data: Data, options: Options, conventions: Fields) -> Iterator[str]:
    joints, sizes = data.joints(data.smoothing), Counter(data.labels)
    best, second, *_ = sorted(joints, key=lambda label: -joints[label])
    used = [each for each in data.factors if each.power]
    if options.goal == "zero-count" and (all(data.joints(Fraction(0)).values()) or joints[best] > 4 * joints[second]):
        raise Redraw("a close contest, and a count of 0")
    if options.goal == "prior-decides" and joints[best] / sizes[best] >= joints[second] / sizes[second]:
        raise Redraw("a class that wins only because of its prior")
    if min(joints.values()) < SMALLEST_DRAWN:
        yield "joint probabilities of at least 0.005"
    if not any(data.joints(Fraction(0)).values()):
        yield "a class that the raw counts allow"
    if joints[best] < Fraction(11, 10) * joints[second]:
        yield "a clear winner"
    rows = [tuple(each.estimate(label, data.smoothing) for label in joints) for each in used]
    is_idle = len(set(rows)) < len(rows) or any(len(set(row)) == 1 for row in rows)
    estimates = Counter(each for row in rows for each in row)
    if max(estimates.values()) > 2 or estimates[Fraction(1, 2)] > 1 or estimates[Fraction(1)] or is_idle:
        yield "likelihoods that differ"


def complete(dice: Dice, data: Data, options: Options, conventions: Fields) -> dict[str, Any]:
    *attributes, _ = data.table
    return {"query": {name: dice.choice(data.table[name]) for name in attributes}, "smoothing": options.added}


def ask(data: Data, conventions: Fields) -> list[str]:
    classes, used = list(dict.fromkeys(data.labels)), [each.name for each in data.factors if each.power]
    likelihoods = [f"likelihood.{name}.{label}" for name in used for label in classes]
    likelihoods *= len(likelihoods) <= MOST_LIKELIHOODS
    return ["prior.*", *likelihoods, "joint.*", f"posterior.{classes[0]}", "predict"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    (_introduce_documents if data.documents else _introduce_table)(data, work)
    priors = prior_steps(data.labels, "documents" if data.documents else "rows", PRIORS, work)
    likelihoods = [{label: _likelihood_step(data, each, label, work) for label in priors} for each in data.factors]
    joints = {}
    for label, prior in priors.items():
        used = [(row[label], each.power) for each, row in zip(data.factors, likelihoods, strict=True) if each.power]
        factors = [each if power == 1 else each**power for each, power in used]
        mistakes: dict[Mistake, Like] = {NO_PRIOR: product_of(factors)}
        if any(power > 1 for _, power in used):
            mistakes[WORD_ONCE] = product_of([prior, *(each for each, _ in used)])
        joints[label] = work.step(
            f"joint.{label}",
            named(rf"P({tex.text(label)}) \prod_j P(q_j \mid {tex.text(label)})", product_of([prior, *factors])),
            symbol=rf"P({tex.text(label)}, \mathbf{{q}})",
            prompt=f"Compute the joint probability of class {literal(label)} and the query.",
            why="Multiply the prior by one likelihood for each "
            + ("word of the query, counting repeats." if data.documents else "attribute of the query."),
            mistakes=mistakes,
            hint=Hint(),
            cell=JOINTS(label),
        )
    ways, why = [argmax(joints)], "The posteriors share a denominator, so the largest joint probability wins."
    if any(map(work.value, joints.values())):
        ways.append(most_probable(posterior_steps(joints, r"\mathbf{q}", work)))
    else:
        work.warn("Every joint probability is 0, so there is no posterior. Set smoothing above 0.")
    predict_step(ways, priors, why, work)
    unsmoothed = [literal(label) for label, joint in data.joints(Fraction(0)).items() if not joint]
    if unsmoothed and data.smoothing:
        work.explain(
            f"Without smoothing, a count of 0 would have ruled out {listing(unsmoothed)}, whatever the rest of the "
            "query said."
        )


def _state_smoothing(data: Data, counted: str, work: Work) -> None:
    added = f"add {maths(data.smoothing)} to the count of {counted} in every class. Do not smooth the priors."
    work.state(f"Smooth the likelihoods: {added}" if data.smoothing else "Use the raw counts, with no smoothing.")


def _numbered(header: list[str], rows: list[list[str]]) -> Table:
    lines = tuple((str(number), *map(literal, row)) for number, row in enumerate(rows, 1))
    return Table(tuple(map(literal, header)), lines, "r" + "l" * (len(header) - 1))


def _introduce_table(data: Data, work: Work) -> None:
    query = listing([f"{literal(name)} is {literal(value)}" for name, value in data.values.items()])
    work.say(
        data.story or "Each row of the table below is a training example.",
        f"Train a naive Bayes classifier to predict {literal(list(data.table)[-1])}. "
        rf"Then classify the query $\mathbf{{q}}$, in which {query}.",
        _numbered(["Row", *(data.columns or ())], data.rows or []),
    )
    _state_smoothing(data, "every value of an attribute", work)
    if data.smoothing:
        work.state("An attribute's possible values are those in the table.")
    if len(data.values) < len(data.table) - 1:
        work.state("Leave out any attribute that the query does not give.")


def _introduce_documents(data: Data, work: Work) -> None:
    work.say(
        data.story or "Each document below is labelled with its class.",
        "Train a multinomial naive Bayes classifier on these documents. "
        rf"Then classify the query $\mathbf{{q}}$: “{literal(_as_text(data.query))}”.",
        _numbered(["Document", "Words", "Class"], list(map(list, zip(data.documents or (), data.labels, strict=True)))),
    )
    work.state("Every occurrence of a word counts. The vocabulary is the set of words in the training documents.")
    work.state("A document's likelihood is the product of its words' likelihoods, with no multinomial coefficient.")
    texts = (*(data.documents or ()), _as_text(data.query))
    if [text.split() for text in texts] != data.words:
        work.state("Ignore capitals and punctuation.")
    if sum(each.power for each in data.factors) < len(data.words[-1]):
        work.state("Ignore any word of the query that is not in the vocabulary.")
    _state_smoothing(data, "every word of the vocabulary", work)


def _likelihood_step(data: Data, factor: Factor, label: str, work: Work) -> Expr:
    added, count, size = data.smoothing, given(factor.counts[label]), given(factor.totals[label])

    def estimate(total: Like) -> Expr:
        extra = given(factor.values) if added == 1 else added * given(factor.values)
        return ratio(count + added, total + extra) if added else ratio(count, total)

    mistakes: dict[Mistake, Like] = {WHOLE_TOTAL: estimate(factor.totals.total())}
    if added:
        mistakes |= {NO_SMOOTHING: count / size, BARE_DENOMINATOR: (count + added) / size}
        mistakes[ONE_VALUE] = (count + added) / (size + added)
    if data.documents:
        mistakes[BY_DOCUMENTS] = estimate(data.labels.count(label))
        why = f"Class {literal(label)} has {factor.totals[label]} words in all, and “{literal(factor.name)}” "
        why += f"accounts for {factor.counts[label]}."
        why += f" The vocabulary has {factor.values} words." * bool(added)
        hint = "Count this word in the class's documents, and count all the words in them."
    else:
        if not added:
            mistakes[REVERSED] = count / factor.counts.total()
        why = f"Class {literal(label)} has {factor.totals[label]} rows, and ${factor.event}$ "
        why += f"in {factor.counts[label]} of them."
        why += f" {literal(factor.name)} has {factor.values} possible values." * bool(added)
        hint = "Look only at the rows of this class, and count those that have the query's value."
    symbol = rf"P({factor.event} \mid {tex.text(label)})"
    return work.step(
        f"likelihood.{factor.name}.{label}",
        estimate(size),
        symbol=symbol,
        prompt=f"Estimate ${symbol}$.",
        why=why,
        mistakes=mistakes,
        in_full=sum(bool(each.power) for each in data.factors) * len(factor.totals) <= MOST_LIKELIHOODS,
        hint=hint + " Smoothing adds to every count, so the total grows by all that was added." * bool(added),
        cell=Cell(
            "Likelihoods",
            "Likelihood",
            rf"$P({factor.event} \mid c)$",
            f"$c = {tex.text(label)}$",
            "Estimate each likelihood for each class $c$.",
        ),
    )


TOPIC = Topic(SUBJECT, "Naive Bayes", "Estimate probabilities by counting, smooth them, and classify.", order=1030)
REUSE = Reuse("Use {data}.", complete, screen)
FAMILY = Family("Naive Bayes", Data, Fields, Options, draw, solve, ask, topic=TOPIC, reuse=REUSE)
