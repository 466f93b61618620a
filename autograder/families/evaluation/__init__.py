"""Evaluation and learning theory."""
