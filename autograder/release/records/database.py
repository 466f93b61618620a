"""Connect to the records and run transactions. What differs between SQLite and a database server is all here."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy import URL, Connection, Table
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from autograder.core.errors import StaffError
from autograder.release.records.schema import RECORDS, Schema

PASSWORD_VARIABLE = "AUTOGRADER_DATABASE_PASSWORD"
Item = TypeVar("Item")
BATCH = 200  # students or rows in one query or transaction
_WAIT_SECONDS = 120
_MOMENT_MILLISECONDS = 50
_SCHEMA_LOCK = 0x6175746F67726164  # any number, so long as every process uses it
# PostgreSQL gives a lock up within two minutes of losing the machine that holds it.
_WHILE_LOCKED = {
    "idle_in_transaction_session_timeout": 0,
    "tcp_keepalives_idle": 60,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 6,
}
_LOCK_NOT_AVAILABLE = "55P03"


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def select_own(table: Table, *columns: str) -> sql.Select[Any]:
    """As `Database.select`, for any release. Building a query costs more than running it, so a busy one is kept."""
    chosen = [table.c[name] for name in columns] or table.c
    return sql.select(*chosen).where(table.c[RECORDS.key] == sql.bindparam("owner")).order_by(*table.primary_key)


@cache
def _locking(schema: Schema) -> sql.Select[Any]:
    return sql.select(schema.owners).where(schema.owners.c[schema.key] == sql.bindparam("owner")).with_for_update()


class StorageError(StaffError):
    """The database failed, which is no fault of what was handed in."""


class Database:
    """The rows of one release, or of one course. Threads may share it."""

    def __init__(self, url: URL, key: str, name: str) -> None:
        self.key, self.name, self.schema = key, name, RECORDS
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.is_postgres = url.get_backend_name() == "postgresql"
        self._file = Path(url.database or "") if self.is_sqlite else None
        # Python's sqlite3 begins transactions too late to lock with, so that is done here.
        own_transactions = {"connect_args": {"timeout": _WAIT_SECONDS, "isolation_level": None}}
        try:
            self._engine = sql.create_engine(url, **(own_transactions if self.is_sqlite else {"pool_pre_ping": True}))
        except (ImportError, SQLAlchemyError) as error:
            raise StaffError(
                f"{name} needs a database driver ({error}). "
                'For PostgreSQL, run this in the clone of autograder: pip install ".[postgres]"'
            ) from None
        self._local = threading.local()
        self._writer = threading.Lock()  # threads queue here, and not by polling the database's lock
        self._preparing = threading.Lock()
        self._is_ready = False

    def beside(self, key: str, schema: Schema = RECORDS) -> Database:
        """Another release's or course's rows in the same database. The two share connections and transactions."""
        other = copy.copy(self)
        other.key, other.schema, other._is_ready, other._preparing = key, schema, False, threading.Lock()
        if not self.is_sqlite:  # SQLite has one lock for the whole file
            other._writer = threading.Lock()
        return other

    def close(self) -> None:
        self._engine.dispose()

    @property
    def is_writing(self) -> bool:
        """Whether this thread is inside a transaction, and so may be reading what will be rolled back."""
        return getattr(self._local, "connection", None) is not None

    def select(self, table: Table, *columns: str) -> sql.Select[Any]:
        chosen = [table.c[name] for name in columns] or table.c
        return sql.select(*chosen).where(self._own(table)).order_by(*table.primary_key)

    def rows(self, query: sql.Select[Any], **values: object) -> Sequence[Any]:
        """Run a query, with these values for its named parameters."""
        if self._file and not self._is_ready and not self._file.exists():
            return ()  # reading makes no file
        self.prepare()
        return self.rows_of_all(query, owner=self.key, **values)

    def rows_of_all(self, query: sql.Select[Any], **values: object) -> Sequence[Any]:
        """Rows that need not be this release's or course's. Nothing is made for it in the database."""
        if self.is_writing:
            return list(self._local.connection.execute(query, values))
        with self._explained(), self._engine.connect() as connection:
            return connection.execute(query, values).all()

    def has_table(self, table: Table) -> bool:
        with self._explained():
            return sql.inspect(self._engine).has_table(table.name)

    def find(self, table: Table, **equal: Any) -> Sequence[Any]:
        """The rows whose columns have these values, in the order of their keys."""
        return self.rows(self.select(table).filter_by(**equal))

    def first(self, table: Table, **equal: Any) -> Any:
        """The first row whose columns have these values, or None."""
        return next(iter(self.rows(self.select(table).filter_by(**equal).limit(1))), None)

    def next_number(self, table: Table) -> int:
        """One more than the table's highest `number`. It stays free only while inside `writing`."""
        ((highest,),) = self.rows(sql.select(sql.func.max(table.c.number)).where(self._own(table)))
        return int(highest or 0) + 1

    def insert(self, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
        """Add rows. Call this, `update` and `delete` only inside `writing`."""
        if rows:
            self._local.connection.execute(table.insert(), [{**row, self.schema.key: self.key} for row in rows])

    def update(self, table: Table, *where: sql.ColumnElement[bool], **values: Any) -> int:
        """Change a course's rows, and say how many. A release's rows are never changed."""
        return int(self._local.connection.execute(table.update().where(self._own(table), *where), values).rowcount)

    def delete(self, table: Table, *where: sql.ColumnElement[bool]) -> int:
        return int(self._local.connection.execute(table.delete().where(self._own(table), *where)).rowcount)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, during which no other process writes to these rows.

        Inside another it joins that one. Take a course's before a release's, or two writers could wait on each other.
        """
        self.prepare()
        with self.transaction(self._writer) as connection:
            if not self.is_sqlite:  # whose transaction has locked the whole file
                connection.execute(_locking(self.schema), {"owner": self.key})
            yield

    def afterwards(self, finish: Callable[[], object]) -> None:
        """Call `finish` once this thread's transaction is committed or rolled back, or now if there is none."""
        if self.is_writing:
            self._local.afterwards.callback(finish)
        else:
            finish()

    @contextmanager
    def lock_across_machines(self, seconds: int) -> Iterator[Callable[[], object]]:
        """Hold PostgreSQL's lock for this key, which dies with the process and holds up no writer of rows.

        It gives a function that raises if the lock has been lost. Waiting longer than `seconds` is a TimeoutError.
        """
        settings = {**_WHILE_LOCKED, "lock_timeout": 1000 * seconds}
        with self._explained(), self._engine.connect() as connection:
            try:
                connection.execute(sql.select(*(sql.func.set_config(k, str(v), True) for k, v in settings.items())))
                number = sql.literal(int(self.key[:15], 16), sql.BigInteger)
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(number)))
            except DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
                    raise TimeoutError from error
                raise
            yield lambda: connection.execute(sql.select(1))

    def prepare(self) -> None:
        """Make or upgrade the tables, if they need it."""
        if self._is_ready:
            return
        if self.is_writing:  # a rollback would undo this, so it is not remembered
            self._bring_up_to_date(self._local.connection)
            return
        with self._preparing:
            with self._explained(), self._engine.connect() as connection:
                is_current = self._is_current(connection)
            if not is_current:
                with self.transaction() as connection:
                    self._bring_up_to_date(connection)
            self._is_ready = True

    def _own(self, table: Table) -> sql.ColumnElement[bool]:
        return table.c[self.schema.key] == self.key

    def _is_current(self, connection: Connection) -> bool:
        return self._revision(connection) == self.schema.revision and self._has_owner(connection)

    def _has_owner(self, connection: Connection) -> bool:
        return connection.execute(self.select(self.schema.owners)).first() is not None

    def _revision(self, connection: Connection) -> str | None:
        if not sql.inspect(connection).has_table(self.schema.version.name):
            return None
        revision: str | None = connection.scalar(sql.select(self.schema.version))
        return revision

    def _bring_up_to_date(self, connection: Connection) -> None:
        if self._is_current(connection):
            return
        if connection.dialect.name == "postgresql":
            connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        schema, revision = self.schema, self._revision(connection)
        if revision is None:
            # Alembic is slow to import, and an empty database has nothing to migrate.
            schema.owners.metadata.create_all(connection)
            schema.version.create(connection, checkfirst=True)
            connection.execute(schema.version.insert().values(version_num=schema.revision))
        elif revision > schema.revision:
            raise StaffError(f"{self.name} was written by a newer version of autograder. Upgrade to open it.")
        elif revision < schema.revision:
            migrate(connection, schema)
        if not self._has_owner(connection):
            connection.execute(schema.owners.insert().values({schema.key: self.key}))

    @contextmanager
    def transaction(
        self, queue: AbstractContextManager[object] | None = None, *, is_patient: bool = True
    ) -> Iterator[Connection]:
        """A transaction that locks no rows, for those that something else guards. Threads first wait at `queue`.

        One that is not patient raises a StorageError where it would have to wait more than a moment.
        """
        if self.is_writing:
            yield self._local.connection
            return
        begin = self._engine.begin if is_patient else self._begin_impatiently
        with ExitStack() as afterwards, queue or nullcontext(), self._explained(), begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._local.connection, self._local.afterwards = connection, afterwards
            try:
                yield connection
            finally:
                self._local.connection = None

    @contextmanager
    def _begin_impatiently(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            if self.is_sqlite:
                connection.detach()  # it is closed afterwards, so that no other writer inherits the short wait
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {_MOMENT_MILLISECONDS}")
            elif self.is_postgres:
                connection.execute(sql.select(sql.func.set_config("lock_timeout", str(_MOMENT_MILLISECONDS), True)))
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0].rstrip(".")
            advice = (
                "Check that the disk has room and can be written to, or restore the file from a copy."
                if self.is_sqlite
                else f"Check that the server is running, and put its password in {PASSWORD_VARIABLE}."
            )
            raise StorageError(f"{self.name} could not be used: {cause}. {advice} Then try again.") from error


def migrate(connection: Connection, schema: Schema = RECORDS) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": schema.version.name})
    paths = {"script_location": Path(__file__).with_name("migrations"), "version_locations": schema.migrations}
    for option, path in paths.items():
        config.set_main_option(option, str(path).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    command.upgrade(config, "head")
