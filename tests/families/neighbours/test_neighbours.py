"""Ties, bad data, lesson goals and drawings of the nearest-neighbour families."""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from autograder.authoring import Figure, Polyline
from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.formula.evaluate import evaluate
from autograder.core.problem.model import Sheet
from autograder.families.neighbours.knn_cv import Voronoi
from autograder.families.neighbours.knn_regress import regression_curve
from autograder.render.pages import Addressee, Renderer
from tests.families.oracles.knn_cv import outcomes
from tests.families.oracles.neighbours import distances_to, valid_classes, valid_sets
from tests.families.variants import problem
from tests.marks import verdicts

LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 6, 3, 5, 1]}
CLASSES = {"x": [0, 1, 3, 6], "y": ["a", "b", "b", "a"]}
BITS = {"x": [[1, 1, 0, 0], [0, 0, 1, 1]], "y": ["a", "b"]}
PAIR = {"y": ["a", "b"], "k": 1}
JACCARD = {"distance": "jaccard"}
RULES = [
    {"distance": distance, "ties": ties, "distance_ties": distance_ties}
    for distance, ties, distance_ties in [
        ("euclidean", "any", "any"),
        ("manhattan", "nearest", "any"),
        ("euclidean", "any", "first"),
        ("manhattan", "nearest", "first"),
    ]
]


def keys(issued):
    return {step.id: set(map(evaluate, step.key)) for step in issued.steps}


def crowded(seed):
    """Seven points on a tiny grid, where ties and repeated points are the rule."""
    random = np.random.default_rng(seed)
    return {"x": random.integers(0, 3, (7, 2)).tolist(), "y": ["a", "b", *random.choice(["a", "b", "c"], 5).tolist()]}


@pytest.mark.parametrize("rules", RULES)
def test_the_key_holds_every_valid_tie_break_and_no_other(rules):
    for seed in range(6):
        data = crowded(seed) | {"query": [1, 1], "k": [1, 2, 3, 4]}
        found = keys(problem("knn-classify", data=data, conventions=rules))
        distances = distances_to(data["query"], data["x"], rules)
        for k in data["k"]:
            sets = {frozenset(index + 1 for index in each) for each in valid_sets(distances, k, rules)}
            assert found[f"neighbours.{k}"] == sets
            assert found[f"predict.{k}"] == valid_classes(distances, data["y"], k, rules)


@pytest.mark.parametrize("rules", RULES)
def test_cross_validation_accepts_every_error_that_ties_allow_and_no_other(rules):
    for seed in range(4):
        data = crowded(seed) | {"k": [1, 2], "folds": [[1, 4, 7], [2, 5], [3, 6]]}
        found, means = keys(problem("knn-cv", data=data, conventions=rules, ask=["*"])), {}
        for k in data["k"]:
            sets, errors = zip(*outcomes(data, rules, k), strict=True)
            means[str(k)] = {Fraction(mean).limit_denominator(99) for mean in np.mean(errors, axis=1)}
            assert found[f"missed.{k}"] == set(map(frozenset, sets))
            assert found[f"error.{k}"] == means[str(k)]
        assert found["best"] == {k for k in means if min(means[k]) <= min(map(max, means.values()))}


def test_only_a_tie_that_changes_the_class_is_a_warning():
    tied = {**CLASSES, "query": 0.25, "k": 2}
    assert "a and b right" in problem("knn-classify", data=tied).warnings[0]
    assert not problem("knn-classify", data=tied, conventions={"ties": "nearest"}).warnings
    assert not problem("knn-classify", data={**CLASSES, "query": 2, "k": 1}).warnings


def test_a_wrong_distance_is_carried_through_the_neighbours_to_the_class():
    issued = problem("knn-classify", data={**CLASSES, "query": 0.25, "k": 1})
    answers = {"distance.1": "2.5", "neighbours.1": "2", "predict.1": "b"}
    assert list(verdicts(issued, answers).values()) == ["incorrect", "follow_through", "follow_through"]


@pytest.mark.parametrize("rows", ["{0}", "{99}", "{1.5}", "none"])
def test_neighbours_that_are_not_rows_carry_nothing(rows):
    issued = problem("knn-regress", data={**LINE, "query": 2.25, "k": 1})
    assert set(verdicts(issued, {"neighbours.1": rows, "predict.1": "1"}).values()) == {"incorrect"}


def test_one_class_spelt_in_several_ways_is_one_class():
    issued = problem("knn-classify", data={"x": [0, 1, 2, 3], "y": [1, "+1", 1.0, -1], "query": 0, "k": 3})
    assert issued.parts[-1].spec["options"] == ["-1", "1"]


@pytest.mark.parametrize(
    ("data", "weights", "valid"),
    [
        ({**LINE, "query": 2.25, "k": 2}, "distance", {5.25}),
        ({**LINE, "query": 2, "k": 2}, "distance", {6}),
        ({"x": [1, 1, 4], "y": [2, 5, 9], "query": 1, "k": 3}, "distance", {3.5}),
        ({**LINE, "query": 2, "k": 2}, "uniform", {4, 4.5}),
    ],
)
def test_regression_on_and_between_training_points(data, weights, valid):
    issued = problem("knn-regress", data=data, conventions={"weights": weights})
    assert keys(issued)[f"predict.{data['k']}"] == valid
    assert bool(issued.warnings) == (len(valid) > 1)


def test_weights_written_to_three_decimals_give_a_right_answer():
    data = {"x": [0, 9], "y": [1, 16], "query": 3, "k": 2}
    issued = problem("knn-regress", data=data, conventions={"weights": "distance"})
    assert keys(issued)["predict.2"] == {6}
    assert verdicts(issued, {"predict.2": "(0.333*1 + 0.167*16) / 0.5"}) == {"predict.2": "correct"}
    assert verdicts(issued, {"predict.2": "6.02"}) == {"predict.2": "incorrect"}


def test_the_cmu_folds_give_one_sixth_and_their_harmless_tie_no_warning():
    issued = load_problem("cmu-knn-cv").issue()
    found = keys(issued)
    assert [found[f"error.1{fold}"] for fold in (".1", ".2", ".3", "")] == [{0.5}, {0}, {0}, {Fraction(1, 6)}]
    assert not issued.warnings
    assert verdicts(issued, {"error.1": "5/6"}) == {"error.1": "accuracy"}
    assert (
        verdicts(issued, {"error.1.1": "1/2", "error.1.2": "0", "error.1.3": "0", "error.1": "5/6"})["error.1"]
        == "accuracy"
    )


def test_many_repeated_points_of_one_class_are_no_obstacle():
    issued = problem("knn-cv", data={"x": [0] * 25 + [9] * 25, "y": ["a"] * 25 + ["b"] * 25, "k": 7})
    assert keys(issued)["error.7"] == {0}
    assert not issued.warnings


@pytest.mark.parametrize(
    ("family", "table", "words"),
    [
        ("knn-classify", {"data": {**CLASSES, "query": 1, "k": 5}}, "more than the 4 points"),
        ("knn-classify", {"data": {**CLASSES, "query": [1, 2], "k": 1}}, "query has 2 entries"),
        ("knn-classify", {"data": {**CLASSES, "query": 1, "k": [1, 1]}}, "twice"),
        ("knn-classify", {"data": {"x": [0] * 30, "y": ["a", "b"] * 15, "query": 1, "k": 9}}, "distance_ties"),
        ("knn-regress", {"data": {**LINE, "query": 1, "k": 0}}, "data.k"),
        ("knn-cv", {"data": {**CLASSES, "k": 4}}, "3 points left"),
        ("knn-cv", {"data": {**CLASSES, "k": 1, "folds": [[0, 1], [2, 3]]}}, "row 0 is not in x"),
        ("knn-cv", {"data": {**CLASSES, "k": 1, "folds": [[1, 2], [2, 3, 4]]}}, "row 2 is listed twice"),
        ("knn-cv", {"data": {**CLASSES, "k": 1, "folds": [[1, 2], [3]]}}, "row 4 is in no fold"),
        ("knn-cv", {"data": {**CLASSES, "k": 1, "folds": [[1, 2, 3, 4]]}}, "two folds"),
        ("knn-classify", {"draw": {"goal": "flip", "k": [1, 2]}}, "no variant was found"),
        ("knn-classify", {"draw": {"goal": "flip", "points": 4}}, "more than the 4 points"),
        ("knn-classify", {"data": {**CLASSES, "query": 1, "k": 1}, "conventions": JACCARD}, "each 0 or 1"),
        ("knn-classify", {"data": {**BITS, "query": [1, 2, 0, 0], "k": 1}, "conventions": JACCARD}, "each 0 or 1"),
        ("knn-cv", {"conventions": JACCARD}, "Give your own"),
        ("knn-regress", {"conventions": JACCARD}, "Give your own"),
        ("knn-table", {"data": {**PAIR, "distances": [[0, 1, 2], [1, 0, 2]]}}, "a row and a column for each"),
        ("knn-table", {"data": {**PAIR, "distances": [[0, 1], [2, 0]]}}, "row 1, column 2 differs"),
        ("knn-table", {"data": {**PAIR, "distances": [[0, 1], [1, 3]]}}, "point 2 to itself"),
        ("knn-table", {"data": {**PAIR, "distances": [[0, -1], [-1, 0]]}}, "negative"),
        ("knn-table", {"data": {**PAIR, "distances": [[0, 1], [1, 0]], "k": 2}}, "more than the 1 point"),
        ("knn-classify", {"draw": {"goal": "tied-vote"}}, 'ties = "nearest"'),
    ],
)
def test_bad_data_and_impossible_goals_are_named(family, table, words):
    with pytest.raises(InputError, match=words):
        problem(family, **table)


@pytest.mark.parametrize(("entry", "sketch"), [("knn-cv", "sketch.boundary"), ("knn-regress", "sketch.curve.2")])
def test_a_sketch_is_asked_only_by_name_and_its_picture_is_only_in_the_solution(entry, sketch):
    def has_curve(blocks):
        plots = [plot for block in blocks if isinstance(block, Figure) for plot in block.panels]
        return any(isinstance(mark, Polyline) for plot in plots for mark in plot.marks)

    assert sketch not in [part.id for part in problem(entry, ask=["*"]).parts]
    issued = problem(entry, ask=["*", "sketch.*"])
    part = next(part for part in issued.parts if part.id == sketch)
    assert part.kind == "manual"
    assert has_curve(part.blocks) and not has_curve(issued.statement)


def test_a_tie_rule_is_stated_only_where_it_can_apply():
    def stated(query, k):
        return " ".join(problem("knn-classify", data={**CLASSES, "query": query, "k": k}).stated)

    assert "tie" not in stated(0.25, 3)
    assert "vote is tied" in stated(0.25, 2)
    assert "points tie" in stated(2, 1)


@pytest.mark.parametrize(
    ("typed", "verdict"), [("2/3", "correct"), ("1/3", "similarity"), ("1/2", "shared-zeros"), ("2", "hamming")]
)
def test_the_near_relatives_of_jaccard_distance_are_named(typed, verdict):
    issued = problem("knn-classify", data={**BITS, "query": [1, 0, 1, 0], "k": 1}, conventions=JACCARD)
    assert verdicts(issued, {"distance.1": typed}) == {"distance.1": verdict}


@pytest.mark.parametrize("seed", range(3))
def test_training_and_leave_one_out_errors_are_scikit_learns(seed):
    issued = load_problem("knn-table").issue(seed)
    table, y = np.array(issued.data["distances"], dtype=float), issued.data["y"]
    model = KNeighborsClassifier(3, metric="precomputed")
    assert float(*keys(issued)["error.3"]) == pytest.approx(
        1 - cross_val_score(model, table, y, cv=LeaveOneOut()).mean()
    )

    issued = load_problem("knn-table-training").issue(seed)
    table, y = np.array(issued.data["distances"], dtype=float), issued.data["y"]
    assert float(*keys(issued)["error.3"]) == pytest.approx(1 - model.fit(table, y).score(table, y))

    issued = load_problem("knn-cv-training").issue(seed)
    x, y = issued.data["x"], issued.data["y"]
    assert float(*keys(issued)["training.error.3"]) == pytest.approx(1 - KNeighborsClassifier(3).fit(x, y).score(x, y))


def test_the_options_of_a_column_are_noted_by_its_heading():
    paper = Renderer().latex(Sheet("", "", (problem("knn-table"),)), Addressee())
    assert re.search(r"In the column \S+Predicted class\S+, answer A or B", paper)


def test_goals_are_met():
    for seed in range(8):
        flip = keys(problem("knn-classify", seed, draw={"goal": "flip"}))
        assert flip["predict.3"].isdisjoint(flip["predict.5"])
        tie = load_problem("knn-classify-tie").issue(seed)
        voters = [tie.data["y"][int(row) - 1] for row in keys(tie)["neighbours.4"].pop()]
        assert voters.count(voters[0]) == 2
        on_a_point = problem("knn-regress", seed, draw={"goal": "on-a-point"}).data
        assert on_a_point["query"] in on_a_point["x"]
        assert keys(problem("knn-cv", seed, draw={"goal": "overfit"}))["best"] == {"3"}


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_drawn_curve_is_the_regressors(k, weights):
    x, y = np.array([4, 0, 9, 1, 6.5]), [2, 6, 3, 5, 1]
    curve = np.array(regression_curve(list(zip(x, y, strict=True)), k, weights == "distance", (-2, 11)))
    probes = np.arange(-1.93, 11, 0.2)
    wanted = KNeighborsRegressor(k, weights=weights).fit(x[:, None], y).predict(probes[:, None])
    assert np.allclose(np.interp(probes, *curve.T), wanted, atol=0.05)


@pytest.mark.parametrize(("metric", "scipy_name"), [("euclidean", "euclidean"), ("manhattan", "cityblock")])
def test_the_drawn_boundary_lies_exactly_between_the_classes(metric, scipy_name):
    """A step crosses the boundary an odd number of times if and only if it changes the nearest point's class."""

    def turn(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])

    for seed in range(10):
        random = np.random.default_rng(seed)
        points, labels = random.integers(0, 7, (8, 2)).astype(float), random.choice(["a", "b"], 8)
        cells = Voronoi(list(map(tuple, points.tolist())), metric, (-2, 8), (-2, 8))
        edges = cells.boundary(labels)
        for p, q in random.uniform(-2, 8, (60, 2, 2)):
            before, after = labels[cdist([p, q], points, scipy_name).round(9).argmin(axis=1)]
            crossings = sum(turn(p, q, a) != turn(p, q, b) and turn(a, b, p) != turn(a, b, q) for a, b in edges)
            assert crossings % 2 == (before != after), seed
