"""Answers that are formulas in variables."""
