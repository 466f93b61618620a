"""Who is in the class."""

from autograder.release.roster.joining import read_roster
from autograder.release.roster.students import Roster, Student

__all__ = ["Roster", "Student", "read_roster"]
