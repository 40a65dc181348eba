"""Dagster's event log in SQLite, for the short life of a command.

Dagster connects anew for each statement, so it compiles each again, and waits for a checkpoint after it.
"""

from contextlib import AbstractContextManager
from typing import Any, Self

import sqlalchemy as sa
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS


class ConnectedEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str | None, sa.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def run_connection(self, run_id: str | None = None) -> AbstractContextManager[sa.Connection]:
        if run_id not in self._engines:
            with super().run_connection(run_id):  # It makes the file's tables.
                url = self.conn_string_for_shard(str(run_id))
            engine = self._engines[run_id] = sa.create_engine(
                url, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
            )
            # A power cut can then lose only the newest events.
            sa.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
        return self._engines[run_id].begin()

    def index_connection(self) -> AbstractContextManager[sa.Connection]:
        return self.run_connection(INDEX_SHARD_NAME)

    def has_table(self, table_name: str) -> bool:
        with self.index_connection() as connection:
            return sa.inspect(connection).has_table(table_name)

    def dispose(self) -> None:
        for engine in self._engines.values():
            engine.dispose()
        super().dispose()
