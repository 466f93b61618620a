"""What the probability families share: checking a distribution, and going from joint probabilities to a class."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from autograder.authoring import Cell, Expr, Hint, Like, Mistake, Work, any_of, argmax, given, literal, named
from autograder.authoring import number_text, ratio, tex, total

SUBJECT = "Probability and naive Bayes"
SMALLEST_DRAWN = Fraction(5, 1000)  # a drawn probability, so that it has few zeros to count
MOST_CLASSES = 10

NO_PRIOR = Mistake("no-prior", "You left out the prior. Weight each likelihood by how common its case is beforehand.")
JOINT_AS_POSTERIOR = Mistake(
    "joint-as-posterior", "That is the joint probability. Divide it by the total, so that the posteriors sum to 1."
)
EQUAL_PRIORS = Mistake(
    "equal-priors", "The classes need not be equally likely. Count the examples of each.", occasional=True
)


def check_distribution(name: str, probabilities: Sequence[Fraction]) -> None:
    if min(probabilities) < 0:
        raise ValueError(f"{name} has {number_text(min(probabilities))}, but a probability cannot be negative")
    if sum(probabilities) != 1:
        raise ValueError(
            f"{name} sums to {number_text(sum(probabilities, Fraction(0)))}, but must sum to 1. "
            'Write a rounded value as a fraction, such as "1/3"'
        )


def check_classes(labels: Iterable[str]) -> None:
    if not 2 <= (count := len(set(labels))) <= MOST_CLASSES:
        raise ValueError(f"a classifier needs from 2 to {MOST_CLASSES} classes, but the data has {count}")


def prior_steps(labels: Sequence[str], examples: str, cell: Callable[[str], Cell], work: Work) -> dict[str, Expr]:
    """Define `prior.C` for each class, in order of appearance. `examples` says what is counted, such as "rows"."""
    classes, priors = list(dict.fromkeys(labels)), dict[str, Expr]()
    for name in classes:
        counted = ratio(given(labels.count(name)), len(labels))
        priors[name] = work.step(
            f"prior.{name}",
            _or_the_rest(counted, priors, len(classes)),
            symbol=f"P({tex.text(name)})",
            prompt=f"Estimate the prior probability of class {literal(name)}.",
            why=f"Class {literal(name)} has {labels.count(name)} of the {len(labels)} {examples}.",
            mistakes={EQUAL_PRIORS: ratio(1, len(classes))},
            hint=f"A class's prior is its share of the {examples}.",
            cell=cell(name),
        )
    return priors


def _or_the_rest(formula: Expr, others: Mapping[str, Expr], classes: int) -> Expr:
    """The last class's probability may also be found as what the others leave of 1."""
    return any_of(formula, 1 - total(others.values())) if len(others) == classes - 1 else formula


def by_class(table: str, column: str, instruction: str) -> Callable[[str], Cell]:
    """Each class's place in one column of a table that has a row for each class."""
    return lambda name: Cell(table, "Class $c$", literal(name), column, instruction)


def posterior_steps(joints: Mapping[str, Expr], query: str, work: Work, of: str = "probabilities") -> dict[str, Expr]:
    """Define `posterior.C` for each class. `query` is TeX, and `of` says what the joints are."""
    posteriors: dict[str, Expr] = {}
    for name, joint in joints.items():
        posteriors[name] = work.step(
            f"posterior.{name}",
            _or_the_rest(joint / total(joints.values()), posteriors, len(joints)),
            symbol=rf"P({tex.text(name)} \mid {query})",
            prompt=f"Compute the posterior probability that the query has class {literal(name)}.",
            why=f"By Bayes' rule, a class's posterior is its share of the sum of the joint {of}.",
            mistakes={JOINT_AS_POSTERIOR: joint},
            hint=Hint(),
        )
    return posteriors


def most_probable(posteriors: Mapping[str, Expr]) -> Expr:
    """The class with the largest posterior. Of two classes, the first one's posterior is enough to tell."""
    first, second, *others = posteriors
    rest = {} if others else {second: named(r"\text{the rest}", 1 - posteriors[first])}
    return argmax({**posteriors, **rest})


def predict_step(ways: Sequence[Like], classes: Iterable[str], why: str, work: Work) -> None:
    """Define `predict`, which may follow from any of these ways to choose the class."""
    work.step(
        "predict",
        any_of(*ways),
        symbol=r"\text{class}",
        prompt="Which class is predicted for the query?",
        why=why,
        options=sorted(classes),
        hint="Predict the class that is most probable, given the query.",
    )
    if len(set(work.valid["predict"])) > 1 and work.asks("predict"):
        work.warn("The most probable classes tie for this query, so each of them is marked right.")
