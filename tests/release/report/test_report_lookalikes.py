import pytest

from tests.release.report.simulation import grade, issue, key, marked, seat, simulate, survey

pytestmark = pytest.mark.xdist_group("class of 400")


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("class"), 400)


def planted_and_listed(sheets, seed, amounts):
    simulated = simulate(sheets, seed, amounts=amounts)
    _, found = survey(sheets, marked(sheets, simulated.typed))
    copied = {(f"s{copier}", f"V{source:03}"): taken for copier, (source, taken) in simulated.copied.items()}
    return copied, {(each.seat.student.id, each.other_variant) for each in found}


@pytest.fixture(scope="module")
def copied_and_found(sheets):
    return planted_and_listed(sheets, seed=1, amounts=(4, 2, 1))


def test_nine_of_ten_copied_sheets_are_found_in_a_class_of_400_and_no_honest_one(sheets):
    copied, found = planted_and_listed(sheets, seed=7, amounts=(4,))
    assert len(found) >= 9
    assert found <= set(copied)


def test_a_class_of_400_lists_every_copy_of_two_problems_or_more_and_no_honest_student(copied_and_found):
    copied, found = copied_and_found
    assert {pair for pair, problems in copied.items() if len(problems) > 1} <= found <= set(copied)


@pytest.mark.xfail(reason="a copy of one short problem can be within reach of chance", strict=True)
def test_nine_of_ten_are_found_where_three_copied_only_one_problem(copied_and_found):
    assert len(copied_and_found[1]) >= 9


@pytest.mark.parametrize("excuse", [None, "spare", "group", "reissued"])
def test_a_variant_that_the_student_had_reason_to_see_is_no_evidence(sheets, excuse):
    sheets = sheets[:20]
    grades = marked(sheets, [key(sheet) for sheet in sheets])
    grades[0] = grade(seat(0, "V000", ("V001",) * (excuse == "reissued")), sheets[0], key(sheets[1]))
    if excuse == "group":
        grades[1] = grade(seat(1, "V001"), sheets[0], key(sheets[1]), file="s0")
        grades.append(grade(seat(20, "V001"), sheets[1], {}))
    _, found = survey(sheets, grades, spares=("V001",) * (excuse == "spare"))
    assert [(each.seat.student.id, each.other_variant) for each in found] == ([] if excuse else [("s0", "V001")])
