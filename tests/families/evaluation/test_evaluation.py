"""Fixed data, ties and bad data in the families on evaluation and learning theory."""

from itertools import combinations

import pytest
from sklearn.metrics import roc_curve

from autograder.bank import load_problem
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.figure import Figure, Path
from tests.families.checks import assert_the_oracle_agrees, expected_by_oracle
from tests.families.classroom import printed
from tests.families.oracles.roc import is_same_curve
from tests.families.variants import problem, variants
from tests.marks import statuses

COUNTS = {"tp": 3, "fn": 1, "fp": 2, "tn": 4}
BOUND = {"hypotheses": 59049, "epsilon": 0.1, "delta": 0.05}
# Three in a row, the corners of a square, its centre, and points that share a coordinate.
AWKWARD = [[0, 0], [1, 1], [2, 2], [2, 0], [0, 2], [1, 3], [3, 1]]
SETS = [[1, 2, 3], [1, 3, 4, 5], [2, 4, 5], [1, 2, 4, 6, 7], [3], [1, 2, 3, 4, 5, 6, 7]]


def errors(**rows):
    """A table of errors, with the features as the digits of a name."""
    return {"errors": [{"features": list(map(int, name[1:])), "error": error} for name, error in rows.items()]}


TIED = errors(f=9, f1=5, f2=5, f3=8, f12=6, f13=4, f23=7, f123=7)


@pytest.mark.parametrize(
    ("family", "data"),
    [
        ("classifier-scores", COUNTS | {"tp": 0}),
        ("classifier-scores", COUNTS | {"tp": 0, "fp": 0}),
        ("classifier-scores", {"tp": 0, "fn": 0, "fp": 0, "tn": 5}),
        ("classifier-scores", {"labels": [1, -1, -1, 1], "predictions": [1, 1, -1, 1]}),
        ("classifier-scores", {"y": ["cat", "dog", "dog"], "predictions": ["dog"] * 3, "positive": "dog"}),
        ("roc", {"y": [0, 1, 1], "scores": [2, 2, 2]}),
        ("roc", {"y": [0, 1], "scores": [3, -1]}),
        ("roc", {"y": [0, 1, 1, 0, 1] * 8, "scores": [at % 7 for at in range(40)]}),
        ("model-selection", TIED),
        ("model-selection", errors(f=1, f1=2, f2=1, f12=1)),
        ("model-selection", errors(f1=2, f2=3, f12=4)),
        ("model-selection", {"outer": 5, "inner": 10, "candidates": 3}),
        ("pac-bound", BOUND | {"hypotheses": 1}),
        ("pac-bound", BOUND | {"hypotheses": "2^100", "available": 1000}),
        ("pac-bound", {"shatter": "half-planes"}),
        ("pac-bound", {"table": [[0, 1]]}),
        ("pac-bound", {"table": [[0, 0], [0, 1], [1, 0], [1, 1]]}),
        *(
            ("pac-bound", {"shatter": name, "points": AWKWARD, "sets": SETS})
            for name in ("stumps", "half-planes", "rectangles")
        ),
        *(
            ("pac-bound", {"shatter": name, "points": [4, 0, 6, 2, 1, 5, 3], "sets": SETS})
            for name in ("thresholds", "intervals", "signed-intervals", "two-intervals")
        ),
    ],
)
def test_edge_cases_agree_with_the_oracle_and_earn_full_marks(family, data):
    solved = problem(family, data=data, ask=["*"])
    assert_the_oracle_agrees(solved, 1e-9, 0)
    assert set(statuses(solved, key_answers(solved))) == {"correct"}
    assert not solved.warnings


def test_a_score_with_nothing_to_divide_by_is_not_asked():
    data = COUNTS | {"tp": 0, "fp": 0}
    assert {"precision", "recall"} & key_answers(problem("classifier-scores", data=data)).keys() == {"recall"}
    with pytest.raises(InputError, match="there are no predicted positives"):
        problem("classifier-scores", data=data, ask=["precision"])


@pytest.mark.parametrize(("rows", "top"), [("actual", ("3", "1")), ("predicted", ("3", "2"))])
def test_the_rows_of_a_confusion_matrix_are_a_convention(rows, top):
    table = problem("classifier-scores", data=COUNTS, conventions={"rows": rows}).statement[-1]
    assert table.rows[0] == (f"{rows.title()}: positive", *(f"${count}$" for count in top))


def test_on_a_rare_class_the_baseline_is_more_accurate():
    for solved in variants("classifier-scores-rare", 10):
        expected = expected_by_oracle(solved)
        assert expected["baseline"] > expected["accuracy"]


@pytest.mark.xdist_group("roc")
def test_only_the_keyed_figure_shows_the_roc_curve():
    for solved in variants("roc", 10):
        rates = roc_curve(solved.data["y"], solved.data["scores"])[:2]
        figures = dict(printed(solved)["figures"])
        right = [letter for letter, curve in figures.items() if is_same_curve(curve, list(zip(*rates, strict=True)))]
        assert right == [key_answers(solved)["figure"]]
        assert not any(is_same_curve(*pair) for pair in combinations(figures.values(), 2))


@pytest.mark.parametrize(("ask", "is_numbered"), [(["*"], False), (["figure", "draw.*"], False), (["figure"], True)])
def test_the_roc_figures_do_not_give_the_points_that_are_asked(ask, is_numbered):
    solved = problem("roc", data={"y": [0, 0, 1, 1, 0, 1], "scores": [1, 4, 4, 8, 6, 7]}, ask=ask)
    (figure,) = (block for block in solved.statement if isinstance(block, Figure))
    ticks = {name for panel in figure.panels for _, name in (*panel.x_ticks, *panel.y_ticks)}
    assert (ticks != {"0", "1"}) == any(map(str.isdigit, figure.alt)) == is_numbered
    assert is_numbered or "a curve that goes far up, then a little right, then a little up a slope, then" in figure.alt


def test_a_drawn_roc_curve_is_joined_from_end_to_end():
    solved = problem("roc", data={"y": [0, 0, 1, 1], "scores": [1, 3, 2, 4]}, ask=["draw.curve"])
    (line,) = (mark for mark in solved.parts[0].blocks[0].panels[0].marks if isinstance(mark, Path))
    assert line.through == ((0, 0), (0, 0.5), (0.5, 0.5), (0.5, 1), (1, 1))


def test_roc_scores_come_from_a_table_and_can_be_sampled(tmp_path):
    (tmp_path / "scores.csv").write_text("score,y\n" + "".join(f"0.{at + 10},{at % 2}\n" for at in range(20)))
    (tmp_path / "roc.toml").write_text('family = "roc"\n[data]\ncsv = "scores.csv"\n[draw]\nsample = 7\n')
    data = load_problem(tmp_path / "roc.toml").issue(1).data
    assert len(data["y"]) == 7 and [round(100 * score) % 2 for score in data["scores"]] == data["y"]


@pytest.mark.parametrize(
    ("first", "final", "error", "wanted"),
    [
        ("1", "1, 3", "4", ["correct"] * 3),
        ("2", "2", "5", ["correct"] * 3),
        ("2", "1, 3", "5", ["correct", "incorrect", "correct"]),
        ("3", "1, 3", "4", ["incorrect", "correct", "correct"]),
    ],
)
def test_a_tied_step_may_go_either_way_and_the_search_follows_it(first, final, error, wanted):
    answers = {"forward.1": first, "forward": final, "forward_error": error}
    assert statuses(problem("model-selection", data=TIED), answers) == wanted


@pytest.mark.parametrize("size", ["62.25", "62", "63"])
def test_an_inner_size_follows_from_an_outer_one_that_does_not_divide(size):
    solved = problem("model-selection", data={"outer": 5, "inner": 4, "candidates": 3, "examples": 100})
    assert statuses(solved, {"outer_size": "83", "inner_size": size}) == ["incorrect", "follow_through"]


def test_a_table_that_only_one_search_can_use_asks_that_one():
    data = errors(f=9, f1=5, f2=6, f3=8, f12=6, f13=7)
    assert not [name for name in key_answers(problem("model-selection", data=data)) if "backward" in name]
    with pytest.raises(InputError, match=r"backward selection needs the error of \{2, 3\}"):
        problem("model-selection", data=data, ask=["backward"])


@pytest.mark.parametrize(
    ("conventions", "examples"),
    [({}, "140"), ({"case": "agnostic"}, "734"), ({"case": "agnostic", "tails": "one"}, "700")],
)
def test_each_bound_by_hand(conventions, examples):
    # ln 59049 = 10.986, ln 20 = 2.996 and ln 40 = 3.689; the factors are 10, 50 and 50.
    assert key_answers(problem("pac-bound", data=BOUND, conventions=conventions))["examples"] == examples


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("classifier-scores", {"tp": 1, "fn": 1}, "no fp or tn"),
        ("classifier-scores", dict.fromkeys(COUNTS, 0), "every count is 0"),
        ("classifier-scores", {"y": [1, 0], "predictions": [1]}, "same number of entries"),
        ("classifier-scores", {"y": [1, 0], "predictions": [2, 0]}, "3 classes"),
        ("classifier-scores", {"y": ["a", "b"], "predictions": ["a", "a"]}, "Set positive"),
        ("roc", {"y": [1, 1], "scores": [1, 2]}, "only one class"),
        ("roc", {"y": [1, 2], "scores": [1, 2]}, "a label is 0 or 1"),
        ("roc", {"y": [1, 0], "scores": [1]}, "one for each label"),
        ("model-selection", errors(f12=1, f21=2), r"\{1, 2\}' is there twice"),
        ("model-selection", errors(f=1, f123=2), r"needs the error of \{1\}"),
        ("model-selection", {"outer": 3, "inner": 2}, "one of candidates and grid"),
        ("model-selection", {"outer": 3, "inner": 2, "candidates": 2, "examples": 10}, "do not split"),
        ("pac-bound", BOUND | {"delta": 5}, "delta must be given, as a number between 0 and 1"),
        ("pac-bound", BOUND | {"epsilon": 1e-12}, "at least 0.0001"),
        ("pac-bound", BOUND | {"shatter": "stumps"}, "exactly one of"),
        ("pac-bound", {"shatter": "stumps", "points": [1, 2]}, "each point is a pair"),
        ("pac-bound", {"shatter": "intervals", "points": [1, 1]}, "twice"),
        ("pac-bound", {"table": [[0, 1]], "sets": [[3]]}, "there are 2 points"),
    ],
)
def test_bad_data_is_refused_with_its_cause(family, data, message):
    with pytest.raises(InputError, match=message):
        problem(family, data=data)


def test_a_large_count_of_fits_is_read_with_its_thousands_separator():
    issued = next(
        each for each in variants("model-selection-nested", 10) if int(key_answers(each)["leave_one_out_fits"]) > 999
    )
    typed = {name: f"{int(text):,}" for name, text in key_answers(issued).items()}
    assert {part.status for part in mark_problem(issued, typed).parts} == {"correct"}
