"""Every submission, mark and change of a release, in a database. Nothing in it is ever altered or deleted."""

from autograder.release.records.attempts import Attempt
from autograder.release.records.book import Move, Outcome, Records, open_records, records_at
from autograder.release.records.grade import Grade

__all__ = ["Attempt", "Grade", "Move", "Outcome", "Records", "open_records", "records_at"]
