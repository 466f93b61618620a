import csv
import hashlib
import io
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader, PdfWriter

from autograder import InputError
from autograder.bank import fingerprint, load_assignment
from autograder.core.answers.spares import spare_for
from autograder.core.answers.writing import write_answers
from autograder.core.marking.key import sheet_key
from autograder.release.build.building import build_release
from autograder.release.build.handing_out import chosen_seats, write_mail_merge
from autograder.release.manifest import Release
from autograder.release.roster import read_roster
from autograder.release.samples.starter import sample_roster
from autograder.release.use_cases import reissuing
from autograder.release.use_cases.printing import PrintRequest, print_class
from autograder.release.use_cases.reissuing import reissue_variant
from tests.release.homework import ASSIGNMENT, FIRST, SECOND, THIRD, Homework, snapshot

FOURTH = "student04@example.edu"


@pytest.fixture
def homework(tmp_path):
    return Homework(tmp_path, size=2)


def build(homework, spares=None, size=None):
    if size:
        homework.write("roster.csv", sample_roster(size))
    assignment, roster = load_assignment(homework.assignment), read_roster([homework.roster])
    return build_release(assignment, roster, homework.release, spares=spares, pdf=False)


def all_data_differs(release):
    prints = [fingerprint(problem) for code in release.variants for problem in release.folders.sheet(code).problems]
    return len(set(prints)) == len(prints)


def test_the_rule_for_spares_is_fixed_and_ignores_case():
    spares = list("abcdefg")
    expected = spares[int(hashlib.sha256(b"late@example.edu").hexdigest(), 16) % 7]
    assert spare_for(" Late@Example.EDU\n", spares) == expected
    assert {spare_for(f"student{number}@example.edu", spares) for number in range(100)} == set(spares)


def test_a_late_student_gets_the_spare_that_they_have_already_answered(homework):
    release = build(homework, spares=3).release
    assert len(release.variants) == 5 and all_data_differs(release)
    sheet = release.folders.sheet(spare_for(THIRD, release.spares))
    file = homework.write("late.txt", write_answers(sheet, THIRD, sheet_key(sheet)))
    assert "nobody in the release holds" in str(homework.grade(file)["unusable"])

    before = snapshot(homework.release / "private" / "variants")
    built = build(homework, size=3)
    assert [seat.variant for seat in built.added] == [sheet.variant] and built.release.spares == release.spares
    assert snapshot(homework.release / "private" / "variants") == before
    assert sheet.variant in (homework.handout(THIRD) / "worksheet.html").read_text(encoding="utf-8")
    assert [mark["score"] for mark in homework.grade(file)["marks"]] == [10]


def test_a_shared_spare_is_reported_and_survives_one_holders_reissue(homework):
    build(homework, spares=1)
    assert sum("shares the spare" in text for text in build(homework, size=4).warnings) == 2
    files = [homework.write(f"{name}.txt", homework.key(name)) for name in (THIRD, FOURTH)]
    reissue_variant(homework.release, THIRD, pdf=False)
    graded = homework.grade(*files)
    assert [(mark["student"], mark["score"]) for mark in graded["marks"]] == [(FOURTH, 10)]
    assert f"{THIRD} was reissued" in str(graded["unusable"])


def test_spares_can_be_added_once_and_their_number_never_changes(homework):
    build(homework)
    built = build(homework, spares=2, size=3)
    assert built.added[0].variant not in built.release.spares  # no bundle can have shown them one
    assert build(homework, spares=2).release.spares == built.release.spares
    with pytest.raises(InputError, match="cannot change"):
        build(homework, spares=3)


def test_a_reissue_changes_one_student_and_keeps_the_old_variant(homework):
    old = build(homework).release.find(FIRST)
    stale = homework.write("old.txt", homework.key(FIRST))
    handout, other = snapshot(homework.handout(FIRST)), snapshot(homework.handout(SECOND))
    frozen = snapshot(homework.release / "private" / "variants")

    reissue_variant(homework.release, FIRST, pdf=False)
    done = reissue_variant(homework.release, FIRST, pdf=False)
    assert len(done.release.variants) == 4 and all_data_differs(done.release)
    assert frozen.items() <= snapshot(homework.release / "private" / "variants").items()
    assert snapshot(done.release.folders.replaced(old) / "handout") == handout
    assert snapshot(homework.handout(SECOND)) == other
    assert done.seat.variant in (homework.handout(FIRST) / "answers.txt").read_text(encoding="utf-8")
    assert build(homework).release.find(FIRST) == done.seat

    graded = homework.grade(stale)
    assert not graded["marks"] and f"was reissued variant {done.seat.variant}" in str(graded["unusable"])
    unnamed = homework.key(FIRST).replace(f"variant: {done.seat.variant}\n", "")
    (mark,) = homework.grade(homework.write("new.txt", unnamed))["marks"]
    assert mark["score"] == 10 and "reissued" in str(mark["review"])


@pytest.mark.parametrize("place", [(Release, "save"), (reissuing, "publish")])
def test_build_mends_an_interrupted_reissue(homework, monkeypatch, place):
    def interrupt(*_):
        raise KeyboardInterrupt

    build(homework)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*place, interrupt)
        reissue_variant(homework.release, FIRST, pdf=False)
    release = build(homework).release
    seat = release.find(FIRST)
    for file in (release.folders.handout(seat) / "answers.txt", release.folders.solution(seat) / "key.txt"):
        assert f"variant: {seat.variant}" in file.read_text(encoding="utf-8")


def test_a_reissue_needs_the_unchanged_files_of_the_assignment(homework):
    homework.write("mine.toml", 'family = "gradient-step"\n')
    homework.write("assignment.toml", ASSIGNMENT.replace("gradient-step", "mine.toml"))
    build(homework)
    with pytest.raises(InputError, match="Add --assignment"):
        reissue_variant(homework.release, FIRST, pdf=False)
    assert reissue_variant(homework.release, FIRST, str(homework.assignment), pdf=False).seat.replaced
    homework.write("mine.toml", 'family = "logistic"\n')
    with pytest.raises(InputError, match="has changed"):
        reissue_variant(homework.release, FIRST, str(homework.assignment), pdf=False)


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    homework = Homework(tmp_path_factory.mktemp("class"))
    rows = [f"Sample Öne,{FIRST},101,Tue", "Sample Two,,102,Wed", f"=Sample Three,{THIRD},103,Tue"]
    homework.write("roster.csv", "\n".join(["name,email,sid,section", *rows]))
    return build(homework).release


@pytest.fixture
def release(issued, tmp_path):
    return Release.open(Path(shutil.copytree(issued.folders.root, tmp_path / "release")))


def test_each_student_starts_on_a_fresh_sheet(release):
    with pytest.raises(InputError, match="Run the build again"):
        print_class(release, io.BytesIO())
    for seat, length in zip(release.seats, (1, 2, 3), strict=True):
        writer = PdfWriter()
        for _ in range(length):
            writer.add_blank_page(100 * length, 500)  # the width says whose page it is
        writer.write(release.folders.handout(seat) / "worksheet.pdf")
    for duplex, widths in ((True, [1, 1, 3, 3, 3, 3, 2, 2]), (False, [1, 3, 3, 3, 2, 2])):
        printed = print_class(release, pdf := io.BytesIO(), PrintRequest(duplex=duplex))
        assert printed.pages == len(widths)
        assert [page.mediabox.width / 100 for page in PdfReader(pdf).pages] == widths


def test_the_mail_merge_attaches_each_students_own_files(release, tmp_path):
    assert write_mail_merge(release, release.seats, tmp_path / "merge.csv") == [release.seats[1]]
    with (tmp_path / "merge.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["email"], row["name"]) for row in rows] == [(FIRST, "Sample Öne"), (THIRD, "'=Sample Three")]
    for row in rows:
        for column in ("worksheet", "answers"):
            assert release.find(row["email"]).variant in Path(row[column]).read_text(encoding="utf-8")


def test_choosing_students_and_places(release):
    assert chosen_seats(release, ["101"], ["wed"]) == list(release.seats[:2])
    with pytest.raises(InputError, match="Tue, Wed"):
        chosen_seats(release, sections=["Fri"])
    for name in ("handouts/all.csv", "private/all.csv", "grades.csv", "all.txt"):
        with pytest.raises(InputError, match="-o"):
            write_mail_merge(release, release.seats, release.folders.root / name)
