from collections import Counter

import numpy as np
import pytest
from scipy import stats

from autograder.release.report.statistics import discrimination, histogram, outliers, summarise
from autograder.release.report.value_index import ValueIndex
from autograder.release.report.wording import describe, one_in, percent


def test_summary_and_histogram_agree_with_scipy():
    scores = np.random.default_rng(1).uniform(0, 1, 101)
    found, wanted = summarise(scores), stats.describe(scores)
    assert (found.mean, found.deviation**2, found.low, found.high) == pytest.approx(
        (wanted.mean, wanted.variance, *wanted.minmax)
    )
    assert found.upper_quartile - found.lower_quartile == pytest.approx(stats.iqr(scores))
    assert histogram(scores, 10) == list(np.histogram(scores, 10, (0, 1))[0])
    assert histogram(np.array([0, 0.7 - 0.4, 1]), 10) == [1, 0, 0, 1, 0, 0, 0, 0, 0, 1]


def test_discrimination_is_the_point_biserial_with_the_other_parts():
    dice = np.random.default_rng(2)
    marks = (dice.uniform(size=(80, 1)) > dice.uniform(size=(80, 6))).astype(float)
    part, totals = marks[:, 0].copy(), marks.sum(axis=1)
    part[:10] = np.nan
    wanted = stats.pointbiserialr(marks[10:, 0], marks[10:, 1:].sum(axis=1))[0]
    assert discrimination(part, totals) == pytest.approx(wanted)
    assert discrimination(np.ones(80), totals) is None


def test_only_the_harder_variant_is_odd():
    dice = np.random.default_rng(3)
    elsewhere, groups = dice.uniform(size=200), np.arange(200) % 10
    shares = 0.3 + 0.5 * elsewhere + dice.normal(0, 0.1, 200) - 0.15 * (groups == 4)
    (odd,) = outliers(shares, elsewhere, list(groups))
    line = stats.linregress(elsewhere, shares)
    assert odd.members == tuple(range(4, 200, 10))
    assert odd.expected == pytest.approx(line.intercept + line.slope * elsewhere[groups == 4].mean())


def test_the_index_finds_what_a_full_search_does():
    table, index = np.random.default_rng(4).uniform(size=(300, 2)), ValueIndex({})
    for row, value in enumerate(table):
        index.add(row, tuple(value))
    for value in table[:30]:
        assert list(index.suited(tuple(value), 0.05)) == list(np.flatnonzero(np.abs(table - value).max(1) <= 0.05))


def test_wording():
    assert describe(Counter(["The gain of Time", "The gain of Wind speed"])) == "The gain of …"
    assert describe(Counter(["Is $a + b$ convex?", "Which k is best"])) == "*Varies, as in:* Is $a + b$ convex?"
    assert [one_in(np.log(chance)) for chance in (0.04, 2e-4, 1e-40)] == ["1 in 20", "1 in 1,000", "1 in a trillion"]
    assert [percent(share) for share in (0, 0.001, 0.38, 0.999, 1)] == ["0%", "<1%", "38%", ">99%", "100%"]
