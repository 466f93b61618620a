import pytest

from autograder.core.errors import InputError
from autograder.files.text import read_bytes, read_text, read_toml


@pytest.mark.parametrize(
    "text",
    [
        'title = "It’s on"\nx = -1\n',
        "title = “It’s on”\r\nx = −1\r\n",
        "title\xa0=\xa0‘It’s on’ # “sic\n\xa0x = –1",
        '```toml\ntitle = "It’s on"\nx = -1\n```',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_toml_from_a_word_processor(tmp_path, text, encoding):
    (tmp_path / "a.toml").write_bytes(text.encode(encoding))
    assert read_toml(tmp_path / "a.toml") == {"title": "It’s on", "x": -1}


def test_mending_leaves_the_inside_of_strings_alone(tmp_path):
    (tmp_path / "a.toml").write_text('a = "say “hi”\xa0−1"\nb\xa0= 1', encoding="utf-8")
    assert read_toml(tmp_path / "a.toml") == {"a": "say “hi”\xa0−1", "b": 1}


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("use = split-table", "straight quotes"),
        ("a = 2", "already set"),
        ('b = "\\alpha"', "single quotes"),
        ('b = "open', "Close the quotes"),
        ("b: 1", "name = value"),
        ("b = 22/3", "quote fractions"),
        ("b = [1, 2", "close each bracket"),
        ("b = “open", "curly quotes"),
    ],
)
def test_toml_errors_give_the_line_and_the_fix(tmp_path, line, fix):
    (tmp_path / "a.toml").write_text(f"a = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"a.toml, line 2: .*{fix}"):
        read_toml(tmp_path / "a.toml")


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "homework.toml").write_bytes(b"a = " + b"[" * 5000)
    with pytest.raises(InputError, match=r"does not exist\. Did you mean .*homework\.toml"):
        read_text(tmp_path / "homwork.toml")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(tmp_path / "homework.toml", limit=100)
    with pytest.raises(InputError, match="nested too deeply"):
        read_toml(tmp_path / "homework.toml")
