"""The scanned answers that each person has open to confirm."""

from alembic import op
from sqlalchemy import Column, String, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "autograder_course_confirmers",
        Column("course_key", String(32), primary_key=True),
        Column("release", String(32), primary_key=True),
        Column("holder", String(64), primary_key=True),
        Column("answers", Text, nullable=False),
        Column("since", String(40), nullable=False),
    )
