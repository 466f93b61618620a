"""Exams: a few shared versions of equal work, with their points, key and pages."""
