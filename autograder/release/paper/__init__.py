"""Exams, and worksheets for the printer."""
