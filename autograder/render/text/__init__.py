"""Markdown with maths, written as LaTeX, HTML or plain text."""
