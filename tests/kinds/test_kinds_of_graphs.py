"""Paths and factorisations."""

from itertools import permutations, product

import numpy as np
import pytest

from autograder.authoring import Undefined, algorithms, argmax
from autograder.core.formula.evaluate import evaluate
from autograder.core.kinds import KINDS
from tests.kinds.typed import match, part, verdict

PATH = part("sequence", ["healthy", "healthy", "fever"], options=["healthy", "fever"], rules=2)
COLLIDER = part("factorisation", "P(A) P(B) P(C | A, B)", options=list("ABC"), rules=2)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((text, "right") for text in ("Healthy -> Healthy -> Fever", "healthy healthy fever", "H, H, F", "hhf")),
        *((text, "right") for text in ("[healthy, healthy, fever]", '["healthy", "healthy", "fever"]', "H→H→F")),
        *((text, "right") for text in ("path = (H, H, F)", "H-H-F", "healthy, healthy, then fever.", r"H \to H \to F")),
        *((text, "right") for text in ("s3 = F, s2 = H, s1 = H", "1: H, 2: H, 3: F", "H, H, F (by tracing back)")),
        *((text, "wrong") for text in ("F, H, H", "H, F", "H H F F", "s1 = F, s2 = H, s3 = H", "none")),
        *((text, "unreadable") for text in ("H, H, F or H, F, F", "H, H, ill", "F <- H <- H", "HHF (HFF)", "idk")),
    ],
)
def test_a_path_is_read_as_people_write_it(typed, expected):
    assert verdict(typed, *PATH) == expected


def test_an_initial_stands_for_an_option_only_if_it_is_unambiguous():
    made = part("sequence", ["cold", "very hot", "cool"], options=["cold", "cool", "very hot"], rules=2)
    assert [verdict(text, *made) for text in ("cold very hot cool", "cold, v, cool", "c, v, c")] == [
        *("right", "right", "unreadable")
    ]
    assert KINDS["sequence"].to_json(made[1], made[0]) == ["cold", "very hot", "cool"]


def test_a_sequence_of_numbers():
    made = part("sequence", "[3, 1, 12]", rules=2)
    assert {verdict(text, *made) for text in ("3 -> 1 -> 12", "3,1,12", "(3 1 12)", "3-1-12")} == {"right"}
    assert {verdict(text, *made) for text in ("1, 3, 12", "3112")} == {"wrong"}
    assert KINDS["sequence"].to_json(made[1], made[0]) == [3, 1, 12]


def test_tracing_back_gives_every_tie_and_no_mixture_of_two():
    tie = argmax({"a": 1, "b": 1})
    assert set(evaluate(algorithms.trace_back(tie, [{"a": "b", "b": "a"}]).tree).values) == {("b", "a"), ("a", "b")}
    with pytest.raises(Undefined, match="tie"):
        evaluate(algorithms.trace_back(tie, [{"a": tie, "b": tie}] * 30).tree)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *(
            (text, "right")
            for text in ("P(C|B,A)P(B)P(A)", "p(a) * p(b) * p(c | ab)", "Pr[A]·Pr[B]·Pr[C given A and B]")
        ),
        *((text, "right") for text in (r"$P(A, B, C) = P(A)\,P(B) \cdot P(C \mid A, B)$", "P(A) x P(B) x P(C|A B).")),
        *((text, "wrong") for text in ("P(A)P(B)P(C|A)P(C|B)", "P(A)P(B|A)P(C|A,B)", "P(A)P(B)", "P(A,B,C)")),
        *((text, "unreadable") for text in ("P(A) + P(B)", "P(A)P(Z)", "P(A|)", "A B C", "P(A)(B|A)", "P(A|B|C)", "")),
    ],
)
def test_a_factorisation_is_read_as_people_write_it(typed, expected):
    assert verdict(typed, *COLLIDER) == expected


def test_the_chain_rule_is_told_to_use_the_graph():
    assert "every distribution" in match("P(A) P(B|A) P(C|A,B)", *COLLIDER).note


def test_two_products_match_exactly_when_they_are_equal_on_a_random_distribution():
    joint = np.random.default_rng(0).dirichlet(np.ones(8)).reshape(2, 2, 2)

    def marginal(names):
        return joint.sum(axis=tuple(axis for axis, name in enumerate("ABC") if name not in names), keepdims=True)

    products = {}
    for (a, b, c), (ab, ac, bc) in product(permutations("ABC"), product((0, 1), repeat=3)):
        factors = sorted([(a, ""), (b, a * ab), (c, "".join(sorted(a * ac + b * bc)))])
        text = "".join(f"P({name}|{given})" if given else f"P({name})" for name, given in factors)
        first, second, third = (marginal(name + given) / marginal(given) for name, given in factors)
        products[text] = first * second * third
    assert len(products) == 25
    for one, other in product(products, repeat=2):
        made = part("factorisation", other, options=list("ABC"))
        assert match(one, *made).right == np.allclose(products[one], products[other])
