"""Draws, solves, typesets and marks introductory machine learning exercises."""
