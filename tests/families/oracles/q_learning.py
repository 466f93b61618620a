from collections import defaultdict

import numpy as np

from tests.families.oracles import floats
from tests.families.oracles.student import numbers

SETTINGS = [{"draw": {"difficulty": "hard"}}, {"conventions": {"rule": "sarsa"}, "draw": {"difficulty": "easy"}}]


def next_action(moves, at):
    if len(moves[at]) == 5:
        return moves[at][4]
    return moves[at + 1][1] if moves[at + 1 :] and moves[at + 1][0] == moves[at][3] else None


def expected(data, conventions):
    """Each update is a weighted average of the old entry and the target."""
    actions, rate, discount, parts = data["actions"], floats(data["rate"]), floats(data["discount"]), {}
    rows = {state: floats(row) for state, row in data.get("q", {}).items() if state not in data["terminal"]}
    table = defaultdict(lambda: np.zeros(len(actions)), rows)
    for at, (state, action, reward, to, *_) in enumerate(data["moves"]):
        later = table[to].max()
        if conventions["rule"] == "sarsa" and to not in data["terminal"]:
            if not (then := next_action(data["moves"], at)):
                break
            later = table[to][actions.index(then)]
        pair = table[state][actions.index(action)], floats(reward) + discount * later
        table[state][actions.index(action)] = parts[f"q.{at + 1}"] = np.average(pair, weights=(1 - rate, rate))
    for state, row in table.items():
        parts[f"policy.{state}"] = {actions[at] for at in np.flatnonzero(row > row.max() - 1e-9)}.__contains__
    return parts


def work(data, conventions, student):
    actions, rate, discount = data["actions"], numbers(data["rate"]), numbers(data["discount"])
    start = {state: dict(zip(actions, numbers(row), strict=True)) for state, row in data["q"].items()}
    table = {state: dict(row) for state, row in start.items()}
    read = start if student.believes("old-table") else table
    follows = conventions["rule"] == "sarsa"
    follows ^= student.believes("best-action" if follows else "action-taken")
    for at, (state, action, reward, to) in enumerate(data["moves"]):
        later = 0
        if to not in data["terminal"]:
            later = read[to][next_action(data["moves"], at)] if follows else max(read[to].values())
        target = reward * (discount if student.believes("reward-discounted") else 1)
        target = student.jot(target + later * (1 if student.believes("no-discount") else discount))
        old = read[state][action]
        new = old + rate * (target if student.believes("not-subtracted") else target - old)
        others = [each + rate * (target - each) for each in read[state].values()]
        table[state][action] = student.write(f"q.{at + 1}", target if student.believes("no-rate") else new, others)
    for state, row in read.items():
        best = [action for action in actions if row[action] == max(row.values())]
        student.write(f"policy.{state}", student.best(state, row), actions, as_good=best.__contains__)
