import codecs
import io
import random
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.answers.decoding import decode
from autograder.core.errors import InputError

TEXT = "student: Zoë Müller\n1a: 2 × 3 – 1\n"
OPENING = "student: s01@example.edu\nvariant: K7Q2\n\n# 1a. Compute the entropy of the label.\n"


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
        *(("cp1252", f"{OPENING}1a: {answer}\n") for answer in ("4² ± 0.5", "“Sunny”", "\xa03·2 – ½", "½·½", "2×½×3")),
        ("cp1252", "Zoë"),
        ("cp1252", "Émile"),
        ("cp1252", "Müller"),
        ("cp1252", "1a: –0.5"),
        ("cp1252", "1a: 90°"),
        ("cp1252", "Price,€€€"),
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
    warnings = []
    assert decode(text.encode(encoding), "a.csv", warnings.append) == text
    (named,) = re.findall(r"a\.csv .* guessed: .* \((.+)\)", "\n".join(warnings))
    assert text.encode(encoding).decode(named) == text


@pytest.mark.parametrize(
    "data",
    [
        *(text.encode("cp1252") for text in ("1a: 4² ± 0.5\n1b: “Sunny”\n1c:\xa03·2 – ½", "Price,€€\nPrice,££")),
        *(text.encode("cp1252") for text in ("1a: ½·½", "1a: 2×½×3")),
        "样本 Zoë\n".encode() + "José\n".encode("cp1252"),
    ],
)
def test_a_scrap_too_short_to_judge_is_never_guessed_at_silently(data):
    said = []
    try:
        decode(data, "a.txt", said.append)
    except InputError as error:
        said.append(str(error))
    assert ["a.txt" in each and "UTF-8" in each for each in said] == [True]


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_utf8_always_reads_right_however_short(mark):
    dice = random.Random(1)
    signs = "−θé×·²½√≈≤πα–“”：样я😀\xa0"
    openings = ["", "1a: ", "1a:", OPENING, "# coding: cp1251\n", '<meta charset="big5">', "+AGE-", "~{"]
    openings += ["ID3 tree\n", "BMI,", "MZ\n", "OTTO\n", "PAR1: ", "GIFT: "]  # as some binary formats open
    texts = [f"{opening}{sign}{end}" for opening in openings for sign in ["", *signs] for end in ("", "\n", "2")]
    for _ in range(2000):
        typed = dice.choices("0123456789abwxyT .,:;-+/()[]^=#\n\t", k=dice.choice([0, 1, 2, 5, 20, 200]))
        for _ in range(dice.choice([0, 1, 1, 1, 3])):
            sign = chr(dice.choice([dice.randrange(0xA0, 0x2000), dice.randrange(0x2070, 0xD800)]))
            typed.insert(dice.randint(0, len(typed)), dice.choice([sign, dice.choice(signs)]))
        texts.append(dice.choice(openings) + "".join(typed))
    texts.append("# working\n" * 60_000 + "1a: −2")
    warnings = []
    assert [text for text in texts if decode(mark + text.encode(), "a.txt", warnings.append) != text] == []
    assert warnings == []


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
        (b"\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic", "an image"),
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
