"""Alembic runs this, on the connection and in the transaction that `database.migrate` gives it."""

from alembic import context

from autograder.release.records.schema import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE, render_as_batch=True)
context.run_migrations()
