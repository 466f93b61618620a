"""Gathering submissions from files, folders, zips and the exports of forms."""

from autograder.release.intake.collecting import Collected, collect
from autograder.release.intake.placing import Submission

__all__ = ["Collected", "Submission", "collect"]
