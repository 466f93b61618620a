"""Stored pages as students' scripts, and what waits for a person."""
