"""Scanned pages, decisions about them, and confirmed answers."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, String, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "autograder_scans",
        Column("release_key", String(32), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("sha256", String(64), nullable=False, index=True),
        Column("sender", String(320), nullable=False),
        Column("made_at", String(40), nullable=False),
        Column("details", Text, nullable=False),
        Column("readings", Text, nullable=False),
        Column("image", LargeBinary, nullable=False),
    )
    op.create_table(
        "autograder_scan_decisions",
        Column("release_key", String(32), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("made_at", String(40), nullable=False),
        Column("details", Text, nullable=False),
    )
    op.create_table(
        "autograder_confirmations",
        Column("release_key", String(32), primary_key=True),
        Column("scan", Integer, primary_key=True, autoincrement=False),
        Column("label", String(320), primary_key=True),
        Column("version", Integer, primary_key=True, autoincrement=False),
        Column("how", String(16), nullable=False),
        Column("made_at", String(40), nullable=False),
        Column("details", Text, nullable=False),
    )
