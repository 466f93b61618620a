import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.figure import Figure
from tests.families.checks import assert_the_oracle_agrees, expected_by_oracle
from tests.families.variants import problem
from tests.marks import statuses_and_mistakes

CHAIN = {
    "transitions": [["A", "go", "end", 1, 4], ["B", "go", "A", 1, 0], ["B", "stay", "B", 1, 1]],
    "discount": 0.5,
    "sweeps": 1,
}
GRID = {"grid": [". . . 1", ". # . -1", ". . . ."], "noise": 0.2, "discount": 0.9, "sweeps": 2}
WALK = {
    "actions": ["left", "right"],
    "q": {"B": [6, 2]},
    "moves": [["A", "right", 1, "B"], ["B", "right", 10, "end"]],
    "terminal": "end",
    "rate": 0.5,
    "discount": 0.5,
}


@pytest.mark.parametrize(
    ("sweep", "right", "wrong", "mistake"),
    [("synchronous", "1.5", "2.625", "this-sweep"), ("in-place", "2.625", "1.5", "last-sweep")],
)
def test_each_sweep_is_the_others_mistake(sweep, right, wrong, mistake):
    rows = [["A", "go", "end", 0.5, 3], ["A", "go", "end", 0.5, 6]]
    rows += [["B", "go", "A", 0.5, 1], ["B", "go", "end", 0.5, 2]]
    solved = problem("value-iteration", data=CHAIN | {"transitions": rows}, conventions={"sweep": sweep})
    assert key_answers(solved)["value.1.B"] == right
    assert statuses_and_mistakes(solved, {"value.1.A": "4.5", "value.1.B": wrong})[1] == ("incorrect", mistake)


def test_either_tied_action_is_right():
    solved = problem("value-iteration", data=CHAIN, conventions={"sweep": "in-place"})
    assert [statuses_and_mistakes(solved, {"policy.B": each}) for each in ("go", "stay")] == [[("correct", None)]] * 2


@pytest.mark.parametrize(("reward", "first", "second"), [("move", 0.8, 0.872), ("state", 0.72, 0.7848)])
def test_the_square_beside_the_exit_by_hand(reward, first, second):
    key = key_answers(problem("value-iteration", data=GRID, conventions={"reward": reward}))
    assert [float(key[f"value.{sweep}.C"]) for sweep in (1, 2)] == pytest.approx([first, second], abs=5e-4)


@pytest.mark.parametrize(
    ("rule", "right", "wrong", "mistake"),
    [("q-learning", "2", "1", "action-taken"), ("sarsa", "1", "2", "best-action")],
)
def test_each_rule_is_the_others_mistake(rule, right, wrong, mistake):
    solved = problem("q-learning", data=WALK, conventions={"rule": rule})
    assert key_answers(solved)["q.1"] == right
    assert statuses_and_mistakes(solved, {"q.1": wrong, "q.2": "6"})[0] == ("incorrect", mistake)


@pytest.mark.parametrize("q", [{"B": {"left": 6, "right": 2}}, [["B", "left", 6], ["B", "right", 2]]])
def test_the_starting_table_may_be_written_in_other_ways(q):
    assert problem("q-learning", data=WALK | {"q": q}) == problem("q-learning", data=WALK)


def test_sarsa_leaves_out_a_last_move_whose_next_action_is_unknown():
    solved = problem("q-learning", data=WALK | {"terminal": []}, ask=["q.*"], conventions={"rule": "sarsa"})
    assert key_answers(solved) == {"q.1": "1"}
    assert "move 2 is left out" in " ".join(solved.stated)


@pytest.mark.parametrize(
    ("family", "data", "conventions"),
    [
        ("value-iteration", CHAIN | {"discount": 1, "sweeps": 30, "initial": {"B": -3}}, {}),
        ("value-iteration", {"transitions": [[1, 1, 1, "1/3", 2], [1, 1, 1, "2/3", 0]], "discount": 0}, {}),
        ("value-iteration", GRID | {"step_reward": -0.04}, {"sweep": "in-place"}),
        ("q-learning", WALK | {"q": 0, "rate": 1, "discount": 1, "moves": [[1, "left", -2, 1]] * 40}, {}),
        ("q-learning", WALK | {"moves": [["A", "left", 1, "B", "left"], ["A", "left", 1, "end"]]}, {"rule": "sarsa"}),
    ],
)
def test_edge_cases_agree_with_the_oracle(family, data, conventions):
    solved = problem(family, data=data, ask=["*"], conventions=conventions)
    assert_the_oracle_agrees(solved, 1e-9, 1e-12)
    assert {part.status for part in mark_problem(solved, key_answers(solved)).parts} == {"correct"}


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("value-iteration", CHAIN | {"transitions": [["A", "go", "A", 0.9, 1]]}, "sum to 0.9"),
        ("value-iteration", CHAIN | {"transitions": [["A", "go", "a", 1, 1]]}, "both as 'A' and as 'a'"),
        ("value-iteration", CHAIN | {"transitions": [["A", "go", 1]]}, "next state, probability, reward"),
        ("value-iteration", CHAIN | {"discount": 1.5}, "from 0 to 1"),
        ("value-iteration", CHAIN | {"initial": {"end": 1}}, "states with actions are A and B"),
        ("value-iteration", CHAIN | GRID, "either transitions or a grid"),
        ("value-iteration", GRID | {"grid": [". .", "."]}, "row 2 of the grid"),
        ("value-iteration", GRID | {"grid": ["..1x"]}, "with spaces between"),
        ("value-iteration", GRID | {"sweeps": 30}, "Use fewer"),
        ("q-learning", WALK | {"moves": [["A", "up", 0, "B"]]}, "the actions are left and right"),
        ("q-learning", WALK | {"moves": [["end", "left", 0, "B"]]}, "which is terminal"),
        ("q-learning", WALK | {"q": {"B": [1]}}, "one per action"),
        ("q-learning", WALK | {"q": {"B": {"up": 1}}}, "not one of the actions"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data)


def test_sarsa_asks_for_a_missing_next_action():
    with pytest.raises(InputError, match="action taken after move 1"):
        problem("q-learning", data=WALK | {"moves": [["A", "left", 0, "B"]] * 2}, conventions={"rule": "sarsa"})


def policies_shown(solved):
    """Each lettered grid's arrows, in reading order."""
    panels = [block for block in solved.statement if isinstance(block, Figure)][-1].panels
    return {each.title.strip("*"): [arrow for vertex in each.vertices for arrow in vertex.arrows] for each in panels}


@pytest.mark.parametrize("seed", range(3))
def test_only_the_figure_with_the_greedy_policy_is_right(seed):
    solved = problem("value-iteration", seed, ask=["value.*", "figure"], draw={"world": "grid"})
    expected, shown = expected_by_oracle(solved), policies_shown(solved)
    assert len(shown) >= 3
    for letter, arrows in shown.items():
        is_greedy = all(expected[f"policy.{square}"](arrow) for square, arrow in zip("ABC", arrows, strict=True))
        assert (statuses_and_mistakes(solved, {"figure": letter})[0][0] == "correct") == is_greedy


def test_the_figure_follows_the_students_own_values():
    # The values are 3 and -1. With 13 for the first, staying there beats the exit.
    data = {"grid": ["3 . ."], "step_reward": -1, "discount": 0.5}
    solved = problem("value-iteration", data=data, ask=["value.*", "figure"])
    (letter,) = (letter for letter, arrows in policies_shown(solved).items() if arrows == ["up", "left"])
    found = statuses_and_mistakes(solved, {"value.1.A": "13", "value.1.B": "-1", "figure": letter})
    assert [status for status, _ in found] == ["incorrect", "correct", "follow_through"]
