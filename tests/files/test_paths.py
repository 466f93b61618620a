import re

import pytest

from autograder.core.errors import InputError
from autograder.files.paths import MAX_NAME_LENGTH, replacing, safe_name, write_atomically


def test_plain_ids_are_kept():
    assert [safe_name(text) for text in ("s001@example.edu", "0071")] == ["s001@example.edu", "0071"]


def test_names_are_safe_and_differ_even_without_case():
    texts = [
        "",
        ".",
        "..",
        "../x",
        "a/b",
        "a\\b",
        "C:x",
        "con",
        "NUL.txt",
        "ab",
        "Ab",
        "ab.",
        "ab ",
        "-rf",
        "样本",
        "例子",
    ]
    texts += ["x" * 300, "x" * 301, "ab\n", safe_name("Ab")]
    names = [safe_name(text) for text in texts]
    assert len(set(names)) == len(texts)
    for name in names:
        assert re.fullmatch(r"[a-z0-9][a-z0-9@-]*[a-z0-9]", name)
        assert len(name) <= MAX_NAME_LENGTH
        assert name not in ("con", "nul")


def test_a_write_replaces_the_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_atomically(path, b"one")
    write_atomically(path, b"two")
    assert [(entry.name, entry.read_bytes()) for entry in path.parent.iterdir()] == [("a.txt", b"two")]


def test_a_failed_write_is_named_and_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="taken could not be written"):
        write_atomically(tmp_path / "taken", b"x")
    assert [entry.name for entry in tmp_path.iterdir()] == ["taken"]


def test_a_write_that_is_given_up_halfway_leaves_the_old_file_and_no_draft(tmp_path):
    write_atomically(path := tmp_path / "bundle.zip", b"old")

    def give_up():
        with replacing(path) as file:
            file.write(b"half")
            raise InputError("A variant is damaged.")

    with pytest.raises(InputError, match="A variant is damaged"):
        give_up()
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("bundle.zip", b"old")]
