"""Exercises whose whole content is data: an instructor's own formulas, and concept questions."""
