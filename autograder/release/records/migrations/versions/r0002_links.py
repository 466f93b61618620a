"""Private links."""

from alembic import op
from sqlalchemy import Column, Integer, String

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "autograder_links",
        Column("release_key", String(32), primary_key=True),
        Column("holder", String(320), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("token", String(64), nullable=False, index=True),
        Column("made_at", String(40), nullable=False),
    )
