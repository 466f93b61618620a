"""Every submission, mark and change of a release, in a database. Nothing in it is ever altered or deleted."""

from autograder.release.records.attempts import Attempt
from autograder.release.records.book import Move, Outcome, Records, open_records
from autograder.release.records.standing import Standing

__all__ = ["Attempt", "Move", "Outcome", "Records", "Standing", "open_records"]
