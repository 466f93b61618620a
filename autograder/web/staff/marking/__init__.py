"""Marking by hand, and answering regrade requests."""
