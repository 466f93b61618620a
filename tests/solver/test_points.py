import random
from fractions import Fraction

import pytest

from autograder.bank import load_assignment, load_problem
from autograder.solver.points import apportion, with_round_points


@pytest.mark.parametrize(
    ("total", "weights", "likeness", "expected"),
    [
        (5, [1, 1], "", [2.5, 2.5]),
        (20, [1] * 9, "abbbcddde", [3, 2, 2, 2, 3, 2, 2, 2, 2]),
        (10, [1] * 8, "abbbcccd", [1.5, 1.5, 1.5, 1.5, 1, 1, 1, 1]),
        (10, [1, 1, 1], "", [4, 3, 3]),
        (5, [100, 1, 0], "", [4.5, 0.5, 0]),
        (1, [1, 1, 1], "", None),
        ("2.3", [1, 1], "", None),
    ],
)
def test_examples(total, weights, likeness, expected):
    assert apportion(Fraction(total), list(map(Fraction, weights)), likeness) == expected


def test_any_total_divides_into_half_points_in_the_order_of_the_weights():
    rng = random.Random(1)
    for _ in range(400):
        weights = [Fraction(1), *(Fraction(rng.randint(0, 6), rng.randint(1, 3)) for _ in range(rng.randint(0, 14)))]
        total = Fraction(rng.randint(len(weights), 120), 2)
        shares = apportion(total, weights, [rng.choice("abc") for _ in weights])
        assert sum(shares) == total and all((2 * share).denominator == 1 for share in shares)
        assert list(map(bool, shares)) == list(map(bool, weights))
        ranked = [share for _, share in sorted(zip(weights, shares, strict=True))]
        assert ranked == sorted(ranked)
        exact = [total * weight / sum(weights) for weight in weights]
        if min(filter(None, exact)) >= 0.5:
            assert all(abs(share - quota) < 1 for share, quota in zip(shares, exact, strict=True))


def test_with_too_few_points_a_tables_cells_share_the_tables():
    problem = load_problem("perceptron-trace").issue()
    parts = [step for step in with_round_points(problem.steps, Fraction(5)) if step.label]
    in_table = sum(part.points for part in parts if part.cell)
    assert len(parts) > 10 and sum(part.points for part in parts) == 5 and all(part.points for part in parts)
    assert all(points % Fraction(1, 2) == 0 for points in (in_table, *(part.points for part in parts if not part.cell)))


def test_homework_keeps_exact_weights_unless_it_asks(tmp_path):
    def points(top):
        problem = 'use = "ucla-logistic"\npoints = 10\nask = ["score", "probability", "predict"]\nparts."*".weight = 1'
        (tmp_path / "a.toml").write_text(f'title = "T"\n{top}\n[[problems]]\n{problem}', encoding="utf-8")
        return [part.points for _, part in load_assignment(tmp_path / "a.toml").issue("s", "id", "V", set()).parts()]

    assert points("") == [Fraction(10, 3)] * 3
    assert points("round_points = true") == [4, 3, 3]
