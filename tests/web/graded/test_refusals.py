from collections import Counter

from tests.release.homework import FIRST, SECOND
from tests.web.graded.site import RIGHT


def test_only_so_many_refused_files_are_kept_and_good_work_still_goes_in(site):
    def scan(student, number):
        return site.client.post(site.homes[student], files={"file": ("scan.pdf", b"%%PDF-1.4 %d" % number)})

    assert {scan(FIRST, number).status_code for number in range(23)} == {422}
    scan(SECOND, 0)
    with site.course.records() as records:
        assert Counter(each.student for each in records.store.refused_files()) == {FIRST: 20, SECOND: 1}
    assert site.submit(FIRST, RIGHT).json()["attempt"] == 1


def test_a_refusal_behind_a_link_leads_back_to_the_sheet_and_not_to_practice(site):
    assert f'href="{site.homes[FIRST]}">Back to your sheet' in site.page(FIRST, "/solution").text
    broken = site.page(FIRST, "0").text
    assert "This link does not work" in broken
    assert "See all topics" not in broken
    assert "Back to your sheet" not in broken
