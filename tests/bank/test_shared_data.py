"""An instructor's own data: shared between problems, sampled for each student, and shown under its own headings."""

import json
import random
import zipfile

import pytest
import tomllib
from click.testing import CliRunner
from sklearn.datasets import load_iris
from sklearn.linear_model import Perceptron

import autograder
from autograder import AuthorError
from autograder.bank import load_assignment, load_problem
from autograder.cli import main
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.exports.quizzes.exporting import write_quiz
from autograder.release.manifest import Release
from autograder.release.samples.starter import sample_roster
from autograder.render.tables import latex_table
from autograder.web.serving import app_for
from tests.families.checks import assert_the_oracle_agrees, expected_by_oracle
from tests.families.variants import oracle_of
from tests.release.homework import FIRST, Homework
from tests.web.servers import running

HEADINGS = ["Age", "Income", "Buys"]


def sharing(*names, first="", later=""):
    entries = [f'[[problems]]\nuse = "{name}"\ndata_from = 1\n{later}\n' for name in names[1:]]
    return f'title = "Shared"\n[[problems]]\nuse = "{names[0]}"\n{first}\n' + "".join(entries)


def written(folder, text, name="file.toml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def sheets(folder, text, count=2):
    assignment, taken = load_assignment(written(folder, text)), set()
    return [assignment.issue("secret", f"student {number}", "CODE", taken).problems for number in range(count)]


def dataset(problem):
    return [str(problem.data.get(name)).replace("'", "") for name in ("x", "y", "columns", "rows")]


def blocks(problem, kind):
    return [block for block in problem.statement if isinstance(block, kind)]


def assert_right_and_clean(problem):
    precision = getattr(oracle_of(problem.family), "PRECISION", 1e-8)
    assert_the_oracle_agrees(problem, precision, precision)
    assert not problem.warnings


@pytest.fixture
def people(tmp_path):
    """More rows than a problem may have, which a line through the origin separates."""
    dice = random.Random(4)
    points = dice.sample([(a, b) for a in range(-12, 13) for b in range(-12, 13) if abs(2 * a - b) > 2], 260)
    rows = [[a, b, 1 if 2 * a > b else -1] for a, b in points]
    written(tmp_path, "".join(",".join(map(str, row)) + "\n" for row in [HEADINGS, *rows]), "people.csv")
    return rows


def sampled(folder, family, size, data='csv = "people.csv"'):
    return written(folder, f'family = "{family}"\n[draw]\nsample = {size}\n[data]\n{data}\n', "sampled.toml")


@pytest.mark.parametrize(
    "names",
    [
        "split-table id3-tree",
        "knn-classify knn-cv",
        "least-squares gradient-step knn-regress",
        "perceptron-trace mistake-bound svm-solve",
        "svm-solve svm-alphas knn-classify",
    ],
)
def test_each_student_has_one_dataset_that_is_fit_for_every_problem(tmp_path, names):
    drawn = sheets(tmp_path, sharing(*names.split()))
    assert dataset(drawn[0][0]) != dataset(drawn[1][0])
    for first, *later in drawn:
        assert len(blocks(first, Table)) == 1
        for problem in later:
            assert dataset(problem) == dataset(first)
            assert "the data of Problem 1" in problem.statement[0]
            assert all(len(table.rows) == 1 for table in blocks(problem, Table))  # only the folds, or the alphas
            assert not any("below" in text for text in blocks(problem, str))
            assert len(blocks(problem.alone, Table)[0].rows) == len(blocks(first, Table)[0].rows)
            assert_right_and_clean(problem)


def test_a_later_problem_prints_what_it_adds_and_nothing_else(tmp_path):
    ((_, folded),) = sheets(tmp_path, sharing("knn-classify", "knn-cv"), 1)
    (table,) = blocks(folded, Table)
    folds = [[int(row) for row, fold in zip(table.header, table.rows[0], strict=True) if fold == n] for n in "123"]
    assert folds == folded.data["folds"]
    ((_, bound, queried),) = sheets(tmp_path, sharing("perceptron-trace", "mistake-bound", "knn-classify"), 1)
    assert not blocks(bound, Figure) and len(blocks(queried, Figure)) == 1


def test_a_later_problems_own_data_and_goal_hold(tmp_path):
    ((_, given),) = sheets(tmp_path, sharing("least-squares", "gradient-step", later="data = { rate = 0.01 }"), 1)
    assert given.data["rate"] == 0.01
    ((_, alone),) = sheets(tmp_path, sharing("knn-classify", "knn-cv", later="data = { k = [1, 3] }"), 1)
    assert "folds" not in alone.data
    ((_, flip),) = sheets(tmp_path, sharing("knn-cv", "knn-classify-flip"), 1)
    expected = expected_by_oracle(flip)
    assert expected["predict.3"] != expected["predict.5"]


def test_fixed_data_stays_fixed_and_replaces_a_bank_entrys_own(tmp_path):
    one, other = sheets(tmp_path, sharing("ucla-weather", "id3-tree"))
    assert one == other and dataset(one[1]) == dataset(one[0]) and "query" in one[1].data
    ((first, later),) = sheets(tmp_path, sharing("perceptron-trace", "cmu-perceptron"), 1)
    assert dataset(later) == dataset(first) and not any("CMU" in text for text in blocks(later, str))


CROSSED = "data = { x = [[0, 0], [1, 1], [0, 1], [1, 0]], y = [1, 1, -1, -1], passes = 1 }"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sharing("split-table", first="data_from = 1"), "This is the first problem"),
        (sharing("split-table", "id3-tree").replace("from = 1", "from = 2"), "2 is not the number of an earlier"),
        (sharing("split-table", "id3-tree").replace("from = 1", "from = true"), "not the number of an earlier"),
        (sharing("split-table", "id3-tree") + '[[problems]]\nuse = "id3-tree"\ndata_from = 2', "Write data_from = 1"),
        (sharing("split-table", "least-squares"), "has a table of categories, but least-squares takes points"),
        (sharing("logistic", "least-squares"), "no dataset to share"),
        (sharing("kernel-values", "svm-solve"), "has points with no labels"),
        (sharing("knn-classify", "svm-solve"), r"cannot use the data of problem 1 .* is not a number"),
        (sharing("least-squares", "perceptron-trace"), "a label is 1 or -1"),
        (
            sharing("split-table", "id3-tree", later="draw = { rows = 9 }"),
            "draw.rows: the dataset comes from problem 1",
        ),
        (sharing("svm-solve", "svm-solve", later="data = { x = [1, 2] }"), "both data_from and data.x"),
        (sharing("svm-solve", "knn-cv", later="data = { fold = 3 }"), "Did you mean 'folds'"),
        (sharing("perceptron-trace", "svm-solve", first=CROSSED), "the data of problem 1 does not suit svm-solve"),
        (sharing("knn-regress", "knn-cv", later="data = { k = [40] }"), "none of 300 datasets .* k = 40 is more than"),
    ],
)
def test_problems_that_cannot_share_say_why(tmp_path, text, message):
    with pytest.raises(AuthorError, match=message):
        sheets(tmp_path, text, 1)


def test_a_release_shares_a_sample_with_late_joiners_reissues_and_quizzes(tmp_path, people):
    homework = Homework(tmp_path, size=2)
    sampled(tmp_path, "perceptron-trace", 5)
    homework.write("assignment.toml", sharing("sampled.toml", "mistake-bound"))
    homework.build()
    homework.write("roster.csv", sample_roster(3))
    assert homework.build() == {"added": ["student03@example.edu"], "warnings": []}
    autograder.reissue(homework.release, FIRST, assignment=homework.assignment, pdf=False)
    release = Release.open(homework.release)
    drawn = [release.folders.sheet(code).problems for code in release.variants]
    assert len({str(dataset(first)) for first, _ in drawn}) == 4
    assert all(dataset(first) == dataset(later) for first, later in drawn)
    page = (homework.handout(FIRST) / "worksheet.html").read_text(encoding="utf-8")
    assert page.count(">Buys (") == 1 and "the data of Problem 1" in page
    homework.grade(homework.write("key.txt", homework.key(FIRST)))
    assert float(homework.gradebook()[FIRST]["score"]) == sum(release.points)

    with running(app_for(homework.release, None)) as client:
        link = autograder.links(homework.release, str(client.base_url))["students"][FIRST]
        form = client.get(link, headers={"Accept": "text/html"}).text
    assert form.count(">Buys (") == 2 and "<summary>The data of Problem 1</summary>" in form

    write_quiz("moodle", homework.release, tmp_path / "quiz.xml", 1)
    write_quiz("canvas", homework.release, tmp_path / "quiz.zip", 1)
    with zipfile.ZipFile(tmp_path / "quiz.zip") as archive:
        canvas = "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))
    for quiz in (canvas, (tmp_path / "quiz.xml").read_text(encoding="utf-8")):
        assert "the data of Problem" not in quiz and quiz.count("The features are") >= 2


def test_verify_proofreads_a_later_problem_on_the_shared_data(tmp_path):
    path = written(tmp_path, sharing("least-squares", "gradient-step"))
    done = CliRunner().invoke(main, ["verify", str(path), "--count", "2", "--json"])
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 0 and [(each["fit"], each["distinct"]) for each in reports] == [(True, 2)] * 2


@pytest.mark.parametrize(
    "family",
    [
        "perceptron-trace",
        "mistake-bound",
        "svm-solve",
        "svm-alphas",
        "knn-classify",
        "knn-regress",
        "knn-cv",
        "least-squares",
        "gradient-step",
        "threshold-split",
    ],
)
def test_a_sample_is_the_files_own_rows_and_generates_the_same_problem(tmp_path, people, family):
    path = sampled(tmp_path, family, 7)
    source = load_problem(path)
    problem = source.issue(1)
    rows = [[*x, int(y)] for x, y in zip(problem.data["x"], problem.data["y"], strict=True)]
    assert len(rows) == 7 and rows == [row for row in people if row in rows]
    assert {row[-1] for row in rows} == {1, -1}
    assert_right_and_clean(problem)
    assert blocks(problem, Table)[0].header[1:3] in (("Age ($x_{1}$)", "Income ($x_{2}$)"), ("1", "2"))
    generated = written(tmp_path, source.problem_file(problem))
    assert tomllib.loads(generated.read_text(encoding="utf-8"))["data"]["headings"] == HEADINGS
    assert load_problem(generated).issue() == problem


def test_samples_that_no_line_separates_are_passed_over(tmp_path):
    x, y = [[a, b] for a in range(3) for b in range(3)], [1, 1, 1, 1, -1, -1, -1, -1, 1]
    source = load_problem(sampled(tmp_path, "svm-solve", 6, f"x = {x}\ny = {y}"))
    for data in (source.issue(seed).data for seed in range(4)):
        assert Perceptron(tol=None).fit(data["x"], data["y"]).score(data["x"], data["y"]) == 1


def test_a_sample_for_tree_regions_has_one_best_tree(tmp_path):
    iris = load_iris()
    data = f"x = {iris.data[:, 2:].tolist()}\ny = {iris.target_names[iris.target].tolist()}\ntask = 'classification'"
    assert_right_and_clean(load_problem(sampled(tmp_path, "tree-regions", 10, data)).issue())


def test_a_table_of_words_is_sampled(tmp_path):
    text = sharing("ucla-weather", "id3-tree", first="draw = { sample = 10 }")
    whole = load_problem("ucla-weather").issue().data["rows"]
    for first, later in sheets(tmp_path, text):
        assert len(first.data["rows"]) == 10 and all(row in whole for row in first.data["rows"])
        assert_right_and_clean(later)


@pytest.mark.parametrize(
    ("family", "size", "data", "message"),
    [
        ("svm-solve", 261, 'csv = "people.csv"', "261 is more than the 260 rows"),
        ("svm-solve", 2, 'csv = "people.csv"', "3 or more, not 2"),
        ("svm-solve", 4.5, 'csv = "people.csv"', "a whole number of rows"),
        ("svm-solve", 4, "", "there are no rows to sample"),
        ("knn-classify", 3, "x = [1, 2, 4, 8]\ny = [1, 1, 1, 1]", "no sample of 3 rows .* the same label"),
        ("svm-solve", 3, "x = [1, 2, 3, 4]\ny = [1, -1]", "y has 2 entries but needs 4"),
        ("least-squares", 3, 'csv = "people.csv"', "4 rows or more"),
        ("logistic", 3, "theta = [1, 2]", "no table of data"),
    ],
)
def test_a_sample_that_cannot_be_drawn_says_why(tmp_path, people, family, size, data, message):
    with pytest.raises(AuthorError, match=message):
        load_problem(sampled(tmp_path, family, size, data)).issue()


def test_a_bad_row_is_an_error_though_no_sample_need_take_it(tmp_path, people):
    with (tmp_path / "people.csv").open("a", encoding="utf-8") as file:
        file.write("3,4,0\n")
    with pytest.raises(AuthorError, match='line 262, column "Buys": a label is 1 or -1'):
        load_problem(sampled(tmp_path, "svm-solve", 5))


def test_headings_are_text_on_the_table_and_the_axes_and_no_part_of_the_digest(tmp_path):
    def assignment(header):
        written(tmp_path, f"{header}\n0,0,-1\n2,2,1\n3,1,1\n", "own.csv")
        return load_assignment(written(tmp_path, sharing("perceptron-trace", first='data = { csv = "own.csv" }')))

    plain, named = assignment("x1,x2,y"), assignment("Cost ($),<b>_%,Sold")
    assert plain.digest == named.digest
    assert "headings" not in plain.sources[0].issue().data
    problem = named.sources[0].issue()
    assert blocks(problem, Table)[0].header[1:] == (r"Cost \(\$\), $x_{1}$", r"\<b\>\_\% ($x_{2}$)", "Sold ($y$)")
    (plot,) = blocks(problem, Figure)[0].panels
    assert (plot.x_label, plot.y_label) == (r"Cost \(\$\), $x_1$", r"\<b\>\_\% ($x_2$)")


def test_inline_headings_must_fit_the_columns(tmp_path):
    text = 'family = "least-squares"\n[data]\nx = [1, 2, 3]\ny = [1, 3, 4]\nheadings = ["a", "b", "c"]\n'
    with pytest.raises(AuthorError, match="headings has 3 entries but needs 2"):
        load_problem(written(tmp_path, text))


def test_long_headings_wrap_in_a_table_that_stays_whole():
    table = Table(("$i$", "The length of the longest petal", "The width of the widest petal"), (("1", "2", "3"),))
    assert r"\begin{tabular}{>{" in latex_table(table, room=20)
