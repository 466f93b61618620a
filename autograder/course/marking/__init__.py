"""Marking by hand: the answers that wait, their rubrics, what students attach, and their regrade requests."""
