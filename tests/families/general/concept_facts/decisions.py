"""Evaluation, learning theory and reinforcement learning."""

from itertools import combinations, product

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom, hmean
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold

from tests.families.general.concept_facts.reading import (
    always,
    edges,
    groups,
    numbers,
    options,
    plots,
    rows,
    same,
    separable,
)
from tests.families.oracles.concept import WRITTEN


def _scores(tp, fn, fp, tn):
    return {
        "precision": tp / max(1, tp + fp),
        "accuracy": (tp + tn) / (tp + fn + fp + tn),
        "recall": tp / (tp + fn),
        "false positive rate": fp / (fp + tn),
        "specificity": tn / (fp + tn),
    }


def confusion_table():
    scores = _scores(*(int(cell) for row in rows("confusion-table") for cell in row[1:]))
    claims = (text.removeprefix("The ").split(" is ") for text in options("confusion-table"))
    return [same(scores[name], numbers(value)) for name, value in claims]


def rare_class():
    scores = _scores(0, 1, 0, 99)
    return 100 * scores["accuracy"], 100 * scores["recall"]


def lower_threshold():
    def trial(rng):
        positive, negative = rng.random((2, 10))

        def measured(threshold):
            tp, fp = sum(positive > threshold), sum(negative > threshold)
            scores = _scores(tp, 10 - tp, fp, 10 - fp)
            return np.array([*map(scores.get, ("recall", "false positive rate", "precision", "accuracy")), 10 - tp])

        return measured(0.3) >= measured(0.6)

    return always(trial)


def f1_value():
    return hmean([0.9, 0.1])


def roc_choice():
    best = max(plots("roc-choice")[0]["paths"], key=lambda path: np.interp(0.2, *np.array(path["through"]).T))
    return f"{best['legend']}, since its curve is higher"


def auc_pairs():
    return roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.4, 0.7, 0.3, 0.2])


def commoner_negatives():
    old, new = _scores(6, 2, 3, 9), _scores(6, 2, 30, 90)
    change = [np.sign(new[name] - old[name]) for name in ("precision", "recall")]
    return [change == each for each in ([-1, 0], [0, -1], [-1, -1], [0, 0])]


def nested_fits():
    fits = 0
    for training, _ in KFold(5).split(range(40)):
        fits += len(list(product(KFold(4).split(training), range(3)))) + 1
    return fits


def sample_size():
    def error(size):
        return binom.std(size, 0.8) / size

    assert same(error(400), 0.02)
    return next(size for size in range(400, 5000, 50) if error(size) < 0.01 + 1e-9)


def costly_errors():
    return brentq(lambda p: 9 * p - (1 - p), 0, 1)


def shatter_plots():
    def is_shattered(x):
        return all(separable(x, labels) for labels in product((0, 1), repeat=len(x)))

    shattered = {f"Set {plot['title']}": is_shattered(groups(plot)[0]) for plot in plots("shatter-plots")}
    return [shattered[text] for text in options("shatter-plots")]


def vc_intervals():
    def labellings(size):
        return {tuple(low <= x < high for x in range(size)) for low, high in combinations(range(-1, size + 1), 2)}

    return max(size for size in range(1, 6) if len(labellings(size)) == 2**size)


def pac_growth():
    changed = (1000, 0.05, 0.05), (100_000, 0.05, 0.1), (1000, 0.00005, 0.1), (2000, 0.025, 0.1)
    needed = [np.log(size / delta) / epsilon for size, delta, epsilon in changed]
    return [each == max(needed) for each in needed]


def forward_selection():
    features = {"Age", "Height", "Weight"}

    def subset(text):
        return frozenset(each for each in features if each in text or "All" in text)

    errors, chosen = {subset(text): float(error) for text, error in rows("forward-selection")}, frozenset()
    while errors[best := min((chosen | {each} for each in features), key=errors.get)] < errors[chosen]:
        chosen = best
    return [subset(text) == chosen for text in options("forward-selection")]


def _return(rewards, discount):
    return np.polyval(list(rewards)[::-1], discount)


def discounted_return():
    return _return([4, 2, 16], 0.5)


def endless_reward():
    return _return([2] * 400, 0.9)


def discount_choice():
    left, *right = (reward for *_, reward in edges("discount-choice"))
    factors = np.linspace(0.01, 0.99, 50)
    better = _return(right, factors) > left
    return [same(better, each) for each in (factors > 1 / 3, factors > 1 / 9, factors < 1 / 3, factors > 0)]


def q_table():
    values = dict(zip(WRITTEN["q-table"]["table"]["header"][1:], map(int, rows("q-table")[0][1:]), strict=True))
    return f"is {max(values.values())}, and the action is {max(values, key=values.get)}"


def expected_backup():
    return np.average([_return([3, 20], 0.5), _return([3, 10], 0.5)], weights=[0.8, 0.2])


def value_spread():
    values = dict.fromkeys(range(1, 6), 0)
    for _ in range(2):
        values |= {s: max((to == 5) + 0.9 * values[to] for to in (max(1, s - 1), s + 1)) for s in range(1, 5)}
    return tuple(state for state, value in values.items() if value > 0)


def _sweeps(rewards, moves, values, discount=0.9):
    """The action values after each sweep. Both arrays are by state and action."""
    found = []
    for _ in range(250):
        found.append(rewards + discount * moves @ values)
        values = found[-1].max(axis=1)
    return np.array(found)


def value_iteration_facts():
    rng = np.random.default_rng(0)
    rewards, moves = rng.normal(size=(4, 2)), rng.dirichlet(np.ones(4), (4, 2))
    rewards[0], moves[0] = rewards[0, 0], moves[0, 0]  # two actions with the same effect
    q, other = _sweeps(rewards, moves, 50 * rng.random(4)), _sweeps(rewards, moves, np.zeros(4))
    values = q.max(axis=2)
    errors = abs(values - values[-1]).max(axis=1)[:50]
    early = same(q[10].argmax(axis=1), q[-1].argmax(axis=1)) and errors[10] > 1
    rising, unique = np.diff(values, axis=0).min() >= 0, np.diff(q[-1]).all()
    return [same(q[-1], other[-1]), all(errors[1:] <= 0.9 * errors[:-1] + 1e-9), early, rising, unique]


def q_update():
    return np.average([4, _return([2, max(10, 6)], 0.8)], weights=[0.75, 0.25])


def epsilon_greedy():
    rng = np.random.default_rng(0)
    return np.mean(np.where(rng.random(100_000) < 0.2, rng.integers(4, size=100_000), 0) == 0)


def greedy_stuck():
    seen = {"P": [1], "Q": []}
    for _ in range(120):
        arm = max(seen, key=lambda arm: np.mean(seen[arm] or 0))
        seen[arm].append({"P": 1, "Q": 5}[arm])
    pulls = len(seen["Q"])
    return [pulls == 0, 0 < pulls < 100, pulls == 120, pulls == 100]


def reward_changes():
    def trial(rng):
        routes = [rng.normal(size=length) * 3 for length in (1, 4)]

        def best(change):
            return np.argmax([_return(change(route), 0.9) for route in routes])

        changed = best(lambda r: 3 * r), best(lambda r: r + 3), best(np.square), best(np.sign)
        return [each == best(np.positive) for each in changed]

    return always(trial)


def policy_improvement():
    goes_right = _return([3, 6], 0.8) > _return([6], 0.8)
    return _return([3] * 200 if goes_right else [6], 0.8)


def grid_policy():
    (grid,) = WRITTEN["grid-policy"]["figure"]["diagrams"]
    cells = {tuple(cell["at"]): cell["text"] for cell in grid["vertices"]}
    goal = next(at for at, text in cells.items() if text == "Goal")
    moves = {at: abs(np.subtract(at, goal)).sum() for at in cells if at != goal}
    factors = (float(text) for text in options("grid-policy"))
    return [all(same(10 * factor ** (moves[at] - 1), float(cells[at])) for at in moves) for factor in factors]
