"""Answers that sort members into groups."""
