"""Answers that are drawn on a plot. Each also has a typed form, which is what gets marked."""
