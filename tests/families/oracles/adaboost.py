import math

import numpy as np
from scipy.special import softmax

from tests.families.oracles import floats, python_value
from tests.families.oracles.student import Stuck, dot, numbers

SETTINGS = [
    {"ask": ["*"], "conventions": {"alpha": "whole"}, "draw": {"difficulty": "easy"}},
    {"draw": {"goal": "outvoted"}},
    {"draw": {"goal": "tie", "difficulty": "easy"}, "conventions": {"constant_stumps": True}},
]


def _candidates(data, conventions):
    """For each round, the predictions of every classifier that it may use."""
    if "predictions" in data:
        return [[row] for row in floats(data["predictions"])]
    columns = floats(data["x"]).T
    stumps = [
        np.where(each <= cut, side, -side) for each in columns for cut in np.unique(each)[:-1] for side in (1, -1)
    ]
    stumps += [np.full(columns.shape[1], side) for side in (1, -1) if conventions["constant_stumps"]]
    return [stumps] * data.get("rounds", 3)


def _wrong(predictions, y):
    return [int(at) + 1 for at in np.flatnonzero(predictions != y)]


def _runs(candidates, y, scale, votes, t=1):
    """The parts from round t on, for every way to break ties.

    The weights come from each point's exponential loss under the ensemble so far, with no update rule.
    """
    if t > len(candidates):
        predict = np.where(votes > -1e-11, 1, -1)
        yield {"predict": predict, "training_error": np.mean(predict != y)}
        return
    errors = {tuple(each): softmax(-y * votes) @ (each != y) for each in candidates[t - 1]}
    for predictions, error in errors.items():
        if error < min(errors.values()) + 1e-11:
            alpha = np.arctanh(1 - 2 * error)
            after = votes + alpha * np.array(predictions)
            parts = {f"stump.{t}": _wrong(predictions, y), f"error.{t}": error, f"alpha.{t}": scale * alpha}
            parts[f"weights.{t}"] = softmax(-y * after)
            yield from (parts | rest for rest in _runs(candidates, y, scale, after, t + 1))


def _one_of(values):
    def test(got, rtol=1e-9, atol=1e-9):
        return any(np.shape(got) == np.shape(each) and np.allclose(got, each, rtol, atol) for each in values)

    test.by_eye = lambda got: test(got, 0.002, 0.006)
    return test


def expected(data, conventions):
    y, scale = floats(data["y"]), 1 if conventions["alpha"] == "half" else 2
    first, *others = runs = list(_runs(_candidates(data, conventions), y, scale, np.zeros(len(y))))

    def is_normaliser(text):
        alpha = np.arctanh(1 - 2 * 0.3)
        total = 0.3 * np.exp(scale * alpha) + 0.7 * np.exp((scale - 2) * alpha)
        return np.isclose(python_value(text, epsilon=0.3), total)

    parts = {name: _one_of([run[name] for run in runs]) for name in first} if others else first
    return parts | {"normaliser": is_normaliser}


def work(data, conventions, student):
    y, is_half = numbers(data["y"]), conventions["alpha"] == "half"
    points, equal = range(1, len(y) + 1), [1 / len(y)] * len(y)
    weights, alphas, predictions = equal, [], []
    for t, options in enumerate(_candidates(data, conventions), 1):
        counted = equal if student.believes("unweighted") else weights
        errors = {tuple(wrong := _wrong(each, np.array(y))): sum(counted[at - 1] for at in wrong) for each in options}
        missed = set(student.best(f"stump {t}", errors, min))
        worse = [set(each) for each, error in errors.items() if error > min(errors.values()) + 0.01]
        missed = student.write(f"stump.{t}", missed, worse)
        error = sum(counted[at - 1] for at in missed)
        error = student.write(f"error.{t}", error)
        if not 0 < error < 1:
            raise Stuck
        alpha = math.log((1 - error) / error, 10 if student.believes("log-base") else math.e)
        alpha /= 2 if is_half != student.believes("no-half" if is_half else "extra-half") else 1
        alphas.append(student.write(f"alpha.{t}", -alpha if student.believes("inverted") else alpha))
        step = -alphas[-1] if student.believes("wrong-way") else alphas[-1]
        old = equal if student.believes("restarted") else weights
        scaled = [old[at - 1] * math.exp(step if at in missed else -step * is_half) for at in points]
        whole = 1 if student.believes("not-normalised") else sum(scaled)
        weights = student.write(f"weights.{t}", [each / whole for each in scaled])
        predictions.append([-y[at - 1] if at in missed else y[at - 1] for at in points])
    votes = [1] * len(alphas) if student.believes("majority") else alphas
    predict = student.write("predict", [1 if dot(votes, each) >= 0 else -1 for each in zip(*predictions, strict=True)])
    student.write("training_error", sum(a != b for a, b in zip(predict, y, strict=True)) / len(y))
    student.write("normaliser", "2*sqrt(epsilon - epsilon^2)" if is_half else "2 - 2*epsilon")
