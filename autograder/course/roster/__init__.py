"""Who is in the class."""

from autograder.course.roster.joining import read_roster
from autograder.course.roster.students import Roster, Student

__all__ = ["Roster", "Student", "read_roster"]
