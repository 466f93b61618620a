"""Sets of sets, partitions, directions and points, as students type them."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.tree import tree_of
from autograder.core.kinds import KINDS
from autograder.core.problem.model import Step
from tests.kinds.typed import SEEDED, match, part, verdict


def sets(key, **spec):
    tree = tree_of(frozenset(map(frozenset, key)))
    return Step("part", "set-of-sets", tree, [tree], tree, spec={"rules": 2, **spec}), evaluate(tree)


NUMBERS = sets([[1, 2], [1, 3]], members=[1, 2, 3, 4], size=2)
LETTERS = sets(["AB", "AC"], members=list("ABCD"), size=2)
WORDS = sets(
    [["milk", "salt and vinegar"], ["ice cream", "milk"]], members=["ice", "ice cream", "milk", "salt and vinegar"]
)
SINGLES = sets("AC", members=list("ABC"), size=1)
EMPTY = sets([], members=list("ABC"), size=3)
CLUSTERS = part("partition", "[1, 2, 1, 2, 1]", rules=2)
UNIT = part("direction", "[3/5, -4/5]", rules=2)
ANY_SCALE = part("direction", "[1/sqrt(5), 2/sqrt(5)]", rules=2, any_scale=True)
CENTRES = part("points", "[[6.3, 3], [-5, 14/3]]", rules=2)
ALL = (NUMBERS, LETTERS, WORDS, SINGLES, EMPTY, CLUSTERS, UNIT, ANY_SCALE, CENTRES)

TYPED = [
    (
        NUMBERS,
        "right",
        ["{3,1}, {2,1}", "{{1, 2}, {1, 3}}", "[[1,2],[1,3]]", "(1,2) (1,3)", "12, 13", "{12, 13}", "1 2, 1 3"],
    ),
    (
        NUMBERS,
        "right",
        ["1,2; 1,3", "1, 2\n1, 3", "L2 = {I1, I2}, {I1, I3}.", r"$\{1,2\}, \{1,3\}$", "{1,2} and {1,3}"],
    ),
    (NUMBERS, "right", ["{1,2}: 4, {1,3}: 2", "{1,2} (4), {1,3} (2)", "{1,2}, {1,3} (the others are too rare)"]),
    (NUMBERS, "wrong", ["{1, 2}", "1, 2", "{1, 2, 3}", "none", "{1,2}, {1,3}, {2,3}"]),
    (
        NUMBERS,
        "unreadable",
        ["1, 2, 1, 3", "{1,2}, 3", "{1,2} or {1,3}", "{1,2}, {1,9}", "{1,2", "{1.2}, {1.3}", ",", "{1,2}, {-1,3}"],
    ),
    (LETTERS, "right", ["AB, AC", "ca, ba", "{A,B},{A,C}", "AB:3, AC:2", "[('A', 'B'), ('A', 'C')]", "C₂ = {AB, AC}"]),
    (WORDS, "right", ["{Milk, ice  cream}, {salt and vinegar, milk}", "milk & ice cream, milk & salt and vinegar"]),
    (WORDS, "wrong", ["{milk, ice}, {salt and vinegar, milk}"]),
    (SINGLES, "right", ["A, C", "{A, C}", "{A}, {C}", "{{C}, {A}}", "A and C"]),
    (EMPTY, "right", ["none", "{}", "∅", "[]", "Empty set.", r"$\emptyset$", "C3 = {}", "no candidates"]),
    (sets([[10, 2], [3]]), "right", ["{2, 10}, {3}", "x2 x10 | x3"]),
    (
        CLUSTERS,
        "right",
        ["1 2 1 2 1", "[2, 1, 2, 1, 2]", "0,1,0,1,0", "12121", "A B A B A", "C1, C2, C1, C2, C1", "z = (1,2,1,2,1)"],
    ),
    (
        CLUSTERS,
        "right",
        ["{1,3,5}, {2,4}", "{{4, 2}, {5, 3, 1}}", "1 3 5 | 2 4", "1,3,5; 2,4", "{x1, x3, x5} and {x2, x4}"],
    ),
    (
        CLUSTERS,
        "right",
        ["C1 = {1,3,5}, C2 = {2,4}", "cluster 1: 1, 3, 5\ncluster 2: 2, 4", "1: {1,3,5}, 2: {2,4}, 3: {}"],
    ),
    (
        CLUSTERS,
        "right",
        ["1->1, 2->2, 3->1, 4->2, 5->1", "x1: A, x3: A, x5: A, x2: B, x4: B", "[1; 2; 1; 2; 1]", "μ₁ μ₂ μ₁ μ₂ μ₁"],
    ),
    (CLUSTERS, "wrong", ["1 2 1 2 2", "1 1 1 1 1", "{1,2,3,4,5}", "1 2 3 4 5", "{1,3}, {2,4}, {5}"]),
    (
        CLUSTERS,
        "unreadable",
        ["1 2 1 2", "1 2 1 2 1 2", "{1,3}, {2,4}", "{1,3,5}, {2,4,5}", "1 2 or 2 1", "1 2 1.5 2 1"],
    ),
    (UNIT, "right", ["(0.6, -0.8)", "[-3/5, 4/5]", "±(0.6, -0.8)", "v = ± [3, -4]/5", "(1/5)(-3, 4)"]),
    (UNIT, "wrong", ["(0.6, 0.8)", "(3, -4)", "(0, 0)", "(0.8, -0.6)", "(0.6, -0.8, 0)"]),
    (UNIT, "unreadable", ["(±0.6, ±0.8)"]),
    (ANY_SCALE, "right", ["(1, 2)", "(-0.5, -1)", "(0.447, 0.894)", "(0.45, 0.89)", "[1000, 2000]"]),
    (ANY_SCALE, "wrong", ["(1, -2)", "(2, 1)", "(0, 0)", "(0.001, 0.001)", "(1, 2.1)"]),
    (CENTRES, "right", ["(6.3, 3), (-5, 4.667)", "(6.3,3) (-5,14/3)", "[6.3 3; -5 4.67]", "[[6.3, 3], [-5, 14/3]]"]),
    (
        CENTRES,
        "right",
        ["μ2 = (-5, 14/3), μ1 = (6.3, 3)", "centre 1: (6.3, 3)\ncentre 2: (-5, 14/3)", "(6.3, 3) and (-5, 14/3)"],
    ),
    (CENTRES, "wrong", ["(-5, 14/3), (6.3, 3)", "m2 = (6.3, 3), m1 = (-5, 14/3)"]),
]


@pytest.mark.parametrize(("made", "wanted", "texts"), TYPED)
def test_typed_forms(made, wanted, texts):
    assert {text: verdict(text, *made) for text in texts} == dict.fromkeys(texts, wanted)


@pytest.mark.parametrize("made", ALL)
def test_the_key_reads_back_as_right_and_a_slip_as_wrong(made):
    step, value = made
    kind = KINDS[step.kind]
    assert not kind.fault(step, [value])
    assert verdict(kind.write(value, step), *made) == verdict(kind.exact(step), *made) == "right"
    assert verdict(kind.write(kind.slip(value, step), step), *made) == "wrong"


@SEEDED
@given(
    st.text(max_size=20) | st.lists(st.sampled_from([*"12350AB{}()[],;:=| \n±.", "milk", "->", "1e300"])).map("".join)
)
def test_any_text_is_marked_or_refused_with_a_sentence(text):
    for made in ALL:
        try:
            assert 0 <= match(text, *made).share <= 1
        except Unreadable as refusal:
            assert str(refusal).endswith(".")


def test_a_set_of_sets_is_a_sorted_list_of_sorted_lists_in_json():
    step, value = sets([[10, 2], [3], [2, 9]])
    assert KINDS[step.kind].to_json(value, step) == [[2, 9], [2, 10], [3]]


@pytest.mark.parametrize(
    ("made", "typed", "share"),
    [
        (NUMBERS, "{1,2}", "1/2"),
        (NUMBERS, "12, 13, 14, 23, 24, 34", "0"),
        (UNIT, "(-3, 4)", "1/2"),
        (UNIT, "(0.6, 0.8)", "0"),
    ],
)
def test_partial_shares(made, typed, share):
    assert match(typed, *made).share == Fraction(share)


def test_a_partition_earns_its_adjusted_rand_index():
    for labels in product("123", repeat=5):
        wanted = max(0, adjusted_rand_score([1, 2, 1, 2, 1], labels))
        assert float(match(" ".join(labels), *CLUSTERS).share) == pytest.approx(wanted)


@pytest.mark.parametrize("typed", ["2 1 2 1 2", "1 0 1 0 1", "B A B A B", "{2,4}, {1,3,5}", "C2 = {1,3,5}, C1 = {2,4}"])
def test_a_partition_keeps_the_students_own_numbering(typed):
    assert KINDS["partition"].read(typed, CLUSTERS[0]).value == (2, 1, 2, 1, 2)
