"""Issuing an assignment to a class."""
