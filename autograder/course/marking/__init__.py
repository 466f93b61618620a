"""Marking by hand: the answers that wait, their rubrics, and what students attach."""
