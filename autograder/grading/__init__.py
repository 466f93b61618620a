"""Marking typed answers against frozen problems. Standard library only."""
