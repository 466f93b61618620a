import io

from PIL import Image

from tests.release.paper.quiz import FIRST, add_quiz, copy_of, store_pages


def test_staff_see_a_page_and_the_crop_of_a_part_that_is_on_it(each_term, serve):
    records = add_quiz(each_term).records
    store_pages(records, copy_of(records.release, FIRST))
    assistant, scans = serve(each_term).staff("assistant"), "/teach/assignments/quiz/paper/scans"
    page, small, part = (
        Image.open(io.BytesIO(assistant.get(f"{scans}/{at}").content)) for at in ("1", "1?width=200", "1/1a")
    )
    assert (page.size, small.width) == ((1295, 1676), 200)
    assert part.height < 150 < part.width < 600
    assert [assistant.get(f"{scans}/{at}").status_code for at in ("3", "1/2a", "1/9z")] == [404] * 3
