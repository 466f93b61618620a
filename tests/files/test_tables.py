import csv

import openpyxl
import pytest

from autograder.core.errors import InputError
from autograder.files import grid
from autograder.files.safe_csv import write_csv
from autograder.files.tables import read_table

CLEAN = "Price,Windy,Play\n$$$,false,No\nNone,true,Yes\n007,false,No\n"
TABLE = (["Price", "Windy", "Play"], [["$$$", "false", "No"], ["None", "true", "Yes"], ["007", "false", "No"]])


def read_rows(path):
    return [row.cells for row in grid.parse_grid(path.read_bytes(), path.name)]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ", "\xa0,")),
        "sep=:\n" + CLEAN.replace(",", ":"),
        "\ufeff" + CLEAN.replace("\n", ",,\r\n,,\r\n"),
        "Tennis; a table\n\n" + CLEAN,
        "Tennis, three days\n" + CLEAN,
        "Tennis, golf, and rain\n" + CLEAN,
        "Tennis, golf, rain, and wind\nWeek 3, 2026\n" + CLEAN,
        "Tennis, three days\n" + CLEAN.replace(",", ";"),
        "Tennis, three days\nFeb 3, 2026\n" + CLEAN.replace(",", "\t"),
        CLEAN.replace("Price,Windy,Play", "Price, Windy, Play"),
        "Tennis, three days\n" + CLEAN.replace(",", ";") + "\nExported Feb 3, 2026\n",
        CLEAN + "\nExported on Monday, Feb 3, 2026\n",
        "Tennis,,\nExported:,today,\n" + CLEAN,
        "# one, two, three\n" + CLEAN + "\nThree rows in all\n",
        CLEAN.replace("None", "Price,Windy,Play\nNone"),
        CLEAN.replace("007", '="007"').replace("$$$", '"$$$"').replace("Yes", '"Yes "'),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "Tennis\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "".join(f"{index},{line}\n" for index, line in zip(["", 0, 1, 2], CLEAN.splitlines(), strict=True)),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_resaved_tables_are_the_same_table(saved, text, encoding):
    assert read_table(saved(text, encoding)) == TABLE


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x;y\n1,5;2,5\n3,5;4\n", [["x", "y"], ["1,5", "2,5"], ["3,5", "4"]]),
        ('a,b\n"x;y;z",1\n"two\nlines",2\n', [["a", "b"], ["x;y;z", "1"], ["two\nlines", "2"]]),
        ("name\nOne\nTwo Three\nFour\n", [["name"], ["One"], ["Two Three"], ["Four"]]),
        ("a,b\n1,[1; 2]\n2,[3; 4]\n", [["a", "b"], ["1", "[1; 2]"], ["2", "[3; 4]"]]),
        ("1a\t0,5\n1b\t1\t2\n", [["1a", "0,5", ""], ["1b", "1", "2"]]),
        ("Title\na;b\nO'Neil, A;'x'\n", [["Title", ""], ["a", "b"], ["O'Neil, A", "'x'"]]),
        ("a,,b\n\n1\n", [["a", "b"], ["1", ""]]),
        ("", []),
        ("Title, too\nx;y\n1,5;2\n", [["Title, too", ""], ["x", "y"], ["1,5", "2"]]),
        ("name\nOne; Jr\nTwo\n", [["name"], ["One; Jr"], ["Two"]]),
        ("a;b\n", [["a", "b"]]),
    ],
)
def test_rows(saved, text, rows):
    assert read_rows(saved(text)) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN + "$,true\n", 'line 7: there is no value for "Play"'),
        (CLEAN + "$,,No\n", 'line 5: there is no value for "Windy"'),
        (CLEAN + "$\n", 'line 5: there is no value for "Windy"'),
        (CLEAN + "$,#N/A,No\n", "line 5: .*#N/A"),
        (CLEAN + "$,true,No,extra\n", 'line 5: "extra" is in column 4'),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 2: .*needs quotes"),
        (CLEAN + "$,true,yes \n", 'line 5: "Play" has "yes" here and "Yes" on line 3'),
        (CLEAN + "$,true,Yes.\n", 'line 5: "Play" has "Yes." here'),
        ("Kind,Count\nA,1\nB,2\nTotal,3\n", "line 4: .*sums up"),
        (CLEAN.replace(",Play", ""), 'line 2: "No" is in column 3, which has no name'),
        ("a,a\n1,2\n", 'two columns are called "a"'),
        ("1,2\n3,4\n", "numbers, not column names"),
        ('a,b\n"1,2\n3,4\n', "line 2: a quotation mark"),
        ("a,b\n", "no rows of data"),
        ("", "no rows of data"),
        ("<html><table>", "a web page"),
        ("a," * grid.MAX_COLUMNS + "a", "larger than the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_faults_are_named_with_their_line(saved, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_table(saved(text))


@pytest.mark.parametrize(
    "title", ["Heights", "Course:,ML", "Heights, 2026", "Heights of trees,", '"Heights, 2026"', "A\nB, c\n"]
)
def test_a_title_over_two_columns(saved, title):
    assert read_table(saved(f"{title}\nx,y\n1,2\n3,4\n")) == (["x", "y"], [["1", "2"], ["3", "4"]])


def test_a_title_over_one_column(saved):
    assert read_table(saved("Some heights\nx\n1\n3\n")) == (["x"], [["1"], ["3"]])


def test_a_guessed_code_page_is_named_once(saved, caplog):
    path = saved("Größe,Spielen\ngroß,ja\nmäßig,nein\n", "cp1252")
    assert read_table(path) == read_table(path) == (["Größe", "Spielen"], [["groß", "ja"], ["mäßig", "nein"]])
    assert ["table.csv" in message and "(cp1252)" in message for message in caplog.messages] == [True]


def test_a_workbook_gives_its_cells_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "See the next sheet"
    sheet = book.create_sheet()
    for row in [[], [None, "id", "x", "ok"], [None, 71, 0.1 + 0.2, False], [None, "0072", 3.0, "No"]]:
        sheet.append(row)
    sheet["B3"].number_format = "0000"
    path = tmp_path / "misnamed.csv"
    book.save(path)
    assert read_rows(path) == [["id", "x", "ok"], ["0071", "0.3", "FALSE"], ["0072", "3", "No"]]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged workbook"):
        read_rows(path)


def test_written_cells_are_never_formulas_and_read_back(tmp_path):
    path = tmp_path / "grades.csv"
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "Zoë, 样本", "-1.5", "0071"]
    write_csv(path, [[*texts, -2, 0.5], ["\t=1", " =1", None]])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "Zoë, 样本", "-1.5", "0071", "-2", "0.5"],
            ["'\t=1", "' =1", ""],
        ]
    assert read_rows(path)[0] == [*texts, "-2", "0.5"]
