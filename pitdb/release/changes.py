"""What the dev build has that a release lacks. Only the files that differ are read."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl
from polars import col

from pitdb.engine.workspace import Workspace
from pitdb.store.releases import Release
from pitdb.tables.daily_returns import IS_WITHHELD


@dataclass(frozen=True)
class Changes:
    workspace: Workspace
    before: Release | None

    def rows_added(self, name: str) -> int:
        now = sum(part.rows for part in self.workspace.dev.parts(self.workspace.catalog.tables[name]))
        return now - (self.before.tables[name].rows if self.before else 0)

    def stocks_added(self) -> int:
        """How many have bars, and had none."""
        new, old = (rows.select("security_id").unique().collect() for rows in self._differing("prices"))
        candidates = new.join(old, on="security_id", how="anti")
        if self.before and candidates.height:
            every = self.workspace.storage.scan([part.key for part in self.before.tables["prices"].parts])
            candidates = candidates.join(every.select("security_id").unique().collect(), on="security_id", how="anti")
        return candidates.height

    def rejected(self) -> pl.DataFrame:
        """The `rows` that the log has gained, by `table_name` and `reason`."""
        return self._gained("ingest_log", lambda log: log.drop_nulls("table_name"), "table_name", "reason")

    def withheld_returns(self) -> pl.DataFrame:
        return self._gained("daily_returns", lambda returns: returns.filter(IS_WITHHELD), "ret_status")

    def stocks_without_rows(self) -> pl.DataFrame:
        """Each `symbol` whose bars were all rejected just now, with the commonest `reason`."""
        symbol, day = (col.row_key.str.extract(rf"{name}=(\S+)") for name in ("symbol", "date"))
        new, old = (log.filter(table_name="prices") for log in self._differing("ingest_log"))
        lost = (
            new.join(old, on=["raw_sha256", "row_key"], how="anti")
            .group_by(symbol.alias("symbol"))
            .agg(reason=col.reason.mode().min(), last=day.str.to_date("%F", strict=False).max())
            .drop_nulls("symbol")
            .collect()
        )
        known = pl.concat(
            [
                self._dev(name).select("symbol", "security_id")
                for name in ("symbol_history", "history_owners", "own_ids")
            ]
        )
        holders = known.join(lost.lazy(), on="symbol").unique().collect()
        priced = self._dev("prices").filter(col.security_id.is_in(holders["security_id"].implode()))
        first_bars = priced.group_by("security_id").agg(first=col.date.min()).collect()
        kept = holders.join(first_bars, on="security_id").filter((col.first <= col.last).fill_null(True))
        return lost.join(kept, on="symbol", how="anti").select("symbol", "reason").sort("symbol")

    def _gained(self, name: str, pick: Callable[[pl.LazyFrame], pl.LazyFrame], *by: str) -> pl.DataFrame:
        new, old = (pick(rows).group_by(by).agg(rows=pl.len().cast(pl.Int64)) for rows in self._differing(name))
        gained = pl.concat([new, old.with_columns(-col.rows)]).group_by(by).sum()
        return gained.filter(col.rows > 0).sort(-col.rows, *by).collect()

    def _differing(self, name: str) -> tuple[pl.LazyFrame, pl.LazyFrame]:
        """The rows of the files that only the dev build has, and of those that only the release has."""
        table = self.workspace.catalog.tables[name]
        new = {part.sha256: part for part in self.workspace.dev.parts(table)}
        old = {part.sha256: part for part in (self.before.tables[name].parts if self.before else ())}
        come, gone = (
            [part for key, part in parts.items() if key not in others] for parts, others in ((new, old), (old, new))
        )
        return self.workspace.dev.scan(table, come), self.workspace.dev.scan(table, gone)

    def _dev(self, name: str) -> pl.LazyFrame:
        return self.workspace.dev.scan(self.workspace.catalog.tables[name])
