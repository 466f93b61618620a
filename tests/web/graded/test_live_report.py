from autograder.release import report
from autograder.web import live_report
from tests.release.homework import FIRST, SECOND


def test_the_report_is_made_again_only_after_a_change_and_a_pause(local, monkeypatch):
    made, now = [], [0]
    monkeypatch.setattr(report, "report_page", lambda records, **_: made.append(records) or str(len(made)))
    monkeypatch.setattr(live_report, "_STUDENTS_A_SECOND", 1)
    live = live_report.LiveReport(lambda: now[0])

    def page_at(seconds):
        now[0] = seconds
        with local.records() as records:
            return live.page(records)

    assert page_at(0) == b"1"
    local.hand_in(FIRST, "1c: 49\n")
    assert [page_at(2), page_at(3), page_at(100)] == [b"1", b"2", b"2"]
    local.change("excuse", SECOND)
    assert page_at(101) == b"3"
