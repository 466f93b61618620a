"""Problem and assignment files, and the bank that ships with the package."""

from autograder.bank.assignment import Assignment, load_assignment
from autograder.bank.groups import Group
from autograder.bank.source import Entry, Source, fingerprint, list_bank, load_problem

__all__ = ["Assignment", "Entry", "Group", "Source", "fingerprint", "list_bank", "load_assignment", "load_problem"]
