from string import ascii_uppercase

import numpy as np

from tests.families.oracles.student import mean, numbers

SETTINGS = [
    {"conventions": {"sweep": "in-place"}, "draw": {"difficulty": "hard"}},
    {"conventions": {"sweep": "in-place", "reward": "state"}, "draw": {"world": "grid", "difficulty": "easy"}},
]
HEADINGS = {"up": -1j, "down": 1j, "left": -1, "right": 1}


def listed(data, conventions):
    """Every transition, and the value that each state starts with. A square's place is a complex number."""
    start = {state: numbers(value) for state, value in data.get("initial", {}).items()}
    if "transitions" in data:
        return [(*row[:3], *numbers(row[3:])) for row in data["transitions"]], start
    cells = {complex(x, y): cell for y, row in enumerate(data["grid"]) for x, cell in enumerate(row) if cell != "#"}
    names = dict(zip((place for place in cells if cells[place] == "."), ascii_uppercase, strict=False))
    exits = {place: numbers(cell) for place, cell in cells.items() if cell != "."}
    noise, usual = numbers(data.get("noise", 0)), numbers(data.get("step_reward", 0))
    on_entry, rows = conventions["reward"] == "move", []
    for place, name in names.items():
        for action, heading in HEADINGS.items():
            for turn, chance in ((1, 1 - noise), (1j, noise / 2), (-1j, noise / 2)):
                to = place + heading * turn if place + heading * turn in cells else place
                rows.append((name, action, names.get(to, to), chance, exits.get(to, usual) if on_entry else usual))
    return rows, start if on_entry else start | exits


def expected(data, conventions):
    """The Bellman update on arrays of probabilities and expected rewards."""
    rows, start = listed(data, conventions)
    active, actions = (list(dict.fromkeys(row[at] for row in rows)) for at in (0, 1))
    states = list(dict.fromkeys([*active, *(row[2] for row in rows)]))
    moves, rewards = np.zeros((len(active), len(actions), len(states))), np.zeros((len(active), len(actions)))
    for state, action, to, chance, reward in rows:
        moves[states.index(state), actions.index(action), states.index(to)] += chance
        rewards[states.index(state), actions.index(action)] += chance * reward
    rewards[moves.sum(axis=2) == 0] = -np.inf
    values, discount, parts = np.array([start.get(each, 0.0) for each in states]), numbers(data["discount"]), {}
    for sweep in range(1, data["sweeps"] + 1):
        for block in range(len(active)) if conventions["sweep"] == "in-place" else [slice(len(active))]:
            values[block] = (rewards + discount * moves @ values).max(axis=1)[block]
        parts |= {f"value.{sweep}.{state}": value for state, value in zip(active, values, strict=False)}
    for state, row in zip(active, rewards + discount * moves @ values, strict=True):
        parts[f"policy.{state}"] = {actions[at] for at in np.flatnonzero(row > row.max() - 1e-9)}.__contains__
    return parts


def work(data, conventions, student):
    rows, values = listed(data, conventions)
    discount, states = numbers(data["discount"]), list(dict.fromkeys(row[0] for row in rows))
    later = 1 if student.believes("no-discount") else discount
    now = discount if student.believes("reward-discounted") else 1

    def returns(state, read, hasty=False):
        found = {}
        for action in dict.fromkeys(row[1] for row in rows if row[0] == state):
            outcomes = [row[2:] for row in rows if row[:2] == (state, action)]
            if student.believes("one-outcome"):
                to, _, reward = max(outcomes, key=lambda outcome: outcome[1])
                outcomes = [(to, 1, reward)]
            found[action] = sum(p * (now * r + (0 if hasty else later * read.get(to, 0))) for to, p, r in outcomes)
        return found if hasty else {action: student.jot(each) for action, each in found.items()}

    in_place = conventions["sweep"] == "in-place"
    in_place ^= student.believes("last-sweep" if in_place else "this-sweep")
    join = mean if student.believes("averaged") else max
    for sweep in range(1, data["sweeps"] + 1):
        read = values if in_place else dict(values)
        for state in states:
            options = list(returns(state, read).values())
            values[state] = student.write(f"value.{sweep}.{state}", join(options), options)
    for state in states:
        options = returns(state, values)
        if student.believes("reward-only") and len({round(r, 9) for r in returns(state, values, True).values()}) > 1:
            options = returns(state, values, hasty=True)
        best = [action for action, each in options.items() if each > max(options.values()) - 1e-9]
        student.write(f"policy.{state}", student.best(state, options), list(options), as_good=best.__contains__)
