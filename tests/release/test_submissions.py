import io
import os
from datetime import datetime, timezone

import openpyxl
import pytest

from autograder.core.answers.answer_file import parse_answers
from autograder.core.answers.writing import write_answers
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.release.intake import collect, collecting, walking
from autograder.release.intake.times import read_times
from autograder.release.roster import Roster, Student
from tests.zips import zipped

ONE = Student("one@example.edu", "Sämple One", "one@example.edu", "0071", "s001", "41")
TWO = Student("two@example.edu", "Sample Two", "two@example.edu", "0072", "s002", "42")
ROSTER = Roster([ONE, TWO])
VARIANTS = {ONE.id: "AAA-111", TWO.id: "BBB-222"}
SHEET = Sheet("Homework", "AAA-111", (Problem("custom", "P", (), (Step("gain", "number", 0, [0], 0, label="1a"),)),))
BARE = "1a: 5\n"
ONES = f"student: {ONE.id}\nvariant: AAA-111\n{BARE}"
TWOS = f"student: {TWO.id}\nvariant: BBB-222\n{BARE}"


def gradescope(*submissions):
    """An export, from each submission's submitters, day and files."""
    files, metadata = {}, "---\n"
    for number, (emails, day, contents) in enumerate(submissions):
        metadata += f"submission_{number}:\n  :submitters:\n"
        metadata += "".join(f"  - :name: Someone\n    :sid: ''\n    :email: {email}\n" for email in emails)
        metadata += f"  :created_at: 2026-02-0{day} 09:15:00.000000000 -08:00\n  :results: !ruby/hash:Map {{}}\n"
        files |= {f"assignment_9_export/submission_{number}/{name}": text for name, text in contents.items()}
    return {**files, "assignment_9_export/submission_metadata.yml": metadata}


@pytest.fixture
def gather(tmp_path):
    def gather_files(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            os.utime(path, (10**9, 10**9))
        return collect([tmp_path / "in"], ROSTER, VARIANTS)

    return gather_files


def answers(collected):
    """Each submission's student and answer, read again from the bytes that are kept."""
    return [
        (each.student, parse_answers(each.raw, "kept").match(SHEET).answers.get("1.gain"))
        for each in collected.submissions
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"a/b/anything": ONES},
        {"x.txt": ONES.encode("utf-16")},
        {"x.csv": ONES},
        {"x.json": '{"student": "S001", "answers": {"1a": 5}}'},
        {"x.txt": "variant: aaa111\n" + BARE},
        {"x.txt": "Name: Sample One\n" + BARE},
        {"0071.txt": "gain = 5"},
        {"0071.txt": "1a) 5"},
        {"hw_3_2_s001 (1).txt": BARE},
        {"one@example.edu/answers.txt": BARE},
        {"Sample_One-hw3.txt": BARE},
        {"x.csv": "label,answer\nstudent,0071\n1a,5\n"},
        {"all.zip": zipped({"a/one.zip": zipped({"..\\answers.txt": ONES}), "__MACOSX/a/._one.zip": b"\0\5"})},
        {"d/answers.txt": ONES, "d/worksheet.pdf": b"%PDF-", "d/worksheet.json": "{}", ".DS_Store": b"\0\1"},
        {"d/answers.txt": ONES, "d/worksheet.json": '{"variant": "AAA-111"}', "d/worksheet.log": "x = 1"},
        {"d/worksheet.txt": ONES},
        {"onesample_41_9001_answers-1.txt": BARE},
        {"onesample_41_9001_work.zip": zipped({"twosample_42_9002_answers.txt": BARE})},
        {"m.zip": zipped({"Sämple One_77_assignsubmission_file_/answers.txt": BARE})},
        {"Sämple One_77_assignsubmission_file_answers.txt": BARE},
        {"Participant_77_assignsubmission_file/answers.txt": ONES},
        {"Sämple One_77_assignsubmission_onlinetext_/onlinetext.html": "<html><p>1a:&nbsp;<b>5</b></p></html>"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_file_finds_its_student(gather, files):
    collected = gather(files)
    assert (answers(collected), collected.unusable) == ([(ONE, "5")], [])
    assert (collected.submissions[0].flags, collected.submissions[0].variant) == ([], "AAA-111")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.txt", ONES.replace("AAA-111", "OLD"), "last week's"),
        ("x.txt", ONES.replace("AAA-111", "BBB-222"), "issued to two@example.edu, not one@example.edu"),
        ("s001.txt", "variant: BBB-222\n" + BARE, "issued to two@example.edu, not one@example.edu"),
        ("x.txt", ONES.replace("one@", "nobody@"), "not on the roster"),
        ("x.txt", BARE, "Nothing says whose"),
        ("s001_s002.txt", BARE, "Nothing says whose"),
        ("s001.txt", "", "empty"),
        ("s001.txt", "I could not finish.", "no answers"),
        ("onesample_41_9001_scan.pdf", b"%PDF-1.4", "a PDF, not plain text"),
        ("s001/worksheet.pdf", b"%PDF-1.4", "a PDF"),
        ("x.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
        ("x.zip", zipped({"a.txt": ONES})[:-10], "damaged"),
        ("x.zip", zipped({}), "empty"),
        ("x.zip", zipped({"z": zipped({"z": zipped({"z": zipped({"z": zipped({"a": ONES})})})})}), "nested"),
        ("grades.csv", "student,variant,score,max_score,1a\ns001,AAA-111,1,1,1\n", "table of marks"),
        ("roster.csv", "name,email\nSämple One,one@example.edu\n", "no answers"),
        ("submission_metadata.yml", "a: [" * 500, "damaged"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_listed_with_its_cause_and_stops_nothing(gather, name, content, cause):
    collected = gather({name: content, "good.txt": TWOS})
    assert answers(collected) == [(TWO, "5")]
    assert [cause in reason for _, reason in collected.unusable] == [True]


@pytest.mark.parametrize(("limit", "value"), [("MAX_INNER_ZIP_FILES", 1), ("MAX_INNER_ZIP_BYTES", 100)])
def test_one_students_large_zip_costs_nobody_else(gather, monkeypatch, limit, value):
    monkeypatch.setattr(walking, limit, value)
    collected = gather({"all.zip": zipped({"a.zip": zipped({"a": "0" * 99, "b": "0" * 99}), "b.txt": TWOS})})
    assert answers(collected) == [(TWO, "5")]
    assert [(source[-13:], "limit" in why) for source, why in collected.unusable] == [("all.zip/a.zip", True)]


def test_a_fault_of_ours_stops_nothing(gather, monkeypatch):
    monkeypatch.setattr(collecting, "parse_answers", lambda data, name: parse_answers(data, {"b.txt": name}[name]))
    collected = gather({"a.txt": ONES, "b.txt": TWOS})
    assert answers(collected) == [(TWO, "5")]
    assert "Mark it by hand" in collected.unusable[0][1]


def test_an_untouched_file_counts_but_never_comes_after_work(gather):
    blank = write_answers(SHEET, ONE.id)
    assert answers(gather({"z.txt": blank})) == [(ONE, None)]
    assert answers(gather({"a.txt": ONES})) == [(ONE, None), (ONE, "5")]


def test_a_script_beside_the_answers_is_not_a_later_attempt(gather):
    collected = gather({"s001/answers.txt": ONES, "s001/work.py": "gain = 7"})
    assert answers(collected) == [(ONE, "5")]
    assert collected.unusable[0][0].endswith("work.py")


def test_files_with_no_times_are_all_kept_and_flagged(gather):
    collected = gather({"try10.txt": ONES.replace("5", "6"), "try9.txt": ONES})
    assert answers(collected) == [(ONE, "5"), (ONE, "6")]
    assert "Check which should count" in collected.submissions[1].flags[0]


def test_a_path_given_twice_is_read_once(tmp_path):
    (tmp_path / "a.txt").write_text(ONES, encoding="utf-8")
    assert len(collect([tmp_path, tmp_path / "a.txt"], ROSTER, VARIANTS).submissions) == 1


def test_a_shared_variant_places_nobody(tmp_path):
    (tmp_path / "a.txt").write_text("variant: X\n" + BARE, encoding="utf-8")
    assert "Nothing says whose" in collect([tmp_path], ROSTER, {ONE.id: "X", TWO.id: "X"}).unusable[0][1]


def test_gradescope_gives_the_submitter_and_the_time(gather):
    export = gradescope(
        ([ONE.id], 4, {"a": "1a: 6"}), ([ONE.id], 3, {"a": BARE}), (["who@example.edu"], 3, {"a": TWOS})
    )
    collected = gather({"export.zip": zipped(export)})
    assert answers(collected) == [(ONE, "5"), (ONE, "6")]
    assert collected.submissions[0].submitted_at == datetime(2026, 2, 3, 17, 15, tzinfo=timezone.utc)
    assert "who@example.edu handed this in" in collected.unusable[0][1]


@pytest.mark.parametrize(
    "files",
    [
        gradescope(([ONE.id], 3, {"answers.txt": TWOS})),
        {"onesample_41_9001_answers.txt": TWOS},
        gradescope(([ONE.id], 3, {"answers.txt": ONES.replace(ONE.id, "Sample Two")})),
        gradescope(([ONE.id], 3, {"answers.txt": ONES.replace("AAA-111", "BBB-222")})),
        {"newnamesample_41_9001_answers.txt": TWOS},
        {"onesample_41_9001_x.csv": "Email,1a\ntwo@example.edu,5\n"},
        {"Sample One_77_assignsubmission_file/answers.txt": TWOS},
        {"form.csv": "Email,Variant,1a\none@example.edu,BBB-222,5\n"},
    ],
)
def test_a_file_that_names_a_classmate_is_refused(gather, files):
    collected = gather(files)
    ((source, reason),) = collected.unusable
    assert (collected.submissions, collected.senders[source]) == ([], (ONE,))
    assert "two@example.edu" in reason and "uses no attempt" in reason


def test_a_classmates_id_typed_into_a_form_is_only_flagged(gather):
    (submission,) = gather({"x.csv": "Email,Student ID,1a\none@example.edu,0072,5\n"}).submissions
    assert submission.student == ONE and "says it is two@example.edu's" in submission.flags[0]


@pytest.mark.parametrize(
    "name",
    ["projectgroup3_41_9001_a.txt", "thebayesians_LATE_41_9001_a.txt", "lab_2_41_9001_a.txt", "teamone_41_text.html"],
)
def test_a_canvas_group_is_marked_on_the_sheet_that_it_answered(gather, name):
    collected = gather({name: TWOS})
    assert [(each.student, each.variant) for each in collected.submissions] == [(ONE, "BBB-222"), (TWO, "BBB-222")]
    assert all("any other member" in " ".join(each.flags) for each in collected.submissions)


@pytest.mark.parametrize("folder", ["Team A_7_assignsubmission_file", "Default group_assignsubmission_file_"])
@pytest.mark.parametrize(("line", "members"), [(TWO.id, [TWO]), ("s001 and Sample Two", [ONE, TWO])])
def test_a_moodle_group_is_the_students_whom_its_file_names(gather, folder, line, members):
    collected = gather({f"{folder}/answers.txt": TWOS.replace(TWO.id, line)})
    assert [(each.student, each.variant) for each in collected.submissions] == [(each, "BBB-222") for each in members]
    assert "any other member" in collected.submissions[0].flags[0]


@pytest.mark.parametrize(
    "name",
    [
        "anon_00072_9001_a.txt",
        "anon_xB3zu_0072_a.txt",
        "anon_xB3zu_text.html",
        "Participant_0072_assignsubmission_file/a",
    ],
)
def test_the_numbers_in_an_anonymous_download_name_nobody(gather, name):
    collected = gather({name: "<p>variant: AAA-111</p><p>1a: 5</p>" if "html" in name else "variant: AAA-111\n" + BARE})
    assert (answers(collected), collected.submissions[0].flags) == ([(ONE, "5")], [])


def test_an_anonymous_download_orders_uploads_and_tells_of_lateness(gather):
    collected = gather({"LATE_anon_xB3zu_10002_a.txt": ONES.replace("5", "6"), "anon_xB3zu_9001_z.txt": ONES})
    assert answers(collected) == [(ONE, "5"), (ONE, "6")]
    assert collected.submissions[1].flags == ["Canvas marks this submission as late."]


@pytest.mark.parametrize("name", ["anon_aaaa{0}_900{0}_a.txt", "Participant_{0}_assignsubmission_file/a.txt"])
def test_two_anonymous_students_in_one_name_are_flagged(gather, name):
    collected = gather({name.format(1): ONES, name.format(2): ONES.replace("5", "6")})
    assert ["Check which is theirs" in each.flags[-1] for each in collected.submissions] == [True, True]


def test_a_group_shares_the_variant_that_it_answered(gather):
    collected = gather(gradescope(([ONE.id, TWO.id], 3, {"answers.txt": TWOS})))
    assert [(each.student, each.variant) for each in collected.submissions] == [(ONE, "BBB-222"), (TWO, "BBB-222")]
    assert "group" in collected.submissions[0].flags[0]


def test_members_of_a_group_who_each_answered_keep_their_own(gather):
    collected = gather(gradescope(([ONE.id, TWO.id], 3, {"a.txt": ONES.replace(ONE.id, "S001"), "b.txt": TWOS})))
    assert [(each.student, each.variant) for each in collected.submissions] == [(ONE, "AAA-111"), (TWO, "BBB-222")]


def test_canvas_orders_uploads_and_tells_of_lateness(gather):
    collected = gather({"onesample_LATE_41_10002_a.txt": "1a: 6", "onesample_41_9001_z.txt": BARE})
    assert answers(collected) == [(ONE, "5"), (ONE, "6")]
    assert collected.submissions[1].flags == ["Canvas marks this submission as late."]


def test_a_superscript_typed_online_stays_a_power(gather):
    assert answers(gather({"onesample_41_text.html": "<p>1a: 4<sup>2</sup></p>"})) == [(ONE, "4^(2)")]


FORM = [
    [
        "Timestamp",
        "Username",
        "Total score",
        "Variant code",
        "1(a) What is the gain?",
        "1(a) What is the gain? [Score]",
    ],
    ["2026/02/03 1:15:00 PM GMT-5", "ONE@example.edu", "0 / 1", "AAA-111", "1,5", "0 / 1"],
    ["2026/02/03 9:15:00 AM GMT-5", "one@example.edu", "0 / 1", "", "5", "0 / 1"],
    ["2026/02/03 9:16:00 AM GMT-5", "who@example.edu", "0 / 1", "", "5", "0 / 1"],
]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_forms_export(gather, kind):
    data = io.BytesIO()
    if kind == "csv":
        data.write("\n".join(",".join(f'"{cell}"' for cell in row) for row in FORM).encode())
    else:
        book = openpyxl.Workbook()
        for row in FORM:
            book.active.append(row)
        book.save(data)
    collected = gather({f"form.{kind}": data.getvalue()})
    assert answers(collected) == [(ONE, "5"), (ONE, "1,5")]
    assert collected.submissions[1].submitted_at == datetime(2026, 2, 3, 18, 15, tzinfo=timezone.utc)
    assert collected.submissions[1].answers.match(SHEET).notes == []
    assert [source.endswith(f"form.{kind}, line 4") for source, _ in collected.unusable] == [True]


@pytest.mark.parametrize("title", ["Homework 1, responses\n", "A note\n" * 12])
def test_a_forms_export_may_have_a_title(gather, title):
    assert answers(gather({"x.csv": f"{title}Email;1a\none@example.edu;5\n"})) == [(ONE, "5")]


def test_a_table_with_ids_for_headings(gather):
    assert answers(gather({"x.txt": "student\t1.gain\n0071\t5\n0072\t6\n"})) == [(ONE, "5"), (TWO, "6")]


def test_what_a_spreadsheet_may_have_spoilt_is_flagged(gather):
    (submission,) = gather({"x.csv": "Timestamp,Email,1a\n02/03/2026 9:15,one@example.edu,8-Mar\n"}).submissions
    assert submission.submitted_at is None
    assert ["into a date" in submission.flags[0], "unclear" in submission.flags[1]] == [True, True]


@pytest.mark.parametrize(("other", "month"), [("13/02/2026 9:00", 3), ("02/13/2026 9:00", 2)])
def test_another_row_shows_whether_the_day_comes_first(other, month):
    assert read_times(["02/03/2026 9:15:00", other])[0].month == month


@pytest.mark.parametrize(
    "text",
    [
        "2026-02-03T18:15:00Z",
        "2026/02/03 7:15:00 PM GMT+1",
        "2026/02/03 1:15:00 p.m. EST",
        "2026-02-03 10:15:00.000000000 -08:00",
        "3.2.2026 20.15.00 EET",
    ],
)
def test_times_as_forms_write_them(text):
    assert read_times([text, "14.2.2026 9:00"])[0] == datetime(2026, 2, 3, 18, 15, tzinfo=timezone.utc)


@pytest.mark.parametrize("text", ["3/4/2026 9:15", "9:15 3/4/2026", "2026-02-03", "9:15", "2026-02-03 9:15 CST", "7"])
def test_a_time_that_is_ambiguous_or_partial_is_not_guessed(text):
    assert read_times([text]) == [None]


@pytest.mark.parametrize("upload", ["sampleone_41_1234{}_{}.txt", "Sämple One_7_assignsubmission_file/{}{}.txt"])
def test_working_handed_in_beside_the_answers_does_not_replace_them(gather, upload):
    collected = gather(
        {upload.format(1, "answers"): ONES + "1b: 6\n1c: 7\n", upload.format(2, "working"): "1a: see scan"}
    )
    assert answers(collected)[-1] == (ONE, "5")
    assert "working.txt was handed in too" in collected.submissions[-1].flags[0]
