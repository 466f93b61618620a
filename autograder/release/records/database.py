"""Connect to the records and run transactions. What differs between SQLite and a database server is all here."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy import URL, Connection, Table
from sqlalchemy.exc import SQLAlchemyError

from autograder.core.errors import StaffError
from autograder.release.records import schema

PASSWORD_VARIABLE = "AUTOGRADER_DATABASE_PASSWORD"
Item = TypeVar("Item")
BATCH = 200  # students or rows in one query or transaction
_WAIT_SECONDS = 120
_SCHEMA_LOCK = 0x6175746F67726164  # any number, so long as every process uses it

_version = Table(
    schema.VERSION_TABLE, sql.MetaData(), sql.Column("version_num", sql.String(32), primary_key=True, nullable=False)
)


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch


class StorageError(StaffError):
    """The database failed, which is no fault of what was handed in."""


class Database:
    """One release's rows. Threads may share it."""

    def __init__(self, url: URL, key: str, name: str) -> None:
        self.key, self.name = key, name
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._file = Path(url.database or "") if self._is_sqlite else None
        # Python's sqlite3 begins transactions too late to lock with, so that is done here.
        own_transactions = {"connect_args": {"timeout": _WAIT_SECONDS, "isolation_level": None}}
        try:
            self._engine = sql.create_engine(url, **(own_transactions if self._is_sqlite else {"pool_pre_ping": True}))
        except (ImportError, SQLAlchemyError) as error:
            raise StaffError(
                f"{name} needs a database driver ({error}). For PostgreSQL, install autograder[postgres]."
            ) from None
        self._local = threading.local()
        self._writer = threading.Lock()  # threads queue here, and not by polling the database's lock
        self._preparing = threading.Lock()
        self._is_ready = False

    def close(self) -> None:
        self._engine.dispose()

    def select(self, table: Table, *columns: str) -> sql.Select[Any]:
        chosen = [table.c[name] for name in columns] or table.c
        return sql.select(*chosen).where(table.c.release_key == self.key).order_by(*table.primary_key)

    def rows(self, query: sql.Select[Any]) -> Sequence[Any]:
        if self._file and not self._is_ready and not self._file.exists():
            return ()  # reading makes no file
        if connection := getattr(self._local, "connection", None):
            return list(connection.execute(query))
        self.prepare()
        with self._explained(), self._engine.connect() as connection:
            return connection.execute(query).all()

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Add rows. Call this only inside `writing`."""
        if rows:
            self._local.connection.execute(table.insert(), [{**row, "release_key": self.key} for row in rows])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, during which no other process writes to this release."""
        self.prepare()
        with self._writer, self._transaction() as connection:
            connection.execute(self.select(schema.releases).with_for_update())
            self._local.connection = connection
            try:
                yield
            finally:
                self._local.connection = None

    def prepare(self) -> None:
        """Make or upgrade the tables, if they need it."""
        with self._preparing:
            if self._is_ready:
                return
            with self._explained(), self._engine.connect() as connection:
                is_current = _revision(connection) == schema.REVISION and self._has_release(connection)
            if not is_current:
                with self._transaction() as connection:
                    if connection.dialect.name == "postgresql":
                        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
                    self._bring_up_to_date(connection)
            self._is_ready = True

    def _has_release(self, connection: Connection) -> bool:
        return connection.execute(self.select(schema.releases)).first() is not None

    def _bring_up_to_date(self, connection: Connection) -> None:
        revision = _revision(connection)
        if revision is None:
            # Alembic is slow to import, and an empty database has nothing to migrate.
            schema.metadata.create_all(connection)
            _version.create(connection, checkfirst=True)
            connection.execute(_version.insert().values(version_num=schema.REVISION))
        elif revision > schema.REVISION:
            raise StaffError(f"{self.name} was written by a newer version of autograder. Upgrade to open it.")
        elif revision < schema.REVISION:
            migrate(connection)
        if not self._has_release(connection):
            connection.execute(schema.releases.insert().values(release_key=self.key))

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._explained(), self._engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0].rstrip(".")
            advice = (
                "Check that the disk has room and can be written to, or restore the file from a copy."
                if self._is_sqlite
                else f"Check that the server is running, and put its password in {PASSWORD_VARIABLE}."
            )
            raise StorageError(f"{self.name} could not be used: {cause}. {advice} Then try again.") from error


def _revision(connection: Connection) -> str | None:
    if not sql.inspect(connection).has_table(schema.VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(sql.select(_version))
    return revision


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
