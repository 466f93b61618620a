from itertools import combinations
from random import Random

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem
from tests.families.checks import assert_the_oracle_agrees
from tests.families.variants import problem

RAIN, SPRINKLER = {"name": "rain", "p": 0.2}, {"name": "tap on", "p": [0.4]}
WET = {"name": "wet", "parents": ["rain", "tap on"], "p": [1, 0.8, 0.7, 0]}
NETWORK = {"nodes": [WET, RAIN, SPRINKLER], "query": "rain", "evidence": {"wet": True}}


def check(data):
    solved = problem("bayes-net", data=data, ask=["*"])
    assert_the_oracle_agrees(solved, 1e-9, 0)


@pytest.mark.parametrize(
    "data", [NETWORK, NETWORK | {"query": "wet", "evidence": {}}, {"nodes": [RAIN]}, {"nodes": [RAIN, SPRINKLER]}]
)
def test_edge_cases_agree_with_the_oracle(data):
    check(data)


@pytest.mark.parametrize("seed", range(8))
def test_d_separation_agrees_with_a_distribution_on_any_graph(seed):
    random, names = Random(seed), list("ABCDEFG")
    nodes = [{"name": n, "parents": [p for p in names[:at] if random.random() < 0.35]} for at, n in enumerate(names)]
    for node in nodes:
        node["p"] = [random.randint(1, 9) / 10 for _ in range(2 ** len(node["parents"]))]
    picks = [random.sample(names, random.randint(3, 6)) for _ in range(20)]
    questions = [{"a": each[: 1 + at % 2], "b": each[2], "given": each[3:]} for at, each in enumerate(picks)]
    check({"nodes": nodes, "independent": questions, "query": "A", "evidence": {"G": False}})


def test_a_dense_graph_is_solved_without_listing_its_paths():
    names = list("ABCDEFGHIJK")
    nodes = [{"name": name, "parents": names[max(0, at - 6) : at]} for at, name in enumerate(names)]
    questions = [{"a": a, "b": b} for a, b in combinations("AKZ", 2)]
    solved = problem("bayes-net", data={"nodes": [*nodes, {"name": "Z"}], "independent": questions}, ask=["indep*"])
    assert [part["value"] for part in solution_json(solved, 0)["parts"]] == ["no", "yes", "yes"]


def test_names_of_several_words_are_typed_in_a_factorisation():
    answers = {"factorisation": "P(Rain) P(tap on) P(wet | tap on, rain)"}
    assert mark_problem(problem("bayes-net", data=NETWORK, ask=["factorisation"]), answers).parts[0].status == "correct"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nodes": [WET, {"name": "rain", "parents": "wet"}, SPRINKLER]}, "cycle"),
        ({"nodes": [WET, RAIN]}, "no node 'tap on'"),
        ({"nodes": [WET | {"p": [0.5]}, RAIN, SPRINKLER]}, "needs 4"),
        ({"nodes": [WET, RAIN | {"p": 2}, SPRINKLER]}, "from 0 to 1"),
        ({"nodes": [WET, {"name": "rain"}, SPRINKLER]}, "probabilities p of rain"),
        ({"nodes": [{"name": "a|b"}]}, "letters and digits"),
        ({"query": "wet"}, "also in the evidence"),
        ({"nodes": [WET | {"p": [0, 0, 0, 0]}, RAIN, SPRINKLER]}, "probability 0"),
        ({"independent": [{"a": "wet", "b": "rain", "given": "wet"}]}, "twice"),
    ],
)
def test_bad_data_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        problem("bayes-net", data=NETWORK | changes)
