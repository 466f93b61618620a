"""A student's one link opens each of their sheets, and no other."""

from autograder.course.people import links
from autograder.release.records.links import student_links
from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, answers, in_days
from tests.web.course.site import words


def test_one_token_opens_every_sheet_by_page_and_by_api(each_term, serve):
    each_term.build()
    site = serve(each_term)
    for name in ("hw1", "exam"):
        assert f"Sample {name}" in words(site.client.get(site.sheet(name, FIRST)))
    bearer = {"Authorization": f"Bearer {site.sheet('hw2', FIRST).rpartition('/')[2]}"}
    assert site.client.post("/api/graded/submit", json={"answers": answers("hw2", 4)}, headers=bearer).is_success
    assert [each_term.grades()[each]["assignments"]["hw2"]["score"] for each in (FIRST, SECOND)] == [8, 0]
    assert site.client.get("/api/graded/class", headers=bearer).status_code == 404


def test_a_sheet_stays_shut_until_it_opens_also_to_the_releases_own_link(term, serve):
    term.set_course(end=f"[opens]\nhw1 = {in_days(1).isoformat()}")
    term.build()
    site = serve(term)
    own = student_links(term.course.assignments["hw1"].records, [term.seat("hw1", FIRST)], site.address)[FIRST]
    paths = (site.sheet("hw1", FIRST), own, f"{own}/answers.txt")
    assert [site.client.get(path).status_code for path in paths] == [404] * 3
    term.set_course(end=f"[opens]\nhw1 = {in_days(-1).isoformat()}\n")
    assert [site.client.get(path).status_code for path in paths] == [200] * 3
    links.revoke(term.course, [term.course.people.find(FIRST)])
    assert [site.client.get(path).status_code for path in paths] == [404] * 3
    assert site.client.get(site.sheet("hw1", FIRST)).status_code == 200


def test_joins_and_drops_need_no_restart(site):
    term, left = site.term, site.sheet("hw1", FIRST)
    term.write("roster.csv", sample_roster(4).replace(f"Sample Student 01,{FIRST}\n", ""))
    term.build()
    assert site.client.get(left).status_code == 404
    assert site.client.get(site.sheet("hw1", "student04@example.edu")).status_code == 200


def test_a_slip_in_the_course_file_does_not_stop_students(site):
    sheet = site.sheet("hw1", FIRST)
    site.term.write("course.toml", "title = ")
    assert site.client.get(sheet).status_code == 200
    assert "its file has a fault" in words(site.staff().get("/teach"))
