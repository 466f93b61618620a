import codecs
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.answers.decoding import decode
from autograder.core.errors import InputError

TEXT = "student: Zoë Müller\n1a: 2 × 3 – 1\n"


def zipped(member):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(member, "x")
    return data.getvalue()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]
)
def test_encodings_and_line_ends_give_the_same_text(encoding, end):
    assert decode(TEXT.replace("\n", end).encode(encoding), "a.txt") == TEXT


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "José Peña, Søren Ærø, François, Ágústa Þórðardóttir, O’Name, João Conceição"),
        ("cp1252", "1a: 4² ± 0.5\n1b: “Sunny”\n1c:\xa03·2 – ½"),
        ("cp1252", "Zoë"),
        ("cp1252", "Émile"),
        ("cp1252", "Müller"),
        ("cp1252", "1a: –0.5"),
        ("cp1252", "1a: 90°"),
        ("cp1252", "Price,€€\nPrice,££"),
        ("cp1252", "Price,€€€"),
        ("cp1252", "1a: ½·½"),
        ("cp1252", "1a: 2×½×3"),
        ("cp1252", "Määttä, Nuñez, Straße"),
        ("mac_roman", "Zoë Exämple, José Peña"),
        ("cp1250", "Michał Wałęsa, Bożena"),
        ("cp1251", "Пример Студентов, Образец Иванова"),
        ("gbk", "姓名,邮箱\n样本学生,s@example.edu"),
        ("gbk", "1a：0.5"),
        ("cp932", "氏名,メール\n見本 たろう,s@example.edu"),
        ("euc_kr", "이름,학번\n김예시,1"),
    ],
)
def test_old_code_pages_are_told_apart(encoding, text):
    assert decode(text.encode(encoding), "a.csv") == text


def test_a_line_added_in_another_encoding_leaves_the_rest_alone():
    assert decode("样本 Zoë\n".encode() + "José\n".encode("cp1252"), "a.csv") == "样本 Zoë\nJosé\n"


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 * 2 + b"1a: 2\n",
        b"1a: 2\n\x1a",
        b"1a: 2\n\x00\x00\x00",
        "1a:\u200b 2\u2028".encode(),
        b"1a: \x1b[32m2\x1b[0m\n",
        b"```text\n1a: 2\n```\n",
    ],
)
def test_what_pasting_and_padding_add_is_dropped(data):
    assert decode(data, "a.txt").lstrip("\n") == "1a: 2\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7\n1a: 2", "a PDF"),
        (rb"{\rtf1\ansi 1a: 2}", "RTF"),
        (zipped("word/document.xml"), "a Word document"),
        (zipped("xl/workbook.xml"), "an Excel workbook"),
        (zipped("answers.txt"), "a zip archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Word or Excel"),
        (b"\x89PNG\r\n", "an image"),
        (b"\x00\x00\x00\x18ftypheic", "an image"),
        (b"\x1f\x8b\x08", "archive"),
        (bytes(range(256)), "binary data"),
        ("1a: 2".encode("utf-16")[:-1], "damaged"),
    ],
)
def test_other_formats_are_named(data, cause):
    with pytest.raises(InputError, match=f"answers.txt .*{cause}"):
        decode(data, "answers.txt")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary(max_size=60))
def test_any_bytes_give_storable_text_or_a_refusal(data):
    try:
        text = decode(data, "a.txt")
    except InputError as error:
        assert "a.txt" in str(error)
    else:
        assert b"\r" not in text.encode("utf-8")
