"""The release that PostgreSQL serves. It changes in one transaction, with the record of which one it is."""

from collections.abc import Iterable
from typing import NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from pitdb.errors import PitdbError, ReleaseRefused
from pitdb.progress import STAGE, progress
from pitdb.shipped import shipped
from pitdb.store.postgres.rows import count_rows, replace_rows
from pitdb.store.postgres.server import Connection, Server, scalar
from pitdb.store.postgres.table_shape import TableShape
from pitdb.store.releases import Release
from pitdb.store.storage import Storage

_HELD = """
    select schema_name, table_name, form, parts from pitdb_state.tables
    where to_regclass(format('%I.%I', schema_name, table_name)) is not null
"""
_RECORD_CONSTRAINT = "insert into pitdb_state.constraints values (%s, %s) on conflict do nothing"


class _Held(NamedTuple):
    shape: str
    parts: dict[int, str]


class _Constraint(NamedTuple):
    """A constraint or an index. `sql/postgres/constraints.sql` lists those that are wanted."""

    creation: str
    removal: str
    exists: bool


class Production:
    def __init__(self, server: Server, storage: Storage) -> None:
        self._server = server
        self._storage = storage

    def release_id(self) -> str | None:
        """The release served. Refuses a database of another archive, such as production when this home is a trial."""
        with self._server.connect() as connection:
            if not scalar(connection, "select to_regclass('pitdb_state.release')"):
                return None
            served = connection.execute("select id, witness from pitdb_state.release").fetchone()
        if served is None:
            return None
        release_id, witness = served
        if witness and not self._storage.exists(witness):
            raise PitdbError(
                f"{self._server} serves release {release_id} of another archive: {self._storage.locate(witness)} "
                "is not here. Use that archive's home, another database, or unset PITDB_POSTGRES_URL."
            )
        return str(release_id)

    def miscounted(self, release: Release) -> list[str]:
        """The tables that someone dropped, or changed the number of rows of."""
        with self._server.connect() as connection:
            held = _held(connection)
            return [
                name
                for name, table in release.tables.items()
                if (table.schema, name) not in held
                or count_rows(connection, sql.Identifier(table.schema, name)) != table.rows
            ]

    def publish(self, release: Release, *, afresh: bool = False) -> None:
        """Copies the years that differ from what is there, or with `afresh` all of them."""
        self.release_id()
        shapes = [
            TableShape(name, table, self._storage.scan([table.parts[0].key]).collect_schema())
            for name, table in release.tables.items()
        ]
        with self._server.connect() as connection:
            try:
                with connection.transaction():
                    connection.execute(_script("state"))
                    self._apply(connection, shapes, afresh=afresh)
                    connection.execute("delete from pitdb_state.release")
                    served = [release.id, release.segments[0]]
                    connection.execute("insert into pitdb_state.release values (%s, %s)", served)
            except psycopg.Error as error:
                if connection.broken:
                    raise
                cause = " ".join(filter(None, [f"{error.diag.message_primary}.", error.diag.message_detail]))
                raise ReleaseRefused(f"PostgreSQL refused release {release.id}, and is unchanged: {cause}") from None

    def _apply(self, connection: Connection, shapes: list[TableShape], *, afresh: bool) -> None:
        """Constraints and indexes that are new come after the rows, which is several times faster."""
        held, reshaped = _held(connection), []
        due: list[tuple[TableShape, dict[int, str]]] = []
        for shape in shapes:
            was = held.pop((shape.table.schema, shape.name), None)
            if was is None or was.shape != shape.checksum:
                shape.create_or_alter(connection)
                reshaped.append(shape)
            if was is None or was.shape != shape.checksum or afresh:
                due.append((shape, {}))
            elif was.parts != _parts_of(shape):
                due.append((shape, was.parts))
        _record(connection, [shape for shape, _ in due])
        wanted = [_Constraint(*row) for row in connection.execute(_script("constraints"))]
        kept = _drop_unwanted(connection, wanted)
        connection.execute("set constraints all deferred")
        _empty(connection, held)
        for shape, parts in due:
            progress.info("Copying %s to PostgreSQL", shape.name, extra={STAGE: "Copying to PostgreSQL"})
            replace_rows(connection, self._storage, shape, parts)
        connection.execute("set constraints all immediate")
        for shape in reshaped:
            shape.finish(connection)
        for creation, removal, exists in wanted:
            if not (exists and creation in kept):
                connection.execute(f"{removal}; {creation}")
                connection.execute(_RECORD_CONSTRAINT, [creation, removal])
        connection.execute(_script("roles"))
        for shape, parts in due:
            if shape.table.rows and not parts:
                connection.execute(sql.SQL("analyze {}").format(shape.identifier))


def _script(name: str) -> str:
    return shipped(f"sql/postgres/{name}.sql").read_text(encoding="utf-8")


def _parts_of(shape: TableShape) -> dict[int, str]:
    return {part.year: part.sha256 for part in shape.table.parts}


def _held(connection: Connection) -> dict[tuple[str, str], _Held]:
    return {
        (schema, name): _Held(shape, {int(year): sha256 for year, sha256 in parts.items()})
        for schema, name, shape, parts in connection.execute(_HELD)
    }


def _record(connection: Connection, shapes: list[TableShape]) -> None:
    for shape in shapes:
        table, parts = shape.table, Jsonb(_parts_of(shape))
        row = [table.schema, shape.name, table.key, table.dated_by, table.measures, shape.checksum, parts]
        connection.execute("delete from pitdb_state.tables where (schema_name, table_name) = (%s, %s)", row[:2])
        connection.execute("insert into pitdb_state.tables values (%s, %s, %s, %s, %s, %s, %s)", row)


def _empty(connection: Connection, tables: Iterable[tuple[str, str]]) -> None:
    """A table that the release lacks is not dropped, for the sake of the views on it."""
    for table in tables:
        connection.execute(sql.SQL("delete from {}").format(sql.Identifier(*table)))
        connection.execute(
            "update pitdb_state.tables set parts = '{}' where (schema_name, table_name) = (%s, %s)", table
        )


def _drop_unwanted(connection: Connection, wanted: list[_Constraint]) -> set[str]:
    """Returns the statements that created the others."""
    creations = [constraint.creation for constraint in wanted]
    gone = connection.execute(
        "delete from pitdb_state.constraints where creation <> all(%s) returning removal", [creations]
    )
    for (removal,) in gone.fetchall():
        connection.execute(removal)
    return {creation for (creation,) in connection.execute("select creation from pitdb_state.constraints")}
