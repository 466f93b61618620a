"""Alembic revisions of a course's tables. The records' `env.py` runs them."""
