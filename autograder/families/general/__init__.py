"""Exercises whose whole content is data: an instructor's own formulas, concept questions and proofs."""
