"""Answers picked from a list: its options, its letters or its rows."""
