"""From the settings, and what is known so far, to the symbols and companies that are kept current."""

from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from pitdb.contract.table import Table
from pitdb.engine.catalog import built_in
from pitdb.engine.mending import despite_damage
from pitdb.engine.workspace import Workspace
from pitdb.identity.contracts import ISSUER_HISTORY, SYMBOL_HISTORY
from pitdb.settings import Settings
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Scope
from pitdb.sources.sec.tickers import company_tickers_exchange
from pitdb.store.home import Home
from pitdb.symbols import canonical_symbol

TICKER_FILE = company_tickers_exchange
EDGAR_FIRST_DAY = date(1993, 1, 1)
WATCHLIST_LOOK_BACK = timedelta(days=90)
_TIME_UNTIL_FINAL = timedelta(days=30)


def default_since(settings: Settings, today: date) -> date:
    return EDGAR_FIRST_DAY if settings.universe == "market" else today - WATCHLIST_LOOK_BACK


def watchlist_of(settings: Settings) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(canonical_symbol, settings.watchlist)))


def ciks_in(ticker_file: Capture) -> dict[str, int]:
    [(_, rows)] = TICKER_FILE.parse(ticker_file)
    return dict(rows.select("symbol", pl.col("cik").cast(pl.Int64)).drop_nulls().iter_rows())


class Known:
    """The dev build's tables, and the SEC's ticker file, which gives a CIK before anything is built."""

    def __init__(self, home: Home, listed: dict[str, int]) -> None:
        self._settings, self._workspace, self._listed = home.settings, Workspace(home), listed
        self.tables_read: set[Table] = set()

    def scope(self, today: date) -> Scope:
        """What to keep current. The whole market's filings come in bulk, so `ciks` are always the watchlist's."""
        settings, watchlist = self._settings, watchlist_of(self._settings)
        whole_market = settings.universe == "market"
        return Scope(
            today=today,
            since=settings.since or default_since(settings, today),
            whole_market=whole_market,
            symbols=tuple(dict.fromkeys([*watchlist, *(self._last_symbols() if whole_market else ())])),
            ciks=self.ciks_of(watchlist),
            table=self.table,
            watchlist=watchlist,
        )

    def table(self, name: str) -> pl.LazyFrame:
        self.tables_read.add(table := built_in().tables[name.rpartition(".")[2]])
        return despite_damage(self._workspace, lambda: self._proven(table))

    def ciks_of(self, symbols: Iterable[str]) -> tuple[int, ...]:
        """Today's issuers, and every issuer of the security that held each symbol last."""
        symbols = list(symbols)
        spans = self.table(SYMBOL_HISTORY.name).filter(pl.col("symbol").is_in(symbols))
        holders = spans.sort("start_date").unique("symbol", keep="last")
        issuers = self.table(ISSUER_HISTORY.name).join(holders, on="security_id", how="semi").select("cik").collect()
        listed = (self._listed[symbol] for symbol in symbols if symbol in self._listed)
        return tuple(dict.fromkeys([*listed, *issuers["cik"].sort()]))

    def strangers_among(self, symbols: Iterable[str]) -> list[str]:
        """The symbols that no source knows. None without the ticker file, as then nothing can be ruled out."""
        held = self.table(SYMBOL_HISTORY.name).select("symbol").collect()["symbol"]
        return sorted(set(symbols) - set(held) - self._listed.keys()) if self._listed else []

    def long_gone(self, today: date) -> set[str]:
        """Symbols that no security has held for a while, so that their histories are final."""
        held_until = pl.col("end_date").fill_null(today).max()
        spans = self.table(SYMBOL_HISTORY.name).group_by("symbol").agg(held_until).collect()
        return set(spans.filter(pl.col("end_date") < today - _TIME_UNTIL_FINAL)["symbol"]) - self._listed.keys()

    def _proven(self, table: Table) -> pl.LazyFrame:
        files = [part.key for part in self._workspace.dev.parts(table)]
        return self._workspace.scan(files) if files else table.empty().lazy()

    def _last_symbols(self) -> list[str]:
        """Each security's last symbol, under which vendors file its history. Delisted ones avoid survivorship bias."""
        spans = self.table(SYMBOL_HISTORY.name).sort("start_date", "symbol")
        return sorted({*spans.unique("security_id", keep="last").collect()["symbol"], *self._listed})
