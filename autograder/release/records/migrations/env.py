"""Alembic runs this, on the connection and in the transaction that `database.migrate` gives it."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True)
context.run_migrations()
