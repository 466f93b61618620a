"""Answers that are numbers, alone or in arrays."""
