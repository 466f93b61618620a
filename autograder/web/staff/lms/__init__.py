"""The link to an LMS: its registration, its students, and signing in from it."""
