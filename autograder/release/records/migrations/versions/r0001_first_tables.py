"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, String, Text

revision = "0001"
down_revision = None


def _create(name: str, key: dict[str, Any], **others: Any) -> None:
    op.create_table(
        f"autograder_{name}",
        Column("release_key", String(32), primary_key=True),
        *(Column(column, kind, primary_key=True, autoincrement=False) for column, kind in key.items()),
        *(Column(column, kind, nullable=False) for column, kind in others.items()),
    )


def upgrade() -> None:
    name, time = String(320), String(40)
    file = {"received_at": time, "details": Text, "raw": LargeBinary}
    _create("releases", {})
    _create("attempts", {"student": name, "number": Integer}, sha256=String(64), **file)
    _create("marks", {"student": name, "attempt": Integer, "version": Integer}, after_change=Integer, result=Text)
    _create("refusals", {"student": name, "digest": name}, **file)
    _create("changes", {"number": Integer}, made_at=time, details=Text)
    _create("solutions", {"variant": name, "regrade": Integer, "problem": Integer}, frozen=Text)
