"""Gathering submissions from files, folders, zips and the exports of forms."""

from autograder.course.submissions.collecting import Collected, collect
from autograder.course.submissions.placing import Submission

__all__ = ["Collected", "Submission", "collect"]
