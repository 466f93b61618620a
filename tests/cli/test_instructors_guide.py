from pathlib import Path


def test_the_guide_works_as_written(follow):
    follow("instructors.md")
    assert ",marked,15,15," in Path("release/grades.csv").read_text(encoding="utf-8")
