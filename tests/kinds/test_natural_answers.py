"""Answers as students really write them. Each case says by hand what a person would take the text to mean."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest

from autograder.bank import load_problem
from autograder.bank.source import source_of
from autograder.core.answers.answer_file import parse_answers
from autograder.core.answers.format_check import describe_parts, read_answers, without_keys
from autograder.core.answers.reading import how_read
from autograder.core.formula.reader.limits import MAX_LENGTH
from autograder.core.marking.marker import mark_problem, mark_sheet
from autograder.core.problem.model import Sheet
from tests.kinds.questions import custom, marked
from tests.kinds.typed import part, verdict

SHAPES = {"options": ["square", "circle"], "answer": "square"}
LETTERS = {"options": ["A", "B", "C", "D"], "answer": "C"}
PARTS = {
    "count": {"kind": "count", "answer": "3"},
    "third": {"answer": "1/3"},
    "half": {"answer": "1/2"},
    "five": {"answer": "5"},
    "sixteen": {"answer": "16"},
    "errors": {"answer": "3", "prompt": "How many points are misclassified?", "counts": True},
    "mass": {"answer": "72", "statement": "Four patients weigh $70$ kg, 74 kg, 71 kg and 73 kg. One is 170 cm tall."},
    "variance": {"answer": "2.5", "statement": r"The masses are $70\,\text{kg}$ and so on."},
    "grams": {"answer": "72", "statement": "It weighs 2 kg.", "prompt": "Its share, in grams."},
    "mixed": {"answer": "72", "statement": "One weighs 2 kg, and the other 300 g."},
    "price": {"answer": "12", "statement": "A meal costs $10 and a drink $2."},
    "euros": {"answer": "12", "statement": "A meal costs €10."},
    "speed": {"answer": "40", "statement": "It covers 80 km in 2 hours."},
    "heat": {"answer": "21", "statement": r"The room is at $20^\circ$C."},
    "thousands": {"answer": "250", "statement": "Prices are in thousands of dollars."},
    "emails": {"kind": "count", "answer": "7", "statement": "There are 12 spam emails."},
    "bits": {"answer": "0.94", "prompt": "The entropy, in bits."},
    "percent": {"answer": "75", "prompt": "The accuracy, as a percentage."},
    "own": {"answer": "4", "units": ["widget", "kilograms"]},
    "bound": {"answer": "6.1", "prompt": "The mistake bound.", "bound": "upper"},
    "samples": {"answer": "185", "prompt": "A lower bound on the sample size $m$.", "bound": "lower"},
    "plain": {"answer": "6.1", "prompt": "The distance to the boundary."},
    "shape": SHAPES,
    "letter": LETTERS,
    "network": {**LETTERS, "prompt": "Which network fits best?", "units": ["network"]},
    "class": {"options": ["1", "0"], "answer": "1"},
    "sign": {"options": ["+1", "-1"], "answer": "+1"},
    "k": {"options": ["1", "3", "5"], "answer": "3"},
    "yes": {"options": ["yes", "no"], "answer": "yes"},
    "plural": {"options": ["berries", "oats", "leaf"], "answer": "berries"},
    "trend": {"options": ["grows", "same"], "answer": "same"},
    "several": {"kind": "set", "options": ["A", "B", "C", "D"], "answer": ["A", "C"]},
    "rows": {"kind": "set", "answer": "{1, 2, 5}"},
    "alphas": {"answer": "[0, 0.2, 0, 0, 0.4, 0.2]"},
    "theta": {"answer": "[0, 2, 0]", "prompt": "The parameters, intercept first.", "from_zero": True},
    "pair": {"answer": "[1, -2]", "statement": "Lengths are in cm."},
    "matrix": {"answer": "[[4, 1], [2, 9]]"},
    "line": {"kind": "line", "answer": "x1 + x2 = 3"},
    "formula": {"kind": "expression", "answer": "2*x1"},
}
RIGHT = {
    "count": [
        *("3 (visits 1, 4, 7)", "3(visits 1, 4 and 7).", "3 [on visits 1, 4, 7]", "3-NN", "3NN", "k = 3", "three"),
        *("3 nearest neighbours", "3 out of 10", "3 mistakes out of 10", "there are 3", "3, because it converges"),
        *("3 (not counting the last pass)", "3 (2 + 1 = 3)", "3 (score = 5)", "3 mistakes (all in pass 1)"),
    ],
    "third": [
        *("1 out of 3", "2 of 6", "1 in 3", "one out of three", "one third", "a third", "one-third", "1 over 3"),
        *("1 error out of 3", "1 out of 3 points", "error = 1 out of 3", "1/3 (point 2 is wrong)", "1/3 (0.333)"),
        *("0.33 (1/3)", "1/3 (33.3%)", "0.333 (= 1/3)", "0.333 (1 out of 3)", "1 out of 3 = 0.333"),
    ],
    "half": ["half", "a half", "0.5 (1/2)", "0.5 (50%)", "0.5 (between 0 and 1)"],
    "sixteen": ["2(3+5)", "2 (3+5)", "sixteen", "2(3+5) (by the chain rule)"],
    "errors": ["3 out of 8"],
    "mass": [
        "72 kg",
        "72kg",
        "72 kilograms",
        "72 Kg.",
        r"72\,\text{kg}",
        "288 kg / 4 = 72 kg",
        "72 (kg)",
        "72 (in kg)",
    ],
    "variance": ["2.5 kg^2", "2.5 kg²", "2.5 kg squared"],
    "grams": ["72 g", "72 grams"],
    "price": ["$12", "12 dollars", "12$", "$12.00", "USD 12", "$12 (10 + 2)", r"\$12"],
    "euros": ["€12", "12 €", "12 euros"],
    "speed": ["40 km/h", "40 km per hour"],
    "heat": ["21 °C", "21°C", "21℃", "21 degrees", "21 degrees Celsius"],
    "thousands": ["250"],
    "emails": ["7 emails", "7 spam emails", "seven emails", "7 of the 12 emails"],
    "bits": ["0.94 bits", "0.94 bit", "0.94 (9 yes, 5 no)", "0.94 (1 - 0.06)"],
    "percent": ["75%", "75", "75 percent", "75 (%)", "75% (most are right)"],
    "own": ["4 widgets", "4 kg"],
    "bound": [
        *("k <= 6.1", "k ≤ 6.1", r"k \le 6.1", "<= 6.1", "at most 6.1", "at most 6.1 mistakes", "6.1 or fewer"),
        *(
            "no more than 6.1",
            "6.1 >= k",
            "k is at most 6.1",
            "k <= 6.1 (so at most 6 mistakes)",
            "mistakes <= 61/10 = 6.1",
            "k <= 6.1 (from R and gamma)",
        ),
    ],
    "samples": ["m >= 185", "at least 185", "185 or more", "at least 185 samples"],
    "shape": [
        *("squares", "Squares.", "square (2 to 1)", "square (2 squares, 1 circle)", "a square", "it is a square"),
        *("square (not circle)", "class square", "classified as square", "square, because 2 of the 3 are"),
        *("square (2 vs 1)", "square (majority)", "square - it has more votes"),
    ],
    "letter": [
        *("Figure C", "figure (c)", "Fig. C", "option C", "Plot C", "line C", "C (it has a negative slope)"),
        *("The answer is figure C", "C, since the others slope up", "C (not B)", "C (A is too steep)"),
    ],
    "network": ["Network C"],
    "class": [
        "class 1",
        "Class 1 (p = 0.97 > 0.5)",
        "1 (since z > 0)",
        "it belongs to class 1",
        "1, as it is over 0.5",
    ],
    "sign": ["+1 (score 1.4)", "class +1", "positive class"],
    "k": ["3-NN", "k = 3", "k=3 (error 1/9)", "3 neighbours", "3NN (lowest error)", "three"],
    "yes": ["Yes, it is separable", "yes (no point is on the wrong side)", "Yes. A line separates them"],
    "plural": ["berry"],
    "trend": ["same"],
    "several": ["options A and C", "A, C (both reduce variance)", "Figures A and C", "both A and C"],
    "rows": [
        "{1, 2, 5} (the nearest three)",
        "{1, 2, 5} (k = 3)",
        "1, 2, 5 (rows 1, 2, 5)",
        "1, 2, 5 (their alphas are positive)",
    ],
    "alphas": [
        "a2 = 0.2, a5 = 0.4, a6 = 0.2, others 0",
        "α₂ = α₆ = 1/5, α₅ = 0.4, the rest zero",
        "alpha_2=0.2; alpha_5=0.4; alpha_6=0.2; all others are 0.",
        "a5 = 0.4 and a2 = 0.2 and a6 = 0.2 (others 0)",
        "a2 = 0.2, a5 = 0.4, a6 = 0.2, 0 otherwise",
        "a2=.2 a5=.4 a6=.2 rest 0",
        "a2 = 0.2, a5 = 2/5 = 0.4, a6 = 0.2, all other alphas = 0",
        "{2: 0.2, 5: 0.4, 6: 0.2}, rest zeros",
        "{2: 0.2, 5: 0.4, 6: 0.2, else 0}",
        r"\alpha_{2} = 0.2, \alpha_{5} = 0.4, \alpha_{6} = 0.2, \text{others } 0",
    ],
    "theta": ["theta0 = 0, theta1 = 2, rest 0"],
    "pair": ["[1, -2] (no update)", "(1, -2) (after visit 3)", "[1 cm, -2 cm]", "[1, -2] cm", "[1, -2] (score = -3)"],
    "matrix": ["[[4, 1], [2, 9]] (row by row)"],
    "line": ["x1 + x2 = 3 (through both midpoints)"],
    "formula": ["2 x1 (by the chain rule)"],
}
UNREADABLE = {
    "count": [
        *(
            "3 (or 4)",
            "3 (4?)",
            "3 (maybe 4)",
            "3 (4)",
            "3 (about 4)",
            "3 (4 mistakes)",
            "3 (k = 4)",
            "3 (4, 5)",
            "3 (2 + 1)",
            "3 (-3)",
            "3 (4 by the other rule)",
        ),
        *("3 (4 if the bias counts)", "3 (4 with the bias)", "3 or 4 (I counted twice)", "3 (answer = 4)"),
        *("3-NN or 5-NN", "3 or 4 out of 10", "3 (could be four)", "3 (four)", "3, 4 mistakes", "at most 3", "same"),
    ],
    "third": ["1 or 2 out of 3", "1 out of 3 or 4", "2 (2 out of 5)", "1 out of 3 thousand"],
    "five": [
        *("5 thousand", "5k", "5 (thousand)", "5 (in thousands)", "5 (percent)", "5 (%)", "5 (squared)", "5 kg"),
        *("5 (times 2)", "5 (negative)", "5 (kg)", "5 (thta + 1)", "5 (sqr(3))", "five hundred", "twenty-five"),
    ],
    "mass": ["72 g", "72 grams", "72 lb", "72 (in pounds)", "72 (grams)", "72 thousand kg", "72 kg or 73 kg"],
    "grams": ["72 kg"],
    "mixed": ["72 g", "72 kg"],
    "price": ["€12", "12 cents", "$12 thousand", "$12k"],
    "euros": ["$12"],
    "speed": ["40 km/s", "40 km per day", "40 mph"],
    "heat": ["21 °F", "21 degrees Fahrenheit"],
    "thousands": ["250 thousand", "250 thousand dollars"],
    "bits": ["0.94 nats", "0.94 (nats)", "0.94 bytes"],
    "bound": ["k >= 6.1", "at least 6.1", "5 <= k <= 6.1", "k <= 6.1 or 7", "not at most 6.1", "5 or at most 6.1"],
    "samples": ["m <= 185"],
    "plain": ["k <= 6.1", "at most 6.1"],
    "shape": [
        *("square (circle)", "square (circles)", "square (or circle)", "squares or circles", "square, circle"),
        *("square (circle is just as good)", "not square", "square, then circle", "circle = squares"),
    ],
    "letter": [
        "C (maybe B)",
        "C (B)",
        "Figure C or D",
        "Figure C (Figure D)",
        "C, B and D",
        "Figure E",
        "Figures B, C",
    ],
    "class": ["1 (0)", "1 (class 0)", "class 1 or class 0"],
    "k": ["3 (5)", "3 (k = 5)", "3-NN, 5-NN", "3 (tied with 5)"],
    "yes": ["yes (no)", "yes, no", "yes and no"],
    "several": ["A, C (B?)", "A, C (and B)", "A, C (B is close)"],
    "rows": ["1, 2, 5 (x3)", "{1, 2, 5} (maybe 6)", "1, 2, 5 (and point 6)"],
    "alphas": [
        *("a2 = 0.2, a2 = 0.4, others 0", "a7 = 0.2, others 0", "0.2, 0.4, others 0", "a2 = 0.2, b5 = 0.4, rest 0"),
        *("a2 = 0.2 or 0.4, others 0", "others 0"),
    ],
    "theta": ["theta1 = 2, others 0"],
    "pair": ["[1, -2] (or [1, 2])", "[1, -2] (w = [1, 2])", "[1, -2] m", "[1, -2] (reversed)"],
    "formula": ["2 x1 (x1 + y)", "2 x1 (thta)^2"],
}


@cache
def asking(name, rules=2, answer=None):
    part = {"id": "part", "prompt": "Answer.", **PARTS[name]} | ({"answer": answer} if answer else {})
    return custom(part, statement=part.pop("statement", "Answer."), rules=rules)


def sheet_of(problem):
    return Sheet("Homework", "AB12", (problem,))


def cases(table):
    return [(name, typed) for name, texts in table.items() for typed in texts]


@pytest.mark.parametrize(("name", "typed"), cases(RIGHT))
def test_a_natural_answer_is_right(name, typed):
    result = marked(asking(name), typed)
    assert result.status == "correct", result


@pytest.mark.parametrize(("name", "typed"), cases(UNREADABLE))
def test_a_hedge_another_unit_or_a_scale_is_unreadable(name, typed):
    result = marked(asking(name), typed)
    assert result.status == "unreadable", result


@pytest.mark.parametrize(("name", "typed"), cases(RIGHT) + cases(UNREADABLE))
def test_a_students_own_check_reads_as_the_marker_does(name, typed):
    problem = asking(name)
    assert (
        how_read(without_keys(sheet_of(problem)).problems[0].parts[0], typed)["read_as"]
        == marked(problem, typed).read_as
    )


@pytest.mark.parametrize(("name", "other"), [("count", "4"), ("shape", "circle"), ("letter", "B"), ("k", "5")])
def test_the_reading_does_not_depend_on_the_key(name, other):
    for typed in RIGHT[name] + UNREADABLE[name]:
        ours, theirs = marked(asking(name), typed), marked(asking(name, answer=other), typed)
        assert ours.read_as == theirs.read_as and theirs.status in ("incorrect", "unreadable")


@pytest.mark.parametrize(
    "prompt",
    [
        "The upper bound.",
        "At least how many rows?",
        "The second min, a bit after the update, in m.",
        "Intercept first.",
    ],
)
@pytest.mark.parametrize("answer", ["2 + 4", "[1, 2] + [0, 1]", "{1, 2}"])
def test_rewording_a_prompt_does_not_change_how_its_answer_is_read(prompt, answer):
    tables = [{"header": ["Row", "x"], "rows": [["1", "2"], ["2", "4"]]}]
    plain, reworded = (
        custom({"id": "part", "prompt": each, "answer": answer}, tables=tables).parts[0] for each in ("Answer.", prompt)
    )
    assert plain.spec == reworded.spec


@pytest.mark.parametrize(
    ("declared", "typed"),
    [
        ({"prompt": "Find the mass in kg."}, "6 kg"),
        ({"prompt": "Mass (kilograms)"}, "6 kg"),
        ({"id": "error-bound"}, "k <= 6"),
        ({"id": "lower-bound"}, "m >= 6"),
        ({"id": "bound", "bound": "lower"}, "m >= 6"),
        ({"units": ["%"]}, "6%"),
        ({"answer": "6 + 0", "update": True}, "unchanged"),
    ],
)
def test_a_part_is_read_by_its_id_its_settings_and_the_units_that_it_names(declared, typed):
    problem = custom({"id": "part", "prompt": "Answer.", "answer": "6"} | declared, statement="Start at 6.")
    assert marked(problem, typed).status == "correct"


def test_a_product_in_brackets_is_still_a_product():
    assert marked(asking("half"), "0.4 (1 - 0.4)").read_as.endswith("= 0.24")


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("count", "3-NN"),
        ("count", "3 (visits 1, 4, 7)"),
        ("third", "1 out of 3"),
        ("mass", "72 kg"),
        ("shape", "squares"),
        ("letter", "Figure C"),
        ("bound", "k <= 6.1"),
        ("alphas", RIGHT["alphas"][0]),
        ("several", "options A and C"),
    ],
)
def test_a_sheet_under_the_first_rules_reads_as_it_did(name, typed):
    assert marked(asking(name, rules=1), typed).status == "unreadable"


@pytest.mark.parametrize(
    "piece", ["(", "a (", "1 ", "1 kg ", "a2 = ", "figure ", "so ", ", a b", "1 of ", "others ", "-"]
)
def test_long_text_is_read_or_refused_without_a_fault(piece):
    for name in ("bound", "mass", "letter", "several", "rows", "alphas"):
        for ending in ("", ")", " others 0"):
            text = (piece * MAX_LENGTH)[: MAX_LENGTH - 10] + ending
            assert marked(asking(name), text).status in ("unreadable", "incorrect", "correct")


# Worked by hand: visits 1, 2 and 4 update, and visits 3 and 5 do not.
TRACE = {
    "x": [[2, 1], [-1, 2], [-1, 3], [-2, -1], [3, -1]],
    "y": [1, -1, -1, 1, 1],
    "w0": [-1, 0],
    "b0": 1,
    "passes": 1,
}


def trace(ask=("w.*", "b.*"), **changes):
    return source_of({"family": "perceptron-trace", "ask": list(ask), "data": TRACE | changes}, "trace").issue(0)


def by_id(result):
    return {part.id.removeprefix("1."): part for part in result.parts}


@pytest.mark.parametrize(
    "typed",
    [
        "unchanged",
        "Same",
        "no change",
        "No update.",
        '"',
        "''",
        "〃",
        '-"-',
        "ditto",
        "same as above",
        "same as 1c",
        "w unchanged",
        "stays the same",
        "(unchanged)",
        "unchanged (correctly classified)",
        "correct, no update",
        "as before",
    ],
)
def test_a_repeat_is_the_students_own_previous_answer(typed):
    right = by_id(mark_problem(trace(), {"w.2": "[2, -1]", "b.2": "1", "w.3": typed}))["w.3"]
    assert (right.status, right.read_as, right.typed) == ("correct", "[2, -1]", typed)
    assert by_id(mark_problem(trace(), {"w.2": "[7, 7]", "w.3": typed}))["w.3"].read_as == "[7, 7]"


def test_a_repeat_is_wrong_where_the_value_changes_and_can_be_chained():
    parts = by_id(mark_problem(trace(), {"w.2": "[2, -1]", "b.2": "1", "w.3": "same", "w.4": "same"}))
    assert (parts["w.4"].status, parts["w.4"].read_as) == ("incorrect", "[2, -1]")


def test_a_repeat_in_the_first_box_is_the_starting_value():
    parts = by_id(mark_problem(trace(w0=[1, 0]), {"w.1": "unchanged", "b.1": "same"}))
    assert [(parts[name].status, parts[name].read_as) for name in ("w.1", "b.1")] == [
        ("correct", "[1, 0]"),
        ("correct", "1"),
    ]


@pytest.mark.parametrize(
    ("ask", "answers"),
    [
        (["w.*"], {"w.3": "same"}),
        (["w.1", "w.3"], {"w.1": "[1, 1]", "w.3": "same"}),
        *(
            (["w.*"], {"w.2": "[2, -1]", "w.3": typed})
            for typed in ("not the same", "same or [1, 1]", "same ([1, 1])", "same as 1a", "not unchanged")
        ),
    ],
)
def test_a_repeat_of_nothing_and_a_hedged_one_are_unreadable(ask, answers):
    assert by_id(mark_problem(trace(ask), answers))["w.3"].status == "unreadable"


def test_a_repeat_reads_alike_in_a_file_in_check_format_and_on_the_web():
    sheet = sheet_of(trace())
    typed = parse_answers(b'1a: same\n1b: 2\n1c: [2, -1]\n1d: "\n1e: unchanged\n1h: same\n', "answers.txt")
    expected = ["[-1, 0]", "2", "[2, -1]", "2", "[2, -1]", None, None, None]
    assert [part.read_as for part in mark_sheet(sheet, typed.match(sheet).answers).parts[:8]] == expected
    assert [part.read_as for part in read_answers(without_keys(sheet), typed).parts[:8]] == expected
    assert how_read(sheet.problems[0].parts[4], "unchanged")["read_as"] == "the same as your answer to 1c"


def test_a_custom_run_has_repeats_and_never_shows_a_start_that_the_sheet_does_not():
    parts = [
        {"id": "v1", "prompt": "After step 1.", "answer": "v0 + when(g > 0, g, 0)"},
        {"id": "v2", "prompt": "After step 2.", "answer": "v1 + when(g > 1, g, 0)"},
    ]
    variables = {"v0": 4.75, "g": -1}
    shown = custom(*parts, statement="Start at {{v0}}.", variables=variables)
    assert mark_problem(shown, {"v1": "unchanged", "v2": "unchanged"}).score == 2
    assert "4.75" not in describe_parts(sheet_of(custom(*parts, variables=variables)))


WEATHER = "Outlook(Sunny: Humidity(High: No, Normal: Yes), Overcast: Yes, Rain: Windy(False: Yes, True: No))"
OUTLINES = [
    "Outlook\n  Sunny: Humidity\n    High: No\n    Normal: Yes\n"
    "  Overcast: Yes\n  Rain: Windy\n    False: Yes\n    True: No",
    "Outlook\nSunny: Humidity\n  High: No\n  Normal: Yes\nOvercast: Yes\nRain: Windy\n  False: Yes\n  True: No",
    "Outlook = Sunny\n|   Humidity = High: No (3.0)\n|   Humidity = Normal: Yes (2.0)\nOutlook = Overcast: Yes (4.0)\n"
    "Outlook = Rain\n|   Windy = False: Yes\n|   Windy = True: No",
    "Outlook?\n├── Sunny → Humidity?\n│   ├── High → No\n│   └── Normal → Yes\n├── Overcast → Yes\n"
    "└── Rain → Windy?\n    ├── False → Yes\n    └── True → No",
    "- outlook\n\t- sunny\n\t\t- humidity\n\t\t\t- high\n\t\t\t\t- no\n"
    "\t\t\t- normal\n\t\t\t\t- yes\n\t- overcast - yes\n"
    "\t- rain\n\t\t- windy\n\t\t\t- true -> no\n\t\t\t- false -> yes",
    "if Outlook = Sunny:\n  if Humidity == High: predict No\n  if Humidity == Normal: predict Yes\n"
    "if Outlook = Overcast then Play = Yes\nif Outlook = Rain:\n  if Windy is False: Yes\n  if Windy is True: No",
    "Outlook = Sunny and Humidity = High -> No\nOutlook = Sunny and Humidity = Normal -> Yes\n"
    "Outlook = Overcast -> Yes\n"
    "Outlook = Rain, Windy = False -> Yes\nOutlook = Rain, Windy = True -> No",
    "Split on Outlook\n  Sunny:\n    Humidity\n    High: No\n    Normal: Yes\n  Overcast: Yes\n  Rain:\n    Windy\n"
    "    False: Yes\n    True: No",
]


@cache
def weather():
    problem = load_problem("ucla-weather-tree").issue(0)
    return problem, next(part for part in problem.parts if part.id == "tree")


def in_a_file(outline, layout):
    problem, part = weather()
    first, *rest = outline.split("\n")
    text = {
        "below": "\n".join([f"{part.label}:", first, *rest]),
        "indented": "\n    ".join([f"{part.label}:", first, *rest]),
        "beside": "\n    ".join([f"{part.label}: {first}", *rest]),
        "web": json.dumps({"answers": {part.label: outline}}),
    }[layout]
    sheet = sheet_of(problem)
    return by_id(mark_sheet(sheet, parse_answers(text.encode(), "answers.txt").match(sheet).answers))["tree"]


@pytest.mark.parametrize("layout", ["below", "indented", "beside", "web"])
@pytest.mark.parametrize("outline", OUTLINES)
def test_an_outline_is_the_tree_that_it_draws(outline, layout):
    result = in_a_file(outline, layout)
    assert result.status == "correct", result
    assert result.read_as == marked(replace(weather()[0], steps=(weather()[1],)), WEATHER).read_as


def test_a_tree_must_grow_from_the_root_that_the_student_chose_in_a_tie():
    table = [row.split() for row in ("A B Y", "p p yes", "q q no")]
    for chosen, expected in ((["root"], "wrong"), ([], "right")):
        made = part("tree", "A(p: yes, q: no)", options=[], table=table, criterion="gain", chosen=chosen)
        assert verdict("B(p: yes, q: no)", *made) == expected


def test_an_outline_with_a_wrong_leaf_earns_its_right_nodes():
    result = in_a_file(OUTLINES[0].replace("High: No", "High: Yes"), "below")
    assert result.score / result.max_score == Fraction(7, 8)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("High: No", "High: No or Yes"),
        ("High: No", "High: No\n    High: Yes"),
        ("    High: No", "    High:"),
        ("    High", "  High"),
        ("Overcast", "Foggy"),
    ],
)
def test_an_outline_that_is_not_one_tree_is_unreadable(old, new):
    assert in_a_file(OUTLINES[0].replace(old, new), "below").status == "unreadable"
