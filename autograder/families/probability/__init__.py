"""Probability and naive Bayes."""
