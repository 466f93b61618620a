from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.bank import load_problem
from autograder.bank.source import source_of
from autograder.core.errors import InputError
from autograder.core.formula.algorithms.id3 import Rows, decision_of
from tests.families.oracles.id3_tree import every_tree, prediction, text
from tests.families.trees.marks import marked, statuses
from tests.marks import values_of

KEY = "Outlook(sunny: Humidity(high: No, normal: Yes), overcast: Yes, rain: Windy(false: Yes, true: No))"
XOR = {"columns": ["A", "B", "Y"], "rows": [[0, 0, "n"], [0, 1, "y"], [1, 0, "y"], [1, 1, "n"]]}


def fixed(data, criterion="gain"):
    return source_of({"family": "id3-tree", "data": data, "conventions": {"criterion": criterion}}, "test").issue()


@pytest.fixture(scope="module")
def weather():
    return load_problem("ucla-weather-tree").issue()


def test_the_weather_table_gives_the_published_tree(weather):
    assert values_of(weather) == {"root": "Outlook", "tree": KEY, "predict": "No"}
    assert not weather.warnings


@pytest.mark.parametrize(
    "typed",
    [
        KEY.upper().replace(" ", ""),
        "outlook ( rain : windy(true:no,false:yes), overcast : yes , sunny : humidity(normal:yes,high:no), ).",
        KEY.replace(":", " ->").replace("(", "[").replace(")", "]").replace(",", ";"),
        KEY.replace(":", " →").replace("sunny", "“sunny”").replace("Humidity", "'Humidity'"),
        KEY.replace(":", "=").replace("sunny", "Outlook=sunny"),
        KEY.replace(", ", "\n  "),
        f"`{KEY}`",
        f"tree = {KEY}",
    ],
)
def test_a_tree_is_read_however_it_is_spaced_cased_or_ordered(weather, typed):
    part = marked(weather, tree=typed)["tree"]
    assert (part.status, part.read_as) == ("correct", KEY)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (KEY.replace("true: No", "true: Yes"), "On the branch Outlook = rain, then Windy = true, your leaf"),
        (KEY.replace("Humidity(high: No, normal: Yes)", "No"), "On the branch Outlook = sunny, your tree stops"),
        (KEY.replace("Humidity(high: No, normal", "Windy(true: No, false"), "On the branch Outlook = sunny, Windy is"),
        (KEY.replace("cast: Yes", "cast: Windy(true: Yes)"), "On the branch Outlook = overcast, your tree splits on"),
        (KEY.replace("overcast: Yes, ", ""), "At the root, your split on Outlook has no branch for overcast."),
    ],
)
def test_feedback_says_where_in_the_students_tree_the_first_fault_is_and_not_what_belongs_there(weather, typed, said):
    feedback = marked(weather, tree=typed)["tree"].feedback
    assert feedback.startswith(said)
    assert not any(word in feedback for word in ("Humidity", "Yes", "No"))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (KEY[:-1], "never closed"),
        (KEY + ")", "brackets pair up"),
        (KEY.replace("overcast", "foggy"), "value of Outlook"),
        (KEY.replace("overcast", "sunny"), "two branches"),
        (KEY.replace("high: No", "high: Maybe"), "A class"),
        (KEY.replace("high: No", "high: No or Yes"), "A class"),
        ("Outlook", "A class"),
        ("Outlook()", "value of Outlook"),
        ("Outlook(sunny:" * 100, "too deep"),
        ("Outlook" * 5000, "too long"),
    ],
    ids=range(10),
)
def test_what_is_not_a_tree_is_unreadable_with_a_reason(weather, typed, said):
    part = marked(weather, tree=typed)["tree"]
    assert part.status == "unreadable"
    assert said in part.feedback


@pytest.mark.parametrize(
    ("typed", "share", "mistake"),
    [
        (KEY.replace("high: No", "high: Yes"), Fraction(7, 8), None),
        (KEY.replace(" overcast: Yes,", ""), Fraction(7, 8), None),
        (KEY.replace("overcast: Yes", "overcast: Windy(true: Yes, false: Yes)"), Fraction(7, 8), None),
        (KEY.replace("Windy(false: Yes, true: No)", "Yes"), Fraction(5, 8), None),
        ("Outlook(sunny: No, overcast: Yes, rain: Yes)", Fraction(2, 8), "stopped-early"),
        ("Yes", 0, None),
    ],
)
def test_credit_is_by_node(weather, typed, share, mistake):
    part = marked(weather, tree=typed)["tree"]
    assert (part.status, part.score / part.max_score, part.mistake) == ("incorrect", share, mistake)


def test_the_prediction_follows_from_the_students_own_tree(weather):
    tree = KEY.replace("high: No", "high: Yes")
    assert statuses(weather, tree=tree, predict="Yes") == ["incorrect", "follow_through"]
    assert statuses(weather, tree=KEY, predict="Yes") == ["correct", "incorrect"]


def test_the_tree_follows_from_a_wrong_root(weather):
    tree = str(Rows.of(weather.parts[1].spec["table"], "gain").grown("Windy"))
    assert statuses(weather, root="Windy", tree=tree) == ["incorrect", "follow_through"]
    assert statuses(weather, root="Humidity", tree=tree) == ["incorrect", "incorrect"]


def test_a_split_of_no_gain_is_still_made_and_either_root_is_right():
    problem = fixed(XOR)
    assert statuses(problem, root="B", tree="B(0: A(0: n, 1: y), 1: A(0: y, 1: n))") == ["correct"] * 2
    assert statuses(problem, tree="y") == ["incorrect"]
    assert problem.warnings


def test_a_branch_with_no_rows_takes_its_parents_majority_or_is_left_out():
    rows = [list(row) for row in ("apy", "apy", "aqn", "brn", "bpn", "bpn", "bpn", "bpn", "bqn")]
    problem = fixed({"columns": ["A", "B", "Y"], "rows": rows, "query": {"a": "A", "B": "r"}})
    assert values_of(problem) == {"root": "A", "tree": "A(a: B(p: y, q: n, r: y), b: n)", "predict": "y"}
    assert statuses(problem, tree="A(a: B(p: y, q: n), b: n)", predict="y") == ["correct"] * 2
    assert statuses(problem, tree="A(a: B(p: y, q: n, r: n), b: n)", predict="n") == ["incorrect", "follow_through"]


AWKWARD = ["<=30", "<", "31...40", "$", "$$", "a, b", "x (big)", "1:2", 'say "hi"', "C#", "-", "->", "1 2", "12", ")"]


def test_words_may_hold_any_symbol_with_or_without_quotes():
    classes = [["yes (sure)", "no, never", "yes"][index % 3] for index in range(len(AWKWARD))]
    pairs = list(zip(AWKWARD, classes, strict=True))
    problem = fixed({"columns": ["Age (years)", "Buys?"], "rows": list(map(list, pairs))})
    key = values_of(problem)["tree"]
    assert {value: leaf.word for value, leaf in decision_of(key).branches.items()} == dict(pairs)
    bare = f"age (years)({', '.join(f'{value}: {leaf}' for value, leaf in reversed(pairs))})"
    for typed in (key, bare, bare.replace("<=", "≤")):
        assert statuses(problem, tree=typed) == ["correct"]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(st.tuples(*map(st.sampled_from, ("abc", "pq", "uv", "yn"))), min_size=4, max_size=7),
    st.sampled_from(["gain", "gain-ratio", "gini"]),
)
def test_exactly_the_trees_and_predictions_of_some_tie_break_are_right(rows, criterion):
    query = dict(zip("ABC", (rows[0][0], rows[1][1], rows[2][2]), strict=True))
    data = {"columns": list("ABCY"), "rows": list(map(list, rows)), "query": query}
    trees = every_tree(data, criterion)
    assume(not isinstance(trees[0], str))
    problem, valid = fixed(data, criterion), set(map(text, trees))
    for tree in sorted(valid)[:8]:
        flips = [tree[:at] + new + tree[at + 1 :] for at, new in product(range(len(tree)), "yn") if tree[at] in "yn"]
        for typed in flips:
            assert (statuses(problem, tree=typed) == ["correct"]) == (typed in valid), typed
    for name in "yn":
        assert (statuses(problem, predict=name) == ["correct"]) == (name in {prediction(t, query) for t in trees})


def test_the_goal_of_an_impure_leaf_is_met():
    for seed in range(5):
        rows = load_problem("id3-tree-impure").issue(seed).data["rows"]
        assert len({tuple(row) for row in rows}) > len({tuple(row[:-1]) for row in rows})


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"query": {"A": 0}}, "no value for B"),
        ({"query": {"A": 0, "B": 7}}, "not a value of B"),
        ({"query": {"A": 0, "B": 0, "Z": 0}}, "not an attribute"),
        ({"query": {"A": 0, "B": 0}, "where": {"A": 1}}, "different values for A"),
        ({"rows": [[0, 0, "y"], [0, 1, "y"]]}, "no tree to grow"),
    ],
)
def test_bad_data_is_a_clear_error(change, said):
    with pytest.raises(InputError, match=said):
        fixed(XOR | change)
